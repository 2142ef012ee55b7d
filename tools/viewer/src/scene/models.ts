// The model of each kind of entity, and how it moves.
import { length, ORIGIN, partPose, toMatrix } from 'epicycle-client';
import type { Box, ClassRecord, EntityFacts, EntityState, Moment, Vec3 } from 'epicycle-client';
import { CapsuleGeometry, Color, Group, Matrix4, Mesh, SphereGeometry } from 'three';
import type { BufferGeometry } from 'three';
import { shade } from '../format.js';
import { addAirframe, nozzlesOf, shadowsOf } from './airframe.js';
import { hasArtwork, loadArtwork, ownerOf } from './artwork.js';
import type { Piece } from './artwork.js';
import { Cabin, PAINT } from './cabin.js';
import { givenNozzles, guessedNozzles, jetpackNozzles } from './exhaust.js';
import type { Nozzle } from './exhaust.js';
import { at, Parts } from './parts.js';
import { convexHull } from './solids.js';

export interface Model {
  root: Group;
  shadows: Box[];
  /** It is made from its class's `model`. */
  isLoaded?: boolean;
  nozzles?: Nozzle[];
  animate?(entity: EntityState, moment: Moment): void;
}

const SUIT = { colour: '#e4e4e0' };
const SUIT_COLOURS = 12;

function meshOf({ geometry, materials }: Piece): Mesh {
  return Object.assign(new Mesh(geometry), { userData: { materials } });
}

function groupOf(meshes: Mesh[]): Group {
  const group = new Group();
  for (const mesh of meshes) group.add(mesh);
  return group;
}

export class Workshop {
  /** Entities of one class share their geometry. */
  private readonly geometries = new Map<string, BufferGeometry>();
  /** By class. There are no pieces until the file has come, nor ever if it cannot be drawn. */
  private readonly artworks = new Map<string, { pieces?: Piece[] }>();

  /** Whether a class is drawn from its `model` by now. The first call starts to fetch that. */
  isLoaded(kind: ClassRecord): boolean {
    return this.piecesOf(kind) !== undefined;
  }

  build(kind: ClassRecord, facts: EntityFacts): Model {
    const pieces = this.piecesOf(kind);
    if (kind.kind === undefined || kind.kind === 'hull' || kind.kind === 'structure') return this.hull(kind, pieces);
    if (pieces) return { root: groupOf(pieces.map(meshOf)), shadows: [{ size: kind.size }], isLoaded: true };
    return kind.kind === 'prop'
      ? this.prop(kind)
      : this.character(kind, Math.floor(SUIT_COLOURS * shade(facts.owner ?? facts.id)));
  }

  private piecesOf(kind: ClassRecord): Piece[] | undefined {
    if (!this.artworks.has(kind.name) && hasArtwork(kind)) {
      const artwork: { pieces?: Piece[] } = {};
      const cabin = kind.interior && new Cabin(new Parts(), kind, kind.interior);
      this.artworks.set(kind.name, artwork);
      loadArtwork(kind, cabin?.paint ?? (() => PAINT.skin)).then(
        (pieces) => (artwork.pieces = pieces),
        (error) => console.warn(`${kind.name} is drawn from its colliders, since ${kind.model} failed: ${error}`),
      );
    }
    return this.artworks.get(kind.name)?.pieces;
  }

  private mesh(key: string, build: (parts: Parts) => void): Mesh {
    if (!this.geometries.has(key)) {
      const parts = new Parts();
      build(parts);
      this.geometries.set(key, parts.geometry());
    }
    return new Mesh(this.geometries.get(key));
  }

  private hull(hull: ClassRecord, pieces?: Piece[]): Model {
    const { name, interior } = hull;
    const unclaimed = new Set(pieces);
    /** The model's meshes for a door or a part, if it has any. */
    const claim = (owner: string): Group | undefined => {
      const own = [...unclaimed].filter((piece) => piece.owner === owner);
      for (const piece of own) unclaimed.delete(piece);
      return own.length > 0 ? groupOf(own.map(meshOf)) : undefined;
    };
    const inCabin = (key: string, build: (cabin: Cabin) => void) =>
      this.mesh(`${name}/${key}`, (parts) => interior && build(new Cabin(parts, hull, interior)));
    const leaves = (interior?.doors ?? []).flatMap((door) =>
      (['door', 'open'] as const).flatMap((role) => {
        const [owner, box] = [ownerOf(role, door.name), role === 'open' ? door.open : door.closed];
        const mesh = box && (claim(owner) ?? inCabin(owner, (cabin) => cabin.addDoor(box)));
        return mesh ? [{ mesh, door: door.name, isOpen: role === 'open' }] : [];
      }),
    );
    const movers = (interior?.parts ?? []).map((part) => {
      const owner = ownerOf('part', part.name);
      // A model has the part at its first stop, so that pose is taken out of it.
      const modelled = claim(owner);
      modelled?.applyMatrix4(new Matrix4().fromArray(toMatrix(partPose(part, {}, 0))).invert());
      const group = new Group().add(modelled ?? inCabin(owner, (cabin) => cabin.addPart(part)));
      group.matrixAutoUpdate = false;
      return { group, part };
    });
    const body = pieces
      ? groupOf([...unclaimed].map(meshOf))
      : this.mesh(`${name}/body`, (parts) => {
          addAirframe(parts, hull);
          if (interior) new Cabin(parts, hull, interior).furnish();
        });
    return {
      root: new Group().add(body, ...leaves.map(({ mesh }) => mesh), ...movers.map(({ group }) => group)),
      isLoaded: pieces !== undefined,
      shadows: shadowsOf(hull),
      nozzles: givenNozzles(hull) ?? (pieces ? guessedNozzles(hull) : nozzlesOf(hull)),
      animate: ({ facts }, { tick }) => {
        for (const { group, part } of movers) group.matrix.fromArray(toMatrix(partPose(part, facts, tick)));
        for (const { mesh, door, isOpen } of leaves)
          mesh.visible = isOpen === (facts.open_doors?.includes(door) ?? false);
      },
    };
  }

