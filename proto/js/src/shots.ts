// Shots, each carried forward from the one record that its event gives.
import { coast } from './coast.js';
import { add, combine, cross, rotate, scale, subtract, turn, ZERO } from './math.js';
import type { Vec3 } from './math.js';
import { ORIGIN } from './pose.js';
import type { Place } from './pose.js';
import type { WorldEvent } from './records.js';

const BEAM_SECONDS = 0.1;
/** Seconds. No picture runs further behind than this. */
const KEPT_SECONDS = 2;

/** A shot at one instant, or the start of a beam. Its orientation is that of its frame. */
export interface ShotState extends Place {
  readonly id: string;
  /** Undefined if it is hidden. */
  readonly shooter: string | undefined;
  readonly weapon: string;
  /** Only a beam has one, in the same frame. */
  readonly end?: Vec3;
}

/** A shot's flight in one frame, or a beam. */
interface Track {
  event: WorldEvent;
  until: number;
}

export class Shots {
  private readonly tracks = new Map<string, Track[]>();
  private sweptAt = -Infinity;

  /** Takes any event, and passes over those that are not about shots. `shown` is the world time on the screen. */
  take(event: WorldEvent, shown: number): void {
    if (event.shot === undefined) return;
    if (Math.abs(shown - this.sweptAt) > KEPT_SECONDS) this.sweep(shown);
    const tracks = this.tracks.get(event.shot) ?? [];
    const last = tracks.at(-1);
    if (last && !last.event.point) last.until = Math.min(last.until, event.time);
    if (event.event === 'hit') return;
    // A beam whose event comes late must still be seen.
    const until = event.until ?? Math.max(event.time, shown) + BEAM_SECONDS;
    this.tracks.set(event.shot, [...tracks, { event, until }]);
  }

  /** Those that are in flight at a world time. `gmOf` gives that of a frame in which things orbit. */
  at(time: number, gmOf: (frame: string) => number | undefined): ShotState[] {
    return [...this.tracks].flatMap(([id, tracks]) => {
      const event = tracks.find((track) => track.event.time <= time && time < track.until)?.event;
      if (event?.frame === undefined) return [];
      const seconds = time - event.time;
      const gm = event.point ? undefined : gmOf(event.frame);
      const point = gm ? coast(event.position ?? ZERO, event.velocity ?? ZERO, gm, seconds) : fall(event, seconds);
      const state = { id, shooter: event.entity, weapon: event.weapon ?? '', frame: event.frame };
      const end = event.point && { end: combine(event.point, 1, point.velocity, seconds) };
      return { ...state, pose: { ...ORIGIN, ...point }, ...end };
    });
  }

  clear(): void {
    this.tracks.clear();
  }

  private sweep(shown: number): void {
    this.sweptAt = shown;
    for (const [id, tracks] of this.tracks) {
      if (tracks.every(({ until }) => until < shown - KEPT_SECONDS)) this.tracks.delete(id);
    }
  }
}

/** In a spun ring it flies straight, while the ring turns under it. */
function fall({ position = ZERO, velocity = ZERO, gravity = ZERO, spin = ZERO }: WorldEvent, seconds: number) {
  const back = turn(scale(spin, -seconds));
  const straight = add(velocity, cross(spin, position));
  const turned = rotate(back, combine(position, 1, straight, seconds));
  return {
    position: combine(turned, 1, gravity, (seconds * seconds) / 2),
    velocity: combine(subtract(rotate(back, straight), cross(spin, turned)), 1, gravity, seconds),
  };
}
