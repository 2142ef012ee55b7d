// What the viewer tells each role, and what it says of other players, the ground and the connection.
import assert from 'node:assert/strict';

import { arrive, ask, travel } from './trip.js';

const SMALL = { viewport: { width: 700, height: 500 } };
/** A name that would raise an error, or hide itself from the test, if it were ever taken for markup. */
const BOB = 'Bob <img src=x onerror=b>';

const characterOf = (trip, owner) => ask(trip, 'entity.list', { owner, class: 'character' }).entities[0].id;

function setPlayers(trip, changes) {
  ask(trip, 'world.set', { players: { ...ask(trip, 'world.get').players, ...changes } });
}

travel('roles, names, and waiting', {
  async 'she is told that the ground is loading until it has come'(trip) {
    const eve = (trip.eve = await arrive(trip, 'player', 'eve', { name: 'Eve Adams', ...SMALL }));
    await eve.sees('#waiting', 'Loading the ground');
    await eve.hasTerrain();
    await eve.sees('#waiting', /^$/);
    await eve.sees('#account', 'Eve Adams · player');
  },

  async 'another player has his display name, as text, and is away once he has left'(trip) {
    const { eve } = trip;
    const bob = await arrive(trip, 'player', 'b-1047', { name: BOB, ...SMALL });
    await eve.sees('#events', `${BOB} joined.`);
    for (const [owner, z] of [
      ['eve', 3],
      ['b-1047', -3],
    ])
      ask(trip, 'entity.teleport', {
        entity: characterOf(trip, owner),
        frame: 'shuttle/interior',
        position: [0, -1.4, z],
      });
    await eve.sees('#labels', BOB);
    assert.doesNotMatch(await eve.read('#labels'), /away/);
    await bob.page.close();
    await eve.sees('#events', `${BOB} left.`);
    await eve.sees('#labels', `${BOB}away`);
    assert.doesNotMatch(await eve.read('#hud'), /b-1047/);
  },

  async 'a refusal is a sentence, with a name where the server gave an id'(trip) {
    const { eve } = trip;
    ask(trip, 'entity.set', { entity: 'shuttle', owner: 'someone' });
    await eve.sees('#keys', /(Open|Close) airlock/);
    await eve.page.keyboard.press('g');
    await eve.sees('#notice', /^You are not on the access list of the shuttle\.$/);
  },

  async "a player is offered what the world's rules allow, as they change"(trip) {
    const { eve } = trip;
    setPlayers(trip, { choose_warp: false, denied: ['door.set'] });
    await eve.sees('#keys', /^(?!.*airlock)/s);
    await eve.page.keyboard.press('m');
    await eve.sees('#rows', 'shuttle');
    assert.equal(await eve.read('#warp'), '');
    setPlayers(trip, { choose_warp: true });
    await eve.sees('#warp button', /^1×\n10×/);
    await eve.find('courier');
    await eve.sees('#craft-name', 'courier');
    assert.equal(await eve.read('#craft :is(button, summary)'), '');
  },

  async 'a server that is frozen, and then stopped, is said to be, and so is its return'(trip) {
    const { eve, server } = trip;
    server.process.kill('SIGSTOP');
    await eve.sees('#waiting', 'The server is not answering');
    await server.stop();
    await eve.sees('#waiting', 'The connection is lost');
    await server.start('serve');
    await eve.sees('#waiting', 'Connected again');
    // Chromium itself logs each attempt that finds nobody listening, and no page can prevent that.
    eve.faults = eve.faults.filter((fault) => !fault.startsWith(`WebSocket connection to '${server.url}' failed`));
    await eve.page.close();
  },

  async 'a spectator can only look, and an admin can command and pause'(trip) {
    const sam = await arrive(trip, 'spectator', 'sam', SMALL);
    await sam.find('courier');
    await sam.sees('#queue', 'm/s');
    assert.deepEqual((await sam.read('#hud :is(button:not(.row), summary)')).split('\n'), ['Map', 'Ride along']);
    await sam.page.close();

    const root = await arrive(trip, 'admin', 'root', SMALL);
    await root.click('Map');
    await root.find('courier');
    await root.sees('#craft summary', /Autopilot\nBurn\nPlanners/);
    await root.click('Pause');
    await root.sees('#pace', 'paused');
  },
});
