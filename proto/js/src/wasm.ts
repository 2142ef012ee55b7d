// The server's own simulation as WebAssembly, for prediction and terrain. It is imported as `epicycle-client/wasm`.
import { fromBase64 } from './bytes.js';
import { Instance } from './instance.js';
import type { Vec3 } from './math.js';
import type { Result } from './methods.js';
import { poseFrom } from './packet.js';
import type { Foresight, Prediction, Predictor } from './prediction.js';
import { MOTIONS } from './records.js';
import type { Welcome, WorldDefinition } from './records.js';

/** The layout of an `ep_sighting`, and the doubles in a pose and in an `ep_terrain_point`. */
const SIGHTING = { size: 240, motion: 96, pose: 104 };
const POSE_DOUBLES = 13;
const POINT_DOUBLES = 8;

async function bytesAt(url: URL): Promise<BufferSource> {
  if (url.protocol === 'file:') {
    // Node cannot fetch a file. With the name in a variable, a bundler for browsers leaves this import alone.
    const name = 'node:fs/promises';
    type Files = { readFile(url: URL): Promise<BufferSource> };
    return ((await import(/* webpackIgnore: true */ /* @vite-ignore */ name)) as Files).readFile(url);
  }
  const response = await fetch(url);
  if (!response.ok) throw new Error(`cannot fetch ${url.href}: ${response.status}`);
  return response.arrayBuffer();
}

export class Simulation implements Prediction {
  private constructor(private readonly module: WebAssembly.Module) {}

  /** By default from the package's own `epicycle.wasm`. */
  static async load(source: URL | BufferSource = new URL('./epicycle.wasm', import.meta.url)): Promise<Simulation> {
    return new Simulation(await WebAssembly.compile(source instanceof URL ? await bytesAt(source) : source));
  }

  /** For the client. Under other rules than the server's it would predict wrongly, so then there is none. */
  predictor({ rules, tick_hz }: Welcome): Predictor | undefined {
    const instance = new Instance(this.module);
    return instance.c.ep_wasm_rules() === rules ? new WasmPredictor(instance, tick_hz) : undefined;
  }

  /** Takes the result of `world.definition`. Throws an `EpicycleError` if it cannot be used. */
  terrain(definition: WorldDefinition): Terrain {
    return new Terrain(new Instance(this.module), definition);
  }
}

class WasmPredictor implements Predictor {
  private readonly replica: number;
  private readonly sighting: number;
  private correction: 'none' | 'due' | 'made' = 'none';

  constructor(
    private readonly instance: Instance,
    tickHz: number,
  ) {
    this.replica = instance.c.ep_replica_create(tickHz, 0);
    this.sighting = instance.allocate(SIGHTING.size);
  }

  takeNotice(method: string, params: unknown): void {
    const { instance, replica } = this;
    if (method === 'excerpt.definition') {
      instance.lend(JSON.stringify(params), (json) => instance.c.ep_wasm_take_definition(replica, json));
    } else if (method === 'excerpt') {
      const { tick, input, rows } = params as { tick: number; input: number; rows: string };
      const bytes = fromBase64(rows);
      instance.lend(bytes, (block) => instance.c.ep_wasm_take_rows(replica, BigInt(tick), input, block, bytes.length));
      this.correction = 'due';
    }
  }

  setClock(now: number, tick: number, warp: number): void {
    this.instance.c.ep_wasm_set_clock(this.replica, now / 1000, tick, warp);
  }

  takeReport(report: Uint8Array): void {
    this.instance.lend(report, (block) => this.instance.c.ep_wasm_take_report(this.replica, block, report.length));
  }

  predict(entity: string): Foresight | undefined {
    const { instance, sighting } = this;
    if (!instance.c.ep_replica_predict(this.replica, BigInt(entity), sighting)) return undefined;
    if (this.correction === 'due') this.correction = 'made';
    return {
      frame: instance.text(sighting),
      motion: MOTIONS[instance.integer(sighting + SIGHTING.motion)] ?? 'moving',
      pose: poseFrom(instance.doubles(sighting + SIGHTING.pose, POSE_DOUBLES)),
    };
  }

  takeCorrection(): number | undefined {
    if (this.correction !== 'made') return undefined;
    this.correction = 'none';
    return this.instance.c.ep_replica_correction(this.replica);
  }
}

/** The height function of every body in a world. */
class Terrain {
  private readonly sampler: number;

  constructor(
    private readonly instance: Instance,
    definition: WorldDefinition,
  ) {
    const create = (json: number) => instance.c.ep_terrain_sampler_create(json, instance.error);
    this.sampler = instance.lend(JSON.stringify(definition), create);
    if (this.sampler === 0) throw instance.failure();
  }

  /** What `terrain.get` would return in each direction of a body's fixed frame. The body is a name or a frame id. */
  sample(body: string, directions: readonly Vec3[]): Result<'terrain.get'>[] {
    const { instance } = this;
    const count = directions.length;
    // One block has the directions, and then room for the answers.
    const block = new Float64Array(count * (3 + POINT_DOUBLES));
    directions.forEach((direction, index) => block.set(direction, 3 * index));
    const numbers = instance.lend(new Uint8Array(block.buffer), (start) => {
      const points = start + 3 * count * block.BYTES_PER_ELEMENT;
      const get = (name: number) =>
        instance.c.ep_terrain_sampler_get(this.sampler, name, start, points, count, instance.error);
      if (!instance.lend(body, get)) throw instance.failure();
      return instance.doubles(points, count * POINT_DOUBLES);
    });
    return directions.map((_, index) => {
      const at = (place: number) => numbers[index * POINT_DOUBLES + place] ?? 0;
      return { height: at(0), depth: at(1), normal: [at(2), at(3), at(4)], position: [at(5), at(6), at(7)] };
    });
  }
}

export type { Terrain };
