import assert from 'node:assert/strict';

export function assertNear(actual, expected, tolerance) {
  const [got, wanted] = [[actual].flat(), [expected].flat()];
  const isNear = got.length === wanted.length && got.every((value, i) => Math.abs(value - wanted[i]) <= tolerance);
  assert.ok(isNear, `${JSON.stringify(actual)} is not within ${tolerance} of ${JSON.stringify(expected)}`);
}

export function numbersOf({ position, velocity, orientation: { w, x, y, z }, angular_velocity }) {
  return [...position, ...velocity, w, x, y, z, ...angular_velocity];
}
