// The camera of a kill-cam. It looks past the victim at whoever is near, and stays when the victim has gone.
import {
  carry,
  combine,
  cross,
  dot,
  length,
  multiply,
  ORIGIN,
  rotate,
  scale,
  subtract,
  turn,
  unit,
} from 'epicycle-client';
import type { EntityState, Moment, Place, Quat, Vec3 } from 'epicycle-client';
import { spinOf } from '../air.js';
import type { Session } from '../session.js';
import { centreOf, isHull, nearest, outermost, separation } from '../whereabouts.js';
import { healthOf } from './card.js';

/** Metres within which another ship is taken to be part of the story. */
const RIVAL_RANGE = 3000;
/** In the victim's sizes: the camera is behind it, to its right and above it. */
const [BACK, ASIDE, ABOVE] = [1.7, 0.6, 0.45];
/** Metres. A victim that was lower than this is left behind with the ground, and any other in its orbit. */
const NEAR_THE_GROUND = 20e3;

function turnBetween(from: Vec3, to: Vec3): Quat {
  return turn(scale(unit(cross(from, to)), Math.atan2(length(cross(from, to)), dot(from, to))));
}

/** The orientation that looks along `ahead`, with its top as near to `up` as can be. */
function facing(ahead: Vec3, up: Vec3): Quat {
  const aimed = turnBetween([0, 0, -1], ahead);
  const [top, wanted] = [rotate(aimed, [0, 1, 0]), unit(combine(up, 1, ahead, -dot(up, ahead)))];
  return multiply(turn(scale(ahead, Math.atan2(dot(cross(top, wanted), ahead), dot(top, wanted)))), aimed);
}

export class KillCamCamera {
  private last?: { place: Place; time: number };

  constructor(
    private readonly session: Session,
    private readonly victim: string,
  ) {}

  place(moment: Moment): Place | undefined {
    const victim = moment.entity(this.victim);
    const place = victim && this.behind(moment, outermost(moment, victim));
    if (place) this.last = { place, time: moment.time };
    return place ?? this.leftBehind(moment);
  }

  private behind(moment: Moment, victim: EntityState): Place | undefined {
    const frame = centreOf(moment, victim.frame)?.id ?? '';
    const pose = moment.reframe(victim, frame);
    if (!pose) return undefined;
    const others = moment.entities().filter((other) => other !== victim && other.frame === frame && isHull(other));
    const fighters = others.filter(({ facts }) => healthOf(facts.data) !== undefined);
    const rangeTo = (other: EntityState) => separation(moment, victim, other);
    const rival = nearest(fighters, rangeTo, RIVAL_RANGE) ?? nearest(others, rangeTo, RIVAL_RANGE);
    const up = unit(pose.position);
    const nose = rotate(pose.orientation, [0, 0, -1]);
    const ahead = unit(rival ? subtract(rival.pose.position, pose.position) : combine(nose, 1, up, -dot(nose, up)));
    const size = length(victim.class?.size ?? [2, 2, 2]);
    const offset = rotate(facing(ahead, up), scale([ASIDE, ABOVE, BACK], size));
    const orientation = facing(unit(combine(ahead, 2 * size, offset, -1)), up);
    const position = combine(pose.position, 1, offset, 1);
    return { frame, pose: { ...ORIGIN, position, orientation, velocity: pose.velocity } };
  }

  private leftBehind(moment: Moment): Place | undefined {
    if (!this.last) return undefined;
    const { frame, pose } = this.last.place;
    const [seconds, body] = [moment.time - this.last.time, moment.replica.frames.get(frame)];
    if (length(pose.position) - (body?.radius ?? 0) > NEAR_THE_GROUND)
      return { frame, pose: carry(pose, seconds, body?.gm) };
    const turned = turn(scale(spinOf(this.session.bodyDefinition(frame)), seconds));
    const [position, orientation] = [rotate(turned, pose.position), multiply(turned, pose.orientation)];
    return { frame, pose: { ...pose, position, orientation } };
  }
}
