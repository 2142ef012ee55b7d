// Burns and plans on the map, in Chromium. Each step starts where the last one ended.
import assert from 'node:assert/strict';

import { until } from '../../../proto/js/test/server.js';
import { arrive, ask, travel } from './trip.js';

const MARS_RADIUS = 3389.5e3;
const entity = 'skiff';
const queue = (trip) => ask(trip, 'maneuver.list', { entity }).maneuvers;
const place = (trip, orbit) => ask(trip, 'entity.teleport', { entity, frame: 'Earth', orbit });

/** What is typed in the form, how the queue words it, and the trigger that the server should then have. */
const TRIGGERS = (earth, moon) => [
  [{ When: 'periapsis' }, 'at periapsis', 'periapsis'],
  [{ When: 'apoapsis' }, 'at apoapsis', 'apoapsis'],
  [{ When: 'ascending_node' }, 'at ascending node', 'ascending_node'],
  [{ When: 'descending_node' }, 'at descending node', 'descending_node'],
  [{ When: 'sphere_exit' }, 'on leaving a sphere', 'sphere_exit'],
  [{ When: 'sphere_entry' }, 'on entering a sphere', 'sphere_entry'],
  [{ When: 'anomaly', Anomaly: '75' }, 'at anomaly 75.0°', { true_anomaly_deg: 75 }],
  [{ When: 'altitude', Altitude: '1500' }, 'at 1,500 km', { altitude: 1500e3 }],
  [{ Going: 'falling' }, 'falling through 1,500 km', { altitude: 1500e3, direction: 'falling' }],
  [{ When: 'periapsis', Body: 'Earth' }, 'at periapsis, around Earth', { at: 'periapsis', body: earth }],
  [{ When: 'sphere_entry', Body: 'Moon' }, 'on entering the sphere of Moon', { at: 'sphere_entry', body: moon }],
];

async function fill({ page }, form, fields) {
  for (const [label, value] of Object.entries(fields)) {
    const control = page.locator(`${form} label`, { hasText: new RegExp(`^${label}`) }).locator('input, select');
    const isChoice = await control.evaluate(({ tagName }) => tagName === 'SELECT');
    await (isChoice ? control.selectOption(value) : control.fill(value));
  }
}

/** Whether a label's mark is in the part of the window that the panels leave clear. */
async function isInTheClear({ page }, text) {
  const label = await page.locator('.label', { hasText: text }).first().boundingBox();
  const [left, right] = await Promise.all(['#left', '#right'].map((side) => page.locator(side).boundingBox()));
  return label.x + label.width > left.x + left.width && label.x < right.x;
}

async function warpTo(trip, time) {
  ask(trip, 'warp.set', { rate: 1e9, until: time });
  await until('the time comes', () => ask(trip, 'world.get').time >= time);
}

