// The light, the air and the shadows that every material shares. All vectors are in the camera's axes.
import {
  Data3DTexture,
  LinearFilter,
  Matrix3,
  Matrix4,
  RedFormat,
  RepeatWrapping,
  ShaderMaterial,
  Vector3,
  Vector4,
} from 'three';
import type { IUniform, ShaderMaterialParameters, Texture } from 'three';

export const MAX_CASTERS = 8;
export const SHADOW_SIDE = 2048;
const NOISE_SIDE = 32;

/** The same every time, from Park and Miller's generator. */
export function randomNumbers(seed: number): () => number {
  return () => (seed = (seed * 48271) % 2147483647) / 2147483647;
}

function noiseTexture(): Data3DTexture {
  const random = randomNumbers(7);
  const texture = new Data3DTexture(
    Uint8Array.from({ length: NOISE_SIDE ** 3 }, () => 256 * random()),
    NOISE_SIDE,
    NOISE_SIDE,
    NOISE_SIDE,
  );
  const wrap = RepeatWrapping;
  Object.assign(texture, {
    format: RedFormat,
    minFilter: LinearFilter,
    magFilter: LinearFilter,
    wrapS: wrap,
    wrapT: wrap,
    wrapR: wrap,
  });
  texture.needsUpdate = true;
  return texture;
}

/** The *host* is the body that fills most of the view. Lengths in its air are in its radii, which suits floats. */
export const shared = {
  toSun: { value: new Vector3(0, 1, 0) },
  hostCentre: { value: new Vector3(0, -1e6, 0) },
  hostRadius: { value: 1 },
  airScale: { value: 0.001 },
  /** The optical depth straight up from the ground. */
  airDepth: { value: new Vector3() },
  airTint: { value: new Vector3(1, 1, 1) },
  /** How bright the sky is around the camera, from 0 to 1. */
  daylight: { value: 0 },
  /** Each takes a point into the unit box of something that throws a shadow. */
  casters: { value: Array.from({ length: MAX_CASTERS }, () => new Matrix4()) },
  casterCount: { value: 0 },
  /** The shadow map, what takes a point into it, and the metres across one of its texels: 0 if there is none. */
  shadows: { value: null as Texture | null },
  toShadow: { value: new Matrix4() },
  shadowTexel: { value: 0 },
  /** Into the host's fixed axes, and 1 if it has weather. */
  toHost: { value: new Matrix3() },
  cloudiness: { value: 0 },
  /** The place and the reach of the one flame or blast that lights what is around it. */
  flare: { value: new Vector4(0, 0, 0, 1) },
  flareColour: { value: new Vector3() },
  pixelDensity: { value: 1 },
  lattice: { value: noiseTexture() },
};

const COMMON = /* glsl */ `
#include <common>
uniform vec3 toSun, hostCentre, airDepth, airTint;
uniform float hostRadius, airScale, daylight;
uniform mediump sampler3D lattice;
const float SUNLIGHT = 2.6;
#ifdef USE_REVERSED_DEPTH_BUFFER
const float FARTHEST = 0.0;
#else
const float FARTHEST = 1.0;
#endif

// From 1 down to 0. GLSL leaves a smoothstep with its edges reversed undefined.
float fading(float from, float to, float value) { return 1.0 - smoothstep(from, to, value); }

// From -0.5 to 0.5, and repeating every ${NOISE_SIDE} cells.
float noise(vec3 p) {
  vec3 f = fract(p);
  vec3 eased = mod(floor(p), ${NOISE_SIDE}.0) + f * f * (3.0 - 2.0 * f);
  return textureLod(lattice, (eased + 0.5) / ${NOISE_SIDE}.0, 0.0).r - 0.5;
}

// The share of sunlight that reaches a point. Chapman's function gives the air along a slanted ray.
vec3 sunlightAt(vec3 fromCentre) {
  float radius = max(length(fromCentre), 1.0);
  float rise = dot(fromCentre, toSun) / length(fromCentre);
  float level = sqrt(1.5708 / airScale);
  float air = exp((1.0 - radius) / airScale) * level / ((level - 1.0) * abs(rise) + 1.0);
  float lowest = radius * sqrt(max(1.0 - rise * rise, 0.0));
  if (rise < 0.0) air = 2.0 * level * exp(min((1.0 - lowest) / airScale, 20.0)) - air;
  float overHorizon = rise > 0.0 ? 1.0 : smoothstep(0.985, 1.0, lowest);
  return exp(-airDepth * air * 0.5) * overHorizon;
}

// What the air adds along a ray from the camera, and what it lets through. The reach is in the host's radii.
void throughAir(vec3 direction, float reach, out vec3 glow, out vec3 clear) {
  glow = vec3(0.0);
  clear = vec3(1.0);
  float top = 1.0 + 9.0 * airScale;
  float middle = dot(hostCentre, direction);
  vec3 closest = direction * middle - hostCentre;
  float chord = top * top - dot(closest, closest);
  if (chord <= 0.0 || airDepth.g == 0.0) return;
  float start = max(-sqrt(chord), -middle);
  float span = min(sqrt(chord), reach - middle) - start;
  if (span <= 0.0) return;
  // From inside, the thickest air is the nearest, so the steps start short.
  float bunching = 1.0 + fading(1.0 + airScale, 1.0 + 4.0 * airScale, length(hostCentre));
  float before = 0.0;
  for (int i = 1; i <= 8; i++) {
    float after = span * pow(float(i) / 8.0, bunching);
    vec3 point = closest + direction * (start + 0.5 * (before + after));
    vec3 passed = exp(-airDepth * exp(min((1.0 - length(point)) / airScale, 0.5)) * (after - before) / airScale);
    glow += clear * (1.0 - passed) * sunlightAt(point);
    clear *= passed;
    before = after;
  }
  float toward = dot(direction, toSun);
  glow *= airTint * (0.9 + 0.25 * toward * toward + 0.6 * pow(max(toward, 0.0), 24.0));
}
`;

