// The form for the server's planners. A plan is drawn first, and queued only when asked.
import { length, ZERO } from 'epicycle-client';
import type { EntityState, Moment, Plan, ReplicaFrame, Segment } from 'epicycle-client';
import { duration, metres, speed } from '../format.js';
import type { Session } from '../session.js';
import type { Proposal, Telemetry } from '../telemetry.js';
import { bodiesOf, frameName } from '../whereabouts.js';
import { byId, field, onSubmit, redraw, setText, showRowsFor } from './dom.js';

/** Wall-clock seconds that a plan leaves for reading it and queuing it. */
const NOTICE_S = 30;
/** Of a body's radius: the altitude to arrive at, if none is given. */
const ARRIVAL_ALTITUDE = 0.1;
/** A ship can drift into what it has stopped beside, so a standoff that would is widened, up to so many times. */
const WIDENINGS = 3;
const WIDENING = 3;

/** Where a plan starts: in which sphere, and no sooner than when. */
interface Start {
  entity: string;
  body?: string;
  after: number;
}

interface Offer extends Plan {
  standoff?: number;
}

function departureOf({ maneuvers: [first], arrival_time }: Plan): number {
  return (typeof first?.trigger === 'object' ? first.trigger.time : undefined) ?? arrival_time;
}

export class Planner {
  /** The burns of the plan that is on offer. */
  proposal?: Proposal;

  private readonly form = byId<HTMLFormElement>('plan');
  private plan?: Offer;
  /** The queue that the plan was made to follow. */
  private plannedAfter = '';
  /** Counts what makes a plan stale, so that one which is still being worked out can be told to be. */
  private changes = 0;
  private craft = '';

  constructor(
    private readonly session: Session,
    private readonly telemetry: Telemetry,
  ) {
    this.form.oninput = () => this.offer(undefined);
    onSubmit(this.form, () => this.submit());
    // Whatever moves the ship changes what the plan started from.
    session.client.on('event', ({ entity, part, shot }) => entity === this.craft && !part && !shot && this.withdraw());
    byId('plan-queue').onclick = () => void this.queue();
    this.offer(undefined);
  }

  show(moment: Moment, craft: EntityState): void {
    if (craft.facts.id !== this.craft) this.offer(undefined);
    this.craft = craft.facts.id;
    const isLate = this.plan && departureOf(this.plan) <= moment.time;
    const isStale = isLate || craft.motion !== 'coasting' || this.queueText() !== this.plannedAfter;
    if (this.plan && isStale) this.withdraw();
    this.listSpheres(moment);
    if (this.plan) setText(byId('plan-summary'), this.summary(moment, craft, this.plan));
  }

  private queueText(): string {
    return JSON.stringify(this.telemetry.maneuvers.map(({ id, trigger, delta_v }) => [id, trigger, delta_v]));
  }

  private withdraw(): void {
    if (this.plan) this.session.onNotice('That plan no longer fits the ship. Plan again.');
    this.offer(undefined);
  }

  /** A plan follows the queued burns, so it can start in the sphere where they end, or in any that comes after. */
  private legs(): Segment[] {
    const { path } = this.telemetry;
    return path.slice(path.map(({ end }) => end).lastIndexOf('burn') + 1);
  }

  private listSpheres({ replica }: Moment): void {
    const spheres = this.legs().map(({ frame }) => frame);
    // A ship that is on its way to a moon is more likely to want a plan for its arrival.
    const isBound = spheres.length > 1 && replica.frames.get(spheres[1] ?? '')?.parent === spheres[0];
    const label = (id: string, index: number) =>
      spheres.indexOf(id) < index
        ? `${frameName(replica, id)}, after ${frameName(replica, spheres[index - 1] ?? '')}`
        : frameName(replica, id);
    redraw(byId('spheres'), [this.craft, spheres], () =>
      spheres.map((id, index) => new Option(label(id, index), String(index), false, index === Number(isBound))),
    );
  }

  private async submit(): Promise<void> {
    this.offer(undefined);
    const [changes, button] = [this.changes, byId('plan-submit')];
    this.plannedAfter = this.queueText();
    setText(button, 'Planning…');
    const plan = await this.session.attempt(this.ask()).finally(() => setText(button, 'Plan'));
    if (plan && changes !== this.changes) this.session.onNotice('Things changed while that was planned. Plan again.');
    else this.offer(plan);
  }

  private given(name: string, unit: number): number | undefined {
    const input = field(this.form, name);
    return input.value && !input.disabled ? input.valueAsNumber * unit : undefined;
  }

