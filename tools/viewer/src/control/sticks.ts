// Turns the keys that are held into inputs: for legs, a jetpack or a hull.
import { add, ZERO } from 'epicycle-client';
import type { EntityState, Input, Moment, Vec3 } from 'epicycle-client';
import type { Session } from '../session.js';
import type { Telemetry } from '../telemetry.js';
import { helmOf, isInertial } from '../whereabouts.js';
import type { Keyboard } from './keyboard.js';
import type { Look } from './look.js';
import { ThrustLock } from './thrust-lock.js';

export type Gait = 'walking' | 'floating' | 'piloting' | 'riding';

const TURN_DEG_PER_S = 110;
/** With assist a stick asks for up to 100 m/s. These are a pace to look around at, and one that the gear can take. */
const CRUISE = 0.2;
const TOUCHDOWN = 0.035;

export function gaitOf(moment: Moment, entity: EntityState): Gait {
  if (helmOf(moment, entity)) return 'piloting';
  if (entity.motion === 'seated' || entity.class?.kind !== 'character') return 'riding';
  return isInertial(entity.frame) ? 'floating' : 'walking';
}

export class Sticks {
  readonly lock = new ThrustLock();

  /** The last input of each kind, as text. Controls hold on the server, so only changes are sent. */
  private readonly sent = new Map<string, string>();
  private steppedAt = 0;

  constructor(
    private readonly session: Session,
    private readonly telemetry: Telemetry,
    private readonly keys: Keyboard,
    private readonly look: Look,
  ) {
    session.client.on('reconnected', () => this.sent.clear());
  }

  step(moment: Moment, now: number, pressed?: string): void {
    const degrees = (Math.min(now - this.steppedAt, 250) / 1000) * TURN_DEG_PER_S;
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
      return this.send('helm', { entity: helm.facts.id, thrust: this.thrust(moment, helm), torque: this.torque() });
    this.sent.delete('helm');
    if (own && gaitOf(moment, own) !== 'riding') this.walk(moment, own, pressed === 'Space');
  }

  /** Keeps the thrust that is on now or, if some is kept already, lets it go. */
  toggleLock(moment: Moment, helm: EntityState): void {
    this.lock.set(helm.facts.id, this.lock.isOn(helm.facts.id) ? ZERO : this.thrust(moment, helm));
  }

  /** The lock ends when the autopilot takes over, or when the thrust is cut while the seat is empty. */
  private followHull(helm: EntityState | undefined): void {
    const { record } = this.telemetry;
    if (!record || !this.lock.isOn(record.id)) return;
    const isCut = !helm && !record.controls?.thrust?.some(Boolean);
    if (isCut || record.autopilot) this.lock.set(record.id, ZERO);
  }

  private walk(moment: Moment, own: EntityState, jumps: boolean): void {
    const entity = own.facts.id;
    const isFloating = gaitOf(moment, own) === 'floating';
    const [x, y, z] = [this.axis('KeyA', 'KeyD'), this.axis('KeyC', 'Space'), this.axis('KeyW', 'KeyS')];
    // The picture lags the server, and a yaw that was meant for the frame before would turn the character astray.
    const isAimed =
      this.session.isPlaying && this.look.frame === moment.replica.entities.get(entity)?.samples.at(-1)?.frame;
    const aim = isAimed ? { yaw_deg: this.look.yaw, pitch_deg: this.look.pitch } : {};
    const jump = jumps && this.session.isPlaying && !isFloating;
    this.send('legs', { entity, move: isFloating ? ZERO : [x, 0, z], run: this.keys.isShifted, jump, ...aim });
    this.send('jetpack', { entity, thrust: isFloating ? [x, y, z] : ZERO });
  }

  private thrust(moment: Moment, helm: EntityState): Vec3 {
    const [x, y, z] = [this.axis('ArrowLeft', 'ArrowRight'), this.axis('KeyC', 'Space'), this.axis('KeyW', 'KeyS')];
    const altitude = this.telemetry.altitude(moment, helm) ?? Infinity;
    // Until the first record comes, take it that sitting down has turned the assist on.
    const isAssisted = (this.telemetry.record ? this.telemetry.record.controls?.assist : true) && altitude < 20000;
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
