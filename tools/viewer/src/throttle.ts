// How hard an entity's engines are running. A replica has no controls, so it is worked out from how the entity moves.
import { add, clamp, combine, conjugate, dot, length, rotate, scale, subtract, unit, ZERO } from 'epicycle-client';
import type { BodyDefinition, EntityState, Moment, Sample, Vec3 } from 'epicycle-client';
import { densityAt, windAt } from './air.js';

/** Seconds between the two samples: enough to drown their rounding, and not so long that gravity turns much. */
const SHORTEST_SPAN = 0.15;
const LONGEST_SPAN = 30;
/** By this share, the drag that is worked out here may be off. */
const DRAG_DOUBT = 0.1;

function samplesOf({ replica, tick }: Moment, id: string): [Sample, Sample] | undefined {
  const all = replica.entities.get(id)?.samples ?? [];
  const late = all.find((sample) => sample.tick >= tick) ?? all.at(-1);
  if (!late) return undefined;
  const before = all.filter((sample) => sample.frame === late.frame && sample.tick < late.tick);
  const early =
    before.filter((sample) => late.tick - sample.tick >= SHORTEST_SPAN * replica.tickHz).at(-1) ?? before[0];
  return early && late.tick - early.tick < LONGEST_SPAN * replica.tickHz ? [early, late] : undefined;
}

/** Shares of its class's greatest thrust along its own axes, each from -1 to 1. */
export function throttleOf(moment: Moment, entity: EntityState, body: BodyDefinition | undefined): Vec3 {
  const { thrust, mass = 0, propellant = 0, drag_area = 0 } = entity.class ?? {};
  const samples = entity.motion === 'flying' ? samplesOf(moment, entity.facts.id) : undefined;
  if (!samples || !thrust) return ZERO;
  const [early, late] = samples;
  const position = combine(early.pose.position, 0.5, late.pose.position, 0.5);
  const gravity = scale(
    unit(position),
    -(moment.replica.frames.get(late.frame)?.gm ?? 0) / (dot(position, position) || 1),
  );
  const change = scale(
    subtract(late.pose.velocity, early.pose.velocity),
    moment.replica.tickHz / (late.tick - early.tick),
  );
  const felt = subtract(change, gravity);

  // Nor does a replica know how full the tanks are, so the air is given as much of the slowing as it could explain.
  const dry = mass + (entity.facts.extra_mass ?? 0);
  const airflow = subtract(combine(early.pose.velocity, 0.5, late.pose.velocity, 0.5), windAt(body, position));
  const drag = 0.5 * densityAt(body, position) * drag_area * length(airflow) ** 2;
  const [least, most] = [((1 - DRAG_DOUBT) * drag) / (dry + propellant), ((1 + DRAG_DOUBT) * drag) / dry];
  const powered = add(felt, scale(unit(airflow), clamp(-dot(felt, unit(airflow)), least, most)));

  const force = rotate(conjugate(late.pose.orientation), scale(powered, dry + propellant));
  const share = (axis: 0 | 1 | 2) => (thrust[axis] > 0 ? clamp(force[axis] / thrust[axis], -1, 1) : 0);
  return [share(0), share(1), share(2)];
}
