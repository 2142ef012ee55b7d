// Where a hull's moving parts are. The server sends only the start of each move, and the rest follows from the class.
import { clamp, combine, fromEuler, normalize, slerp, ZERO } from './math.js';
import { ORIGIN } from './pose.js';
import type { Pose } from './pose.js';
import type { EntityFacts, Part, PartStatus, Placed } from './records.js';

/** Statuses that are kept for each part. */
const KEPT_STATUSES = 3;

/** The params of `replica.parts`. */
export interface PartsNotice {
  id: string;
  tick: number;
  parts: number[][];
}

/** The pose that a collider, a stop or a zone gives, by either way of writing a rotation. */
export function poseOf({ position = ZERO, rotation_deg = ZERO, orientation }: Placed): Pose {
  return { ...ORIGIN, position, orientation: orientation ? normalize(orientation) : fromEuler(rotation_deg) };
}

/** A part's pose in its hull's axes, without velocities. `tick` may have a fraction. */
export function partPose(part: Part, { parts }: Pick<EntityFacts, 'parts'>, tick: number): Pose {
  let status = parts?.find(({ name }) => name === part.name);
  while (status?.before && tick < (status.since ?? 0)) status = status.before;
  const end = poseOf(part.stops.find(({ name }) => name === status?.stop) ?? part.stops[0] ?? {});
  if (!status?.from || status.state === 'at_stop') return end;
  const start = poseOf(status.from);
  if (status.state !== 'moving') return start;
  const share = status.ticks ? clamp((tick - (status.since ?? 0)) / status.ticks, 0, 1) : 1;
  return {
    ...ORIGIN,
    position: combine(start.position, 1 - share, end.position, share),
    orientation: slerp(start.orientation, end.orientation, share),
  };
}

function statusOf(part: Part, [, stop = 0, since, ticks, ...start]: number[], tick: number): PartStatus {
  const names = { name: part.name, stop: part.stops[stop]?.name ?? '' };
  if (since === undefined) return { ...names, state: 'at_stop', since: tick };
  const [px = 0, py = 0, pz = 0, w = 1, x = 0, y = 0, z = 0] = start;
  const placed: Placed =
    start.length > 1 ? { position: [px, py, pz], orientation: { w, x, y, z } } : { ...part.stops[px] };
  const { position, orientation } = poseOf(placed);
  return { ...names, state: ticks ? 'moving' : 'blocked', from: { position, orientation }, since, ticks };
}

function trimmed(status: PartStatus | undefined, depth: number): PartStatus | undefined {
  return status && depth > 0 ? { ...status, before: trimmed(status.before, depth - 1) } : undefined;
}

/** The statuses of a hull's parts after a notice. */
export function updatedParts(parts: Part[], known: PartStatus[], notice: PartsNotice): PartStatus[] {
  const statuses = new Map(known.map((status) => [status.name, status]));
  for (const record of notice.parts) {
    const part = parts[record[0] ?? -1];
    if (!part) continue;
    const before = trimmed(statuses.get(part.name), KEPT_STATUSES - 1);
    statuses.set(part.name, { ...statusOf(part, record, notice.tick), before });
  }
  return [...statuses.values()];
}
