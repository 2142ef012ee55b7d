// The replay's slider under a hand, in Chromium.
import assert from 'node:assert/strict';

import { Operator } from './operator.js';
import { arrive, travel } from './trip.js';

const DAYS = 12;

/** Notes the slider's width and value at every change to the bar, and so whenever the page could have moved it. */
function record() {
  const slider = globalThis.document.getElementById('scrub');
  const note = () => globalThis.seen.push([slider.getBoundingClientRect().width, slider.valueAsNumber]);
  globalThis.seen = [];
  note();
  new globalThis.MutationObserver(note).observe(slider.parentElement, { childList: true, subtree: true });
}

travel('a replay is scrubbed by hand', {
  async 'the slider keeps its width, and goes only where it is dragged'(trip) {
    const operator = await Operator.connect(trip.server);
    await operator.advance(DAYS * 86400);
    await trip.server.stop();
    await trip.server.start('replay', 'world.db', '--serve');
    const root = (trip.root = await arrive(trip, 'admin', 'operator'));
    const { page } = root;
    await root.sees('#scrub-end', `${DAYS} d`);
    await page.evaluate(record);
    const box = await page.locator('#scrub').boundingBox();
    const at = (share) => [box.x + share * box.width, box.y + box.height / 2];
    await page.mouse.move(...at(0.02));
    await page.mouse.down();
    // The time beside it grows from "00:00:00" to "11 d 00:00:00" on the way.
    for (let share = 0.05; share < 0.96; share += 0.1) {
      await page.mouse.move(...at(share));
      await root.sees('#scrub-time', (await page.evaluate('Math.floor(scrub.valueAsNumber / 86400) || ""')) + '');
    }
    await page.mouse.up();
    await root.sees('#time', /^11 d /);
    await root.looks();
    const seen = await page.evaluate('seen');
    assert.ok(seen.length >= 10);
    assert.deepEqual([...new Set(seen.map(([width]) => width))], [box.width]);
    assert.ok(
      seen.every(([, time], index) => time > (seen[index - 1]?.[1] ?? 0) - 1),
      JSON.stringify(seen),
    );
  },

  async 'after a click far back it stays there, and does not spring to where the picture still is'({ root }) {
    await root.page.evaluate('seen = []');
    await root.page.locator('#scrub').click();
    await root.sees('#time', /^[56] d /);
    await root.looks();
    const days = (await root.page.evaluate('seen')).map(([, time]) => Math.round(time / 86400));
    assert.deepEqual([...new Set(days.slice(days.indexOf(DAYS / 2)))], [DAYS / 2]);
  },
});
