import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Clock } from '../dist/index.js';
import { assertNear } from './expect.js';

test('the view runs evenly through packets that come unevenly', () => {
  const clock = new Clock(64);
  const packets = Array.from({ length: 200 }, (_, i) => ({
    tick: Math.floor(3.2 * i),
    at: 50 * i + 30 + ((i * 17) % 40),
  }));
  clock.roundTripMs = 100;
  let last = 0;
  for (let now = 0; now < 9900; now += 10) {
    while (packets[0].at <= now) clock.observe(packets[0].at, packets.shift().tick, 1);
    const tick = clock.viewTick(now, 100);
    if (now > 2000) assertNear(tick - last, 0.64, 0.3);
    if (now > 2000) assertNear(clock.serverTick(now), now * 0.064, 1.5);
    last = tick;
  }
});

test('the view stops soon after the packets do, and exactly on a pause', () => {
  const clock = new Clock(64);
  clock.observe(0, 640, 1);
  assert.equal(clock.viewTick(60000, 100), 656);
  clock.observe(60000, 650, 0);
  assert.equal(clock.viewTick(70000, 100), 650);
});

test('a rise in warp never turns the view back, and a seek does', () => {
  const clock = new Clock(64);
  clock.observe(0, 640, 1);
  const before = clock.viewTick(50, 100);
  clock.observe(50, 643, 1e5);
  assert.equal(clock.viewTick(60, 100), before);
  clock.observe(70, 64, 1e5);
  assert.ok(clock.viewTick(70, 100) <= 64);
});
