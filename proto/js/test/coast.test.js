import assert from 'node:assert/strict';
import { test } from 'node:test';

import { coast, distance, length } from '../dist/index.js';
import { assertNear } from './expect.js';

const GM = 3.986004418e14;
const RADIUS = 7e6;
const launch = (eccentricity) => [0, 0, -Math.sqrt((GM * (1 + eccentricity)) / RADIUS)];

/** Seconds from the periapsis to a place, by the equations of Kepler and Barker, which need no solving this way. */
function timeTo([x, , z], e) {
  const half = Math.tan(Math.atan2(-z, x) / 2);
  if (e === 1) return Math.sqrt((2 * RADIUS ** 3) / GM) * (half + half ** 3 / 3);
  const pace = Math.sqrt(Math.abs(RADIUS / (1 - e)) ** 3 / GM);
  const ratio = Math.sqrt(Math.abs(1 - e) / (1 + e)) * half;
  const anomaly = 2 * (e < 1 ? Math.atan(ratio) : Math.atanh(ratio));
  return pace * (e < 1 ? anomaly - e * Math.sin(anomaly) : e * Math.sinh(anomaly) - anomaly);
}

test('every kind of conic keeps the time of its own equation, both ways', () => {
  for (const e of [0, 0.3, 0.97, 1, 1.01, 3, 50]) {
    for (const seconds of [1e-3, 10, -2500, ...(e > 0.9 ? [3e5] : []), ...(e >= 1 ? [-1e8] : [])]) {
      const { position } = coast([RADIUS, 0, 0], launch(e), GM, seconds);
      assertNear(timeTo(position, e), seconds, 1e-8 * Math.abs(seconds));
    }
  }
});

test('a circle closes after a million turns', () => {
  const period = 2 * Math.PI * Math.sqrt(RADIUS ** 3 / GM);
  assert.ok(distance(coast([RADIUS, 0, 0], launch(0), GM, 1e6 * period).position, [RADIUS, 0, 0]) < 0.1);
});

test('a radial fall keeps its energy', () => {
  const { position, velocity } = coast([RADIUS, 0, 0], [0, 0, 0], GM, 600);
  assert.ok(velocity[0] < -4000);
  assertNear(length(velocity) ** 2 / 2 - GM / length(position), -GM / RADIUS, 1e-3);
});
