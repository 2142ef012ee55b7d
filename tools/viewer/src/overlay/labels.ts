// Names over the picture. Where two would collide, the one that was asked for first is shown.
import { element, setText } from '../panels/dom.js';
import type { Pixel } from './pen.js';

export interface Label {
  key: string;
  text: string;
  note?: string;
  kind: 'body' | 'entity' | 'person' | 'burn' | 'point' | 'pointer';
  colour: string;
  at: Pixel;
  /** Of a pointer to something out of view: radians clockwise from rightward. */
  bearing?: number;
  pick?: () => void;
}

const MAX_LABELS = 60;
/** Pixels: a line's height, and about a letter's width. */
const LINE = 16;
const LETTER = 6.5;

const widthOf = ({ text, note = '' }: Label) => 16 + LETTER * Math.min(text.length + note.length, 48);

/** A flipped label is to the left of its point. */
type Placed = Label & { isFlipped: boolean };

const leftOf = (label: Placed) => label.at[0] - (label.isFlipped ? widthOf(label) : 0);

function collide(a: Placed, b: Placed): boolean {
  const [first, second] = leftOf(a) < leftOf(b) ? [a, b] : [b, a];
  const isLevel = Math.abs(a.at[1] - b.at[1]) < LINE;
  return isLevel && (leftOf(second) < leftOf(first) + widthOf(first) || Math.abs(a.at[0] - b.at[0]) < LINE / 2);
}

export class Labels {
  private readonly shown = new Map<string, { node: HTMLElement; name: HTMLElement; note: HTMLElement }>();

  constructor(private readonly layer: HTMLElement) {}

  show(labels: Label[]): void {
    const kept: Placed[] = [];
    for (const label of labels) {
      if (kept.length === MAX_LABELS) break;
      const ways = (label.kind === 'person' ? [false] : [false, true]).map((isFlipped) => ({ ...label, isFlipped }));
      const free = ways.find((way) => !kept.some((other) => collide(way, other)));
      if (free) kept.push(free);
    }
    for (const [key, { node }] of this.shown) {
      if (kept.some((label) => label.key === key)) continue;
      node.remove();
      this.shown.delete(key);
    }
    for (const label of kept) this.place(label);
  }

  private place({ key, text, note, kind, colour, at: [x, y], bearing, pick, isFlipped }: Placed): void {
    let parts = this.shown.get(key);
    if (!parts) {
      const [name, aside] = [element('b'), element('span')];
      parts = { node: this.layer.appendChild(element('div', '', name, aside)), name, note: aside };
      this.shown.set(key, parts);
    }
    setText(parts.name, text);
    setText(parts.note, note ?? '');
    parts.node.className = `label ${kind}${pick ? ' pickable' : ''}${isFlipped ? ' flipped' : ''}`;
    parts.node.classList.toggle('beyond', bearing !== undefined);
    if (bearing !== undefined) parts.node.style.setProperty('--bearing', `${bearing}rad`);
    parts.node.onclick = pick ?? null;
    parts.node.style.color = colour;
    parts.node.style.transform = `translate(${x.toFixed(1)}px, ${y.toFixed(1)}px)`;
  }
}
