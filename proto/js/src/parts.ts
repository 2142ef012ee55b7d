// Where a hull's moving parts are. The server sends only the start of each move, and the rest follows from the class.
import { clamp, combine, fromEuler, normalize, slerp, ZERO } from './math.js';
import { ORIGIN } from './pose.js';
import type { Pose } from './pose.js';
import type { EntityFacts, Part, Placed } from './records.js';

/** The pose that a collider, a stop or a zone gives, by either way of writing a rotation. */
export function poseOf({ position = ZERO, rotation_deg = ZERO, orientation }: Placed): Pose {
  return { ...ORIGIN, position, orientation: orientation ? normalize(orientation) : fromEuler(rotation_deg) };
}

/** A part's pose in its hull's axes, without velocities. `tick` may have a fraction. */
export function partPose(part: Part, { parts }: Pick<EntityFacts, 'parts'>, tick: number): Pose {
  const status = parts?.find(({ name }) => name === part.name);
  const end = poseOf(part.stops.find(({ name }) => name === status?.stop) ?? part.stops[0] ?? {});
  if (!status?.from || status.state === 'at_stop') return end;
  const start = poseOf(status.from);
  if (status.state === 'blocked') return start;
  const share = status.ticks ? clamp((tick - (status.since ?? 0)) / status.ticks, 0, 1) : 1;
  return {
    ...ORIGIN,
    position: combine(start.position, 1 - share, end.position, share),
    orientation: slerp(start.orientation, end.orientation, share),
  };
}
