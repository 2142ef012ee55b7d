// A pilot's instruments, planners and autopilot, in Chromium. Each step starts where the last one ended.
import assert from 'node:assert/strict';

import { ask, arrive, travel } from './trip.js';

const EARTH_RADIUS = 6371000;
const queue = (trip) => ask(trip, 'maneuver.list', { entity: 'shuttle' }).maneuvers;
const thrust = (trip) => ask(trip, 'entity.get', { entity: 'shuttle' }).controls?.thrust;
const place = (trip, placement) => ask(trip, 'entity.teleport', { entity: 'shuttle', frame: 'Earth', ...placement });

function clearQueue(trip) {
  for (const { id } of queue(trip).reverse()) ask(trip, 'maneuver.cancel', { entity: 'shuttle', id });
}

travel('a pilot flies by the instruments', {
  async 'the instruments give the attitude, the climb, and the range of the nearest ship'(trip) {
    const eve = (trip.eve = await arrive(trip, 'player', 'eve'));
    await eve.sees('#chain', 'the ground');
    const [{ id: entity }] = ask(trip, 'entity.list', { owner: 'eve' }).entities;
    ask(trip, 'door.set', { entity: 'shuttle', door: 'ramp', open: false });
    ask(trip, 'entity.teleport', { entity, frame: 'shuttle/interior', position: [0, -1.4, -9] });
    await eve.sees('#prompt', "Take the pilot's seat");
    await eve.page.keyboard.press('f');
    await eve.sees('#keys', 'Assist: on');
    await eve.page.keyboard.press('t');
    await eve.sees('#keys', 'Assist: off');

    // Over the north pole, up is +Y.
    ask(trip, 'warp.set', { rate: 0 });
    const height = EARTH_RADIUS + 500e3;
    place(trip, { position: [0, height, 0], velocity: [0, 120, -7600], rotation_deg: [25, 0, -40] });
    const ahead = { frame: 'Earth', position: [0, height, -2000], velocity: [0, 120, -7597] };
    ask(trip, 'entity.spawn', { name: 'buoy', class: 'shuttle', ...ahead });
    await eve.sees('#gauges', /Pitch, bank25°, 40°Vertical\+120 m\/sThrottle0%buoy2,000 m.*Closing\+3\.0 m\/s/);
    assert.equal(await eve.read('#warning'), '');
    await eve.photograph('8-instruments');
    ask(trip, 'warp.set', { rate: 1 });
  },

  async 'she is warned of an orbit that dips into the air'(trip) {
    const [low, high] = [EARTH_RADIUS + 60e3, EARTH_RADIUS + 900e3];
    const orbit = {
      semi_major_axis: (low + high) / 2,
      eccentricity: (high - low) / (high + low),
      true_anomaly_deg: 180,
    };
    place(trip, { orbit });
    await trip.eve.sees('#warning', /dips into the air, to (59|60)\.\d km/);
  },

  async 'locked thrust outlasts a reload, and shows once she has stood up'(trip) {
    const { eve } = trip;
    await eve.holds('w', () => eve.page.keyboard.press('l'));
    await eve.sees('#gauges', 'Throttle100%');
    await eve.page.reload();
    await eve.sees('#keys', 'Cut thrust');
    await eve.sees('#gauges', 'Throttle100%');
    await eve.page.keyboard.press('f');
    await eve.sees('#keys', 'Walk');
    await eve.sees('#gauges', 'Throttle100%');
    assert.deepEqual(thrust(trip), [0, 0, -1]);
    ask(trip, 'entity.control', { entity: 'shuttle', thrust: [0, 0, 0] });
    await eve.sees('#gauges', 'Throttle0%');
    const [{ id: entity }] = ask(trip, 'entity.list', { owner: 'eve' }).entities;
    ask(trip, 'entity.teleport', { entity, frame: 'shuttle/interior', position: [0, -1.4, -9] });
    await eve.sees('#prompt', "Take the pilot's seat");
    await eve.page.keyboard.press('f');
    await eve.sees('#keys', 'Lock thrust');
  },

  async 'a burn at each kind of point is listed, and a double click queues it once'(trip) {
    const { eve } = trip;
    place(trip, { orbit: { semi_major_axis: 8e6, eccentricity: 0.1, inclination_deg: 30, true_anomaly_deg: 20 } });
    await eve.page.keyboard.press('m');
    await eve.page.click('summary:text("Burn")');
    await eve.page.getByLabel('Prograde').fill('1');
    const points = ['periapsis', 'apoapsis', 'ascending_node', 'descending_node', 'sphere_exit'];
    for (const [index, point] of points.entries()) {
      await eve.page.getByLabel('When').selectOption(point);
      await eve.page.getByRole('button', { name: 'Add burn' }).dblclick({ delay: 60 });
      await eve.sees(`#queue li:nth-child(${index + 1})`, `at ${point.replace('_', ' ')}`);
    }
    assert.equal(queue(trip).length, points.length);
    clearQueue(trip);
    await eve.sees('#queue', /^$/);
  },

  async 'a plan is withdrawn when the ship is no longer where it was made for'(trip) {
    const { eve } = trip;
    await eve.page.click('summary:text("Planners")');
    await eve.click('Plan');
    await eve.sees('#plan-summary', '1 burn');
    place(trip, { orbit: { altitude: 300e3, inclination_deg: 51.6, true_anomaly_deg: 300 } });
    await eve.sees('#notice', 'Plan again');
    assert.equal(await eve.read('#plan-offer'), '');
  },

  async 'a plan to meet the station stops outside it'(trip) {
    const { eve } = trip;
    await eve.page.getByLabel('Planner').selectOption('hohmann');
    await eve.page.getByLabel('Target').fill('station');
    await eve.click('Plan');
    await eve.sees('#plan-summary', /burns.*Arrives[^W]*$/);
    await eve.click('Queue');
    await eve.sees('#queue li:nth-child(2)', 'm/s');
    assert.ok(ask(trip, 'path.approach', { entity: 'shuttle', target: 'station' }).distance > 30);
    clearQueue(trip);
  },

  async 'the autopilot takes her from the pad to the station'(trip) {
    const { eve } = trip;
    ask(trip, 'entity.teleport', { entity: 'shuttle', surface: { body: 'Earth', pad: 'Bay' } });
    await eve.sees('#craft-note', 'landed');
    await eve.page.click('summary:text("Autopilot")');
    await eve.page.getByLabel('Order').selectOption('dock');
    await eve.page.getByLabel('Ship').fill('station');
    await eve.click('Engage');
    await eve.sees('#autopilot-stage', 'dock: ');
    ask(trip, 'warp.set', { rate: 100000 });
    await eve.sees('#craft-note', 'docked');
  },

  async 'the log shows its last line when the window shrinks'({ eve }) {
    await eve.page.setViewportSize({ width: 900, height: 480 });
    const boxes = ['#log', '#events', '#events li:last-child'].map((selector) =>
      eve.page.locator(selector).boundingBox(),
    );
    const [log, all, last] = await Promise.all(boxes);
    assert.ok(all.height > log.height);
    assert.ok(last.y + last.height <= log.y + log.height);
  },
});
