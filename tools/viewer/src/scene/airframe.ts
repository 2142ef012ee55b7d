// What a hull has outside its colliders: legs, engines, wings. All follows from its class, and none of it is solid.
import { ORIGIN } from 'epicycle-client';
import type { Box, ClassRecord, Vec3 } from 'epicycle-client';
import { ConeGeometry, CylinderGeometry } from 'three';
import { PAINT } from './cabin.js';
import { liftNozzles } from './exhaust.js';
import type { Nozzle } from './exhaust.js';
import { at } from './parts.js';
import type { Parts } from './parts.js';

const SIDES = [-1, 1];

/** A hull gets wings if it can lift itself on Earth. */
const isWinged = ({ interior, thrust, mass }: ClassRecord) =>
  interior !== undefined && (thrust?.[1] ?? 0) > 9.81 * mass;
const hasEngines = ({ thrust, mass }: ClassRecord) => (thrust?.[2] ?? 0) > 0.5 * mass;

function enginesOf(hull: ClassRecord): { centre: Vec3; radius: number; long: number }[] {
  const [width, height, long] = hull.size;
  if (!hasEngines(hull)) return [];
  if (!hull.interior) return [{ centre: [0, 0, 0.3 * long], radius: 0.22 * height, long: 0.3 * long }];
  const radius = 0.21 * height;
  return SIDES.map((side) => ({
    centre: [side * (width / 2 + radius), 0.24 * height, 0.34 * long],
    radius,
    long: 0.34 * long,
  }));
}

function addEngines(parts: Parts, hull: ClassRecord): void {
  for (const {
    centre: [x, y, z],
    radius,
    long,
  } of enginesOf(hull)) {
    const drum = (offset: number, front: number, back: number, span: number, paint: Parameters<Parts['add']>[2]) =>
      parts.add(
        at([x, y, z + offset], [90, 0, 0]),
        new CylinderGeometry(back * radius, front * radius, span, 24),
        paint,
      );
    drum(0, 1, 1, long, { colour: PAINT.skin.colour });
    drum(-long / 2 - radius / 2, 0.55, 1, radius, PAINT.metal);
    drum(0.3 * long, 1.02, 1.02, 0.5 * radius, PAINT.accent);
    drum(long / 2 + 0.45 * radius, 0.6, 0.95, 0.9 * radius, PAINT.dark);
    drum(long / 2 + 0.9 * radius, 0.68, 0.68, 0.02 * radius, PAINT.metal);
    drum(long / 2 + 0.91 * radius, 0.55, 0.55, 0.02 * radius, { colour: '#0c2a3c', glows: true });
  }
}

function addWings(parts: Parts, [width, height, long]: Vec3): void {
  for (const side of SIDES) {
    // The corners are mirrored with the side, so that the faces still point outward.
    const fin =
      (from: Vec3, to: Vec3, chords: [number, number], thick: Vec3) =>
      (x: number, y: number, z: number): Vec3 => {
        const [end, chord] = x * side > 0 ? [to, chords[1]] : [from, chords[0]];
        return [side * (end[0] + y * thick[0]), end[1] + y * thick[1], end[2] - (z < 0 ? chord : 0)];
      };
    const [root, tip]: [Vec3, Vec3] = [
      [width / 2, 0.24 * height, 0.46 * long],
      [1.3 * width, 0.16 * height, 0.52 * long],
    ];
    parts.wedge(fin(root, tip, [0.42 * long, 0.11 * long], [0, 0.1, 0]), PAINT.skin);
    parts.wedge(
      fin(tip, [1.38 * width, 0.45 * height, 0.56 * long], [0.11 * long, 0.06 * long], [-0.06, 0.02, 0]),
      PAINT.accent,
    );
    const tail = fin(
      [0.36 * width, height / 2, 0.48 * long],
      [0.52 * width, 1.15 * height, 0.56 * long],
      [0.26 * long, 0.08 * long],
      [-0.09, 0, 0],
    );
    parts.wedge(tail, PAINT.skin);
    parts.box(at([side * 1.38 * width, 0.46 * height, 0.55 * long]), [0.16, 0.16, 0.3], {
      colour: side > 0 ? '#29d66a' : '#f03a2e',
      glows: true,
    });
  }
  const front = -long / 2;
  parts.wedge(
    (x, y, z) =>
      z > 0
        ? [(x * width) / 2, -height / 2 + (y > 0 ? 0.85 : 0), front]
        : [0.2 * x * width, -height / 2 + 0.3 + 0.08 * y, front - 0.2 * long],
    PAINT.dark,
  );
  parts.wedge(
    (x, y, z) => [
      x * width * (y > 0 ? 0.22 : 0.36),
      height / 2 + (y > 0 ? 0.7 : 0),
      z * long * (y > 0 ? 0.36 : 0.49) + (y > 0 ? 0.08 * long : 0),
    ],
    PAINT.skin,
  );
}