travel('a navigator plans on the map', {
  async 'a burn is drawn as it is typed, before it is queued'(trip) {
    const orbit = { semi_major_axis: 8e6, eccentricity: 0.1, inclination_deg: 30, true_anomaly_deg: 20 };
    ask(trip, 'entity.spawn', { name: entity, class: 'shuttle', owner: 'eve', frame: 'Earth', orbit });
    const eve = (trip.eve = await arrive(trip, 'player', 'eve'));
    await eve.click('Map');
    await eve.find(entity);
    await eve.page.click('summary:text("Burn")');
    await fill(eve, '#burn', { When: 'periapsis', Prograde: '1500' });
    // By vis-viva, the speed at the periapsis of 7,200 km goes from 7,804 to 9,304 m/s.
    await eve.sees('#labels', /Planned burn 1,500 m\/s.*Apoapsis19,4\d\d km/s);
    await until('the new orbit is framed', () => isInTheClear(eve, /Apoapsis19/));
    assert.deepEqual(queue(trip), []);
    await eve.photograph('plan-burn');
  },

  async 'a burn with each kind of trigger is made, once for a double click, and is listed'(trip) {
    const { eve } = trip;
    trip.triggers = TRIGGERS(...['Earth', 'Moon'].map((frame) => ask(trip, 'frame.get', { frame }).id));
    await fill(eve, '#burn', { Prograde: '1' });
    for (const [index, [fields, wording]] of trip.triggers.entries()) {
      await fill(eve, '#burn', fields);
      await eve.page.getByRole('button', { name: 'Add burn' }).dblclick({ delay: 30 });
      await eve.sees(`#queue li:nth-child(${index + 1}) small`, new RegExp(`^${wording}$`));
    }
    await fill(eve, '#burn', { When: 'time', Wait: '5000' });
    await eve.click('Add burn');
    await eve.sees(`#queue li:nth-child(${trip.triggers.length + 1})`, /in 1 h 2\d minat 01:2\d:\d\d/);
    assert.deepEqual(
      queue(trip)
        .slice(0, -1)
        .map(({ trigger }) => trigger),
      trip.triggers.map(([, , trigger]) => trigger),
    );
  },

  async 'each is edited with its trigger kept, and dropped'(trip) {
    const { eve } = trip;
    for (const { id, trigger } of queue(trip).reverse()) {
      const count = queue(trip).length;
      const row = eve.page.locator(`#queue li:nth-child(${count})`);
      await row.getByRole('button', { name: 'Edit' }).click();
      await fill(eve, '#burn', { Normal: '7' });
      await eve.click('Save burn');
      const edited = await until('it is saved', () => queue(trip).find(({ delta_v }) => delta_v.normal === 7));
      assert.deepEqual([edited.id, edited.trigger, edited.delta_v.prograde], [id, trigger, 1]);
      await row.getByRole('button', { name: 'Drop' }).click();
      await row.waitFor({ state: 'detached' });
    }
    assert.deepEqual(queue(trip), []);
  },

  async 'a plan is drawn, and is withdrawn when the ship is no longer where it was made for'(trip) {
    const { eve } = trip;
    await eve.page.click('summary:text("Planners")');
    await eve.click('Plan');
    await eve.sees('#plan-summary', '1 burn');
    await eve.sees('#labels', 'Planned burn');
    place(trip, { altitude: 300e3, inclination_deg: 51.6, true_anomaly_deg: 300 });
    await eve.sees('#notice', 'Plan again');
    await eve.sees('#labels', /^(?!.*Planned)/s);
    assert.equal(await eve.read('#plan-offer'), '');
  },

  async 'a plan to meet the station stops outside it, even if it is asked not to'(trip) {
    const { eve } = trip;
    await fill(eve, '#plan', { Planner: 'hohmann', Target: 'station', Standoff: '0' });
    await eve.click('Plan');
    await eve.sees('#plan-summary', /burns.*Arrives.* short[^W]*$/);
    await eve.click('Queue');
    await eve.sees('#queue li:nth-child(2)', 'm/s');
    const [own, other] = ['shuttle', 'station'].map((name) =>
      Math.hypot(...ask(trip, 'class.get', { class: name }).size),
    );
    assert.ok(ask(trip, 'path.approach', { entity, target: 'station' }).distance > (own + other) / 2);
    ask(trip, 'maneuver.cancel', { entity });
  },

  async 'a ship that is bound for the Moon plans around it, or around Earth after the flyby'(trip) {
    const { eve } = trip;
    place(trip, { altitude: 400e3, inclination_deg: 25 });
    const pass = {
      entity,
      target: 'Moon',
      altitude: 12000e3,
      flight_time: 400e3,
      after: ask(trip, 'world.get').time + 600,
    };
    for (const burn of ask(trip, 'plan.intercept', pass).maneuvers) ask(trip, 'maneuver.add', burn);
    await fill(eve, '#plan', { Planner: 'circularize' });
    await eve.sees('#spheres', /^EarthMoonEarth, after Moon/);
    const [, , flyby] = ask(trip, 'path.get', { entity }).segments;
    const planned = async () => {
      await eve.click('Plan');
      await eve.click('Queue');
      const { id, trigger } = await until('it is queued', () => queue(trip)[1]);
      const { frame } = ask(trip, 'path.get', { entity }).segments.find(({ maneuver }) => maneuver === id);
      await eve.sees('#spheres', /^(Moon|Earth)(?!Moon)/);
      ask(trip, 'maneuver.cancel', { entity, id });
      await eve.sees('#spheres', /^EarthMoonEarth/);
      return [ask(trip, 'frame.get', { frame }).name, trigger.time > flyby.end_time];
    };
    assert.deepEqual(await planned(), ['Moon', false]);
    await fill(eve, '#plan', { Around: { label: 'Earth, after Moon' } });
    assert.deepEqual(await planned(), ['Earth', true]);
    trip.flyby = flyby;
  },

  async 'the map follows it into the sphere of the Moon and out, and then it plans around Earth'(trip) {
    const { eve, flyby } = trip;
    const isCentredOn = async (frame) =>
      (await eve.page.getAttribute('#picture', 'data-camera')).startsWith(`${frame} `);
    await warpTo(trip, flyby.start_time + 3600);
    await until('the camera is at the Moon', () => isCentredOn(flyby.frame));
    await until('the ship is in view', () => isInTheClear(eve, entity));
    await eve.photograph('plan-flyby');
    await warpTo(trip, flyby.end_time + 3600);
    await until('the camera is at Earth', () => isCentredOn(ask(trip, 'frame.get', { frame: 'Earth' }).id));
    await until('the ship is in view', () => isInTheClear(eve, entity));
    await eve.sees('#spheres', /^Earth/);
    await eve.click('Plan');
    await eve.sees('#plan-summary', '1 burn');
  },

  async 'a transfer to Mars is drawn across the system, and ends in orbit there'(trip) {
    const { eve } = trip;
    place(trip, { altitude: 400e3, inclination_deg: 25 });
    await eve.sees('#flight', '400 km × 400 km');
    // It is the wrong planner for another planet, and still gets there.
    await fill(eve, '#plan', { Planner: 'hohmann', Target: 'mars' });
    await eve.click('Plan');
    await eve.sees('#plan-summary', /burns, 5,\d{3} m\/s|burns, 6,\d{3} m\/s/);
    await fill(eve, '#plan', { Planner: 'transfer', Altitude: '500' });
    await eve.click('Plan');
    await eve.sees('#labels', 'Mars encounter');
    await until('the arrival is in view', () => isInTheClear(eve, 'Mars encounter'));
    await eve.photograph('plan-mars');
    await eve.click('Queue');
    await eve.sees('#queue li:nth-child(2)', 'm/s');
    await until(
      'all of it is queued',
      () => ask(trip, 'path.get', { entity }).segments.at(-1).apsides.apoapsis < 2 * MARS_RADIUS,
    );
    await warpTo(trip, queue(trip).at(-1).trigger.time + 60);
    await eve.sees('#chain', /Sun.*Mars/);
    await eve.sees('#flight', '500 km × 500 km');
  },
});
