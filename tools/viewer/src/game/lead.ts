// Where to point a gun so that its shot meets a target.
import { combine, dot } from 'epicycle-client';
import type { Vec3 } from 'epicycle-client';

/**
 * The point to aim at, given the target's position and velocity less the muzzle's. Both fall alike, so gravity drops
 * out. A beam has no `speed`. Undefined if the target outruns the shot.
 */
export function lead(position: Vec3, velocity: Vec3, speed?: number): Vec3 | undefined {
  if (!speed) return position;
  // The first t at which |position + velocity t| = speed t, in the form that holds when the two speeds are equal.
  const [a, b, c] = [dot(velocity, velocity) - speed ** 2, dot(position, velocity), dot(position, position)];
  const seconds = c / (Math.sqrt(b * b - a * c) - b);
  return seconds >= 0 && Number.isFinite(seconds) ? combine(position, 1, velocity, seconds) : undefined;
}
