// All the panels, refreshed together.
import type { Moment } from 'epicycle-client';
import type { Action } from '../control/actions.js';
import type { ThrustLock } from '../control/thrust-lock.js';
import type { Session } from '../session.js';
import type { Telemetry } from '../telemetry.js';
import { Coach } from './coach.js';
import { CraftCard } from './craft.js';
import { Directory } from './directory.js';
import { byId, element } from './dom.js';
import { showInstruments } from './instruments.js';
import { showKeys } from './keys.js';
import { keepLog } from './log.js';
import { showReadout } from './readout.js';
import { Status } from './status.js';
import { Timeline } from './timeline.js';

const NOTICE_MS = 6000;

function showNotice(text: string): void {
  const notice = element('p', '', text);
  byId('notice').replaceChildren(notice);
  setTimeout(() => notice.remove(), NOTICE_MS);
}

export class Hud {
  readonly coach: Coach;
  private readonly status: Status;
  private readonly directory: Directory;
  private readonly card: CraftCard;
  private readonly timeline?: Timeline;

  constructor(
    private readonly session: Session,
    private readonly telemetry: Telemetry,
    lock: ThrustLock,
    pick: (id: string) => void,
  ) {
    this.status = new Status(session);
    this.coach = new Coach(session, telemetry, lock);
    this.directory = new Directory(session, pick);
    this.card = new CraftCard(session, telemetry);
    this.timeline = session.isReplay ? new Timeline(session) : undefined;
    session.onNotice = showNotice;
    keepLog(session);
    byId('hud').hidden = false;
  }

  show(moment: Moment, now: number, actions: Action[]): void {
    const { session } = this;
    document.body.dataset.view = session.view;
    for (const view of ['person', 'map'])
      byId(`view-${view}`).setAttribute('aria-pressed', String(session.view === view));
    byId('view-person').hidden = session.eyes === undefined && session.own === undefined;
    showReadout(session, this.telemetry, moment);
    showInstruments(session, this.telemetry, moment);
    showKeys(session, moment, actions);
    this.status.show(moment, now);
    this.coach.show(moment);
    this.timeline?.show(moment, now);
    if (session.view !== 'map') return;
    this.directory.show(moment, now);
    this.card.show(moment);
  }
}
