// The map's camera, which circles an entity or a body.
import { add, clamp, DEGREE, fromEuler, length, ORIGIN, rotate, unit } from 'epicycle-client';
import type { EntityState, Moment, Place, Vec3 } from 'epicycle-client';
import { Conic } from '../conic.js';
import type { Session } from '../session.js';
import { bodiesOf, centreOf, originOf, outermost } from '../whereabouts.js';

/** Metres: past the farthest planets of any system. */
const FARTHEST = 1e14;
const EASE_MS = 110;
/** Where a system is seen from when it has no entity to show. */
const OVERVIEW: Vec3 = [0, 2e11, 3e11];

function sunward(moment: Moment, frame: string): Vec3 {
  return moment.reframe(originOf(moment.chain(frame)[1] ?? frame), frame)?.position ?? OVERVIEW;
}

export class MapCamera {
  private yaw = 0;
  private pitch = -25;
  private wanted = 1;
  private distance = 1;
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

  /** Circles an entity or a body's frame, from a distance that suits it unless one is given. */
  visit(moment: Moment, focus: string, distance?: number): void {
    this.session.focus = focus;
    this.wanted = distance ?? this.sizeOf(moment) * (moment.entity(focus) ? 1.8 : 4.5);
  }

  /** Shows the body that an entity is at: from above that entity, or if it coasts, with its whole orbit in view. */
  survey(moment: Moment, entity: EntityState | undefined): void {
    const body = entity ? centreOf(moment, entity.frame) : bodiesOf(moment)[0];
    if (!body) return;
    const { position, velocity } = (entity && moment.reframe(entity, body.id)) ?? { ...ORIGIN, position: OVERVIEW };
    const conic = entity?.motion === 'coasting' && body.gm ? new Conic(position, velocity, body.gm) : undefined;
    const reach = Math.max(length(position), Math.min(conic?.apoapsis ?? 0, body.sphere ?? 0));
    this.visit(moment, body.id, Math.max(3.2 * (body.radius ?? 0), 2.4 * reach));
    this.lookFrom(conic ? sunward(moment, body.id) : position);
    if (conic) this.pitch = conic.inclinationDeg < 45 && conic.eccentricity > 0.3 ? -70 : -30;
    this.distance = this.wanted;
    this.axes = body.id;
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

  private faceSunlitSide(moment: Moment, { frame }: Place): void {
    this.lookFrom(sunward(moment, frame));
    [this.yaw, this.pitch, this.axes] = [this.yaw + 35, -22, frame];
  }

  private lookFrom(direction: Vec3): void {
    const [x, y, z] = unit(direction);
    this.yaw = Math.atan2(x, z) / DEGREE;
    this.pitch = clamp(-Math.asin(y) / DEGREE, -60, -15);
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
