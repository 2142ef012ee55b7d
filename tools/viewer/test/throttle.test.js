// The throttle that the viewer works out from a replica, against the controls that the server was given.
import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { test } from 'node:test';

import { Server, until } from '../../../proto/js/test/server.js';
import { importSource } from './source.js';

const WebSocket = createRequire(new URL('../../../proto/js/', import.meta.url))('ws');
const { Client } = await importSource('../../../proto/js/src/index.ts');
const { throttleOf } = await importSource('throttle.ts');

const inOrbit = { frame: 'Earth', orbit: { altitude: 4e5 }, rotation_deg: [20, 50, 70] };
/** 20 km over the pole, where the air slows it by several g. */
const inAir = (velocity) => ({ frame: 'Earth', position: [0, 6391e3, 0], velocity });

test('thrust is told from gravity and from drag', async (context) => {
  const server = await new Server().start('serve', 'demo');
  const client = await Client.connect({ url: server.url, token: server.token('admin', 'root'), WebSocket });
  context.after(() => (client.close(), server.remove()));
  const { systems } = await client.call('world.definition', {});
  const earth = systems[0].bodies.find(({ name }) => name === 'Earth');
  for (const [place, thrust, tolerance] of [
    [inOrbit, [0, 0, -1], 0.02],
    [inOrbit, [0.5, -0.25, 0.1], 0.02],
    [inAir([0, -900, 0]), [0, 0, 0], 0.02],
    [inAir([0, 0, 1500]), [0, 0, 0], 0.02],
    [inAir([0, 0, -300]), [0, 0.5, -1], 0.05],
  ]) {
    const { id: entity } = await client.call('entity.spawn', { class: 'shuttle', ...place });
    await client.call('entity.control', { entity, thrust });
    await client.watch({ entity, rate: 30 });
    await until('it has flown a little', () => client.replica.entities.get(entity)?.samples.length > 12);
    const moment = client.moment();
    const found = throttleOf(moment, moment.entity(entity), earth);
    assert.equal(moment.entity(entity).motion, 'flying');
    assert.ok(
      found.every((share, axis) => Math.abs(share - thrust[axis]) < tolerance),
      `${found} for ${thrust}`,
    );
    await client.call('entity.remove', { entity });
  }
});
