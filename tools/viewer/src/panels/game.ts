// A game's panels: its goals and buttons at the side, its next step at the top, and the bar of a kill-cam.
import type { EntityState, Moment } from 'epicycle-client';
import { metres, number } from '../format.js';
import { healthOf } from '../game/card.js';
import type { Card, Offer } from '../game/card.js';
import type { Game } from '../game/game.js';
import type { Session } from '../session.js';
import { entityName, hullAround } from '../whereabouts.js';
import { button, byId, element, redraw, setText, showWithKeys } from './dom.js';

/** How long news stays at the top while the coach has that place. */
const NEWS_MS = 12000;

function showMeter(id: string, name: string, health: number | undefined): void {
  const row = byId(id);
  row.hidden = health === undefined;
  const percent = Math.ceil(100 * (health ?? 0));
  redraw(row, [name, percent], () => [
    element('span', '', name),
    Object.assign(element('meter'), { max: 100, low: 34, high: 67, optimum: 100, value: percent, ariaLabel: name }),
    element('b', '', `${percent}%`),
  ]);
}

export class GamePanels {
  private news = { text: '', at: 0 };

  constructor(
    private readonly session: Session,
    private readonly game: Game,
  ) {
    byId('kill-cam-stop').onclick = () => game.killCam.stop();
  }

  show(moment: Moment, now: number): void {
    const { card, killCam } = this.game;
    const isGuiding = card !== undefined && card.guides && this.session.eyes === this.session.own;
    document.body.toggleAttribute('data-guided', isGuiding || killCam.isOn);
    document.body.toggleAttribute('data-kill-cam', killCam.isOn);
    byId('kill-cam').hidden = !killCam.isOn;
    byId<HTMLProgressElement>('kill-cam-progress').value = killCam.view()?.progress ?? 0;
    byId('game').hidden = !card;
    if (card?.news !== this.news.text) this.news = { text: card?.news ?? '', at: now };
    const hasNews = this.news.text !== '' && now < this.news.at + NEWS_MS;
    const isOnTop = (isGuiding && (this.session.view === 'person' || card.isNewsBad)) || hasNews;
    byId('guide').hidden = !isOnTop;
    this.showHealth(moment);
    if (!card) return;
    this.showGoals(card, isOnTop);
    this.showGuide(card, isGuiding);
  }

  private showHealth(moment: Moment): void {
    const own = moment.entity(this.session.own ?? '');
    const holders = own ? [hullAround(moment, own), own] : [];
    const body = holders.find((holder): holder is EntityState => healthOf(holder?.facts.data) !== undefined);
    showMeter('health', body === own ? 'Health' : 'Hull', healthOf(body?.facts.data));
    const { target, range = 0, aim } = this.game.gunnery.bearing(moment) ?? {};
    byId('target').hidden = !target;
    byId('combat').hidden = !target && (healthOf(body?.facts.data) ?? 1) === 1;
    if (!target) return;
    showMeter('target-health', entityName(target.facts), healthOf(target.facts.data));
    const lock = this.game.gunnery.isLocked(target) ? 'Locked on' : 'Not locked on';
    setText(byId('target-state'), `${metres(range)} · ${lock} · ${aim ? 'In your sights' : 'Out of your sights'}`);
    byId('target').classList.toggle('covered', aim !== undefined);
  }

  private showGoals({ score, best, goals, hint, actions }: Card, isHintOnTop: boolean): void {
    setText(byId('game-title'), this.game.title);
    const points = [score !== undefined && `${number(score)} points`, best && best !== score && `best ${number(best)}`];
    setText(byId('score'), points.filter(Boolean).join(' · '));
    redraw(byId('goals'), goals, () =>
      goals.map(({ text, done, current }) => {
        const item = element('li', done ? 'done' : '', text);
        if (done) item.ariaLabel = `${text}: done`;
        if (current) item.ariaCurrent = 'step';
        return item;
      }),
    );
    showWithKeys(byId('game-hint'), isHintOnTop ? '' : hint);
    this.showButtons(byId('game-actions'), actions);
  }

  private showGuide({ goals, hint, news, isNewsBad, actions }: Card, isGuiding: boolean): void {
    setText(byId('guide-title'), news || (goals.find(({ current }) => current)?.text ?? ''));
    byId('guide').classList.toggle('bad', isNewsBad);
    showWithKeys(byId('guide-hint'), hint);
    this.showButtons(
      byId('guide-actions'),
      actions.filter(({ suggested }) => suggested && isGuiding),
    );
  }

  private showButtons(row: HTMLElement, offers: Offer[]): void {
    const unsure = offers.map((offer) => this.game.awaitsConfirmation(offer));
    redraw(row, [offers, unsure], () =>
      offers.map((offer, index) => {
        const label = unsure[index] ? `${offer.label}? Press again` : offer.label;
        const node = button(label, () => this.game.choose(offer), offer.suggested || unsure[index] ? 'primary' : '');
        if (offer.key) node.prepend(Object.assign(element('kbd', '', offer.key), { ariaHidden: 'true' }));
        node.ariaKeyShortcuts = offer.key || null;
        return node;
      }),
    );
  }
}
