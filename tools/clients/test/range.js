// The real server on tools/examples/range.json, and running the programs that join it.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

import { Server } from '../../../proto/js/test/server.js';

export const ROOT = fileURLToPath(new URL('../../..', import.meta.url));
/** It is there to end a failure, not to judge speed. */
const LIMIT_MS = 300000;

/** What a program that must succeed prints. */
export async function run(program, words, options = {}) {
  try {
    const { stdout } = await promisify(execFile)(program, words, { timeout: LIMIT_MS, ...options });
    return stdout.replaceAll('\r\n', '\n');
  } catch (error) {
    throw new Error(`${program} failed: ${error.stdout}${error.stderr}`, { cause: error });
  }
}

export function makeCertificate(folder, name) {
  const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', `${name}.key`];
  return run('openssl', ['req', '-x509', ...key, '-subj', `/CN=${name}`, '-out', `${name}.pem`], { cwd: folder });
}

/** With `tls`, its certificate is `range.pem` in its folder. */
export async function serveRange(context, { tls = false } = {}) {
  const server = new Server();
  if (tls) await makeCertificate(server.folder, 'range');
  const secure = tls ? ['--tls-certificate', 'range.pem', '--tls-key', 'range.key'] : [];
  context.after(() => server.remove());
  return server.start('serve', join(ROOT, 'tools/examples/range.json'), ...secure);
}

/** The examples in C and in C# say the same. The shuttle is entity 1. */
export function assertBoardedAndFired(printed) {
  assert.match(printed, /^joined.*\naboard i:1, predicted in i:1, by UDP\nhit with the rifle\n$/);
}
