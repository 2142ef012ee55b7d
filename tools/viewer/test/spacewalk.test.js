// Out of the airlock and back, in Chromium, from a ship that lies on its side to the planet's axis.
import assert from 'node:assert/strict';

import { until } from '../../../proto/js/test/server.js';
import { importSource } from './source.js';
import { arrive, ask, travel } from './trip.js';

const { conjugate, DEGREE, rotate, subtract } = await importSource('../../../proto/js/src/math.ts');

const VIEWPORT = { width: 900, height: 560 };
const MIDDLE = [VIEWPORT.width / 2, VIEWPORT.height / 2];
const DEGREES_A_PIXEL = 0.14;
const AIRLOCK = [3.9, -1.1, 0];

/** As the shuttle sees her. */
const her = (trip) => ask(trip, 'entity.get', { entity: trip.entity, frame: 'shuttle/interior' });
const isAboard = (trip) => ask(trip, 'entity.get', { entity: trip.entity }).frame.startsWith('i:');
const pace = (trip) => Math.hypot(...her(trip).velocity);

/** The angle between her own up and the deck's. */
function leanDeg(trip) {
  const { x, z } = her(trip).orientation;
  return (Math.acos(Math.min(1 - 2 * (x * x + z * z), 1)) * 180) / Math.PI;
}

/** Turns the view to the right and down, by dragging. */
async function drag({ page }, rightDeg, downDeg) {
  const [x, y] = [rightDeg, downDeg].map((degrees) => degrees / DEGREES_A_PIXEL);
  await page.mouse.move(...MIDDLE);
  await page.mouse.down();
  // So short a drag would be a click, were it not for the way there and back.
  await page.mouse.move(MIDDLE[0] + Math.sign(x) * 9, MIDDLE[1] + Math.sign(y) * 9);
  await page.mouse.move(MIDDLE[0] + x, MIDDLE[1] + y);
  await page.mouse.up();
}

/** It turns by what the server says, and then the marker must be in the middle of the view. */
async function faceTheAirlock(trip) {
  const offDeg = () => {
    const { position, orientation } = her(trip);
    const [x, y, z] = rotate(conjugate(orientation), subtract(AIRLOCK, position));
    return [Math.atan2(x, -z) / DEGREE, -Math.atan2(y, Math.hypot(x, z)) / DEGREE];
  };
  const [right, down] = offDeg();
  await drag(trip.eve, right, 0);
  await drag(trip.eve, 0, down);
  await until('she faces it', () => Math.hypot(...offDeg()) < 3);
  await until('the marker is there', async () => {
    const [x, y] = /translate\((.*)px, (.*)px\)/
      .exec(await trip.eve.page.getAttribute('.label.pointer', 'style'))
      .slice(1);
    return Math.hypot(x - MIDDLE[0], y - MIDDLE[1]) < 60;
  });
}

travel('a spacewalker in a polar orbit', {
  async 'she steps out of the airlock, and is still upright to the deck'(trip) {
    const eve = (trip.eve = await arrive(trip, 'player', 'eve', { viewport: VIEWPORT }));
    await eve.sees('#chain', 'the ground');
    [{ id: trip.entity }] = ask(trip, 'entity.list', { owner: 'eve' }).entities;
    ask(trip, 'door.set', { entity: 'shuttle', door: 'ramp', open: false });
    const orbit = { altitude: 400e3, inclination_deg: 90, true_anomaly_deg: 10 };
    ask(trip, 'entity.teleport', { entity: 'shuttle', frame: 'Earth', orbit, rotation_deg: [90, 30, 0] });
    const inside = { frame: 'shuttle/interior', position: [2.5, -1.4, 0], rotation_deg: [0, -90, 0] };
    ask(trip, 'entity.teleport', { entity: trip.entity, ...inside });
    await eve.sees('#keys', 'Open airlock');
    await eve.page.keyboard.press('g');
    await eve.looks();
    await eve.holds('w', () => until('she is out', () => !isAboard(trip)));
    await eve.sees('#keys', 'Jetpack');
    await until('she is clear of the door', () => her(trip).position[0] > 8);
    assert.ok(leanDeg(trip) < 2, `she leans by ${leanDeg(trip)}°`);
  },

  async 'she is shown her speed relative to the ship, and which way it is'(trip) {
    const { eve } = trip;
    await eve.sees('#motion', 'coasting');
    await until('the gauge agrees with the server', async () => {
      const [, closing, relative] = /Closing−([\d.]+) m\/sRelative([\d.]+)/.exec(await eve.read('#gauges')) ?? [];
      return Math.abs(relative - pace(trip)) < 0.06 && Math.abs(closing - relative) < 0.2;
    });
    await eve.sees('.label.pointer.beyond', 'shuttle: airlock');
    await eve.sees('#coach', 'Hold B to stop beside the shuttle');
    await eve.holds('b', () => until('she has stopped', () => pace(trip) < 0.03));
  },

  async 'she rolls, and the brake turns her upright again'(trip) {
    const { eve } = trip;
    await eve.holds('q', () => until('she has rolled', () => leanDeg(trip) > 50));
    await faceTheAirlock(trip);
    await eve.photograph('spacewalk');
    await eve.holds('b', () => until('she is upright and still', () => leanDeg(trip) < 1 && pace(trip) < 0.03));
  },

  async 'she flies to the marker, and is back aboard on her feet'(trip) {
    const { eve } = trip;
    await faceTheAirlock(trip);
    await eve.holds('w', () => until('she is under way', () => pace(trip) > 1.5));
    await until('she is aboard', () => isAboard(trip));
    await eve.sees('#keys', 'Walk');
    await until('she stands', () => her(trip).character.grounded && leanDeg(trip) < 1);
  },
});
