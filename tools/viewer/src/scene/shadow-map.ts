// The true shadows of the hull that fills most of the view, and of what is beside it. Farther ones are those of boxes.
import { cross, dot, length, rotate, scale, unit } from 'epicycle-client';
import type { Pose, Vec3 } from 'epicycle-client';
import { DoubleSide, NearestFilter, OrthographicCamera, ShaderMaterial, WebGLRenderTarget } from 'three';
import type { Scene, WebGLRenderer } from 'three';
import { shared, SHADOW_SIDE } from './shading.js';

/** In the hull's sizes: from the map's centre to its edge, and to its ends along the light. */
const REACH = 1.8;
const DEPTH = 8;

export class ShadowMap {
  private readonly target = new WebGLRenderTarget(SHADOW_SIDE, SHADOW_SIDE, {
    minFilter: NearestFilter,
    magFilter: NearestFilter,
  });
  /** It only culls, and so takes in everything: the material does the projecting. */
  private readonly camera = new OrthographicCamera(-1e7, 1e7, 1e7, -1e7, -1e7, 1e7);
  /** Writes the nearness to the sun as two bytes, which any WebGL 2 can draw into, whichever way its depth runs. */
  private readonly material = new ShaderMaterial({
    uniforms: { toShadow: shared.toShadow },
    side: DoubleSide,
    vertexShader: /* glsl */ `
      uniform mat4 toShadow;
      varying float nearness;
      void main() {
        vec3 at = (toShadow * modelViewMatrix * vec4(position, 1.0)).xyz;
        nearness = clamp(0.5 + 0.5 * at.z, 0.001, 0.999);
        #ifdef USE_REVERSED_DEPTH_BUFFER
        gl_Position = vec4(at.xy, nearness, 1.0);
        #else
        gl_Position = vec4(at.xy, -nearness, 1.0);
        #endif
      }`,
    fragmentShader: /* glsl */ `
      varying float nearness;
      void main() { gl_FragColor = vec4(floor(255.0 * nearness) / 255.0, fract(255.0 * nearness), 0.0, 1.0); }`,
  });

  /** `seen` is the hull from the camera. The map keeps to its axes, so that shadows do not crawl as the camera moves. */
  draw(renderer: WebGLRenderer, models: Scene, seen: Pose, size: Vec3): void {
    const toSun = shared.toSun.value.toArray();
    const across = unit(cross(toSun, rotate(seen.orientation, [0.01, 1, 0.02])));
    const row = (axis: Vec3, sizes: number) => {
      const scaled = scale(axis, 1 / (sizes * length(size)));
      return [...scaled, -dot(scaled, seen.position)] as const;
    };
    shared.toShadow.value.set(
      ...row(across, REACH),
      ...row(cross(toSun, across), REACH),
      ...row(toSun, DEPTH),
      0,
      0,
      0,
      1,
    );
    shared.shadowTexel.value = (2 * REACH * length(size)) / SHADOW_SIDE;
    shared.shadows.value = this.target.texture;
    models.overrideMaterial = this.material;
    renderer.setRenderTarget(this.target);
    renderer.render(models, this.camera);
  }
}
