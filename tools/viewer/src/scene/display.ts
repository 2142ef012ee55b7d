// The WebGL canvas. The camera is always at the origin, so every matrix that reaches the GPU is camera-relative.
import {
  DepthTexture,
  FloatType,
  GLSL3,
  Mesh,
  PerspectiveCamera,
  PlaneGeometry,
  RawShaderMaterial,
  WebGLRenderer,
  WebGLRenderTarget,
} from 'three';
import type { Scene } from 'three';
import type { Fleet } from './fleet.js';
import { shared } from './shading.js';
import { ShadowMap } from './shadow-map.js';

export const FIELD_OF_VIEW_DEG = 62;
const NEAR = 0.05;
const FAR = 1e17;
const LONGEST_REST_MS = 1000;

function copyOf(target: WebGLRenderTarget): Mesh {
  const material = new RawShaderMaterial({
    glslVersion: GLSL3,
    uniforms: { picture: { value: target.texture } },
    vertexShader: 'in vec3 position; void main() { gl_Position = vec4(position.xy, 0.5, 1.0); }',
    fragmentShader: `precision mediump float; uniform sampler2D picture; out vec4 colour;
      void main() { colour = vec4(texelFetch(picture, ivec2(gl_FragCoord.xy), 0).rgb, 1.0); }`,
    depthTest: false,
  });
  return Object.assign(new Mesh(new PlaneGeometry(2, 2), material), { frustumCulled: false });
}

function isDrawnInSoftware(context: WebGL2RenderingContext): boolean {
  const info = context.getExtension('WEBGL_debug_renderer_info');
  return /swiftshader|llvmpipe|software/i.test(
    String(context.getParameter(info?.UNMASKED_RENDERER_WEBGL ?? context.RENDERER)),
  );
}

export class Display {
  private readonly hasGpu: boolean;
  /** A quarter of the pixels, and no antialiasing or shadow map. */
  private readonly isThrifty: boolean;
  private readonly renderer: WebGLRenderer;
  private readonly camera = new PerspectiveCamera(FIELD_OF_VIEW_DEG, 1, NEAR, FAR);
  private readonly target: WebGLRenderTarget;
  private readonly copy: Mesh;
  private readonly shadowMap?: ShadowMap;
  /** Signals that the last picture is done, where there is no GPU. */
  private fence: WebGLSync | null = null;
  private drawnAt = 0;
  private restUntil = 0;

  /** Undefined if the browser has no WebGL 2. `quality` is `low`, `high`, or anything else to choose by the machine. */
  static open(canvas: HTMLCanvasElement, quality: string | null): Display | undefined {
    const context = canvas.getContext('webgl2', { antialias: false, depth: false, alpha: false });
    return context ? new Display(canvas, context, quality) : undefined;
  }

  private constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly context: WebGL2RenderingContext,
    quality: string | null,
  ) {
    this.hasGpu = !isDrawnInSoftware(context);
    this.isThrifty = quality === 'low' || (quality !== 'high' && !this.hasGpu);
    // Reverse-Z needs depth from 0 to 1, and a buffer of floats, which a canvas does not have and a target can.
    const canReverse = context.getExtension('EXT_clip_control') !== null;
    this.renderer = new WebGLRenderer({
      canvas,
      context,
      reversedDepthBuffer: canReverse,
      logarithmicDepthBuffer: !canReverse,
    });
    this.target = new WebGLRenderTarget(1, 1, {
      depthTexture: new DepthTexture(1, 1, FloatType),
      samples: this.isThrifty ? 0 : 4,
    });
    this.target.resolveDepthBuffer = false;
    this.copy = copyOf(this.target);
    this.shadowMap = this.isThrifty ? undefined : new ShadowMap();
    canvas.dataset.depth = canReverse ? 'reversed' : 'logarithmic';
  }

  /** Radians across one of the page's pixels. */
  get pixelAngle(): number {
    return (2 * Math.tan((FIELD_OF_VIEW_DEG * Math.PI) / 360)) / (this.canvas.clientHeight || 1);
  }

  /** With no GPU, it rests as long as each picture took, which leaves the processor to a server on the same machine. */
  isReady(): boolean {
    const now = performance.now();
    if (this.fence) {
      if (this.context.getSyncParameter(this.fence, this.context.SYNC_STATUS) !== this.context.SIGNALED) return false;
      this.context.deleteSync(this.fence);
      this.fence = null;
      this.restUntil = now + Math.min(now - this.drawnAt, LONGEST_REST_MS);
    }
    return now >= this.restUntil;
  }

  draw(scene: Scene, { root, largest }: Fleet): void {
    this.drawnAt = performance.now();
    this.fit();
    shared.shadowTexel.value = 0;
    if (largest) this.shadowMap?.draw(this.renderer, root, largest.seen, largest.size);
    this.renderer.setRenderTarget(this.target);
    this.renderer.render(scene, this.camera);
    this.renderer.setRenderTarget(null);
    this.renderer.render(this.copy, this.camera);
    if (!this.hasGpu) this.fence = this.context.fenceSync(this.context.SYNC_GPU_COMMANDS_COMPLETE, 0);
  }

  private fit(): void {
    const density = this.isThrifty ? 0.5 : Math.min(devicePixelRatio, 2);
    const [width, height] = [this.canvas.clientWidth, this.canvas.clientHeight].map((size) =>
      Math.ceil(size * density),
    );
    if (!width || !height || (width === this.target.width && height === this.target.height)) return;
    shared.pixelDensity.value = density;
    this.renderer.setSize(width, height, false);
    this.target.setSize(width, height);
    this.camera.aspect = width / height;
    this.camera.updateProjectionMatrix();
  }
}
