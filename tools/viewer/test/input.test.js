// The viewer on a phone, and with no mouse.
/* global document */
import assert from 'node:assert/strict';

import { until } from '../../../proto/js/test/server.js';
import { focusOf, layoutFaults } from './measures.js';
import { takeTheHelm } from './staging.js';
import { arrive, ask, travel } from './trip.js';

/** The map's camera, about the body or the ship that it circles. */
async function cameraOf({ page }) {
  const [x, y, z] = (await page.getAttribute('#picture', 'data-camera')).split(' ').slice(1).map(Number);
  return { yaw: Math.atan2(x, z), range: Math.hypot(x, y, z) };
}

async function moves(visitor, what, gesture, hasMoved) {
  await visitor.looks({ clip: { x: 0, y: 0, width: 1, height: 1 } });
  const before = await cameraOf(visitor);
  await gesture(() => until(what, async () => hasMoved(before, await cameraOf(visitor))));
}

/** The camera eases to where it was sent, and the labels move with it. */
async function comesToRest(visitor) {
  let before = {};
  await until('the camera is at rest', async () => {
    await visitor.looks({ clip: { x: 0, y: 0, width: 1, height: 1 } });
    const [last, now] = [before, (before = await cameraOf(visitor))];
    return Math.abs(now.yaw - last.yaw) < 0.002 && Math.abs(now.range / last.range - 1) < 0.002;
  });
}

const hasTurned = (before, after) => Math.cos(after.yaw - before.yaw) < 0.95;
const hasHalved = (before, after) => after.range < 0.6 * before.range;
const hasDoubled = (before, after) => after.range > 2 * before.range;

/** Fingers that go from their first points to their last, as the browser's own touch events. */
async function touch({ page }, from, to) {
  const devTools = await page.context().newCDPSession(page);
  const send = (type, share) => {
    const along = (id, axis) => from[id][axis] + share * (to[id][axis] - from[id][axis]);
    const touchPoints = share === undefined ? [] : from.map((_, id) => ({ id, x: along(id, 0), y: along(id, 1) }));
    return devTools.send('Input.dispatchTouchEvent', { type, touchPoints });
  };
  await send('touchStart', 0);
  for (const share of [0.25, 0.5, 0.75, 1]) await send('touchMove', share);
  await send('touchEnd');
}

/** Runs in the page. Of a ship that is under no panel. */
function uncoveredLabel() {
  for (const label of document.querySelectorAll('.label.entity')) {
    const { left, top, width, height } = label.getBoundingClientRect();
    const [name, x, y] = [label.firstChild.textContent, left + width / 2, top + height / 2];
    if (/^(station|ring|carrier)$/.test(name) && label.contains(document.elementFromPoint(x, y))) return { name, x, y };
  }
}

async function tabTo({ page }, text) {
  const stops = [];
  while (stops.at(-1)?.text !== text) {
    await page.keyboard.press('Tab');
    stops.push(await focusOf(page));
    assert.ok(stops.at(-1).isSeen, `the focus is not seen at ${JSON.stringify(stops.at(-1))}`);
    assert.ok(stops.length < 40, `Tab does not reach ${text}`);
  }
  return stops.map(({ within }) => within);
}

travel('the viewer works by keyboard and by touch', {
  async 'Z and the arrows look around from the seat, and leave the ship alone'(trip) {
    const eve = (trip.eve = await arrive(trip, 'player', 'eve', { viewport: { width: 700, height: 560 } }));
    const ship = await takeTheHelm(trip, eve, 'eve');
    ask(trip, 'entity.teleport', { entity: ship, frame: 'Earth', orbit: { altitude: 400e3 } });
    await eve.sees('#flight', '400 km × 400 km');
    await eve.page.keyboard.press('v');
    await moves(eve, 'she looks round', (wait) => eve.holds('z', () => eve.holds('ArrowLeft', wait)), hasTurned);
    await eve.holds('z', () =>
      eve.holds('ArrowLeft', async () => {
        await eve.looks({ clip: { x: 0, y: 0, width: 1, height: 1 } });
        assert.equal(ask(trip, 'entity.get', { entity: ship }).motion, 'coasting');
      }),
    );
  },

  async 'keys alone move the map, find a body, and queue a burn'(trip) {
    const { eve } = trip;
    const { keyboard } = eve.page;
    await keyboard.press('/');
    await keyboard.type('Earth');
    await eve.sees('#rows .row:first-child b', /^Earth$/);
    await keyboard.press('ArrowDown');
    assert.match((await focusOf(eve.page)).text, /^Earth/);
    await keyboard.press('Space');
    await moves(eve, 'the map zooms out', (wait) => eve.holds('-', wait), hasDoubled);
    await moves(eve, 'the map zooms in', (wait) => eve.holds('=', wait), hasHalved);
    await moves(eve, 'the map turns', (wait) => eve.holds('ArrowLeft', wait), hasTurned);

    assert.ok(!(await tabTo(eve, 'Burn')).includes('rows'));
    await keyboard.press('Enter');
    await tabTo(eve, 'Add burn');
    await keyboard.press('Space');
    await eve.sees('#queue', '100 m/s');
    await keyboard.press('Escape');
    assert.equal((await focusOf(eve.page)).within, undefined);
  },

  async 'U puts the panels away'({ eve }) {
    await eve.page.keyboard.press('u');
    assert.equal(await eve.read('.panel'), '');
    await eve.page.close();
  },

  async 'a phone opens on the map, and drags, pinches and taps it'(trip) {
    const phone = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };
    const ann = await arrive(trip, 'player', 'ann', phone);
    await ann.sees('#keys', 'Pinch');
    await ann.page.locator('#search').tap();
    await ann.page.keyboard.type('Earth');
    await ann.sees('#rows .row:first-child b', /^Earth$/);
    await ann.page.locator('#rows .row').first().tap();
    const by = (from, to) => (wait) => touch(ann, from, to).then(wait);
    const [near, apart] = [40, 130].map((gap) => [195 - gap, 195 + gap].map((x) => [x, 330]));
    await moves(ann, 'a pinch zooms out', by(apart, near), hasDoubled);
    await moves(ann, 'a spread zooms in', by(near, apart), hasHalved);
    await moves(ann, 'a drag turns it', by([[60, 250]], [[260, 250]]), hasTurned);
    assert.equal(await ann.page.evaluate('visualViewport.scale'), 1);

    await ann.photograph('phone-map');
    // The Earth may hide them all from this side.
    const { name, x, y } = await until('a ship is in the clear', async () => {
      await comesToRest(ann);
      const label = await ann.page.evaluate(uncoveredLabel);
      if (!label) await moves(ann, 'it turns further', by([[60, 250]], [[260, 250]]), hasTurned);
      return label;
    });
    await ann.page.touchscreen.tap(x, y);
    await ann.sees('#craft-name', name);
    assert.deepEqual(await layoutFaults(ann.page, 0.55), []);
    await ann.photograph('phone');
  },
});
