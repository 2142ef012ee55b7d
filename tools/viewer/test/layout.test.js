// The panels at their fullest, measured in windows of many sizes.
import assert from 'node:assert/strict';

import { layoutFaults, namelessControls } from './measures.js';
import { takeTheHelm } from './staging.js';
import { arrive, ask, travel } from './trip.js';

/** Each with the greatest share of it that panels may cover. The test goes on in the last. */
const WINDOWS = [
  [1600, 900, 0.35],
  [1280, 720, 0.5],
  [1200, 680, 0.55],
  [1024, 768, 0.45],
  [1280, 420, 0.45],
  [700, 400, 0.6],
  [700, 900, 0.5],
  [390, 844, 0.55],
  [700, 560, 0.55],
];

/** Faults are gathered for the last step, so that one run tells of them all. */
async function measure(trip, scene) {
  const { page } = trip.eve;
  trip.faults.push(...(await namelessControls(page)));
  for (const [width, height, mostCovered] of WINDOWS) {
    await page.setViewportSize({ width, height });
    const faults = await layoutFaults(page, mostCovered);
    trip.faults.push(...faults.map((fault) => `${scene} at ${width}×${height}: ${fault}`));
  }
  await trip.eve.photograph(`fit-${scene}`);
}

travel('the panels fit every window', {
  async 'on foot'(trip) {
    const options = { name: 'Commander Evangeline Featherstonehaugh', viewport: { width: 700, height: 560 } };
    Object.assign(trip, { eve: await arrive(trip, 'player', 'eve', options), faults: [] });
    await trip.eve.sees('#game', 'Get a ship');
    await measure(trip, 'foot');
  },

  async 'in a fight'(trip) {
    const { eve } = trip;
    trip.ship = await takeTheHelm(trip, eve, 'eve');
    ask(trip, 'entity.teleport', { entity: trip.ship, frame: 'Earth', orbit: { altitude: 400e3 } });
    await eve.sees('#game', 'Hunt a raider');
    await eve.page.keyboard.press('2');
    await eve.sees('#target', '100%');
    ask(trip, 'warp.set', { rate: 0 });
    await measure(trip, 'fight');
  },

  async 'on the map, with a plan'(trip) {
    const { eve } = trip;
    await eve.page.keyboard.press('m');
    await eve.page.click('summary:text("Planners")');
    await eve.page.getByLabel('Planner').selectOption('hohmann');
    await eve.page.locator('#plan [name=kilometres]').fill('2000');
    await eve.click('Plan');
    await eve.sees('#plan-summary', '2 burns');
    await measure(trip, 'map');
  },

  async 'after a wreck'(trip) {
    const { eve } = trip;
    await eve.page.keyboard.press('m');
    ask(trip, 'warp.set', { rate: 1 });
    ask(trip, 'entity.destroy', { entity: trip.ship });
    await eve.sees('#prompt', 'kill-cam');
    await measure(trip, 'wreck');
  },

  'no panel overlaps another, overflows, or covers the centre'({ faults }) {
    assert.deepEqual(faults, []);
  },
});
