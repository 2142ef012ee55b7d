// The viewer in Chromium, while its player crosses to another node.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Client } from '../../../proto/js/dist/index.js';
import WebSocket from '../../../proto/js/node_modules/ws/wrapper.mjs';
import { Cluster, until } from '../../../proto/js/test/server.js';
import { launch, Visitor } from './visitor.js';

test('a page from one node follows its player to another', async (context) => {
  const cluster = await new Cluster().start('demo');
  const browser = await launch();
  const connect = (node) =>
    Client.connect({ url: cluster.urlOf(node), token: cluster.token('admin', 'root'), WebSocket });
  const [earth, moon] = [await connect(0), await connect(1)];
  context.after(async () => {
    earth.close();
    moon.close();
    await browser.close();
    await cluster.remove();
  });
  const visitor = await Visitor.arrive(
    browser,
    { address: `127.0.0.1:${cluster.port}` },
    cluster.token('player', 'bo'),
  );
  await visitor.sees('#chain', 'Earth');
  await visitor.looks();
  const entity = (await earth.call('player.list', {})).connections.find(({ account }) => account === 'bo').entity;
  await earth.call('entity.teleport', { entity, surface: { body: 'Moon' } });
  await until('the player has come', async () => (await moon.call('server.get', {})).players === 1);
  await visitor.sees('#chain', 'Moon');
  await visitor.holds('w', () =>
    until('they walk there', async () => (await moon.call('entity.get', { entity })).character.move[2] < 0),
  );
  assert.deepEqual(visitor.faults, [cluster.urlOf(1)]);
});
