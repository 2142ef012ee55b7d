// A pilot's weapons: choosing a target, leading it, and the trigger.
import { conjugate, DEGREE, dot, fromEuler, length, rotate, subtract, unit, ZERO } from 'epicycle-client';
import type { EntityState, Moment, Triggers, Vec3, Weapon } from 'epicycle-client';
import type { Action } from '../control/actions.js';
import type { Session } from '../session.js';
import type { Telemetry } from '../telemetry.js';
import { helmOf, nearest, separation } from '../whereabouts.js';
import { healthOf, isHostile } from './card.js';
import { lead } from './lead.js';

export const FIRE_KEY = 'X';
const DEFAULT_RANGE = 1000;
/** Of a weapon's range: a target can be chosen from this far. */
const LOCK_RANGES = 3;
/** Of its arc: the server holds fire outside that, and the picture lags the server. */
const SURE_ARC = 0.9;

/** A target, as the ship's first weapon bears on it. */
export interface Bearing {
  target: EntityState;
  range: number;
  /** In the ship's axes. There is none while the target is out of range, or outside the arc. */
  aim?: Vec3;
}

function bearingOn(moment: Moment, helm: EntityState, weapon: Weapon, target: EntityState): Bearing {
  const { position, velocity } = moment.reframe(target, helm.frame) ?? helm.pose;
  const inShip = (vector: Vec3) => rotate(conjugate(helm.pose.orientation), vector);
  const offset = subtract(inShip(subtract(position, helm.pose.position)), weapon.position ?? ZERO);
  const point = lead(offset, inShip(subtract(velocity, helm.pose.velocity)), weapon.speed);
  const rest = rotate(fromEuler(weapon.rotation_deg ?? ZERO), [0, 0, -1]);
  const isCovered =
    point &&
    length(point) < (weapon.range ?? DEFAULT_RANGE) &&
    dot(unit(point), rest) >= Math.cos(SURE_ARC * (weapon.arc_deg ?? 180) * DEGREE);
  return { target, range: length(offset), aim: isCovered ? unit(point) : undefined };
}

export class Gunnery {
  constructor(
    private readonly session: Session,
    private readonly telemetry: Telemetry,
  ) {}

  /** The target that is locked on, or else the nearest hostile one. */
  bearing(moment: Moment): Bearing | undefined {
    const { helm, weapon } = this.armed(moment) ?? {};
    if (!helm || !weapon) return undefined;
    const all = this.targets(moment, helm, weapon);
    const hostile = all.filter(({ facts }) => isHostile(facts.data));
    const target = all.find(this.isLocked) ?? nearest(hostile, (other) => separation(moment, helm, other));
    return target && bearingOn(moment, helm, weapon, target);
  }

  readonly isLocked = ({ facts }: EntityState): boolean => {
    const { hold, target } = this.telemetry.controls;
    return hold === 'target' && target === facts.id;
  };

  /** For the ship's input while the key is down. With nothing in its sights, a weapon fires straight ahead. */
  triggers(moment: Moment): Triggers {
    const armed = this.armed(moment);
    return armed ? { triggers: armed.bit, aim: this.bearing(moment)?.aim } : {};
  }

  actions(moment: Moment): Action[] {
    const { helm, weapon } = this.armed(moment) ?? {};
    if (!helm || !weapon) return [];
    const all = this.targets(moment, helm, weapon);
    const locked = all.findIndex(this.isLocked);
    const next = all[locked + 1];
    const isAtHand = all.some(({ facts }) => isHostile(facts.data));
    const fire = { key: FIRE_KEY, label: 'Hold to fire', isAtHand, run: () => undefined };
    if (all.length === 0) return [fire];
    const controls = next ? ({ hold: 'target', target: next.facts.id } as const) : ({ hold: 'none' } as const);
    const run = () =>
      this.telemetry.expect(controls, this.session.ask('entity.control', { entity: helm.facts.id, ...controls }));
    const label = !next ? 'Release the lock' : locked < 0 ? 'Lock on' : 'Next target';
    return [{ key: 'B', label, isAtHand: isAtHand && locked < 0, run }, fire];
  }

  /** The ship that the player flies, with the first of its weapons that is the pilot's to fire. */
  private armed(moment: Moment): { helm: EntityState; weapon: Weapon; bit: number } | undefined {
    const own = this.session.isPlaying && this.session.may('weapon.fire') && moment.entity(this.session.own ?? '');
    const helm = own ? helmOf(moment, own) : undefined;
    const index = helm?.class?.weapons?.findIndex(({ seat }) => seat === undefined) ?? -1;
    const weapon = helm?.class?.weapons?.[index];
    return helm && weapon && { helm, weapon, bit: 2 ** index };
  }

  /** What is aloft nearby and has health to lose: the hostile first, and then by age, which does not change. */
  private targets(moment: Moment, helm: EntityState, weapon: Weapon): EntityState[] {
    const reach = LOCK_RANGES * (weapon.range ?? DEFAULT_RANGE);
    const rank = ({ facts }: EntityState) => Number(facts.id) - (isHostile(facts.data) ? 2 ** 52 : 0);
    return [...moment.replica.entities.values()]
      .filter(({ facts }) => facts.id !== helm.facts.id && healthOf(facts.data) !== undefined)
      .flatMap(({ facts }) => moment.entity(facts.id) ?? [])
      .filter((other) => ['flying', 'coasting'].includes(other.motion) && separation(moment, helm, other) < reach)
      .sort((a, b) => rank(a) - rank(b));
  }
}
