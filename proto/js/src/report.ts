// Writes reports: which packets were taken, and the player's inputs.
import { integerBytes, varintBytes } from './bytes.js';
import { clamp, unit, ZERO } from './math.js';
import type { Vec3 } from './math.js';

const REPORT = 4;
const FLAGS = { character: 1, run: 2, jump: 4, turns: 8 };

export interface Triggers {
  /**
   * A bit for each of the entity's weapons, which fires until an input leaves it out. For a character in a seat that
   * has turrets, the bits are those of the turrets.
   */
  triggers?: number;
  /** In the entity's axes. By default, the way that each weapon points. */
  aim?: Vec3;
  /** The world time that the screen shows. The client supplies it. */
  seen_at?: number;
}

/** The whole of a character's controls. It turns only if `yaw_deg` is given. `entity` is an id, never a name. */
export interface CharacterInput extends Triggers {
  entity: string;
  move: Vec3;
  run?: boolean;
  jump?: boolean;
  yaw_deg?: number;
  pitch_deg?: number;
}

/** The whole of the sticks of a hull or a jetpack. */
export interface HullInput extends Triggers {
  entity: string;
  thrust: Vec3;
  torque?: Vec3;
}

export type Input = CharacterInput | HullInput;

export interface Report {
  newest: number;
  taken: number;
  lastInput: number;
  inputs: readonly Input[];
}

const stickBytes = (stick: Vec3) => stick.flatMap((axis) => integerBytes(Math.round(clamp(axis, -1, 1) * 127), 1));
const angleBytes = (degrees: number) => integerBytes(Math.round((degrees / 180) * 32768), 2);

function characterBytes({ move, run, jump, yaw_deg, pitch_deg = 0 }: CharacterInput): number[] {
  const flags = FLAGS.character | (run ? FLAGS.run : 0) | (jump ? FLAGS.jump : 0);
  if (yaw_deg === undefined) return [flags, ...stickBytes(move)];
  return [flags | FLAGS.turns, ...stickBytes(move), ...angleBytes(yaw_deg), ...angleBytes(clamp(pitch_deg, -90, 90))];
}

function inputBytes(input: Input): number[] {
  const controls =
    'move' in input ? characterBytes(input) : [0, ...stickBytes(input.thrust), ...stickBytes(input.torque ?? ZERO)];
  return [...varintBytes(BigInt(input.entity)), ...controls];
}

function triggerBytes({ triggers = 0, aim = ZERO, seen_at = 0 }: Triggers): number[] {
  if (triggers === 0) return [0];
  const time = new DataView(new ArrayBuffer(8));
  time.setFloat64(0, Number.isFinite(seen_at) ? seen_at : 0, true);
  const aimBytes = unit(aim).flatMap((axis) => integerBytes(Math.round(axis * 32767), 2));
  return [...varintBytes(BigInt(triggers >>> 0)), ...new Uint8Array(time.buffer), ...aimBytes];
}

export function writeReport({ newest, taken, lastInput, inputs }: Report): Uint8Array {
  return Uint8Array.from([
    REPORT,
    ...integerBytes(newest, 2),
    ...integerBytes(taken, 4),
    ...integerBytes(lastInput, 2),
    ...varintBytes(BigInt(inputs.length)),
    ...inputs.flatMap(inputBytes),
    ...(inputs.some(({ triggers }) => triggers) ? inputs.flatMap(triggerBytes) : []),
  ]);
}
