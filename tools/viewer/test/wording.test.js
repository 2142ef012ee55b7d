// The real server's refusals and events, as a player reads them.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { test } from 'node:test';

import { PROGRAM, Server } from '../../../proto/js/test/server.js';
import { importSource } from './source.js';

const { autopilotStep, explain } = await importSource('wording.ts');
const { narrate } = await importSource('narration.ts');

const burn = { entity: 'ship', delta_v: { prograde: 1 } };
const REFUSALS = [
  ['entity.spawn', {}, /^You are not allowed to do that in this world\.$/],
  ['entity.control', { entity: '1' }, /^You neither own nor pilot the station\.$/],
  ['maneuver.cancel', { entity: 'ship', id: '77' }, /^That burn is no longer in the queue\.$/],
  ['maneuver.add', { ...burn, trigger: { time: 0 } }, /^That time has passed\.$/],
  ['autopilot.set', { entity: 'ship', mode: 'dock', target: 'a_b 5 m' }, /^Nothing in sight is called "a_b 5 m"\.$/],
  ['autopilot.set', { entity: 'ship', mode: 'dock', target: '999' }, /^That is gone, or out of sight\.$/],
  [
    'autopilot.set',
    { entity: 'ship', mode: 'orbit', altitude: 1 },
    /^An orbit of Earth lasts only from \d+ km to [\d,]+ km\.$/,
  ],
  ['plan.hohmann', { entity: 'ship' }, /^Give either a target or an altitude\.$/],
  ['plan.plane_change', { entity: 'ship' }, /^Give either a target or an inclination\.$/],
  [
    'plan.plane_change',
    { entity: 'ship', inclination_deg: 999 },
    /^Inclination: 999 is out of range\. It must be from/,
  ],
  [
    'plan.transfer',
    { entity: 'ship', target: 'Mars', altitude: 1 },
    /^Altitude: to clear .* from \d+ km to [\d,]+ km\.$/,
  ],
  ['plan.circularize', { entity: 'shuttle' }, /^It is landed, and has no orbit to plan from\. Take off first, or have/],
  [
    'plan.hohmann',
    { entity: 'ship', target: 'Mars' },
    /^A plan stays within one sphere.* then plan around the outer one\.$/,
  ],
];

async function caller(server, role, account) {
  const [host, port] = server.address.split(':');
  const socket = connect(Number(port), host);
  const lines = createInterface({ input: socket.unref() });
  const call = async (method, params) => {
    socket.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method, params })}\n`);
    return JSON.parse((await once(lines, 'line'))[0]);
  };
  await call('hello', { protocol: 1, token: server.token(role, account) });
  return call;
}

test("the server's refusals become sentences, with no id, param or method in them", async (context) => {
  const server = await new Server().start('serve', 'demo');
  context.after(() => server.remove());
  const [root, eve] = [await caller(server, 'admin', 'root'), await caller(server, 'player', 'eve')];
  await root('entity.spawn', {
    name: 'ship',
    class: 'shuttle',
    owner: 'eve',
    frame: 'Earth',
    orbit: { altitude: 4e5 },
  });
  for (const [method, params, wanted] of REFUSALS) {
    // An admin's plans are not rationed.
    const { error } = await (method.startsWith('plan.') ? root : eve)(method, params);
    assert.match(
      explain({ ...error.data, message: error.message }, (id) => ({ 1: 'the station' })[id]),
      wanted,
    );
  }
});

test('a name is put in as it is, and a game is left its own words', () => {
  const seat = { reason: 'occupied', message: 'entity 7 is in the seat "left_gun"' };
  assert.equal(
    explain(seat, () => 'X; "$1" 12000 m'),
    'X; "$1" 12000 m is in the seat left gun.',
  );
  assert.equal(explain({ reason: 'refused', message: 'wait; entity 7' }, assert.fail), 'Wait; entity 7.');
});

test('every kind of event is a sentence with names in it, or is left out on purpose', () => {
  const unsaid = /^(removed|shot|shot_crossed|zone_.*|custom|timer|patched|replay_granted|node_.*)$/;
  const names = {
    entity: (id) => ({ 7: 'the ship', 8: 'Bo' })[id],
    isReader: () => false,
    player: () => 'Eve',
    frame: () => 'Mars',
  };
  const details = { entity: '7', other: '8', account: 'e-1', from: 'b:1', to: 'b:2', part: 'aft_door', stop: 'up' };
  const more = { mode: 'dock', message: 'entity 8 is near', weapon: 'gun', method: 'x', speed: 3, delta_v: [0, 3, 4] };
  const { events } = JSON.parse(execFileSync(PROGRAM, ['reference', 'json']).toString());
  assert.ok(events.length > 30);
  for (const event of events) {
    const line = narrate(names, { event, ...details, ...more });
    assert.equal(line === undefined, unsaid.test(event), event);
    // Only an admin hears of these two, and needs them as the server put them.
    if (line && !/^(script|command)_failed$/.test(event))
      assert.match(line, /^(The ship|Eve) (?!.*(_|:|[78]|undefined)).*\.$/);
  }
});

test("the reader's own character is you", () => {
  const names = { entity: (id) => ({ 7: 'the ship', 8: 'eve' })[id], isReader: (id) => id === '8' };
  for (const [event, wanted] of [
    [{ event: 'frame_changed', entity: '8', from: 'b:1', to: 'i:7' }, 'You went aboard the ship.'],
    [{ event: 'teleported', entity: '8', to: 'i:7' }, 'You were moved to the ship.'],
    [{ event: 'collision', entity: '7', other: '8', speed: 1.7 }, 'You bumped into the ship.'],
    [{ event: 'collision', entity: '8', speed: 204 }, 'You struck the ground.'],
    [{ event: 'hit', entity: '7', other: '8', weapon: 'rifle' }, 'The ship was hit by your rifle.'],
    [{ event: 'destroyed', entity: '8' }, 'You died.'],
  ])
    assert.equal(narrate(names, event), wanted);
});

test('an autopilot that waits for its burn says for how long', () => {
  assert.equal(autopilotStep('burning', 3725), 'next burn in 1 h 2 min');
  assert.equal(autopilotStep('burning', undefined), 'burning');
  assert.equal(autopilotStep('burning', -1), 'burning');
});
