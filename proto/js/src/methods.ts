// The params and the result of every method.
import type { Quat, Vec3 } from './math.js';
import type {
  AutopilotMode,
  BodyDefinition,
  ClassRecord,
  Controls,
  DeltaV,
  EntityRecord,
  FrameRecord,
  Maneuver,
  Orbit,
  Pad,
  Point,
  Role,
  Segment,
  Trigger,
  Welcome,
  WorldDefinition,
} from './records.js';

type Nothing = Record<string, never>;
type Method<Params, Result = unknown> = { params: Params; result: Result };
/** A command that has a `key` is applied once, however often it is sent. */
type Keyed<Params, Result = unknown> = Method<Params & { key?: string }, Result>;
type On<Params = unknown> = Params & { entity: string };
type Made = { id: string };
type Account = { account: string };
type Spot = { body: string; latitude_deg?: number; longitude_deg?: number };
type Planner<Params> = Method<On<Params & { body?: string; after?: number }>, Plan>;
type Route = { target: string; altitude: number; body?: string; after?: number; before?: number };
type Stamp = { tick: number; time: number; hash: string };
type When = Trigger | Point;
type KeyPage = { prefix?: string; after?: string; limit?: number };

export interface Placement {
  frame?: string;
  position?: Vec3;
  velocity?: Vec3;
  orbit?: Orbit;
  surface?: Spot & { pad?: string; yaw_deg?: number };
  orientation?: Quat;
  rotation_deg?: Vec3;
  angular_velocity?: Vec3;
}

export interface Belongings {
  name?: string;
  propellant?: number;
  owner?: string;
  access?: string[];
  data?: unknown;
  owner_data?: unknown;
  server_data?: unknown;
}

export interface PlayerRules {
  spawn?: Placement & Omit<Belongings, 'name' | 'owner'> & { class?: string };
  on_disconnect?: 'neutral' | 'hover' | 'unchanged';
  remove_absent?: boolean;
  guests?: boolean;
  finite_burns?: boolean;
  choose_warp?: boolean;
  /** The most that a player may ask for. By default, 100,000. */
  max_warp?: number;
  /** Metres per second: the largest impulse that a player may queue. */
  max_delta_v?: number;
  denied?: string[];
  /** Metres. With it, an account sees only what is within range of what it owns, pilots or has access to. */
  sensor_range?: number;
  /** Maneuvers, holds and targets are shown only to whoever commands the entity. */
  private_plans?: boolean;
  /** Seconds of lag that a beam is compensated for. By default, 0.5. */
  max_rewind?: number;
}

export interface ServerStatus extends Stamp {
  version: string;
  uptime: number;
  warp: number;
  warp_achieved: number;
  entities: number;
  connections: number;
  players: number;
  save_bytes: number;
  problem: string | null;
}

export interface ClusterNode {
  name: string;
  server: string;
  up: boolean;
  epoch: number;
  block: number;
  tick: number;
  entities: number;
  players: number;
}

export interface ClusterStatus {
  node: string;
  outbox: number;
  problem: string | null;
  nodes: ClusterNode[];
  regions: { name: string; node: string; epoch: number; id: string }[];
  transit: { from: string; to: string; letters: number }[];
  departing: { entity: string; to: string; frame: string }[];
  stuck: { from: string; problem: string }[];
}

export interface Burn {
  entity: string;
  trigger: When;
  delta_v: DeltaV;
  finite?: boolean;
}

export interface Plan {
  maneuvers: Burn[];
  delta_v: number;
  arrival_time: number;
  miss: number | null;
  warnings: PlanWarning[];
}

export interface PlanWarning {
  kind: 'descent' | 'sphere' | 'hull' | 'unchecked';
  time: number;
  message: string;
}

export interface Porkchop {
  departure_times: number[];
  flight_times: number[];
  /** By departure, and then by flight time. */
  delta_v: (number | null)[][];
}

export interface DataEntry {
  key: string;
  value: unknown;
  public: boolean;
}

export interface Timer {
  name: string;
  /** At which it next fires. */
  time: number;
  every?: number;
  data?: unknown;
}

export interface Watch {
  entity?: string;
  frame?: string;
  encoding?: 'json' | 'binary';
  map?: boolean;
  /** For a client that was given `prediction`: show this entity, and a ship that it sits in, with no delay. */
  predict?: boolean;
  budget?: number;
  rate?: number;
  limit?: number;
  /** By default, every kind. */
  events?: string[];
  /** Metres. By default 10 km for shots and hits, and no limit for the rest. */
  event_range?: number;
}

export interface Patch {
  heights: number[];
  depths: number[];
  /** These two are left out of a `brief` patch. */
  normals?: Vec3[];
  positions?: Vec3[];
}

