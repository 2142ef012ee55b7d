// The flames of engines and jetpacks.
import { add, combine, dot, length, rotate, scale, unit } from 'epicycle-client';
import type { ClassRecord, Pose, Vec3 } from 'epicycle-client';
import type { Sprites } from './sprites.js';

export interface Nozzle {
  position: Vec3;
  radius: number;
  /** The way that the exhaust goes. */
  direction: Vec3;
}

const MAX_NOZZLES = 32;
/** Below this, what looks like thrust may be an error in working it out. */
const LEAST_THROTTLE = 0.04;
/** In the nozzle's radii, at full throttle. */
const FLAME_LENGTH = 17;

const isVector = (value: unknown): value is Vec3 =>
  Array.isArray(value) && value.length === 3 && value.every(Number.isFinite);

/** Those in the class's `data.nozzles`, which may hold anything, if it has any that make sense. */
export function givenNozzles({ data }: ClassRecord): Nozzle[] | undefined {
  const list = (data as { nozzles?: unknown } | null | undefined)?.nozzles;
  if (!Array.isArray(list)) return undefined;
  return (list.slice(0, MAX_NOZZLES) as (Partial<Nozzle> | null)[]).flatMap((item) => {
    const { position, radius, direction = [0, 0, 1] } = item ?? {};
    const isSound = isVector(position) && isVector(direction) && typeof radius === 'number' && radius > 0;
    return isSound ? [{ position, radius, direction: unit(direction) }] : [];
  });
}

export function liftNozzles({ size: [width, height, long] }: ClassRecord): Nozzle[] {
  return [-1, 1].flatMap((x) =>
    [-1, 1].map((z): Nozzle => ({
      position: [0.28 * x * width, -0.5 * height, 0.26 * z * long],
      radius: 0.035 * Math.min(width, long),
      direction: [0, -1, 0],
    })),
  );
}

/** For a model that does not say where its engines are. */
export function guessedNozzles(hull: ClassRecord): Nozzle[] {
  const [width, height, long] = hull.size;
  return [
    { position: [0, 0, long / 2], radius: 0.16 * Math.min(width, height), direction: [0, 0, 1] },
    ...liftNozzles(hull),
  ];
}

/** One each way, on the pack. */
export function jetpackNozzles({ size: [, height] }: ClassRecord): Nozzle[] {
  const axes: Vec3[] = [
    [1, 0, 0],
    [0, 1, 0],
    [0, 0, 1],
  ];
  return [...axes, ...axes.map((axis) => scale(axis, -1))].map((direction) => ({
    position: combine([0, 0.15, 0.12], height, direction, 0.12 * height),
    radius: 0.025 * height,
    direction,
  }));
}

/** `seen` is the entity from the camera, `throttle` is in its axes, and `time` makes the flames flicker. */
export function drawExhaust(sprites: Sprites, nozzles: Nozzle[], seen: Pose, throttle: Vec3, time: number): void {
  nozzles.forEach(({ position, radius, direction }, index) => {
    const share = -dot(throttle, direction);
    if (share < LEAST_THROTTLE) return;
    const from = add(seen.position, rotate(seen.orientation, position));
    const flicker = 1 + 0.06 * Math.sin(47 * time + 2 * index) + 0.04 * Math.sin(83 * time + index);
    drawFlame(sprites, from, rotate(seen.orientation, direction), radius, Math.sqrt(share) * flicker);
  });
}

/** A white core with shock diamonds, in a blue plume. */
export function drawFlame(sprites: Sprites, mouth: Vec3, direction: Vec3, radius: number, power: number): void {
  const at = (share: number) => combine(mouth, 1, direction, radius * (0.4 + FLAME_LENGTH * power * share));
  const from = at(0);
  sprites.add({
    from,
    to: at(1),
    radius: 2.6 * radius,
    endRadius: 3.2 * radius,
    shine: scale([0.35, 0.7, 2.2], power),
    leastPixels: 3,
  });
  sprites.add({ from, to: at(0.62), radius: 1.7 * radius, endRadius: 0.7 * radius, shine: scale([3, 5, 9], power) });
  if (length(from) < 300 * radius)
    for (const share of [0.13, 0.26, 0.39])
      sprites.add({
        from: at(share),
        radius: (1.25 - 1.5 * share) * radius,
        shine: scale([4, 3.6, 3.6], power * (0.6 - share)),
      });
  sprites.flare(at(0.25), 5 * radius, scale([0.9, 1.6, 3], power));
}
