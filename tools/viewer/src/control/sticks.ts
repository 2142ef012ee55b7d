// Turns the keys that are held into inputs: for legs, a jetpack or a hull.
import { add, combine, fromEuler, length, rotate, ZERO } from 'epicycle-client';
import type { EntityState, Input, Moment, Triggers, Vec3 } from 'epicycle-client';
import { ASSIST_HEIGHT } from '../readings.js';
import type { Session } from '../session.js';
import type { Telemetry } from '../telemetry.js';
import { helmOf, hullAround, isInertial, isWeightless, originOf } from '../whereabouts.js';
import { braking, Turner } from './jetpack.js';
import type { Keyboard } from './keyboard.js';
import type { Look } from './look.js';
import { ThrustLock } from './thrust-lock.js';

export type Gait = 'walking' | 'floating' | 'piloting' | 'riding';

const TURN_DEG_PER_S = 110;
/** With assist a stick asks for up to 100 m/s. These are a pace to look around at, and one that the gear can take. */
const CRUISE = 0.2;
const TOUCHDOWN = 0.035;
const FULL_AHEAD: Vec3 = [0, 0, -1];
/** Seconds by which the server may be ahead of the picture. */
const LEAD = 0.3;
/** The share of a stall that is remembered from one step to the next. */
const STALL_KEPT = 0.97;
const LONGEST_STALL_MS = 1000;

export function gaitOf(moment: Moment, entity: EntityState): Gait {
  if (helmOf(moment, entity)) return 'piloting';
  if (entity.motion === 'seated' || entity.class?.kind !== 'character') return 'riding';
  return isWeightless(moment, entity) ? 'floating' : 'walking';
}

/** Whether a walker may have left their ship for open space by the time that an input gets to the server. */
function isSteppingOut(moment: Moment, own: EntityState): boolean {
  const hull = hullAround(moment, own);
  const size = hull && isInertial(hull.frame) ? hull.class?.size : undefined;
  const soon = combine(own.pose.position, 1, own.pose.velocity, LEAD);
  const isMoving = length(own.pose.velocity) > 0.1;
  return isMoving && size !== undefined && size.some((extent, axis) => Math.abs(soon[axis] ?? 0) > extent / 2);
}

export class Sticks {
  readonly lock = new ThrustLock();
  /** What a pilot is firing, which goes with the sticks. */
  triggers: (moment: Moment) => Triggers = () => ({});

  /** The last input of each kind, as text. Controls hold on the server, so only changes are sent. */
  private readonly sent = new Map<string, string>();
  private readonly turner: Turner;
  private steppedAt = 0;
  /** The longest that the page has lately gone between two steps. A slow picture makes it long. */
  private stallMs = 0;

  constructor(
    private readonly session: Session,
    private readonly telemetry: Telemetry,
    private readonly keys: Keyboard,
    private readonly look: Look,
  ) {
    // An attitude that gets there after its character is back aboard leaves it facing the wrong way.
    this.turner = new Turner(session, () => this.sent.delete('legs'));
    session.client.on('reconnected', () => {
      this.sent.clear();
      this.turner.forget();
    });
  }

  step(moment: Moment, now: number, pressed?: string): void {
    const degrees = (Math.min(now - this.steppedAt, 250) / 1000) * TURN_DEG_PER_S;
    this.stallMs = Math.min(Math.max(now - this.steppedAt, STALL_KEPT * this.stallMs), LONGEST_STALL_MS);
    this.steppedAt = now;
    const own = this.session.mayPlay ? moment.entity(this.session.own ?? '') : undefined;
    const helm = own && helmOf(moment, own);
    if (!helm || !this.session.isPlaying) {
      const isLooking = this.session.view === 'person' ? degrees : 0;
      this.look.turnBy(
        isLooking * this.keys.axis('ArrowRight', 'ArrowLeft'),
        isLooking * this.keys.axis('ArrowDown', 'ArrowUp'),
      );
    }
    this.followHull(helm);
    if (helm)
      return this.send('helm', {
        entity: helm.facts.id,
        thrust: this.thrust(moment, helm),
        torque: this.torque(),
        ...this.triggers(moment),
      });
    this.sent.delete('helm');
    if (own && gaitOf(moment, own) === 'floating') return this.float(moment, own, degrees, now);
    this.turner.forget();
    if (own && gaitOf(moment, own) === 'walking') this.walk(moment, own, pressed === 'Space');
  }

