// The latest events, in words.
import type { WorldEvent } from 'epicycle-client';
import { worldTime } from '../format.js';
import { narrate } from '../narration.js';
import { identify, playerName } from '../roster.js';
import type { Session } from '../session.js';
import { byId, element } from './dom.js';

const MAX_LINES = 200;

export function keepLog(session: Session): void {
  const { client } = session;
  const list = byId('events');
  let last = { text: '', count: 0 };
  /** A line that repeats the one before it is counted there, so that a burst of hits does not flush the log. */
  const write = (time: number, text: string | undefined) => {
    if (!text) return;
    last = { text, count: text === last.text && list.lastElementChild ? last.count + 1 : 1 };
    if (last.count > 1) list.lastElementChild?.remove();
    list.append(element('li', '', element('time', '', worldTime(time)), text, last.count > 1 ? ` ×${last.count}` : ''));
    if (list.childElementCount > MAX_LINES) list.firstElementChild?.remove();
  };
  const tell = (event: WorldEvent) => write(event.time, narrate(session.names, event));
  const now = () => client.clock.serverTick(performance.now()) / client.welcome.tick_hz;
  client.on('event', (event) => {
    if (event.event === 'player_joined' && event.entity) void identify(client, [event.entity]).then(() => tell(event));
    else tell(event);
  });
  client.on('message', ({ from, data }) =>
    write(now(), `${playerName(from)} says: ${typeof data === 'string' ? data : JSON.stringify(data)}`),
  );
  client.on('disconnected', () => write(now(), 'Lost the connection.'));
  client.on('reconnected', () => write(now(), 'Reconnected.'));
  client.on('replay.jumped', () => list.replaceChildren());
  write(now(), `Connected as ${playerName(client.welcome.account)}.`);
}
