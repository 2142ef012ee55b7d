// What a key would do right now: the same list is shown on screen and obeyed.
import { partPose, subtract, ZERO } from 'epicycle-client';
import type { EntityState, Hold, MethodName, Moment, Vec3 } from 'epicycle-client';
import { words } from '../format.js';
import type { Session } from '../session.js';
import type { Telemetry } from '../telemetry.js';
import { entityName, helmOf, hullAround, isHull, nearest, pointIn, separation } from '../whereabouts.js';
import type { Sticks } from './sticks.js';

export interface Action {
  /** A letter. */
  key: string;
  label: string;
  /** What it calls. It is not offered in a world that denies that to the player. */
  method?: MethodName;
  /** It is about something within reach, so it is shown in the middle of the view. */
  isAtHand?: boolean;
  run(): unknown;
}

/** An action on something at a `position` in a hull. */
interface Fitting extends Action {
  hull: EntityState;
  position: Vec3;
}

const HOLDS: Hold[] = [
  'none',
  'surface_up',
  'prograde',
  'retrograde',
  'normal',
  'antinormal',
  'radial_out',
  'radial_in',
];
/** Metres, each a little under what the server allows, since the picture lags it. */
const REACH = 2.1;
const DOOR_REACH = 7;
const DOCK_RANGE = 150;
/** Metres within which someone is told that a seat is still out of reach. */
const SEAT_IN_SIGHT = 3.5;
/** Metres. Someone who is this near a part's origin, and above it, is taken to be standing on it. */
const RIDE_REACH = 1.3;
/** A hold that is passed over sooner than this, on the way to another, does not start to turn the ship. */
const HOLD_DELAY_MS = 400;

export class Actions {
  private holdsChosen = 0;

  constructor(
    private readonly session: Session,
    private readonly telemetry: Telemetry,
    private readonly sticks: Sticks,
  ) {}

  available(moment: Moment): Action[] {
    if (!this.session.isPlaying) return [];
    const own = moment.entity(this.session.own ?? '');
    const { replica } = moment;
    // A replica is also empty for an instant after each connection, which is no death.
    if (!own && (replica.taken === 0 || replica.entities.has(this.session.own ?? ''))) return [];
    if (!own)
      return [
        { key: 'R', label: 'Start again', isAtHand: true, run: () => this.session.attempt(this.session.respawn()) },
      ];
    const helm = helmOf(moment, own);
    const actions = helm
      ? [...this.flight(moment, helm), this.docking(moment, helm), this.door(moment, helm, [helm], Infinity)]
      : [this.prop(moment, own), this.door(moment, own, moment.entities(), DOOR_REACH)];
    return [this.seat(moment, own), ...actions].filter(
      (action): action is Action => action !== undefined && (!action.method || this.session.may(action.method)),
    );
  }

  private seat(moment: Moment, own: EntityState): Action | undefined {
    const entity = own.facts.id;
    if (own.motion === 'seated')
      return {
        key: 'F',
        label: 'Stand up',
        method: 'character.stand',
        run: () => this.session.ask('character.stand', { entity }),
      };
    const hull = own.facts.character && hullAround(moment, own);
    const taken = moment
      .entities()
      .filter(({ frame }) => frame === own.frame)
      .map(({ facts }) => facts.character?.seat);
    const free = hull?.class?.interior?.seats?.filter(({ name }) => !taken.includes(name)) ?? [];
    const seatWithin = (reach: number) =>
      nearest(free, ({ position }) => separation(moment, own, pointIn(own.frame, position ?? ZERO)), reach);
    const seat = seatWithin(REACH + 0.1);
    if (!hull || !seatWithin(SEAT_IN_SIGHT)) return undefined;
    if (!seat) {
      const run = () => this.session.onNotice('The seat is out of reach. Move closer.');
      return { key: 'F', label: 'Move closer to sit', method: 'character.sit', isAtHand: true, run };
    }
    const run = async () => {
      const isSeated = (await this.session.ask('character.sit', { entity, seat: seat.name })) !== undefined;
      // Bare thrusters are no way to leave the ground for the first time.
      if (isSeated && seat.pilot && hull.motion === 'landed') await this.control(hull, { assist: true });
    };
    return {
      key: 'F',
      label: seat.pilot ? "Take the pilot's seat" : 'Sit down',
      method: 'character.sit',
      isAtHand: true,
      run,
    };
  }

