// The look of a body's surface, from a step away to across the system. Only its shape is the server's.
import { Color, Vector3 } from 'three';
import type { ShaderMaterial } from 'three';
import { cratersShader } from './craters.js';
import type { Palette } from './palette.js';
import { material } from './shading.js';

/** Metres. The fine noise repeats over this, so a mesh's origin can be given modulo it, and stay exact as a float. */
export const GRAIN_PERIOD = 65536;
export const SURFACE = { rock: 0, living: 1, giant: 2, star: 3 };

export function groundUniforms({ low, high }: Palette) {
  return {
    surface: { value: SURFACE.rock },
    lowColour: { value: new Color(low) },
    highColour: { value: new Color(high) },
    radius: { value: 1 },
    relief: { value: 5000 },
    cratering: { value: 0 },
    isHost: { value: false },
    ownSun: { value: new Vector3() },
    /** These four are in the body's fixed axes, and the pad counts from the mesh's origin. */
    origin: { value: new Vector3() },
    grainOrigin: { value: new Vector3() },
    padCentre: { value: new Vector3() },
    padEast: { value: new Vector3() },
    padRadius: { value: 0 },
  };
}

const DECLARATIONS = /* glsl */ `
  uniform int surface;
  uniform bool isHost;
  uniform vec3 lowColour, highColour, ownSun, origin, grainOrigin, padCentre, padEast;
  uniform float radius, relief, cratering, padRadius;
  varying vec3 local, seen, facing, upward, glow, clear, sunlight;
  varying float height;`;

const VERTEX = /* glsl */ `
  attribute float elevation;
  void vertex() {
    local = position;
    height = elevation;
    seen = (modelViewMatrix * vec4(position, 1.0)).xyz;
    upward = normalize(mat3(modelViewMatrix) * normalize(origin + position));
    facing = dot(normal, normal) > 0.5 ? normalize(mat3(modelViewMatrix) * normal) : upward;
    sunlight = isHost ? sunlightAt(upward * (1.0 + max(elevation, 0.0) / radius)) : vec3(1.0);
    vec3 scaled = seen / hostRadius;
    throughAir(normalize(scaled), length(scaled), glow, clear);
    // Air in front of the night side must not redden what little shows of it.
    if (isHost) clear = mix(vec3(clear.g), clear, 0.5);
    // The full veil, seen from above, would wash out the land.
    if (isHost) glow *= mix(1.0, 0.13, smoothstep(0.02, 0.3, -dot(normalize(scaled), upward)));
    gl_Position = projectionMatrix * vec4(seen, 1.0);
  }`;

