// The parts of the viewer's game that need no browser.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { importSource } from './source.js';

const { healthOf, readCard } = await importSource('game/card.ts');
const { lead } = await importSource('game/lead.ts');

test('a shot at the lead meets its target, and there is none for a target that outruns it', () => {
  const position = [300, -40, -500];
  for (const velocity of [
    [0, 0, 0],
    [120, 30, -200],
    [-540, 0, 720],
    [-600, 80, 1000],
  ]) {
    const point = lead(position, velocity, 900);
    const seconds = Math.hypot(...point) / 900;
    assert.ok(Math.hypot(...point.map((x, axis) => x - position[axis] - velocity[axis] * seconds)) < 1e-9);
  }
  assert.equal(lead(position, [600, -80, -1000], 900), undefined);
  assert.equal(lead(position, [0, 2000, 0], 900), undefined);
  assert.deepEqual(lead(position, [0, 2000, 0]), position);
});

test('whatever a script sends is read as a card of bounded size', () => {
  for (const value of [null, 7, 'text', [], { goals: {}, actions: [null, 3, {}], news: 5, score: '1', entity: 4 }])
    assert.deepEqual(readCard(value), readCard({}));
  const card = readCard({ hint: 'x'.repeat(9999), actions: Array(99).fill({ name: 'go', key: 'Escape', confirm: 1 }) });
  assert.equal(card.hint.length, 300);
  assert.equal(card.actions.length, 12);
  assert.deepEqual(card.actions[0], { name: 'go', label: 'go', key: '', suggested: false, confirm: false });
  const data = [
    null,
    { health: 5 },
    { health: 5, max_health: 0 },
    { health: -5, max_health: 20 },
    { health: 5, max_health: 20 },
  ];
  assert.deepEqual(data.map(healthOf), [undefined, undefined, undefined, 0, 0.25]);
});
