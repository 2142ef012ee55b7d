// Questions about a moment that several parts of the viewer ask.
import { length, ORIGIN } from 'epicycle-client';
import type { EntityFacts, EntityState, Moment, Place, Replica, ReplicaFrame, Vec3 } from 'epicycle-client';
import { playerName } from './roster.js';

export const originOf = (frame: string): Place => ({ frame, pose: ORIGIN });
export const pointIn = (frame: string, position: Vec3): Place => ({ frame, pose: { ...ORIGIN, position } });
export const isHull = (entity: EntityState): boolean => ['hull', 'structure'].includes(entity.class?.kind ?? 'hull');
export const isInertial = (frame: string): boolean => /^[bsu]:/.test(frame);

export function entityName(facts: EntityFacts): string {
  return facts.name ?? (facts.character && facts.owner ? playerName(facts.owner) : `${facts.class} ${facts.id}`);
}

/** The name that the server also takes, where the frame has one. */
export function frameName(replica: Replica, id: string): string {
  const frame = replica.frames.get(id);
  if (id.startsWith('i:')) {
    const holder = replica.entities.get(id.slice(2));
    return holder ? `${entityName(holder.facts)}/interior` : id;
  }
  if (id.startsWith('sf:')) return 'the ground';
  return frame?.name === undefined ? id : frame.kind === 'body_fixed' ? `${frame.name}/fixed` : frame.name;
}

/** Every star, planet and moon that the replica knows. */
export function bodiesOf({ replica }: Moment): ReplicaFrame[] {
  return [...replica.frames.values()].filter(({ kind }) => kind === 'system' || kind === 'body');
}

/** The innermost inertial frame around a frame: that of the body which pulls on whatever is there. */
export function centreOf(moment: Moment, frame: string): ReplicaFrame | undefined {
  return moment.replica.frames.get(moment.chain(frame).filter(isInertial).at(-1) ?? '');
}

export function hullAround(moment: Moment, entity: EntityState): EntityState | undefined {
  return entity.frame.startsWith('i:') ? moment.entity(entity.frame.slice(2)) : undefined;
}

/** In open space, or in a cabin that has no gravity. */
export function isWeightless(moment: Moment, entity: EntityState): boolean {
  const { gravity, spun } = hullAround(moment, entity)?.class?.interior ?? {};
  return isInertial(entity.frame) || (!spun && gravity !== undefined && length(gravity) === 0);
}

/** The entity itself, or the hull that it is aboard, however deep. */
export function outermost(moment: Moment, entity: EntityState): EntityState {
  const interior = moment.chain(entity.frame).find((id) => id.startsWith('i:'));
  return moment.entity(interior?.slice(2) ?? '') ?? entity;
}

/** The hull that an entity flies: itself, or the one whose pilot's seat it has. */
export function helmOf(moment: Moment, entity: EntityState): EntityState | undefined {
  if (isHull(entity)) return entity;
  const hull = hullAround(moment, entity);
  const seat = hull?.class?.interior?.seats?.find(({ name }) => name === entity.facts.character?.seat);
  return seat?.pilot ? hull : undefined;
}

export function separation(moment: Moment, from: Place, to: Place): number {
  const seen = moment.fromCamera(from, to);
  return seen ? length(seen.position) : Infinity;
}

/** The item with the least `measure`, if any is under `limit`. */
export function nearest<Item>(
  items: Iterable<Item>,
  measure: (item: Item) => number,
  limit = Infinity,
): Item | undefined {
  let best: Item | undefined;
  for (const item of items) {
    const value = measure(item);
    if (value < limit) [best, limit] = [item, value];
  }
  return best;
}
