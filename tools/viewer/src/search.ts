// Asks the server for entities by name, since a replica may not have them all yet.
import type { EntityRecord } from 'epicycle-client';
import type { Session } from './session.js';

/** The pause in typing after which it asks, and how often it asks again. */
const TYPING_MS = 150;
const PERIOD_MS = 3000;
/** No name is longer. */
const MAX_NAME_BYTES = 128;

export class Search {
  text = '';
  state: 'waiting' | 'complete' | 'cut short' | 'unanswered' = 'waiting';
  found: EntityRecord[] = [];

  private due = 0;
  private isAsking = false;

  constructor(
    private readonly session: Session,
    private readonly limit: number,
    private readonly answered: () => void,
  ) {}

  update(text: string, now: number): void {
    if (text !== this.text) [this.text, this.state, this.found, this.due] = [text, 'waiting', [], now + TYPING_MS];
    if (!text || this.isAsking || now < this.due) return;
    [this.isAsking, this.due] = [true, now + PERIOD_MS];
    void this.ask(text).finally(() => (this.isAsking = false));
  }

  private async ask(text: string): Promise<void> {
    const { session, limit } = this;
    const isName = new TextEncoder().encode(text).length <= MAX_NAME_BYTES;
    const page = isName ? await session.poll('entity.list', { search: text, limit }) : { entities: [], next: null };
    // The one with just that name may be on a later page.
    const exact = page?.next ? await session.poll('entity.get', { entity: text }) : undefined;
    if (text !== this.text) return;
    this.found = [...(exact ? [exact] : []), ...(page?.entities ?? []).filter(({ id }) => id !== exact?.id)];
    this.state = !page ? 'unanswered' : page.next ? 'cut short' : 'complete';
    this.answered();
  }
}
