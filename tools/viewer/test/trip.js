// A series of steps in Chromium against the demo, which stops at the first that fails or leaves a console error.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';

import { PROGRAM, Server } from '../../../proto/js/test/server.js';
import { launch, Visitor } from './visitor.js';

export function ask({ server }, method, params = {}) {
  const words = ['ctl', method, JSON.stringify(params), '--server', server.address];
  return JSON.parse(execFileSync(PROGRAM, words, { cwd: server.folder }).toString());
}

/** `name` is the token's, and the other options are those of the browser's page. */
export async function arrive(trip, role, account, { name, ...options } = {}) {
  const token = role && trip.server.token(role, account, name);
  const visitor = await Visitor.arrive(trip.browser, trip.server, token, options);
  trip.visitors.push(visitor);
  return visitor;
}

export function travel(title, steps) {
  test(title, async (context) => {
    const trip = { server: await new Server().start('serve', 'demo'), visitors: [] };
    context.after(() => Promise.all([trip.browser?.close(), trip.server.remove()]));
    trip.browser = await launch();
    for (const [name, step] of Object.entries(steps)) {
      let isDone = false;
      await context.test(name, async () => {
        await step(trip);
        assert.deepEqual(
          trip.visitors.flatMap(({ faults }) => faults),
          [],
        );
        isDone = true;
      });
      if (!isDone) break;
    }
  });
}
