// How much of which sphere the map must show, for a ship and its path to be in view.
import { dot, length } from 'epicycle-client';
import type { EntityState, Moment, Segment, Vec3 } from 'epicycle-client';
import { Conic } from '../conic.js';
import { centreOf, outermost } from '../whereabouts.js';

/** A ball around a frame's origin, and the state in that frame which the camera should be turned by. */
export interface Extent {
  frame: string;
  radius: number;
  position: Vec3;
  /** Left out for what is on no orbit. */
  velocity?: Vec3;
}

/** In radii of the body: the least that is shown, which leaves room for a label. */
const LEAST = 1.15;

/** The farthest from its centre that a segment goes. */
function reachOf(segment: Segment, gm = 0): number {
  const { position, velocity, end_position, end_velocity } = segment;
  const ends = Math.max(length(position), length(end_position));
  const { apoapsis, period } = new Conic(position, velocity, gm);
  if (!gm || !Number.isFinite(apoapsis)) return ends;
  const [rises, endsRising] = [dot(position, velocity) > 0, dot(end_position, end_velocity) > 0];
  const isLong = segment.end === 'settled' || segment.end_time - segment.start_time > period / 2;
  // One that ends going the way that it began has passed both apsides, or neither.
  const topsOut = rises === endsRising ? isLong : rises || segment.end_time - segment.start_time >= period;
  return topsOut || segment.end === 'settled' ? apoapsis : ends;
}

/** What is planned: as far as the leg after the last burn. Where a ship drifts after that could be the whole system. */
function plannedPart(moment: Moment, path: Segment[], home: string): Segment[] {
  const ahead = path.filter(({ end, end_time }) => end_time > moment.time || end === 'settled');
  const planned = ahead.slice(0, ahead.map(({ end }) => end).lastIndexOf('burn') + 2);
  return planned[0]?.frame === home ? planned : [];
}

export function extentOf(moment: Moment, entity: EntityState, path: Segment[]): Extent | undefined {
  const craft = outermost(moment, entity);
  const home = centreOf(moment, craft.frame);
  const pose = home && moment.reframe(craft, home.id);
  if (!pose) return undefined;
  const segments = plannedPart(moment, path, home.id);
  const chains = segments.map(({ frame }) => moment.chain(frame));
  const shared = moment.chain(home.id).filter((id) => chains.every((chain) => chain.includes(id)));
  // A path that leaves the system is shown as far as the system goes.
  const body = moment.replica.frames.get(shared.length > 1 ? (shared.at(-1) ?? '') : home.id) ?? home;
  const own = segments.filter(({ frame }) => frame === body.id);
  const { position, velocity } = moment.reframe(craft, body.id) ?? pose;
  const isCoasting = craft.motion === 'coasting';
  const { apoapsis } = new Conic(position, velocity, body.gm ?? 0);
  const unplanned = isCoasting && own.length === 0 && Number.isFinite(apoapsis) ? apoapsis : 0;
  const reach = Math.max(unplanned, ...own.map((segment) => reachOf(segment, body.gm)));
  const radius = Math.max(Math.min(reach, body.sphere ?? Infinity), length(position), LEAST * (body.radius ?? 0));
  return { frame: body.id, radius, position, velocity: isCoasting ? velocity : undefined };
}
