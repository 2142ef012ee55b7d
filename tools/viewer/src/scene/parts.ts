// Builds a model out of coloured solids, as one geometry, and says how such a model is lit.
import { fromEuler, multiply, ORIGIN, poseOf, rotate, toMatrix, turn, ZERO, DEGREE } from 'epicycle-client';
import type { Collider, Pose, Vec3 } from 'epicycle-client';
import { BoxGeometry, BufferGeometry, Color, Float32BufferAttribute, Matrix4, Vector3 } from 'three';
import type { ShaderMaterial, Texture } from 'three';
import { material } from './shading.js';

export interface Finish {
  colour: string;
  /** It shines by itself. */
  glows?: boolean;
  /** Metres between the seams of its plates, if it has any. */
  plates?: number;
  /** It is lit by a cabin's lamps, whatever is outside. */
  isIndoors?: boolean;
}

/** A finish, or a way to choose one from the centre and the normal of each face, in the model's axes. */
export type Paint = Finish | ((centre: Vec3, normal: Vec3) => Finish);

export const at = (position: Vec3, eulerDeg: Vec3 = ZERO): Pose => ({
  ...ORIGIN,
  position,
  orientation: fromEuler(eulerDeg),
});

/** The pose of each of a collider's copies. */
export function posesOf(collider: Collider): Pose[] {
  const { copies = 1, turn_deg = 360 / copies } = collider;
  const { position, orientation } = poseOf(collider);
  return Array.from({ length: copies }, (_, index) => {
    const around = turn([0, index * turn_deg * DEGREE, 0]);
    return { ...ORIGIN, position: rotate(around, position), orientation: multiply(around, orientation) };
  });
}

export class Parts {
  private readonly data = {
    position: [] as number[],
    normal: [] as number[],
    tint: [] as number[],
    finish: [] as number[],
    plate: [] as number[],
  };
  /** Parsing a colour for each face would be most of the cost of a large mesh. */
  private readonly tints = new Map<string, Color>();

  /** `shift` is the box's place within a larger one, so that the seams of the two line up. */
  box(pose: Pose, size: Vec3, paint: Paint, shift: Vec3 = ZERO): this {
    return this.add(pose, new BoxGeometry(...size).translate(...shift), paint, 6);
  }

  /** A box whose corners are moved by `warp`, which is given each as three signs. */
  wedge(warp: (x: number, y: number, z: number) => Vec3, paint: Finish): this {
    const geometry = new BoxGeometry(2, 2, 2).toNonIndexed();
    const corners = geometry.getAttribute('position');
    for (let i = 0; i < corners.count; i++)
      corners.setXYZ(i, ...warp(corners.getX(i), corners.getY(i), corners.getZ(i)));
    geometry.computeVertexNormals();
    return this.add(ORIGIN, geometry, paint, 6);
  }

  /** `perFace` vertices in a row are painted alike. */
  add(pose: Pose, shape: BufferGeometry, paint: Paint, perFace = Infinity): this {
    const local = shape.index ? shape.toNonIndexed() : shape;
    const placed = local.clone().applyMatrix4(new Matrix4().fromArray(toMatrix(pose)));
    const { count } = local.getAttribute('position');
    const [positions, normals] = [placed.getAttribute('position'), placed.getAttribute('normal')];
    const { position, normal, tint, finish: finishes, plate } = this.data;
    for (let first = 0; first < count; first += perFace) {
      const end = Math.min(first + perFace, count);
      const centre = new Vector3();
      for (let i = first; i < end; i++) centre.add(read(placed, 'position', i));
      centre.divideScalar(end - first);
      const finish =
        typeof paint === 'function' ? paint(centre.toArray(), read(placed, 'normal', first).toArray()) : paint;
      const colour = this.tints.get(finish.colour) ?? new Color(finish.colour);
      this.tints.set(finish.colour, colour);
      for (let i = first; i < end; i++) {
        position.push(positions.getX(i), positions.getY(i), positions.getZ(i));
        normal.push(normals.getX(i), normals.getY(i), normals.getZ(i));
        tint.push(colour.r, colour.g, colour.b);
        finishes.push(Number(finish.glows ?? false), Number(finish.isIndoors ?? false));
        plate.push(...plateOf(read(local, 'position', i), read(local, 'normal', i), finish.plates));
      }
    }
    return this;
  }

  geometry(): BufferGeometry {
    const geometry = new BufferGeometry();
    for (const [name, values] of Object.entries(this.data)) {
      geometry.setAttribute(name, new Float32BufferAttribute(values, name === 'finish' || name === 'plate' ? 2 : 3));
    }
    return geometry;
  }
}

function read(geometry: BufferGeometry, name: string, index: number): Vector3 {
  return new Vector3().fromBufferAttribute(geometry.getAttribute(name), index);
}

