// The viewer's prediction in Chromium, behind a proxy that makes the round trip 200 ms longer.
/* global document, MutationObserver, window */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { test } from 'node:test';

import { until } from '../../../proto/js/test/server.js';
import { launch, Visitor } from '../../viewer/test/visitor.js';
import { serveRange } from './range.js';

const ONE_WAY_MS = 100;
const MOST_CORRECTION = 0.02;
/** Metres from where she starts. The foot of the ramp is further than this. */
const RUN_UP = 8;

class SlowProxy {
  /** While this is a list, all that is bound for the server waits in it. */
  held;
  sockets = new Set();

  async start(address) {
    const [host, port] = address.split(':');
    this.listener = createServer({ noDelay: true }, (near) => {
      const far = connect({ host, port: Number(port), noDelay: true });
      this.relay(near, far, (send) => (this.held ? this.held.push(send) : send()));
      this.relay(far, near, (send) => send());
    });
    await once(this.listener.listen(0, '127.0.0.1'), 'listening');
    this.address = `127.0.0.1:${this.listener.address().port}`;
    return this;
  }

  relay(from, to, pass) {
    const later = (send) => setTimeout(() => pass(send), ONE_WAY_MS);
    this.sockets.add(from);
    from.on('data', (bytes) => later(() => to.write(bytes)));
    from.on('close', () => later(() => to.end()));
    from.on('error', () => undefined);
  }

  close() {
    for (const socket of this.sockets) socket.destroy();
    this.listener.close();
  }
}

/** Runs in the page, and notes each key, each picture's camera and each correction in the order that they happen. */
function keepLog() {
  const picture = document.getElementById('picture');
  const log = (window.log = []);
  const observer = new MutationObserver((records) => note(records));
  const note = (records) => {
    records.forEach(({ attributeName: name }, index) => {
      const next = records.slice(index + 1).find(({ attributeName }) => attributeName === name);
      const value = next ? next.oldValue : picture.getAttribute(name);
      const [frame, ...position] = value.split(' ');
      log.push(name === 'data-camera' ? { frame, position: position.map(Number) } : { correction: Number(value) });
    });
  };
  observer.observe(picture, { attributeFilter: ['data-camera', 'data-correction'], attributeOldValue: true });
  window.addEventListener('keydown', ({ code }) => log.push({ key: code }), { capture: true });
}

const apart = (a, b) => Math.hypot(...a.position.map((value, axis) => value - b.position[axis]));
const pictures = (log) => log.filter(({ frame }) => frame);
const corrections = (log) => log.flatMap(({ correction }) => correction ?? []);

test('prediction hides a round trip of 200 ms', async (context) => {
  const server = await serveRange(context);
  const proxy = await new SlowProxy().start(server.address);
  const browser = await launch();
  context.after(() => browser.close().then(() => proxy.close()));
  const ada = await Visitor.arrive(browser, proxy, server.token('player', 'ada'));
  await ada.page.setViewportSize({ width: 480, height: 270 });
  await ada.page.waitForSelector('#picture[data-correction]');
  await ada.hasTerrain();
  await ada.page.evaluate(keepLog);
  const logWhen = (what, isSo) => until(what, () => ada.page.evaluate('window.log').then((log) => isSo(log) && log));
  const standStill = async () => {
    await logWhen('she stands still', (log) => {
      const last = pictures(log).slice(-10);
      return last.length === 10 && last.every((picture) => apart(picture, last[0]) < 1e-6);
    });
    await ada.page.evaluate('window.log.splice(0, window.log.findLastIndex(({ frame }) => frame))');
  };

  await context.test('walking up the ramp into the ship is corrected by under 2 cm', async (step) => {
    await standStill();
    await ada.page.keyboard.down('w');
    // The shuttle's origin is 10 m from its ramp, so by here the server has long agreed that she is aboard.
    const isWellInside = ({ frame, position }) => frame === 'i:1' && position[2] < 6;
    const log = await logWhen('she is well inside', (log) => log.some(isWellInside));
    await ada.page.keyboard.up('w');
    const [start] = pictures(log);
    const nearRamp = log.findIndex((entry) => entry.frame && apart(entry, start) > RUN_UP);
    const aboard = log.findIndex(({ frame }) => frame === 'i:1');
    const [outside, inside] = [corrections(log.slice(nearRamp, aboard)), corrections(log.slice(aboard))];
    const [worst, atStart] = [Math.max(...outside, ...inside), Math.max(...corrections(log.slice(0, nearRamp)))];
    step.diagnostic(
      `${worst} m at worst in ${outside.length + inside.length} reconciliations; ${atStart} m on setting off`,
    );
    assert.ok(outside.length > 0 && inside.length > 0);
    assert.ok(worst < MOST_CORRECTION, `${worst} m`);
  });

  await context.test('a key moves her in the next frame, before the server can have heard of it', async () => {
    await standStill();
    proxy.held = [];
    await ada.page.keyboard.down('s');
    const pressed = (log) => log.findIndex(({ key }) => key === 'KeyS');
    const log = await logWhen(
      'a frame follows',
      (log) => pressed(log) > 0 && pictures(log.slice(pressed(log))).length > 0,
    );
    const [before, next] = [pictures(log.slice(0, pressed(log))).at(-1), pictures(log.slice(pressed(log)))[0]];
    assert.ok(next.position[2] - before.position[2] > 1e-5, JSON.stringify([before, next]));
  });
  assert.deepEqual(ada.faults, []);
});
