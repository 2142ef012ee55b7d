// One star, planet or moon: a plain ball from afar, and its surveyed ground from nearer.
import {
  carry,
  combine,
  distance,
  EpicycleError,
  length,
  ORIGIN,
  scale,
  toLocal,
  toMatrix,
  toParent,
  unit,
  ZERO,
} from 'epicycle-client';
import type { BodyDefinition, Moment, Pose, ReplicaFrame, Vec3 } from 'epicycle-client';
import { BufferAttribute, Mesh, SphereGeometry } from 'three';
import type { BufferGeometry } from 'three';
import type { Session } from '../session.js';
import { nearest } from '../whereabouts.js';
import { GRAIN_PERIOD, groundMaterial, groundUniforms, SURFACE } from './ground-material.js';
import { GroundMesh } from './ground-mesh.js';
import { paletteOf } from './palette.js';
import type { Palette } from './palette.js';
import { shared } from './shading.js';
import { axesAt, directionAt, Survey } from './survey.js';

/** Radii from its centre. Beyond the first a body is under a pixel, and beyond the second too small to survey. */
const VISIBLE_WITHIN = 2000;
const SURVEYED_WITHIN = 40;
const PAVED_RADIUS = 80;

function ball(radius: number): BufferGeometry {
  const geometry = new SphereGeometry(radius, 96, 48);
  return geometry.setAttribute(
    'elevation',
    new BufferAttribute(new Float32Array(geometry.getAttribute('position').count), 1),
  );
}

export class Globe {
  readonly mesh: Mesh;
  readonly radius: number;
  readonly palette: Palette;
  readonly definition?: BodyDefinition;
  private readonly uniforms: ReturnType<typeof groundUniforms>;
  private readonly survey: Survey;
  private readonly ball: BufferGeometry;
  private ground?: GroundMesh;
  /** What the ground was last woven for. An infinite altitude means the whole globe. */
  private woven = { under: ZERO, altitude: 0, version: 0 };
  /** The fixed frame's pose in the inertial one. A replica has that frame only while something stands on the body. */
  private spin?: { pose: Pose; time: number };
  /** The camera's track over the ground, in the fixed frame. */
  private track = { under: ZERO, altitude: Infinity, speed: 0, at: 0 };

  constructor(
    private readonly session: Session,
    private readonly frame: ReplicaFrame,
  ) {
    this.radius = frame.radius ?? 0;
    this.palette = paletteOf(frame);
    this.definition = session.bodyDefinition(frame.id);
    this.survey = new Survey(session.client, frame.id, this.radius);
    this.survey.seaLevel = this.definition?.sea_level ?? -Infinity;
    this.uniforms = groundUniforms(this.palette);
    this.uniforms.radius.value = this.radius;
    this.uniforms.relief.value = this.definition?.relief || 5000;
    this.uniforms.cratering.value = this.palette.craters ?? (this.definition?.atmosphere ? 0 : 1);
    this.uniforms.surface.value =
      frame.kind === 'system' ? SURFACE.star : this.definition?.giant ? SURFACE.giant : SURFACE.rock;
    this.ball = ball(this.radius);
    this.mesh = Object.assign(new Mesh(this.ball, groundMaterial(this.uniforms)), {
      frustumCulled: false,
      matrixAutoUpdate: false,
      renderOrder: 1,
    });
  }

  /** `seen` is its inertial frame from the camera, and `sun` is where its star is. */
  update(moment: Moment, seen: Pose, sun: Vec3, isHost: boolean, now: number): void {
    this.mesh.visible = length(seen.position) < VISIBLE_WITHIN * this.radius;
    const fixed = toParent(seen, this.turnedAt(moment));
    this.follow(toLocal(fixed, ORIGIN).position, now);
    if (!this.mesh.visible) return;
    const origin = this.shape();
    this.mesh.matrix.fromArray(toMatrix(toParent(fixed, { ...ORIGIN, position: origin })));
    this.uniforms.origin.value.fromArray(origin);
    this.uniforms.grainOrigin.value.fromArray(origin.map((value) => value % GRAIN_PERIOD));
    this.uniforms.ownSun.value.fromArray(unit(combine(sun, 1, seen.position, -1)));
    this.uniforms.isHost.value = isHost;
    if (isHost) {
      shared.toHost.value.setFromMatrix4(this.mesh.matrix).transpose();
      shared.cloudiness.value = Number(this.uniforms.surface.value === SURFACE.living && !!this.definition?.atmosphere);
    }
    this.pave(origin);
  }

