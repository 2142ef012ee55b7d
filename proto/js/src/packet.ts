// Reads the packets of binary snapshots.
import { Reader } from './bytes.js';
import type { Pose } from './pose.js';

const PACKET = 3;
const HAS_BASELINE = 0x40;
const IS_EXACT = 0x80;
const HAS_FRAME = 0x10;
/** The group that each of a pose's 13 numbers belongs to. */
const GROUPS = [0, 0, 0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3];
const stepsToAUnit = (index: number) => (GROUPS[index] === 2 ? 16384 : 1024);

export interface Entry {
  handle: number;
  slot: number;
  baseline: number | null;
  /** Left out where it is the baseline's. */
  where?: { frame: number; motion: number };
  /** One of these two is there. */
  exact?: number[];
  deltas?: bigint[];
}

export interface Packet {
  number: number;
  notices: number;
  tick: number;
  warp: number;
  input: number;
  roundTripMs: number;
  entries: Entry[];
}

/** What one of an entity's eight slots holds. */
export interface Slot {
  tick: number;
  frame: number;
  motion: number;
  numbers: number[];
  /** Left out for an exact record, which is never a baseline for steps. */
  steps?: bigint[];
}

function readEntry(reader: Reader): Entry {
  const handle = reader.count();
  const slots = reader.u8();
  const groups = reader.u8();
  const entry: Entry = { handle, slot: slots & 7, baseline: slots & HAS_BASELINE ? (slots >> 3) & 7 : null };
  if (groups & HAS_FRAME) entry.where = { frame: reader.count(), motion: reader.count() };
  if (slots & IS_EXACT) entry.exact = GROUPS.map(() => reader.f64());
  else entry.deltas = GROUPS.map((group) => (groups & (1 << group) ? reader.zigzag() : 0n));
  return entry;
}

/** Throws a RangeError for bytes that are no packet. */
export function readPacket(bytes: Uint8Array): Packet {
  const reader = new Reader(bytes);
  if (reader.u8() !== PACKET) throw new RangeError('these bytes are not a packet');
  const packet: Packet = {
    number: reader.u16(),
    notices: reader.count(),
    tick: reader.count(),
    warp: reader.f64(),
    input: reader.u16(),
    roundTripMs: reader.count(),
    entries: [],
  };
  while (!reader.isDone) packet.entries.push(readEntry(reader));
  return packet;
}

/** The baseline's steps, with its position moved on to `tick`. A bigint divides toward zero, as the protocol asks. */
function stepsFrom(baseline: Slot | undefined, tick: number, tickHz: number): bigint[] {
  const steps = baseline?.steps ?? [];
  const ticks = BigInt(tick - (baseline?.tick ?? tick));
  return steps.map((value, index) => (index < 3 ? value + ((steps[index + 3] ?? 0n) * ticks) / BigInt(tickHz) : value));
}

/** The record that an entry stands for, given its entity's slots. Throws a RangeError if they lack its baseline. */
export function resolveEntry(entry: Entry, slots: readonly (Slot | undefined)[], tick: number, tickHz: number): Slot {
  const baseline = entry.baseline === null ? undefined : slots[entry.baseline];
  const where = entry.where ?? baseline;
  if (!where || (entry.baseline !== null && !baseline)) throw new RangeError(`handle ${entry.handle} has no baseline`);
  const { frame, motion } = where;
  if (entry.exact) return { tick, frame, motion, numbers: entry.exact };
  const start = stepsFrom(baseline, tick, tickHz);
  const steps = (entry.deltas ?? []).map((delta, index) => (start[index] ?? 0n) + delta);
  return { tick, frame, motion, steps, numbers: steps.map((value, index) => Number(value) / stepsToAUnit(index)) };
}

/** From the 13 numbers of a pose, in the order of a packet. */
export function poseFrom(numbers: readonly number[]): Pose {
  const at = (index: number) => numbers[index] ?? 0;
  return {
    position: [at(0), at(1), at(2)],
    velocity: [at(3), at(4), at(5)],
    orientation: { w: at(6), x: at(7), y: at(8), z: at(9) },
    angular_velocity: [at(10), at(11), at(12)],
  };
}
