// A newcomer in Chromium who does only what the coach says. The world waits while she reads, so a slow machine does not matter.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';

import { Operator } from './operator.js';
import { arrive, ask, travel } from './trip.js';

const KEYS = { '↑': 'ArrowUp', '↓': 'ArrowDown', Space: 'Space', Shift: 'Shift' };
/** World seconds for which she does each thing before she reads again. */
const SECONDS = { tap: 0.4, turn: 0.8, hold: 2, wait: 5 };
/** For a key to get to the server, and for the panels to be drawn again. */
const BEAT_MS = 140;

async function advance({ eve, operator }, seconds) {
  const tick = (await operator.advance(seconds)).toLocaleString('en');
  const isShown = (text) => globalThis.document.querySelector('#link dd').textContent === text;
  await eve.page.waitForFunction(isShown, tick, { polling: 20 });
}

async function obey(trip, next) {
  const { page } = trip.eve;
  const [, verb, ...names] = /^(Hold|Tap|Press) (\S+)(?: and (\S+))?/.exec(next) ?? [];
  const keys = names.filter(Boolean).map((name) => KEYS[name] ?? name.toLowerCase());
  if (verb === 'Press') return page.keyboard.press(keys[0]).then(() => sleep(2 * BEAT_MS));
  if (!verb) return advance(trip, SECONDS.wait);
  const kilometres = Number(/^([\d.]+) km to go/.exec(await page.textContent('#coach-meaning'))?.[1] ?? 0);
  const isTurn = /pitch|course/.test(next);
  for (const key of keys) await page.keyboard.down(key);
  await sleep(BEAT_MS / 2);
  await advance(trip, verb === 'Tap' ? SECONDS.tap : isTurn ? SECONDS.turn : Math.max(SECONDS.hold, 6 * kilometres));
  for (const key of keys) await page.keyboard.up(key);
  await sleep(BEAT_MS / 2);
  if (isTurn) await advance(trip, SECONDS.turn);
}

/** Does as she is told until the coach has a title, with nothing to press. It photographs each stage once. */
async function followUntil(trip, goal) {
  const { eve } = trip;
  const said = [];
  for (let looks = 0; looks < 600; looks++) {
    const [title, next] = await eve.page.locator('#coach-title, #coach-next').allTextContents();
    if (title === goal && !next.startsWith('Press')) return;
    if (!said.some((line) => line.startsWith(title))) await eve.photograph(`coach-${title.replace(/\W+/g, '-')}`);
    said.push(`${title}: ${next}`);
    await obey(trip, next);
  }
  assert.fail(`she never gets there:\n${said.slice(-40).join('\n')}`);
}

travel('a newcomer is coached to orbit and back', {
  async 'in the seat she is told how to lift off, and of the autopilot'(trip) {
    const eve = (trip.eve = await arrive(trip, 'player', 'eve', { viewport: { width: 1100, height: 600 } }));
    await eve.sees('#chain', 'the ground');
    const [{ id: entity }] = ask(trip, 'entity.list', { owner: 'eve' }).entities;
    ask(trip, 'entity.teleport', { entity, frame: 'shuttle/interior', position: [0, -1.4, -9] });
    await eve.sees('#prompt', "Take the pilot's seat");
    await eve.page.keyboard.press('f');
    await eve.sees('#coach', /autopilot.*Press G to close the ramp/s);
    trip.operator = await Operator.connect(trip.server);
    await trip.operator.call('event.subscribe');
    await advance(trip, 1);
  },

  async 'she reaches an orbit that is clear of the air'(trip) {
    await followUntil(trip, 'You are in orbit');
    await advance(trip, 1);
    const { motion, apsides } = ask(trip, 'entity.get', { entity: 'shuttle' });
    assert.equal(motion, 'coasting');
    assert.ok(apsides.periapsis > 6371e3 + 138e3 && apsides.apoapsis < 6371e3 + 2000e3, JSON.stringify(apsides));
    await trip.eve.sees('#coach', /autopilot.*Y teaches the way down/s);
  },

  async 'she lands again, gently'(trip) {
    await trip.eve.page.keyboard.press('y');
    await trip.eve.sees('#coach-title', 'To land');
    await followUntil(trip, 'You have landed');
    const { id } = ask(trip, 'entity.get', { entity: 'shuttle' });
    const touches = trip.operator.events.filter(({ entity, event }) => entity === id && /landed|collision/.test(event));
    assert.deepEqual(
      touches.map(({ event }) => event),
      ['landed'],
    );
  },
});
