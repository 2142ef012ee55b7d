import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Link } from '../dist/link.js';

const [OPEN, CLOSING] = [1, 2];

function openLink(readyState) {
  const sent = [];
  const socket = Object.assign(new EventTarget(), { readyState, send: (text) => sent.push(text), close() {} });
  const link = new Link(socket, { opened() {}, closed() {} });
  socket.dispatchEvent(new Event('open'));
  return { link, socket, sent };
}

test('nothing is sent on a socket that is closing, and a call is rejected once it has closed', async () => {
  const { link, socket, sent } = openLink(OPEN);
  link.notify('unwatch', {});
  socket.readyState = CLOSING;
  link.notify('unwatch', {});
  const call = link.call('entity.list', {});
  socket.dispatchEvent(new Event('close'));
  await assert.rejects(call, { reason: 'disconnected' });
  assert.deepEqual(sent, ['{"jsonrpc":"2.0","method":"unwatch","params":{}}']);
});

test('a socket that has no readyState is sent to', () => {
  const { link, sent } = openLink(undefined);
  link.notify('unwatch', {});
  assert.equal(sent.length, 1);
});
