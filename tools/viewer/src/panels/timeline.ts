// The bar that scrubs a replay.
import type { Moment } from 'epicycle-client';
import { worldTime } from '../format.js';
import type { Session } from '../session.js';
import { byId, setText } from './dom.js';

/** The end grows while a server is still writing the save. */
const RANGE_PERIOD_MS = 2000;
/** How long after the packet that follows a seek the picture may still be of the time before. */
const ARRIVAL_MS = 1500;

export class Timeline {
  private readonly slider = byId<HTMLInputElement>('scrub');
  /** Where the hand has the slider, until the server has got there. */
  private wanted?: number;
  private isHeld = false;
  private arrivesBy = 0;

  constructor(private readonly session: Session) {
    byId('timeline').hidden = false;
    byId('play').hidden = !session.may('warp.set');
    this.slider.disabled = !session.may('replay.seek');
    byId('play').onclick = () => void session.ask('warp.set', { rate: session.client.clock.warp > 0 ? 0 : 1 });
    this.slider.onpointerdown = () => (this.isHeld = true);
    this.slider.onpointerup = this.slider.onpointercancel = () => (this.isHeld = false);
    this.slider.oninput = () => void this.seek(this.slider.valueAsNumber);
    const { replay, tick, tick_hz } = session.client.welcome;
    this.setRange(replay);
    this.slider.valueAsNumber = tick / tick_hz;
    session.client.on('packet', () => (this.arrivesBy = Math.min(this.arrivesBy, performance.now() + ARRIVAL_MS)));
    setInterval(() => void session.poll('replay.get', {}).then((range) => this.setRange(range)), RANGE_PERIOD_MS);
  }

  show(moment: Moment, now: number): void {
    const isThere = Math.abs(moment.time - this.slider.valueAsNumber) <= Math.max(this.session.client.clock.warp, 1);
    const isFree = this.wanted === undefined && !this.isHeld && (isThere || now > this.arrivesBy);
    if (isFree) this.slider.valueAsNumber = moment.time;
    setText(byId('play'), this.session.client.clock.warp > 0 ? 'Pause' : 'Play');
    setText(byId('scrub-time'), worldTime(this.slider.valueAsNumber));
  }

  private setRange(range?: { start: number; end: number }): void {
    // A new end would move the slider under the hand.
    if (!range || this.isHeld) return;
    Object.assign(this.slider, { min: range.start, max: range.end });
    setText(byId('scrub-end'), worldTime(range.end));
    // No time is longer than the last, so the slider between them keeps its width.
    for (const id of ['scrub-time', 'scrub-end']) byId(id).style.width = `${worldTime(range.end).length}ch`;
  }

  /** A drag asks faster than the server can seek, so only the latest wish waits. */
  private async seek(time: number): Promise<void> {
    const isBusy = this.wanted !== undefined;
    this.wanted = time;
    if (isBusy) return;
    for (let asked; asked !== this.wanted;) {
      asked = this.wanted;
      await this.session.ask('replay.seek', { time: asked });
    }
    [this.wanted, this.arrivesBy] = [undefined, Infinity];
  }
}
