// What the map draws over the picture: orbits, spheres of influence, every entity, and the craft's path.
import { clamp, length } from 'epicycle-client';
import type { EntityState, Moment, Place, Pose, ReplicaFrame, Segment, Vec3 } from 'epicycle-client';
import { Conic } from '../conic.js';
import { paletteOf } from '../scene/palette.js';
import type { Session } from '../session.js';
import { bodiesOf, centreOf, entityName, isHull, originOf } from '../whereabouts.js';
import type { Label } from './labels.js';
import { LEGS, PathDrawing, within } from './path-drawing.js';
import type { Pen } from './pen.js';

const TURN = 2 * Math.PI;
/** With more entities than this, all are points, and only the oldest few and those near the camera have names. */
const CROWD = 40;
const NAMED_IN_A_CROWD = 8;
const NEAR_CAMERA = 50e3;
const SHIP = '#a9c1d9';
const SELECTED = LEGS[0];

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

  draw(path: Segment[], proposedPath: Segment[]): void {
    const craft = this.session.craft(this.moment);
    const bodies = bodiesOf(this.moment).sort((a, b) => (b.radius ?? 0) - (a.radius ?? 0));
    const others = this.moment.entities().filter((entity) => entity !== craft && !entity.frame.startsWith('i:'));
    const named = others.length > CROWD ? this.drawCrowd(others) : others;
    named.sort((a, b) => Number(isHull(b)) - Number(isHull(a)));
    if (craft) this.markCraft(craft);
    for (const body of bodies) this.drawBody(body);
    for (const entity of named.filter(({ motion }) => motion === 'coasting')) {
      this.drawOrbit(entity, this.moment.replica.frames.get(entity.frame)?.gm, SHIP, 0.4);
    }
    if (craft) {
      const drawing = new PathDrawing(this.moment, this.camera, this.pen, craft);
      drawing.drawProposal(proposedPath);
      drawing.draw(path);
      this.labels.push(...drawing.labels);
    }
    for (const entity of named) this.markEntity(entity);
  }

  /** Returns those that are worth a name. */
  private drawCrowd(entities: EntityState[]): EntityState[] {
    const frames = new Map<string, Pose | undefined>();
    const points: Vec3[] = [];
    const near: { entity: EntityState; range: number }[] = [];
    for (const entity of entities) {
      if (!frames.has(entity.frame)) frames.set(entity.frame, this.seen(originOf(entity.frame)));
      const frame = frames.get(entity.frame);
      const point = frame && within(frame, entity.pose.position);
      if (point) points.push(point);
      if (point && length(point) < NEAR_CAMERA) near.push({ entity, range: length(point) });
    }
    this.pen.dots(points, SHIP, 0.75);
    const ids = Float64Array.from(entities, ({ facts }) => Number(facts.id)).sort();
    const oldest = entities.filter(({ facts }) => Number(facts.id) <= (ids[NAMED_IN_A_CROWD - 1] ?? 0));
    const nearest = near.sort((a, b) => a.range - b.range).slice(0, CROWD);
    return [...new Set([...nearest.map(({ entity }) => entity), ...oldest])];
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

  /** Undefined for one that is large enough on the screen to need no mark. */
  private pointOf(entity: EntityState): Vec3 | undefined {
    const point = this.seen(entity)?.position;
    return point && this.pen.pixelsAcross(length(entity.class?.size ?? [0, 0, 0]), point) <= 120 ? point : undefined;
  }

  private labelOf({ facts }: EntityState, colour: string): Omit<Label, 'at'> {
    return { key: facts.id, text: entityName(facts), kind: 'entity', colour, pick: () => this.pick(facts.id) };
  }

  /** It is never lost from view: not against its planet, nor behind it. */
  private markCraft(craft: EntityState): void {
    const point = this.pointOf(craft);
    const at = point && this.pen.locateThroughBodies(point);
    if (at) this.labels.push({ ...this.labelOf(craft, SELECTED), at, note: this.pen.locate(point) ? '' : 'far side' });
  }

  private markEntity(entity: EntityState): void {
    const frame = centreOf(this.moment, entity.frame)?.id ?? entity.frame;
    const pose = this.moment.reframe(entity, frame);
    if (!pose || !this.isLost({ frame, pose })) this.mark(this.pointOf(entity), this.labelOf(entity, SHIP));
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
}
