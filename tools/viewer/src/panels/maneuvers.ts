// The craft's queue of burns, and the form that adds or edits one.
import { cross, dot, length, unit } from 'epicycle-client';
import type { DeltaV, Maneuver, Moment, Point, Segment, Trigger, Vec3 } from 'epicycle-client';
import { duration, metres, speed, words } from '../format.js';
import type { Session } from '../session.js';
import type { Telemetry } from '../telemetry.js';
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

function describe(moment: Moment, trigger: Trigger | Point): string {
  if (typeof trigger === 'string') return `at ${words(trigger)}`;
  const { at, time, altitude, true_anomaly_deg, body } = trigger;
  const point = at ? words(at) : altitude === undefined ? `anomaly ${true_anomaly_deg}°` : metres(altitude);
  return time === undefined ? `at ${point}${body ? ` of ${frameName(moment.replica, body)}` : ''}` : 'timed';
}

export class Maneuvers {
  private readonly form = byId<HTMLFormElement>('burn');
  private editing?: Maneuver;
  private craft = '';

  constructor(
    private readonly session: Session,
    private readonly telemetry: Telemetry,
  ) {
    field(this.form, 'when').onchange = () => showRowsFor(this.form, field(this.form, 'when').value);
    byId('burn-done').onclick = () => this.edit(undefined);
    byId('warp-next').onclick = () => this.warpToNext();
    onSubmit(this.form, () => this.submit());
    this.edit(undefined);
  }

  show(moment: Moment, craft: string, mayCommand: boolean): void {
    if (craft !== this.craft || !this.telemetry.maneuvers.some(({ id }) => id === this.editing?.id)) {
      if (this.editing) this.edit(undefined);
      this.craft = craft;
    }
    const queue = byId('queue');
    const { maneuvers } = this.telemetry;
    const state = [maneuvers.map(({ id, trigger, delta_v }) => [id, trigger, delta_v]), mayCommand];
    redraw(queue, state, () => maneuvers.map((maneuver) => this.row(moment, maneuver, mayCommand)));
    queue.querySelectorAll('output').forEach((output, index) => {
      const due = this.segmentTo(maneuvers[index])?.end_time ?? maneuvers[index]?.due;
      setText(output, typeof due === 'number' ? `in ${duration(due - moment.time)}` : 'waiting');
    });
    byId('warp-next').hidden = !this.session.isAdmin || this.session.isReplay || !this.nextEvent();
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
      element('small', '', describe(moment, maneuver.trigger)),
    );
    return element(
      'li',
      '',
      text,
      ...(mayCommand ? [button('Edit', () => this.edit(maneuver)), button('Drop', cancel)] : []),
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
    this.editing = maneuver;
    this.form.reset();
    byId('burn-done').hidden = byId('when-unchanged').hidden = !maneuver;
    setText(byId('burn-submit'), maneuver ? 'Save burn' : 'Add burn');
    if (maneuver) {
      const parts = partsOf(maneuver.delta_v, this.segmentTo(maneuver));
      PARTS.forEach((name, index) => (field(this.form, name).value = String(Number((parts?.[index] ?? 0).toFixed(3)))));
      field(this.form, 'when').value = 'unchanged';
      field(this.form, 'finite').checked = maneuver.finite;
      this.form.closest('details')?.setAttribute('open', '');
    }
    showRowsFor(this.form, field(this.form, 'when').value);
  }

  private trigger(): Trigger | undefined {
    const value = (name: string) => field(this.form, name).valueAsNumber;
    const when = field(this.form, 'when').value;
    if (when === 'time') return { time: this.session.moment().time + value('seconds') };
    if (when === 'altitude') return { altitude: 1000 * value('kilometres') };
    return when === 'unchanged' ? undefined : { at: when as Point };
  }

  private async submit(): Promise<void> {
    const [prograde, normal, radial] = PARTS.map((name) => field(this.form, name).valueAsNumber || 0);
    const burn = {
      entity: this.craft,
      delta_v: { prograde, normal, radial },
      finite: field(this.form, 'finite').checked,
    };
    const trigger = this.trigger();
    if (this.editing) await this.session.ask('maneuver.edit', { ...burn, trigger, id: this.editing.id });
    else if (trigger) await this.session.ask('maneuver.add', { ...burn, trigger });
    this.telemetry.refresh();
  }
}
