// A replica of a crowded world takes many seconds to fill. Until an entity that was picked comes, this stands in for it.
import type { Client, ReplicaEntity } from 'epicycle-client';

/** No packet has this handle. */
const NO_HANDLE = -1;
const PERIOD_MS = 1000;

export class StandIn {
  private entity?: ReplicaEntity;
  private timer?: ReturnType<typeof setTimeout>;
  private turn = 0;

  constructor(private readonly client: Client) {}

  /** Puts an entity in the replica, in place of the last. It rejects if the server has none that this account may see. */
  async fetch(id: string): Promise<void> {
    const turn = ++this.turn;
    clearTimeout(this.timer);
    const entity = await this.ask(id).finally(() => turn === this.turn && this.dismiss());
    if (turn !== this.turn) return;
    this.entity = entity;
    this.keep();
    this.timer = setTimeout(() => this.entity && void this.fetch(id).catch(() => undefined), PERIOD_MS);
  }

  /** The server announces an entity before it places it, and only then can the stand-in go. */
  keep(): void {
    if (!this.entity) return;
    const { entities } = this.client.replica;
    const real = entities.get(this.entity.facts.id);
    if (!real) entities.set(this.entity.facts.id, this.entity);
    if (!real || real === this.entity) return;
    if (real.samples.length === 0) real.samples = this.entity.samples;
    this.entity = undefined;
  }

  private dismiss(): void {
    const { entities } = this.client.replica;
    if (this.entity && entities.get(this.entity.facts.id) === this.entity) entities.delete(this.entity.facts.id);
    this.entity = undefined;
  }

  private async ask(entity: string): Promise<ReplicaEntity> {
    const { client } = this;
    const { frame: home, class: name } = await client.call('entity.get', { entity });
    const frame = await this.knownFrameAround(home);
    const [record, { tick }, definition] = await Promise.all([
      client.call('entity.get', { entity, frame }),
      client.call('world.get', {}),
      client.replica.classes.get(name) ?? client.call('class.get', { class: name }),
    ]);
    client.replica.classes.set(name, definition);
    const { position, velocity, orientation, angular_velocity, motion } = record;
    const pose = { position, velocity, orientation, angular_velocity };
    return {
      facts: { ...record, handle: NO_HANDLE },
      samples: [{ tick, since: tick, frame, pose, motion }],
      slots: [],
    };
  }

  /** The hull that it is aboard, or the ground that it stands on, may not have come either. */
  private async knownFrameAround(frame: string): Promise<string> {
    const isKnown = (id: string) => this.client.replica.frames.has(id);
    if (isKnown(frame)) return frame;
    const { chain } = await this.client.call('frame.get', { frame });
    return (
      chain
        .map(({ id }) => id)
        .filter(isKnown)
        .at(-1) ?? frame
    );
  }
}
