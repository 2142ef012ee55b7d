// Runs the real program for a test, on a free port and in a folder of its own.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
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

  token(role, account, name) {
    const words = ['token', '--role', role, '--account', account, ...(name ? ['--name', name] : [])];
    return execFileSync(PROGRAM, words, { cwd: this.folder }).toString().trim();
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

/** A port that is free, with the three after it. */
async function freePorts() {
  const isFree = (port) =>
    new Promise((resolve) => {
      const probe = createServer().on('error', () => resolve(false));
      probe.listen(port, '127.0.0.1', () => probe.close(() => resolve(true)));
    });
  for (;;) {
    const first = 20000 + Math.floor(Math.random() * 10000);
    if ((await Promise.all([0, 1, 2, 3].map((offset) => isFree(first + offset)))).every(Boolean)) return first;
  }
}

/** The nodes earth, moon and mars of `tools/cluster`, which are numbered from 0. */
export class Cluster extends Server {
  async start(world) {
    // Under root the database runs as another user, who has to get to its folder.
    chmodSync(this.folder, 0o711);
    this.port = await freePorts();
    const tool = fileURLToPath(new URL('../../../tools/cluster', import.meta.url));
    const env = { ...process.env, EPICYCLE: PROGRAM, PORT: String(this.port) };
    this.process = spawn(tool, [world, this.folder], { cwd: this.folder, env });
    let said = '';
    for (const stream of [this.process.stdout, this.process.stderr]) stream.on('data', (text) => (said += text));
    await until('the nodes listen', () => {
      if (this.process.exitCode !== null) throw new Error(`the cluster stopped: ${said}`);
      return said.includes('Ctrl-C');
    });
    return this;
  }

  urlOf(node) {
    return `ws://127.0.0.1:${this.port + node}/ws`;
  }

  token(role, account) {
    const words = ['token', '--role', role, '--account', account, '--secret-file', join(this.folder, 'secret')];
    return execFileSync(PROGRAM, words).toString().trim();
  }
}
