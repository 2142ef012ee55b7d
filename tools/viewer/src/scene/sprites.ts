// Everything that glows or billows, as soft capsules that face the camera. They are made afresh for each picture.
import { combine, length } from 'epicycle-client';
import type { Vec3 } from 'epicycle-client';
import {
  CustomBlending,
  DoubleSide,
  DynamicDrawUsage,
  InstancedBufferGeometry,
  InstancedInterleavedBuffer,
  InterleavedBufferAttribute,
  Mesh,
  OneFactor,
  OneMinusSrcAlphaFactor,
  PlaneGeometry,
} from 'three';
import { material, shared } from './shading.js';

const MAX_SPRITES = 4000;
/** Metres in front of the camera at which a capsule is cut off. */
const NEAREST = 0.1;

/** Points are in the camera's axes. */
export interface Sprite {
  from: Vec3;
  radius: number;
  /** With these it is a capsule, which fades toward `to`. Without, it is a ball. */
  to?: Vec3;
  endRadius?: number;
  /** The light that it adds. */
  shine?: Vec3;
  /** How much it hides of what is behind, and its own colour in daylight. */
  opacity?: number;
  colour?: Vec3;
  /** Given one, it is ragged like a cloud, and churns as the number changes. */
  churn?: number;
  /** However far off it is, it keeps this radius in pixels. */
  leastPixels?: number;
}

const ATTRIBUTES = ['head', 'tail', 'shine', 'smoke'];
const STRIDE = 4 * ATTRIBUTES.length;

const VERTEX = /* glsl */ `
  attribute vec4 head, tail, shine, smoke;
  void vertex() {
    // The capsule is laid out on the plane one metre ahead, where its ends are discs.
    ends = vec4(head.xy / -head.z, tail.xy / -tail.z);
    radii = vec2(head.w / -head.z, tail.w / -tail.z);
    vec2 span = ends.zw - ends.xy, along = length(span) > 1e-6 ? normalize(span) : vec2(1.0, 0.0);
    float widest = max(radii.x, radii.y);
    vec4 end = position.x < 0.0 ? head : tail;
    vec2 corner = end.xy / -end.z + widest * (position.x * along + position.y * vec2(-along.y, along.x));
    // It stands a little nearer than its centre, so that what it is beside does not slice it.
    float depth = max(-end.z - 0.6 * end.w, 0.5 * -end.z);
    seen = vec3(corner, -1.0) * depth;
    glow = shine;
    body = vec4(smoke.rgb * (0.04 + 1.6 * sunlightAt(head.xyz / hostRadius - hostCentre) + 0.3 * daylight * airTint), smoke.a);
    gl_Position = projectionMatrix * vec4(seen, 1.0);
  }`;

const FRAGMENT = /* glsl */ `
  vec4 fragment() {
    vec2 at = seen.xy / -seen.z - ends.xy, span = ends.zw - ends.xy;
    float share = clamp(dot(at, span) / (dot(span, span) + 1e-12), 0.0, 1.0);
    vec2 off = (at - share * span) / mix(radii.x, radii.y, share);
    // Seen from its end, a capsule has no length to fade along.
    float fade = 1.0 - share * smoothstep(0.0, 2.0 * radii.x, length(span));
    float reach = length(off), density = exp(-5.0 * reach * reach) * fading(0.7, 1.0, reach), shade = 1.0;
    if (glow.w > 0.0) {
      vec3 p = vec3(1.9 * off + 7.0 * floor(glow.w), 3.0 * glow.w);
      float billows = noise(p) + 0.55 * noise(2.3 * p) + 0.3 * noise(5.1 * p);
      density = smoothstep(0.0, 0.6, 0.8 - reach + 0.6 * billows) * fading(0.8, 1.0, reach);
      shade = max(0.8 + 0.45 * dot(off, toSun.xy) + 0.9 * billows, 0.15);
    }
    float cover = body.a * density * fade;
    vec3 fire = glow.rgb * density * density * fade * fade * shade * shade;
    // The picture is already developed, so light is screened onto it: it can reach white, and not pass it.
    vec3 lit = 1.0 - exp(-fire), own = develop(body.rgb * shade).rgb * cover;
    float bright = max(lit.r, max(lit.g, lit.b));
    return vec4(own * (1.0 - bright) + lit, 1.0 - (1.0 - cover) * (1.0 - 0.85 * bright));
  }`;

export class Sprites {
  readonly mesh: Mesh;
  private readonly geometry = new InstancedBufferGeometry();
  private readonly buffer = new InstancedInterleavedBuffer(new Float32Array(STRIDE * MAX_SPRITES), STRIDE);
  private queued: Sprite[] = [];
  private brightest = 0;

  constructor() {
    const quad = new PlaneGeometry(2, 2);
    this.geometry.setIndex(quad.index).setAttribute('position', quad.getAttribute('position'));
    this.buffer.setUsage(DynamicDrawUsage);
    ATTRIBUTES.forEach((name, index) =>
      this.geometry.setAttribute(name, new InterleavedBufferAttribute(this.buffer, 4, 4 * index)),
    );
    const soft = material({
      declarations: 'varying vec3 seen; flat varying vec4 ends, glow, body; flat varying vec2 radii;',
      vertexShader: VERTEX,
      fragmentShader: FRAGMENT,
      transparent: true,
      depthWrite: false,
      side: DoubleSide,
      forceSinglePass: true,
      blending: CustomBlending,
      blendSrc: OneFactor,
      blendDst: OneMinusSrcAlphaFactor,
    });
    this.mesh = Object.assign(new Mesh(this.geometry, soft), { frustumCulled: false, renderOrder: 4 });
  }

  /** Starts a picture. */
  clear(): void {
    [this.queued, this.brightest] = [[], 0];
    shared.flareColour.value.set(0, 0, 0);
  }

  add(sprite: Sprite): void {
    if (this.queued.length < MAX_SPRITES) this.queued.push(sprite);
  }

  /** Lights what is within a few times `reach`. A picture has one such lamp: the one that looks the brightest. */
  flare(position: Vec3, reach: number, colour: Vec3): void {
    const brightness = (length(colour) * reach ** 2) / (reach ** 2 + length(position) ** 2);
    if (brightness <= this.brightest) return;
    this.brightest = brightness;
    shared.flare.value.set(...position, reach);
    shared.flareColour.value.set(...colour);
  }

  /** Farthest first, so that smoke hides what is behind it. `pixel` is the angle across one. */
  finish(pixel: number): void {
    const shown = this.queued.filter(({ from, to = from }) => Math.min(from[2], to[2]) < -NEAREST);
    shown.sort((a, b) => a.from[2] - b.from[2]);
    shown.forEach((sprite, index) => this.buffer.set(numbersOf(sprite, pixel), STRIDE * index));
    this.geometry.instanceCount = shown.length;
    this.mesh.visible = shown.length > 0;
    this.buffer.needsUpdate = true;
  }
}

function numbersOf(sprite: Sprite, pixel: number): number[] {
  const { from, radius, to = from, endRadius = radius, leastPixels = 0 } = sprite;
  const { shine = [0, 0, 0], colour = [0, 0, 0], opacity = 0, churn = 0 } = sprite;
  const end = (point: Vec3, other: Vec3, size: number) => {
    const cut = point[2] > -NEAREST ? (point[2] + NEAREST) / (point[2] - other[2]) : 0;
    const kept = combine(point, 1 - cut, other, cut);
    return [...kept, Math.max(size, -kept[2] * pixel * leastPixels)];
  };
  return [...end(from, to, radius), ...end(to, from, endRadius), ...shine, churn, ...colour, opacity];
}