const FRAGMENT = /* glsl */ `
  uniform mat4 modelViewMatrix;
  ${cratersShader(GRAIN_PERIOD)}

  const mat3 TWIST = mat3(0.0, 1.6, 1.2, -1.6, 0.72, -0.96, -1.2, -0.96, 1.28);

  float fractal(vec3 p, int octaves) {
    float sum = 0.0, weight = 1.0;
    for (int i = 0; i < octaves; i++, weight *= 0.56, p = TWIST * p * 1.1) sum += weight * noise(p);
    return sum;
  }

  // Noise from 2 km down to 3 cm. Each octave fades as it gets finer than a pixel, so that none shimmers.
  float grain(float pixel) {
    float sum = 0.0, cell = 2048.0;
    for (int i = 0; i < 9 && cell > pixel; i++, cell *= 0.25) {
      sum += noise((local + grainOrigin) / cell + 0.37 * float(i)) * (1.0 - smoothstep(0.25 * cell, cell, pixel));
    }
    return sum;
  }

  float band(float off, float width, float pixel) {
    return clamp((width - abs(off)) / pixel + 0.5, 0.0, min(1.0, 2.0 * width / pixel));
  }

  // Metres east and south of the pad's centre.
  vec2 onPad(vec3 up) {
    return vec2(dot(local - padCentre, padEast), dot(local - padCentre, cross(padEast, up)));
  }

  // After dusk a pad is floodlit, and has a ring of lamps. They never get smaller than a pixel, so they show from afar.
  vec3 padLights(vec3 colour, vec3 up, float pixel) {
    const float LAMPS = 48.0, LAMP_RADIUS = 0.45;
    if (padRadius == 0.0 || distance(local, padCentre) > 2.0 * padRadius) return vec3(0.0);
    vec2 at = onPad(up);
    float bearing = round(atan(at.y, at.x + 1e-6) * LAMPS / PI2) * PI2 / LAMPS;
    float off = distance(at, 0.98 * padRadius * vec2(cos(bearing), sin(bearing)));
    float size = max(LAMP_RADIUS, pixel);
    float lamp = 3.0 * fading(0.5 * size, size, off) * sqrt(LAMP_RADIUS / size) + 0.1 * exp(-0.6 * off);
    vec3 flood = colour * vec3(0.5, 0.46, 0.38) * fading(0.9 * padRadius, 1.5 * padRadius, length(at));
    return (flood + lamp * vec3(1.0, 0.6, 0.15)) * fading(-0.05, 0.1, dot(upward, ownSun));
  }

  vec4 paved(vec4 ground, vec3 up, float rough, float pixel) {
    vec3 off = local - padCentre;
    if (dot(off, off) > 4.0 * padRadius * padRadius) return ground;
    vec2 at = onPad(up);
    vec2 joint = abs(fract(at / 6.0) - 0.5) * 6.0;
    vec2 blur = fwidth(at) + 1e-4;
    float reach = length(at), edge = fwidth(reach) + 1e-4;
    vec3 slab = vec3(0.17, 0.17, 0.165) * (1.0 + 0.13 * rough + 0.25 * noise(vec3(floor(at / 6.0 + 0.5), 3.0)));
    slab *= 1.0 - 0.5 * max(band(joint.x, 0.025, blur.x), band(joint.y, 0.025, blur.y));
    slab *= 1.0 - 0.4 * fading(2.0, 15.0, reach + 3.0 * rough);
    float dashes = band(reach - 0.94 * padRadius, 0.35, edge) * step(0.0, sin(80.0 * atan(at.y, at.x)));
    slab = mix(slab, vec3(0.6), 0.85 * dashes);
    slab = mix(slab, vec3(0.62, 0.38, 0.03), 0.85 * band(reach - min(0.45 * padRadius, 19.0), 0.22, edge));
    return mix(ground, vec4(slab, 0.0), band(reach, padRadius, edge));
  }

  vec3 land(vec3 up, float broad, float rough, float level) {
    float steep = 1.0 - dot(normalize(facing), normalize(upward));
    if (surface == ${SURFACE.rock}) {
      return mix(lowColour, highColour, smoothstep(-0.6, 0.6, level / relief + 0.8 * broad)) * (1.0 + 0.3 * rough);
    }
    float tropic = 1.0 - smoothstep(0.0, 0.3, abs(abs(up.y) - 0.38));
    float dry = smoothstep(0.0, 1.0, 0.05 + 0.25 * tropic + 0.6 * level / relief + 0.6 * broad + 0.2 * rough);
    vec3 colour = mix(lowColour, highColour, dry);
    colour = mix(colour, vec3(0.17, 0.145, 0.12), smoothstep(0.03, 0.12, steep + 0.02 * rough));
    colour = mix(vec3(0.42, 0.36, 0.24), colour, smoothstep(1.0, 5.0, level + 2.0 * rough));
    return colour * (1.0 + 0.28 * rough);
  }

  vec3 bands(vec3 up) {
    float streaks = fractal(vec3(1.5, 16.0, 1.5) * up + 0.25 * noise(up * 14.0), 4);
    return mix(lowColour, highColour, smoothstep(-0.4, 0.3, streaks));
  }

  // How much of the ground is hidden, and how bright the cloud is: its sunward edges are the brighter.
  vec2 cloudAt(vec3 up, float swirl, float pixel) {
    float banks = fractal(up * vec3(4.0, 8.0, 4.0) + 0.6 * swirl + 5.0, 6), near = fading(1e-3, 6e-3, pixel / radius);
    float puffs = fractal(up * 130.0, 6), sunward = fractal(up * 130.0 + 0.1 * ownSun * mat3(modelViewMatrix), 4);
    float cover = smoothstep(0.14, mix(0.5, 0.36, near), banks + 0.42 * puffs * near);
    return vec2(cover, 1.0 + near * clamp(1.8 * (puffs - sunward), -0.45, 0.3));
  }

  // The colour, and in alpha how much of it is open water.
  vec4 solid(vec3 up, float afar, float pixel) {
    float broad = fractal(up * 9.0, 6), rough = grain(pixel);
    float regional = fractal(up * 70.0, 7) * fading(2e-3, 1e-2, pixel / radius);
    // From afar the survey is coarse, and noise stands in for the coasts that it cannot show.
    float level = height + afar * 0.02 * relief * regional;
    vec4 ground = vec4(land(up, broad + 0.5 * regional, rough, level) * (1.0 + 0.45 * regional), 0.0);
    if (surface == ${SURFACE.living}) {
      float shallow = exp(min(level, 0.0) / (25.0 + 200.0 * afar));
      vec4 sea = mix(vec4(0.004, 0.02, 0.065, 1.0), vec4(0.015, 0.11, 0.14, 1.0), shallow);
      ground = mix(ground, sea, clamp(0.5 - level / (fwidth(level) + 1e-3), 0.0, 1.0));
      float cold = pow(abs(up.y), 6.0) + 0.95 * max(level, 0.0) / relief + 0.15 * broad + 0.01 * rough;
      vec2 cloud = afar > 0.0 ? cloudAt(up, broad, pixel) : vec2(0.0);
      ground = mix(ground, vec4(vec3(0.72), 0.0), smoothstep(0.7, 0.73, cold));
      ground = mix(ground, vec4(vec3(0.72 * cloud.y), 0.0), 0.95 * afar * cloud.x);
    }
    return padRadius > 0.0 ? paved(ground, up, rough, pixel) : ground;
  }

  // The lowlands are the younger ground, and a pad has been levelled.
  Craters pitted(vec3 up, float range, float pixel) {
    if (surface != ${SURFACE.rock} || cratering == 0.0) return Craters(vec3(0.0), 1.0, 1.0);
    Craters all = cratersAt(up, ownSun * mat3(modelViewMatrix), cratering, range, pixel);
    float kept = mix(0.6, 1.0, smoothstep(-0.4, 0.1, height / relief));
    if (padRadius > 0.0) kept *= smoothstep(padRadius, 1.3 * padRadius, distance(local, padCentre));
    return Craters(kept * all.slope, mix(1.0, all.brightness, kept), mix(1.0, all.light, min(1.6 * kept, 1.0)));
  }

  vec3 reflected(vec4 ground, float range, float afar, Craters craters) {
    vec3 view = normalize(seen / radius), normal = normalize(normalize(facing) - mat3(modelViewMatrix) * craters.slope);
    ground.rgb *= craters.brightness;
    float rise = dot(upward, ownSun);
    float lit = craters.light * max(dot(normal, ownSun), 0.0) * smoothstep(-0.05, 0.03, rise), open = 1.0;
    if (range < 2000.0) {
      lit *= sunlitShare(seen, normal, unshadowed(seen, ownSun, 0.5));
      open = 0.55 + 0.45 * unshadowed(seen, normalize(upward), 6.0);
    }
    vec3 skylight = airDepth.g > 0.0 && isHost ? 0.42 * airTint * smoothstep(-0.15, 0.35, rise) : vec3(0.0);
    // Night is never quite black, so that one can still find the way.
    vec3 night = mix(vec3(0.04, 0.05, 0.08), vec3(0.012, 0.02, 0.05), afar) * (1.0 + (2.0 - 1.5 * afar) * fading(-0.05, 0.1, rise));
    vec3 glint = 0.18 * sunlight * step(1e-3, lit) * pow(max(dot(reflect(view, normal), ownSun), 0.0), 90.0);
    vec3 mirrored = 0.6 * skylight * (1.0 - afar) * pow(clamp(1.0 + dot(view, normal), 0.0, 1.0), 6.0);
    return ground.rgb * (SUNLIGHT * lit * sunlight + open * (skylight + night) + flareAt(seen, normal)) + ground.a * (glint + mirrored);
  }

  vec4 fragment() {
    if (surface == ${SURFACE.star}) return develop(clear * vec3(30.0, 22.0, 12.0) + glow);
    vec3 up = normalize(origin + local);
    float radii = length(seen / radius), afar = smoothstep(0.003, 0.04, radii), pixel = length(fwidth(local));
    vec4 ground = surface == ${SURFACE.giant} ? vec4(bands(up), 0.0) : solid(up, afar, pixel);
    vec3 light = reflected(ground, radii * radius, afar, pitted(up, radii * radius, 0.5 * pixel));
    return develop((light + padLights(ground.rgb, up, pixel)) * clear + glow);
  }`;

export function groundMaterial(uniforms: ReturnType<typeof groundUniforms>): ShaderMaterial {
  return material({ uniforms, declarations: DECLARATIONS, vertexShader: VERTEX, fragmentShader: FRAGMENT });
}
