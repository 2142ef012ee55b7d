// Where the person looks. It is kept here rather than read back from the server, so the mouse has no lag.
import {
  add,
  clamp,
  conjugate,
  cross,
  DEGREE,
  dot,
  fromEuler,
  IDENTITY,
  length,
  multiply,
  normalize,
  ORIGIN,
  rotate,
  scale,
  slerp,
  turn,
  unit,
} from 'epicycle-client';
import type { EntityState, Moment, Place, Quat, Vec3 } from 'epicycle-client';
import { helmOf, hullAround, isHull, isWeightless, separation } from '../whereabouts.js';

const UP: Vec3 = [0, 1, 0];
/** Heights of the eyes over a character's centre, as shares of its height. */
const EYES = { standing: 0.4, seated: 0.22 };
const SETTLE_MS = 500;
/** Metres, beyond a second of its own motion, by which only a teleport moves an entity between two pictures. */
const LEAP = 20;
const CHASE_DIP_DEG = 12;

/** The least turn that takes +Y to `up`. */
function tiltTo([x, y, z]: Vec3): Quat {
  return turn(scale(unit(x === 0 && z === 0 ? [1, 0, 0] : [z, 0, -x]), Math.atan2(Math.hypot(x, z), y)));
}

/** The axes that a character's yaw and pitch count from, in its frame. */
function footing(moment: Moment, entity: EntityState): Quat {
  const interior = hullAround(moment, entity)?.class?.interior;
  const [x, , z] = entity.pose.position;
  if (interior?.spun) return multiply(turn([0, Math.atan2(-x, -z), 0]), turn([Math.PI / 2, 0, 0]));
  if (interior) return tiltTo(scale(interior.gravity ?? [0, -1, 0], -1));
  return tiltTo(rotate(entity.pose.orientation, UP));
}

export class Look {
  yaw = 0;
  pitch = 0;
  isOutside = false;
  /** The frame that the two angles are in. */
  frame = '';

  /** With no weight there is no up: the view is turned about its own axes, and the two angles stay 0. */
  private isFree = false;
  private stance = '';
  private last?: Place;
  private base = IDENTITY;
  /** What is left of the last jump in the view, which eases away. */
  private slack = IDENTITY;
  private slackAt = 0;
  private chaseDistance = 2.2;

  turnBy(yaw: number, pitch: number): void {
    if (this.isFree) return this.spin([pitch, yaw, 0]);
    this.yaw = ((this.yaw + yaw + 540) % 360) - 180;
    this.pitch = clamp(this.pitch + pitch, -89, 89);
  }

  /** To the left. Only a weightless view rolls. */
  rollBy(degrees: number): void {
    if (this.isFree) this.spin([0, 0, degrees]);
  }

  /** Turns a weightless view by up to so many degrees, to bring its own up to `up`. */
  rightTo(up: Vec3, degrees: number): void {
    const wanted = rotate(conjugate(this.base), up);
    const axis = cross(UP, wanted);
    const angle = Math.min(Math.atan2(length(axis), wanted[1]), degrees * DEGREE);
    if (!this.isFree || angle < 0.1 * DEGREE) return;
    this.base = normalize(multiply(this.base, turn(scale(length(axis) > 1e-6 ? unit(axis) : [0, 0, 1], angle))));
  }

  /** The whole view as pitch, yaw and roll in its frame, which is how a weightless character is told to turn. */
  angles(): Vec3 {
    const [x, y, z] = rotate(this.aim(), [0, 0, -1]);
    const [pitch, yaw] = [Math.asin(clamp(y, -1, 1)) / DEGREE, Math.atan2(-x, -z) / DEGREE];
    const right = rotate(multiply(conjugate(fromEuler([pitch, yaw, 0])), this.aim()), [1, 0, 0]);
    return [pitch, yaw, Math.atan2(right[1], right[0]) / DEGREE];
  }

  /** Takes its direction afresh from the entity. */
  reset(): void {
    this.stance = '';
  }

  zoom(steps: number): void {
    this.chaseDistance = clamp(this.chaseDistance * 1.15 ** steps, 1, 50);
  }

  /** Keeps the view steady as the entity changes frame, sits or stands. `steers` says that the entity turns with it. */
  follow(moment: Moment, entity: EntityState, steers: boolean): void {
    const isFixed = !steers || isHull(entity) || entity.motion === 'seated';
    const stance = `${entity.facts.id} ${isFixed ? 'fixed' : entity.frame}`;
    this.isFree = !isFixed && isWeightless(moment, entity);
    if (stance !== this.stance) {
      const isSame = this.stance.startsWith(`${entity.facts.id} `) && !this.hasLeapt(moment, entity);
      const was = { frame: this.frame, pose: { ...ORIGIN, orientation: this.orientation() } };
      const { orientation } = (isSame ? moment.reframe(was, entity.frame) : undefined) ?? entity.pose;
      if (this.isFree) this.rebase(orientation, orientation, true);
      else this.rebase(isFixed ? entity.pose.orientation : footing(moment, entity), orientation, isFixed);
    }
    if (!this.isFree) this.base = isFixed ? entity.pose.orientation : footing(moment, entity);
    [this.stance, this.frame, this.last] = [stance, entity.frame, entity];
  }

  /** At the entity's eyes, or else behind it or the hull that it flies. */
  camera(moment: Moment, entity: EntityState): Place {
    const orientation = this.orientation();
    if (!this.isOutside && entity.class?.kind === 'character') {
      const height = entity.class.size[1] * (entity.motion === 'seated' ? EYES.seated : EYES.standing);
      const body = this.isFree ? orientation : entity.pose.orientation;
      const position = add(entity.pose.position, rotate(body, scale(UP, height)));
      return { frame: entity.frame, pose: { ...ORIGIN, position, orientation } };
    }
    const subject = helmOf(moment, entity) ?? entity;
    const centre = moment.reframe(subject, entity.frame) ?? entity.pose;
    const back = length(subject.class?.size ?? UP) * this.chaseDistance * 0.7;
    const raised = multiply(orientation, fromEuler([-CHASE_DIP_DEG, 0, 0]));
    const position = add(centre.position, rotate(raised, [0, 0, back]));
    return { frame: entity.frame, pose: { ...ORIGIN, position, orientation: raised } };
  }

  /** The picture can show a teleport before its event comes, and the old heading must not be sent to the new place. */
  private hasLeapt(moment: Moment, entity: EntityState): boolean {
    return !this.last || separation(moment, this.last, entity) > LEAP + length(this.last.pose.velocity);
  }

  private spin(angles: Vec3): void {
    if (angles.some(Boolean)) this.base = normalize(multiply(this.base, fromEuler(angles)));
  }

  private rebase(base: Quat, view: Quat, facesAhead: boolean): void {
    const ahead = rotate(multiply(conjugate(base), view), [0, 0, -1]);
    this.base = base;
    this.yaw = facesAhead ? 0 : Math.atan2(-ahead[0], -ahead[2]) / DEGREE;
    this.pitch = facesAhead ? 0 : clamp(Math.asin(clamp(dot(ahead, UP), -1, 1)) / DEGREE, -89, 89);
    this.slack = multiply(conjugate(this.aim()), view);
    this.slackAt = performance.now();
  }

  private aim(): Quat {
    return multiply(this.base, fromEuler([this.pitch, this.yaw, 0]));
  }

  private orientation(): Quat {
    const left = Math.max(1 - (performance.now() - this.slackAt) / SETTLE_MS, 0);
    return multiply(this.aim(), slerp(IDENTITY, this.slack, left ** 3));
  }
}
