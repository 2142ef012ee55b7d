// What the map draws over the picture: orbits, spheres of influence, and the craft's predicted path.
import { add, carry, clamp, combine, distance, length, Moment, ORIGIN, rotate, toParent } from 'epicycle-client';
import type { EntityState, Place, Pose, ReplicaFrame, Segment, Vec3 } from 'epicycle-client';
import { Conic } from '../conic.js';
import { duration, metres, speed } from '../format.js';
import { paletteOf } from '../scene/palette.js';
import type { Session } from '../session.js';
import { bodiesOf, entityName, frameName, isHull, originOf, outermost } from '../whereabouts.js';
import type { Label } from './labels.js';
import type { Pen } from './pen.js';

const TURN = 2 * Math.PI;
const MAX_ORBITS = 40;
const SHIP = '#a9c1d9';
const SELECTED = '#5fe0f5';
/** A path changes colour at each burn. */
const LEGS = [SELECTED, '#ffb454', '#f08ad8', '#9be37a'];

const within = (frame: Pose, point: Vec3) => add(frame.position, rotate(frame.orientation, point));

/** Draws one picture's worth, and gathers its labels in order of importance. */
export class Chart {
  readonly labels: Label[] = [];

  constructor(
    private readonly session: Session,
    private readonly moment: Moment,
    private readonly camera: Place,
    private readonly pen: Pen,
    private readonly pick: (id: string) => void,
  ) {}

  draw(path: Segment[]): void {
    const craft = this.session.craft(this.moment);
    const bodies = bodiesOf(this.moment).sort((a, b) => (b.radius ?? 0) - (a.radius ?? 0));
    const others = this.moment
      .entities()
      .filter((entity) => entity !== craft && outermost(this.moment, entity) === entity);
    others.sort((a, b) => Number(isHull(b)) - Number(isHull(a)));
    if (craft) this.markEntity(craft, SELECTED);
    for (const body of bodies) this.drawBody(body);
    for (const entity of others.filter(({ motion }) => motion === 'coasting').slice(0, MAX_ORBITS)) {
      this.drawOrbit(entity, this.moment.replica.frames.get(entity.frame)?.gm, SHIP, 0.4);
    }
    if (craft)
      this.drawPath(
        craft,
        path.filter(({ end_time }) => end_time > this.moment.time),
      );
    for (const entity of others) this.markEntity(entity, SHIP);
  }

  private seen(place: Place): Pose | undefined {
    return this.moment.fromCamera(this.camera, place);
  }

  private mark(point: Vec3 | undefined, label: Omit<Label, 'at'>): void {
    const at = point && this.pen.locate(point);
    if (at) this.labels.push({ ...label, at });
  }

  /** Whether something is too near its centre, on the screen, to be told from it. */
  private isLost({ frame, pose }: Place): boolean {
    const centre = this.seen(originOf(frame));
    return centre !== undefined && this.pen.pixelsAcross(length(pose.position), centre.position) < 9;
  }

  private markEntity(entity: EntityState, colour: string): void {
    const { id } = entity.facts;
    const inertial =
      this.moment
        .chain(entity.frame)
        .filter((frame) => /^[bs]:/.test(frame))
        .at(-1) ?? entity.frame;
    const pose = this.moment.reframe(entity, inertial);
    if (colour !== SELECTED && pose && this.isLost({ frame: inertial, pose })) return;
    const point = this.seen(entity)?.position;
    if (point && this.pen.pixelsAcross(length(entity.class?.size ?? [0, 0, 0]), point) > 120) return;
    this.mark(point, { key: id, text: entityName(entity.facts), kind: 'entity', colour, pick: () => this.pick(id) });
  }

  private drawBody(body: ReplicaFrame): void {
    const centre = this.seen(originOf(body.id))?.position;
    const place = this.moment.placement(body.id);
    const colour = paletteOf(body).mark;
    if (!centre || !place || (body.kind === 'body' && this.isLost(place))) return;
    const pixels = this.pen.pixelsAcross(body.radius ?? 0, centre);
    // Planets far beyond what the view is about would only be clutter, unless they can be seen.
    if (body.kind === 'body' && pixels < 1 && length(centre) > 40 * length(this.camera.pose.position)) return;
    if (body.kind === 'body') {
      // An orbit far larger than the view is only a stray line across it.
      const scale = length(place.pose.position) / Math.max(length(this.camera.pose.position), 1);
      const isAround = this.moment.chain(this.camera.frame).includes(place.frame);
      const alpha = 0.5 * clamp(1.5 - Math.log10(scale), 0, 1);
      if (isAround && alpha > 0) this.drawOrbit(place, body.orbit_gm, colour, alpha);
      this.pen.sphere(centre, body.sphere ?? 0, colour, 0.45);
    }
    if (pixels > 60) return;
    this.mark(centre, {
      key: body.id,
      text: body.name ?? body.id,
      kind: 'body',
      colour,
      pick: () => this.pick(body.id),
    });
  }

