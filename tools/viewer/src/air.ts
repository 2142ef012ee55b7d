// A body's spin and its air, as the server models them.
import { cross, length } from 'epicycle-client';
import type { BodyDefinition, Vec3 } from 'epicycle-client';

/** In its inertial frame. A generated body has no definition, and is taken to be still and airless. */
export function spinOf(body: BodyDefinition | undefined): Vec3 {
  return [0, body?.rotation_period ? (2 * Math.PI) / body.rotation_period : 0, 0];
}

/** The velocity of the air and the ground, in the same frame. */
export const windAt = (body: BodyDefinition | undefined, position: Vec3): Vec3 => cross(spinOf(body), position);

/** In kg/m^3. */
export function densityAt(body: BodyDefinition | undefined, position: Vec3): number {
  if (!body?.atmosphere) return 0;
  const { density, scale_height, ceiling = Infinity } = body.atmosphere;
  const altitude = length(position) - body.radius;
  return altitude < ceiling ? density * Math.exp(-altitude / scale_height) : 0;
}
