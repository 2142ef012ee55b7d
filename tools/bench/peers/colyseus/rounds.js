// Colyseus schema's side of the `views` row. It reads doubles: each client's view, and then one round of poses after
// another. For each round it answers with its seconds, its bytes, and how far off the first client's copy is.
import { Decoder, Encoder, schema, StateView, t } from '@colyseus/schema';
import { Buffer } from 'node:buffer';
import { readSync, writeSync } from 'node:fs';

const [ENTITIES, CLIENTS, VIEW] = process.argv.slice(2).map(Number);
const NAMES = ['x', 'y', 'z', 'vx', 'vy', 'vz', 'qw', 'qx', 'qy', 'qz'];

// The smallest fields that hold a low orbit to 2 mm.
const position = () => t.quantized({ min: -7e6, max: 7e6, bits: 32 });
const part = () => t.quantized({ min: -1, max: 1, bits: 16 });
const fields = NAMES.map((name, index) => [name, index < 3 ? position() : index < 6 ? t.float32() : part()]);
const Entity = schema(Object.fromEntries(fields), 'Entity');
const State = schema({ entities: t.map(Entity).view() }, 'State');

/** Null at the end of the input. */
function read(count) {
  const bytes = Buffer.alloc(8 * count);
  for (let filled = 0, got; filled < bytes.length; filled += got) {
    got = readSync(0, bytes, filled, bytes.length - filled);
    if (got === 0) return null;
  }
  return new Float64Array(bytes.buffer, bytes.byteOffset, count);
}

function place(entity, poses, at) {
  entity.x = poses[at];
  entity.y = poses[at + 1];
  entity.z = poses[at + 2];
  entity.vx = poses[at + 3];
  entity.vy = poses[at + 4];
  entity.vz = poses[at + 5];
  entity.qw = poses[at + 6];
  entity.qx = poses[at + 7];
  entity.qy = poses[at + 8];
  entity.qz = poses[at + 9];
}

Encoder.BUFFER_SIZE = 1 << 25;
const state = new State();
const encoder = new Encoder(state);
const entities = Array.from({ length: ENTITIES }, () => new Entity());
entities.forEach((entity, index) => state.entities.set(String(index), entity));
const views = Array.from({ length: CLIENTS }, () => {
  const view = new StateView();
  for (const index of read(VIEW)) view.add(entities[index]);
  return view;
});
const decoder = new Decoder(new State());

function errorOf(poses) {
  if (decoder.state.entities.size !== VIEW) return Infinity;
  const gaps = [...decoder.state.entities].map(([index, copy]) =>
    ['x', 'y', 'z'].map((name, axis) => Math.abs(copy[name] - poses[index * NAMES.length + axis])),
  );
  return Math.max(...gaps.flat());
}

for (let poses; (poses = read(ENTITIES * NAMES.length));) {
  const start = process.hrtime.bigint();
  entities.forEach((entity, index) => place(entity, poses, index * NAMES.length));
  const cursor = { offset: 0 };
  encoder.encode(cursor);
  const shared = cursor.offset;
  const packets = views.map((view) => encoder.encodeView(view, shared, cursor));
  encoder.discardChanges();
  const seconds = Number(process.hrtime.bigint() - start) / 1e9;
  decoder.decode(packets[0]);
  writeSync(1, `round ${seconds} ${packets.reduce((sum, packet) => sum + packet.length, 0)} ${errorOf(poses)}\n`);
}
