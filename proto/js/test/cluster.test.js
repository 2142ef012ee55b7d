// The client against three real nodes.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import WebSocket from 'ws';

import { Client, distance } from '../dist/index.js';
import { Cluster, until } from './server.js';

const WORLD = {
  players: { guests: true, spawn: { class: 'character', frame: 'ship/interior' } },
  commands: [
    { method: 'entity.spawn', params: { name: 'ship', class: 'ring', frame: 'Earth', orbit: { altitude: 1e6 } } },
  ],
};
/** Metres a second: more than anyone walks. */
const FASTEST = 3;

test('a guest who walks aboard follows the ship to another node, and sees no jump', async (context) => {
  const cluster = new Cluster();
  writeFileSync(join(cluster.folder, 'world.json'), JSON.stringify(WORLD));
  await cluster.start('world.json');
  const clients = [];
  context.after(() => {
    for (const client of clients) client.close();
    return cluster.remove();
  });
  const connect = async (node, token) => {
    clients.push(await Client.connect({ url: cluster.urlOf(node), token, WebSocket, reconnect: false }));
    return clients.at(-1);
  };
  const admin = await connect(0, cluster.token('admin', 'root'));
  // The ship is on the first node, so that is where this hello leads.
  const walker = await connect(2);
  const { entity, account } = walker.welcome;
  const heard = [];
  for (const name of ['moved', 'disconnected', 'closed']) walker.on(name, () => heard.push(name));
  await walker.watch({ entity });
  await until('the walker is seen', () => walker.moment().entity(entity));
  walker.input({ entity, move: [0, 0, -1] });
  await admin.call('entity.teleport', { entity: 'ship', frame: 'Moon', orbit: { altitude: 1e5 } });
  // It goes to a node that no longer has the walker, and so has to be given again.
  walker.input({ entity, move: [0, 0, -1], yaw_deg: 0, pitch_deg: 30 });

  let last;
  for (let picturesSince = 0; picturesSince < 100; await sleep(5)) {
    const moment = walker.moment();
    const { frame, pose } = moment.entity(entity);
    assert.equal(frame, 'i:1');
    if (last) assert.ok(distance(pose.position, last.position) < FASTEST * (moment.time - last.time) + 0.02);
    last = { position: pose.position, time: moment.time };
    if (heard.length > 0) picturesSince++;
  }
  assert.deepEqual(heard, ['moved']);
  assert.deepEqual([walker.welcome.entity, walker.welcome.account], [entity, account]);
  const { character } = await walker.call('entity.get', { entity });
  assert.ok(Math.abs(character.pitch_deg - 30) < 0.1);
  const server = `127.0.0.1:${cluster.port + 1}`;
  await assert.rejects(admin.call('entity.get', { entity }), { reason: 'moved', server });
});
