// The craft's queue of burns, and the form that adds or edits one.
import { cross, dot, length, unit } from 'epicycle-client';
import type { DeltaV, Maneuver, Moment, Point, Segment, Trigger, Vec3 } from 'epicycle-client';
import { duration, metres, number, speed, words, worldTime } from '../format.js';
import type { Session } from '../session.js';
import type { Proposal, Telemetry } from '../telemetry.js';
import { frameName } from '../whereabouts.js';
import { button, byId, element, field, onSubmit, redraw, setText, showRowsFor } from './dom.js';

const PARTS = ['prograde', 'normal', 'radial'] as const;
/** The wall-clock seconds that a warp to the next event should take. */
const WARP_SECONDS = 3;

function vectorOf(deltaV: DeltaV): Vec3 | undefined {
  return 'length' in deltaV ? deltaV : deltaV.vector;
}

/** Prograde, normal and radial. A planner's burn is a vector, which needs the path's state at the burn to be split. */
function partsOf(deltaV: DeltaV, segment?: Segment): Vec3 | undefined {
  const vector = vectorOf(deltaV);
  if (!vector) return 'length' in deltaV ? undefined : [deltaV.prograde ?? 0, deltaV.normal ?? 0, deltaV.radial ?? 0];
  if (!segment) return undefined;
  const [prograde, normal] = [unit(segment.end_velocity), unit(cross(segment.end_position, segment.end_velocity))];
  return [dot(vector, prograde), dot(vector, normal), dot(vector, cross(prograde, normal))];
}

const spelt = (trigger: Trigger | Point): Trigger => (typeof trigger === 'string' ? { at: trigger } : trigger);

function describe({ replica }: Moment, trigger: Trigger): string {
  const { at, time, altitude = 0, true_anomaly_deg, direction = 'either', body } = trigger;
  if (time !== undefined) return `at ${worldTime(time)}`;
  const name = body && frameName(replica, body);
  if (at === 'sphere_entry' || at === 'sphere_exit')
    return `on ${at === 'sphere_entry' ? 'entering' : 'leaving'} ${name ? `the sphere of ${name}` : 'a sphere'}`;
  const passing = direction === 'either' ? 'at' : `${direction} through`;
  const anomaly = true_anomaly_deg === undefined ? undefined : `at anomaly ${number(true_anomaly_deg, 1)}°`;
  const point = at ? `at ${words(at)}` : (anomaly ?? `${passing} ${metres(altitude)}`);
  return name ? `${point}, around ${name}` : point;
}

export class Maneuvers {
  /** The burn that is being typed, unless it is one that is queued already. */
  proposal?: Proposal;

  private readonly form = byId<HTMLFormElement>('burn');
  private editing?: Maneuver;
  /** What the form had for the change of velocity when the editing began. */
  private shownDeltaV = '';
  private craft = '';

  constructor(
    private readonly session: Session,
    private readonly telemetry: Telemetry,
  ) {
    field(this.form, 'when').onchange = () => showRowsFor(this.form, field(this.form, 'when').value);
    this.form.oninput = () => {
      if (!this.editing) this.proposal ??= () => this.draft();
      telemetry.revise();
    };
    byId('burn-done').onclick = () => this.edit(undefined);
    byId('warp-next').onclick = () => this.warpToNext();
    onSubmit(this.form, () => this.submit());
    this.edit(undefined);
  }

  show(moment: Moment, craft: string, mayCommand: boolean): void {
    const isGone = this.editing && !this.telemetry.maneuvers.some(({ id }) => id === this.editing?.id);
    if (craft !== this.craft || isGone) this.edit(undefined);
    this.craft = craft;
    const queue = byId('queue');
    const { maneuvers } = this.telemetry;
    const state = [maneuvers.map(({ id, trigger, delta_v }) => [id, trigger, delta_v]), mayCommand];
    redraw(queue, state, () => maneuvers.map((maneuver) => this.row(moment, maneuver, mayCommand)));
    queue.querySelectorAll('output').forEach((output, index) => {
      const due = this.segmentTo(maneuvers[index])?.end_time ?? maneuvers[index]?.due;
      setText(output, typeof due === 'number' ? `in ${duration(due - moment.time)}` : 'waiting');
    });
    byId('warp-next').hidden = !this.session.may('warp.set') || this.session.isReplay || !this.nextEvent();
  }