  private ask(): Promise<Offer> {
    const { client } = this.session;
    const moment = this.session.moment();
    const kind = field(this.form, 'planner').value;
    const target = field(this.form, 'aim').value.trim();
    const leg = this.legs()[Number(field(this.form, 'sphere').value)];
    const soon = moment.time + NOTICE_S * Math.max(client.clock.warp, 1);
    const start: Start = { entity: this.craft, body: leg?.frame, after: Math.max(soon, leg?.start_time ?? 0) };
    const body = bodiesOf(moment).find(({ id, name }) => id === target || name?.toLowerCase() === target.toLowerCase());
    const altitude = this.given('kilometres', 1000);
    // The planners of one sphere cannot reach a body that is outside it.
    const isFar = body && leg && body.parent !== leg.frame && (kind === 'hohmann' || kind === 'intercept');
    if (kind === 'transfer' || isFar) return this.transfer(soon, target, body, altitude);
    if (kind === 'circularize') return client.call('plan.circularize', start);
    const aim = { ...start, target: body?.id ?? target };
    if (kind === 'plane_change') {
      const inclination_deg = this.given('inclination', 1);
      return client.call('plan.plane_change', { ...aim, target: aim.target || undefined, inclination_deg });
    }
    const flight_time = this.given('hours', 3600) ?? 0;
    const plan = (standoff?: number) => {
      if (kind === 'match_velocity') return client.call('plan.match_velocity', { ...aim, standoff });
      if (kind === 'intercept') return client.call('plan.intercept', { ...aim, altitude, standoff, flight_time });
      return client.call('plan.hohmann', { ...aim, target: aim.target || undefined, altitude, standoff });
    };
    return body || !target ? plan() : this.clearOf(target, plan);
  }

  private transfer(after: number, name: string, body: ReplicaFrame | undefined, altitude?: number): Promise<Plan> {
    altitude ??= Number((ARRIVAL_ALTITUDE * (body?.radius ?? 0)).toPrecision(2));
    return this.session.client.call('plan.transfer', { entity: this.craft, target: body?.id ?? name, altitude, after });
  }

  /** Plans to stop at least far enough off for the two hulls to clear each other, however they are turned. */
  private async clearOf(target: string, plan: (standoff: number) => Promise<Plan>): Promise<Offer> {
    const own = this.session.moment().entity(this.craft)?.class?.size ?? ZERO;
    let standoff = Math.max(this.given('standoff', 1) ?? 0, length(own) + (await this.breadthOf(target)));
    for (let widenings = 0; ; widenings++, standoff *= WIDENING) {
      const made = await plan(standoff);
      const touches = made.warnings.some(({ kind, time }) => kind === 'hull' && time > this.session.moment().time + 1);
      if (!touches || widenings === WIDENINGS) return { ...made, standoff };
    }
  }

  /** Of an entity, or of the hull that it is aboard. The replica may have neither. */
  private async breadthOf(entity: string): Promise<number> {
    const record = await this.session.poll('entity.get', { entity });
    if (!record) return 0;
    if (record.frame.startsWith('i:')) return this.breadthOf(record.frame.slice('i:'.length));
    return length((await this.session.client.call('class.get', { class: record.class })).size);
  }

  private offer(plan: Offer | undefined): void {
    this.changes++;
    this.plan = plan;
    this.proposal = plan && (() => plan.maneuvers.map(({ trigger, delta_v }) => ({ trigger, delta_v })));
    showRowsFor(this.form, field(this.form, 'planner').value);
    byId('plan-offer').hidden = !plan;
    const moment = this.session.moment();
    const craft = moment.entity(this.craft);
    if (!plan || !craft) return;
    setText(byId('plan-summary'), this.summary(moment, craft, plan));
    byId('plan-offer').scrollIntoView({ block: 'nearest' });
  }

  private summary(moment: Moment, craft: EntityState, plan: Offer): string {
    const burns = `${plan.maneuvers.length} ${plan.maneuvers.length === 1 ? 'burn' : 'burns'}, ${speed(plan.delta_v)}`;
    const standoff = plan.standoff === undefined ? '' : `, ${metres(plan.standoff)} short`;
    const miss = plan.miss !== null && plan.miss >= 1 ? `, off by ${metres(plan.miss)}` : '';
    const warnings = plan.warnings.map(({ message }) => this.session.explain({ message }));
    const left = this.deltaVLeft(craft);
    if (left < plan.delta_v) warnings.push(`The ship has propellant for only ${speed(left)}.`);
    const [leaves, arrives] = [departureOf(plan), plan.arrival_time].map((time) => duration(time - moment.time));
    const arrival = `${leaves === arrives ? '' : `Leaves in ${leaves}. `}Arrives in ${arrives}${standoff}${miss}.`;
    return [`${burns}.`, arrival, ...warnings.map((text) => `Warning: ${text}`)].join(' ');
  }

  private deltaVLeft(craft: EntityState): number {
    const propellant = this.telemetry.record?.propellant;
    if (propellant === undefined || !craft.class?.exhaust_velocity) return Infinity;
    return craft.class.exhaust_velocity * Math.log1p(propellant / (craft.class.mass + (craft.facts.extra_mass ?? 0)));
  }

  /** All of it or none, since half a plan leads nowhere. */
  private async queue(): Promise<void> {
    const { session, craft: entity } = this;
    const burns = this.plan?.maneuvers ?? [];
    const queued: string[] = [];
    this.offer(undefined);
    for (const burn of burns) {
      const made = await session.ask('maneuver.add', { ...burn, finite: session.needsFiniteBurns });
      if (!made) break;
      queued.push(made.id);
    }
    if (queued.length < burns.length) for (const id of queued) await session.poll('maneuver.cancel', { entity, id });
    this.telemetry.refresh();
  }
}
