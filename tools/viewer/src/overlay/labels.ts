// Names over the picture. Where two would collide, the one that was asked for first is shown.
import { element, setText } from '../panels/dom.js';
import type { Pixel } from './pen.js';

export interface Label {
  key: string;
  text: string;
  note?: string;
  kind: 'body' | 'entity' | 'person' | 'burn' | 'point';
  colour: string;
  at: Pixel;
  pick?: () => void;
}

const MAX_LABELS = 60;
/** Pixels: a line's height, and about a letter's width. */
const LINE = 16;
const LETTER = 6.5;

const widthOf = ({ text, note = '' }: Label) => 16 + LETTER * Math.min(text.length + note.length, 48);

function collide(a: Label, b: Label): boolean {
  return Math.abs(a.at[1] - b.at[1]) < LINE && a.at[0] < b.at[0] + widthOf(b) && b.at[0] < a.at[0] + widthOf(a);
}

export class Labels {
  private readonly shown = new Map<string, { node: HTMLElement; name: HTMLElement; note: HTMLElement }>();

  constructor(private readonly layer: HTMLElement) {}

  show(labels: Label[]): void {
    const kept: Label[] = [];
    for (const label of labels) if (kept.length < MAX_LABELS && !kept.some((other) => collide(label, other))) kept.push(label);
    for (const [key, { node }] of this.shown) {
      if (kept.some((label) => label.key === key)) continue;
      node.remove();
      this.shown.delete(key);
    }
    for (const label of kept) this.place(label);
  }

  private place({ key, text, note, kind, colour, at: [x, y], pick }: Label): void {
    let parts = this.shown.get(key);
    if (!parts) {
      const [name, aside] = [element('b'), element('span')];
      parts = { node: this.layer.appendChild(element('div', '', name, aside)), name, note: aside };
      this.shown.set(key, parts);
    }
    setText(parts.name, text);
    setText(parts.note, note ?? '');
    parts.node.className = `label ${kind}${pick ? ' pickable' : ''}`;
    parts.node.onclick = pick ?? null;
    parts.node.style.color = colour;
    parts.node.style.transform = `translate(${x.toFixed(1)}px, ${y.toFixed(1)}px)`;
  }
}