  private prop({ name, size, points, shape = 'box' }: ClassRecord): Model {
    const [x, y, z] = size;
    const paint = { colour: '#d39a2c' };
    const mesh = this.mesh(`${name}/body`, (parts) => {
      if (points) parts.add(ORIGIN, convexHull(points), paint);
      else if (shape === 'sphere') parts.add(ORIGIN, new SphereGeometry(x / 2, 24, 16), paint);
      else if (shape === 'capsule') parts.add(ORIGIN, new CapsuleGeometry(x / 2, Math.max(y - x, 0), 8, 20), paint);
      else {
        parts
          .box(ORIGIN, [0.96 * x, 0.96 * y, 0.96 * z], paint)
          .box(ORIGIN, [0.98 * x, 0.05 * y, 0.98 * z], PAINT.dark, [0, 0.25 * y, 0]);
        for (const side of [-1, 1]) parts.box(ORIGIN, [0.1 * x, y, z], PAINT.dark, [0.3 * side * x, 0, 0]);
      }
    });
    return { root: new Group().add(mesh), shadows: [{ size }] };
  }

  /** Drawn 1.8 m tall, and then scaled to its class. */
  private character(kind: ClassRecord, colour: number): Model {
    const { size } = kind;
    const accent = { colour: `#${new Color().setHSL(colour / SUIT_COLOURS, 0.75, 0.3).getHexString()}` };
    const trunk = this.mesh(`/trunk/${colour}`, (parts) =>
      parts
        .add(at([0, 0.2, 0]), new CapsuleGeometry(0.2, 0.3, 6, 16).scale(1.1, 1, 0.8), SUIT)
        .add(at([0, 0.7, 0]), new SphereGeometry(0.18, 20, 14), SUIT)
        .add(at([0, 0.7, -0.06]), new SphereGeometry(0.145, 20, 14).scale(1, 0.8, 1), { colour: '#4a3410' })
        .box(at([0, 0.27, 0.21]), [0.36, 0.5, 0.18], accent)
        .box(at([0, 0.3, -0.16]), [0.22, 0.15, 0.06], accent)
        .box(at([0, 0, 0]), [0.42, 0.06, 0.32], PAINT.dark),
    );
    const limb = (name: string, radius: number, long: number, end: Vec3, joint: Vec3) => {
      const mesh = this.mesh(`/${name}/${colour}`, (parts) =>
        parts
          .add(at([0, -long / 2, 0]), new CapsuleGeometry(radius, long - radius, 4, 12), SUIT)
          .add(at([0, -0.3 * long, 0]), new CapsuleGeometry(radius + 0.006, 0.02, 4, 12), accent)
          .box(at([0, -long, (end[0] - end[2]) / 2]), end, PAINT.dark),
      );
      mesh.position.set(...joint);
      return mesh;
    };
    const legs = [-1, 1].map((side) => limb('leg', 0.1, 0.76, [0.19, 0.12, 0.29], [0.115 * side, -0.08, 0]));
    const arms = [-1, 1].map((side) => limb('arm', 0.07, 0.56, [0.11, 0.13, 0.11], [0.28 * side, 0.44, 0]));
    const figure = new Group().add(trunk, ...legs, ...arms);
    figure.scale.setScalar(size[1] / 1.8);
    const animate = ({ motion, pose, facts }: EntityState, { time: seconds }: Moment) => {
      const isSeated = motion === 'seated';
      const swing = motion === 'moving' ? Math.min(0.3 * length(pose.velocity), 0.7) * Math.sin(8 * seconds) : 0;
      figure.position.y = isSeated ? -0.18 * size[1] : 0;
      legs.forEach((leg, side) => (leg.rotation.x = isSeated ? 1.05 : side ? swing : -swing));
      arms.forEach(
        (arm, side) => (arm.rotation.x = isSeated || facts.character?.carrying ? 0.9 : side ? -swing : swing),
      );
    };
    return {
      root: new Group().add(figure),
      shadows: [{ size: [0.8 * size[0], size[1], 0.6 * size[2]] }],
      nozzles: jetpackNozzles(kind),
      animate,
    };
  }
}
