// The simulation as WebAssembly, against the real server.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import WebSocket from 'ws';

import { Client, distance, length } from '../dist/index.js';
import { Simulation } from '../dist/wasm.js';
import { Server, until } from './server.js';

const simulation = await Simulation.load();

async function join(context, role) {
  const server = await new Server().start('serve', 'demo');
  const token = server.token(role, 'eve');
  const client = await Client.connect({ url: server.url, token, WebSocket, prediction: simulation });
  context.after(() => {
    client.close();
    return server.remove();
  });
  return client;
}

/** Lets time pass with the event loop held, so that no word can come from the server. */
const blockFor = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

async function predict(client, entity) {
  let isPredicting = false;
  client.on('corrected', () => (isPredicting = true));
  await client.watch({ entity, predict: true });
  await until('it predicts', () => client.moment() && isPredicting);
}

test('terrain has the bits that the server has', async (context) => {
  const client = await join(context, 'spectator');
  const terrain = simulation.terrain(await client.call('world.definition', {}));
  for (const body of ['Earth', 'Moon', 'Mars']) {
    const { positions, heights } = await client.call('terrain.patch', { body, spacing: 5e4, side: 20 });
    terrain.sample(body, positions).forEach(({ height }, index) => assert.ok(Math.abs(height - heights[index]) < 1e-6));
    const [{ height, depth }] = terrain.sample(body, [[1, 0, 0]]);
    const truth = await client.call('terrain.get', { body });
    assert.deepEqual([height, depth], [truth.height, truth.depth]);
  }
  assert.throws(() => terrain.sample('Jupiter', [[1, 0, 0]]), /giant/);
  assert.throws(() => terrain.sample('Moon', [[0, 0, 0]]), { reason: 'invalid_params' });
  assert.throws(() => simulation.terrain({ generator: 999 }), /generator/);
});

test('a character walks before the server has answered, and ends where the server has it', async (context) => {
  const client = await join(context, 'player');
  const { entity } = client.welcome;
  await predict(client, entity);
  await until('she stands', () => client.moment().entity(entity)?.motion === 'resting');
  const start = client.moment().entity(entity).pose.position;
  client.input({ entity, move: [0, 0, -1] });
  blockFor(300);
  assert.ok(distance(client.moment().entity(entity).pose.position, start) > 0.1);
  client.input({ entity, move: [0, 0, 0] });
  await until('they agree', async () => {
    const { position, motion } = await client.call('entity.get', { entity });
    return motion === 'resting' && distance(client.moment().entity(entity).pose.position, position) < 1e-9;
  });
});

test('a ship in orbit is drawn beside its neighbour, and answers its stick at once', async (context) => {
  const client = await join(context, 'admin');
  const spawn = (name, y) => ({
    method: 'entity.spawn',
    params: { name, class: 'shuttle', frame: 'Earth', position: [7e6, y, 0], velocity: [0, 0, -7546] },
  });
  const { ids } = await client.call('batch', { commands: [spawn('own', 0), spawn('other', 100)] });
  await predict(client, 'own');
  const relative = () => {
    const moment = client.moment();
    const [own, other] = ids.map((id) => moment.entity(id));
    return own && other && moment.fromCamera(other, own);
  };
  // Shown at its own time it would be 750 m ahead.
  assert.ok(Math.abs(length((await until('both are seen', relative)).position) - 100) < 1);
  client.input({ entity: ids[0], thrust: [0, 0, -1] });
  blockFor(100);
  assert.ok(length(relative().velocity) > 1);
});

test('there is no predictor for a server with other rules', () => {
  assert.equal(simulation.predictor({ rules: 1, tick_hz: 64 }), undefined);
});
