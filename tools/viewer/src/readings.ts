// A craft's motion against the body that it is at, as the instruments show it and the coach judges it.
import { clamp, combine, cross, DEGREE, dot, length, rotate, subtract, unit } from 'epicycle-client';
import type { BodyDefinition, Pose, Vec3 } from 'epicycle-client';
import { Conic } from './conic.js';

/** In kg/m^3: where the air ends, on a body that gives no ceiling. */
const THINNEST_AIR = 1e-7;
/** Metres over a body's highest ground within which the assist hovers. */
export const ASSIST_HEIGHT = 20e3;

export interface Body {
  gm: number;
  radius: number;
  /** Its angular velocity, in its inertial frame. */
  spin: Vec3;
  /** Metres over the radius: the top of the air, and a bound on the highest ground. */
  air: number;
  relief: number;
}

export function airCeiling(definition: BodyDefinition | undefined): number {
  const air = definition?.atmosphere;
  return air ? air.ceiling || air.scale_height * Math.log(air.density / THINNEST_AIR) : 0;
}

export class Readings {
  readonly up: Vec3;
  readonly conic: Conic;
  /** Metres over the body's radius. */
  readonly height: number;
  readonly verticalSpeed: number;
  /** The level part of its velocity over the ground, which turns. */
  readonly groundVelocity: Vec3;
  /** The nose's angle over the horizon, and the bank, which is positive with the right side down. */
  readonly pitchDeg: number;
  readonly bankDeg: number;

  /** `pose` is in the body's inertial frame. */
  constructor(
    readonly pose: Pose,
    readonly body: Body,
  ) {
    const { position, velocity, orientation } = pose;
    const rise = (axis: Vec3) => dot(rotate(orientation, axis), this.up);
    this.up = unit(position);
    this.conic = new Conic(position, velocity, body.gm);
    this.height = length(position) - body.radius;
    this.verticalSpeed = dot(velocity, this.up);
    this.groundVelocity = this.level(subtract(velocity, cross(body.spin, position)));
    this.pitchDeg = Math.asin(clamp(rise([0, 0, -1]), -1, 1)) / DEGREE;
    this.bankDeg = Math.atan2(-rise([1, 0, 0]), rise([0, 1, 0])) / DEGREE;
  }

  get groundSpeed(): number {
    return length(this.groundVelocity);
  }

  get circularSpeed(): number {
    return Math.sqrt(this.body.gm / length(this.pose.position));
  }

  /** On an escape, and past its lowest point. */
  get isLeaving(): boolean {
    return !Number.isFinite(this.conic.apoapsis) && this.verticalSpeed > 0;
  }

  /** A vector without its vertical part. */
  level(vector: Vec3): Vec3 {
    return combine(vector, 1, this.up, -dot(vector, this.up));
  }
}
