import { test } from 'node:test';

import { fromEuler, IDENTITY, partPose, rotate } from '../dist/index.js';
import { Replica } from '../dist/replica.js';
import { assertNear } from './expect.js';

const LIFT = {
  name: 'lift',
  colliders: [{ size: [1, 1, 1] }],
  stops: [
    { name: 'down', position: [0, 1, 0] },
    { name: 'up', position: [0, 5, 0], rotation_deg: [0, 90, 0] },
    { name: 'about', orientation: { w: 0, x: 0, y: 2, z: 0 } },
  ],
};
const FROM = { position: [0, 1, 0], orientation: IDENTITY };

function assertPose(status, tick, height, yawDeg) {
  const { position, orientation } = partPose(LIFT, { parts: status && [{ name: 'lift', ...status }] }, tick);
  const yaw = (yawDeg * Math.PI) / 180;
  assertNear(position, [0, height, 0], 1e-12);
  assertNear(rotate(orientation, [0, 0, 1]), [Math.sin(yaw), 0, Math.cos(yaw)], 1e-12);
}

test('a part that is not listed is at its first stop', () => {
  assertPose(undefined, 50, 1, 0);
  assertPose({ name: 'ramp', stop: 'up', state: 'at_stop' }, 50, 1, 0);
});

test('a part at a stop has its pose, by angles or by a quaternion of any length', () => {
  assertPose({ stop: 'up', state: 'at_stop' }, 0, 5, 90);
  assertPose({ stop: 'about', state: 'at_stop' }, 0, 0, 180);
});

test('a moving part goes at a steady rate, and no farther than either end', () => {
  const moving = { stop: 'up', state: 'moving', from: FROM, since: 100, ticks: 10 };
  assertPose(moving, 90, 1, 0);
  assertPose(moving, 102.5, 2, 22.5);
  assertPose(moving, 500, 5, 90);
  assertPose({ ...moving, ticks: 0 }, 100, 5, 90);
});

test('it turns the short way round', () => {
  const from = { ...FROM, orientation: fromEuler([0, -130, 0]) };
  assertPose({ stop: 'up', state: 'moving', from, since: 0, ticks: 2 }, 1, 3, 160);
});

test('a blocked part stays where it was stopped', () => {
  assertPose({ stop: 'up', state: 'blocked', from: { ...FROM, position: [0, 3, 0] } }, 500, 3, 0);
});

test('a replica follows each record until the time shown reaches the next, and keeps them with new facts', () => {
  const replica = new Replica(64);
  const facts = { id: '4', name: null, class: 'tower', handle: 1 };
  const assertHeight = (tick, height) =>
    assertNear(partPose(LIFT, replica.entities.get('4').facts, tick).position, [0, height, 0], 1e-12);
  replica.takeNotice('replica.class', { name: 'tower', interior: { parts: [LIFT] } });
  replica.takeNotice('replica.entity', facts);
  replica.takeNotice('replica.parts', { id: '4', tick: 101, parts: [[0, 1, 100, 40, 0]] });
  replica.takeNotice('replica.parts', { id: '4', tick: 122, parts: [[0, 1, 120, 0, 0, 3, 0, 1, 0, 0, 0]] });
  replica.takeNotice('replica.entity', { ...facts, name: 'renamed' });
  assertHeight(90, 1);
  assertHeight(110, 2);
  assertHeight(130, 3);
  replica.takeNotice('replica.parts', { id: '4', tick: 201, parts: [[0, 0, 200, 20, 0, 3, 0, 1, 0, 0, 0]] });
  replica.takeNotice('replica.parts', { id: '4', tick: 222, parts: [[0, 0]] });
  assertHeight(215, 1.5);
  assertHeight(222, 1);
});
