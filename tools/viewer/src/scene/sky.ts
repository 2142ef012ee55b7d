// What is behind everything: the air's glow, the sun's glare, and clouds and stars, which are invented.
import { AdditiveBlending, BufferGeometry, Float32BufferAttribute, Mesh, PlaneGeometry, Points } from 'three';
import { material, randomNumbers } from './shading.js';

const STAR_COUNT = 4000;
/** Both are drawn last and at the farthest depth, so that no time goes into what is hidden. */
const BACKDROP = { depthWrite: false, defines: { IS_BACKDROP: true } };

export function skyMesh(): Mesh {
  const sky = material({
    ...BACKDROP,
    declarations: 'varying vec3 ray;',
    vertexShader: /* glsl */ `
      void vertex() {
        ray = vec3(position.x / projectionMatrix[0][0], position.y / projectionMatrix[1][1], -1.0);
        gl_Position = vec4(position.xy, FARTHEST, 1.0);
      }`,
    fragmentShader: /* glsl */ `
      uniform mat3 toHost;
      uniform float cloudiness;
      // In metres: over the host's radius, and across a cloud.
      const float CLOUD_BASE = 4500.0, CLOUD_SIZE = 5000.0;

      float vapour(vec3 p, int octaves) {
        float sum = 0.5 * noise(0.23 * p), weight = 1.0;
        for (int i = 0; i < octaves; i++, weight *= 0.52, p = 2.3 * p.yzx + 1.7) sum += weight * noise(p);
        return sum;
      }

      // One layer, seen from below. It fades as the camera nears it, since it has no depth to fly through.
      vec3 clouded(vec3 sky, vec3 direction) {
        float under = CLOUD_BASE / hostRadius - (length(hostCentre) - 1.0), rise = -dot(direction, hostCentre);
        if (cloudiness == 0.0 || under <= 0.0 || rise <= 0.0) return sky;
        float reach = 2.0 * under / (rise + sqrt(rise * rise + 2.0 * under));
        vec3 point = direction * reach - hostCentre, p = toHost * point * (hostRadius / CLOUD_SIZE);
        float density = vapour(p, 6), sunward = vapour(p + 0.16 * (toHost * (toSun - 0.8 * direction)), 3);
        float cover = smoothstep(0.07, 0.3, density) * smoothstep(500.0, 2500.0, under * hostRadius);
        float shade = clamp(0.75 - 2.2 * (sunward - density) - 1.1 * max(density - 0.2, 0.0), 0.12, 1.2);
        vec3 colour = 2.1 * shade * sunlightAt(point) + 0.25 * daylight * airTint;
        return mix(sky, colour, 0.92 * cover * exp(-reach * hostRadius / 60000.0));
      }

      vec4 fragment() {
        vec3 direction = normalize(ray), glow, clear;
        throughAir(direction, 1e9, glow, clear);
        float off = length(direction - toSun);
        vec3 glare = vec3(1.0, 0.9, 0.75) * 2e-4 / (off * off + 2e-5) * exp(-6.0 * off);
        return develop(clouded(glow + clear * (glare + vec3(0.0004, 0.0006, 0.0013)), direction));
      }`,
  });
  return Object.assign(new Mesh(new PlaneGeometry(2, 2), sky), { frustumCulled: false, renderOrder: 2 });
}

/** Half of them crowd toward one plane, as a galaxy's do. */
function starGeometry(): BufferGeometry {
  const random = randomNumbers(2000);
  const [positions, colours]: [number[], number[]] = [[], []];
  for (let index = 0; index < STAR_COUNT; index++) {
    const height = (2 * random() - 1) * (index % 2 ? 1 : 0.3 * random());
    const [angle, ring] = [2 * Math.PI * random(), Math.sqrt(1 - height * height)];
    const [x, z] = [ring * Math.cos(angle), ring * Math.sin(angle)];
    const [brightness, warmth] = [0.16 + 0.84 * random() ** 7, random()];
    positions.push(0.5 * x - 0.866 * height, 0.866 * x + 0.5 * height, z);
    colours.push(brightness * (0.75 + 0.25 * warmth), brightness * 0.88, brightness * (1 - 0.25 * warmth));
  }
  return new BufferGeometry()
    .setAttribute('position', new Float32BufferAttribute(positions, 3))
    .setAttribute('tint', new Float32BufferAttribute(colours, 3));
}

/** Its matrix turns them. */
export function starPoints(): Points {
  const stars = material({
    ...BACKDROP,
    blending: AdditiveBlending,
    declarations: 'varying vec3 shine;',
    vertexShader: /* glsl */ `
      uniform float pixelDensity;
      attribute vec3 tint;
      void vertex() {
        shine = tint * (1.0 - smoothstep(0.0, 0.08, daylight));
        gl_Position = projectionMatrix * vec4(mat3(modelViewMatrix) * position, 1.0);
        gl_Position.z = FARTHEST * gl_Position.w;
        gl_PointSize = max(2.5 * pixelDensity, 1.5);
      }`,
    fragmentShader:
      'vec4 fragment() { return vec4(shine * (1.0 - smoothstep(0.15, 0.6, length(gl_PointCoord - 0.5))), 1.0); }',
  });
  return Object.assign(new Points(starGeometry(), stars), {
    frustumCulled: false,
    renderOrder: 3,
    matrixAutoUpdate: false,
  });
}
