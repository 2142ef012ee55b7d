// The shapes of what a server tells: entities, frames, classes, paths and events.
import type { Quat, Vec3 } from './math.js';
import type { Pose } from './pose.js';

/** In the order of their numbers in a packet. */
export const MOTIONS = [
  'coasting',
  'flying',
  'landed',
  'docked',
  'moving',
  'resting',
  'seated',
  'carried',
  'bolted',
] as const;
export type Motion = (typeof MOTIONS)[number];
export type Role = 'admin' | 'player' | 'spectator';
export type FrameKind = 'universe' | 'sector' | 'system' | 'body' | 'body_fixed' | 'surface' | 'interior';
export type Hold =
  'none' | 'prograde' | 'retrograde' | 'normal' | 'antinormal' | 'radial_out' | 'radial_in' | 'target' | 'surface_up';

export interface Elements {
  semi_major_axis: number | null;
  eccentricity: number;
  inclination_deg: number | null;
  ascending_node_deg: number | null;
  periapsis_argument_deg: number | null;
  true_anomaly_deg: number | null;
}

/** Radii, not altitudes. */
export interface Apsides {
  periapsis: number;
  apoapsis: number | null;
  period: number | null;
}

export interface Controls {
  thrust?: Vec3;
  torque?: Vec3;
  assist?: boolean;
  hold?: Hold;
  target?: string | null;
}

/** `partPose` turns it into a pose. */
export interface PartStatus {
  name: string;
  /** Where it is, or where it is bound. */
  stop: string;
  /** A turret's part is `aimed`, which a replica cannot tell from `blocked`. */
  state: 'at_stop' | 'moving' | 'blocked' | 'aimed';
  /** Where it set out from, or where it was blocked. */
  from?: { position: Vec3; orientation: Quat };
  /** The tick at which it set out, and how many the move takes. In a replica, every status has its `since`. */
  since?: number;
  ticks?: number;
  /** In a replica: the status that held before `since`, which a picture that runs behind may still need. */
  before?: PartStatus;
}

/** What stays the same while an entity moves. */
export interface EntityFacts {
  id: string;
  name: string | null;
  class: string;
  open_doors?: string[];
  /** One that is not listed is at rest at its first stop. */
  parts?: PartStatus[];
  port?: string;
  host_port?: string;
  character?: { seat: string | null; carrying: string | null };
  owner?: string;
  access?: string[];
  extra_mass?: number;
  /** These two are left out while they are 1. */
  thrust_scale?: number;
  torque_scale?: number;
  data?: unknown;
  owner_data?: unknown;
  server_data?: unknown;
}

export type AutopilotMode = 'orbit' | 'land' | 'dock' | 'approach' | 'ram';

export interface EntityRecord extends EntityFacts, Pose {
  frame: string;
  motion: Motion;
  orbit?: Elements;
  apsides?: Apsides;
  propellant?: number;
  controls?: Controls;
  autopilot?: { mode: AutopilotMode; stage: string; target: string | null };
  weapons?: { name: string; ready_at: number; ammunition?: number; aim?: Vec3 }[];
  character?: {
    seat: string | null;
    carrying: string | null;
    move: Vec3;
    run: boolean;
    yaw_deg: number;
    pitch_deg: number;
    grounded: boolean;
  };
}

export interface FrameRecord extends Pose {
  id: string;
  parent: string | null;
  kind: FrameKind;
  name?: string;
  radius?: number;
  gm?: number;
  sphere?: number;
  orbit_gm?: number;
  sector?: Vec3;
  offset?: Vec3;
}

/** A pose in a class. It has at most one of the two rotations. */
export interface Placed {
  position?: Vec3;
  rotation_deg?: Vec3;
  orientation?: Quat;
}

/** A box of a `size`, the convex hull of `points`, or a mesh of `vertices` and `triangles`. */
export interface Collider extends Placed {
  size?: Vec3;
  points?: Vec3[];
  vertices?: Vec3[];
  triangles?: (readonly [number, number, number])[];
  copies?: number;
  turn_deg?: number;
}

export interface Box extends Omit<Collider, 'points' | 'vertices' | 'triangles'> {
  size: Vec3;
}

export interface Stop extends Placed {
  name: string;
}

export interface Part {
  name: string;
  /** In its own axes. */
  colliders: Collider[];
  /** It starts at the first. */
  stops: Stop[];
  speed?: number;
  turn_speed_deg?: number;
}

/** A box of a `size`, or a ball of a `radius`. */
export interface Zone extends Placed {
  name: string;
  size?: Vec3;
  radius?: number;
}

export interface Door {
  name: string;
  closed: Box;
  open?: Box;
  starts_open?: boolean;
}

export interface Seat {
  name: string;
  position?: Vec3;
  yaw_deg?: number;
  pilot?: boolean;
}

export interface Interior {
  colliders: Collider[];
  volume?: Box[];
  doors?: Door[];
  seats?: Seat[];
  spawn_points?: { position?: Vec3; yaw_deg?: number; for_hulls?: boolean }[];
  gravity?: Vec3;
  spun?: boolean;
  parts?: Part[];
}

/** One with no `speed` is a beam. */
export interface Weapon {
  name: string;
  position?: Vec3;
  rotation_deg?: Vec3;
  speed?: number;
  range?: number;
  interval?: number;
  arc_deg?: number;
  mass?: number;
  ammunition?: number;
  seat?: string;
  part?: string;
}

