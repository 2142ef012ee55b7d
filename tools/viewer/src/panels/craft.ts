// The map's card for the selected entity.
import type { Moment } from 'epicycle-client';
import { isAway, playerName } from '../roster.js';
import type { Session } from '../session.js';
import type { Telemetry } from '../telemetry.js';
import { bodiesOf, entityName, isHull } from '../whereabouts.js';
import { Autopilot } from './autopilot.js';
import { byId, field, setText } from './dom.js';
import { Maneuvers } from './maneuvers.js';
import { Planner } from './planner.js';

const MAX_SUGGESTIONS = 200;

function suggestTargets(moment: Moment): void {
  const ships = moment
    .entities()
    .filter(isHull)
    .map(({ facts }) => facts.name ?? facts.id);
  const names = [...bodiesOf(moment).map(({ name, id }) => name ?? id), ...ships].slice(0, MAX_SUGGESTIONS);
  byId('targets').replaceChildren(...names.map((name) => new Option(name)));
}

export class CraftCard {
  private readonly autopilot: Autopilot;
  private readonly maneuvers: Maneuvers;
  private readonly planner: Planner;

  constructor(
    private readonly session: Session,
    private readonly telemetry: Telemetry,
  ) {
    this.autopilot = new Autopilot(session, telemetry);
    this.maneuvers = new Maneuvers(session, telemetry);
    this.planner = new Planner(session, telemetry);
    for (const input of document.querySelectorAll<HTMLInputElement>('[list=targets]'))
      input.onfocus = () => suggestTargets(session.moment());
    field(byId<HTMLFormElement>('burn'), 'body').onfocus = () =>
      byId('bodies').replaceChildren(...bodiesOf(session.moment()).map(({ name, id }) => new Option(name ?? id)));
    byId('ride').onclick = () => void session.attempt(session.lookFrom(session.selected));
  }

  show(moment: Moment): void {
    const [subject, craft] = [this.session.subject(moment), this.session.craft(moment)];
    byId('craft').hidden = !craft;
    if (!subject || !craft) return;
    const { data, owner } = craft.facts;
    const isAloft = craft.motion === 'coasting' || craft.motion === 'flying';
    const mayCommand = this.session.mayCommand(moment, craft);
    setText(byId('craft-name'), entityName(craft.facts));
    setText(
      byId('craft-note'),
      [craft.facts.class, craft.motion, owner && `owned by ${playerName(owner)}`, isAway(subject.facts) && 'away']
        .filter(Boolean)
        .join(' · '),
    );
    setText(byId('craft-data'), data === undefined ? '' : JSON.stringify(data));
    // A player may watch only from what they command.
    byId('ride').hidden = this.session.client.welcome.role === 'player' && !this.session.mayCommand(moment, subject);
    byId('commands').hidden = !mayCommand || (!isHull(craft) && !isAloft);
    byId('burns').hidden = byId('planners').hidden = !isAloft || !this.session.may('maneuver.add');
    byId('autopilot').closest('details')?.toggleAttribute('hidden', !this.session.may('autopilot.set'));
    this.autopilot.show(craft.facts.id);
    this.maneuvers.show(moment, craft.facts.id, mayCommand);
    this.planner.show(moment, craft);
    const isOpen = (id: string) => !byId('commands').hidden && !byId(id).hidden && byId<HTMLDetailsElement>(id).open;
    this.telemetry.propose(
      isOpen('burns') ? this.maneuvers.proposal : isOpen('planners') ? this.planner.proposal : undefined,
    );
  }
}
