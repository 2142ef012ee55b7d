// The form for the server's planners. A plan is shown first, and queued only when asked.
import { length, ZERO } from 'epicycle-client';
import type { EntityState, Moment, Plan } from 'epicycle-client';
import { duration, metres, speed } from '../format.js';
import type { Session } from '../session.js';
import type { Telemetry } from '../telemetry.js';
import { frameName } from '../whereabouts.js';
import { byId, field, onSubmit, redraw, setText, showRowsFor } from './dom.js';

export class Planner {
  private readonly form = byId<HTMLFormElement>('plan');
  private plan?: Plan;
  /** The queue that the plan was made to follow. */
  private plannedAfter = '';
  private craft = '';

  constructor(
    private readonly session: Session,
    private readonly telemetry: Telemetry,
  ) {
    this.form.oninput = () => this.offer(undefined);
    onSubmit(this.form, async () => this.offer(await this.ask()));
    // Whatever happens to the ship changes what the plan started from.
    session.client.on('event', ({ entity }) => entity === this.craft && this.withdraw());
    byId('plan-queue').onclick = () => void this.queue();
    this.offer(undefined);
  }

  show(moment: Moment, craft: EntityState): void {
    if (craft.facts.id !== this.craft) this.offer(undefined);
    this.craft = craft.facts.id;
    const trigger = this.plan?.maneuvers[0]?.trigger;
    const isLate = typeof trigger === 'object' && trigger.time !== undefined && trigger.time <= moment.time;
    if (isLate || craft.motion === 'flying' || this.queueText() !== this.plannedAfter) this.withdraw();
    this.listSpheres(moment);
  }

  private queueText(): string {
    return JSON.stringify(this.telemetry.maneuvers.map(({ id, trigger, delta_v }) => [id, trigger, delta_v]));
  }

  private withdraw(): void {
    if (!this.plan) return;
    this.offer(undefined);
    this.session.onNotice('That plan no longer fits the ship. Plan again.');
  }

  /** A plan follows the queued burns, so it can start in the sphere where they end, or in any that comes after. */
  private listSpheres({ replica }: Moment): void {
    const { path } = this.telemetry;
    const start = path.map(({ end }) => end).lastIndexOf('burn') + 1;
    const spheres = [...new Set(path.slice(start).map(({ frame }) => frame))];
    // A ship that is on its way to a moon is more likely to want a plan for its arrival.
    const isBound = replica.frames.get(spheres[1] ?? '')?.parent === spheres[0];
    redraw(byId('spheres'), spheres, () =>
      spheres.map((id, index) => new Option(frameName(replica, id), id, false, index === Number(isBound))),
    );
  }

  /** What is asked for, or else enough for the two hulls to clear each other however they are turned. */
  private standoffFrom(target: string | undefined): number | undefined {
    if (field(this.form, 'standoff').value) return field(this.form, 'standoff').valueAsNumber;
    const moment = this.session.moment();
    const other = moment.entities().find(({ facts }) => facts.id === target || (target && facts.name === target));
    const across = (entity?: EntityState) => length(entity?.class?.size ?? ZERO);
    return other && across(other) + across(moment.entity(this.craft));
  }

  private ask(): Promise<Plan | undefined> {
    const given = (name: string, unit: number) =>
      field(this.form, name).value ? field(this.form, name).valueAsNumber * unit : undefined;
    const target = field(this.form, 'aim').value.trim() || undefined;
    const sphere = field(this.form, 'sphere').value;
    const from = { entity: this.craft, body: sphere || undefined };
    this.plannedAfter = this.queueText();
    const altitude = given('kilometres', 1000);
    const standoff = this.standoffFrom(target);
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
