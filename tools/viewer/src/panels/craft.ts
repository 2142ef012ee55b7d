// The map's card for the selected entity.
import type { Moment } from 'epicycle-client';
import type { Session } from '../session.js';
import type { Telemetry } from '../telemetry.js';
import { entityName } from '../whereabouts.js';
import { byId, setText } from './dom.js';
import { Maneuvers } from './maneuvers.js';
import { Planner } from './planner.js';

export class CraftCard {
  private readonly maneuvers: Maneuvers;
  private readonly planner: Planner;

  constructor(
    private readonly session: Session,
    telemetry: Telemetry,
  ) {
    this.maneuvers = new Maneuvers(session, telemetry);
    this.planner = new Planner(session, telemetry);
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
      [craft.facts.class, craft.motion, owner && `owned by ${owner}`].filter(Boolean).join(' · '),
    );
    setText(byId('craft-data'), data === undefined ? '' : JSON.stringify(data));
    // A player may watch only from what they command.
    byId('ride').hidden = this.session.client.welcome.role === 'player' && !this.session.mayCommand(moment, subject);
    byId('commands').hidden = !mayCommand || !isAloft;
    this.maneuvers.show(moment, craft.facts.id, mayCommand);
    this.planner.show(craft.facts.id);
  }
}
