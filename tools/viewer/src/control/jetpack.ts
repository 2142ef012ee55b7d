// A spacewalker's brake, and the body that turns with their view.
import { conjugate, length, rotate, scale, ZERO } from 'epicycle-client';
import type { EntityState, Moment, Quat, Vec3 } from 'epicycle-client';
import type { Session } from '../session.js';
import { motionOf } from '../target.js';
import { hullAround } from '../whereabouts.js';

/** The brake takes out the last of a drift over this many seconds, or this many times its own delay if that is more. */
const BRAKE_LAG = 0.5;
const DELAYS = 2;
/** Metres per second that count as stopped. */
const STILL = 0.01;
/** An attitude is a command, which costs the server more than an input does. */
const TURN_PERIOD_MS = 80;

/**
 * The thrust that brings someone to rest beside `ship`, or in their cabin, along the axes of `facing`. `delay` is the
 * world time that it may take for a change of thrust to be seen and answered.
 */
export function braking(
  moment: Moment,
  own: EntityState,
  ship: EntityState | undefined,
  facing: Quat,
  delay: number,
): Vec3 {
  const drift = hullAround(moment, own) ? scale(own.pose.velocity, -1) : ship && motionOf(moment, own, ship)?.velocity;
  const { thrust, mass } = own.class ?? {};
  if (!drift || !thrust || !mass || length(drift) < STILL) return ZERO;
  const [x, y, z] = scale(rotate(conjugate(facing), drift), mass / Math.max(BRAKE_LAG, DELAYS * delay));
  const stick: Vec3 = [x / (thrust[0] || Infinity), y / (thrust[1] || Infinity), z / (thrust[2] || Infinity)];
  return scale(stick, 1 / Math.max(...stick.map(Math.abs), 1));
}

/** Tells the server a weightless character's attitude, which an input cannot do, since it has no roll. */
export class Turner {
  private sent = '';
  private due = 0;

  /** `turned` is called whenever the server has answered. */
  constructor(
    private readonly session: Session,
    private readonly turned: () => void,
  ) {}

  /** The next attitude is sent even if it is the same as the last. */
  forget(): void {
    this.sent = '';
  }

  turn(entity: string, [pitch_deg, yaw_deg, roll_deg]: Vec3, now: number): void {
    const params = { entity, yaw_deg, pitch_deg, roll_deg };
    const text = JSON.stringify(params);
    if (text === this.sent || now < this.due) return;
    [this.sent, this.due] = [text, Infinity];
    void this.session.poll('character.control', params).then((result) => {
      if (result === undefined) this.forget();
      this.due = now + TURN_PERIOD_MS;
      this.turned();
    });
  }
}
