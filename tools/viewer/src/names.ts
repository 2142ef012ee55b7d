// What a sentence calls an entity, a player or a frame.
import type { Client, EntityFacts } from 'epicycle-client';
import { words } from './format.js';
import type { Names } from './narration.js';
import { playerName } from './roster.js';
import { entityName, frameName } from './whereabouts.js';

function phrase(facts: EntityFacts, account: string): string {
  if (facts.character && (facts.name ?? facts.owner)) return entityName(facts);
  if (facts.name === null && facts.owner)
    return `${facts.owner === account ? 'your' : `${playerName(facts.owner)}'s`} ${words(facts.class)}`;
  if (facts.name === null) return `${/^[aeiou]/i.test(facts.class) ? 'an' : 'a'} ${words(facts.class)}`;
  return /^\p{Ll}+$/u.test(facts.name) ? `the ${facts.name}` : facts.name;
}

/** `recall` has the facts of an entity that is in view, or was until just now. */
export function namesFor(client: Client, recall: (id: string) => EntityFacts | undefined): Names {
  return {
    entity(id = '') {
      const facts = recall(id);
      return facts ? phrase(facts, client.welcome.account) : 'something';
    },
    isReader(id = '') {
      const facts = recall(id);
      return !!facts?.character && facts.name === null && facts.owner === client.welcome.account;
    },
    player: playerName,
    frame: (id) =>
      frameName(client.replica, id)
        .replace(/^(Sun|Moon|universe)$/, 'the $1')
        .replace(/^[a-z]+:.*/, 'a place with no name'),
  };
}
