// The game's rules, as an admin: it hands out ferries and jobs, and keeps the score.
//
// It remembers nothing itself. All that an event changes goes into one batch, together with that event's `seq`, so
// each event counts exactly once whenever this program or the server is stopped.
import { distance, EpicycleError } from 'epicycle-client';
import type { Command, EntityRecord, WorldEvent } from 'epicycle-client';

import { connect, persist } from './connect.js';
import { arrivalOf, ferryFor, jobFor, LANE_COUNT } from './lanes.js';
import { BAY_RADIUS, DEPOT } from './rules.js';
import type { Job, Scoreboard } from './rules.js';

/** The depot's `server_data`, which only admins can read. */
interface Ledger {
  /** Of the last event that changed anything. */
  seq: number;
  /** The account in each lane. */
  lanes: string[];
}

interface Books extends Ledger, Scoreboard {
  deck: string;
}

const client = await connect();

async function readBooks(): Promise<Books> {
  const depot = await client.call('entity.get', { entity: DEPOT });
  return { ...(depot.server_data as Ledger), ...(depot.data as Scoreboard), deck: `i:${depot.id}` };
}

async function commit({ seq, lanes, scores }: Books, changes: Command[]): Promise<void> {
  const params = { entity: DEPOT, data: { scores }, server_data: { seq, lanes } };
  await client.call('batch', { commands: [...changes, { method: 'entity.set', params }] });
  console.log(JSON.stringify(scores));
}

/** An event may be old, and what it names gone. */
async function find(entity: string): Promise<EntityRecord | undefined> {
  try {
    return await client.call('entity.get', { entity });
  } catch (error) {
    if (error instanceof EpicycleError && error.reason === 'unknown_entity') return undefined;
    throw error;
  }
}

async function hire(books: Books, { account, entity }: WorldEvent): Promise<void> {
  const lane = books.lanes.length;
  if (!account || !entity || books.lanes.includes(account) || lane === LANE_COUNT || !(await find(entity))) return;
  await commit({ ...books, lanes: [...books.lanes, account], scores: { ...books.scores, [account]: 0 } }, [
    { method: 'entity.spawn', params: ferryFor(account, lane) },
    { method: 'entity.spawn', params: jobFor(account, lane) },
    { method: 'entity.teleport', params: arrivalOf(entity, lane) },
  ]);
}

async function pay(books: Books, { other, frame, position }: WorldEvent): Promise<void> {
  const crate = other && frame === books.deck ? await find(other) : undefined;
  const job = crate?.data as Job | undefined;
  if (!crate?.owner || !job || !position || distance(position, job.bay) > BAY_RADIUS) return;
  const score = (books.scores[crate.owner] ?? 0) + job.reward;
  await commit({ ...books, scores: { ...books.scores, [crate.owner]: score } }, [
    { method: 'entity.remove', params: { entity: crate.id } },
    { method: 'entity.spawn', params: jobFor(crate.owner, books.lanes.indexOf(crate.owner)) },
  ]);
}

async function handle(event: WorldEvent): Promise<void> {
  const rule = { player_joined: hire, dropped: pay }[event.event];
  if (!rule) return;
  const books = await readBooks();
  if (event.seq > books.seq) await rule({ ...books, seq: event.seq }, event);
}

// One at a time, because each reads the books that the last one wrote.
let queue = Promise.resolve();
client.on('event', (event) => {
  queue = queue.then(() => persist(client, ['disconnected'], () => handle(event)));
});
await client.subscribe((await readBooks()).seq);
