// Prints what an entity sees, with nothing but Node: node watch.mjs HOST:PORT TOKEN ENTITY
import { connect } from 'node:net';
import { createInterface } from 'node:readline';

const [address, token, entity] = process.argv.slice(2);
const [host, port] = address.split(':');
const socket = connect(Number(port), host);
const call = (id, method, params) => socket.write(JSON.stringify({ jsonrpc: '2.0', id, method, params }) + '\n');

call(1, 'hello', { protocol: 1, token });
call(2, 'watch', { entity, limit: 5 });
for await (const line of createInterface({ input: socket })) {
  const { error, method, params } = JSON.parse(line);
  if (error) throw new Error(error.message);
  if (method !== 'snapshot') continue;
  for (const { id, name, motion, frame, position } of params.entities) {
    console.log(`${name ?? id} is ${motion} in ${frame} at ${position.map(Math.round).join(', ')}`);
  }
  break; // Without this it prints 20 snapshots a second.
}
socket.destroy();
