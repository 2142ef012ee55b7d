// A pilot's instruments and autopilot, in Chromium. Each step starts where the last one ended.
import assert from 'node:assert/strict';

import { ask, arrive, travel } from './trip.js';

const EARTH_RADIUS = 6371000;
const SIDEREAL_DAY = 86164.1;
const thrust = (trip) => ask(trip, 'entity.get', { entity: 'shuttle' }).controls?.thrust;
const place = (trip, placement) => ask(trip, 'entity.teleport', { entity: 'shuttle', frame: 'Earth', ...placement });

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
    await eve.sees('#gauges', /Pitch, bank25°, 40°Vertical\+120 m\/sGround7,600 m\/sThrottle0%buoy2,000 m/);
    await eve.sees('#gauges', /Closing\+3\.0 m\/sRelative3\.0 m\/s$/);
    await eve.sees('.label.pointer', 'buoy2,000 m');
    // Nose up and right side down, the horizon is below the middle and turned to the left.
    assert.match(await eve.page.getAttribute('#horizon', 'style'), /rotate\(-(40|39\.9).*translateY\((25|24\.9)/);
    assert.equal(await eve.read('#warning'), '');
    await eve.photograph('8-instruments');
  },

  async 'ground speed leaves out the climb and the turning of the planet, in the air and in orbit'(trip) {
    // Over the equator at +X, east is -Z and north is +Y.
    for (const radius of [EARTH_RADIUS + 15e3, EARTH_RADIUS + 500e3]) {
      const [ground, sink] = [(2 * Math.PI * radius) / SIDEREAL_DAY, Math.round(radius / 1e5)];
      place(trip, { position: [radius, 0, 0], velocity: [-sink, 300, -ground - 400] });
      await trip.eve.sees('#gauges', `Vertical−${sink}.0 m/sGround500 m/s`);
    }
    await trip.eve.sees('#warning', 'This path meets the ground');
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
    await trip.eve.photograph('9-warning');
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

  async 'the autopilot takes her from the pad to the station'(trip) {
    const { eve } = trip;
    ask(trip, 'entity.teleport', { entity: 'shuttle', surface: { body: 'Earth', pad: 'Bay' } });
    await eve.page.keyboard.press('m');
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