  private drawOrbit(place: Place, gm: number | undefined, colour: string, alpha: number): void {
    const frame = this.seen(originOf(place.frame));
    if (!frame || !gm || this.isLost(place)) return;
    const conic = new Conic(place.pose.position, place.pose.velocity, gm);
    if (conic.isRadial) return;
    const edge = conic.anomalyAtRadius(1.05 * (this.moment.replica.frames.get(place.frame)?.sphere ?? 1e14));
    const start = conic.anomalyOf(place.pose.position);
    this.pen.curve(
      (anomaly) => within(frame, conic.at(anomaly)),
      start,
      edge < Math.PI ? edge : start + TURN,
      colour,
      alpha,
      1,
    );
  }

  /** A body that the path has yet to reach is drawn where it will be then, unless the camera is at that body. */
  private anchor(craft: EntityState, segment: Segment, path: Segment[]): Pose | undefined {
    const isPresent = this.moment.chain(craft.frame).includes(segment.frame) || this.camera.frame === segment.frame;
    if (isPresent) return this.seen(originOf(segment.frame));
    const arrival = path.find(({ frame }) => frame === segment.frame) ?? segment;
    const { replica } = this.moment;
    const then = new Moment(replica, arrival.start_time * replica.tickHz).placement(segment.frame);
    const parent = then && this.anchor(craft, { ...segment, frame: then.frame }, path);
    return parent && toParent(parent, then.pose);
  }

  private drawPath(craft: EntityState, path: Segment[]): void {
    let leg = 0;
    path.forEach((segment, index) => {
      const body = this.moment.replica.frames.get(segment.frame);
      const frame = this.anchor(craft, segment, path);
      const colour = LEGS[leg % LEGS.length] ?? SELECTED;
      if (segment.end === 'burn') leg++;
      if (!frame || !body) return;
      this.markEnd(frame, segment, path[index + 1], index);
      this.drawSegment(frame, body, segment, colour, index);
      const isEncounter = body.kind === 'body' && body.parent === path[index - 1]?.frame;
      if (isEncounter && this.camera.frame !== body.id) {
        this.pen.sphere(frame.position, body.sphere ?? 0, colour, 0.6);
        this.pen.sphere(frame.position, body.radius ?? 0, colour, 1);
      }
    });
  }

  private drawSegment(frame: Pose, body: ReplicaFrame, segment: Segment, colour: string, index: number): void {
    const startTime = Math.max(segment.start_time, this.moment.time);
    const start = carry(
      { ...ORIGIN, position: segment.position, velocity: segment.velocity },
      startTime - segment.start_time,
      body.gm,
    );
    const conic = body.gm ? new Conic(start.position, start.velocity, body.gm) : undefined;
    if (!conic || conic.isRadial) {
      return this.pen.curve(
        (share) => within(frame, combine(start.position, 1 - share, segment.end_position, share)),
        0,
        1,
        colour,
        1,
        2,
      );
    }
    const from = conic.anomalyOf(start.position);
    const isWhole =
      segment.end === 'settled' ? Number.isFinite(conic.period) : segment.end_time - startTime >= 0.999 * conic.period;
    const sweep = isWhole ? TURN : (conic.anomalyOf(segment.end_position) - from + TURN + 1e-9) % TURN;
    this.pen.curve((anomaly) => within(frame, conic.at(anomaly)), from, from + sweep, colour, 0.95, 2);
    if (conic.eccentricity < 1e-3 || this.isLost({ frame: body.id, pose: start })) return;
    for (const [text, anomaly, radius] of [
      ['Periapsis', 0, conic.periapsis],
      ['Apoapsis', Math.PI, conic.apoapsis],
    ] as const) {
      if (!Number.isFinite(radius) || (anomaly - from + TURN) % TURN > sweep) continue;
      const note = metres(radius - (body.radius ?? 0));
      this.mark(within(frame, conic.at(anomaly)), { key: `${text} ${index}`, text, note, kind: 'point', colour });
    }
  }

  private markEnd(frame: Pose, segment: Segment, next: Segment | undefined, index: number): void {
    const { replica } = this.moment;
    const note = `in ${duration(segment.end_time - this.moment.time)}`;
    const put = (kind: Label['kind'], colour: string, text: string) =>
      this.mark(within(frame, segment.end_position), { key: `end ${index}`, text, note, kind, colour });
    if (segment.end === 'burn')
      put('burn', '#ffb454', next ? `Burn ${speed(distance(next.velocity, segment.end_velocity))}` : 'Burn');
    if (segment.end === 'descent') put('point', '#ff7a6b', 'Descent');
    if (segment.end !== 'frame_change' || !next) return;
    const isEntry = replica.frames.get(next.frame)?.parent === segment.frame;
    put(
      'point',
      '#ffffff',
      isEntry ? `${frameName(replica, next.frame)} encounter` : `Leaves ${frameName(replica, segment.frame)}`,
    );
  }
}
