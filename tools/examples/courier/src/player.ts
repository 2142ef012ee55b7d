// A scripted player, who works until their score is the first argument.
import { setTimeout as sleep } from 'node:timers/promises';

import type { EntityRecord } from 'epicycle-client';

import { connect, persist } from './connect.js';
import { Courier } from './courier.js';
import { DECK, DEPOT } from './rules.js';
import type { Job, Scoreboard } from './rules.js';

const WAIT_MS = 50;

/** The server restarted, or the crate was kicked away or taken off the deck while the courier went for it. */
const SETBACKS = ['disconnected', 'out_of_reach', 'unknown_entity'];

const target = Number(process.argv[2] ?? Infinity);
const client = await connect();
const { account, entity = '' } = client.welcome;

async function mine(kind: string): Promise<EntityRecord | undefined> {
  return (await client.call('entity.list', { class: kind, owner: account })).entities[0];
}

async function score(): Promise<number> {
  const depot = await client.call('entity.get', { entity: DEPOT });
  return (depot.data as Scoreboard).scores[account] ?? 0;
}

async function deliver(courier: Courier, crate: EntityRecord): Promise<void> {
  if (crate.motion !== 'carried') {
    await courier.travel((await client.call('entity.get', { entity: crate.id, frame: DECK })).position);
    await client.call('character.pick_up', { entity, prop: crate.id });
    console.log(`${account} picked up crate ${crate.id}`);
  }
  await courier.travel((crate.data as Job).bay);
  await client.call('character.drop', { entity });
  console.log(`${account} delivered crate ${crate.id}`);
}

/** The crate that waits on the deck for the controller, which may be slow or stopped. */
let delivered: string | undefined;

await persist(client, SETBACKS, async () => {
  for (; ; await sleep(WAIT_MS)) {
    // The crate is read first, so that a new one is never seen without the pay for the last.
    const [crate, ferry] = [await mine('crate'), await mine('ferry')];
    if ((await score()) >= target) return;
    if (!crate || !ferry || crate.id === delivered) continue;
    await deliver(new Courier(client, entity, ferry.id), crate);
    delivered = crate.id;
  }
});
client.close();
