// The client against the real server.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import WebSocket from 'ws';

import { Client, Moment } from '../dist/index.js';
import { assertNear } from './expect.js';
import { Server, until } from './server.js';

/** Serves the demo until the test ends. `join` connects to it. */
async function serve(context, ...options) {
  const server = await new Server().start('serve', 'demo', ...options);
  const clients = [];
  context.after(() => {
    for (const client of clients) client.close();
    return server.remove();
  });
  const join = async (role, account, more) => {
    clients.push(await Client.connect({ url: server.url, token: server.token(role, account), WebSocket, ...more }));
    return clients.at(-1);
  };
  return { server, join };
}

function collect(client, name) {
  const heard = [];
  client.on(name, (value) => heard.push(value));
  return heard;
}

test('a refusal is an error with its reason, and the connection goes on', async (context) => {
  const { join } = await serve(context);
  await assert.rejects(join('player', 'ada', { token: 'nonsense' }), { name: 'EpicycleError', reason: 'bad_token' });
  const client = await join('player', 'ada');
  await assert.rejects(client.call('entity.get', { entity: 'nobody' }), { reason: 'unknown_entity', path: /entity/ });
  await assert.rejects(client.call('warp.set', { rate: 2 }), { reason: 'forbidden' });
  assert.equal((await client.call('entity.get', { entity: client.welcome.entity })).owner, 'ada');
});

test('after six days of warp the replica agrees with the server about everything, seen from Mars', async (context) => {
  const client = await (await serve(context, '--warp', '0')).join('admin', 'root');
  const packets = collect(client, 'packet');
  await client.watch({ frame: 'Sun', map: true });
  await client.call('warp.set', { rate: 1e6, until: 6 * 86400 });
  await until('six days pass', () => packets.at(-1)?.tick >= 6 * 86400 * 64);
  const { tick } = await client.call('warp.set', { rate: 0 });
  // The farthest entities are due in one snapshot of 32.
  await until('all is due', () => packets.filter((packet) => packet.tick === tick).length > 33);
  const moment = new Moment(client.replica, tick);
  const { entities } = await client.call('entity.list', {});
  assert.equal(entities.length, moment.entities().length);
  for (const { id, frame, motion } of entities) {
    const far = await client.call('entity.get', { entity: id, frame: 'Mars' });
    const state = moment.entity(id);
    assert.deepEqual([state.frame, state.motion], [frame, motion]);
    assertNear(moment.reframe(state, far.frame).position, far.position, 0.1);
    assertNear(moment.reframe(state, far.frame).velocity, far.velocity, 0.05);
  }
});

test('inputs walk a character, whom another player follows by deltas', async (context) => {
  const { join } = await serve(context);
  const [ada, bob] = [await join('player', 'ada'), await join('player', 'bob')];
  for (const client of [ada, bob]) await client.watch({ entity: client.welcome.entity });
  const { entity } = ada.welcome;
  const seen = () => bob.moment().entity(entity);
  const [start] = (await until('bob sees ada', seen)).pose.position;
  ada.input({ entity, move: [0, 0, -1], run: true, yaw_deg: -90 });
  await until('ada has gone east', () => seen().pose.position[0] > start + 3);
  ada.input({ entity, move: [0, 0, 0] });
  await until('ada rests', () => seen().motion === 'resting');
  assertNear(seen().pose.position, (await ada.call('entity.get', { entity })).position, 0.002);

  const failures = collect(bob, 'input_failed');
  bob.input({ entity, move: [1, 0, 0] });
  assert.equal((await until('the input fails', () => failures[0])).reason, 'forbidden');
});

test('a second binary watch takes over from the first, beside one in JSON', async (context) => {
  const client = await (await serve(context)).join('admin', 'root');
  const snapshots = collect(client, 'snapshot');
  await client.watch({ entity: 'station', encoding: 'json', limit: 1 });
  await client.watch({ frame: 'Mars' });
  await until('Mars is known', () => [...client.replica.frames.values()].some(({ name }) => name === 'Mars'));
  await client.watch({ entity: 'shuttle' });
  await until('the shuttle is placed', () =>
    client
      .moment()
      .entities()
      .some(({ facts }) => facts.name === 'shuttle'),
  );
  assert.equal((await until('a snapshot comes', () => snapshots[0])).entities[0].name, 'station');
  await client.unwatch({ entity: 'station' });
  snapshots.length = 0;
  const packets = collect(client, 'packet');
  await until('packets go on', () => packets.length > 5);
  assert.equal(snapshots.length, 0);
});

