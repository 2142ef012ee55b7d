// For someone who is not at the controls: what frame they are in, what that means, and what to try next.
import { dot, length, rotate, unit } from 'epicycle-client';
import type { EntityState, Moment } from 'epicycle-client';
import { metres, speed } from '../format.js';
import { entranceOf, motionOf, relativeTo } from '../target.js';
import { entityName, frameName, hullAround, isWeightless, nearest, separation } from '../whereabouts.js';
import type { Lesson } from './lesson.js';

const BOARDING_RANGE = 200;
/** Metres per second: a drift that is worth braking, and the most at which to come up to a hatch. */
const DRIFT = 0.3;
const GENTLE = 2;
/** The cosine of the most that someone can lean and still fit a doorway. */
const UPRIGHT = 0.9;

function speedIn(moment: Moment, entity: EntityState, frame: string): string {
  return speed(length(moment.reframe(entity, frame)?.velocity ?? [0, 0, 0]));
}

function paceOf(moment: Moment, own: EntityState): string {
  const system = moment.chain(own.frame)[1] ?? own.frame;
  return `${speedIn(moment, own, system)} past the ${frameName(moment.replica, system)}`;
}

function wayBack(moment: Moment, own: EntityState, ship: EntityState): string {
  const entrance = entranceOf(moment, own, ship);
  const [hull, door] = [motionOf(moment, own, ship), relativeTo(moment, own, entrance.place)];
  if (!hull || !door) return '';
  const range = length(door.position);
  const pace = length(hull.velocity);
  const closing = -dot(hull.velocity, unit(door.position));
  const lean = dot(rotate(hull.orientation, [0, 1, 0]), rotate(own.pose.orientation, [0, 1, 0]));
  if (pace > GENTLE + Math.sqrt(range) || (pace > DRIFT && closing < 0.8 * pace))
    return `You are drifting at ${speed(pace)}. Hold [B] to stop beside the ${entityName(ship.facts)}.`;
  if (entrance.door && lean < UPRIGHT && range < BOARDING_RANGE / 10)
    return `To fit through the ${entrance.door}, hold [B], which turns you upright to the deck.`;
  const goal = `the ${entrance.door ?? entityName(ship.facts)}, ${metres(range)} away`;
  return `To go back, face the marker on ${goal}, and tap [W].${entrance.isShut ? ' Near it, [G] opens it.' : ''}`;
}

function floating(moment: Moment, own: EntityState, ship: EntityState | undefined): Lesson {
  const frame = frameName(moment.replica, own.frame);
  return {
    title: 'You are falling freely',
    meaning: `With no cabin around you, your frame is ${frame}. You keep whatever speed you have.`,
    next: (ship && wayBack(moment, own, ship)) || '[W] [A] [S] [D], [Space] and [C] fire your jetpack.',
  };
}

function onGround(moment: Moment, own: EntityState): Lesson {
  const open = moment.entities().filter(({ facts, frame }) => frame === own.frame && facts.open_doors?.length);
  const hull = nearest(open, (other) => separation(moment, own, other), BOARDING_RANGE);
  return {
    title: 'You are in the frame of the ground',
    meaning: `A frame is what your position is measured from. This one carries you at ${paceOf(moment, own)}.`,
    next: hull
      ? `Hold [W] to walk up the ${hull.facts.open_doors?.[0]} of the ${entityName(hull.facts)}. [Shift] runs.`
      : '[W] [A] [S] [D] walk, and [M] opens the map.',
  };
}

function aboard(moment: Moment, own: EntityState, hull: EntityState): Lesson {
  const name = entityName(hull.facts);
  if (hull.motion === 'landed') {
    const hasHelm = hull.class?.interior?.seats?.some(({ pilot }) => pilot);
    return {
      title: 'You have changed frames',
      meaning: `Nothing moved, but your position now counts from the ${name}. Wherever it goes, you go.`,
      next: hasHelm ? "Walk to the pilot's seat, and press [F]." : '[M] opens the map.',
    };
  }
  const [outer, inner] = [speedIn(moment, hull, hull.frame), speedIn(moment, own, own.frame)];
  const around = frameName(moment.replica, hull.frame);
  return {
    title: 'A cabin is a world of its own',
    meaning: `In ${around}'s frame the ${name} makes ${outer}. In its own, you make ${inner}. Both go at ${paceOf(moment, own)}.`,
    next: isWeightless(moment, own)
      ? 'Nothing has weight here. [W] [A] [S] [D] fire your jetpack, and [B] brakes.'
      : '[G] works a door, if you want to step outside.',
  };
}

/** `ship` is the one that a spacewalker would go back to. */
export function afoot(moment: Moment, own: EntityState, ship: EntityState | undefined): Lesson {
  const hull = hullAround(moment, own);
  if (hull) return aboard(moment, own, hull);
  return isWeightless(moment, own) ? floating(moment, own, ship) : onGround(moment, own);
}