/** A game's rules, in Lua. */
export interface Script {
  source: string;
  name?: string;
  modules?: { name: string; source: string }[];
}

/** The methods that change the world. */
export interface Commands {
  'entity.spawn': Keyed<Placement & Belongings & { class?: string }, Made>;
  'entity.remove': Keyed<On>;
  'entity.control': Keyed<On<Controls>>;
  'entity.push': Keyed<On<{ impulse: Vec3; point?: Vec3 }>>;
  'entity.set': Keyed<
    On<Belongings & { extra_mass?: number; merge?: unknown; thrust_scale?: number; torque_scale?: number }>
  >;
  'entity.teleport': Keyed<On<Placement>>;
  'entity.destroy': Keyed<On>;
  'maneuver.add': Keyed<Burn, Made>;
  'maneuver.edit': Keyed<On<Made & Partial<Burn>>>;
  'maneuver.cancel': Keyed<On<{ id?: string }>>;
  'character.control': Keyed<
    On<{ move?: Vec3; run?: boolean; jump?: boolean; yaw_deg?: number; pitch_deg?: number; roll_deg?: number }>
  >;
  'character.sit': Keyed<On<{ seat?: string }>>;
  'character.stand': Keyed<On>;
  'character.pick_up': Keyed<On<{ prop: string }>>;
  'character.drop': Keyed<On<{ speed?: number }>>;
  'prop.bolt': Keyed<On<{ bolted: boolean }>>;
  'door.set': Keyed<On<{ door: string; open: boolean }>>;
  'part.move': Keyed<On<{ part: string; stop: string }>>;
  'weapon.fire': Keyed<
    On<{ weapon: string; direction?: Vec3; seen_at?: number; account?: string; outcome?: BeamOutcome }>,
    Made
  >;
  'weapon.reload': Keyed<On<{ weapon: string; ammunition?: number }>>;
  'autopilot.set': Keyed<
    On<{
      mode: 'none' | AutopilotMode;
      altitude?: number;
      inclination_deg?: number;
      surface?: Spot & { pad?: string; yaw_deg?: number };
      target?: string;
      port?: string;
      offset?: Vec3;
    }>
  >;
  'hull.dock': Keyed<On<{ target: string; port?: string; target_port?: string }>>;
  'hull.undock': Keyed<On>;
  'player.spawn': Keyed<Account & { spawn?: Placement & Omit<Belongings, 'owner'> & { class?: string } }, Made>;
  'player.join': Keyed<Account>;
  'player.leave': Keyed<Account & { forget?: boolean }>;
  /** Its `key` names the value. Put it in a `batch` to give it an idempotency key. */
  'data.set': Method<{ key: string; value?: unknown; public?: boolean }>;
  'timer.set': Keyed<{ name: string; time?: number; after?: number; every?: number; data?: unknown }>;
  'timer.cancel': Keyed<{ name: string }>;
  'event.emit': Keyed<{ name: string; data?: unknown; entity?: string; to?: string | string[]; region?: string }>;
  'replay.grant': Keyed<On<Account & { seconds?: number }>>;
  'class.set': Keyed<{ class: Partial<ClassRecord> & { name: string } }>;
  'pad.set': Keyed<{ body: string; pad: Pad }>;
  'body.add': Keyed<{ parent: string; body: BodyDefinition }>;
  'world.set': Keyed<{ players: PlayerRules }>;
  'script.set': Keyed<Script>;
  'script.fail': Keyed<{ handler: string; message: string; traceback?: string }>;
}

/** One of a batch. */
export type Command = { [Name in keyof Commands]: { method: Name; params: Commands[Name]['params'] } }[keyof Commands];

/** What a beam struck. With neither an `entity` nor `ground`, it struck nothing. */
export interface BeamOutcome {
  entity?: string;
  ground?: string;
  part?: string;
  distance?: number;
  point?: Vec3;
  normal?: Vec3;
}

export interface Methods extends Commands {
  batch: Keyed<{ commands: Command[] }, { ids: (string | null)[] }>;
  /** The result is whatever the script's handler returns. */
  'action.call': Keyed<{ name: string; params?: unknown }, unknown>;
  'script.get': Method<Nothing, Script>;