  private prop(moment: Moment, own: EntityState): Action | undefined {
    const entity = own.facts.id;
    if (own.facts.character?.carrying)
      return {
        key: 'E',
        label: 'Toss it',
        method: 'character.drop',
        run: () => this.session.ask('character.drop', { entity, speed: 2 }),
      };
    const props = moment.entities().filter((other) => other.class?.kind === 'prop' && other.frame === own.frame);
    const prop = nearest(props, (other) => separation(moment, own, other), REACH);
    const run = () => prop && this.session.ask('character.pick_up', { entity, prop: prop.facts.id });
    return (
      prop && { key: 'E', label: `Pick up ${entityName(prop.facts)}`, method: 'character.pick_up', isAtHand: true, run }
    );
  }

  /** The nearest door or moving part. A pilot works the hull's first. */
  private door(moment: Moment, from: EntityState, hulls: EntityState[], reach: number): Action | undefined {
    const all = hulls.flatMap((hull) => [...this.doorsOf(hull), ...this.partsOf(moment, hull, from)]);
    return reach === Infinity
      ? all[0]
      : nearest(all, ({ hull, position }) => separation(moment, from, pointIn(`i:${hull.facts.id}`, position)), reach);
  }

  private doorsOf(hull: EntityState): Fitting[] {
    return (hull.class?.interior?.doors ?? []).map(({ name, closed }) => {
      const open = !hull.facts.open_doors?.includes(name);
      const run = () => this.session.ask('door.set', { entity: hull.facts.id, door: name, open });
      return {
        key: 'G',
        label: `${open ? 'Open' : 'Close'} ${words(name)}`,
        method: 'door.set',
        run,
        hull,
        position: closed.position ?? ZERO,
      };
    });
  }

  /** Each goes to the stop after the one that it is at or bound for, and from the last to the first. */
  private partsOf(moment: Moment, hull: EntityState, from: EntityState): Fitting[] {
    return (hull.class?.interior?.parts ?? []).flatMap((part) => {
      const status = hull.facts.parts?.find(({ name }) => name === part.name);
      const index = status ? part.stops.findIndex(({ name }) => name === status.stop) : 0;
      const stop = part.stops[(index + 1) % part.stops.length]?.name;
      if (stop === undefined || part.stops.length < 2) return [];
      const run = () => this.session.ask('part.move', { entity: hull.facts.id, part: part.name, stop });
      const { position } = partPose(part, hull.facts, moment.tick);
      const [x, y, z] = subtract(from.pose.position, position);
      const isRidden =
        from.frame === `i:${hull.facts.id}` && y > 0 && Math.max(Math.abs(x), y, Math.abs(z)) < RIDE_REACH;
      const label = `Move ${words(part.name)} to ${words(stop)}`;
      return [
        { key: 'G', label, method: 'part.move', isAtHand: isRidden && from.motion !== 'seated', run, hull, position },
      ];
    });
  }

  private flight(moment: Moment, helm: EntityState): Action[] {
    const { assist = false, hold = 'none' } = this.telemetry.controls;
    const nextHold = HOLDS[(HOLDS.indexOf(hold) + 1) % HOLDS.length];
    return [
      { key: 'T', label: `Assist: ${assist ? 'on' : 'off'}`, run: () => this.control(helm, { assist: !assist }) },
      { key: 'H', label: `Hold: ${words(hold)}`, run: () => this.hold(helm, nextHold) },
      {
        key: 'L',
        label: this.sticks.lock.isOn(helm.facts.id) ? 'Cut thrust' : 'Lock thrust',
        run: () => this.sticks.toggleLock(moment, helm),
      },
    ];
  }

  private docking(moment: Moment, helm: EntityState): Action | undefined {
    const entity = helm.facts.id;
    if (helm.motion === 'docked')
      return {
        key: 'K',
        label: 'Undock',
        method: 'hull.undock',
        run: () => this.session.ask('hull.undock', { entity }),
      };
    const hosts = moment.entities().filter((other) => other !== helm && isHull(other) && other.class?.ports?.length);
    const host = nearest(
      helm.class?.ports?.length ? hosts : [],
      (other) => separation(moment, helm, other),
      DOCK_RANGE,
    );
    const run = () => host && this.session.ask('hull.dock', { entity, target: host.facts.id });
    return host && { key: 'K', label: `Dock with ${entityName(host.facts)}`, method: 'hull.dock', run };
  }

  private async control(hull: EntityState, controls: { assist: boolean }): Promise<void> {
    await this.telemetry.expect(controls, this.session.ask('entity.control', { entity: hull.facts.id, ...controls }));
  }

  private async hold(hull: EntityState, hold: Hold | undefined): Promise<void> {
    const choice = ++this.holdsChosen;
    await this.telemetry.expect(
      { hold },
      (async () => {
        await new Promise((resolve) => setTimeout(resolve, HOLD_DELAY_MS));
        if (choice === this.holdsChosen) await this.session.ask('entity.control', { entity: hull.facts.id, hold });
      })(),
    );
  }
}
