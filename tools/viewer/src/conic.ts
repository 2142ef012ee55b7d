// The shape of the orbit that a position and a velocity are on.
import { combine, cross, DEGREE, dot, length, unit } from 'epicycle-client';
import type { Vec3 } from 'epicycle-client';

export class Conic {
  readonly eccentricity: number;
  /** Radii. The apoapsis and the period are infinite for an escape. */
  readonly periapsis: number;
  readonly apoapsis: number;
  readonly period: number;
  readonly inclinationDeg: number;
  private readonly semiLatusRectum: number;
  private readonly toPeriapsis: Vec3;
  private readonly across: Vec3;

  constructor(position: Vec3, velocity: Vec3, gm: number) {
    const momentum = cross(position, velocity);
    const vector = combine(cross(velocity, momentum), 1 / gm, unit(position), -1);
    const axis = 1 / (2 / length(position) - dot(velocity, velocity) / gm);
    this.eccentricity = length(vector);
    this.semiLatusRectum = dot(momentum, momentum) / gm;
    this.periapsis = this.semiLatusRectum / (1 + this.eccentricity);
    this.apoapsis = axis > 0 ? 2 * axis - this.periapsis : Infinity;
    this.period = axis > 0 ? 2 * Math.PI * Math.sqrt(axis ** 3 / gm) : Infinity;
    this.inclinationDeg = Math.atan2(Math.hypot(momentum[0], momentum[2]), momentum[1]) / DEGREE;
    this.toPeriapsis = unit(this.eccentricity > 1e-9 ? vector : position);
    this.across = cross(unit(momentum), this.toPeriapsis);
  }

  /** A straight fall has no plane, so its anomalies mean nothing. */
  get isRadial(): boolean {
    return this.semiLatusRectum < 1;
  }

  anomalyOf(position: Vec3): number {
    return Math.atan2(dot(position, this.across), dot(position, this.toPeriapsis));
  }

  /** The anomaly at which it climbs through a radius, or π if it never does. */
  anomalyAtRadius(radius: number): number {
    return radius >= this.apoapsis
      ? Math.PI
      : Math.acos(Math.min((this.semiLatusRectum / radius - 1) / this.eccentricity, 1));
  }

  at(anomaly: number): Vec3 {
    const radius = this.semiLatusRectum / (1 + this.eccentricity * Math.cos(anomaly));
    return combine(this.toPeriapsis, radius * Math.cos(anomaly), this.across, radius * Math.sin(anomaly));
  }
}
