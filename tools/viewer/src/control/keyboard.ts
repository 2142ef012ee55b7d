// Which keys are down, by their place on the keyboard.

const has = ({ target }: Event, selector: string) => target instanceof HTMLElement && target.matches(selector);

/** Whether the element with the focus has a use of its own for the key. */
function isTaken(event: KeyboardEvent): boolean {
  if (event.defaultPrevented || has(event, 'input, select, textarea')) return true;
  if (event.code.startsWith('Arrow')) return has(event, '#log');
  return (event.code === 'Space' || event.code === 'Enter') && has(event, 'button, summary');
}

/** While it is held the arrows look around, whatever else they would do. */
const LOOK_KEY = 'KeyZ';

export class Keyboard {
  private readonly held = new Set<string>();

  /** `changed` is given the code of a key that was just pressed, and nothing when one is let go. */
  constructor(changed: (pressed?: string) => void) {
    addEventListener('keydown', (event) => {
      if (isTaken(event) || event.ctrlKey || event.metaKey || event.altKey) return;
      // These would scroll, or start the browser's own search.
      if (['Space', 'Slash'].includes(event.code) || event.code.startsWith('Arrow')) event.preventDefault();
      if (event.repeat) return;
      this.held.add(event.code);
      changed(event.code);
    });
    addEventListener('keyup', ({ code }) => {
      this.held.delete(code);
      changed();
    });
    // A key that is let go in another window is never heard of here.
    addEventListener('blur', () => {
      this.held.clear();
      changed();
    });
  }

  get isShifted(): boolean {
    return this.held.has('ShiftLeft') || this.held.has('ShiftRight');
  }

  axis(negative: string, positive: string): number {
    return this.isLooking && positive.startsWith('Arrow') ? 0 : this.rawAxis(negative, positive);
  }

  get isLooking(): boolean {
    return this.held.has(LOOK_KEY);
  }

  /** The same as `axis`, even while the arrows are looking around. */
  rawAxis(negative: string, positive: string): number {
    return Number(this.held.has(positive)) - Number(this.held.has(negative));
  }
}
