// Draws an interior from its colliders, doors, parts and seats. Windows and lamps are the viewer's own: every wall is solid.
import {
  add,
  combine,
  conjugate,
  dot,
  multiply,
  ORIGIN,
  poseOf,
  rotate,
  scale,
  subtract,
  toLocal,
  toParent,
  turn,
  unit,
  ZERO,
} from 'epicycle-client';
import type { Box, ClassRecord, Collider, Interior, Part, Pose, Seat, Vec3 } from 'epicycle-client';
import { at, posesOf } from './parts.js';
import type { Finish, Paint, Parts } from './parts.js';
import { solidOf } from './solids.js';

export const PAINT = {
  skin: { colour: '#d4d7db', plates: 2 },
  dark: { colour: '#2c3138' },
  metal: { colour: '#7a818a' },
  accent: { colour: '#e2622b' },
  wall: { colour: '#a9b2bd', plates: 1.55, isIndoors: true },
  ceiling: { colour: '#8b939e', plates: 2, isIndoors: true },
  deck: { colour: '#3f4650', plates: 1, isIndoors: true },
  fitting: { colour: '#30363f', isIndoors: true },
  cushion: { colour: '#c85a28', isIndoors: true },
  lamp: { colour: '#fff3dd', glows: true },
  guide: { colour: '#2f93ad', glows: true },
  moving: { colour: '#d9a21b', plates: 0.5 },
  cells: { colour: '#1b2c5c', plates: 1 },
} satisfies Record<string, Finish>;

/** Metres over the foot of a wall. */
const SILL = 1;
const LINTEL = 2.4;

/** A collider turned so that its +Y is up and, if it is a wall, its thin side is Z. */
interface Slab {
  pose: Pose;
  size: Vec3;
}

export class Cabin {
  private readonly volume: Slab[];

  constructor(
    private readonly parts: Parts,
    hull: ClassRecord,
    private readonly interior: Interior,
  ) {
    this.volume = (interior.volume ?? [{ size: hull.size }]).flatMap((box) =>
      posesOf(box).map((pose) => ({ pose, size: box.size })),
    );
  }

  furnish(): void {
    const { colliders } = this.interior;
    const slabs = colliders.flatMap(({ size, ...rest }) => (size ? posesOf(rest).map((pose) => ({ pose, size })) : []));
    for (const collider of colliders) if (!collider.size) this.addSolid(collider, this.paint);
    // Colliders overlap at their edges. A few millimetres, different for each, keep their faces from flickering.
    slabs.forEach(({ pose, size }, index) =>
      this.addCollider(this.upright({ pose, size: add(size, scale([1, 1, 1], 0.002 * (index % 11))) })),
    );
    for (const seat of this.interior.seats ?? []) this.addSeat(seat);
  }

  addDoor(box: Box): void {
    const { pose, size } = this.upright({ pose: posesOf(box)[0] ?? ORIGIN, size: box.size });
    const [width, height, depth] = size;
    const isRamp = height < Math.min(width, depth);
    const indoors =
      (finish: Finish): Paint =>
      (centre, normal) => ({ ...finish, isIndoors: this.faces(centre, normal) });
    this.parts.box(pose, size, indoors({ colour: '#69717b', plates: isRamp ? 0.5 : 1 }));
    for (const side of [-1, 1]) {
      const trim: Vec3 = [0.14, height + 0.02, depth + 0.02];
      this.parts.box(pose, trim, indoors({ colour: '#e8ad1c' }), [side * (width / 2 - 0.06), 0, 0]);
    }
  }

  /** In the part's own axes. It is lit as it is at its first stop. */
  addPart({ colliders, stops }: Part): void {
    const pose = poseOf(stops[0] ?? {});
    const paint: Paint = (centre, normal) => ({
      ...PAINT.moving,
      isIndoors: this.faces(add(pose.position, rotate(pose.orientation, centre)), rotate(pose.orientation, normal)),
    });
    for (const collider of colliders) this.addSolid(collider, paint);
  }

  /** Whether a face looks into the interior. */
  private faces(centre: Vec3, normal: Vec3): boolean {
    return this.holds(combine(centre, 1, normal, 0.35));
  }

  private addSolid(collider: Collider, paint: Paint): void {
    const solid = solidOf(collider);
    for (const pose of posesOf(collider)) this.parts.add(pose, solid, paint, collider.size ? 6 : 3);
  }

  private upAt([x, , z]: Vec3): Vec3 {
    return unit(this.interior.spun ? [-x, 0, -z] : scale(this.interior.gravity ?? [0, -1, 0], -1));
  }

  private holds(point: Vec3, margin = 0): boolean {
    return this.volume.some(({ pose, size }) =>
      toLocal(pose, { ...ORIGIN, position: point }).position.every(
        (value, axis) => Math.abs(value) < (size[axis] ?? 0) / 2 + margin,
      ),
    );
  }

  private upright({ pose, size }: Slab): Slab {
    const turned = (slab: Slab, rotation: Vec3, sides: Vec3): Slab => ({
      pose: { ...pose, orientation: multiply(slab.pose.orientation, turn(scale(rotation, Math.PI / 2))) },
      size: sides,
    });
    const up = rotate(conjugate(pose.orientation), this.upAt(pose.position));
    const level =
      Math.abs(up[2]) > 0.9
        ? turned({ pose, size }, [Math.sign(up[2]), 0, 0], [size[0], size[2], size[1]])
        : { pose, size };
    const [x, y, z] = level.size;
    return x < Math.min(y, z) ? turned(level, [0, 1, 0], [z, y, x]) : level;
  }

  readonly paint = (centre: Vec3, normal: Vec3): Finish => {
    const rise = dot(normal, this.upAt(centre));
    return !this.faces(centre, normal)
      ? PAINT.skin
      : rise > 0.7
        ? PAINT.deck
        : rise < -0.7
          ? PAINT.ceiling
          : PAINT.wall;
  };

