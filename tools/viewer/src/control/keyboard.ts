// Which keys are down, by their place on the keyboard.

const isTyping = ({ target }: Event) => target instanceof HTMLElement && target.matches('input, select, textarea');

export class Keyboard {
  private readonly held = new Set<string>();

  /** `changed` is given the code of a key that was just pressed, and nothing when one is let go. */
  constructor(changed: (pressed?: string) => void) {
    addEventListener('keydown', (event) => {
      if (isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
      // These would press whichever button has the focus, or scroll.
      if (event.code === 'Space' || event.code.startsWith('Arrow')) event.preventDefault();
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
    return Number(this.held.has(positive)) - Number(this.held.has(negative));
  }
}
