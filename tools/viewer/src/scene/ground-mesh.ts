// The ground as one web of rings around the point under the camera. They widen with distance, and have no seams.
import { combine, scale, ZERO } from 'epicycle-client';
import type { Vec3 } from 'epicycle-client';
import { BufferAttribute, BufferGeometry, Vector3 } from 'three';
import { axesAt } from './survey.js';
import type { Survey } from './survey.js';

const RINGS = 140;
const SPOKES = 144;
const COUNT = (RINGS + 1) * SPOKES;

const beside = (index: number, steps: number) => index - (index % SPOKES) + ((index + steps) % SPOKES);

function triangles(): Uint16Array {
  const corners: number[] = [];
  for (let inner = 0; inner < RINGS * SPOKES; inner++) {
    const next = beside(inner, 1);
    corners.push(inner, next + SPOKES, inner + SPOKES, inner, next, next + SPOKES);
  }
  return Uint16Array.from(corners);
}

export class GroundMesh {
  readonly geometry = new BufferGeometry();
  /** In the body's fixed frame. Vertices count from here, so the nearest are the most exact. */
  origin: Vec3 = ZERO;
  private readonly positions = new BufferAttribute(new Float32Array(3 * COUNT), 3);
  private readonly normals = new BufferAttribute(new Float32Array(3 * COUNT), 3);
  private readonly elevations = new BufferAttribute(new Float32Array(COUNT), 1);

  constructor(private readonly survey: Survey) {
    this.geometry.setAttribute('position', this.positions).setAttribute('normal', this.normals);
    this.geometry.setAttribute('elevation', this.elevations);
    this.geometry.setIndex(new BufferAttribute(triangles(), 1));
  }

  coverGlobe(): void {
    this.weave([0, 1, 0], (share) => Math.PI * share);
  }

  /** Out to the farthest peak that could show over the horizon from `altitude`. */
  coverAround(under: Vec3, altitude: number): void {
    const { radius } = this.survey;
    const horizonFrom = (height: number) => Math.acos(radius / (radius + height));
    const peak = Math.min(12000, radius / 4);
    const edge = horizonFrom(1.5 * altitude + Math.abs(this.survey.heightAt(under))) + horizonFrom(peak);
    const core = Math.max(altitude, 12) / radius;
    this.weave(under, (share) => core * Math.expm1(share * Math.log1p(edge / core)));
  }

  /** `angleAt` gives each ring's angle from `up`, for shares from 0 to 1. */
  private weave(up: Vec3, angleAt: (share: number) => number): void {
    const { radius, seaLevel } = this.survey;
    const { east, south } = axesAt(up);
    const spokes = Array.from({ length: SPOKES }, (_, index) => (2 * Math.PI * index) / SPOKES).map((angle) =>
      combine(east, Math.cos(angle), south, Math.sin(angle)),
    );
    this.origin = scale(up, radius + Math.max(this.survey.heightAt(up), seaLevel));
    for (let ring = 0; ring <= RINGS; ring++) {
      const [cos, sin] = [Math.cos(angleAt(ring / RINGS)), Math.sin(angleAt(ring / RINGS))];
      spokes.forEach((spoke, index) => {
        const direction = combine(up, cos, spoke, sin);
        const height = this.survey.heightAt(direction);
        this.positions.setXYZ(
          ring * SPOKES + index,
          ...combine(direction, radius + Math.max(height, seaLevel), this.origin, -1),
        );
        this.elevations.setX(ring * SPOKES + index, Number.isFinite(seaLevel) ? height - seaLevel : height);
      });
    }
    this.findNormals();
    this.positions.needsUpdate = this.normals.needsUpdate = this.elevations.needsUpdate = true;
  }

  /** From each vertex's four neighbours, which is several times faster than from its triangles. A pole gets zero. */
  private findNormals(): void {
    const [outward, around, other] = [new Vector3(), new Vector3(), new Vector3()];
    const span = (out: Vector3, from: number, to: number) =>
      out.fromBufferAttribute(this.positions, to).sub(other.fromBufferAttribute(this.positions, from));
    for (let index = SPOKES; index < COUNT; index++) {
      span(outward, index - SPOKES, index + SPOKES < COUNT ? index + SPOKES : index);
      span(around, beside(index, SPOKES - 1), beside(index, 1))
        .cross(outward)
        .normalize();
      this.normals.setXYZ(index, around.x, around.y, around.z);
    }
  }
}
