// A replica at one instant: where everything is, and how it looks from any frame or camera.
import { carry } from './coast.js';
import { combine, distance, length, subtract, ZERO } from './math.js';
import { blend, ORIGIN, toLocal, toParent } from './pose.js';
import type { Place, Pose } from './pose.js';
import { foreseen } from './prediction.js';
import type { Forecast } from './prediction.js';
import type { ClassRecord, EntityFacts, Motion } from './records.js';
import type { Replica, Sample } from './replica.js';
import type { ShotState } from './shots.js';

const SECTOR = 2 ** 40;
/** Metres. Two samples that disagree by more than this and their own motion are a teleport, which is not smoothed. */
const LEAP = 10;

export interface EntityState extends Place {
  readonly facts: EntityFacts;
  readonly class: ClassRecord | undefined;
  readonly motion: Motion;
}

/** It works things out on demand and remembers them, so make a new one for each picture. */
export class Moment {
  /** World time, in seconds. */
  readonly time: number;
  private readonly states = new Map<string, EntityState | undefined>();
  private readonly placements = new Map<string, Place | undefined>();
  private everything?: EntityState[];

  /** `tick` may have a fraction. */
  constructor(
    readonly replica: Replica,
    readonly tick: number,
    private readonly forecast?: Forecast,
  ) {
    this.time = tick / replica.tickHz;
  }

  entities(): EntityState[] {
    this.everything ??= [...this.replica.entities.keys()]
      .map((id) => this.entity(id))
      .filter((state) => state !== undefined);
    return [...this.everything];
  }

  /** The shots in flight, and the beams of the last tenth of a second. */
  shots(): ShotState[] {
    const { frames, shots } = this.replica;
    const all = shots.at(this.time, (frame) => frames.get(frame)?.gm);
    return all.filter(({ frame }) => frames.has(frame) || this.placement(frame));
  }

  /** Undefined for one that is not in view. */
  entity(id: string): EntityState | undefined {
    if (!this.states.has(id)) {
      // Samples of different ages can put two hulls each inside the other. This mark ends such a loop.
      this.states.set(id, undefined);
      this.states.set(id, this.predicted(this.interpolate(id)));
    }
    return this.states.get(id);
  }

  /** A frame's parent, and its pose there. Undefined for the root, and for a frame that is not known. */
  placement(frame: string): Place | undefined {
    if (frame.startsWith('i:')) return this.entity(frame.slice(2));
    if (!this.placements.has(frame)) {
      const record = this.replica.frames.get(frame);
      const pose = record && carry(record, this.secondsSince(record.tick), record.orbit_gm);
      this.placements.set(frame, pose && record.parent !== null ? { frame: record.parent, pose } : undefined);
    }
    return this.placements.get(frame);
  }

  /** The ids of the frames from the root down to `frame`. */
  chain(frame: string): string[] {
    const ids: string[] = [];
    for (let id: string | undefined = frame; id !== undefined && !ids.includes(id); id = this.placement(id)?.frame) {
      ids.unshift(id);
    }
    return ids;
  }

  /** A place as another frame describes it, through their lowest shared ancestor. Undefined if none is known. */
  reframe({ frame, pose }: Place, to: string): Pose | undefined {
    if (frame === to) return pose;
    const [up, down] = [this.chain(frame), this.chain(to)];
    let shared = 0;
    while (shared < up.length && up[shared] === down[shared]) shared++;
    if (shared === 0) return undefined;
    // Across the root, positions are measured from the destination's system, which keeps their precision.
    const datum = shared === 1 ? down[1] : undefined;
    const inAncestor = up.slice(shared).reduceRight((inner, id) => toParent(this.poseOf(id, datum), inner), pose);
    const start = up.length === 1 && datum ? toLocal(this.poseOf(datum), inAncestor) : inAncestor;
    return down.slice(shared).reduce((outer, id) => toLocal(this.poseOf(id, datum), outer), start);
  }

  /** A place as seen from a camera, which looks along its own -Z. This is small enough near the camera for floats. */
  fromCamera(camera: Place, place: Place): Pose | undefined {
    const pose = this.reframe(place, camera.frame);
    return pose && toLocal(camera.pose, pose);
  }

  private poseOf(id: string, datum?: string): Pose {
    const pose = this.placement(id)?.pose ?? ORIGIN;
    const own = this.replica.frames.get(id);
    const other = datum === undefined ? undefined : this.replica.frames.get(datum);
    if (!own?.sector || !other?.sector) return pose;
    const offset = subtract(own.offset ?? ZERO, other.offset ?? ZERO);
    return { ...pose, position: combine(subtract(own.sector, other.sector), SECTOR, offset, 1) };
  }

  private secondsSince(tick: number): number {
    return (this.tick - tick) / this.replica.tickHz;
  }

  private carried({ frame, pose, motion, tick }: Sample): Place {
    const gm = motion === 'coasting' ? this.replica.frames.get(frame)?.gm : undefined;
    return { frame, pose: carry(pose, this.secondsSince(tick), gm) };
  }

  private predicted(state: EntityState | undefined): EntityState | undefined {
    const ahead = state && this.forecast?.entities.get(state.facts.id);
    return ahead && this.forecast ? foreseen(this, state, ahead, -this.secondsSince(this.forecast.tick)) : state;
  }

  private interpolate(id: string): EntityState | undefined {
    const entity = this.replica.entities.get(id);
    if (!entity) return undefined;
    const { facts, samples } = entity;
    const next = samples.findIndex(({ tick }) => tick > this.tick);
    const before = next < 0 ? samples.at(-1) : samples[Math.max(next - 1, 0)];
    if (!before) return undefined;
    const place = this.between(before, next > 0 ? samples[next] : undefined);
    return { ...place, facts, class: this.replica.classes.get(facts.class), motion: before.motion };
  }

  /** Silence meant that `before` still held, so it gives way to `after` only over the last gap between snapshots. */
  private between(before: Sample, after: Sample | undefined): Place {
    const early = this.carried(before);
    const start = Math.max(before.tick, after?.since ?? Infinity);
    if (!after || this.tick <= start) return early;
    const late = this.reframe(this.carried(after), early.frame);
    if (!late) return early;
    const seconds = (after.tick - before.tick) / this.replica.tickHz;
    const reach = LEAP + (length(early.pose.velocity) + length(late.velocity)) * seconds;
    if (distance(early.pose.position, late.position) > reach) return early;
    return { frame: early.frame, pose: blend(early.pose, late, (this.tick - start) / (after.tick - start)) };
  }
}
