// The marker that leads a pilot to their target, and a spacewalker back to the door of their ship.
import { length } from 'epicycle-client';
import type { EntityState, Moment, Place } from 'epicycle-client';
import { metres, words } from '../format.js';
import { entranceOf, motionOf } from '../target.js';
import { entityName, helmOf, isInertial } from '../whereabouts.js';
import type { Label } from './labels.js';
import type { Pen } from './pen.js';

export function pointerTo(
  moment: Moment,
  camera: Place,
  pen: Pen,
  eyes: EntityState,
  ship: EntityState | undefined,
): Label | undefined {
  const helm = helmOf(moment, eyes);
  if (!ship || !isInertial((helm ?? eyes).frame)) return undefined;
  const { place, door } = helm ? { place: ship, door: undefined } : entranceOf(moment, eyes, ship);
  const point = moment.fromCamera(camera, place)?.position;
  // A pilot's is the range that the instruments give, which under warp is far truer than the picture's.
  const range = (helm ? motionOf(moment, helm, ship) : moment.fromCamera(eyes, place))?.position;
  if (!point || !range) return undefined;
  const text = door ? `${entityName(ship.facts)}: ${words(door)}` : entityName(ship.facts);
  return {
    key: ship.facts.id,
    text,
    note: metres(length(range)),
    kind: 'pointer',
    colour: '#ffb454',
    ...pen.toward(point),
  };
}
