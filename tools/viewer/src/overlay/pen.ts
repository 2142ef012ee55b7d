// Draws lines over the picture. They are projected here, in doubles, so an orbit meets its ship at any zoom.
import { clamp, combine, DEGREE, dot, length, subtract } from 'epicycle-client';
import type { Moment, Place, Vec3 } from 'epicycle-client';
import { FIELD_OF_VIEW_DEG } from '../scene/display.js';
import { bodiesOf, originOf } from '../whereabouts.js';

export type Pixel = readonly [x: number, y: number];

/** Radians by which a chord may stray from its curve, and how often it may be halved to get there. */
const TOLERANCE = 3e-4;
const MAX_HALVINGS = 14;
const FIRST_CHORDS = 24;
/** Of the view's half width and half height: the ellipse that a pointer keeps within, clear of the panels. */
const POINTER_RANGE = [0.42, 0.55] as const;
const DOT_PIXELS = 2;

/** The point of the line from `a` to `b` that is nearest to the origin. */
function closest(a: Vec3, b: Vec3): Vec3 {
  const along = subtract(b, a);
  return combine(a, 1, along, clamp(-dot(a, along) / (dot(along, along) || 1), 0, 1));
}

/** All points are relative to the camera. */
export class Pen {
  private readonly context: CanvasRenderingContext2D;
  private balls: { centre: Vec3; radius: number }[] = [];
  private middle: Pixel = [0, 0];
  private focal = 1;
  private tip?: Vec3;

  constructor(private readonly canvas: HTMLCanvasElement) {
    const context = canvas.getContext('2d');
    if (!context) throw new Error('this browser cannot draw on a canvas');
    this.context = context;
  }

  /** Wipes the sheet, and notes the bodies that are large enough to hide something. */
  begin(moment: Moment, camera: Place): void {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const [across, down] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
    if (this.canvas.width !== across || this.canvas.height !== down)
      Object.assign(this.canvas, { width: across, height: down });
    this.context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    this.context.clearRect(0, 0, width, height);
    this.middle = [width / 2, height / 2];
    this.focal = height / 2 / Math.tan((FIELD_OF_VIEW_DEG / 2) * DEGREE);
    this.balls = bodiesOf(moment).flatMap(({ id, radius = 0 }) => {
      const centre = moment.fromCamera(camera, originOf(id))?.position;
      return centre && this.pixelsAcross(radius, centre) > 2 ? [{ centre, radius: 0.997 * radius }] : [];
    });
  }

  pixelsAcross(size: number, at: Vec3): number {
    return (this.focal * size) / length(at);
  }

  /** Undefined if the point is off the screen, or behind a body other than one centred on it. */
  locate(point: Vec3): Pixel | undefined {
    const at = this.locateThroughBodies(point);
    return at && !this.isHidden(point) ? at : undefined;
  }

  locateThroughBodies(point: Vec3): Pixel | undefined {
    if (point[2] >= 0) return undefined;
    const [x, y] = this.project(point);
    return x > 0 && y > 0 && x < 2 * this.middle[0] && y < 2 * this.middle[1] ? [x, y] : undefined;
  }

  /** Where a point is or, if that is far from the middle of the view, a place that way and the bearing of it. */
  toward([x, y, z]: Vec3): { at: Pixel; bearing?: number } {
    const [across, down] = [POINTER_RANGE[0] * this.middle[0], POINTER_RANGE[1] * this.middle[1]];
    if (z < 0 && Math.hypot(x / across, y / down) * this.focal < -z) return { at: this.project([x, y, z]) };
    const bearing = Math.atan2(-y, x);
    const [right, below] = [Math.cos(bearing), Math.sin(bearing)];
    const reach = 1 / Math.hypot(right / across, below / down);
    return { at: [this.middle[0] + reach * right, this.middle[1] + reach * below], bearing };
  }

  dots(points: Vec3[], fillStyle: string, globalAlpha: number): void {
    Object.assign(this.context, { fillStyle, globalAlpha });
    for (const point of points) {
      const at = this.locate(point);
      if (at) this.context.fillRect(at[0] - DOT_PIXELS / 2, at[1] - DOT_PIXELS / 2, DOT_PIXELS, DOT_PIXELS);
    }
  }

