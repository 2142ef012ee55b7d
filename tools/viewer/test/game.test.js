// The demo's game in Chromium, played by what is on the screen.
import assert from 'node:assert/strict';

import { until } from '../../../proto/js/test/server.js';
import { arrive, ask, travel } from './trip.js';

const shipOf = (trip, owner) => ask(trip, 'entity.list', { owner, class: 'corvette' }).entities[0];
const characterOf = (trip, owner) => ask(trip, 'entity.list', { owner, class: 'character' }).entities[0];

/** The whole flight takes minutes, and is flown only with this set. Otherwise the ship is put near each end. */
const FLIES_IT_ALL = process.env.LONG_TESTS === '1';

async function runAheadUntil(visitor, selector, wanted) {
  await visitor.holds('Shift', () => visitor.holds('w', () => visitor.sees(selector, wanted)));
}

async function boardAndSit(eve) {
  await runAheadUntil(eve, '#flight', /Position[^,]*, -1\.\d, -3\.\d m/);
  await eve.sees('#guide', 'press G');

  await eve.sees('#prompt', 'Move lift to bridge');
  await eve.page.keyboard.press('g');
  await eve.sees('#guide', 'Take the controls');
  await runAheadUntil(eve, '#flight', /Position[^,]*,[^,]*, -(9\.[5-9]|10\.\d) m/);
  await eve.sees('#prompt', "Take the pilot's seat");
  await eve.page.keyboard.press('f');
  await eve.sees('#guide', 'Fly to the station');
}

async function fastForwardUntil(eve, wanted) {
  await eve.sees('#prompt', 'Fast-forward');
  await eve.page.keyboard.press('j');
  await eve.sees('#pace', /\d×/);
  await until(`the guide says ${wanted}`, async () => (await eve.read('#guide')).includes(wanted), 200000);
}

const hasPlayed = ({ page }, share) =>
  until('the kill-cam plays', async () => Number(await page.getAttribute('#kill-cam-progress', 'value')) > share);

const isInRealTime = (trip) => until('the warp ends', () => ask(trip, 'world.get').warp === 1);

