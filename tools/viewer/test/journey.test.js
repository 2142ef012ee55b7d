// The viewer in Chromium, against the real server. Each step starts where the last one ended.
import assert from 'node:assert/strict';

import { arrive, ask, travel } from './trip.js';

/** An account that would raise an error, or hide itself from the test, if it were ever taken for markup. */
const BOB = '<img src=x onerror=bob>';
/** The pilot's desk, with no window or panel in it. */
const DESK = { x: 440, y: 590, width: 400, height: 30 };
const AU = 149597870700;

const STEPS = {
  async 'someone with no token is told how to make one, and joins with it'(trip) {
    const eve = (trip.eve = await arrive(trip));
    await eve.sees('#gate', 'epicycle token --role player');
    await eve.page.getByLabel('Token').fill(trip.server.token('player', 'eve'));
    await eve.click('Join');
    await eve.sees('#chain', /universe.*Sun.*Earth.*Earth\/fixed.*the ground/);
    await eve.sees('#local-speed', /^0\.0 m\/s$/);
    await eve.sees('#system-speed', /^(29|30)\.\d\d km\/s$/);
    await eve.sees('#guide', 'hold W to walk up the ramp');
    assert.equal(await eve.page.getAttribute('#picture', 'data-depth'), 'reversed');
    await eve.hasTerrain();
    await eve.photograph('1-pad');
  },

  async 'two players see each other, by names that stay text'(trip) {
    const { eve } = trip;
    const bob = (trip.bob = await arrive(trip, 'player', BOB));
    await bob.sees('#account', BOB);
    assert.ok(!bob.page.url().includes('token'));
    await bob.holds('s', () => bob.sees('#labels', 'eve'));
    ask(trip, 'entity.teleport', {
      entity: ask(trip, 'entity.list', { owner: BOB }).entities[0].id,
      frame: 'shuttle/interior',
      position: [-1.5, -1.4, -4],
    });
    // She walks, since on a slow machine she could run past him between two pictures.
    await eve.holds('w', () => eve.sees('#labels', BOB));
    await eve.sees('#events', `${BOB} joined`);
    await eve.photograph('2-company');
  },

  async 'she walks up the ramp into another frame, and takes the controls'({ eve }) {
    await eve.holds('Shift', () => eve.holds('w', () => eve.sees('#chain', /the ground.*shuttle\/interior/)));
    await eve.sees('#coach', 'You have changed frames');
    await eve.photograph('3-cabin');
    // The front wall stops her within reach of the seat, however late the key is let go.
    await eve.holds('Shift', () => eve.holds('w', () => eve.sees('#flight', /Position[^,]*,[^,]*, -9\.\d m/)));
    await eve.sees('#prompt', "Take the pilot's seat");
    await eve.page.keyboard.press('f');
    await eve.sees('#keys', 'Assist: on');
    await eve.page.keyboard.press('g');
    await eve.sees('#events', 'The shuttle closed its ramp.');
  },

  async 'she lifts off, and her passenger is still at rest in the cabin'(trip) {
    const { eve, bob } = trip;
    trip.desk = await eve.looks({ clip: DESK });
    await eve.holds('Space', () => eve.sees('#flight', /Altitude(\d\d|\d\d\d|[\d,]{5})\b/));
    await bob.sees('#events', 'shuttle lifted off');
    await bob.sees('#chain', /Earthinertial4\d\d m\/sshuttle\/interioraboard0\.0 m\/s$/);
    await bob.page.close();
    await eve.page.keyboard.press('v');
    await eve.photograph('4-flight');
    await eve.page.keyboard.press('v');
  },

  async 'at 30 AU and 800 m/s her desk is drawn as it was on the pad, pixel for pixel'(trip) {
    const { eve } = trip;
    const far = { frame: 'Sun', position: [30 * AU, 1e11, 0], velocity: [0, 0, 800], rotation_deg: [20, 50, 70] };
    ask(trip, 'entity.teleport', { entity: 'shuttle', ...far });
    await eve.sees('#flight', /Altitude30\.0\d AU/);
    for (let picture = 0; picture < 3; picture++) assert.ok(trip.desk.equals(await eve.looks({ clip: DESK })));
  },

  async 'on the map she adds a maneuver, edits it, and queues a plan'(trip) {
    const { eve } = trip;
    const queue = () => ask(trip, 'maneuver.list', { entity: 'shuttle' }).maneuvers;
    const orbit = { altitude: 400e3, inclination_deg: 25, true_anomaly_deg: 250 };
    ask(trip, 'entity.teleport', { entity: 'shuttle', frame: 'Earth', orbit });
    await eve.sees('#flight', '400 km × 400 km');
    await eve.page.keyboard.press('m');
    await eve.page.click('summary:text("Burn")');
    await eve.page.getByLabel('Wait, s').fill('1500');
    await eve.page.getByLabel('Prograde').fill('300');
    await eve.click('Add burn');
    await eve.sees('#queue', '300 m/s');
    await eve.click('Edit');
    await eve.page.getByLabel('Prograde').fill('650');
    await eve.click('Save burn');
    await eve.sees('#labels', 'Burn 650 m/s');
    assert.deepEqual(
      queue().map(({ delta_v }) => delta_v.prograde),
      [650],
    );

    await eve.page.click('summary:text("Planners")');
    await eve.click('Plan');
    await eve.sees('#plan-summary', '1 burn');
    await eve.click('Queue');
    await eve.sees('#queue li:nth-child(2)', 'm/s');
    assert.equal(queue().length, 2);
    await eve.photograph('5-map');
  },

  async 'after a restart of the server she is back in her seat, with no reload'(trip) {
    const { eve, server } = trip;
    await eve.page.keyboard.press('m');
    assert.deepEqual(eve.faults, []);
    await server.stop();
    await eve.sees('#account', 'Reconnecting');
    await server.start('serve');
    await eve.sees('#events', /Lost the connection.*Reconnected/s);
    // Chromium itself logs each attempt that finds nobody listening, and no page can prevent that.
    eve.faults = eve.faults.filter((fault) => !fault.startsWith(`WebSocket connection to '${server.url}' failed`));
    await eve.sees('#account', 'eve · player');
    await eve.sees('#motion', 'seated');
    await eve.page.keyboard.press('f');
    await eve.sees('#events', 'You stood up');
  },

  async 'she steps out of the airlock, and flies her jetpack'(trip) {
    const { eve } = trip;
    const [{ id: entity }] = ask(trip, 'entity.list', { owner: 'eve' }).entities;
    ask(trip, 'entity.teleport', { entity, frame: 'shuttle/interior', position: [3, -1.4, 0] });
    await eve.sees('#keys', 'Open airlock');
    await eve.page.keyboard.press('g');
    await eve.holds('d', () => eve.sees('#coach', 'You are falling freely'));
    await eve.sees('#motion', 'coasting');
    await eve.holds('s', () => eve.sees('#motion', 'flying'));
    await eve.page.close();
  },

  async 'an admin gets a character, follows the courier and warps it to the Moon'(trip) {
    const root = await arrive(trip, 'admin', 'operator');
    await root.sees('#chain', 'the ground');
    await root.click('Map');
    await root.find('courier');
    await root.click('1k×');
    await root.sees('#flight', /Altitude\d\d,\d{3} km|Altitude\d{3},\d{3} km/);
    await root.click('1×');
    await root.sees('#labels', 'Moon encounter');
    await root.photograph('6-transfer');
    await root.click('Warp to the next event');
    await root.sees('#events', 'The courier passed from the sphere of Earth to that of the Moon.');
    await root.page.close();
  },

  async 'a replay is scrubbed forward and back'(trip) {
    await trip.server.stop();
    await trip.server.start('replay', 'world.db', '--serve');
    const root = await arrive(trip, 'admin', 'operator');
    await root.find('courier');
    const slider = root.page.getByLabel('Replay time');
    await slider.press('End');
    await root.sees('#chain', /Earth.*Moon/);
    await slider.click();
    await root.sees('#time', /^2 d /);
    await root.sees('#chain', /Earthinertial[\d,]+ m\/s$/);
    await root.photograph('7-replay');
    await root.find('shuttle');
    await slider.press('Home');
    await root.sees('#motion', 'landed');
  },
};

travel('a journey from the pad to a replay', STEPS);