  /** The curve of `pointAt`, from one value to another. */
  curve(
    pointAt: (value: number) => Vec3,
    from: number,
    to: number,
    colour: string,
    alpha: number,
    width: number,
    dashes: number[] = [],
  ): void {
    this.context.beginPath();
    this.tip = undefined;
    const step = (to - from) / FIRST_CHORDS;
    let start = pointAt(from);
    for (let index = 0; index < FIRST_CHORDS; index++) {
      const end = pointAt(from + (index + 1) * step);
      this.trace(pointAt, from + index * step, step, start, end, MAX_HALVINGS);
      start = end;
    }
    this.stroke(colour, alpha, width, dashes);
  }

  /** The outline of a sphere, dashed. Returns its radius in pixels, or 0 if it is not drawn. */
  sphere(centre: Vec3, radius: number, colour: string, alpha: number): number {
    const pixels = (this.focal * radius) / Math.sqrt(centre[2] ** 2 - radius ** 2);
    if (centre[2] >= 0 || !(pixels > 5 && pixels < 3 * this.middle[0])) return 0;
    this.context.beginPath();
    this.context.arc(...this.project(centre), pixels, 0, 2 * Math.PI);
    Object.assign(this.context, { fillStyle: colour, globalAlpha: 0.08 * alpha }).fill();
    this.stroke(colour, alpha, 1, [3, 5]);
    return pixels;
  }

  private stroke(strokeStyle: string, globalAlpha: number, lineWidth: number, dashes: number[]): void {
    Object.assign(this.context, { strokeStyle, globalAlpha, lineWidth, lineJoin: 'round' });
    this.context.setLineDash(dashes);
    this.context.stroke();
  }

  private trace(
    pointAt: (value: number) => Vec3,
    from: number,
    span: number,
    a: Vec3,
    b: Vec3,
    halvings: number,
  ): void {
    const middle = pointAt(from + span / 2);
    const stray = length(closest(subtract(a, middle), subtract(b, middle)));
    const hidden = [a, middle, b].filter((point) => this.isHidden(point)).length;
    if (halvings > 0 && (stray > TOLERANCE * length(closest(a, b)) || (hidden % 3 !== 0 && halvings > 5))) {
      this.trace(pointAt, from, span / 2, a, middle, halvings - 1);
      this.trace(pointAt, from + span / 2, span / 2, middle, b, halvings - 1);
    } else if (hidden === 0) {
      this.line(a, b);
    }
  }

  /** Cuts the line to a pyramid a little wider than the view, since a canvas garbles huge coordinates. */
  private line(a: Vec3, b: Vec3): void {
    const slope = (1.2 * Math.max(...this.middle)) / this.focal;
    let [first, last] = [0, 1];
    for (const normal of [
      [1, 0, -slope],
      [-1, 0, -slope],
      [0, 1, -slope],
      [0, -1, -slope],
    ] as const) {
      const [from, to] = [dot(normal, a), dot(normal, b)];
      if (from <= 0 && to <= 0) return;
      if (from < 0) first = Math.max(first, from / (from - to));
      if (to < 0) last = Math.min(last, from / (from - to));
    }
    if (first >= last) return;
    if (a !== this.tip || first > 0) this.context.moveTo(...this.project(combine(a, 1 - first, b, first)));
    this.context.lineTo(...this.project(combine(a, 1 - last, b, last)));
    this.tip = b;
  }

  private project([x, y, z]: Vec3): Pixel {
    return [this.middle[0] - (this.focal * x) / z, this.middle[1] + (this.focal * y) / z];
  }

  private isHidden(point: Vec3): boolean {
    return this.balls.some(({ centre, radius }) => {
      const fromCentre = subtract(point, centre);
      return length(fromCentre) > 0.01 * radius && length(closest(subtract([0, 0, 0], centre), fromCentre)) < radius;
    });
  }
}
