// Craters, which are shading alone: the ground that is drawn stays the ground that is stood on.
//
// Space is cut into cubes at every scale from a step to a sea. Some cubes hold a ball, and a crater is where the ground
// cuts one. So there are no poles or seams, and each size is a fixed share of the area, as on the Moon.

/** Declares `Craters cratersAt(...)`. It needs the ground's own declarations, and the period of its fine noise. */
export const cratersShader = (period: number): string => /* glsl */ `
  const float SMALLEST_CELL = 2.0, EJECTA = 1.55;

  struct Craters {
    // The ground's rise for each metre, in the body's axes, and the shares of its own colour and of the sun that it has.
    vec3 slope;
    float brightness, light;
  };

  // Jarzynski and Olano's pcg4d.
  vec4 randomAt(uvec4 v) {
    v = v * 1664525u + 1013904223u;
    v.x += v.y * v.w; v.y += v.z * v.x; v.z += v.x * v.y; v.w += v.y * v.z;
    v ^= v >> 16u;
    v.x += v.y * v.w; v.y += v.z * v.x; v.z += v.x * v.y; v.w += v.y * v.z;
    return vec4(v >> 8u) / 16777216.0;
  }

  // The point is in cells. Weight fades all of a crater, and relief only its shape.
  void addCrater(inout Craters all, vec3 point, vec4 random, vec3 up, vec3 sun, float weight, float relief, float blur) {
    float size = mix(0.15, 0.5 / EJECTA, fract(7.0 * random.w));
    vec3 off = fract(point) - 0.5 - (random.xyz - 0.5) * (1.0 - 2.0 * EJECTA * size);
    float depth = dot(off, up), across = size * size - depth * depth / (EJECTA * EJECTA);
    if (across < 0.15 * size * size) return;
    float width = sqrt(across);
    vec3 outward = (off - depth * up) / width;
    if (dot(outward, outward) > EJECTA * EJECTA) return;
    float wobble = noise(2.2 * outward + 31.0 * random.xyz), r = length(outward) * (1.0 + 0.1 * wobble);
    float fresh = pow(fract(31.0 * random.w), 2.5), steep = weight * relief * (0.16 + 0.6 * fresh);
    float soft = 0.05 + 0.22 * (1.0 - fresh) + blur / width, beyond = smoothstep(1.0 - soft, 1.0 + soft, r);
    float skirt = fading(0.9, 0.97 * EJECTA, r);
    all.slope += normalize(outward + 1e-6) * steep * mix(smoothstep(0.15, 0.85, r) * (1.0 + 0.5 * wobble), -0.55 * skirt, beyond);
    all.brightness *= 1.0 + weight * (fresh * skirt * smoothstep(0.3, 1.0, r) * (0.5 + 0.6 * wobble) - 0.1 * (1.0 - beyond));
    // The bowl is in shadow where the sun is lower than the rim that is toward it.
    vec3 level = sun - dot(sun, up) * up;
    float toward = dot(outward, normalize(level + 1e-6));
    float toRim = sqrt(max(1.0 - r * r + toward * toward, 0.0)) - toward;
    float below = 0.62 * steep * max(1.0 - r * r, 0.0) - toRim * dot(sun, up) / (length(level) + 1e-4);
    if (r < 1.0) all.light *= 1.0 - weight * smoothstep(0.0, 0.025 + 0.3 * blur / width, below);
  }

  // A share of the cells have one. The range and the size of a pixel are in metres, and the sun is in the body's axes.
  Craters cratersAt(vec3 up, vec3 sun, float share, float range, float pixel) {
    Craters all = Craters(vec3(0.0), 1.0, 1.0);
    float largest = min(0.45 * radius, 24.0 * range);
    for (float cell = max(exp2(ceil(log2(4.0 * pixel))), SMALLEST_CELL); cell < largest; cell *= 2.0) {
      bool isFine = cell < ${period / 16}.0;
      float weight = smoothstep(4.0 * pixel, 10.0 * pixel, cell) * fading(10.0 * range, 24.0 * range, cell);
      // Close to, a deep crater would be seen to be flat, so it eases into a shallow dish.
      float relief = mix(1.0, 0.35, smoothstep(0.7 * range + 4.0, 4.0 * range + 8.0, cell));
      for (int layer = 0; layer < 2; layer++) {
        vec3 point = (local + (isFine ? grainOrigin : origin)) / cell + 0.47 * float(layer);
        uvec3 index = uvec3(ivec3(floor(point))) & (isFine ? uint(${period}.0 / cell) - 1u : 0xffffu);
        vec4 random = randomAt(uvec4(index, uint(cell) + uint(layer)));
        if (random.w < share) addCrater(all, point, random, up, sun, weight, relief, pixel / cell);
      }
    }
    return all;
  }`;
