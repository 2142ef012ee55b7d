// A few lines that say what frame the player is in, what that means, and what to try next.
import type { EntityState, Moment } from 'epicycle-client';
import type { Session } from '../session.js';
import { entityName, frameName, helmOf, hullAround, isInertial, nearest, separation } from '../whereabouts.js';
import { byId, setText } from './dom.js';
import { speedIn } from './readout.js';

type Lesson = [title: string, meaning: string, next: string];
const BOARDING_RANGE = 200;

function outside(moment: Moment, own: EntityState, pace: string): Lesson {
  if (isInertial(own.frame)) {
    const frame = frameName(moment.replica, own.frame);
    return [
      'You are falling freely',
      `With no cabin around you, your frame is ${frame}. You kept the speed that you had.`,
      'W A S D, Space and C fire your jetpack.',
    ];
  }
  const open = moment.entities().filter(({ facts, frame }) => frame === own.frame && facts.open_doors?.length);
  const hull = nearest(open, (other) => separation(moment, own, other), BOARDING_RANGE);
  const next = hull
    ? `Hold W to walk up the ${hull.facts.open_doors?.[0]} of the ${entityName(hull.facts)}. Shift runs.`
    : 'W A S D walk, and M opens the map.';
  return [
    'You are in the frame of the ground',
    `A frame is what your position is measured from. This one carries you at ${pace}.`,
    next,
  ];
}

function aboard(moment: Moment, own: EntityState, hull: EntityState, pace: string): Lesson {
  const name = entityName(hull.facts);
  const isPilot = helmOf(moment, own) === hull;
  if (hull.motion === 'landed') {
    if (isPilot)
      return [
        `You have the ${name}'s controls`,
        'Watch the chain on the left as you leave the ground.',
        'Hold Space to lift off. V shows the ship from outside.',
      ];
    const next = hull.class?.interior?.seats?.some(({ pilot }) => pilot)
      ? "Walk to the pilot's seat at the front, and press F."
      : 'M opens the map.';
    return [
      'You have changed frames',
      `Nothing moved, but your position now counts from the ${name}. Wherever it goes, you go.`,
      next,
    ];
  }
  const [outer, inner] = [speedIn(moment, hull, hull.frame), speedIn(moment, own, own.frame)];
  const around = frameName(moment.replica, hull.frame);
  const meaning = `In ${around}'s frame the ${name} makes ${outer}. In its own, you make ${inner}.`;
  if (isPilot)
    return [
      'The ship moves, and your frame with it',
      meaning,
      'Press F to stand up and walk about in flight, or M for the map.',
    ];
  return [
    'A cabin is a world of its own',
    `${meaning} Both go at ${pace}.`,
    'G works a door, if you want to step outside.',
  ];
}

export class Coach {
  private isDismissed = false;

  constructor(private readonly session: Session) {
    byId('coach-close').onclick = () => (this.isDismissed = true);
  }

  show(moment: Moment): void {
    const own = this.session.isPlaying && !this.isDismissed ? moment.entity(this.session.own ?? '') : undefined;
    byId('coach').hidden = !own?.facts.character;
    if (!own) return;
    const system = moment.chain(own.frame)[1];
    const pace = `${speedIn(moment, own, system)} past the ${frameName(moment.replica, system ?? '')}`;
    const hull = hullAround(moment, own);
    const lesson = hull ? aboard(moment, own, hull, pace) : outside(moment, own, pace);
    ['coach-title', 'coach-meaning', 'coach-next'].forEach((id, index) => setText(byId(id), lesson[index] ?? ''));
  }
}
