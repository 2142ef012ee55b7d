// A few lines that say what is going on, and the one thing to do next.
import { length, ZERO } from 'epicycle-client';
import type { EntityState, Moment } from 'epicycle-client';
import type { Action } from '../control/actions.js';
import type { ThrustLock } from '../control/thrust-lock.js';
import { words } from '../format.js';
import { afoot } from '../lessons/afoot.js';
import { ascent, descent, groundAlarm, isFlyable } from '../lessons/flying.js';
import type { Cockpit } from '../lessons/flying.js';
import type { Lesson } from '../lessons/lesson.js';
import type { Session } from '../session.js';
import type { Telemetry } from '../telemetry.js';
import { centreOf, entityName, helmOf } from '../whereabouts.js';
import { byId, setText, showWithKeys } from './dom.js';

/** Metres per second. A ship that is first seen sinking faster than this, with no thrust, is taken to be landing. */
const SINKING = 20;
const AUTOPILOT = 'Press [M] for the map, which has the autopilot and the planners.';

export class Coach {
  private isDismissed = false;
  /** Undefined while the pilot is not flying by hand. */
  private goal?: 'orbit' | 'ground';
  /** The hull that the pilot has had off the ground. */
  private flown?: string;

  constructor(
    private readonly session: Session,
    private readonly telemetry: Telemetry,
    private readonly lock: ThrustLock,
  ) {
    byId('coach-close').onclick = () => (this.isDismissed = true);
  }

  actions(): Action[] {
    if (!this.session.isPlaying) return [];
    if (this.isDismissed) return [{ key: 'Y', label: 'Coach', run: () => (this.isDismissed = false) }];
    if (!this.goal) return [];
    const other = this.goal === 'orbit' ? 'ground' : 'orbit';
    return [{ key: 'Y', label: other === 'ground' ? 'How to land' : 'How to orbit', run: () => (this.goal = other) }];
  }

  show(moment: Moment): void {
    const own = this.session.isPlaying ? moment.entity(this.session.own ?? '') : undefined;
    if (!own) this.goal = undefined;
    const [step, alarm] = own ? [this.lesson(moment, own), this.alarm(moment, own)] : [];
    const lesson = alarm ?? (this.isDismissed ? undefined : step);
    byId('coach').hidden = !lesson;
    byId('coach').classList.toggle('bad', alarm !== undefined);
    byId('coach-close').hidden = alarm !== undefined;
    if (!lesson) return;
    setText(byId('coach-title'), lesson.title);
    setText(byId('coach-meaning'), lesson.meaning);
    showWithKeys(byId('coach-next'), lesson.next);
  }

  /** It is shown even to a pilot who has dismissed the coach, or whom a game is leading. */
  private alarm(moment: Moment, own: EntityState): Lesson | undefined {
    const [helm, { record }] = [helmOf(moment, own), this.telemetry];
    if (!helm || record?.id !== helm.facts.id || record.autopilot) return undefined;
    const cockpit = helm.motion === 'flying' || helm.motion === 'coasting' ? this.cockpit(moment, helm) : undefined;
    return cockpit && groundAlarm(cockpit);
  }

  private lesson(moment: Moment, own: EntityState): Lesson | undefined {
    // A game that is leading the player says so.
    if (document.body.dataset.guided !== undefined) return (this.goal = undefined);
    const helm = helmOf(moment, own);
    if (helm) return this.telemetry.record?.id === helm.facts.id ? this.atHelm(moment, helm) : undefined;
    this.goal = undefined;
    if (!own.facts.character) return undefined;
    return afoot(moment, own, moment.entity(this.telemetry.target ?? ''));
  }

  private atHelm(moment: Moment, helm: EntityState): Lesson | undefined {
    const name = entityName(helm.facts);
    const autopilot = this.telemetry.record?.autopilot;
    const isAloft = helm.motion === 'flying' || helm.motion === 'coasting';
    if (isAloft) this.flown = helm.facts.id;
    const isAtBody = centreOf(moment, helm.frame)?.kind === 'body';
    if (autopilot || !isAloft || !isAtBody) this.goal = undefined;
    if (autopilot) {
      const meaning = `Its order is to ${autopilot.mode}. Now: ${this.telemetry.autopilotStep(moment)}.`;
      return { title: 'The autopilot is flying', meaning, next: 'Hands off: any flying key takes the ship back.' };
    }
    if (helm.motion === 'docked')
      return {
        title: 'You are docked',
        meaning: `The ${name} moves with its host.`,
        next: `[K] undocks. ${AUTOPILOT}`,
      };
    if (!isAtBody)
      return { title: 'You are in deep space', meaning: 'No planet or moon holds you here.', next: AUTOPILOT };
    const cockpit = this.cockpit(moment, helm);
    if (!cockpit) return undefined;
    if (!isFlyable(cockpit)) {
      const meaning = 'Its engines have too little to spare over its weight to take off or land here by hand.';
      return { title: `You have the ${name}'s controls`, meaning, next: AUTOPILOT };
    }
    if (!isAloft) return this.standing(helm, cockpit);
    this.goal ??=
      length(cockpit.lock) === 0 &&
      cockpit.readings.conic.periapsis < cockpit.readings.body.radius &&
      cockpit.readings.verticalSpeed < -SINKING
        ? 'ground'
        : 'orbit';
    return this.goal === 'orbit' ? ascent(cockpit) : descent(cockpit);
  }

  private standing(helm: EntityState, { assist }: Cockpit): Lesson {
    const hasFlown = this.flown === helm.facts.id;
    const door = helm.class?.interior?.doors?.[0]?.name;
    const title = hasFlown ? 'You have landed' : `You have the ${entityName(helm.facts)}'s controls`;
    const meaning = 'Follow these steps to fly to orbit and back by hand, or let the autopilot on the map do it.';
    if (!assist) return { title, meaning, next: 'Press [T] to turn the assist on.' };
    if (hasFlown) return { title, meaning, next: '[F] stands you up, and [Space] lifts off again.' };
    if (door && helm.facts.open_doors?.includes(door))
      return { title, meaning, next: `Press [G] to close the ${words(door)}.` };
    return { title, meaning, next: 'Hold [Space] to lift off. [V] shows the ship from outside.' };
  }

  private cockpit(moment: Moment, helm: EntityState): Cockpit | undefined {
    const { telemetry } = this;
    const [readings, altitude] = [telemetry.readings(moment, helm), telemetry.altitude(moment, helm)];
    if (!readings || altitude === undefined || !helm.class) return undefined;
    const { thrust = ZERO, gear = ZERO } = helm.class;
    const mass = helm.class.mass + (telemetry.record?.propellant ?? 0) + (helm.facts.extra_mass ?? 0);
    const perNewton = telemetry.record?.propellant === 0 ? 0 : (helm.facts.thrust_scale ?? 1) / mass;
    const { assist = false, hold = 'none' } = telemetry.controls;
    return {
      readings,
      altitude: altitude - gear[1],
      drive: thrust[2] * perNewton,
      lift: thrust[1] * perNewton,
      assist,
      hold,
      lock: this.lock.of(helm.facts.id),
    };
  }
}
