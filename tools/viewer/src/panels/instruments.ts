// What a pilot or a spacewalker steers by: attitude, speeds, throttle, a target's range, and warnings.
import { dot, length, unit, ZERO } from 'epicycle-client';
import type { EntityState, Moment } from 'epicycle-client';
import { metres, number, speed } from '../format.js';
import type { Readings } from '../readings.js';
import type { Session } from '../session.js';
import { motionOf } from '../target.js';
import type { Telemetry } from '../telemetry.js';
import { entityName } from '../whereabouts.js';
import { byId, setText, showFacts } from './dom.js';

type Fact = [name: string, value: string];

const PIXELS_A_DEGREE = 1;

const signedSpeed = (value: number): string => `${value <= -0.05 ? '−' : '+'}${speed(Math.abs(value))}`;

export function showInstruments(session: Session, telemetry: Telemetry, moment: Moment): void {
  const craft = session.view === 'person' ? session.craft(moment) : undefined;
  const isAloft = craft?.motion === 'flying' || craft?.motion === 'coasting';
  byId('instruments').hidden = !isAloft;
  if (!isAloft) return;
  const readings = telemetry.readings(moment, craft);
  const { thrust = ZERO } = telemetry.controls;
  const autopilot = telemetry.record?.autopilot;
  showHorizon(readings);
  showFacts(byId('gauges'), [
    ...(readings ? motionFacts(readings) : []),
    ['Throttle', `${number(100 * Math.max(...thrust.map(Math.abs)))}%`],
    ...targetFacts(moment, craft, moment.entity(telemetry.target ?? '')),
  ]);
  setText(byId('autopilot-state'), autopilot ? `Autopilot: ${autopilot.mode}, ${telemetry.autopilotStep(moment)}` : '');
  setText(byId('warning'), readings ? orbitWarning(craft, readings) : '');
}

function showHorizon(readings: Readings | undefined): void {
  byId('attitude').toggleAttribute('hidden', !readings);
  if (!readings) return;
  const { pitchDeg, bankDeg } = readings;
  byId('horizon').style.transform = `rotate(${-bankDeg}deg) translateY(${pitchDeg * PIXELS_A_DEGREE}px)`;
}

function motionFacts({ pitchDeg, bankDeg, verticalSpeed, groundSpeed }: Readings): Fact[] {
  return [
    ['Pitch, bank', `${number(pitchDeg)}°, ${number(bankDeg)}°`],
    ['Vertical', signedSpeed(verticalSpeed)],
    ['Ground', speed(groundSpeed)],
  ];
}

function targetFacts(moment: Moment, craft: EntityState, target: EntityState | undefined): Fact[] {
  const seen = target && motionOf(moment, craft, target);
  if (!seen) return [];
  return [
    [entityName(target.facts), metres(length(seen.position))],
    ['Closing', signedSpeed(-dot(seen.velocity, unit(seen.position)))],
    ['Relative', speed(length(seen.velocity))],
  ];
}

/** A ship that is hovering or climbing is on no orbit, and needs no telling that it would fall. */
function orbitWarning({ motion }: EntityState, readings: Readings): string {
  const { conic, body } = readings;
  const lowest = conic.periapsis - body.radius;
  if (readings.isLeaving || lowest >= body.air || (motion !== 'coasting' && lowest < 0)) return '';
  return lowest < 0 ? 'This path meets the ground' : `This orbit dips into the air, to ${metres(lowest)}`;
}
