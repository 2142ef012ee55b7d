// What a pilot or a spacewalker steers by: attitude, speeds, throttle, a target's range, and warnings.
import { clamp, DEGREE, dot, length, rotate, scale, subtract, unit, ZERO } from 'epicycle-client';
import type { EntityState, Moment, Pose, Vec3 } from 'epicycle-client';
import { Conic } from '../conic.js';
import { metres, number, speed, words } from '../format.js';
import type { Session } from '../session.js';
import type { Telemetry } from '../telemetry.js';
import { centreOf, entityName, isHull, nearest, outermost, separation } from '../whereabouts.js';
import { byId, setText, showFacts } from './dom.js';

type Fact = [name: string, value: string];

/** Metres within which the nearest hull stands in for a target that nobody has set. */
const TARGET_RANGE = 50e3;
/** In kg/m^3: where the air ends, on a body that gives no ceiling. */
const THINNEST_AIR = 1e-7;
const PIXELS_A_DEGREE = 1;

const signedSpeed = (value: number): string => `${value <= -0.05 ? '−' : '+'}${speed(Math.abs(value))}`;

export function showInstruments(session: Session, telemetry: Telemetry, moment: Moment): void {
  const craft = session.view === 'person' ? session.craft(moment) : undefined;
  const body = craft && centreOf(moment, craft.frame);
  const pose = craft && body && moment.reframe(craft, body.id);
  const isAloft = craft?.motion === 'flying' || craft?.motion === 'coasting';
  byId('instruments').hidden = !pose || !isAloft;
  if (!craft || !pose || !isAloft) return;
  const up = unit(pose.position);
  showFacts(byId('gauges'), [
    ...showAttitude(pose, up),
    ['Vertical', signedSpeed(dot(pose.velocity, up))],
    ...groundSpeed(telemetry, body.id),
    ['Throttle', `${number(100 * Math.max(...(telemetry.record?.controls?.thrust ?? ZERO).map(Math.abs)))}%`],
    ...targetFacts(telemetry, moment, craft),
  ]);
  const autopilot = telemetry.record?.autopilot;
  setText(byId('autopilot-state'), autopilot ? `Autopilot: ${autopilot.mode}, ${words(autopilot.stage)}` : '');
  setText(byId('warning'), craft.motion === 'coasting' ? orbitWarning(session, moment, craft) : '');
}

/** Pitch is the nose's angle over the horizon, and bank is positive with the right side down. */
function showAttitude({ orientation }: Pose, up: Vec3): Fact[] {
  const rise = (axis: Vec3) => dot(rotate(orientation, axis), up);
  const pitch = Math.asin(clamp(rise([0, 0, -1]), -1, 1)) / DEGREE;
  const bank = Math.atan2(-rise([1, 0, 0]), rise([0, 1, 0])) / DEGREE;
  byId('horizon').style.transform = `rotate(${-bank}deg) translateY(${pitch * PIXELS_A_DEGREE}px)`;
  return [['Pitch, bank', `${number(pitch)}°, ${number(bank)}°`]];
}

function groundSpeed({ ground }: Telemetry, body: string): Fact[] {
  if (ground?.body !== body) return [];
  const up = unit(ground.craft.position);
  return [['Ground', speed(length(subtract(ground.craft.velocity, scale(up, dot(ground.craft.velocity, up)))))]];
}

function targetFacts({ record }: Telemetry, moment: Moment, craft: EntityState): Fact[] {
  const others = moment
    .entities()
    .filter((other) => other !== craft && isHull(other) && outermost(moment, other) === other);
  const target =
    moment.entity(record?.autopilot?.target ?? record?.controls?.target ?? '') ??
    nearest(others, (other) => separation(moment, craft, other), TARGET_RANGE);
  const seen = target && moment.reframe(target, craft.frame);
  if (!target || !seen) return [];
  const offset = subtract(seen.position, craft.pose.position);
  return [
    [entityName(target.facts), metres(length(offset))],
    ['Closing', signedSpeed(dot(subtract(craft.pose.velocity, seen.velocity), unit(offset)))],
  ];
}

function orbitWarning(session: Session, moment: Moment, { frame, pose }: EntityState): string {
  const { gm, radius } = moment.replica.frames.get(frame) ?? {};
  if (!gm || radius === undefined) return '';
  const { periapsis, apoapsis } = new Conic(pose.position, pose.velocity, gm);
  const isLeaving = !Number.isFinite(apoapsis) && dot(pose.position, pose.velocity) > 0;
  const air = session.bodyDefinition(frame)?.atmosphere;
  const ceiling = air ? air.ceiling || air.scale_height * Math.log(air.density / THINNEST_AIR) : 0;
  if (isLeaving || periapsis >= radius + ceiling) return '';
  return periapsis < radius
    ? 'This path meets the ground'
    : `This orbit dips into the air, to ${metres(periapsis - radius)}`;
}