  private row(moment: Moment, maneuver: Maneuver, mayCommand: boolean): HTMLElement {
    const size = speed(length(vectorOf(maneuver.delta_v) ?? partsOf(maneuver.delta_v) ?? [0, 0, 0]));
    const cancel = async () => {
      await this.session.ask('maneuver.cancel', { entity: this.craft, id: maneuver.id });
      this.telemetry.refresh();
    };
    const text = element(
      'div',
      '',
      element('b', '', size),
      element('output'),
      element('small', '', describe(moment, spelt(maneuver.trigger))),
    );
    return element(
      'li',
      '',
      text,
      ...(mayCommand && this.session.may('maneuver.edit') ? [button('Edit', () => this.edit(maneuver))] : []),
      ...(mayCommand && this.session.may('maneuver.cancel') ? [button('Drop', cancel)] : []),
    );
  }

  private segmentTo(maneuver?: Maneuver): Segment | undefined {
    return maneuver && this.telemetry.path.find((segment) => segment.maneuver === maneuver.id);
  }

  private nextEvent(): Segment | undefined {
    const { time } = this.session.moment();
    return this.telemetry.path.find(
      ({ end, end_time }) => ['burn', 'frame_change', 'descent'].includes(end) && end_time > time + 15,
    );
  }

  private warpToNext(): void {
    const wait = (this.nextEvent()?.end_time ?? 0) - this.session.moment().time;
    void this.session.ask('warp.set', { rate: Math.max(Math.round(wait / WARP_SECONDS), 1), entity: this.craft });
  }

  private edit(maneuver: Maneuver | undefined): void {
    [this.editing, this.proposal] = [maneuver, undefined];
    this.form.reset();
    byId('burn-done').hidden = !maneuver;
    setText(byId('burn-submit'), maneuver ? 'Save burn' : 'Add burn');
    field(this.form, 'finite').checked = maneuver?.finite ?? this.session.needsFiniteBurns;
    if (maneuver) this.fill(maneuver);
    byId('when-unchanged').hidden = field(this.form, 'when').value !== 'unchanged';
    showRowsFor(this.form, field(this.form, 'when').value);
  }

  private fill(maneuver: Maneuver): void {
    const set = (name: string, value: string | number = '') => (field(this.form, name).value = String(value));
    const { at, altitude, true_anomaly_deg, direction = 'either', body } = spelt(maneuver.trigger);
    const parts = partsOf(maneuver.delta_v, this.segmentTo(maneuver));
    PARTS.forEach((name, index) => set(name, parts && Number(parts[index]?.toFixed(3))));
    // A wait counts from now, so a time is best left as it is.
    set('when', at ?? (altitude !== undefined ? 'altitude' : true_anomaly_deg !== undefined ? 'anomaly' : 'unchanged'));
    set('kilometres', altitude && altitude / 1000);
    set('direction', direction);
    set('degrees', true_anomaly_deg);
    set('body', body && frameName(this.session.client.replica, body));
    this.shownDeltaV = JSON.stringify(this.deltaV());
    this.form.closest('details')?.setAttribute('open', '');
  }

  private trigger(): Trigger | undefined {
    const value = (name: string) => field(this.form, name).valueAsNumber;
    const when = field(this.form, 'when').value;
    const body = field(this.form, 'body').value.trim() || undefined;
    const direction = field(this.form, 'direction').value as Trigger['direction'];
    if (when === 'time') return { time: this.session.moment().time + value('seconds') };
    if (when === 'altitude') return { altitude: 1000 * value('kilometres'), direction, body };
    if (when === 'anomaly') return { true_anomaly_deg: value('degrees'), body };
    return when === 'unchanged' ? undefined : { at: when as Point, body };
  }

  private deltaV(): DeltaV {
    const [prograde, normal, radial] = PARTS.map((name) => field(this.form, name).valueAsNumber || 0);
    return { prograde, normal, radial };
  }

  private draft(): ReturnType<Proposal> {
    const trigger = this.form.checkValidity() && this.trigger();
    return trigger ? [{ trigger, delta_v: this.deltaV() }] : [];
  }

  private async submit(): Promise<void> {
    const burn = { entity: this.craft, finite: field(this.form, 'finite').checked };
    const [trigger, delta_v] = [this.trigger(), this.deltaV()];
    if (this.editing) {
      // The form rounds, and a planner's burn must stay exact unless it is meant to change.
      const change = JSON.stringify(delta_v) === this.shownDeltaV ? {} : { delta_v };
      const edit = { ...burn, ...change, trigger, id: this.editing.id };
      if ((await this.session.ask('maneuver.edit', edit)) !== undefined) this.shownDeltaV = JSON.stringify(delta_v);
    } else if (trigger && (await this.session.ask('maneuver.add', { ...burn, trigger, delta_v }))) {
      this.proposal = undefined;
    }
    this.telemetry.refresh();
  }
}
