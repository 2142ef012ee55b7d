// Who the players in view are: their display names, and whether they are away. A page has one roster.
import type { Client, EntityFacts } from 'epicycle-client';

const PERIOD_MS = 1000;
/** The server's limit for one question. */
const MOST_ASKED = 256;
/** Periods. A player's coming and going is told by an event, but a change of token is not. */
const ASKED_AGAIN_AFTER = 15;
const MOST_NAMES = 10000;

/** By account. The server forgets the name of one who leaves, and this does not. */
const displayNames = new Map<string, string>();
const away = new Set<string>();

export const playerName = (account: string): string =>
  displayNames.get(account) ?? account.replace(/^guest:.*(.{4})$/, 'Guest $1');

export const isAway = ({ id }: EntityFacts): boolean => away.has(id);

function remember(account: string, name: string | null | undefined): void {
  if (displayNames.size >= MOST_NAMES) displayNames.clear();
  if (name) displayNames.set(account, name);
}

/** Resolves once the roster is up to date on these entities, or the question has failed. */
export async function identify(client: Client, entities: string[]): Promise<void> {
  const { players = [] } = (await client.call('player.identify', { entities }).catch(() => undefined)) ?? {};
  for (const player of players) {
    remember(player.account, player.name);
    if (player.away) away.add(player.entity);
    else away.delete(player.entity);
  }
}

export function keepRoster(client: Client): void {
  /** By entity, the period in which it was last asked about. */
  const asked = new Map<string, number>();
  let period = 0;
  remember(client.welcome.account, client.welcome.name);
  client.on('event', ({ event, entity = '' }) => event.startsWith('player_') && asked.delete(entity));
  for (const news of ['reconnected', 'replay.jumped'] as const) client.on(news, () => asked.clear());
  setInterval(() => {
    const { entities } = client.replica;
    period++;
    for (const known of [asked, away]) for (const id of known.keys()) if (!entities.has(id)) known.delete(id);
    const askedAt = (id: string) => asked.get(id) ?? -ASKED_AGAIN_AFTER;
    const due = [...entities]
      .filter(([id, { facts }]) => facts.owner !== undefined && period - askedAt(id) >= ASKED_AGAIN_AFTER)
      .map(([id]) => id)
      .sort((a, b) => askedAt(a) - askedAt(b))
      .slice(0, MOST_ASKED);
    for (const id of due) asked.set(id, period);
    if (due.length > 0) void identify(client, due);
  }, PERIOD_MS);
}
