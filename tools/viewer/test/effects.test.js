// Flames, shots, wrecks and craters, by the pixels that they make, and the outside camera by where it is.
import assert from 'node:assert/strict';

import { until } from '../../../proto/js/test/server.js';
import { isBeam, isFire, isFlame, pixelsOf } from './pixels.js';
import { drag, follow, longitudeOfNoon, pauseAfter, putOver } from './staging.js';
import { arrive, ask, travel } from './trip.js';

const AU = 149597870700;
const GUNSHIP = {
  name: 'gunship',
  size: [8, 4, 16],
  mass: 10000,
  thrust: [2e5, 2e5, 2e5],
  crash_speed: 20,
  weapons: [
    { name: 'gun', position: [0, 0, -9], speed: 300, range: 2000, arc_deg: 90 },
    { name: 'laser', position: [0, 0, -9], range: 2000, arc_deg: 90 },
  ],
};

const count = async ({ root }, isWanted) => (await pixelsOf(root)).filter(isWanted).length;

async function shows(trip, name, isWanted, least) {
  await until(`the ${name} shows`, async () => (await count(trip, isWanted)) >= least);
  await trip.root.photograph(`effects-${name}`);
}

/** The share of the picture that is much darker than the rest of its row: the shadows in craters. */
async function shadowed({ root }) {
  const [width, height] = [400, 54];
  const reds = (await pixelsOf(root, { x: 150, y: 345, width, height })).map(([red]) => red);
  const isDark = (red, index) => red < 0.85 * Math.max(...reds.slice(Math.max(index - 6, 0), index + 6));
  return reds.filter(isDark).length / reds.length;
}

travel('flames, shots, wrecks and craters', {
  async 'an engine shows a flame while it runs, and none when it stops, on an imported ship too'(trip) {
    ask(trip, 'class.set', { class: GUNSHIP });
    trip.root = await arrive(trip, 'admin', 'root', { viewport: { width: 700, height: 400 } });
    const place = { frame: 'Sun', velocity: [0, 0, -30000], rotation_deg: [0, 60, 0] };
    for (const [entity, kind, y] of [
      ['imported', 'corvette', 2e10],
      ['red', 'gunship', 1e10],
    ]) {
      ask(trip, 'entity.spawn', { ...place, name: entity, class: kind, position: [AU, y, 0] });
      await follow(trip.root, entity);
      const unlit = await count(trip, isFlame);
      ask(trip, 'entity.control', { entity, thrust: [0, 0, -1] });
      await shows(trip, `flame-${kind}`, isFlame, unlit + 100);
      ask(trip, 'entity.control', { entity, thrust: [0, 0, 0] });
      await until('the flame is out', async () => (await count(trip, isFlame)) < unlit + 70);
    }
  },

  async 'a tracer, its hit, and a beam are each seen'(trip) {
    ask(trip, 'warp.set', { rate: 0 });
    const velocity = [0, 0, -30000];
    ask(trip, 'entity.teleport', { entity: 'red', frame: 'Sun', position: [AU, 1e10, 0], velocity });
    ask(trip, 'entity.spawn', {
      name: 'blue',
      class: 'gunship',
      frame: 'Sun',
      position: [AU + 40, 1e10, -49],
      velocity,
    });
    await pauseAfter(trip, 0.3);
    const unlit = await count(trip, isFire);
    ask(trip, 'weapon.fire', { entity: 'red', weapon: 'gun', direction: [1, 0, -1] });
    await pauseAfter(trip, 0.1);
    await shows(trip, 'tracer', isFire, unlit + 3);
    await pauseAfter(trip, 0.15);
    await shows(trip, 'hit', isFire, unlit + 8);
    assert.equal(await count(trip, isBeam), 0);
    ask(trip, 'weapon.fire', { entity: 'red', weapon: 'laser', direction: [1, 0, -1] });
    await pauseAfter(trip, 0.03);
    await shows(trip, 'beam', isBeam, 15);
  },

  async 'a wreck burns, and burns out'(trip) {
    ask(trip, 'entity.destroy', { entity: 'blue' });
    await pauseAfter(trip, 0.4);
    await shows(trip, 'wreck', isFire, 300);
    ask(trip, 'warp.set', { rate: 10 });
    await until('the fire is out', async () => (await count(trip, isFire)) < 100);
    ask(trip, 'warp.set', { rate: 1 });
  },

  async 'the Moon and Mars have craters, from orbit and from the ground'(trip) {
    for (const body of ['Moon', 'Mars']) {
      // The sun is low there.
      const longitude_deg = longitudeOfNoon(trip, body) - 75;
      for (const height of [1.5e5, 0]) {
        putOver(trip, 'red', { body, longitude_deg }, height);
        await pauseAfter(trip, 0.3);
        await until('the ground has come', async () => !(await trip.root.page.textContent('#waiting')));
        await trip.root.hasTerrain();
        await trip.root.photograph(`effects-${body}-${height}`);
        // Io, which has none, gives 0.023 from orbit and 0.014 from the ground.
        const share = await shadowed(trip);
        assert.ok(share > (height > 0 ? 0.07 : 0.025), `${body} from ${height} m: ${share}`);
      }
    }
  },

  async 'the outside camera stays above the ground, however far up it looks'(trip) {
    const { root } = trip;
    await drag(root, 0, 55);
    await root.photograph('effects-low');
    const [frame, ...numbers] = (await root.page.getAttribute('#picture', 'data-camera')).split(' ');
    const ray = { frame, origin: numbers.map(Number), direction: [0, -1, 0] };
    const { distance } = ask(trip, 'ray.cast', ray);
    assert.ok(distance > 0.7 && distance < 1.3, `it is ${distance} m up`);
  },

  async 'whoever rides a ship into the ground sees it go'(trip) {
    putOver(trip, 'red', { body: 'Earth', pad: 'Bay' }, 60);
    await pauseAfter(trip, 0.3);
    await trip.root.hasTerrain();
    ask(trip, 'entity.remove', { entity: 'shuttle' });
    ask(trip, 'warp.set', { rate: 1 });
    await until('it has crashed', () => ask(trip, 'entity.list', { class: 'gunship' }).entities.length === 0);
    await pauseAfter(trip, 0.3);
    await shows(trip, 'crash', isFire, 300);
    assert.match(
      await trip.root.page.textContent('#events'),
      /The red struck the ground at [\d.]+ m\/s\..*The red was destroyed\./,
    );
  },
});
