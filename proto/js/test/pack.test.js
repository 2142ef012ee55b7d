// The package as a stranger gets it.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

import { Server } from './server.js';

const PACKAGE = fileURLToPath(new URL('..', import.meta.url));

test("the packed file installs alone, and the README's example compiles and runs on it", async (context) => {
  const server = await new Server().start('serve', 'demo');
  context.after(() => server.remove());
  const env = { ...process.env, TOKEN: server.token('player', 'ada') };
  const run = (program, ...words) => execFileSync(program, words, { cwd: server.folder, env, encoding: 'utf8' });

  // The other tests are reading dist/, so it is a copy that is compiled again.
  const copy = join(server.folder, 'package');
  cpSync(PACKAGE, copy, { recursive: true });
  const packed = run('npm', 'pack', '--silent', copy).trim();
  writeFileSync(join(server.folder, 'package.json'), '{"type": "module"}');
  run('npm', 'install', '--silent', '--offline', '--no-audit', `./${packed}`);
  const installed = readdirSync(join(server.folder, 'node_modules')).filter((name) => !name.startsWith('.'));
  assert.deepEqual(installed, ['epicycle-client']);

  const loader = "const { Simulation } = await import('epicycle-client/wasm'); await Simulation.load();";
  run(process.execPath, '--input-type=module', '--eval', loader);

  const [, example] = readFileSync(join(PACKAGE, 'README.md'), 'utf8').match(/```ts\n(.*?)```/s);
  const preamble = 'declare const process: { env: Record<string, string> };\n';
  writeFileSync(join(server.folder, 'example.ts'), preamble + example.replace('127.0.0.1:7777', server.address));
  run(join(PACKAGE, 'node_modules/.bin/tsc'), '--strict', '--module', 'nodenext', '--target', 'es2022', 'example.ts');
  const ws = JSON.stringify(join(PACKAGE, 'node_modules/ws'));
  writeFileSync(join(server.folder, 'socket.cjs'), `globalThis.WebSocket ??= require(${ws});`);
  const printed = run(process.execPath, '--require', './socket.cjs', 'example.js');
  const speed = Number(printed.match(/^sf:.* m\/s here, ([\d.]+) m\/s/m)?.[1]);
  // Earth's speed in January, give or take that of its ground.
  assert.ok(Math.abs(speed - 30287) < 465, printed);
});

test('a folder that has never been built installs', (context) => {
  const folder = mkdtempSync(join(tmpdir(), 'epicycle-'));
  context.after(() => rmSync(folder, { recursive: true }));
  const [copy, game] = [join(folder, 'package'), join(folder, 'game')];
  const isSource = (path) => !/^(node_modules|dist)/.test(path.slice(PACKAGE.length));
  cpSync(PACKAGE, copy, { recursive: true, filter: isSource });
  mkdirSync(game);
  writeFileSync(join(game, 'package.json'), '{"type": "module"}');
  const run = (program, ...words) => execFileSync(program, words, { cwd: game, encoding: 'utf8' });
  run('npm', 'install', '--silent', '--prefer-offline', '--no-audit', copy);
  const probe = "import { Client } from 'epicycle-client'; console.log(typeof Client.connect);";
  assert.equal(run(process.execPath, '--input-type=module', '--eval', probe), 'function\n');
});
