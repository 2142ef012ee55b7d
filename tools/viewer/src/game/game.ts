// The player's side of a world's game: the card that its script publishes, and the keys for fighting and waiting.
import type { Moment } from 'epicycle-client';
import type { Action } from '../control/actions.js';
import type { Session } from '../session.js';
import type { Telemetry } from '../telemetry.js';
import { membersOf, readCard, textOf } from './card.js';
import type { Card, Offer } from './card.js';
import { FastForward } from './fast-forward.js';
import { Gunnery } from './gunnery.js';
import { KillCam } from './kill-cam.js';

/** The time allowed for the second press of an action that needs two. */
const CONFIRM_MS = 4000;

export class Game {
  /** Both are there only in a world that has a game, and for someone who may play it. */
  title = '';
  card?: Card;
  readonly gunnery: Gunnery;
  readonly killCam: KillCam;

  private readonly fastForward: FastForward;
  private unconfirmed?: { name: string; at: number };

  constructor(
    private readonly session: Session,
    telemetry: Telemetry,
  ) {
    this.gunnery = new Gunnery(session, telemetry);
    this.fastForward = new FastForward(session, telemetry);
    this.killCam = new KillCam(session);
    this.killCam.onWatched = () => void (this.card && session.poll('action.call', { name: 'game.kill_cam_watched' }));
    session.client.on('event', ({ event, name, data }) => {
      if (event === 'custom' && name === 'game.card' && this.card) this.take(data);
    });
    for (const arrival of ['reconnected', 'moved'] as const) session.client.on(arrival, () => void this.join());
    void this.join();
  }

  /** Those of `others` whose keys the game leaves free, and its own that are not on the card. */
  actions(moment: Moment, others: Action[]): Action[] {
    const own = this.killCam.isOn
      ? [this.killCam.action()]
      : [...others, ...this.gunnery.actions(moment), this.fastForward.action(moment), this.killCam.action()];
    return own.filter((action): action is Action => action !== undefined && !this.offerFor(action.key));
  }

  /** Whether the key, by its code, was one of the card's. */
  press(code: string): boolean {
    const offer = this.offerFor(code.replace(/^(Key|Digit)/, ''));
    if (offer) void this.choose(offer);
    return offer !== undefined;
  }

  awaitsConfirmation({ name }: Offer): boolean {
    return this.unconfirmed?.name === name && performance.now() < this.unconfirmed.at + CONFIRM_MS;
  }

  async choose(offer: Offer): Promise<void> {
    const isSure = !offer.confirm || this.awaitsConfirmation(offer);
    this.unconfirmed = isSure ? undefined : { name: offer.name, at: performance.now() };
    if (!isSure) return;
    this.killCam.stop();
    await this.session.ask('action.call', { name: offer.name });
  }

  private offerFor(key: string): Offer | undefined {
    return this.card?.actions.find((offer) => offer.key === key && key !== '');
  }

  private async join(): Promise<void> {
    const { session } = this;
    if (!session.mayPlay || !session.may('action.call')) return;
    this.title = textOf(membersOf((await session.poll('data.get', { key: 'game' }))?.value).title);
    const card = this.title ? await session.poll('action.call', { name: 'game.card' }) : undefined;
    if (card) this.take(card);
    else this.card = undefined;
  }

  private take(value: unknown): void {
    const { session } = this;
    const { entity } = (this.card = readCard(value));
    if (entity === undefined || entity === session.own) return;
    this.killCam.withdraw();
    void session.attempt(session.lookFrom((session.own = entity)));
  }
}