/** A point's place on its face, in plates. Seams are at the halves, so zero has none. */
function plateOf({ x, y, z }: Vector3, normal: Vector3, size?: number): [number, number] {
  const [u, v] = Math.abs(normal.x) > 0.7 ? [z, y] : Math.abs(normal.y) > 0.7 ? [x, z] : [x, y];
  return size ? [u / size, v / size] : [0, 0];
}

/** `isAboard` is for a whole model that is inside a cabin. A `map` multiplies the tint, at the geometry's `uv`. */
export function partsMaterial(isAboard: boolean, map?: Texture): ShaderMaterial {
  map?.updateMatrix();
  return material({
    uniforms: { isAboard: { value: Number(isAboard) }, map: { value: map }, mapping: { value: map?.matrix } },
    defines: map ? { IS_TEXTURED: 1 } : {},
    declarations:
      'varying vec3 colour, seen, facing, sunlight; varying vec2 seams, lighting, texel; varying float lamp;',
    vertexShader: /* glsl */ `
      uniform float isAboard;
      uniform mat3 mapping;
      attribute vec3 tint;
      attribute vec2 finish, plate;
      void vertex() {
        seen = (modelViewMatrix * vec4(position, 1.0)).xyz;
        facing = mat3(modelViewMatrix) * normal;
        sunlight = sunlightAt(seen / hostRadius - hostCentre);
        colour = tint;
        seams = plate;
        #ifdef IS_TEXTURED
        texel = (mapping * vec3(uv, 1.0)).xy;
        #endif
        lighting = vec2(finish.x, max(finish.y, isAboard));
        lamp = 0.85 + dot(normal, vec3(0.07, 0.3, 0.14)) - 0.12 * abs(normal.x);
        gl_Position = projectionMatrix * vec4(seen, 1.0);
      }`,
    fragmentShader: /* glsl */ `
      uniform sampler2D map;

      vec3 outdoors(vec3 normal, vec3 view, vec3 sun) {
        float skyward = 0.5 - 0.5 * dot(normal, normalize(hostCentre));
        float bounce = smoothstep(-0.1, 0.6, -dot(normalize(hostCentre), toSun)) / dot(hostCentre, hostCentre);
        // The eye adapts to the night, so that a hull in a planet's shadow can still be read.
        float adapted = 1.0 + 2.5 * fading(0.0, 0.3, max(sunlight.r, daylight));
        vec3 around = adapted * vec3(0.05, 0.06, 0.085) * (0.5 - dot(normal, view)) + 0.4 * daylight * skyward * airTint
          + bounce * (1.0 - skyward) * mix(vec3(0.2), 0.24 * airTint, step(1e-6, airDepth.g) * (1.0 - daylight));
        return around + flareAt(seen, normal) + sun * SUNLIGHT * 0.62 * max(dot(normal, toSun), 0.0);
      }

      // What the paint's own surface reflects, whatever its colour: the sun's highlight, and the sky at a glancing angle.
      vec3 gloss(vec3 normal, vec3 view, vec3 sun) {
        float glancing = pow(clamp(1.0 + dot(normal, view), 0.0, 1.0), 4.0);
        float highlight = pow(max(dot(normalize(toSun - view), normal), 0.0), 50.0) * max(dot(normal, toSun), 0.0);
        return (0.3 + glancing) * highlight * sun + (0.008 + 0.12 * glancing) * (0.15 + daylight) * airTint;
      }

      // Dark seams, a little grime beside them, and no two plates quite alike.
      float plating() {
        vec2 blur = fwidth(seams) + 1e-5, off = abs(fract(seams) - 0.5);
        vec2 seam = clamp((0.007 - off) / blur + 0.5, vec2(0.0), min(vec2(1.0), 0.014 / blur));
        float wear = 0.14 * noise(vec3(floor(seams + 0.5), 5.0)) - 0.07 * fading(0.0, 0.12, min(off.x, off.y));
        return (1.0 - 0.55 * max(seam.x, seam.y)) * (1.0 + wear * fading(0.1, 0.5, max(blur.x, blur.y)));
      }

      vec4 fragment() {
        vec3 normal = normalize(facing), view = normalize(seen);
        float indoors = lamp * (0.5 - 0.3 * dot(normal, view) + 0.35 * exp(-0.12 * length(seen)));
        vec3 sun = sunlight * sunlitShare(seen, normal, 1.0);
        vec3 light = mix(outdoors(normal, view, sun), indoors * vec3(1.0, 0.97, 0.92), lighting.y);
        vec3 surface = colour;
        #ifdef IS_TEXTURED
        surface *= texture2D(map, texel).rgb;
        #endif
        return develop(surface * mix(plating() * light, vec3(4.0), lighting.x) + (1.0 - max(lighting.x, lighting.y)) * gloss(normal, view, sun));
      }`,
  });
}
