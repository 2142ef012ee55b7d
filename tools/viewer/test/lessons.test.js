// The coach's flying lessons, followed to the letter by a slow and careless pupil, on the real server with no browser.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Server } from '../../../proto/js/test/server.js';
import { Operator } from './operator.js';
import { importSource } from './source.js';

const { ascent, descent, groundAlarm } = await importSource('lessons/flying.ts');
const { airCeiling, Readings } = await importSource('readings.ts');

const PUPILS = Number(process.env.COACH_PUPILS ?? 1);
const HOLDS = /until the hold is ([a-z ]+)\./;
const TORQUES = { '↓': [0.5, 0, 0], '↑': [-0.5, 0, 0], A: [0, 0.5, 0], D: [0, -0.5, 0] };
const NONE = [0, 0, 0];

const findBody = (bodies = [], name) =>
  bodies.map((body) => (body.name === name ? body : findBody(body.bodies, name))).find(Boolean);

class Pupil {
  lock = NONE;
  said = [];

  constructor(operator, entity, seed) {
    Object.assign(this, { operator, entity, seed });
  }

  async board(ship, name, latitude_deg) {
    const { operator, entity } = this;
    const definition = findBody((await operator.call('world.definition')).systems[0].bodies, name);
    const { angular_velocity: spin } = await operator.call('frame.get', { frame: `${name}/fixed` });
    const { gm, radius, relief } = definition;
    [this.place, this.body] = [name, { gm, radius, relief, spin, air: airCeiling(definition) }];
    this.class = await operator.call('class.get', { class: ship });
    const surface = { body: name, latitude_deg, longitude_deg: this.between(0, 360), yaw_deg: this.between(0, 360) };
    await operator.call('entity.spawn', { name: entity, class: ship, surface });
  }

  between(low, high) {
    this.seed = (this.seed * 48271) % 2147483647;
    return low + ((high - low) * this.seed) / 2147483647;
  }

  async cockpit() {
    const { operator, entity, place } = this;
    const record = (this.record = await operator.call('entity.get', { entity, frame: place }));
    const [x, y, z] = (await operator.call('entity.get', { entity, frame: `${place}/fixed` })).position;
    const [latitude_deg, longitude_deg] = [Math.atan2(y, Math.hypot(x, z)), Math.atan2(-z, x)].map(
      (angle) => (angle * 180) / Math.PI,
    );
    const ground = await operator.call('terrain.get', { body: place, latitude_deg, longitude_deg });
    const mass = this.class.mass + record.propellant;
    return {
      readings: new Readings(record, this.body),
      altitude: Math.hypot(x, y, z) - Math.hypot(...ground.position) - this.class.gear[1],
      drive: this.class.thrust[2] / mass,
      lift: this.class.thrust[1] / mass,
      assist: record.controls?.assist ?? false,
      hold: record.controls?.hold ?? 'none',
      lock: this.lock,
    };
  }

  /** What the keys in a sentence do, as the viewer's sticks have it, and for how long the pupil does not look again. */
  obey(next, { assist, altitude }) {
    const [, verb, key] = /^(Hold|Tap|Press) \[(.+?)\]/.exec(next) ?? [];
    if (key === 'T') return [{ assist: !assist }, this.between(0.5, 2)];
    if (key === 'H') return [{ hold: HOLDS.exec(next)[1].replace(' ', '_') }, this.between(1, 3)];
    if (key === 'L') return [{ thrust: (this.lock = this.lock === NONE ? [0, 0, -1] : NONE) }, this.between(0.5, 2)];
    if (key in TORQUES)
      return [{ torque: TORQUES[key] }, verb === 'Tap' ? this.between(0.2, 0.6) : this.between(0.4, 1)];
    if (key === 'Space') return [{ thrust: [0, 0.2, 0] }, this.between(1, 3)];
    if (key === 'Shift') return [{ thrust: [0, -1, 0] }, this.between(1, 2.5)];
    if (key === 'C') return [{ thrust: [0, altitude < 60 ? -0.035 : -0.2, 0] }, 0.5];
    return [{}, this.between(1, 4)];
  }

