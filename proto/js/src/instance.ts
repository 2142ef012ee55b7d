// One instance of the C library as WebAssembly, and the passing of values to and from it.
import { EpicycleError } from './link.js';

type Pointer = number;

/** proto/meson.build lists these, and their C headers describe them. A `bool` is 0 or 1. */
interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  malloc(size: number): Pointer;
  free(block: Pointer): void;
  ep_reason_name(reason: number): Pointer;
  ep_replica_create(tickHz: number, now: number): Pointer;
  ep_replica_predict(replica: Pointer, entity: bigint, sighting: Pointer): number;
  ep_replica_correction(replica: Pointer): number;
  ep_terrain_sampler_create(definition: Pointer, error: Pointer): Pointer;
  ep_terrain_sampler_get(
    sampler: Pointer,
    body: Pointer,
    directions: Pointer,
    points: Pointer,
    count: number,
    error: Pointer,
  ): number;
  ep_wasm_rules(): number;
  ep_wasm_set_clock(replica: Pointer, now: number, tick: number, warp: number): void;
  ep_wasm_take_definition(replica: Pointer, json: Pointer): void;
  ep_wasm_take_rows(replica: Pointer, tick: bigint, input: number, rows: Pointer, size: number): void;
  ep_wasm_take_report(replica: Pointer, bytes: Pointer, size: number): void;
}

/** The layout of an `ep_error`. */
const ERROR = { size: 516, path: 4, message: 132 };
/** WASI's "not supported". The library does no I/O, but a failed assertion tries to print before it traps. */
const NOT_SUPPORTED = 58;
const WASI = new Proxy({}, { get: () => () => NOT_SUPPORTED });

/** All that C allocates goes when this is collected, so nothing has to be destroyed. */
export class Instance {
  readonly c: Exports;
  /** An `ep_error` for any call to fill in. */
  readonly error: Pointer;

  constructor(module: WebAssembly.Module) {
    this.c = new WebAssembly.Instance(module, { wasi_snapshot_preview1: WASI }).exports as unknown as Exports;
    this.c._initialize();
    this.error = this.allocate(ERROR.size);
  }

  allocate(size: number): Pointer {
    const block = this.c.malloc(size) >>> 0;
    if (block === 0) throw new RangeError(`the simulation has no room for ${size} bytes`);
    return block;
  }

  /** Gives `use` a copy of some bytes or text in C's memory, with a zero after it. */
  lend<Result>(value: Uint8Array | string, use: (block: Pointer) => Result): Result {
    const bytes = typeof value === 'string' ? new TextEncoder().encode(value) : value;
    const block = this.allocate(bytes.length + 1);
    new Uint8Array(this.c.memory.buffer, block).set(bytes);
    new Uint8Array(this.c.memory.buffer, block)[bytes.length] = 0;
    try {
      return use(block);
    } finally {
      this.c.free(block);
    }
  }

  text(at: Pointer): string {
    const rest = new Uint8Array(this.c.memory.buffer, at);
    return new TextDecoder().decode(rest.subarray(0, rest.indexOf(0)));
  }

  integer(at: Pointer): number {
    return new DataView(this.c.memory.buffer).getInt32(at, true);
  }

  doubles(at: Pointer, count: number): number[] {
    return Array.from(new Float64Array(this.c.memory.buffer, at, count));
  }

  /** What the last call that failed left in `error`. */
  failure(): EpicycleError {
    const reason = this.text(this.c.ep_reason_name(this.integer(this.error)));
    return new EpicycleError(reason, this.text(this.error + ERROR.message), this.text(this.error + ERROR.path));
  }
}
