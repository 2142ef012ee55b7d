// Reads the packets of binary snapshots.
import { Reader } from './bytes.js';
import type { Pose } from './pose.js';

const PACKET = 3;
const HAS_BASELINE = 0x40;
const IS_EXACT = 0x80;
/** Steps to a unit, for each of a pose's 13 numbers. */
const STEPS = [1024, 1024, 1024, 256, 256, 256, 4096, 4096, 4096, 4096, 512, 512, 512];
/** The numbers before the position's three, which come last on the wire. */
const RATES = 10;

export interface Entry {
  handle: number;
  slot: number;
  baseline: number | null;
  /** Left out where it is the baseline's. */
  where?: { frame: number; motion: number };
  /** One of these two is there. */
  exact?: number[];
  codes?: bigint[];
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

interface Steps {
  span: bigint;
  rates: bigint[];
  trend: bigint[];
  position: bigint[];
}

/** What one of an entity's eight slots holds. */
export interface Slot {
  tick: number;
  frame: number;
  motion: number;
  numbers: number[];
  /** Left out for an exact record, which is never a baseline. */
  steps?: Steps;
}

function readEntry(reader: Reader): Entry {
  const handle = reader.count();
  const slots = reader.u8();
  const entry: Entry = { handle, slot: slots & 7, baseline: slots & HAS_BASELINE ? (slots >> 3) & 7 : null };
  if (entry.baseline === null) entry.where = { frame: reader.count(), motion: reader.count() };
  if (slots & IS_EXACT) entry.exact = STEPS.map(() => reader.f64());
  else entry.codes = reader.codes(STEPS.length);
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

const ORIGIN: Steps = { span: 0n, rates: [], trend: [], position: [] };

/** A bigint divides toward zero and shifts down, as the protocol asks. */
function stepsFrom(baseline: Steps, span: bigint, codes: bigint[], tickHz: number): Steps {
  const at = (list: bigint[], index: number) => list[index] ?? 0n;
  const share = baseline.span > 0n && span <= 2n * baseline.span ? (256n * span) / baseline.span : 0n;
  const trend = codes.slice(0, RATES).map((code, index) => ((at(baseline.trend, index) * share + 128n) >> 8n) + code);
  const rates = trend.map((change, index) => at(baseline.rates, index) + change);
  const travel = (axis: number) => ((at(baseline.rates, axis) + at(rates, axis)) * 2n * span) / BigInt(tickHz);
  const position = codes.slice(RATES).map((code, axis) => at(baseline.position, axis) + travel(axis) + code);
  return { span, rates, trend, position };
}

/** The record that an entry stands for, given its entity's slots. Throws a RangeError if they lack its baseline. */
export function resolveEntry(entry: Entry, slots: readonly (Slot | undefined)[], tick: number, tickHz: number): Slot {
  const baseline = entry.baseline === null ? undefined : slots[entry.baseline];
  const where = entry.where ?? baseline;
  if (!where || (entry.baseline !== null && !baseline)) throw new RangeError(`handle ${entry.handle} has no baseline`);
  const { frame, motion } = where;
  if (entry.exact) return { tick, frame, motion, numbers: entry.exact };
  const span = BigInt(tick - (baseline?.tick ?? tick));
  const steps = stepsFrom(baseline?.steps ?? ORIGIN, span, entry.codes ?? [], tickHz);
  const numbers = [...steps.position, ...steps.rates].map((value, index) => Number(value) / (STEPS[index] ?? 1));
  return { tick, frame, motion, steps, numbers };
}

/** From the 13 numbers of a pose, in the order of an exact record. */
export function poseFrom(numbers: readonly number[]): Pose {
  const at = (index: number) => numbers[index] ?? 0;
  return {
    position: [at(0), at(1), at(2)],
    velocity: [at(3), at(4), at(5)],
    orientation: { w: at(6), x: at(7), y: at(8), z: at(9) },
    angular_velocity: [at(10), at(11), at(12)],
  };
}
