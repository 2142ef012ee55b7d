// The labels of the first-person view: people nearby, and ships farther off.
import { add, length, rotate } from 'epicycle-client';
import type { EntityState, Moment, Place } from 'epicycle-client';
import { metres } from '../format.js';
import { isAway } from '../roster.js';
import { entityName, isHull } from '../whereabouts.js';
import type { Label } from './labels.js';
import type { Pen } from './pen.js';

const PERSON_RANGE = 150;
const HULL_RANGE = 100e3;

export function nameTags(moment: Moment, camera: Place, pen: Pen, eyes: EntityState): Label[] {
  const around = moment.chain(eyes.frame);
  return moment.entities().flatMap((entity): Label[] => {
    const { facts } = entity;
    const seen = moment.fromCamera(camera, entity);
    if (!seen || !entity.class || entity === eyes || around.includes(`i:${facts.id}`)) return [];
    const range = length(seen.position);
    const isNamed = facts.character
      ? range < PERSON_RANGE
      : isHull(entity) && range < HULL_RANGE && range > 4 * length(entity.class.size);
    const overhead = add(
      seen.position,
      rotate(seen.orientation, [0, facts.character ? 0.62 * entity.class.size[1] : 0, 0]),
    );
    const at = isNamed ? pen.locate(overhead) : undefined;
    const look = facts.character
      ? { kind: 'person' as const, note: isAway(facts) ? 'away' : '' }
      : { kind: 'entity' as const, note: metres(range) };
    return at ? [{ key: facts.id, text: entityName(facts), colour: '#ffffff', at, ...look }] : [];
  });
}
