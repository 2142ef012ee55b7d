// Holds what the real server says to the package's types, by compiling each answer as a literal of its type. A key that
// the type lacks is an error too.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';
import WebSocket from 'ws';

import { Client } from '../dist/index.js';
import { Cluster, Server, until } from './server.js';

const PACKAGE = fileURLToPath(new URL('../dist/index.js', import.meta.url));
const OPTIONS = {
  strict: true,
  noEmit: true,
  target: ts.ScriptTarget.ES2022,
  module: ts.ModuleKind.NodeNext,
  types: [],
};

const LOW_ORBIT = { frame: 'Earth', orbit: { altitude: 3e5, inclination_deg: 51.6, true_anomaly_deg: -3 } };
const TRIGGERS = [
  'apoapsis',
  { at: 'periapsis', body: 'Earth' },
  { time: 9e4 },
  { true_anomaly_deg: 90 },
  { altitude: 1.2e6, direction: 'rising' },
];

/** Each is a method and its params. Between them they bring out the optional keys, and each form of a value. */
const CALLS = [
  ['entity.spawn', { name: 'scout', class: 'shuttle', owner: 'ada', access: ['bob'], data: { a: 1 }, ...LOW_ORBIT }],
  ['entity.spawn', { name: 'comet', orbit: { periapsis: 1e11, eccentricity: 2, epoch: -5 } }],
  ['entity.spawn', { name: 'stone', frame: 'Mars', position: [1e7, 0, 0] }],
  ['entity.spawn', { name: 'drifter', frame: 'u:1,2,3' }],
  ['entity.set', { entity: 'comet', extra_mass: 1, thrust_scale: 2, torque_scale: 2, owner_data: 1, server_data: 2 }],
  ['entity.control', { entity: 'scout', target: 'Moon', hold: 'target' }],
  ['class.set', { class: { name: 'fighter', weapons: [{ name: 'gun', speed: 1000, range: 5000, ammunition: 9 }] } }],
  ['entity.spawn', { name: 'red', class: 'fighter', frame: 'Moon', orbit: { altitude: 1e5 } }],
  ['weapon.fire', { entity: 'red', weapon: 'gun' }],
  ['entity.near', { entity: 'ada', radius: 100 }],
  ['player.spawn', { account: 'eve' }],
  ...TRIGGERS.map((trigger) => ['maneuver.add', { entity: 'carrier', trigger, delta_v: { prograde: 1 } }]),
  ['maneuver.add', { entity: 'carrier', trigger: { time: 1e5 }, delta_v: [1, 0, 0], finite: true }],
  ['batch', { commands: [{ method: 'data.set', params: { key: 'score', value: 3, public: true } }] }],
  ['timer.set', { name: 'bell', after: 5, every: 50, data: 1 }],
  ['event.emit', { name: 'hail', data: [1], entity: 'scout' }],
  ['script.set', { source: '', name: 'rules', modules: [{ name: 'm', source: '' }] }],
  ['script.get', {}],
  ['watch', { entity: 'ada', encoding: 'json' }],
  ['world.get', {}],
  ['world.definition', {}],
  ['entity.get', { entity: 'ada', frame: 'Sun' }],
  ['entity.list', {}],
  ['entity.list', { limit: 1 }],
  ['data.get', { key: 'score' }],
  ['data.list', {}],
  ['timer.list', {}],
  ['maneuver.list', { entity: 'carrier' }],
  ...['Sun', 'Moon', 'u:1,2,3', 'tender/interior', 'shuttle/interior'].map((frame) => ['frame.get', { frame }]),
  ['system.list', { frame: 'Sun', radius: 1e17 }],
  ...['probe', 'shuttle', 'station', 'ring', 'carrier', 'character', 'crate'].map((name) => [
    'class.get',
    { class: name },
  ]),
  ['ray.cast', { frame: 'shuttle/interior', direction: [0, -1, 0] }],
  ['ray.cast', { frame: 'u:1,2,3', origin: [50, 0, 0], direction: [0, 1, 0] }],
  ['terrain.get', { body: 'Earth' }],
  ['terrain.patch', { body: 'Moon', spacing: 10, side: 2 }],
  ['terrain.patch', { body: 'Moon', spacing: 10, side: 2, brief: true }],
  ...['courier', 'comet', 'stone', 'drifter', 'shuttle'].map((entity) => ['path.get', { entity }]),
  ['path.approach', { entity: 'scout', target: 'station' }],
  ['plan.circularize', { entity: 'scout' }],
  ['plan.hohmann', { entity: 'scout', target: 'station' }],
  ['plan.plane_change', { entity: 'scout', inclination_deg: 10 }],
  ['plan.intercept', { entity: 'scout', target: 'station', flight_time: 3000, standoff: 300 }],
  ['plan.match_velocity', { entity: 'scout', target: 'stone' }],
  ['plan.transfer', { entity: 'scout', target: 'Moon', altitude: 1e5 }],
  ['plan.porkchop', { entity: 'scout', target: 'Moon', altitude: 1e5, departures: 4, min_flight_time: 1 }],
  ['player.list', {}],
  ['player.identify', { entities: ['1', '2', '3', '4', '5', '6', '7', '8', '9'] }],
  ['method.list', {}],
  ['player.kick', { account: 'nobody' }],
  ['player.ban', { account: 'nobody' }],
  ['message.send', { data: 'hello' }],
  ['event.subscribe', { after: 0 }],
  ['server.get', {}],
  ['save.checkpoint', {}],
  ['bookmark.add', { name: 'start' }],
  ['world.set', { players: { choose_warp: true, spawn: LOW_ORBIT, denied: ['message.send'] } }],
  ['warp.request', { rate: 1 }],
  ['warp.set', { rate: 1e4, until: 3000 }],
];

