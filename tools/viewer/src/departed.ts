// The entities that have just left the replica, since the event that tells why may come after they have gone.
import type { ClassRecord, Client, EntityFacts } from 'epicycle-client';

const PERIOD_MS = 500;

export interface Known {
  facts: EntityFacts;
  class: ClassRecord | undefined;
}

export class Departed {
  /** The replica's entities at its last few periods, newest first. */
  private generations: Map<string, { facts: EntityFacts }>[] = [];

  constructor(private readonly client: Client) {
    setInterval(() => {
      this.generations = [new Map(client.replica.entities), ...this.generations.slice(0, 3)];
    }, PERIOD_MS);
  }

  /** One that is in the replica, or was in the last two seconds. */
  recall(id: string): Known | undefined {
    const { entities, classes } = this.client.replica;
    const facts = [entities, ...this.generations].find((known) => known.has(id))?.get(id)?.facts;
    return facts && { facts, class: classes.get(facts.class) };
  }
}
