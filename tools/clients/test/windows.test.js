// The DLL as a game gets it, under Wine.
import assert from 'node:assert/strict';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { assertBoardedAndFired, makeCertificate, ROOT, run, serveRange } from './range.js';

const SDK = join(ROOT, 'build/windows/sdk');
const HEADERS = readdirSync(join(SDK, 'include/epicycle')).map((name) => join(SDK, 'include/epicycle', name));

test('the DLL exports what its headers declare, and nothing else', async () => {
  const text = HEADERS.map((header) => readFileSync(header, 'utf8')).join('');
  const declared = [...text.matchAll(/^EP_API .*?(ep_\w+)\(/gm)].map(([, name]) => name);
  const dump = await run('x86_64-w64-mingw32-objdump', ['-p', join(SDK, 'bin/epicycle-client.dll')], {
    maxBuffer: Infinity,
  });
  const [table] = dump.split('[Ordinal/Name Pointer] Table')[1].split('\n\n');
  assert.ok(declared.includes('ep_client_open'));
  assert.deepEqual([...table.matchAll(/\] (\S+)$/gm)].map(([, name]) => name).sort(), declared.sort());
});

test("each header is standard C and C++ for Microsoft's target, with no extension of gcc's", async () => {
  const strict = ['--target=x86_64-pc-windows-msvc', '-ffreestanding', '-pedantic-errors', '-Wall', '-Werror'];
  const allowed = ['-Wno-empty-translation-unit', '-Wno-pragma-once-outside-header'];
  for (const language of [
    ['-xc', '-std=c11'],
    ['-xc++', '-std=c++14'],
  ]) {
    const words = [...strict, ...allowed, ...language, `-I${SDK}/include`];
    for (const header of HEADERS) {
      await run('clang', [...words, '-fsyntax-only', '-include', header, '/dev/null']);
      // Clang would take an attribute even for this target.
      const ownLines = (await run('clang', [...words, '-E', header])).split('\n').filter((line) => /ep_/.test(line));
      assert.doesNotMatch(ownLines.join('\n'), /__attribute__|__typeof__|__extension__/);
    }
  }
});

test('a C program joins by TLS and UDP, walks aboard and fires', async (context) => {
  const server = await serveRange(context, { tls: true });
  const options = { cwd: server.folder };
  cpSync(join(SDK, 'bin'), server.folder, { recursive: true });
  const sources = [join(ROOT, 'tools/examples/board.c'), join(SDK, 'lib/epicycle-client.lib')];
  await run('x86_64-w64-mingw32-gcc', ['-Wall', '-Werror', `-I${SDK}/include`, ...sources, '-o', 'board.exe'], options);
  const board = (address, trusted) =>
    run(join(ROOT, 'tools/clients/wine'), ['board.exe', address, server.token('player', 'ada'), trusted], options);

  assertBoardedAndFired(await board(server.address.replace('127.0.0.1', 'localhost'), 'range.pem'));
  await makeCertificate(server.folder, 'other');
  await assert.rejects(board(server.address, 'other.pem'), /certificate is not trusted/);
  await server.stop();
  await assert.rejects(board(server.address, 'range.pem'), /cannot connect to 127.0.0.1:\d+: .*10061/);
});