/** The methods whose results have a type at all. */
function typedMethods(program, file) {
  const checker = program.getTypeChecker();
  const results = checker.getTypeAtLocation(program.getSourceFile(file).statements[1]);
  return results
    .getProperties()
    .filter((method) => !(checker.getTypeOfSymbol(method).flags & ts.TypeFlags.Unknown))
    .map((method) => method.name);
}

/** Compiles each `[type, value]`, and returns the complaints and the methods that have no value among them. */
function compile(folder, answers) {
  const file = join(folder, 'answers.mts');
  const lines = [
    `import type { ClientEvents, MethodName, Params, Result } from ${JSON.stringify(PACKAGE)};`,
    'type Results = { [Name in MethodName]: Result<Name> };',
    ...answers.map(([type, value], index) => `export const answer${index}: ${type} = ${JSON.stringify(value)};`),
  ];
  writeFileSync(file, lines.join('\n'));
  const program = ts.createProgram([file], OPTIONS);
  const complaints = ts.getPreEmitDiagnostics(program).map(({ file, start, messageText }) => {
    const type = answers[file.getLineAndCharacterOfPosition(start).line - 2]?.[0];
    return `${type}: ${ts.flattenDiagnosticMessageText(messageText, ' ').slice(-400)}`;
  });
  const untried = typedMethods(program, file).filter((name) => !answers.some(([type]) => type === `Result<'${name}'>`));
  return { complaints: [...new Set(complaints)], untried };
}

test('every result, event and snapshot is of its declared type', async (context) => {
  const server = await new Server().start('serve', 'demo', '--warp', '0', '--db', 'world.db');
  const clients = [];
  context.after(() => {
    for (const client of clients) client.close();
    return server.remove();
  });
  const answers = [];
  const connect = async (token) => {
    const client = await Client.connect({ url: server.url, token, WebSocket });
    clients.push(client);
    answers.push(["Result<'hello'>", client.welcome]);
    for (const name of ['event', 'snapshot', 'message']) {
      client.on(name, (value) => answers.push([`ClientEvents['${name}']`, value]));
    }
    return client;
  };
  const call = async (client, method, params) => {
    const result = await client.call(method, params);
    answers.push([`Params<'${method}'>`, params], [`Result<'${method}'>`, result]);
    return result;
  };

  const player = await connect(server.token('player', 'ada'));
  const admin = await connect(server.token('admin', 'root'));
  for (const [method, params] of CALLS) await call(admin, method, params);
  await until('the warp is over', async () => (await admin.call('world.get', {})).time >= 3000);
  await call(admin, 'entity.list', {});
  await call(admin, 'save.checkpoint', {});
  await call(player, 'entity.list', {});
  await call(player, 'world.get', {});
  await call(player, 'world.definition', {});
  await call(await connect((await call(admin, 'replay.open', {})).token), 'replay.get', {});

  const cluster = await new Cluster().start('demo');
  context.after(() => cluster.remove());
  const operator = await Client.connect({ url: cluster.urlOf(2), token: cluster.token('admin', 'root'), WebSocket });
  clients.push(operator);
  await call(operator, 'cluster.get', {});
  await call(operator, 'cluster.move', { region: 'Venus', to: 'moon' });
  await call(operator, 'cluster.drain', { node: 'moon' });

  assert.deepEqual(compile(server.folder, answers), { complaints: [], untried: [] });
});
