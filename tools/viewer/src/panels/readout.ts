// The frame chain, with the subject's speed in every frame of it, and then its altitude and orbit.
import { length } from 'epicycle-client';
import type { EntityState, FrameKind, Moment } from 'epicycle-client';
import { Conic } from '../conic.js';
import { coordinates, duration, metres, number, speed } from '../format.js';
import type { Session } from '../session.js';
import type { Telemetry } from '../telemetry.js';
import { centreOf, entityName, frameName, outermost } from '../whereabouts.js';
import { byId, element, redraw, setText, showFacts } from './dom.js';

const KINDS: Record<FrameKind, string> = {
  universe: 'root',
  sector: 'sector',
  system: 'system',
  body: 'inertial',
  body_fixed: 'turning',
  surface: 'surface',
  interior: 'aboard',
};

export function speedIn(moment: Moment, entity: EntityState, frame: string | undefined): string {
  const pose = frame === undefined ? undefined : moment.reframe(entity, frame);
  return pose ? speed(length(pose.velocity)) : '–';
}

export function showReadout(session: Session, telemetry: Telemetry, moment: Moment): void {
  const subject = session.subject(moment);
  byId('readout').hidden = !subject;
  if (!subject) return;
  const chain = moment.chain(subject.frame);
  setText(byId('subject'), subject.facts.id === session.own ? 'You' : entityName(subject.facts));
  setText(byId('motion'), subject.motion);
  setText(byId('local-speed'), speedIn(moment, subject, subject.frame));
  setText(byId('system-speed'), speedIn(moment, subject, chain[1]));
  showChain(moment, subject, chain);
  showFacts(byId('flight'), [
    ['Position', coordinates(subject.pose.position)],
    ...flightFacts(telemetry, moment, outermost(moment, subject)),
  ]);
}

function showChain(moment: Moment, subject: EntityState, chain: string[]): void {
  const list = byId('chain');
  const names = chain.map((id) => frameName(moment.replica, id));
  redraw(list, [chain, names], () =>
    chain.map((id, depth) => {
      const kind = KINDS[moment.replica.frames.get(id)?.kind ?? 'interior'];
      return Object.assign(
        element('li', '', element('b', '', names[depth] ?? id), element('small', '', kind), element('output')),
        { title: id },
      );
    }),
  );
  list.querySelectorAll('output').forEach((output, depth) => setText(output, speedIn(moment, subject, chain[depth])));
}

function flightFacts(telemetry: Telemetry, moment: Moment, craft: EntityState): [string, string][] {
  const facts: [string, string][] = [];
  const altitude = telemetry.altitude(moment, craft);
  const { gm, radius = 0 } = centreOf(moment, craft.frame) ?? {};
  const underfoot = craft.class?.gear?.[1] ?? 0;
  if (altitude !== undefined) facts.push(['Altitude', metres(Math.max(altitude - underfoot, 0))]);
  if (gm && (craft.motion === 'coasting' || craft.motion === 'flying')) {
    const { periapsis, apoapsis, period, inclinationDeg } = new Conic(craft.pose.position, craft.pose.velocity, gm);
    const top = Number.isFinite(apoapsis) ? metres(apoapsis - radius) : 'escape';
    facts.push(['Orbit', periapsis > radius ? `${metres(periapsis - radius)} × ${top}` : `suborbital, to ${top}`]);
    if (periapsis > radius) facts.push(['Inclination', `${number(inclinationDeg, 1)}°`]);
    if (periapsis > radius && Number.isFinite(period)) facts.push(['Period', duration(period)]);
  }
  const propellant = telemetry.record?.propellant;
  return propellant === undefined ? facts : [...facts, ['Propellant', `${number(propellant)} kg`]];
}
