// A state in a frame, and its passage into the frame's parent and back.
import { add, combine, conjugate, cross, IDENTITY, multiply, rotate, slerp, subtract, ZERO } from './math.js';
import type { Quat, Vec3 } from './math.js';

export interface Pose {
  readonly position: Vec3;
  readonly velocity: Vec3;
  readonly orientation: Quat;
  readonly angular_velocity: Vec3;
}

/** A pose, and the id of the frame that it is in. */
export interface Place {
  readonly frame: string;
  readonly pose: Pose;
}

/** At rest at a frame's origin, along its axes. */
export const ORIGIN: Pose = { position: ZERO, velocity: ZERO, orientation: IDENTITY, angular_velocity: ZERO };

/** `local` as the parent sees it, given the pose of its `frame` there. */
export function toParent(frame: Pose, local: Pose): Pose {
  const arm = rotate(frame.orientation, local.position);
  return {
    position: add(frame.position, arm),
    velocity: add(add(frame.velocity, rotate(frame.orientation, local.velocity)), cross(frame.angular_velocity, arm)),
    orientation: multiply(frame.orientation, local.orientation),
    angular_velocity: add(frame.angular_velocity, rotate(frame.orientation, local.angular_velocity)),
  };
}

/** The inverse of `toParent`. */
export function toLocal(frame: Pose, outer: Pose): Pose {
  const back = conjugate(frame.orientation);
  const arm = subtract(outer.position, frame.position);
  return {
    position: rotate(back, arm),
    velocity: rotate(back, subtract(subtract(outer.velocity, frame.velocity), cross(frame.angular_velocity, arm))),
    orientation: multiply(back, outer.orientation),
    angular_velocity: rotate(back, subtract(outer.angular_velocity, frame.angular_velocity)),
  };
}

/** From `a` at 0 to `b` at 1. Both must be in one frame. */
export function blend(a: Pose, b: Pose, share: number): Pose {
  const mix = (from: Vec3, to: Vec3) => combine(from, 1, subtract(to, from), share);
  return {
    position: mix(a.position, b.position),
    velocity: mix(a.velocity, b.velocity),
    orientation: slerp(a.orientation, b.orientation, share),
    angular_velocity: mix(a.angular_velocity, b.angular_velocity),
  };
}

/** The 16 numbers of a column-major model matrix. Round them to floats only for a pose that is camera-relative. */
export function toMatrix({ position, orientation }: Pose): number[] {
  const axes: Vec3[] = [
    [1, 0, 0],
    [0, 1, 0],
    [0, 0, 1],
  ];
  return [...axes.flatMap((axis) => [...rotate(orientation, axis), 0]), ...position, 1];
}
