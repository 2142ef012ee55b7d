// One line that says what the picture is waiting for: the connection, or the ground.
import type { Client } from 'epicycle-client';
import { byId, setText } from './dom.js';

const TEXTS = {
  lost: 'The connection is lost. Reconnecting…',
  silent: 'The server is not answering…',
  back: 'Connected again',
  ground: 'Loading the ground…',
  nothing: '',
};

const BACK_MS = 3000;
/** Refreshes of the panels, or about three seconds. They are counted, since a page that was frozen heard nothing either. */
const LONGEST_SILENCE = 24;

export class Waiting {
  private backAt = -Infinity;
  private silence = { received: 0, refreshes: 0 };

  constructor(private readonly client: Client) {
    client.on('reconnected', () => (this.backAt = performance.now()));
  }

  show(now: number, lacksGround: boolean): void {
    const { received } = this.client;
    this.silence = { received, refreshes: received === this.silence.received ? this.silence.refreshes + 1 : 0 };
    const about = this.subject(now, lacksGround);
    byId('waiting').dataset.about = about;
    setText(byId('waiting'), TEXTS[about]);
  }

  private subject(now: number, lacksGround: boolean): keyof typeof TEXTS {
    if (this.client.state === 'closed') return 'nothing';
    if (this.client.state !== 'connected') return 'lost';
    if (this.silence.refreshes > LONGEST_SILENCE) return 'silent';
    if (now - this.backAt < BACK_MS) return 'back';
    return lacksGround ? 'ground' : 'nothing';
  }
}
