// The clock, the connection and the warp.
import type { Moment } from 'epicycle-client';
import { number, worldTime } from '../format.js';
import { playerName } from '../roster.js';
import type { Session } from '../session.js';
import { button, byId, setText, showFacts } from './dom.js';

const RATES: [rate: number, text: string][] = [
  [0, 'Pause'],
  [1, '1×'],
  [10, '10×'],
  [100, '100×'],
  [1e3, '1k×'],
  [1e4, '10k×'],
  [1e5, '100k×'],
];

export class Status {
  private readonly buttons: HTMLButtonElement[];
  private sample = { received: 0, at: performance.now(), kilobits: 0 };

  constructor(private readonly session: Session) {
    const set = (rate: number) => session.ask(session.may('warp.set') ? 'warp.set' : 'warp.request', { rate });
    this.buttons = RATES.map(([rate, text]) => button(text, () => set(rate)));
    byId('warp').replaceChildren(...this.buttons);
  }

  show(moment: Moment, now: number): void {
    const { clock, received, state, welcome } = this.session.client;
    const elapsed = now - this.sample.at;
    if (elapsed >= 1000)
      this.sample = { received, at: now, kilobits: (8 * (received - this.sample.received)) / elapsed };
    setText(byId('time'), worldTime(moment.time));
    setText(
      byId('account'),
      state === 'connected' ? `${playerName(welcome.account)} · ${welcome.role}` : 'Reconnecting…',
    );
    document.body.dataset.connection = state;
    showFacts(byId('link'), [
      ['Tick', number(Math.floor(moment.tick))],
      ['Ping', `${clock.roundTripMs} ms`],
      ['Down', `${number(this.sample.kilobits)} kbit/s`],
    ]);
    this.showWarp(clock.warp);
  }

  /** A player can ask for a rate, but never for a pause. */
  private showWarp(warp: number): void {
    const maySet = this.session.may('warp.set');
    byId('warp').hidden = !maySet && !this.session.may('warp.request');
    this.buttons.forEach((node, index) => {
      const rate = RATES[index]?.[0];
      node.hidden = rate === 0 && !maySet;
      node.setAttribute('aria-pressed', String(rate === warp));
    });
    // Whoever cannot set the clock must still be told why it races or stands.
    setText(byId('pace'), warp === 1 ? '' : warp === 0 ? 'paused' : `${number(warp)}×`);
  }
}