  /** Whether its ground is near enough to be seen, and has yet to come. */
  get lacksGround(): boolean {
    const isSolid = this.uniforms.surface.value !== SURFACE.giant;
    return this.isSurveyed && isSolid && this.survey.lacks(this.track.under, this.leastReach);
  }

  /** Asks the server for the one thing that would most improve the picture, if there is any. */
  improve(moment: Moment): Promise<unknown> | undefined {
    if (!this.isSurveyed) return undefined;
    if (!this.spin) {
      const time = Math.max(moment.time, 0);
      return this.session.client
        .call('frame.get', { frame: this.fixedFrame, time })
        .then((pose) => (this.spin = { pose, time }));
    }
    if (this.uniforms.surface.value === SURFACE.giant) return undefined;
    return this.survey.improve(this.track.under, this.leastReach)?.catch((error: unknown) => {
      // A generated body has no definition, so a refusal is the only sign that it is a giant.
      const isGiant = !this.definition && error instanceof EpicycleError && /giant/.test(error.message);
      if (isGiant) this.uniforms.surface.value = SURFACE.giant;
      else throw error;
    });
  }

  /** Of a pose in its inertial frame, over its ground or sea. Undefined until some of those are known. */
  heightOver(moment: Moment, pose: Pose): number | undefined {
    const { position } = toLocal(this.turnedAt(moment), pose);
    const ground = Math.max(this.survey.heightAt(unit(position)), this.survey.seaLevel);
    return this.survey.version > 0 ? length(position) - this.radius - ground : undefined;
  }

  /** The fixed frame's pose in the inertial one. */
  private turnedAt(moment: Moment): Pose {
    return (
      moment.placement(this.fixedFrame)?.pose ??
      (this.spin ? carry(this.spin.pose, moment.time - this.spin.time) : ORIGIN)
    );
  }

  private get isSurveyed(): boolean {
    return this.frame.kind !== 'system' && this.track.altitude <= SURVEYED_WITHIN * this.radius;
  }

  /** A patch that the camera would cross in a few seconds is not worth its cost. */
  private get leastReach(): number {
    return Math.max(0.7 * this.track.altitude, 4 * this.track.speed);
  }

  private get fixedFrame(): string {
    return `bf:${this.frame.id.slice(2)}`;
  }

  private follow(camera: Vec3, now: number): void {
    const under = unit(camera);
    const altitude = length(camera) - this.radius - Math.max(this.survey.heightAt(under), this.survey.seaLevel);
    const speed = (distance(under, this.track.under) * this.radius * 1000) / Math.max(now - this.track.at, 1);
    this.track = { under, altitude: Math.max(altitude, 0), speed, at: now };
  }

  /** Chooses the geometry, weaving it again if the camera has strayed. Returns its origin. */
  private shape(): Vec3 {
    const { under } = this.track;
    const altitude = this.track.altitude > 0.7 * this.radius ? Infinity : this.track.altitude;
    const { version, seaLevel, hasGlobe } = this.survey;
    if (Number.isFinite(seaLevel) && version > 0) this.uniforms.surface.value = SURFACE.living;
    if (version === 0 || (altitude === Infinity && !hasGlobe)) {
      this.mesh.geometry = this.ball;
      return ZERO;
    }
    this.ground ??= new GroundMesh(this.survey);
    const strayed = Math.hypot(distance(under, this.woven.under) * this.radius, (altitude - this.woven.altitude) / 2);
    const hasStrayed = altitude === Infinity ? this.woven.altitude !== Infinity : strayed > Math.max(6, altitude / 8);
    if (hasStrayed || version !== this.woven.version) {
      if (altitude === Infinity) this.ground.coverGlobe();
      else this.ground.coverAround(under, altitude);
      this.woven = { under, altitude, version };
    }
    this.mesh.geometry = this.ground.geometry;
    return this.ground.origin;
  }

  private pave(origin: Vec3): void {
    const pads = (this.definition?.pads ?? []).map((pad) => ({
      ...pad,
      up: directionAt(pad.latitude_deg ?? 0, pad.longitude_deg ?? 0),
    }));
    const pad = nearest(pads, ({ up }) => distance(up, this.track.under) * this.radius + this.track.altitude, 30000);
    this.uniforms.padRadius.value = pad ? Math.min(pad.radius ?? 100, PAVED_RADIUS) : 0;
    if (!pad) return;
    const centre = scale(pad.up, this.radius + Math.max(this.survey.heightAt(pad.up), this.survey.seaLevel));
    this.uniforms.padCentre.value.fromArray(combine(centre, 1, origin, -1));
    this.uniforms.padEast.value.fromArray(axesAt(pad.up).east);
  }
}
