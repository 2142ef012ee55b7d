// A craft's predicted path on the map, and the dashed one of burns that are not queued yet.
import { add, carry, combine, distance, length, Moment, ORIGIN, rotate, toParent } from 'epicycle-client';
import type { EntityState, Place, Pose, ReplicaFrame, Segment, Vec3 } from 'epicycle-client';
import { Conic } from '../conic.js';
import { duration, metres, speed } from '../format.js';
import { frameName, originOf } from '../whereabouts.js';
import type { Label } from './labels.js';
import type { Pen } from './pen.js';

const TURN = 2 * Math.PI;
/** A path changes colour at each burn. */
export const LEGS = ['#5fe0f5', '#ffb454', '#f08ad8', '#9be37a'] as const;
const DASHES = [7, 6];
/** Pixels. An orbit that is smaller on the screen has no room for labels. */
const SPECK = 9;
/** Metres per second. A transfer has burns that are smaller, only to make its arrival exact. */
const TRIM = 0.05;

export const within = (frame: Pose, point: Vec3): Vec3 => add(frame.position, rotate(frame.orientation, point));

/** A segment, and how it is drawn. */
interface Stroke {
  segment: Segment;
  /** The segment's frame, as the camera sees it. */
  frame: Pose;
  body: ReplicaFrame;
  colour: string;
  isProposed: boolean;
  /** Its labels' keys start with this. */
  key: string;
}

export class PathDrawing {
  readonly labels: Label[] = [];

  constructor(
    private readonly moment: Moment,
    private readonly camera: Place,
    private readonly pen: Pen,
    private readonly craft: EntityState,
  ) {}

  draw(path: Segment[]): void {
    this.drawFrom(this.ahead(path), 0, false);
  }

  /** Up to its first burn that is not queued, it is the same as the path. */
  drawProposal(whole: Segment[]): void {
    const path = this.ahead(whole);
    const first = path.findIndex(({ end, maneuver }) => end === 'burn' && maneuver === undefined);
    if (first >= 0) this.drawFrom(path, first, true);
  }

  private ahead(path: Segment[]): Segment[] {
    return path.filter(({ end_time }) => end_time > this.moment.time);
  }

  private drawFrom(path: Segment[], first: number, isProposed: boolean): void {
    let leg = 0;
    path.forEach((segment, index) => {
      const body = this.moment.replica.frames.get(segment.frame);
      const frame = this.anchor(segment.frame, path);
      const colour = LEGS[leg % LEGS.length] ?? LEGS[0];
      if (segment.end === 'burn') leg++;
      if (!frame || !body || index < first) return;
      const stroke = { segment, frame, body, colour, isProposed, key: `${isProposed ? 'plan' : 'path'} ${index}` };
      this.markEnd(stroke, path[index + 1]);
      if (isProposed && index === first) return;
      this.drawSegment(stroke);
      const isEncounter = body.kind === 'body' && body.parent === path[index - 1]?.frame;
      if (isEncounter && this.camera.frame !== body.id) {
        this.pen.sphere(frame.position, body.sphere ?? 0, colour, 0.6);
        this.pen.sphere(frame.position, body.radius ?? 0, colour, 1);
      }
    });
  }

  /** A body that the path has yet to reach is drawn where it will be then, unless the camera is at that body. */
  private anchor(frame: string, path: Segment[], time = this.moment.time): Pose | undefined {
    const { moment } = this;
    const isPresent = moment.chain(this.craft.frame).includes(frame) || this.camera.frame === frame;
    if (isPresent) return moment.fromCamera(this.camera, originOf(frame));
    const arrival = path.find((segment) => segment.frame === frame)?.start_time ?? time;
    const then = new Moment(moment.replica, arrival * moment.replica.tickHz).placement(frame);
    const parent = then && this.anchor(then.frame, path, arrival);
    return parent && toParent(parent, then.pose);
  }

  private mark(point: Vec3, label: Omit<Label, 'at'>): void {
    // A burn is too important to hide behind a planet.
    const at = label.kind === 'burn' ? this.pen.locateThroughBodies(point) : this.pen.locate(point);
    if (at) this.labels.push({ ...label, at });
  }

  private isSpeck(frame: Pose, position: Vec3): boolean {
    return this.pen.pixelsAcross(length(position), frame.position) < SPECK;
  }

  private drawSegment({ segment, frame, body, colour, isProposed, key }: Stroke): void {
    const curve = (pointAt: (value: number) => Vec3, from: number, to: number) =>
      this.pen.curve((value) => within(frame, pointAt(value)), from, to, colour, 0.95, 2, isProposed ? DASHES : []);
    const startTime = Math.max(segment.start_time, this.moment.time);
    const start = carry(
      { ...ORIGIN, position: segment.position, velocity: segment.velocity },
      startTime - segment.start_time,
      body.gm,
    );
    const conic = body.gm ? new Conic(start.position, start.velocity, body.gm) : undefined;
    if (!conic || conic.isRadial)
      return curve((share) => combine(start.position, 1 - share, segment.end_position, share), 0, 1);
    const from = conic.anomalyOf(start.position);
    const isWhole =
      segment.end === 'settled' ? Number.isFinite(conic.period) : segment.end_time - startTime >= 0.999 * conic.period;
    const sweep = isWhole ? TURN : (conic.anomalyOf(segment.end_position) - from + TURN + 1e-9) % TURN;
    curve((anomaly) => conic.at(anomaly), from, from + sweep);
    for (const [text, anomaly, radius] of [
      ['Periapsis', 0, conic.periapsis],
      ['Apoapsis', Math.PI, conic.apoapsis],
    ] as const) {
      const isPassed = conic.eccentricity >= 1e-3 && Number.isFinite(radius) && (anomaly - from + TURN) % TURN <= sweep;
      if (!isPassed || (this.isSpeck(frame, start.position) && this.isSpeck(frame, conic.at(anomaly)))) continue;
      const note = metres(radius - (body.radius ?? 0));
      this.mark(within(frame, conic.at(anomaly)), { key: `${key} ${text}`, text, note, kind: 'point', colour });
    }
  }

  private markEnd({ segment, frame, isProposed, key }: Stroke, next: Segment | undefined): void {
    const { replica, time } = this.moment;
    const note = `in ${duration(segment.end_time - time)}`;
    const put = (kind: Label['kind'], colour: string, text: string, point = within(frame, segment.end_position)) =>
      this.mark(point, { key, text, note, kind, colour });
    const size = next && distance(next.velocity, segment.end_velocity);
    const burn = `${isProposed ? 'Planned burn' : 'Burn'}${size === undefined ? '' : ` ${speed(size)}`}`;
    if (segment.end === 'burn') put('burn', '#ffb454', size !== undefined && size < TRIM ? 'Trim' : burn);
    if (segment.end === 'descent') put('point', '#ff7a6b', 'Descent');
    if (segment.end !== 'frame_change' || !next) return;
    if (replica.frames.get(next.frame)?.parent === segment.frame)
      return put('point', '#ffffff', `${frameName(replica, next.frame)} encounter`);
    // Seen from outside, the sphere is left where it will be then, which may be far from where it is now.
    const outer = this.camera.frame === next.frame && this.moment.fromCamera(this.camera, originOf(next.frame));
    put(
      'point',
      '#ffffff',
      `Leaves ${frameName(replica, segment.frame)}`,
      outer ? within(outer, next.position) : undefined,
    );
  }
}