  private addCollider(slab: Slab): void {
    const [width, height, depth] = slab.size;
    const isWall = depth < Math.min(width, height) && depth <= 1.1;
    if (!this.holds(slab.pose.position, 2)) this.parts.box(slab.pose, slab.size, isWall ? PAINT.cells : PAINT.skin);
    else if (isWall && width >= 2 && height > 3.7) this.addWall(slab);
    else this.parts.box(slab.pose, slab.size, this.paint);
    if (height <= 1.1 && Math.min(width, depth) >= 3) this.addLamps(slab);
  }

  private isBeforePilot({ pose, size }: Slab): boolean {
    return (this.interior.seats ?? []).some(({ pilot, position = ZERO, yaw_deg = 0 }) => {
      const seat = toLocal(pose, at(position, [0, yaw_deg, 0]));
      const ahead = rotate(seat.orientation, [0, 0, -1])[2] * -Math.sign(seat.position[2]);
      return pilot && ahead > 0.9 && Math.abs(seat.position[2]) < 6 && Math.abs(seat.position[0]) < size[0] / 2;
    });
  }

  /** A row of windows between posts, where there is room, and a tall one for a pilot. */
  private addWall(slab: Slab): void {
    const {
      pose,
      size: [width, height, depth],
    } = slab;
    const isScreen = this.isBeforePilot(slab);
    const [sill, lintel, post] = isScreen ? [0.7, Math.min(height - 0.7, 9), 0.16] : [SILL, LINTEL, 0.9];
    const piece = (x: number, wide: number, from: number, to: number, paint: Paint = this.paint, proud = 0) =>
      this.parts.box(pose, [wide, to - from, depth + proud], paint, [x, (from + to - height) / 2, 0]);
    const trim =
      (finish: Finish): Paint =>
      (centre, normal) => ({ ...finish, isIndoors: this.faces(centre, normal) });
    if (!isScreen) piece(0, width - 0.02, LINTEL + 0.35, LINTEL + 0.6, trim(PAINT.accent), 0.04);
    if (width < 3.5) return void piece(0, width, 0, height);
    piece(0, width, 0, sill);
    piece(0, width, lintel, height);
    piece(0, width - 0.02, sill - 0.07, sill + 0.02, trim(PAINT.dark), 0.06);
    piece(0, width - 0.02, lintel - 0.02, lintel + 0.07, trim(PAINT.dark), 0.06);
    const panes = isScreen ? 3 : Math.max(1, Math.round(width / 3));
    for (let index = 0; index <= panes; index++) {
      const x = isScreen && index % panes ? (index - 1.5) * 0.56 * width : (index / panes - 0.5) * (width - post);
      piece(x, post, sill, lintel, isScreen ? trim(PAINT.dark) : this.paint);
    }
  }

  /** Lamps under a ceiling, and two lines of guide lights along a floor. */
  private addLamps({ pose, size: [width, height, depth] }: Slab): void {
    const along = width > depth ? toParent(pose, at(ZERO, [0, 90, 0])) : pose;
    const [across, span] = [Math.min(width, depth), Math.max(width, depth)];
    const up = rotate(pose.orientation, [0, 1, 0]);
    const isCeiling = this.holds(subtract(pose.position, scale(up, height / 2 + 1)));
    const count = Math.min(Math.round(span / (isCeiling ? 3.3 : 1.25)), 40);
    for (let index = 0; index < count; index++) {
      for (const side of [-1, 1]) {
        const z = ((index + 0.5) / count - 0.5) * span;
        if (isCeiling)
          this.parts.box(along, [across / 28, 0.06, (0.65 * span) / count], PAINT.lamp, [
            (side * across) / 5,
            -height / 2,
            z,
          ]);
        else this.parts.box(along, [0.05, 0.012, 0.5], PAINT.guide, [side * 1.25, height / 2, z]);
      }
    }
  }

  private addSeat({ position = ZERO, yaw_deg = 0, pilot }: Seat): void {
    const pose = at(position, [0, yaw_deg, 0]);
    this.parts
      .box(pose, [0.3, 0.34, 0.3], PAINT.fitting, [0, 0.17, 0.05])
      .box(pose, [0.58, 0.12, 0.56], PAINT.cushion, [0, 0.38, 0])
      .box(pose, [0.54, 0.68, 0.08], PAINT.cushion, [0, 0.76, 0.29])
      .box(pose, [0.6, 0.76, 0.05], PAINT.fitting, [0, 0.72, 0.35])
      .box(pose, [0.3, 0.2, 0.09], PAINT.cushion, [0, 1.22, 0.33]);
    for (const side of [-1, 1]) this.parts.box(pose, [0.07, 0.06, 0.5], PAINT.fitting, [side * 0.33, 0.62, 0.08]);
    if (!pilot) return;
    const desk = toParent(pose, at([0, 0.62, -1.35], [28, 0, 0]));
    this.parts
      .box(pose, [2.2, 0.55, 0.4], PAINT.fitting, [0, 0.275, -1.45])
      .box(desk, [2.4, 0.07, 0.55], PAINT.fitting);
    for (const x of [-0.75, 0, 0.75]) {
      this.parts.box(desk, [0.62, 0.01, 0.38], { colour: '#0b2530', glows: true }, [x, 0.036, 0]);
      for (const row of [0, 1, 2]) {
        const wide = 0.2 + 0.09 * ((row + 4 * (x + 0.75)) % 4);
        this.parts.box(desk, [wide, 0.01, 0.02], PAINT.guide, [x - 0.25 + wide / 2, 0.04, 0.1 * row - 0.1]);
      }
    }
  }
}