test('across a restart the watch and the inputs go on, and no event is missed', async (context) => {
  const { server, join } = await serve(context);
  const [root, ada] = [await join('admin', 'root'), await join('player', 'ada')];
  const [events, returns] = [collect(root, 'event'), collect(ada, 'reconnected')];
  const { entity } = ada.welcome;
  await root.subscribe(0);
  await ada.watch({ entity });
  ada.input({ entity, move: [0, 0, 0] });
  await server.stop();
  await until('the loss is noticed', () => ada.state === 'reconnecting');
  await assert.rejects(ada.call('world.get', {}), { reason: 'disconnected' });
  await server.start('serve');
  assert.equal((await until('ada is back', () => returns[0])).entity, entity);
  ada.input({ entity, move: [0, 0, 1] });
  await until('ada walks', () => Math.hypot(...(ada.moment().entity(entity)?.pose.velocity ?? [])) > 1.9);
  await until('root hears of it', () => events.filter(({ event }) => event === 'player_joined').length === 2);
  assert.deepEqual(
    events.map(({ seq }) => seq),
    events.map((_, index) => index + 1),
  );
});

test('a server that falls silent is given up, and found again', async (context) => {
  const { server, join } = await serve(context);
  const client = await join('admin', 'root', { timeoutMs: 1500 });
  server.process.kill('SIGSTOP');
  await assert.rejects(client.call('world.get', {}), /stopped answering/);
  server.process.kill('SIGCONT');
  await until('it is back', () => client.state === 'connected');
});

test('a kicked player stays away', async (context) => {
  const { join } = await serve(context);
  const [root, ada] = [await join('admin', 'root'), await join('player', 'ada')];
  const ends = collect(ada, 'closed');
  await root.call('player.kick', { account: 'ada', reason: 'rude' });
  const { reason, message } = await until('ada is closed', () => ends[0]);
  assert.deepEqual([reason, message, ada.state], ['kicked', 'rude', 'closed']);
});

test('a trigger fires at the time on the screen, and a shot is carried from its record to its hit', async (context) => {
  const { join } = await serve(context);
  const admin = await join('admin', 'root');
  const weapons = [
    { name: 'laser', range: 8000 },
    { name: 'gun', speed: 100 },
  ];
  await admin.call('class.set', { class: { name: 'gunboat', mass: 1000, size: [2, 2, 2], weapons } });
  await admin.call('class.set', { class: { name: 'barn', mass: 1000, size: [400, 400, 2] } });
  const spawn = async (position, velocity, more) =>
    (await admin.call('entity.spawn', { frame: 'Moon', position, velocity, ...more })).id;
  await admin.call('warp.set', { rate: 0 });
  const entity = await spawn([3e6, 0, 0], [0, 1278, 0], { class: 'gunboat', owner: 'ada' });
  const barn = await spawn([3e6, 0, -150], [0, 1278, 0], { class: 'barn' });
  // It passes so fast that a beam which was not rewound would miss by over 5 m, all the way out of range.
  const runner = await spawn([3e6, 0, 3000], [200, 1278, 0]);
  await admin.call('warp.set', { rate: 1 });
  const ada = await join('player', 'ada');
  const events = collect(ada, 'event');
  const packets = collect(ada, 'packet');
  await ada.watch({ entity });
  await until('the picture runs', () => packets.length > 10);
  const hitBy = (weapon) => until(weapon, () => events.find((e) => e.event === 'hit' && e.weapon === weapon));

  const tap = (more) => {
    ada.input({ entity, thrust: [0, 0, 0], ...more });
    ada.input({ entity, thrust: [0, 0, 0] });
  };
  // A machine that stalls past the bound spoils a try.
  await until('the laser hits', () => {
    const moment = ada.moment();
    tap({ triggers: 1, aim: moment.fromCamera(moment.entity(entity), moment.entity(runner)).position });
    return events.some((event) => event.event === 'hit' && event.entity === runner);
  });
  assert.equal((await hitBy('laser')).account, 'ada');

  tap({ triggers: 2 });
  const hit = await hitBy('gun');
  assert.equal(hit.entity, barn);
  const shotsAt = (time) => new Moment(ada.replica, time * 64).shots().filter(({ weapon }) => weapon === 'gun');
  const [shot] = shotsAt(hit.time - 1e-7);
  assert.equal(shot.shooter, entity);
  assertNear(shot.pose.position, hit.point, 0.005);
  assert.deepEqual(shotsAt(hit.time + 1e-7), []);
});
