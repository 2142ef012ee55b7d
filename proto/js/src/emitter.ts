// Typed listeners.

export class Emitter<Events> {
  private readonly listeners: { [Name in keyof Events]?: Set<(value: Events[Name]) => void> } = {};

  /** Returns a function that stops the listening. */
  on<Name extends keyof Events>(name: Name, listener: (value: Events[Name]) => void): () => void {
    const listeners = (this.listeners[name] ??= new Set());
    listeners.add(listener);
    return () => void listeners.delete(listener);
  }

  protected emit<Name extends keyof Events>(name: Name, value: Events[Name]): void {
    for (const listener of [...(this.listeners[name] ?? [])]) listener(value);
  }
}
