// The three-dimensional picture of a moment, from a camera.
import { clamp, dot, length, scale, subtract, toMatrix, unit } from 'epicycle-client';
import type { Moment, Place, Pose, Vec3 } from 'epicycle-client';
import { Scene } from 'three';
import type { Session } from '../session.js';
import { bodiesOf, centreOf, nearest, originOf } from '../whereabouts.js';
import { Bursts } from './bursts.js';
import type { Display } from './display.js';
import { drawBursts, drawShots } from './fireworks.js';
import { Fleet } from './fleet.js';
import { Globe } from './globe.js';
import { shared } from './shading.js';
import { skyMesh, starPoints } from './sky.js';
import { Sprites } from './sprites.js';

/** The rest between two requests for terrain. It keeps a player well inside the server's limit on requests. */
const REST_MS = 160;

interface Sighting {
  globe: Globe;
  seen: Pose;
}

export class Stage {
  /** True while terrain is still on its way. */
  isLoading = true;
  readonly bursts: Bursts;
  private readonly scene = new Scene();
  private readonly stars = starPoints();
  private readonly sprites = new Sprites();
  private readonly fleet: Fleet;
  private readonly globes = new Map<string, Globe>();
  private sightings: Sighting[] = [];

  constructor(
    private readonly session: Session,
    private readonly display: Display,
  ) {
    this.bursts = new Bursts(session);
    this.fleet = new Fleet(session, this.sprites);
    this.scene.add(skyMesh(), this.stars, this.fleet.root, this.sprites.mesh);
    this.improve();
  }

  /** Whether the body that fills most of the view is still drawn from a guess. */
  get lacksGround(): boolean {
    return this.sightings[0]?.globe.lacksGround ?? true;
  }

  draw(moment: Moment, camera: Place, now: number): void {
    const system = moment.fromCamera(camera, originOf(moment.chain(camera.frame)[1] ?? ''));
    if (!system) return;
    const sightings = (this.sightings = this.sight(moment, camera));
    const host = nearest(
      sightings.filter(({ seen }) => length(seen.position) !== length(system.position)),
      radiiAway,
    );
    light(unit(system.position), host);
    for (const { globe, seen } of sightings) globe.update(moment, seen, system.position, globe === host?.globe, now);
    this.stars.matrix.fromArray(toMatrix({ ...system, position: [0, 0, 0] }));
    this.sprites.clear();
    this.fleet.update(moment, camera);
    drawShots(this.sprites, moment, camera);
    drawBursts(this.sprites, moment, camera, this.bursts.all());
    this.sprites.finish(this.display.pixelAngle);
    this.display.draw(this.scene, this.fleet);
  }

  /** The height of a place over the ground as it is drawn, and which way is up in its frame. */
  sound(moment: Moment, place: Place): { height: number; up: Vec3 } | undefined {
    const body = centreOf(moment, place.frame)?.id ?? '';
    const [pose, centre] = [moment.reframe(place, body), moment.reframe(originOf(body), place.frame)];
    const height = pose && this.globes.get(body)?.heightOver(moment, pose);
    return centre && height !== undefined
      ? { height, up: unit(subtract(place.pose.position, centre.position)) }
      : undefined;
  }

  /** The largest in view first. */
  private sight(moment: Moment, camera: Place): Sighting[] {
    for (const { mesh } of this.globes.values()) mesh.visible = false;
    const all = bodiesOf(moment).flatMap((frame) => {
      const seen = moment.fromCamera(camera, originOf(frame.id));
      if (!seen || !frame.radius) return [];
      const globe = this.globes.get(frame.id) ?? new Globe(this.session, frame);
      if (!this.globes.has(frame.id)) this.scene.add(globe.mesh);
      this.globes.set(frame.id, globe);
      return [{ globe, seen }];
    });
    return all.sort((a, b) => radiiAway(a) - radiiAway(b));
  }

  /** Asks for terrain for as long as the page lives, one request at a time. One that fails is simply made again. */
  private improve(): void {
    const moment = this.session.moment();
    let work: Promise<unknown> | undefined;
    for (const { globe } of this.sightings) work ??= globe.improve(moment);
    this.isLoading = work !== undefined || this.sightings.length === 0;
    const rest = (ms: number) => () => setTimeout(() => this.improve(), ms);
    void Promise.resolve(work).then(rest(REST_MS), rest(10 * REST_MS));
  }
}

function radiiAway({ globe, seen }: Sighting): number {
  return length(seen.position) / globe.radius;
}

function light(toSun: Vec3, host: Sighting | undefined): void {
  const air = host?.globe.definition?.atmosphere;
  const radius = host?.globe.radius ?? 1;
  // A host too far to matter is put behind the camera's back from the sun, where it hides nothing.
  const centre = host && radiiAway(host) < 1e4 ? scale(host.seen.position, 1 / radius) : scale(toSun, -1e6);
  const height = (air?.scale_height ?? 0.001 * radius) / radius;
  shared.toSun.value.fromArray(toSun);
  shared.hostCentre.value.fromArray(centre);
  shared.hostRadius.value = radius;
  shared.cloudiness.value = 0;
  shared.airScale.value = height;
  shared.airDepth.value.fromArray(air ? host.globe.palette.air : [0, 0, 0]);
  shared.airTint.value.fromArray(host?.globe.palette.haze ?? [1, 1, 1]);
  const thickness = air ? Math.min(Math.exp((1 - length(centre)) / height / 2), 1) : 0;
  shared.daylight.value = thickness * clamp(0.4 - 3 * dot(unit(centre), toSun), 0, 1);
}
