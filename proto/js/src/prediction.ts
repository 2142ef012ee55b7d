// What the client asks of a predictor, and how a prediction is fitted into a picture of the past.
import { carry } from './coast.js';
import { add, dot, length, subtract } from './math.js';
import type { EntityState, Moment } from './moment.js';
import type { Place } from './pose.js';
import type { Motion, Welcome } from './records.js';

export interface Foresight extends Place {
  readonly motion: Motion;
}

/** One connection's. */
export interface Predictor {
  /** Takes any notification whose name starts with `excerpt`. */
  takeNotice(method: string, params: unknown): void;
  /** `tick` is the one at which an input that is sent at the local time `now` will take effect. */
  setClock(now: number, tick: number, warp: number): void;
  takeReport(report: Uint8Array): void;
  predict(entity: string): Foresight | undefined;
  /** Metres by which the prediction was wrong, if it has been reconciled since this was last asked. */
  takeCorrection(): number | undefined;
}

/** `Simulation`, from `epicycle-client/wasm`, is one. */
export interface Prediction {
  /** Undefined if it cannot predict for this server. */
  predictor(welcome: Welcome): Predictor | undefined;
}

/** Where some entities will be at a tick that is still to come. */
export interface Forecast {
  readonly tick: number;
  readonly entities: ReadonlyMap<string, Foresight>;
}

const INERTIAL = new Set(['universe', 'sector', 'system', 'body']);

/**
 * An entity as it is drawn, given where it will be in so many `seconds`. In space everything near it is drawn in the
 * past and moves kilometres in that time, so only its departure from its present course is shown.
 */
export function foreseen(moment: Moment, state: EntityState, ahead: Foresight, seconds: number): EntityState {
  const now = moment.reframe(state, ahead.frame);
  if (!now) return state;
  const { kind, gm = 0 } = moment.replica.frames.get(ahead.frame) ?? {};
  if (!INERTIAL.has(kind ?? '')) return { ...state, ...ahead };
  // What is far below orbital speed under thrust is being held up, so its course is straight.
  const falls = state.motion === 'coasting' || dot(now.velocity, now.velocity) * length(now.position) > gm / 2;
  const course = carry(now, seconds, falls ? gm : undefined);
  const position = add(now.position, subtract(ahead.pose.position, course.position));
  const velocity = add(now.velocity, subtract(ahead.pose.velocity, course.velocity));
  return { ...state, ...ahead, pose: { ...ahead.pose, position, velocity } };
}
