// Events, as the log tells them.
import { length } from 'epicycle-client';
import type { WorldEvent } from 'epicycle-client';
import { speed, words } from './format.js';
import { asSentence, capitalised, explain } from './wording.js';

export interface Names {
  /** With its article, if it takes one. */
  entity(id: string | undefined): string;
  /** Whether it is the reader's own character. */
  isReader(id: string | undefined): boolean;
  player(account: string): string;
  frame(id: string): string;
}

const ARRIVALS: Record<string, (target: string) => string> = {
  orbit: () => 'reached its orbit',
  land: () => 'has been landed',
  dock: (target) => `has been docked with ${target}`,
  approach: (target) => `is keeping station by ${target}`,
  ram: (target) => `reached ${target}`,
};

/** Metres per second. */
const BUMP = 5;
const SECOND_PERSON: Record<string, string> = { was: 'were', has: 'have', is: 'are' };

function crossing(names: Names, from = '', to = ''): string {
  const [left, entered] = [from, to].map((frame) => frame.startsWith('i:') && names.entity(frame.slice(2)));
  if (entered) return `went aboard ${entered}`;
  if (left) return `left ${left}`;
  if (to.startsWith('sf:') || from.startsWith('sf:')) return '';
  return `passed from the sphere of ${names.frame(from)} to that of ${names.frame(to)}`;
}

/** What the event's entity did. It is empty for what is not worth a line. */
function deed(names: Names, event: WorldEvent): string {
  const other = names.isReader(event.other) ? 'you' : names.entity(event.other);
  const others = other === 'you' ? 'your' : `${other}'s`;
  const part = words(event.part ?? '');
  const pace = speed(event.speed ?? 0);
  const burn = speed(length(event.delta_v ?? [0, 0, 0]));
  const why = () => explain(event, (id) => names.entity(id));
  switch (event.event) {
    case 'burn':
      return `made a burn of ${burn}`;
    case 'burn_started':
      return `began a burn of ${burn}`;
    case 'maneuver_failed':
      return `missed a burn. ${why()}`;
    case 'arrived':
      return `${ARRIVALS[event.mode ?? '']?.(other) ?? 'arrived'}, by autopilot`;
    case 'autopilot_failed':
      return `is off autopilot. ${why()}`;
    case 'frame_changed':
      return crossing(names, event.from, event.to);
    case 'teleported':
      return `was moved to ${event.to?.startsWith('i:') ? names.entity(event.to.slice(2)) : names.frame(event.to ?? '')}`;
    case 'landed':
      return `landed${event.other ? ` on ${other}` : ''} at ${pace}`;
    case 'collision':
      return `struck ${event.other ? other : 'the ground'} at ${pace}`;
    case 'destroyed':
      return 'was destroyed';
    case 'lifted_off':
      return 'lifted off';
    case 'docked':
      return `docked with ${other}`;
    case 'undocked':
      return `undocked from ${other}`;
    case 'sat_down':
      return `sat down in ${other}`;
    case 'stood_up':
      return 'stood up';
    case 'picked_up':
      return `picked up ${other}`;
    case 'dropped':
      return `let go of ${other}`;
    case 'door_opened':
      return `opened its ${part}`;
    case 'door_closed':
      return `closed its ${part}`;
    case 'part_arrived':
      return `moved its ${part} to “${words(event.stop ?? '')}”`;
    case 'part_blocked':
      return `has something in the way of its ${part}`;
    case 'hit':
      return event.entity ? `was hit by ${event.other ? `${others} ${words(event.weapon ?? '')}` : 'a shot'}` : '';
    default:
      return '';
  }
}

/** It gives no speed: someone who is thrown from a wreck lands at one of their own, which would seem to belie the crash's. */
function ownCollision(names: Names, { entity, other, speed: pace = 0 }: WorldEvent): string {
  const struck = names.isReader(entity) ? other : entity;
  return `You ${pace < BUMP ? 'bumped into' : 'struck'} ${struck ? names.entity(struck) : 'the ground'}.`;
}

/** A sentence, or nothing for an event that a player need not read of. */
export function narrate(names: Names, event: WorldEvent): string | undefined {
  if (event.event === 'player_joined') return `${names.player(event.account ?? '')} joined.`;
  if (event.event === 'player_left') return `${names.player(event.account ?? '')} left.`;
  if (event.event === 'script_failed') return asSentence(`the game's script failed: ${event.message}`);
  if (event.event === 'command_failed') return asSentence(`the world's timed ${event.method} failed: ${event.message}`);
  const isReader = names.isReader(event.entity);
  if (event.event === 'collision' && (isReader || names.isReader(event.other))) return ownCollision(names, event);
  if (event.event === 'destroyed' && isReader) return 'You died.';
  const done = deed(names, event).replace(/^\w+/, (verb) => (isReader ? (SECOND_PERSON[verb] ?? verb) : verb));
  // Only an article takes the capital: a name stays as it was written.
  const who = isReader ? 'You' : names.entity(event.entity).replace(/^(the|an?|your|something)\b(?= |$)/, capitalised);
  return done ? `${who} ${done}${/[.?]$/.test(done) ? '' : '.'}` : undefined;
}
