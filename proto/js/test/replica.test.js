// A replica, and the moments that are drawn from it, on scripted notices and packets.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Moment, ORIGIN, Replica, toMatrix, turn } from '../dist/index.js';
import { assertNear, numbersOf } from './expect.js';

const [SYSTEM, CABIN] = [1, 3];
const MOVING = 4;
const FAR = { sector: [12544329, 22426691, -228064913], offset: [0.001, 0, 0] };

/** Two systems far from the galaxy's centre, a ship `1` with its cabin, and a crate `2`. */
function scene() {
  const replica = new Replica(64);
  [
    { id: 'universe', parent: null },
    { id: 's:A', parent: 'universe', ...FAR },
    { id: 's:B', parent: 'universe', sector: [12544330, 22426691, -228064913], offset: [0.003 - 2 ** 40, 0, 0] },
    { id: 'i:1', parent: 'universe', position: [9, 9, 9] },
  ].forEach((frame, index) => replica.takeNotice('replica.frame', { ...ORIGIN, ...frame, index, tick: 0 }));
  for (const handle of [1, 2]) replica.takeNotice('replica.entity', { id: `${handle}`, handle });
  return replica;
}

function entry(handle, frame, pose) {
  return {
    handle,
    slot: 0,
    baseline: null,
    where: { frame, motion: MOVING },
    exact: numbersOf({ ...ORIGIN, ...pose }),
  };
}

const send = (replica, tick, ...entries) =>
  replica.takePacket({ number: replica.newest + 1, notices: 0, tick, entries });

test('packets that are stale or ahead of their notices are dropped, and numbers wrap', () => {
  const replica = scene();
  const take = (number, notices = 6) => replica.takePacket({ number, notices, tick: 0, entries: [] });
  assert.deepEqual([take(65534), take(65534), take(65533), take(0, 7), take(1)], [true, false, false, false, true]);
  assert.deepEqual([replica.newest, replica.taken], [1, 0b1001]);
  replica.takeNotice('replica.unheard_of', {});
  assert.ok(take(100, 7));
  assert.equal(replica.taken, 1);
});

test('what has left is forgotten, and so is everything at a reset', () => {
  const replica = scene();
  replica.takeNotice('replica.left', { id: '2' });
  send(replica, 0, entry(2, SYSTEM), entry(1, SYSTEM));
  assert.deepEqual(
    new Moment(replica, 0).entities().map(({ facts }) => facts.id),
    ['1'],
  );
  replica.takeNotice('replica.reset', {});
  assert.equal(replica.entities.size + replica.frames.size, 0);
});

test('a crate that leaves a fast, turned ship moves evenly across the change of frame', () => {
  const replica = scene();
  const ship = { position: [1000, 0, 0], velocity: [800, 0, 0], orientation: turn([0, Math.PI / 2, 0]) };
  send(replica, 0, entry(1, SYSTEM, ship), entry(2, CABIN, { position: [0, 0, 10] }));
  send(replica, 64, entry(2, SYSTEM, { position: [1812, 0, 0], velocity: [800, 0, 0] }));
  for (const share of [0, 0.25, 0.99, 1]) {
    const moment = new Moment(replica, 64 * share);
    assert.equal(moment.entity('2').frame, share < 1 ? 'i:1' : 's:A');
    assertNear(moment.reframe(moment.entity('2'), 's:A').position, [1010 + 802 * share, 0, 0], 1e-9);
  }
  assert.deepEqual(new Moment(replica, 0).chain('i:1'), ['universe', 's:A', 'i:1']);
});

test('what has long rested does not creep toward its next sample, and a teleport is a step', () => {
  const replica = scene();
  send(replica, 0, entry(1, SYSTEM), entry(2, SYSTEM));
  send(replica, 60);
  send(replica, 64, entry(1, SYSTEM, { position: [500, 0, 0] }), entry(2, SYSTEM, { position: [1, 0, 0] }));
  const xs = (id) => [59, 62, 64].map((tick) => new Moment(replica, tick).entity(id).pose.position[0]);
  assert.deepEqual(xs('2'), [0, 0.5, 1]);
  assert.deepEqual(xs('1'), [0, 0, 500]);
});

test('a camera sees 10 cm as 10 cm at 30 AU, and millimetres survive the root', () => {
  const replica = scene();
  send(replica, 0, entry(1, SYSTEM, { position: [4.5e12, 0, 0], orientation: turn([0.3, 0.2, 0.1]) }));
  const moment = new Moment(replica, 0);
  const camera = { frame: 'i:1', pose: { ...ORIGIN, position: [0, 1, 0] } };
  const seen = moment.fromCamera(camera, { frame: 'i:1', pose: { ...ORIGIN, position: [0, 1, -0.1] } });
  assertNear(toMatrix(seen), [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, -0.1, 1], 1e-15);
  assertNear(moment.reframe({ frame: 's:B', pose: ORIGIN }, 's:A').position, [0.002, 0, 0], 2e-4);
  assert.equal(moment.reframe({ frame: 'i:77', pose: ORIGIN }, 's:A'), undefined);
});

test('two hulls that each seem to be inside the other do not hang a moment', () => {
  const replica = scene();
  replica.takeNotice('replica.frame', { ...ORIGIN, id: 'i:2', parent: 's:A', index: 4, tick: 0 });
  send(replica, 0, entry(1, 4), entry(2, CABIN));
  assert.deepEqual(new Moment(replica, 0).chain('i:1'), ['i:2', 'i:1']);
});
