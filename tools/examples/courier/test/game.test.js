// The whole game against the real server: the program that EPICYCLE names, or else the one in build/.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

import { PROGRAM, Server, until } from '../../../../proto/js/test/server.js';

const beside = (path) => fileURLToPath(new URL(path, import.meta.url));
const SERVE = ['serve', beside('../world.json'), '--warp', '16'];

/** Only there to end a failure. */
const PATIENCE = { timeout: 300000 };

class Game {
  server = new Server();
  programs = [];

  start(script, role, account, ...words) {
    const { server } = this;
    const env = { ...process.env, EPICYCLE_SERVER: server.address, EPICYCLE_TOKEN: server.token(role, account) };
    const stdio = ['ignore', 'pipe', 'inherit'];
    const child = spawn(process.execPath, [beside(`../dist/${script}.js`), ...words], { env, stdio });
    const program = { child, said: '', status: once(child, 'close').then(([status]) => status) };
    child.stdout.on('data', (text) => (program.said += text));
    this.programs.push(program);
    return program;
  }

  epicycle(...words) {
    return execFileSync(PROGRAM, words, { cwd: this.server.folder, encoding: 'utf8' });
  }

  get(entity) {
    return JSON.parse(this.epicycle('ctl', 'entity.get', JSON.stringify({ entity }), '--server', this.server.address));
  }

  history() {
    return this.epicycle('export', 'events', 'world.db', '--format', 'jsonl').trim().split('\n').map(JSON.parse);
  }

  async end() {
    for (const { child } of this.programs) child.kill();
    await this.server.remove();
  }
}

function hear(program, words) {
  const heard = () => {
    assert.ok(!program.child.exitCode, `a program failed before it said "${words}"`);
    return program.said.includes(words);
  };
  return until(`a program says "${words}"`, heard, PATIENCE.timeout);
}

test('couriers carry crates to the depot, and are paid once for each whatever restarts', PATIENCE, async (context) => {
  const game = new Game();
  context.after(() => game.end());
  await game.server.start(...SERVE);
  const controller = game.start('controller', 'admin', 'controller');
  for (const account of ['ada', 'bo']) assert.equal(await game.start('player', 'player', account, '0').status, 0);
  await hear(controller, '"bo":0');

  // Both deliver while there is no controller, and the next one catches up.
  controller.child.kill('SIGKILL');
  const ada = game.start('player', 'player', 'ada', '20');
  const bo = game.start('player', 'player', 'bo', '10');
  await Promise.all([hear(ada, 'delivered'), hear(bo, 'delivered')]);
  assert.deepEqual(game.get('depot').data.scores, { ada: 0, bo: 0 });
  ada.said = '';
  game.start('controller', 'admin', 'controller');
  assert.equal(await bo.status, 0);

  // The server restarts during the second job: in mid-flight, if the machine keeps up.
  await hear(ada, 'picked up');
  await sleep(1000);
  await game.server.stop();
  await game.server.start(...SERVE);
  assert.equal(await ada.status, 0);
  assert.deepEqual(game.get('depot').data.scores, { ada: 20, bo: 10 });

  const deck = `i:${game.get('depot').id}`;
  await game.server.stop();
  const history = game.history();
  const framesOf = (kind) => history.filter(({ event }) => event === kind).map(({ frame }) => frame);
  assert.match(framesOf('picked_up').join(' '), /^sf:\S+ sf:\S+ sf:\S+$/);
  assert.deepEqual(framesOf('dropped'), [deck, deck, deck]);
  assert.equal(framesOf('teleported').length, 2, 'only to their berths, when they were hired');
  assert.deepEqual(framesOf('destroyed'), []);
  assert.match(game.epicycle('replay', 'world.db', '--verify'), /verified/i);
});

test('the script pays as the controller does, through a kill of the server', PATIENCE, async (context) => {
  const game = new Game();
  const serve = ['serve', beside('../scripted.json'), '--warp', '16'];
  context.after(() => game.end());
  await game.server.start(...serve);
  const ada = game.start('player', 'player', 'ada', '20');
  await hear(ada, 'delivered');
  await game.server.stop('SIGKILL');
  await game.server.start(...serve);
  assert.equal(await ada.status, 0);

  assert.deepEqual(game.get('depot').data.scores, { ada: 20 });
  await game.server.stop();
  const history = game.history();
  const ticksOf = (kind) => history.filter(({ event }) => event === kind).map(({ tick }) => tick);
  assert.deepEqual(ticksOf('script_failed'), []);
  assert.deepEqual(ticksOf('removed'), ticksOf('dropped'), 'each crate is paid for on the tick that it is put down');
  assert.match(game.epicycle('replay', 'world.db', '--verify'), /verified/i);
});
