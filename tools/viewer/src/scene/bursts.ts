// What happened in an instant and is seen for a while: wrecks, knocks, hits, muzzle flashes, beams and impulses.
import {
  carry,
  combine,
  conjugate,
  length,
  Moment,
  ORIGIN,
  rotate,
  scale,
  toLocal,
  turn,
  unit,
  ZERO,
} from 'epicycle-client';
import type { Client, Place, Vec3, WorldEvent } from 'epicycle-client';
import { densityAt, spinOf } from '../air.js';
import type { Session } from '../session.js';
import { isInertial } from '../whereabouts.js';

/** They are kept after they have faded, since a kill-cam or a replay may come back to them. */
const MOST_KEPT = 1000;
/** Seconds. An event that comes up to this late is still shown from its start. */
const MOST_LATE = 0.5;
/** In kg/m^3: air that is thick enough to stop a fireball and hold its smoke. */
const THICK_AIR = 1e-3;

export interface Burst {
  kind: 'wreck' | 'dust' | 'sparks' | 'muzzle' | 'beam' | 'impulse';
  /** The event's, which also seeds its look. */
  seq: number;
  entity?: string;
  /** World times: at which `place` holds, and from which it is shown. */
  time: number;
  start: number;
  place: Place;
  /** It turns with a body's ground and air, if it has their spin. Otherwise it coasts. */
  spin?: Vec3;
  /** In the place's frame: away from what was struck, or along a flame. A beam's is as long as the beam. */
  direction: Vec3;
  size: number;
  isOnGround?: boolean;
  isInAir?: boolean;
}

/** Where a burst is at a moment. Its orientation takes its `direction` into the frame. */
export function placeOf({ place, time, spin }: Burst, moment: Moment): Place {
  const { frame, pose } = place;
  const seconds = moment.time - time;
  if (!spin) return { frame, pose: carry(pose, seconds, moment.replica.frames.get(frame)?.gm) };
  const orientation = turn(scale(spin, seconds));
  return { frame, pose: { ...ORIGIN, position: rotate(orientation, pose.position), orientation } };
}

export class Bursts {
  /** By `seq`, so that an event which two connections hear is shown once. Oldest first. */
  private readonly kept = new Map<number, Burst>();
  private lastKnock?: WorldEvent;

  constructor(private readonly session: Session) {
    this.listen(session.client);
  }

  /** Also takes the events of another connection to the same world, such as a kill-cam's. */
  listen(client: Client): void {
    client.on('event', (event) => this.take(client, event));
  }

  all(): Iterable<Burst> {
    return this.kept.values();
  }

  wreckOf(entity: string): Burst | undefined {
    return [...this.kept.values()].find((burst) => burst.kind === 'wreck' && burst.entity === entity);
  }

  private take(client: Client, event: WorldEvent): void {
    const burst = this.kept.has(event.seq) ? undefined : this.burstOf(client, event);
    if (event.event === 'collision') this.lastKnock = event;
    if (!burst) return;
    const shown = client === this.session.client ? this.session.moment().time : event.time;
    const start = shown > event.time && shown < event.time + MOST_LATE ? shown : event.time;
    this.kept.set(event.seq, { ...burst, start });
    if (this.kept.size <= MOST_KEPT) return;
    // A battle's flashes must not push out its wrecks.
    const spare = [...this.kept.values()].find(({ kind }, index) => kind !== 'wreck' || index > MOST_KEPT / 2);
    this.kept.delete(spare?.seq ?? 0);
  }

  private burstOf(client: Client, event: WorldEvent): Burst | undefined {
    const { entity, point = ZERO, position = ZERO, normal = ZERO, velocity = ZERO, speed = 0 } = event;
    const kind = this.session.departed.recall(entity ?? '')?.class;
    const size = length(kind?.size ?? [2, 2, 2]);
    const loose = (look: Burst['kind'], at: Vec3, direction: Vec3, across: number) =>
      this.loose(event, { kind: look, direction, size: across }, at);
    switch (event.event) {
      case 'destroyed':
        return this.wreck(event, kind?.kind === 'character' || kind?.kind === 'prop' ? 'dust' : 'wreck', size);
      case 'collision':
        if (!event.other) return this.grounded(loose('dust', point, normal, size * Math.min(0.3 + speed / 30, 1)));
        return fixedTo(client, entity, loose('sparks', point, normal, Math.min(0.5 + 0.3 * speed, size)));
      case 'hit':
        if (!entity) return this.grounded(loose('dust', point, normal, 3));
        return fixedTo(client, entity, loose('sparks', point, normal, Math.min(0.3 * size, 5)));
      case 'shot':
        if (event.point) return loose('beam', position, combine(point, 1, position, -1), Math.min(0.02 * size, 0.4));
        return fixedTo(client, entity, loose('muzzle', position, velocity, Math.min(0.1 * size, 2)));
      case 'burn':
        return fixedTo(client, entity, loose('impulse', position, scale(unit(event.delta_v ?? ZERO), -1), size));
      default:
        return undefined;
    }
  }

  private loose(event: WorldEvent, look: Pick<Burst, 'kind' | 'direction' | 'size'>, position: Vec3): Burst {
    const { seq, entity, time, frame = '', velocity = ZERO } = event;
    return { ...look, seq, entity, time, start: time, place: { frame, pose: { ...ORIGIN, position, velocity } } };
  }

  /** It stays with the ground or the air, whatever velocity it had. */
  private grounded(burst: Burst, isOnGround = true): Burst {
    const { frame, pose } = burst.place;
    const body = this.session.bodyDefinition(frame);
    const isInAir = isInertial(frame) ? densityAt(body, pose.position) > THICK_AIR : body?.atmosphere !== undefined;
    return isOnGround || isInAir
      ? { ...burst, isOnGround, isInAir, spin: isInertial(frame) ? spinOf(body) : ZERO }
      : burst;
  }

  private wreck(event: WorldEvent, kind: Burst['kind'], size: number): Burst {
    const knock = this.lastKnock;
    const point = knock && knock.entity === event.entity && knock.tick === event.tick && !knock.other && knock.point;
    const position = point || (event.position ?? ZERO);
    const isOnGround = Boolean(point) || /^sf:/.test(event.frame ?? '');
    const up: Vec3 = isInertial(event.frame ?? '') ? unit(position) : [0, 1, 0];
    return this.grounded(this.loose(event, { kind, direction: up, size }, position), isOnGround);
  }
}

/** The same burst in an entity's own axes, so that it goes where that goes. */
function fixedTo({ replica }: Client, entity: string | undefined, burst: Burst): Burst {
  const then = new Moment(replica, burst.time * replica.tickHz);
  const state = then.entity(entity ?? '');
  const carrier = state && then.reframe(state, burst.place.frame);
  if (!carrier) return burst;
  const { position } = toLocal(carrier, burst.place.pose);
  // A shot's velocity has its shooter's in it.
  const way = burst.kind === 'muzzle' ? combine(burst.direction, 1, carrier.velocity, -1) : burst.direction;
  const direction = rotate(conjugate(carrier.orientation), unit(way));
  return { ...burst, direction, place: { frame: `i:${entity}`, pose: { ...ORIGIN, position } } };
}
