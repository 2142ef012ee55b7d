// Warps through an autopilot's flight, and goes back to real time when that ends.
import { length } from 'epicycle-client';
import type { Moment } from 'epicycle-client';
import type { Action } from '../control/actions.js';
import type { Session } from '../session.js';
import type { Telemetry } from '../telemetry.js';
import { centreOf } from '../whereabouts.js';
import { paceOf } from './pace.js';

const PERIOD_MS = 150;
/** Wall seconds for which an admin's warp is ordered at a time, so that it ends even if this page does. */
const LEASE_SECONDS = 2;

export class FastForward {
  /** The ship whose flight it is following. */
  private flight?: { ship: string };

  constructor(
    private readonly session: Session,
    private readonly telemetry: Telemetry,
  ) {}

  action(moment: Moment): Action | undefined {
    const { session, flight } = this;
    if (flight) return { key: 'J', label: 'Back to real time', run: () => (this.flight = undefined) };
    const craft = session.craft(moment);
    const stage = this.telemetry.record?.autopilot?.stage;
    if (!craft || !stage || paceOf({ stage, altitude: 0 }) === 1 || !session.mayCommand(moment, craft))
      return undefined;
    if (!session.may(session.isAdmin ? 'warp.set' : 'warp.request')) return undefined;
    return { key: 'J', label: 'Fast-forward', isAtHand: true, run: () => this.follow({ ship: craft.facts.id }) };
  }

  private async follow(flight: { ship: string }): Promise<void> {
    const { session } = this;
    this.flight = flight;
    for (let isFirst = true; this.flight === flight; isFirst = false) {
      const { rate, time } = await this.choose(flight.ship);
      // A pause after it has begun is somebody's wish.
      if (!isFirst && session.client.clock.warp === 0) return void (this.flight = undefined);
      if (rate === 1) break;
      const given = await (session.isAdmin
        ? session.poll('warp.set', { rate, until: time + LEASE_SECONDS * rate, entity: flight.ship })
        : session.poll('warp.request', { rate }));
      if (isFirst && given?.rate === 1) session.onNotice('Time speeds up once every player has asked for that.');
      await new Promise((resolve) => setTimeout(resolve, PERIOD_MS));
    }
    if (this.flight === flight) this.flight = undefined;
    if (!this.flight) await session.poll(session.isAdmin ? 'warp.set' : 'warp.request', { rate: 1 });
    this.telemetry.refresh();
  }

  private async choose(entity: string): Promise<{ rate: number; time: number }> {
    const { session } = this;
    const [record, queue, world] = await Promise.all([
      session.poll('entity.get', { entity }),
      session.poll('maneuver.list', { entity }),
      session.poll('world.get', {}),
    ]);
    if (!record?.autopilot || !world) return { rate: 1, time: 0 };
    const { due, remaining } = queue?.maneuvers[0] ?? {};
    const rate = paceOf({
      stage: record.autopilot.stage,
      altitude: length(record.position) - (centreOf(session.moment(), record.frame)?.radius ?? 0),
      wait: typeof due === 'number' ? due - world.time : undefined,
      remaining: remaining ?? undefined,
    });
    return { rate, time: world.time };
  }
}
