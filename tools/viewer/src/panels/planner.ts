// The form for the server's planners. A plan is shown first, and queued only when asked.
import type { Plan } from 'epicycle-client';
import { duration, metres, speed } from '../format.js';
import type { Session } from '../session.js';
import type { Telemetry } from '../telemetry.js';
import { bodiesOf, isHull } from '../whereabouts.js';
import { byId, field, setText, showRowsFor } from './dom.js';

const MAX_SUGGESTIONS = 200;

export class Planner {
  private readonly form = byId<HTMLFormElement>('plan');
  private plan?: Plan;
  private craft = '';

  constructor(
    private readonly session: Session,
    private readonly telemetry: Telemetry,
  ) {
    this.form.oninput = () => this.offer(undefined);
    this.form.onsubmit = (event) => {
      event.preventDefault();
      void this.ask().then((plan) => this.offer(plan));
    };
    field(this.form, 'aim').onfocus = () => this.suggestTargets();
    byId('plan-queue').onclick = () => void this.queue();
    this.offer(undefined);
  }

  show(craft: string): void {
    if (craft !== this.craft) this.offer(undefined);
    this.craft = craft;
  }

  private suggestTargets(): void {
    const moment = this.session.moment();
    const ships = moment
      .entities()
      .filter(isHull)
      .map(({ facts }) => facts.name ?? facts.id);
    const names = [...bodiesOf(moment).map(({ name, id }) => name ?? id), ...ships].slice(0, MAX_SUGGESTIONS);
    byId('targets').replaceChildren(...names.map((name) => new Option(name)));
  }

  private ask(): Promise<Plan | undefined> {
    const given = (name: string, unit: number) =>
      field(this.form, name).value ? field(this.form, name).valueAsNumber * unit : undefined;
    const target = field(this.form, 'aim').value.trim() || undefined;
    // A plan follows the queued burns, so it is made in the sphere that they end in.
    const from = {
      entity: this.craft,
      body: this.telemetry.path.find(({ frame }) => frame !== this.telemetry.path[0]?.frame)?.frame,
    };
    const altitude = given('kilometres', 1000);
    const standoff = given('standoff', 1);
    switch (field(this.form, 'planner').value) {
      case 'transfer':
        return this.session.ask('plan.transfer', { entity: this.craft, target: target ?? '', altitude: altitude ?? 0 });
      case 'hohmann':
        return this.session.ask('plan.hohmann', { ...from, target, altitude, standoff });
      case 'plane_change':
        return this.session.ask('plan.plane_change', { ...from, target, inclination_deg: given('inclination', 1) });
      case 'intercept':
        return this.session.ask('plan.intercept', {
          ...from,
          target: target ?? '',
          altitude,
          standoff,
          flight_time: given('hours', 3600) ?? 0,
        });
      case 'match_velocity':
        return this.session.ask('plan.match_velocity', { ...from, target: target ?? '', standoff });
      default:
        return this.session.ask('plan.circularize', from);
    }
  }

  private offer(plan: Plan | undefined): void {
    this.plan = plan;
    showRowsFor(this.form, field(this.form, 'planner').value);
    byId('plan-offer').hidden = !plan;
    if (!plan) return;
    const burns = `${plan.maneuvers.length} ${plan.maneuvers.length === 1 ? 'burn' : 'burns'}, ${speed(plan.delta_v)}`;
    const miss = plan.miss !== null && plan.miss >= 1 ? `, off by ${metres(plan.miss)}` : '';
    const warnings = plan.warnings.map(({ message }) => ` Warning: ${message}.`).join('');
    setText(
      byId('plan-summary'),
      `${burns}. Arrives in ${duration(plan.arrival_time - this.session.moment().time)}${miss}.${warnings}`,
    );
    byId('plan-offer').scrollIntoView({ block: 'nearest' });
  }

  private async queue(): Promise<void> {
    const burns = this.plan?.maneuvers ?? [];
    this.offer(undefined);
    for (const burn of burns) if (!(await this.session.ask('maneuver.add', burn))) break;
    this.telemetry.refresh();
  }
}