function addLegs(parts: Parts, { size, gear }: ClassRecord): void {
  const drop = gear ? gear[1] - size[1] / 2 : 0;
  if (!gear || drop <= 0) return;
  for (const x of SIDES) {
    for (const z of SIDES) {
      const piece = (y: number, top: number, foot: number, tall: number) =>
        [at([x * gear[0], y - gear[1], z * gear[2]]), new CylinderGeometry(top, foot, tall, 14)] as const;
      parts.add(...piece(drop / 2, 0.1, 0.1, drop), PAINT.metal);
      parts.add(...piece(0.78 * drop, 0.3, 0.18, 0.44 * drop), PAINT.dark);
      parts.add(...piece(0.07, 0.3, 0.55, 0.14), PAINT.dark);
    }
  }
}

/** A hull with no interior has no colliders to draw, so it is given a satellite's look within its size. */
function addBus(parts: Parts, [width, height, long]: Vec3): void {
  parts.box(at([0, 0, -0.1 * long]), [0.55 * width, 0.55 * height, 0.55 * long], {
    colour: '#c99a3a',
    plates: width / 5,
  });
  parts.add(at([0, 0, -0.44 * long], [90, 0, 0]), new ConeGeometry(0.3 * height, 0.13 * long, 20), {
    colour: PAINT.skin.colour,
  });
  parts.box(ORIGIN, [width, 0.04 * height, 0.04 * long], PAINT.metal);
  for (const side of SIDES)
    parts.box(at([side * 0.41 * width, 0, 0]), [0.2 * width, 0.05 * height, long], {
      ...PAINT.cells,
      plates: width / 10,
    });
}

function addSpokes(parts: Parts, [width, height]: Vec3): void {
  parts.add(ORIGIN, new CylinderGeometry(0.05 * width, 0.05 * width, 1.6 * height, 32), { colour: PAINT.skin.colour });
  parts.add(ORIGIN, new CylinderGeometry(0.052 * width, 0.052 * width, 0.3 * height, 32), PAINT.accent);
  for (const yaw of [30, 90, 150])
    parts.box(at([0, 0, 0], [0, yaw, 0]), [0.01 * width, 0.01 * width, 0.928 * width], PAINT.metal);
}

export function addAirframe(parts: Parts, hull: ClassRecord): void {
  if (hull.kind === 'structure') {
    if (!hull.interior) parts.box(ORIGIN, hull.size, PAINT.skin);
    return;
  }
  if (!hull.interior) addBus(parts, hull.size);
  if (hull.interior?.spun) addSpokes(parts, hull.size);
  if (isWinged(hull)) addWings(parts, hull.size);
  addEngines(parts, hull);
  addLegs(parts, hull);
}

/** Those of the engines that are drawn here. */
export function nozzlesOf(hull: ClassRecord): Nozzle[] {
  const main = enginesOf(hull).map(({ centre: [x, y, z], radius, long }): Nozzle => ({
    position: [x, y, z + long / 2 + 0.9 * radius],
    radius: 0.65 * radius,
    direction: [0, 0, 1],
  }));
  return [...main, ...liftNozzles(hull)];
}

/** The boxes that stand in for a hull when its shadow is drawn. */
export function shadowsOf(hull: ClassRecord): Box[] {
  const [width, height, long] = hull.size;
  const wings: Box = { position: [0, 0.2 * height, 0.39 * long], size: [2.6 * width, 0.12 * height, 0.2 * long] };
  return isWinged(hull) ? [{ size: hull.size }, wings] : [{ size: hull.size }];
}
