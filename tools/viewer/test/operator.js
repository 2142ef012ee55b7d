// An admin's connection that stays open, for a test that runs the world a little at a time.
import { connect } from 'node:net';
import { createInterface } from 'node:readline';

export class Operator {
  /** Those that it has subscribed to. */
  events = [];
  #waiting = [];

  static async connect(server) {
    const operator = new Operator();
    const [host, port] = server.address.split(':');
    operator.socket = connect({ host, port: Number(port), noDelay: true });
    // The server ends it when the test is over.
    createInterface({ input: operator.socket })
      .on('error', () => undefined)
      .on('line', (line) => operator.#hear(JSON.parse(line)));
    await operator.call('hello', { protocol: 1, token: server.token('admin', 'stagehand') });
    return operator;
  }

  call(method, params = {}) {
    this.socket.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method, params })}\n`);
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }

  /** Runs the world for so long, and pauses it at the tick that it returns. How slow the machine is then matters little. */
  async advance(seconds) {
    const until = (await this.call('world.get')).time + seconds;
    await this.call('warp.set', { rate: Math.max(seconds * 200, 10), until });
    while ((await this.call('world.get')).time < until);
    await this.call('warp.set', { rate: 0 });
    return (await this.call('world.get')).tick;
  }

  #hear({ id, result, error, method, params }) {
    if (method === 'event') this.events.push(params);
    if (id === undefined) return;
    const { resolve, reject } = this.#waiting.shift();
    if (error) reject(new Error(error.message));
    else resolve(result);
  }
}
