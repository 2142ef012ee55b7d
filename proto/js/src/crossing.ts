// Keeping the picture while a player crosses to another node. The last replica is drawn until the next has filled, and
// then the difference between the two fades.
import { combine, length, subtract } from './math.js';
import type { Vec3 } from './math.js';
import { Moment } from './moment.js';
import type { EntityState } from './moment.js';
import type { Forecast } from './prediction.js';
import type { Replica } from './replica.js';

/** A little more than the picture runs behind. */
const FILLING_MS = 150;
const FADE_MS = 300;
/** Metres. A greater difference is a teleport, and is not smoothed. */
const MOST_OFFSET = 20;

type Offsets = Map<string, { frame: string; by: Vec3 }>;

/** A moment whose entities are moved by a share of their offsets. */
class Shifted extends Moment {
  constructor(
    replica: Replica,
    tick: number,
    forecast: Forecast | undefined,
    private readonly offsets: Offsets,
    private readonly share: number,
  ) {
    super(replica, tick, forecast);
  }

  override entity(id: string): EntityState | undefined {
    const state = super.entity(id);
    const offset = this.offsets.get(id);
    if (!state || offset?.frame !== state.frame) return state;
    return { ...state, pose: { ...state.pose, position: combine(state.pose.position, 1, offset.by, this.share) } };
  }
}

/** What would make `to` look as `from` does. */
function offsetsBetween(from: Moment, to: Moment): Offsets {
  const offsets: Offsets = new Map();
  for (const { facts, frame, pose } of to.entities()) {
    const state = from.entity(facts.id);
    const before = state && from.reframe(state, frame);
    const by = before && subtract(before.position, pose.position);
    if (by && length(by) < MOST_OFFSET) offsets.set(facts.id, { frame, by });
  }
  return offsets;
}

export class KeptPicture {
  private readonly past: Replica;
  /** The lead that prediction gave, which is held while nothing predicts. */
  private readonly lead: Offsets;
  private filledAt = Infinity;
  private fading?: { offsets: Offsets; since: number };

  /** `last` is the picture as it stands. */
  constructor(last: Moment) {
    this.past = last.replica;
    this.lead = offsetsBetween(last, new Moment(last.replica, last.tick));
  }

  /** Tells it that the next replica has taken a packet. */
  notePacket(now: number): void {
    this.filledAt = Math.min(this.filledAt, now + FILLING_MS);
  }

  /** What to draw in place of the next replica's own moment. Undefined once that is all there is to it. */
  moment(now: number, replica: Replica, tick: number, forecast?: Forecast): Moment | undefined {
    const kept = () => new Shifted(this.past, tick, undefined, this.lead, 1);
    if (now < this.filledAt) return kept();
    // Nobody has seen the difference if nothing was drawn for a while.
    if (now >= this.filledAt + FADE_MS && !this.fading) return undefined;
    this.fading ??= { offsets: offsetsBetween(kept(), new Moment(replica, tick, forecast)), since: now };
    const share = 1 - (now - this.fading.since) / FADE_MS;
    return share > 0 ? new Shifted(replica, tick, forecast, this.fading.offsets, share) : undefined;
  }
}