  hello: Method<{ protocol: 1; token?: string }, Welcome>;
  watch: Method<Watch, Made>;
  unwatch: Method<{ id?: string; entity?: string; frame?: string }>;
  report: Method<{ data: string }>;
  'world.get': Method<
    Nothing,
    { tick: number; time: number; hash?: string; warp: number; stats?: Record<string, number> }
  >;
  'world.definition': Method<Nothing, WorldDefinition & { players?: PlayerRules }>;
  'entity.get': Method<On<{ frame?: string }>, EntityRecord>;
  'entity.list': Method<
    { frame?: string; class?: string; owner?: string; search?: string; after?: string; limit?: number },
    { entities: EntityRecord[]; next: string | null }
  >;
  'data.get': Method<{ key: string }, { value: unknown }>;
  'data.list': Method<KeyPage, { entries: DataEntry[]; next: string | null }>;
  'timer.list': Method<KeyPage, { timers: Timer[]; next: string | null }>;
  'maneuver.list': Method<On, { maneuvers: Maneuver[] }>;
  'frame.get': Method<{ frame: string; time?: number }, FrameRecord & { chain: FrameRecord[]; bodies: FrameRecord[] }>;
  'system.list': Method<
    { frame: string; position?: Vec3; radius?: number; limit?: number },
    {
      systems: {
        frame: string;
        name: string;
        position: Vec3;
        distance: number;
        gm: number;
        radius: number;
        reach: number;
      }[];
    }
  >;
  'class.get': Method<{ class: string }, ClassRecord>;
  'ray.cast': Method<
    {
      frame: string;
      origin?: Vec3;
      direction: Vec3;
      range?: number;
      ignore?: string;
      through_frames?: boolean;
      time?: number;
    },
    ({ hit: false } | { hit: true; distance: number; position: Vec3; normal: Vec3; entity: string | null }) & {
      time?: number;
    }
  >;
  'entity.near': Method<
    { frame?: string; entity?: string; position?: Vec3; radius: number; limit?: number },
    { entities: { id: string; distance: number; position: Vec3 }[] }
  >;
  'terrain.get': Method<Spot, { height: number; depth: number; normal: Vec3; position: Vec3 }>;
  'terrain.patch': Method<Spot & { spacing: number; side?: number; brief?: boolean }, Patch>;
  'path.get': Method<
    On<{ duration?: number; maneuvers?: Pick<Burn, 'trigger' | 'delta_v'>[] }>,
    { segments: Segment[] }
  >;
  'path.approach': Method<
    On<{ target: string; duration?: number }>,
    { time: number; distance: number; speed: number; searched_until: number; complete: boolean }
  >;
  'plan.circularize': Planner<{ trigger?: When }>;
  'plan.hohmann': Planner<{ target?: string; altitude?: number; radius?: number; standoff?: number; trigger?: When }>;
  'plan.plane_change': Planner<{ inclination_deg?: number; target?: string }>;
  'plan.intercept': Planner<{
    target: string;
    flight_time: number;
    altitude?: number;
    standoff?: number;
    trigger?: When;
  }>;
  'plan.match_velocity': Planner<{ target: string; standoff?: number; trigger?: When }>;
  'plan.transfer': Planner<Route & { inclination_deg?: number; flight_time?: number }>;
  'plan.porkchop': Method<
    On<Route & { departures?: number; flight_times?: number; min_flight_time?: number; max_flight_time?: number }>,
    Porkchop
  >;
  'warp.set': Method<{ rate: number; until?: number; entity?: string }, { rate: number; tick: number }>;
  'warp.request': Method<{ rate: number }, { rate: number; tick: number }>;
  'player.list': Method<
    Nothing,
    { connections: { account: string; name: string | null; role: Role; entity: string | null }[] }
  >;
  'player.identify': Method<
    { entities: string[] },
    { players: { entity: string; account: string; name: string | null; away: boolean }[] }
  >;
  'method.list': Method<Nothing, { methods: string[] }>;
  'player.kick': Method<Account & { reason?: string }, { closed: number }>;
  'player.ban': Method<Account & { reason?: string }, { closed: number }>;
  'player.unban': Method<Account>;
  'message.send': Method<{ data: unknown; to?: string }, { delivered: number }>;
  'event.subscribe': Method<{ after?: number }, { seq: number }>;
  'server.get': Method<Nothing, ServerStatus>;
  'cluster.get': Method<Nothing, ClusterStatus>;
  'cluster.move': Method<{ region: string; to: string }, { to: string }>;
  'cluster.drain': Method<{ node: string; to?: string }, { to: string }>;
  'save.checkpoint': Method<Nothing, Stamp>;
  'bookmark.add': Method<{ name: string }, Stamp>;
  'bookmark.remove': Method<{ name: string }>;
  'replay.get': Method<Nothing, { start: number; end: number; time: number; rate: number }>;
  'replay.seek': Method<{ time: number }>;
  /** Connect a second time with the `token`, for a replay with a clock of its own. */
  'replay.open': Method<{ time?: number }, { token: string }>;
}

export type MethodName = keyof Methods;
export type Params<Name extends MethodName> = Methods[Name]['params'];
export type Result<Name extends MethodName> = Methods[Name]['result'];
