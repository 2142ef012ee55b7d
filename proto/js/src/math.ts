// Vectors and quaternions in doubles, shaped as the protocol's JSON has them.

export type Vec3 = readonly [x: number, y: number, z: number];

/** Hamilton. glTF and three.js put `w` last. */
export interface Quat {
  readonly w: number;
  readonly x: number;
  readonly y: number;
  readonly z: number;
}

export const ZERO: Vec3 = [0, 0, 0];
export const IDENTITY: Quat = { w: 1, x: 0, y: 0, z: 0 };
export const DEGREE = Math.PI / 180;

export const add = (a: Vec3, b: Vec3): Vec3 => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
export const subtract = (a: Vec3, b: Vec3): Vec3 => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
export const scale = (a: Vec3, by: number): Vec3 => [a[0] * by, a[1] * by, a[2] * by];
export const dot = (a: Vec3, b: Vec3): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const length = (a: Vec3): number => Math.sqrt(dot(a, a));
export const distance = (a: Vec3, b: Vec3): number => length(subtract(a, b));
export const clamp = (value: number, low: number, high: number): number => Math.min(Math.max(value, low), high);

export function cross(a: Vec3, b: Vec3): Vec3 {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

/** `a` times `s`, plus `b` times `t`. */
export function combine(a: Vec3, s: number, b: Vec3, t: number): Vec3 {
  return [a[0] * s + b[0] * t, a[1] * s + b[1] * t, a[2] * s + b[2] * t];
}

/** Zero stays zero. */
export function unit(a: Vec3): Vec3 {
  const size = length(a);
  return size > 0 ? scale(a, 1 / size) : ZERO;
}

export const conjugate = (q: Quat): Quat => ({ w: q.w, x: -q.x, y: -q.y, z: -q.z });

/** The turn `b`, and then the turn `a`. */
export function multiply(a: Quat, b: Quat): Quat {
  return {
    w: a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
    x: a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
    y: a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
    z: a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
  };
}

export function normalize(q: Quat): Quat {
  const size = Math.hypot(q.w, q.x, q.y, q.z);
  return size > 0 ? { w: q.w / size, x: q.x / size, y: q.y / size, z: q.z / size } : IDENTITY;
}

export function rotate(q: Quat, v: Vec3): Vec3 {
  const axis: Vec3 = [q.x, q.y, q.z];
  const twice = scale(cross(axis, v), 2);
  return add(combine(v, 1, twice, q.w), cross(axis, twice));
}

/** The turn about `rotation` by its length, in radians. */
export function turn(rotation: Vec3): Quat {
  const half = length(rotation) / 2;
  const [x, y, z] = scale(unit(rotation), Math.sin(half));
  return { w: Math.cos(half), x, y, z };
}

/** Pitch, yaw and roll in degrees, as a `rotation_deg` has them. */
export function fromEuler([pitch, yaw, roll]: Vec3): Quat {
  return multiply(multiply(turn([0, yaw * DEGREE, 0]), turn([pitch * DEGREE, 0, 0])), turn([0, 0, roll * DEGREE]));
}

/** From `a` at 0 to `b` at 1, the short way round and at a steady rate. */
export function slerp(a: Quat, b: Quat, share: number): Quat {
  const { w, x, y, z } = multiply(b, conjugate(a));
  const angle = 2 * Math.atan2(Math.hypot(x, y, z), Math.abs(w));
  return multiply(turn(scale(unit([x, y, z]), (w < 0 ? -angle : angle) * share)), a);
}
