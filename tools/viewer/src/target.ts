// The ship that a pilot or a spacewalker steers by, and the way into it.
import { distance, Moment, subtract, ZERO } from 'epicycle-client';
import type { EntityState, Place, Pose } from 'epicycle-client';
import { isHull, nearest, pointIn, separation } from './whereabouts.js';

/** Metres within which a ship stands in for a target that nobody has set. */
const NEARBY = 50e3;

/** `home` is the hull that a spacewalker came out of. One who has none nearby makes for any hull, however far. */
export function nearbyShip(moment: Moment, craft: EntityState, home: EntityState | undefined): EntityState | undefined {
  if (!isHull(craft) && home && separation(moment, craft, home) < NEARBY) return home;
  const hulls = moment.entities().filter((other) => other.frame === craft.frame && other !== craft && isHull(other));
  return nearest(hulls, ({ pose }) => distance(pose.position, craft.pose.position), isHull(craft) ? NEARBY : Infinity);
}

/** A place's position and velocity less those of `own`, along the axes of the frame that `own` is in. */
export function relativeTo(moment: Moment, own: Place, place: Place): Pose | undefined {
  const pose = moment.reframe(place, own.frame);
  if (!pose) return undefined;
  const [position, velocity] = [subtract(pose.position, own.pose.position), subtract(pose.velocity, own.pose.velocity)];
  return { ...pose, position, velocity };
}

/**
 * The same of a ship, as of the server's last word. A picture carries what is under thrust along a straight line, which in
 * orbit is metres a second out within half a second of a late packet.
 */
export function motionOf(moment: Moment, own: EntityState, ship: EntityState): Pose | undefined {
  const { replica } = moment;
  const samples = [own, ship].flatMap(({ facts }) => replica.entities.get(facts.id)?.samples.at(-1) ?? []);
  const ticks = samples.filter(({ motion }) => motion === 'flying').map(({ tick }) => tick);
  const then = ticks.length > 0 ? new Moment(replica, Math.max(...ticks)) : moment;
  const [ownThen, shipThen] = [then.entity(own.facts.id), then.entity(ship.facts.id)];
  // The prediction may have taken it through a door already.
  return ownThen?.frame === own.frame && shipThen ? relativeTo(then, ownThen, shipThen) : relativeTo(moment, own, ship);
}

export interface Entrance {
  place: Place;
  door?: string;
  isShut?: boolean;
}

/** The nearest open door, or else the nearest shut one, or else the middle of the hull. */
export function entranceOf(moment: Moment, own: EntityState, hull: EntityState): Entrance {
  const doors = (hull.class?.interior?.doors ?? []).map(({ name, closed }) => ({
    place: pointIn(`i:${hull.facts.id}`, closed.position ?? ZERO),
    door: name,
    isShut: !hull.facts.open_doors?.includes(name),
  }));
  const open = doors.filter(({ isShut }) => !isShut);
  return nearest(open.length > 0 ? open : doors, ({ place }) => separation(moment, own, place)) ?? { place: hull };
}
