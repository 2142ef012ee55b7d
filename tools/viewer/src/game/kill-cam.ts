// The kill-cam that the server last offered, and the second connection on which it plays.
import { Client } from 'epicycle-client';
import type { ClientEvents, Moment, Place } from 'epicycle-client';
import type { Action } from '../control/actions.js';
import type { Session } from '../session.js';
import { KillCamCamera } from './kill-cam-camera.js';

type Offer = ClientEvents['replay.offered'];

/** A little under the life of an offer's token. */
const OFFER_MS = 290e3;
const SNAPSHOT_RATE = 30;

interface Showing {
  offer: Offer;
  camera: KillCamCamera;
  /** There is none while it connects. */
  client?: Client;
}

export class KillCam {
  /** Called with each connection as it opens, and then when a kill-cam has been left. */
  onOpened: (client: Client) => void = () => undefined;
  onWatched: () => void = () => undefined;

  private offer?: Offer & { at: number; isWatched: boolean };
  private showing?: Showing;

  constructor(private readonly session: Session) {
    session.client.on(
      'replay.offered',
      (offer) => (this.offer = { ...offer, at: performance.now(), isWatched: false }),
    );
    // A token is good only while its account stays connected.
    session.client.on('disconnected', () => this.withdraw());
  }

  get isOn(): boolean {
    return this.showing !== undefined;
  }

  withdraw(): void {
    this.offer = undefined;
  }

  action(): Action | undefined {
    const { offer } = this;
    if (this.showing) return { key: 'P', label: 'Back to the game', run: () => this.stop() };
    if (!offer || performance.now() > offer.at + OFFER_MS) return undefined;
    const run = () => {
      offer.isWatched = true;
      return this.session.attempt(this.play(offer));
    };
    return { key: 'P', label: 'Watch the kill-cam', isAtHand: !offer.isWatched, run };
  }

  /** What to draw in place of the live world, and how far through it that is. */
  view(): { moment: Moment; camera: Place; subject?: Place; progress: number } | undefined {
    const { showing } = this;
    if (!showing?.client?.replica.taken) return undefined;
    const { start, end, entity } = showing.offer;
    const moment = showing.client.moment();
    const camera = showing.camera.place(moment);
    const progress = (moment.time - start) / (end - start);
    return camera && { moment, camera, subject: moment.entity(entity), progress };
  }

  stop(): void {
    const client = this.showing?.client;
    this.showing = undefined;
    if (client?.replica.taken) this.onWatched();
    client?.close();
  }

  private async play(offer: Offer): Promise<void> {
    const showing: Showing = (this.showing = { offer, camera: new KillCamCamera(this.session, offer.entity) });
    const stop = () => this.showing === showing && this.stop();
    try {
      const url = new URL('ws', location.href).href.replace(/^http/, 'ws');
      const client = await Client.connect({ url, token: offer.token, reconnect: false });
      if (this.showing !== showing) return client.close();
      showing.client = client;
      client.on('replay.ended', stop);
      client.on('closed', (error) => {
        if (this.showing === showing) this.session.onNotice(this.session.explain(error));
        stop();
      });
      this.onOpened(client);
      await client.watch({ entity: offer.entity, map: true, rate: SNAPSHOT_RATE });
    } catch (error) {
      if (this.showing !== showing) return;
      stop();
      throw error;
    }
  }
}