const FRAGMENT = /* glsl */ `
uniform mat4 casters[${MAX_CASTERS}];
uniform int casterCount;
uniform vec4 flare;
uniform vec3 flareColour;

vec3 flareAt(vec3 point, vec3 normal) {
  vec3 toward = (flare.xyz - point) / flare.w;
  float square = min(dot(toward, toward), 1e12);
  return flareColour * max(dot(normal, toward), 0.0) / (0.3 + square * sqrt(square));
}

// How much of the light from a direction gets past the casters. A ray that only clips one is in its penumbra.
float unshadowed(vec3 point, vec3 direction, float softness) {
  float light = 1.0;
  for (int i = 0; i < casterCount; i++) {
    vec3 from = (casters[i] * vec4(point, 1.0)).xyz;
    vec3 pace = 1.0 / (mat3(casters[i]) * direction + 1e-9);
    vec3 first = -from * pace - 0.5 * abs(pace), last = first + abs(pace);
    float entry = max(max(first.x, max(first.y, first.z)), 0.0);
    float blur = softness * (0.3 + 0.1 * entry);
    light *= 1.0 - smoothstep(0.0, blur, min(last.x, min(last.y, last.z)) - entry);
  }
  return light;
}

uniform sampler2D shadows;
uniform mat4 toShadow;
uniform float shadowTexel;

// How much of the sun reaches a point, or the last argument where the shadow map does not cover it.
float sunlitShare(vec3 point, vec3 normal, float otherwise) {
  if (shadowTexel == 0.0) return otherwise;
  vec3 at = 0.5 + 0.5 * (toShadow * vec4(point + shadowTexel * (2.0 * normal + toSun), 1.0)).xyz;
  if (max(abs(at.x - 0.5), abs(at.y - 0.5)) > 0.498) return otherwise;
  vec2 texel = at.xy * ${SHADOW_SIDE}.0, part = fract(texel);
  float share = 0.0;
  for (int i = 0; i < 9; i++) {
    ivec2 beside = ivec2(i % 3, i / 3) - 1;
    vec2 weight = mix(vec2(1.0), 0.5 + vec2(beside) * (part - 0.5), abs(vec2(beside)));
    vec2 nearest = texelFetch(shadows, ivec2(texel) + beside, 0).rg;
    share += weight.x * weight.y * step(nearest.r + nearest.g / 255.0, max(at.z, 0.0));
  }
  return share / 4.0;
}

// Exposure, a soft shoulder, the display's gamma, and a dither that hides the bands of eight bits.
vec4 develop(vec3 light) {
  vec3 value = max(light, 0.0);
  value = value * (1.0 + 0.9 * value) / (0.75 + value * (1.0 + 0.9 * value));
  float grain = fract(52.9829189 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715))));
  return vec4(pow(value, vec3(1.0 / 2.2)) + (grain - 0.5) / 255.0, 1.0);
}
`;

interface Recipe extends ShaderMaterialParameters {
  uniforms?: Record<string, IUniform>;
  /** Declared in both stages. */
  declarations: string;
  /** Defines `void vertex()`. */
  vertexShader: string;
  /** Defines `vec4 fragment()`. */
  fragmentShader: string;
}

export function material({ uniforms, declarations, vertexShader, fragmentShader, ...rest }: Recipe): ShaderMaterial {
  return new ShaderMaterial({
    ...rest,
    uniforms: { ...shared, ...uniforms },
    vertexShader: `${COMMON}\n#include <logdepthbuf_pars_vertex>\n${declarations}\n${vertexShader}
      void main() { vertex();\n#include <logdepthbuf_vertex>\n}`,
    fragmentShader: `${COMMON}\n#include <logdepthbuf_pars_fragment>\n${FRAGMENT}\n${declarations}\n${fragmentShader}
      void main() { gl_FragColor = fragment();\n#ifndef IS_BACKDROP\n#include <logdepthbuf_fragment>\n#endif\n}`,
  });
}
