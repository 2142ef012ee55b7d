// The map's camera, which circles an entity or a body, or keeps a ship and its path in view.
import { add, clamp, combine, cross, DEGREE, dot, fromEuler, length, ORIGIN, rotate, unit } from 'epicycle-client';
import type { EntityState, Moment, Place, Segment, Vec3 } from 'epicycle-client';
import { FIELD_OF_VIEW_DEG } from '../scene/display.js';
import type { Session } from '../session.js';
import { bodiesOf, originOf, outermost } from '../whereabouts.js';
import { extentOf } from './framing.js';
import type { Extent } from './framing.js';

/** Metres: past the farthest planets of any system. */
const FARTHEST = 1e14;
const EASE_MS = 110;
/** Where a system is seen from when it has no entity to show. */
const OVERVIEW: Vec3 = [0, 2e11, 3e11];
/** The share of the window's height that a path may fill, and of its width, which has panels at both sides. */
const FILL = { height: 0.8, width: 0.52, phone: 0.9 };
const PHONE_WIDTH = 700;
/** How far from face on a path is seen, as a tangent. */
const OBLIQUITY = 0.7;

function sunward(moment: Moment, frame: string): Vec3 {
  return moment.reframe(originOf(moment.chain(frame)[1] ?? frame), frame)?.position ?? OVERVIEW;
}

/** From which a sphere fits between the panels, however the camera is turned. */
function distanceToFit(radius: number): number {
  const across = (innerWidth < PHONE_WIDTH ? FILL.phone : FILL.width) * innerWidth;
  const slope = Math.min(FILL.height, across / innerHeight) * Math.tan((FIELD_OF_VIEW_DEG / 2) * DEGREE);
  return radius / Math.sin(Math.atan(slope));
}

export class MapCamera {
  /** The entity whose path it keeps in view. */
  followed?: string;

  private yaw = 0;
  private pitch = -25;
  private wanted = 1;
  private distance = 1;
  /** The distance that last fitted the path. The wheel's zoom is kept in proportion to it. */
  private fitted = 1;
  private movedAt = 0;
  private axes = '';

  constructor(private readonly session: Session) {}

  turnBy(yaw: number, pitch: number): void {
    this.yaw += yaw;
    this.pitch = clamp(this.pitch + pitch, -89, 89);
  }

  zoom(steps: number): void {
    this.wanted *= 1.35 ** steps;
  }

  /** Circles an entity or a body's frame, from a distance that suits it. */
  visit(moment: Moment, focus: string): void {
    [this.session.focus, this.followed] = [focus, undefined];
    this.wanted = this.sizeOf(moment) * (moment.entity(focus) ? 1.8 : 4.5);
  }

  /** Shows the body that an entity is at, with its whole path in view from now on. Given none, it shows the star. */
  survey(moment: Moment, entity: EntityState | undefined): void {
    const extent = entity && extentOf(moment, entity, []);
    const star = bodiesOf(moment)[0];
    this.followed = entity?.facts.id;
    if (extent) this.frame(moment, extent);
    else if (star) this.frame(moment, { frame: star.id, radius: length(OVERVIEW), position: OVERVIEW });
  }

  /** `path` is that of the selected craft, as far as it is known. */
  follow(moment: Moment, path: Segment[]): void {
    const entity = moment.entity(this.followed ?? '');
    const isPathOwn = entity && outermost(moment, entity) === this.session.craft(moment);
    const extent = entity && extentOf(moment, entity, isPathOwn ? path : []);
    if (!extent) return;
    if (extent.frame !== this.session.focus) return this.frame(moment, extent);
    const fitted = distanceToFit(extent.radius);
    [this.wanted, this.fitted] = [(this.wanted * fitted) / this.fitted, fitted];
  }

  place(moment: Moment, now: number): Place | undefined {
    const centre = this.centre(moment);
    if (!centre) return undefined;
    const isOnGround = centre.frame.startsWith('sf:');
    if (centre.frame !== this.axes) this.faceSunlitSide(moment, centre);
    if (isOnGround) this.pitch = Math.min(this.pitch, -2);
    this.wanted = clamp(
      this.wanted,
      this.sizeOf(moment) * (moment.entity(this.session.focus ?? '') ? 0.7 : 1.02),
      FARTHEST,
    );
    this.distance = this.wanted * (this.distance / this.wanted) ** Math.exp((this.movedAt - now) / EASE_MS);
    this.distance = Math.max(this.distance, Math.min(this.wanted, this.sizeOf(moment) * 1.02));
    this.movedAt = now;
    const orientation = fromEuler([this.pitch, this.yaw, 0]);
    const position = add(centre.pose.position, rotate(orientation, [0, 0, this.distance]));
    return { frame: centre.frame, pose: { ...ORIGIN, position, orientation } };
  }

  /** An orbit is seen from its sunlit face, leaning to the ship so that the body does not hide it. Else, from overhead. */
  private frame(moment: Moment, { frame, radius, position, velocity }: Extent): void {
    const normal = velocity && unit(cross(position, velocity));
    const bright = add(unit(sunward(moment, frame)), [0, 0.5, 0]);
    this.session.focus = this.axes = frame;
    this.distance = this.wanted = this.fitted = distanceToFit(radius);
    this.lookFrom(normal ? combine(normal, dot(normal, bright) < 0 ? -1 : 1, unit(position), OBLIQUITY) : position);
  }

  private faceSunlitSide(moment: Moment, { frame }: Place): void {
    this.lookFrom(sunward(moment, frame));
    [this.yaw, this.pitch, this.axes] = [this.yaw + 35, -22, frame];
  }

  private lookFrom(direction: Vec3): void {
    const [x, y, z] = unit(direction);
    this.yaw = Math.atan2(x, z) / DEGREE;
    this.pitch = clamp(-Math.asin(y) / DEGREE, -80, 80);
  }

  /** In a frame that does not spin with a hull. */
  private centre(moment: Moment): Place | undefined {
    const focus = this.session.focus ?? '';
    const entity = moment.entity(focus);
    if (!entity) return moment.replica.frames.has(focus) ? originOf(focus) : undefined;
    const { frame } = outermost(moment, entity);
    const pose = moment.reframe(entity, frame);
    return pose && { frame, pose };
  }

  private sizeOf(moment: Moment): number {
    const focus = this.session.focus ?? '';
    const size = moment.entity(focus)?.class?.size;
    return size ? length(size) : Math.max(moment.replica.frames.get(focus)?.radius ?? 0, 1000);
  }
}
