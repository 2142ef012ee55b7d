// Cameras that are outside of everything: the one that watches a wreck, and what keeps any of them out of the ground.
import {
  combine,
  cross,
  DEGREE,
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
import type { Moment, Place, Quat, Vec3 } from 'epicycle-client';
import { placeOf } from '../scene/bursts.js';
import type { Burst, Bursts } from '../scene/bursts.js';

/** Metres. The ground is drawn from samples, so it may stand a little over the height that they give. */
const CLEARANCE = 1;
/** Seconds of the world's time for which the player's own wreck is shown, even once they are somewhere else. */
const WRECK_SECONDS = 3.5;
/** In the wreck's sizes. */
const WRECK_RANGE = 3.4;
const WRECK_DIP_DEG = 14;

/** The ground under a place: how far below that is, and which way is up in the place's frame. */
export type Sounding = (place: Place) => { height: number; up: Vec3 } | undefined;

/** The least turn from one direction to another. */
function turnBetween(from: Vec3, to: Vec3): Quat {
  return turn(scale(unit(cross(from, to)), Math.atan2(length(cross(from, to)), dot(from, to))));
}

/** Raises a camera clear of the ground, and turns it so that `subject` stays where it was in the picture. */
export function aboveGround(moment: Moment, camera: Place, subject: Place, sound: Sounding): Place {
  const [ground, target] = [sound(camera), moment.reframe(subject, camera.frame)?.position];
  if (!ground || !target || ground.height >= CLEARANCE) return camera;
  const before = subtract(target, camera.pose.position);
  // Ground that has not all come yet can be far off, and must not carry the camera away.
  const position = combine(camera.pose.position, 1, ground.up, Math.min(CLEARANCE - ground.height, 2 * length(before)));
  const orientation = multiply(turnBetween(before, subtract(target, position)), camera.pose.orientation);
  return { frame: camera.frame, pose: { ...camera.pose, position, orientation } };
}

function facing(wreck: Burst, moment: Moment): { camera: Place; subject: Place } {
  const subject = placeOf(wreck, moment);
  const upright = multiply(subject.pose.orientation, turnBetween([0, 1, 0], wreck.direction));
  const orientation = multiply(upright, turn([-WRECK_DIP_DEG * DEGREE, 0, 0]));
  const offset = rotate(orientation, scale([0, 0.6, WRECK_RANGE], wreck.size));
  const position = combine(subject.pose.position, 1, offset, 1);
  return { subject, camera: { frame: subject.frame, pose: { ...ORIGIN, position, orientation } } };
}

/** Whoever is aboard a ship that is lost would otherwise be the only one not to see it go. */
export class WreckCamera {
  /** What the eyes were last in, or were. */
  private carrier?: string;

  constructor(private readonly bursts: Bursts) {}

  /** `carrier` is the outermost entity that the eyes are in now, if they are anywhere. */
  view(moment: Moment, carrier: string | undefined): { camera: Place; subject: Place } | undefined {
    const wreck = this.carrier === undefined ? undefined : this.bursts.wreckOf(this.carrier);
    const age = moment.time - (wreck?.start ?? Infinity);
    if (wreck && age > -1 && (age < WRECK_SECONDS || carrier === undefined)) return facing(wreck, moment);
    this.carrier = carrier ?? this.carrier;
    return undefined;
  }
}