export interface ClassRecord {
  name: string;
  /** Left out for a hull. */
  kind?: 'hull' | 'prop' | 'character' | 'structure';
  mass: number;
  size: Vec3;
  propellant?: number;
  exhaust_velocity?: number;
  thrust?: Vec3;
  torque?: Vec3;
  drag_area?: number;
  gear?: Vec3;
  landing_speed?: number;
  crash_speed?: number;
  spin?: number;
  interior?: Interior;
  weapons?: Weapon[];
  /** In place of `players.sensor_range`, in a world that has one. */
  sensor_range?: number;
  /** It is sensed at this many times a sensor's range. By default, 1. */
  signature?: number;
  ports?: { name: string; position?: Vec3; rotation_deg?: Vec3 }[];
  shape?: 'box' | 'sphere' | 'capsule';
  friction?: number;
  restitution?: number;
  gait?: { walk_speed: number; run_speed: number; jump_speed: number; step_height: number };
  /** In place of a prop's `shape`: their convex hull. */
  points?: Vec3[];
  zones?: Zone[];
  /** The path of a file to draw, under the server's `/assets/`. */
  model?: string;
  data?: unknown;
}

/** An orbit as a spawn or a world file gives it. A record's `orbit` is one. */
export interface Orbit extends Partial<Elements> {
  periapsis?: number;
  altitude?: number;
  mean_anomaly_deg?: number;
  /** The world time at which the anomaly holds. */
  epoch?: number;
}

export interface Pad {
  name?: string;
  latitude_deg?: number;
  longitude_deg?: number;
  radius?: number;
  height?: number;
}

export interface BodyDefinition {
  name?: string;
  gm: number;
  radius: number;
  orbit: Orbit & { period?: number };
  rotation_period?: number;
  tilt_deg?: number;
  tilt_node_deg?: number;
  prime_meridian_deg?: number;
  atmosphere?: { density: number; scale_height: number; ceiling?: number };
  giant?: boolean;
  relief?: number;
  sea_level?: number;
  pads?: Pad[];
  bodies?: BodyDefinition[];
}

export interface WorldDefinition {
  about?: string;
  seed?: string;
  tick_hz: number;
  generator?: number;
  systems?: {
    id: string;
    name?: string;
    about?: string;
    gm: number;
    radius?: number;
    reach?: number;
    position?: Vec3;
    bodies?: BodyDefinition[];
  }[];
  generated_bodies?: { body: string; pads: NonNullable<BodyDefinition['pads']> }[];
  classes?: ClassRecord[];
}

export type Point = 'periapsis' | 'apoapsis' | 'ascending_node' | 'descending_node' | 'sphere_entry' | 'sphere_exit';

export interface Trigger {
  at?: Point;
  time?: number;
  true_anomaly_deg?: number;
  altitude?: number;
  direction?: 'either' | 'rising' | 'falling';
  body?: string;
}

export type DeltaV = Vec3 | { vector?: Vec3; prograde?: number; normal?: number; radial?: number };

export interface Maneuver {
  id: string;
  /** A point with nothing more to it comes as its name. */
  trigger: Trigger | Point;
  delta_v: DeltaV;
  finite: boolean;
  due: number | null;
  remaining: number | null;
}

export interface Segment {
  frame: string;
  start_time: number;
  position: Vec3;
  velocity: Vec3;
  orbit?: Elements;
  apsides?: Apsides;
  end: 'burn' | 'frame_change' | 'descent' | 'duration' | 'settled' | 'limit';
  end_time: number;
  end_position: Vec3;
  end_velocity: Vec3;
  maneuver?: string;
}

/** Which of the optional keys it has depends on `event`. */
export interface WorldEvent {
  event: string;
  seq: number;
  tick: number;
  time: number;
  entity?: string;
  frame?: string;
  position?: Vec3;
  velocity?: Vec3;
  maneuver?: string;
  delta_v?: Vec3;
  reason?: string;
  message?: string;
  from?: string;
  to?: string;
  speed?: number;
  other?: string;
  /** A door, a part or a zone. In `zone_entered` and `zone_left` it belongs to `other`. */
  part?: string;
  /** Of `part_arrived` and `part_blocked`. */
  stop?: string;
  /** Of a `collision` or a `hit`, or where a beam ends. */
  point?: Vec3;
  normal?: Vec3;
  account?: string;
  method?: string;
  /** Of `shot`, `shot_crossed` and `hit`: the shot's id, and the name of its weapon. */
  shot?: string;
  weapon?: string;
  /** The world time at which a shot expires. A beam has none. */
  until?: number;
  /** Of the interior that a shot is in. */
  gravity?: Vec3;
  spin?: Vec3;
  /** Of `arrived` and `autopilot_failed`. */
  mode?: AutopilotMode;
  /** Of `script_failed`. */
  handler?: string;
  traceback?: string;
  /** Of a `timer` or a `custom` event. */
  name?: string;
  data?: unknown;
}

export interface Snapshot {
  watch: string;
  tick: number;
  time: number;
  frames: FrameRecord[];
  entities: EntityRecord[];
  omitted: number;
}

export interface Welcome {
  protocol: number;
  version: string;
  rules: number;
  generator: number;
  tick_hz: number;
  tick: number;
  warp: number;
  account: string;
  /** For display, if the token has one. */
  name?: string;
  role: Role;
  entity?: string;
  /** There only when a save is being replayed. */
  replay?: { start: number; end: number; time: number; rate: number };
  /** For a client that can use UDP, which this one cannot. */
  udp?: { port: number; connection: string; client_key: string; server_key: string };
  /** Why a player has no `entity`. */
  spawn_failed?: { reason: string; message: string };
}
