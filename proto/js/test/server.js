// Runs the real program for a test, on a free port and in a folder of its own.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

export const PROGRAM = process.env.EPICYCLE ?? fileURLToPath(new URL('../../../build/epicycle', import.meta.url));

/** Resolves with the first truthy answer of `ask`. The limit is there to end a failure, not to judge speed. */
export async function until(what, ask, limitMs = 60000) {
  for (const deadline = Date.now() + limitMs; Date.now() < deadline; await sleep(20)) {
    const answer = await ask();
    if (answer) return answer;
  }
  throw new Error(`gave up waiting until ${what}`);
}

export class Server {
  folder = mkdtempSync(join(tmpdir(), 'epicycle-'));
  /** Once it has run, a restart takes the same port. */
  address = '127.0.0.1:0';

  get url() {
    return `ws://${this.address}/ws`;
  }

  async start(...words) {
    this.process = spawn(PROGRAM, [...words, '--listen', this.address], { cwd: this.folder });
    let said = '';
    for (const stream of [this.process.stdout, this.process.stderr]) stream.on('data', (text) => (said += text));
    this.address = await until('the server listens', () => {
      if (this.process.exitCode !== null) throw new Error(`the server stopped: ${said}`);
      return said.match(/(127\.0\.0\.1:[1-9]\d*)\D/)?.[1];
    });
    return this;
  }

  token(role, account) {
    return execFileSync(PROGRAM, ['token', '--role', role, '--account', account], { cwd: this.folder })
      .toString()
      .trim();
  }

  async stop(signal = 'SIGTERM') {
    if (this.process.exitCode !== null || this.process.signalCode !== null) return;
    this.process.kill('SIGCONT');
    this.process.kill(signal);
    await once(this.process, 'exit');
  }

  async remove() {
    await this.stop();
    rmSync(this.folder, { recursive: true });
  }
}
