// The params and the result of every method.
import type { Quat, Vec3 } from './math.js';
import type {
  ClassRecord,
  Controls,
  DeltaV,
  EntityRecord,
  FrameRecord,
  Maneuver,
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
type Command<Params, Result = unknown> = Method<Params & { key?: string }, Result>;
type On<Params = unknown> = Params & { entity: string };
type Made = { id: string };
type Account = { account: string };
type Spot = { body: string; latitude_deg?: number; longitude_deg?: number };
type Planner<Params> = Method<On<Params & { body?: string; after?: number }>, Plan>;
type When = Trigger | Point;

export interface Placement {
  frame?: string;
  position?: Vec3;
  velocity?: Vec3;
  orbit?: Partial<
    Record<
      | 'semi_major_axis'
      | 'periapsis'
      | 'altitude'
      | 'eccentricity'
      | 'inclination_deg'
      | 'ascending_node_deg'
      | 'periapsis_argument_deg'
      | 'true_anomaly_deg'
      | 'mean_anomaly_deg',
      number | null
    >
  >;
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
}

export interface Watch {
  entity?: string;
  frame?: string;
  encoding?: 'json' | 'binary';
  map?: boolean;
  budget?: number;
  rate?: number;
  limit?: number;
}

export interface Patch {
  heights: number[];
  depths: number[];
  /** These two are left out of a `brief` patch. */
  normals?: Vec3[];
  positions?: Vec3[];
}

export interface Methods {
  'entity.spawn': Command<Placement & Belongings & { class?: string }, Made>;
  'entity.remove': Command<On>;
  'entity.control': Command<On<Controls>>;
  'entity.push': Command<On<{ impulse: Vec3; point?: Vec3 }>>;
  'entity.set': Command<On<Belongings & { extra_mass?: number }>>;
  'entity.teleport': Command<On<Placement>>;
  'entity.destroy': Command<On>;
  'maneuver.add': Command<Burn, Made>;
  'maneuver.edit': Command<On<Made & Partial<Burn>>>;
  'maneuver.cancel': Command<On<{ id?: string }>>;
  'character.control': Command<
    On<{ move?: Vec3; run?: boolean; jump?: boolean; yaw_deg?: number; pitch_deg?: number }>
  >;
  'character.sit': Command<On<{ seat?: string }>>;
  'character.stand': Command<On>;
  'character.pick_up': Command<On<{ prop: string }>>;
  'character.drop': Command<On<{ speed?: number }>>;
  'prop.bolt': Command<On<{ bolted: boolean }>>;
  'door.set': Command<On<{ door: string; open: boolean }>>;
  'hull.dock': Command<On<{ target: string; port?: string; target_port?: string }>>;
  'hull.undock': Command<On>;
  'player.spawn': Command<Account, Made>;
  'player.join': Command<Account>;
  'player.leave': Command<Account & { forget?: boolean }>;
  batch: Command<{ commands: { method: string; params: unknown }[] }, { ids: (string | null)[] }>;

  hello: Method<{ protocol: 1; token?: string }, Welcome>;
  watch: Method<Watch, Made>;
  unwatch: Method<{ id?: string; entity?: string; frame?: string }>;
  report: Method<{ data: string }>;
  'world.get': Method<
    Nothing,
    { tick: number; time: number; hash: string; warp: number; stats: Record<string, number> }
  >;
  'world.definition': Method<Nothing, WorldDefinition>;
  'entity.get': Method<On<{ frame?: string }>, EntityRecord>;
  'entity.list': Method<
    { frame?: string; class?: string; owner?: string; after?: string; limit?: number },
    { entities: EntityRecord[]; next?: string }
  >;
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
    { frame: string; origin?: Vec3; direction: Vec3; range?: number; ignore?: string },
    { hit: false } | { hit: true; distance: number; position: Vec3; normal: Vec3; entity: string | null }
  >;
  'terrain.get': Method<Spot, { height: number; depth: number; normal: Vec3; position: Vec3 }>;
  'terrain.patch': Method<Spot & { spacing: number; side?: number; brief?: boolean }, Patch>;
  'path.get': Method<On<{ duration?: number }>, { segments: Segment[] }>;
  'path.approach': Method<
    On<{ target: string; duration?: number }>,
    { time: number; distance: number; speed: number; searched_until: number }
  >;
  'plan.circularize': Planner<{ trigger?: When }>;
  'plan.hohmann': Planner<{ target?: string; altitude?: number; radius?: number; trigger?: When }>;
  'plan.plane_change': Planner<{ inclination_deg?: number; target?: string }>;
  'plan.intercept': Planner<{ target: string; flight_time: number; altitude?: number; trigger?: When }>;
  'plan.match_velocity': Planner<{ target: string; trigger?: When }>;
  'warp.set': Method<{ rate: number; until?: number; entity?: string }, { rate: number; tick: number }>;
  'warp.request': Method<{ rate: number }, { rate: number; tick: number }>;
  'player.list': Method<
    Nothing,
    { connections: { account: string; name: string | null; role: Role; entity: string | null }[] }
  >;
  'player.kick': Method<Account & { reason?: string }, { closed: number }>;
  'player.ban': Method<Account & { reason?: string }, { closed: number }>;
  'player.unban': Method<Account>;
  'message.send': Method<{ data: unknown; to?: string }, { delivered: number }>;
  'event.subscribe': Method<{ after?: number }, { seq: number }>;
  'replay.get': Method<Nothing, { start: number; end: number; time: number; rate: number }>;
  'replay.seek': Method<{ time: number }>;
}

export type MethodName = keyof Methods;
export type Params<Name extends MethodName> = Methods[Name]['params'];
export type Result<Name extends MethodName> = Methods[Name]['result'];