  /** Keeps the thrust that is on now, or with none on, full ahead. If some is kept already, it lets that go. */
  toggleLock(moment: Moment, helm: EntityState): void {
    const held = this.thrust(moment, helm);
    this.lock.set(helm.facts.id, this.lock.isOn(helm.facts.id) ? ZERO : length(held) > 0 ? held : FULL_AHEAD);
  }

  /** The lock ends when the autopilot takes over, or when the thrust is cut while the seat is empty. */
  private followHull(helm: EntityState | undefined): void {
    const { record } = this.telemetry;
    if (!record || !this.lock.isOn(record.id)) return;
    const isCut = !helm && !record.controls?.thrust?.some(Boolean);
    if (isCut || record.autopilot) this.lock.set(record.id, ZERO);
  }

  /** The picture lags the server, and angles that were meant for the frame before would turn the character astray. */
  private isAimed({ replica }: Moment, own: EntityState): boolean {
    return this.session.isPlaying && this.look.frame === replica.entities.get(own.facts.id)?.samples.at(-1)?.frame;
  }

  private walk(moment: Moment, own: EntityState, jumps: boolean): void {
    const entity = own.facts.id;
    const move: Vec3 = [this.axis('KeyA', 'KeyD'), 0, this.axis('KeyW', 'KeyS')];
    const turns = this.isAimed(moment, own) && !isSteppingOut(moment, own);
    const aim = turns ? { yaw_deg: this.look.yaw, pitch_deg: this.look.pitch } : {};
    this.send('legs', { entity, move, run: this.keys.isShifted, jump: jumps && this.session.isPlaying, ...aim });
    this.send('jetpack', { entity, thrust: ZERO });
  }

  /** `degrees` is how far a key turns the view in this step. */
  private float(moment: Moment, own: EntityState, degrees: number, now: number): void {
    const entity = own.facts.id;
    const ship = moment.entity(this.telemetry.target ?? '');
    const isBraking = this.axis('', 'KeyB') > 0;
    const deck = moment.reframe(hullAround(moment, own) ? originOf(own.frame) : (ship ?? own), own.frame);
    this.look.rollBy(degrees * this.axis('KeyE', 'KeyQ'));
    if (isBraking && deck) this.look.rightTo(rotate(deck.orientation, [0, 1, 0]), degrees);
    if (this.isAimed(moment, own)) this.turner.turn(entity, this.look.angles(), now);
    const { roundTripMs, warp } = this.session.client.clock;
    const thrust: Vec3 = isBraking
      ? braking(moment, own, ship, fromEuler(this.look.angles()), ((this.stallMs + roundTripMs) / 1000) * warp)
      : [this.axis('KeyA', 'KeyD'), this.axis('KeyC', 'Space'), this.axis('KeyW', 'KeyS')];
    this.send('legs', { entity, move: ZERO });
    this.send('jetpack', { entity, thrust });
  }

  private thrust(moment: Moment, helm: EntityState): Vec3 {
    const [x, y, z] = [this.axis('ArrowLeft', 'ArrowRight'), this.axis('KeyC', 'Space'), this.axis('KeyW', 'KeyS')];
    const altitude = this.telemetry.altitude(moment, helm) ?? Infinity;
    // Until the first record comes, take it that sitting down has turned the assist on.
    const isAssisted = (this.telemetry.record ? this.telemetry.controls.assist : true) && altitude < ASSIST_HEIGHT;
    const locked = this.lock.of(helm.facts.id);
    if (!isAssisted || this.keys.isShifted) return add(locked, [x, y, z]);
    return add(locked, [x * CRUISE, y * (y < 0 && altitude < 60 ? TOUCHDOWN : CRUISE), z * CRUISE]);
  }

  private torque(): Vec3 {
    const gain = this.keys.isShifted ? 1 : 0.5;
    return [
      gain * this.axis('ArrowUp', 'ArrowDown'),
      gain * this.axis('KeyD', 'KeyA'),
      gain * this.axis('KeyE', 'KeyQ'),
    ];
  }

  private axis(negative: string, positive: string): number {
    return this.session.isPlaying ? this.keys.axis(negative, positive) : 0;
  }

  private send(kind: string, input: Input): void {
    const text = JSON.stringify(input);
    if (this.sent.get(kind) === text) return;
    this.sent.set(kind, text);
    this.session.client.input(input);
  }
}
