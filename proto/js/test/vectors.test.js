// The wire format, held against the vectors that the server is also held against.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

import { carry } from '../dist/index.js';
import { poseFrom, readPacket, resolveEntry } from '../dist/packet.js';
import { writeReport } from '../dist/report.js';
import { assertNear, numbersOf } from './expect.js';

const vectors = JSON.parse(readFileSync(new URL('../../../docs/protocol-vectors.json', import.meta.url)));

test('the packets decode, each against those before it', () => {
  const slots = { 1: [], 200: [] };
  for (const { bytes, entries: expected, ...header } of vectors.packets) {
    const { entries, roundTripMs, ...rest } = readPacket(Buffer.from(bytes, 'hex'));
    assert.deepEqual({ ...rest, round_trip_ms: roundTripMs }, header);
    const decoded = entries.map((entry) => {
      const { handle, slot, baseline } = entry;
      const { frame, motion, numbers } = (slots[handle][slot] = resolveEntry(entry, slots[handle], header.tick, 64));
      return { handle, slot, baseline, exact: 'exact' in entry, frame, motion, pose: numbers };
    });
    assert.deepEqual(decoded, expected);
  }
});

test('a packet that is cut short, or lacks its baseline, is refused', () => {
  const [first, second] = vectors.packets.map(({ bytes }) => Buffer.from(bytes, 'hex'));
  for (const size of [0, 5, 30, first.length - 1]) assert.throws(() => readPacket(first.subarray(0, size)), RangeError);
  assert.throws(() => resolveEntry(readPacket(second).entries[0], [], 643, 64), /no baseline/);
});

test('the reports encode', () => {
  for (const { bytes, last_input, ...report } of vectors.reports) {
    assert.equal(Buffer.from(writeReport({ ...report, lastInput: last_input })).toString('hex'), bytes);
  }
});

test('poses are carried', () => {
  for (const { motion, gm, seconds, pose, carried } of vectors.carrying) {
    assertNear(numbersOf(carry(poseFrom(pose), seconds, motion === 0 ? gm : undefined)), carried, 1e-6);
  }
});
