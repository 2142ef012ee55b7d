// The packed NuGet file, used from outside the checkout. The projects' analyzers make any finding an error.
import assert from 'node:assert/strict';
import { cpSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';

import { Cluster } from '../../../proto/js/test/server.js';
import { assertBoardedAndFired, ROOT, run, serveRange } from './range.js';

const DOTNET = join(ROOT, 'tools/clients/dotnet');
const folder = mkdtempSync(join(tmpdir(), 'epicycle-'));
after(() => rmSync(folder, { recursive: true }));

/** Returns the path of the program. */
async function build(name) {
  cpSync(join(ROOT, 'proto/csharp', name), join(folder, name), { recursive: true });
  cpSync(join(ROOT, 'proto/csharp/.editorconfig'), join(folder, '.editorconfig'));
  const sources = `<packageSources><clear /><add key="built" value="${join(ROOT, 'build/nuget')}" /></packageSources>`;
  writeFileSync(join(folder, 'nuget.config'), `<configuration>${sources}</configuration>`);
  // A cache that was shared with another run would hold an older package of the same version.
  const env = { ...process.env, NUGET_PACKAGES: join(folder, 'packages') };
  await run(DOTNET, ['build', '--configuration', 'Release', '--output', 'out'], { cwd: join(folder, name), env });
  return join(folder, name, 'out', `${name}.dll`);
}

test('the sample joins by TLS and UDP, walks aboard and fires', async (context) => {
  const sample = await build('Sample');
  const server = await serveRange(context, { tls: true });
  const words = [sample, server.address, server.token('player', 'ada'), join(server.folder, 'range.pem')];
  assertBoardedAndFired(await run(DOTNET, words));
  assert.ok(readdirSync(join(sample, '../runtimes/win-x64/native')).includes('epicycle-client.dll'));
});

test('the tests of the package pass', async (context) => {
  const tests = await build('Tests');
  const passOn = async (server, address, ...words) => {
    const tokens = [server.token('player', 'ada'), server.token('admin', 'root')];
    assert.match(await run(DOTNET, [tests, address, ...tokens, ...words]), /^[1-9]\d* tests passed/);
  };
  await context.test('on one server', async (step) => {
    const server = await serveRange(step);
    await passOn(server, server.address);
  });
  await context.test('on a cluster', async (step) => {
    const cluster = await new Cluster().start(join(ROOT, 'tools/examples/range.json'));
    step.after(() => cluster.remove());
    await passOn(cluster, `127.0.0.1:${cluster.port}`, 'cluster');
  });
});
