// One body's terrain as the server has told it: six patches for the whole globe, and finer ones under the camera.
import { clamp, cross, DEGREE, distance, dot } from 'epicycle-client';
import type { Client, Vec3 } from 'epicycle-client';

const SIDE = 49;
const GLOBE_SIDE = 65;
/** Metres between the samples of the finest patch. The server's shortest waves are 8 m. */
const FINEST = 1.5;
const RATIO = 3;
const FACES: Vec3[] = [
  [1, 0, 0],
  [0, 0, -1],
  [-1, 0, 0],
  [0, 0, 1],
  [0, 1, 0],
  [0, -1, 0],
];

export function directionAt(latitudeDeg: number, longitudeDeg: number): Vec3 {
  const [latitude, longitude] = [latitudeDeg * DEGREE, longitudeDeg * DEGREE];
  return [Math.cos(latitude) * Math.cos(longitude), Math.sin(latitude), -Math.cos(latitude) * Math.sin(longitude)];
}

export function anglesOf([x, y, z]: Vec3): { latitude_deg: number; longitude_deg: number } {
  return { latitude_deg: Math.atan2(y, Math.hypot(x, z)) / DEGREE, longitude_deg: Math.atan2(-z, x) / DEGREE };
}

export function axesAt(up: Vec3): { east: Vec3; south: Vec3 } {
  const east = directionAt(0, anglesOf(up).longitude_deg + 90);
  return { east, south: cross(east, up) };
}

/** Catmull and Rom's curve, from `b` to `c`. */
function spline(a: number, b: number, c: number, d: number, t: number): number {
  return b + 0.5 * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)));
}

class Tile {
  private readonly axes: { east: Vec3; south: Vec3 };
  private readonly side: number;

  /** `reach` is from its centre to an edge, in radii. Its heights are of the solid ground, under any sea. */
  constructor(
    readonly up: Vec3,
    readonly reach: number,
    private readonly heights: Float32Array,
  ) {
    this.axes = axesAt(up);
    this.side = Math.sqrt(heights.length);
  }

  /** 1 over its middle, and falling to 0 at its edge, so that no seam shows. */
  weightAt(direction: Vec3): number {
    const depth = dot(direction, this.up) * this.reach;
    const outward =
      Math.max(Math.abs(dot(direction, this.axes.east)), Math.abs(dot(direction, this.axes.south))) / depth;
    const share = depth > 0 ? clamp((0.97 - outward) / 0.25, 0, 1) : 0;
    return share * share * (3 - 2 * share);
  }

  heightAt(direction: Vec3): number {
    const last = this.side - 1;
    const depth = Math.max(dot(direction, this.up), 1e-3) * this.reach;
    const x = (clamp(dot(direction, this.axes.east) / depth, -1, 1) + 1) * last * 0.5;
    const y = (clamp(dot(direction, this.axes.south) / depth, -1, 1) + 1) * last * 0.5;
    const row = Math.floor(y);
    return spline(this.along(row - 1, x), this.along(row, x), this.along(row + 1, x), this.along(row + 2, x), y - row);
  }

  private along(row: number, x: number): number {
    const { heights, side } = this;
    const first = clamp(row, 0, side - 1) * side;
    const column = Math.floor(x);
    return spline(
      heights[first + Math.max(column - 1, 0)] ?? 0,
      heights[first + column] ?? 0,
      heights[first + Math.min(column + 1, side - 1)] ?? 0,
      heights[first + Math.min(column + 2, side - 1)] ?? 0,
      x - column,
    );
  }
}

export class Survey {
  /** Rises whenever a patch arrives. */
  version = 0;
  seaLevel = -Infinity;
  private readonly faces: Tile[] = [];
  /** By level, finest first, with gaps. */
  private readonly levels: (Tile | undefined)[] = [];

  constructor(
    private readonly client: Client,
    private readonly body: string,
    readonly radius: number,
  ) {}

  get hasGlobe(): boolean {
    return this.faces.length === FACES.length;
  }

  /** Of the solid ground over the radius, by the finest patches that cover the place. */
  heightAt(direction: Vec3): number {
    let height = 0;
    let rest = 1;
    let coarsest: Tile | undefined;
    for (const tile of this.levels) {
      const weight = (tile?.weightAt(direction) ?? 0) * rest;
      if (tile && weight > 0) height += weight * tile.heightAt(direction);
      rest -= weight;
      if (rest === 0) return height;
      coarsest = tile ?? coarsest;
    }
    const largest = Math.max(Math.abs(direction[0]), Math.abs(direction[1]), Math.abs(direction[2]));
    const face = this.faces.find(({ up }) => dot(up, direction) >= largest);
    return height + rest * ((face ?? coarsest)?.heightAt(direction) ?? 0);
  }

  /** Whether the picture at `under` is a guess: some patch of those that reach `least` metres does not cover it. */
  lacks(under: Vec3, least: number): boolean {
    return !this.hasGlobe || this.wanted(least).some(({ level }) => !this.levels[level]?.weightAt(under));
  }

  /** Fetches the patch that is most wanted at `under`, if any is, of those that reach at least `least` metres. */
  improve(under: Vec3, least: number): Promise<void> | undefined {
    for (const { level, reach } of this.wanted(least)) {
      const tile = this.levels[level];
      if (tile && distance(tile.up, under) < reach / 4) continue;
      return this.fetch(under, reach, SIDE).then((fresh) => void (this.levels[level] = fresh));
    }
    const face = FACES[this.faces.length];
    // Each face runs a little past its share of the globe, since the curve needs a sample beyond.
    return face && this.fetch(face, 1.04, GLOBE_SIDE).then((fresh) => void this.faces.push(fresh));
  }

  /** Finest first. */
  private wanted(least: number): { level: number; reach: number }[] {
    const levels = [];
    for (let level = 0; ; level++) {
      const reach = (FINEST * RATIO ** level * (SIDE - 1)) / 2 / this.radius;
      if (reach > 0.6) return levels;
      if (reach * this.radius >= least) levels.push({ level, reach });
    }
  }

  private async fetch(up: Vec3, reach: number, side: number): Promise<Tile> {
    const spacing = (2 * reach * this.radius) / (side - 1);
    const { heights, depths } = await this.client.call('terrain.patch', {
      body: this.body,
      ...anglesOf(up),
      spacing,
      side,
      brief: true,
    });
    this.seaLevel = heights[depths.findIndex((depth) => depth > 0)] ?? this.seaLevel;
    this.version++;
    return new Tile(
      up,
      reach,
      Float32Array.from(heights, (height, index) => height - (depths[index] ?? 0)),
    );
  }
}
