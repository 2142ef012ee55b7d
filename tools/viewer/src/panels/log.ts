// The latest events, in words.
import { length } from 'epicycle-client';
import type { Client, Replica, WorldEvent } from 'epicycle-client';
import { speed, words, worldTime } from '../format.js';
import { entityName, frameName } from '../whereabouts.js';
import { byId, element } from './dom.js';

const MAX_LINES = 200;

function describe(replica: Replica, event: WorldEvent): string {
  const name = (id: string | undefined) => {
    const facts = replica.entities.get(id ?? '')?.facts;
    return facts ? entityName(facts) : id && `entity ${id}`;
  };
  const who = event.account ?? name(event.entity) ?? event.method;
  if (event.event === 'teleported') return `${who} teleported to ${frameName(replica, event.to ?? '')}`;
  if (event.from && event.to) return `${who}: ${frameName(replica, event.from)} → ${frameName(replica, event.to)}`;
  const details = [
    name(event.other),
    event.part,
    event.stop,
    event.delta_v && speed(length(event.delta_v)),
    event.speed !== undefined && speed(event.speed),
    event.message,
  ].filter(Boolean);
  const deed = `${who ?? ''} ${words(event.event.replace('player_', ''))}`;
  return details.length > 0 ? `${deed} (${details.join(', ')})` : deed;
}

export function keepLog(client: Client): void {
  const list = byId('events');
  const write = (time: number, text: string) => {
    list.append(element('li', '', element('time', '', worldTime(time)), text));
    if (list.childElementCount > MAX_LINES) list.firstElementChild?.remove();
  };
  const now = () => client.clock.serverTick(performance.now()) / client.welcome.tick_hz;
  client.on('event', (event) => write(event.time, describe(client.replica, event)));
  client.on('message', ({ from, data }) => write(now(), `${from} says ${JSON.stringify(data)}`));
  client.on('disconnected', () => write(now(), 'Lost the connection'));
  client.on('reconnected', () => write(now(), 'Reconnected'));
  client.on('replay.jumped', () => list.replaceChildren());
  write(now(), `Connected as ${client.welcome.account}`);
}