  async follow(teach, isDone) {
    const { operator, entity } = this;
    for (let looks = 0; looks < 1500; looks++) {
      const cockpit = await this.cockpit();
      const lesson = teach(cockpit);
      if (isDone(lesson, this.record)) return;
      this.said.push(`${Math.round(cockpit.altitude)} m: ${lesson.meaning} ${lesson.next}`);
      const [controls, seconds] = this.obey(lesson.next, cockpit);
      await operator.call('entity.control', { entity, thrust: this.lock, torque: NONE, ...controls });
      await operator.advance(seconds);
      if (!lesson.next.startsWith('Tap')) continue;
      await operator.call('entity.control', { entity, torque: NONE });
      await operator.advance(this.between(0.3, 1));
    }
    assert.fail('the lesson never ends');
  }
}

const FLIGHTS = [
  ['shuttle', 'Earth'],
  ['shuttle', 'Moon'],
  ['shuttle', 'Mars'],
  ['corvette', 'Earth'],
];

for (const [ship, place] of FLIGHTS) {
  test(`a pupil who only does as the coach says flies a ${ship} from ${place} to orbit, and lands gently`, async (context) => {
    const server = await new Server().start('serve', 'demo');
    context.after(() => server.remove());
    const operator = await Operator.connect(server);
    await operator.call('event.subscribe');
    const now = async () => (await operator.call('world.get')).time;
    for (let index = 0; index < PUPILS; index++) {
      const pupil = new Pupil(operator, `ship ${index}`, 1234567 * (index + 1));
      await pupil.board(ship, place, pupil.between(-70, 70));
      const start = await now();
      try {
        await pupil.follow(ascent, ({ title, next }) => title === 'You are in orbit' && !next.startsWith('Press'));
        const { periapsis, apoapsis } = pupil.record.apsides;
        const { radius, air, relief } = pupil.body;
        const orbited = await now();
        assert.ok(periapsis > radius + Math.max(air, relief) && apoapsis < 2 * radius, `${periapsis} × ${apoapsis}`);
        await pupil.follow(descent, (_, { motion }) => motion === 'landed');
        assert.ok(!operator.events.some(({ event }) => event === 'collision'));
        const orbit = [periapsis, apoapsis].map((apsis) => Math.round((apsis - radius) / 1000)).join(' × ');
        context.diagnostic(
          `up in ${Math.round(orbited - start)} s to ${orbit} km, down in ${Math.round((await now()) - orbited)} s`,
        );
      } catch (error) {
        throw new Error(`pupil ${index}: ${error.message}, after:\n${pupil.said.slice(-40).join('\n')}`);
      }
      await operator.call('entity.remove', { entity: pupil.entity });
    }
  });
}

for (const [ship, place] of FLIGHTS) {
  test(`a pupil whose ${ship} falls toward ${place} is warned in time to stop`, async (context) => {
    const server = await new Server().start('serve', 'demo');
    context.after(() => server.remove());
    const operator = await Operator.connect(server);
    await operator.call('event.subscribe');
    const pupil = new Pupil(operator, 'ship', 1234567);
    await pupil.board(ship, place, 10);
    await operator.call('entity.control', { entity: 'ship', thrust: [0, 1, 0] });
    while ((await pupil.cockpit()).altitude < 1000) {
      assert.equal(groundAlarm(await pupil.cockpit()), undefined);
      await operator.advance(1);
    }
    await operator.call('entity.control', { entity: 'ship', thrust: NONE });
    while (!groundAlarm(await pupil.cockpit())) await operator.advance(1);
    await operator.advance(3);
    assert.match(groundAlarm(await pupil.cockpit()).next, /^Press \[T\]/);
    await operator.call('entity.control', { entity: 'ship', assist: true });
    await operator.advance(120);
    const cockpit = await pupil.cockpit();
    assert.ok(Math.abs(cockpit.readings.verticalSpeed) < 1 && !groundAlarm(cockpit));
    assert.ok(!operator.events.some(({ event }) => event === 'collision'));
  });
}