const STEPS = {
  async 'a newcomer is offered a ship, and is put behind it'(trip) {
    const eve = (trip.eve = await arrive(trip, 'admin', 'eve'));
    await eve.sees('#game', /Raider patrol.*0 points.*Get a ship/s);
    await eve.page.keyboard.press('n');
    await eve.sees('#guide', 'Hold W to walk up its ramp');
    assert.equal(await eve.read('#coach'), '');
    await eve.photograph('game-ship');
  },

  async 'she boards, takes the lift and sits, and each scores'({ eve }) {
    await boardAndSit(eve);
    await eve.sees('#score', '50 points');
  },

  async 'the autopilot docks her at the station, and the clock is back at real time'(trip) {
    const { eve } = trip;
    if (!FLIES_IT_ALL)
      ask(trip, 'entity.teleport', {
        entity: shipOf(trip, 'eve').id,
        frame: 'station/interior',
        position: [60, 0, 80],
      });
    await eve.page.keyboard.press('1');
    await fastForwardUntil(eve, 'Docked');
    await isInRealTime(trip);
    await eve.sees('#keys', 'Undock');
    await eve.page.keyboard.press('v');
    await eve.photograph('game-docked');
    await eve.page.keyboard.press('v');
  },

  async 'she hunts a raider, locks on and shoots it down'(trip) {
    const { eve } = trip;
    await eve.click('Hunt a raider');
    await fastForwardUntil(eve, 'hold X to fire');
    await eve.sees('#prompt', 'Lock on');
    await eve.page.keyboard.press('b');
    await eve.sees('#target', /100%.*Locked on · In your sights/);
    await eve.holds('x', async () => {
      await eve.sees('#target b', /^\d\d%$/);
      await eve.photograph('game-fight');
      await eve.sees('#guide', 'You shot the raider down');
    });
  },

  async 'the kill-cam plays to its end, and she is back in her seat'({ eve }) {
    await eve.sees('#prompt', 'Watch the kill-cam');
    await eve.page.keyboard.press('p');
    await eve.sees('#kill-cam', 'Back to the game');
    await hasPlayed(eve, 0.35);
    await eve.photograph('game-kill-cam');
    await eve.sees('#score', '600 points');
    await eve.sees('#motion', 'seated');
  },

  async 'the autopilot lands her at the pad'(trip) {
    const { eve } = trip;
    if (!FLIES_IT_ALL) {
      const surface = { body: 'Earth', latitude_deg: 24.502, longitude_deg: -44.5 };
      ask(trip, 'entity.teleport', { entity: shipOf(trip, 'eve').id, surface });
    }
    await eve.page.keyboard.press('3');
    await fastForwardUntil(eve, 'Home, with 1000 points');
    await isInRealTime(trip);
    await eve.photograph('game-home');
  },

  async 'she crashes, is told why, can leave the kill-cam early, and is still told after a reload'(trip) {
    const { eve } = trip;
    const ground = ask(trip, 'terrain.get', { body: 'Earth', latitude_deg: 24.503, longitude_deg: -44.5 });
    const [position, velocity] = [1500, -600].map((size) => ground.position.map((x) => (size * x) / 6371e3));
    trip.lost = shipOf(trip, 'eve').id;
    ask(trip, 'entity.teleport', {
      entity: trip.lost,
      frame: 'Earth/fixed',
      position: position.map((x, axis) => x + ground.position[axis]),
      velocity,
    });
    await eve.sees('#guide', /Your corvette crashed on Earth at \d+ m\/s\. You did not survive\./);
    await eve.photograph('game-crash');
    await eve.sees('#prompt', 'Watch the kill-cam');
    await eve.page.keyboard.press('p');
    await hasPlayed(eve, 0.3);
    await eve.page.keyboard.press('p');
    await eve.sees('#guide', 'Start again');
    await eve.page.reload();
    await eve.sees('#guide', /You did not survive.*Start again/s);
  },

  async 'her ship comes back, and she starts again and flies it'(trip) {
    const { eve } = trip;
    assert.notEqual((await until('it is back', () => shipOf(trip, 'eve'))).id, trip.lost);
    await eve.page.keyboard.press('r');
    await eve.sees('#guide', 'Hold W to walk up its ramp');
    await eve.sees('#score', '0 points · best 1,000');
    await boardAndSit(eve);
    await eve.holds('Space', () => eve.sees('#flight', /Altitude\d\d/));
    await eve.sees('#coach', /./);
  },

  async 'with the coach dismissed and the assist off, she is warned as she falls'(trip) {
    const { eve } = trip;
    await eve.click('Hide these hints');
    const entity = shipOf(trip, 'eve').id;
    const ground = ask(trip, 'entity.get', { entity, frame: 'Earth/fixed' }).position;
    const [rise, velocity] = [547, -125].map((size) => ground.map((x) => (size * x) / 6371e3));
    const position = rise.map((x, axis) => x + ground[axis]);
    ask(trip, 'warp.set', { rate: 0 });
    ask(trip, 'entity.teleport', { entity, frame: 'Earth/fixed', position, velocity });
    ask(trip, 'entity.control', { entity, assist: false });
    await eve.sees('#coach', /Pull up.*Press T/s);
    await eve.photograph('game-alarm');
    ask(trip, 'entity.teleport', { entity, frame: 'Earth/fixed', position });
    ask(trip, 'entity.control', { entity, assist: true });
    ask(trip, 'warp.set', { rate: 1 });
    await eve.sees('#coach', /^$/);
  },

  async 'from her seat and the map it takes two presses, and she faces her new ship'(trip) {
    const { eve } = trip;
    const before = shipOf(trip, 'eve').id;
    await eve.holds('a', () => eve.looks());
    await eve.page.keyboard.press('m');
    await eve.page.keyboard.press('r');
    await eve.sees('#game', 'Start again? Press again');
    assert.equal(shipOf(trip, 'eve').id, before);
    await eve.page.keyboard.press('r');
    await eve.sees('#guide', 'Hold W to walk up its ramp');
    await eve.looks();
    await runAheadUntil(eve, '#guide', 'Take the lift');
    await eve.page.close();
  },

  async 'a player who is adrift, with no ship, starts again by the button'(trip) {
    const bob = (trip.bob = await arrive(trip, 'player', 'bob', { viewport: { width: 800, height: 500 } }));
    await bob.sees('#game', 'Get a ship');
    ask(trip, 'entity.teleport', { entity: characterOf(trip, 'bob').id, frame: 'Earth', orbit: { altitude: 6e5 } });
    await bob.sees('#motion', 'coasting');
    await bob.click('Start again');
    await bob.click('Start again? Press again');
    await bob.sees('#chain', 'the ground');
    await bob.click('Get a ship');
    await bob.sees('#guide', 'Board it');
  },

  async 'he can fast-forward too, since he is the only player'(trip) {
    const { bob } = trip;
    const [ship, entity] = [shipOf(trip, 'bob').id, characterOf(trip, 'bob').id];
    ask(trip, 'entity.teleport', { entity, frame: `i:${ship}`, position: [0, 1.11, -8] });
    ask(trip, 'character.sit', { entity, seat: 'pilot' });
    ask(trip, 'entity.teleport', { entity: ship, frame: 'station/interior', position: [0, 300, 0] });
    await bob.click('Fly to the station');
    await fastForwardUntil(bob, 'Docked');
    await isInRealTime(trip);
  },
};

travel('a patrol from the pad to the station and back, a crash, and another start', STEPS);
