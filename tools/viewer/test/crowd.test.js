// The map of a world with 5,000 objects, in Chromium, for a player with no more than the usual bandwidth.
import assert from 'node:assert/strict';

import { until } from '../../../proto/js/test/server.js';
import { Operator } from './operator.js';
import { arrive, ask, travel } from './trip.js';

const COUNT = 5000;

function satellite(index) {
  const orbit = {
    altitude: index % 5 === 0 ? 20000e3 : 500e3 + 300 * index,
    inclination_deg: index % 5 === 0 ? 55 : (index * 37) % 100,
    ascending_node_deg: index % 5 === 0 ? 60 * (index % 6) : (index * 53) % 360,
    true_anomaly_deg: (index * 137.508) % 360,
  };
  // The first to be made have names that hold the last one's.
  return { method: 'entity.spawn', params: { name: `sat ${COUNT - index}`, frame: 'Earth', orbit } };
}

/** Keeps in `points` how many places on the sheet of lines were dotted in the last whole picture. */
function countPoints() {
  const pen = globalThis.document.getElementById('lines').getContext('2d');
  const { clearRect, fillRect } = pen;
  let places = new Set();
  pen.clearRect = (...box) => {
    [globalThis.points, places] = [places.size, new Set()];
    clearRect.apply(pen, box);
  };
  pen.fillRect = (...box) => {
    places.add(box.map(Math.round).join());
    fillRect.apply(pen, box);
  };
}

travel('a player finds their way among 5,000 objects', {
  async 'the search finds what has not come into view yet, and never says that it is not there'(trip) {
    const operator = await Operator.connect(trip.server);
    const commands = Array.from({ length: COUNT }, (_, index) => satellite(index));
    while (commands.length > 0) await operator.call('batch', { commands: commands.splice(0, 1000) });
    // It is the farthest, and so the last that a replica is told of.
    ask(trip, 'entity.spawn', { name: 'Needle', class: 'shuttle', frame: 'Mars', orbit: { altitude: 900e3 } });
    const eve = (trip.eve = await arrive(trip, 'player', 'eve'));
    await eve.click('Map');
    await eve.page.evaluate(() => {
      const rows = globalThis.document.getElementById('rows');
      const note = () => (globalThis.hasDenied ||= rows.textContent.includes('Nothing'));
      new globalThis.MutationObserver(note).observe(rows, { childList: true });
    });
    await eve.page.fill('#search', 'needl');
    await eve.sees('#rows', /^Needleshuttle/);
    await eve.page.click('#rows .row');
    await eve.sees('#craft-name', 'Needle');
    await eve.sees('#flight', '900 km × 900 km');
    await eve.sees('#labels', 'Needle');
    await eve.page.fill('#search', '');
    const [, inView] = /([\d,]+) more in view/.exec(await eve.read('#rows')) ?? [0, '0'];
    assert.ok(Number(inView.replace(',', '')) < COUNT - 100, 'the replica was full already');
    await eve.page.fill('#search', 'sat 1');
    await eve.sees('#rows', /^sat 1probe.*narrow the search\.$/);
    assert.ok(!(await eve.page.evaluate('globalThis.hasDenied')));
  },

  async 'it says so of what does not exist, once the server has'({ eve }) {
    await eve.page.fill('#search', 'haystack');
    await eve.sees('#rows', /^Nothing matches\.$/);
  },

  async 'thousands are drawn as points, with few names'(trip) {
    await trip.eve.find('sat 4999');
    await trip.eve.page.evaluate(countPoints);
    await until('there are 2,000 on this side of Earth', () => trip.eve.page.evaluate('globalThis.points > 2000'));
    assert.ok((await trip.eve.page.locator('.label').count()) < 20);
    await trip.eve.photograph('crowd');
  },
});
