// The connection of either program, and its patience with a server that restarts.
import { setTimeout as sleep } from 'node:timers/promises';

import { Client, EpicycleError } from 'epicycle-client';
import WebSocket from 'ws';

const RETRY_MS = 100;

export function connect(): Promise<Client> {
  const { EPICYCLE_SERVER = '127.0.0.1:7777', EPICYCLE_TOKEN } = process.env;
  return Client.connect({ url: `ws://${EPICYCLE_SERVER}/ws`, token: EPICYCLE_TOKEN, WebSocket });
}

/** Starts `work` again after an error with one of these reasons, so it must go by the world and not by memory. */
export async function persist(client: Client, reasons: string[], work: () => Promise<void>): Promise<void> {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      const passing = error instanceof EpicycleError && reasons.includes(error.reason);
      if (!passing || client.state === 'closed') throw error;
      await sleep(RETRY_MS);
    }
  }
}
