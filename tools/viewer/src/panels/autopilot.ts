// The form that gives the craft's autopilot an order.
import type { AutopilotMode, Params } from 'epicycle-client';
import type { Session } from '../session.js';
import type { Telemetry } from '../telemetry.js';
import { centreOf } from '../whereabouts.js';
import { byId, field, onSubmit, setText, showRowsFor } from './dom.js';

export class Autopilot {
  private readonly form = byId<HTMLFormElement>('autopilot');
  private craft = '';

  constructor(
    private readonly session: Session,
    private readonly telemetry: Telemetry,
  ) {
    const mode = field(this.form, 'mode');
    mode.onchange = () => showRowsFor(this.form, mode.value);
    showRowsFor(this.form, mode.value);
    field(this.form, 'pad').onfocus = () => this.suggestPads();
    byId('autopilot-off').onclick = () => void this.give({ entity: this.craft, mode: 'none' });
    onSubmit(this.form, () => this.give(this.order(mode.value as AutopilotMode)));
  }

  show(craft: string): void {
    const autopilot = this.telemetry.record?.autopilot;
    this.craft = craft;
    byId('autopilot-off').hidden = !autopilot;
    setText(
      byId('autopilot-stage'),
      autopilot ? `${autopilot.mode}: ${this.telemetry.autopilotStep(this.session.moment())}` : '',
    );
  }

  private body(): string {
    const moment = this.session.moment();
    return centreOf(moment, moment.entity(this.craft)?.frame ?? '')?.id ?? '';
  }

  private suggestPads(): void {
    const pads = this.session.bodyDefinition(this.body())?.pads ?? [];
    byId('pads').replaceChildren(...pads.flatMap(({ name }) => (name ? [new Option(name)] : [])));
  }

  private order(mode: AutopilotMode): Params<'autopilot.set'> {
    const entity = this.craft;
    if (mode === 'orbit') return { entity, mode, altitude: 1000 * field(this.form, 'kilometres').valueAsNumber };
    if (mode === 'land')
      return { entity, mode, surface: { body: this.body(), pad: field(this.form, 'pad').value.trim() } };
    return { entity, mode, target: field(this.form, 'aim').value.trim() };
  }

  private async give(order: Params<'autopilot.set'>): Promise<void> {
    await this.session.ask('autopilot.set', order);
    this.telemetry.refresh();
  }
}
