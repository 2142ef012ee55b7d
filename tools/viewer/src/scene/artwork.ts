// A class's `model`: a glTF file from the server's assets, redone in the viewer's own light.
import { ORIGIN, poseOf, toMatrix } from 'epicycle-client';
import type { ClassRecord, Placed, Vec3 } from 'epicycle-client';
import { DoubleSide, Matrix4, Mesh } from 'three';
import type { BufferGeometry, MeshStandardMaterial, Object3D, ShaderMaterial, Texture } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { PAINT } from './cabin.js';
import { Parts, partsMaterial } from './parts.js';
import type { Finish } from './parts.js';
import { twoSided } from './solids.js';

/** Redoing more would hold the page up for too long. */
const MAX_TRIANGLES = 500000;

// The names that `epicycle import` reads.
const SUFFIX = /[-_$](col|colonly|convcol|convcolonly|nocol|sphere)$/i;
const UNSEEN_PREFIX = /^(UBX|UCX|USP|UCP)_/;
const UNSEEN_SUFFIX = /[-_$](colonly|convcolonly|navmesh|occonly)(\.\d+)?$/i;
const IGNORED_SUFFIX = /[-_$]noimp(\.\d+)?$/i;
const MARKER = /^(PART|DOOR|OPEN|STOP|ZONE|VOLUME)(?:_(.*)|(?=\.\d+$)|$)/;
const UNSEEN_ROLES = ['stop', 'zone', 'volume', 'ignored'];

export type Materials = Record<'outside' | 'aboard', ShaderMaterial>;

/** One mesh of a model, in the class's axes, with every part at its first stop. */
export interface Piece {
  geometry: BufferGeometry;
  /** Only a textured piece has its own. */
  materials?: Materials;
  /** The `ownerOf` the part or the door that it belongs to, if any. */
  owner?: string;
}

/** `door` is a door when closed, and `open` the same when open. */
export const ownerOf = (role: 'part' | 'door' | 'open', name: string): string => `${role}/${name}`;

/** How the viewer would paint a face, by its centre and its normal. A model's own material replaces only the colour. */
type Painter = (centre: Vec3, normal: Vec3) => Finish;
type Surface = Mesh<BufferGeometry, MeshStandardMaterial>;

export const hasArtwork = ({ model }: ClassRecord): boolean => /\.(glb|gltf)$/i.test(model ?? '');

export async function loadArtwork(kind: ClassRecord, plain: Painter): Promise<Piece[]> {
  const path = (kind.model ?? '').split('/').map(encodeURIComponent).join('/');
  const { scene, parser } = await new GLTFLoader().loadAsync(`/assets/${path}`);
  scene.applyMatrix4(transformOf(kind));
  scene.updateMatrixWorld(true);
  const surfaces = surfacesIn(scene);
  const corners = surfaces.reduce(
    (sum, { surface: { geometry } }) => sum + (geometry.index ?? geometry.getAttribute('position')).count,
    0,
  );
  if (corners > 3 * MAX_TRIANGLES)
    throw new Error(`it has ${corners / 3} triangles, and the limit is ${MAX_TRIANGLES}`);
  const textured = new Map<Texture, Materials>();
  return surfaces.map(({ surface, owner }) => {
    const { map } = surface.material;
    if (map && !textured.has(map))
      textured.set(map, { outside: partsMaterial(false, map), aboard: partsMaterial(true, map) });
    const isPainted = parser.associations.get(surface.material)?.materials !== undefined;
    const own = isPainted ? finishOf(surface.material) : owner && PAINT.moving;
    const paint: Painter = own ? (centre, normal) => ({ ...own, isIndoors: plain(centre, normal).isIndoors }) : plain;
    return { geometry: repaint(surface, paint), materials: map ? textured.get(map) : undefined, owner };
  });
}

/** What the importer did to the model, if its options scaled, turned or moved it. */
function transformOf({ data }: ClassRecord): Matrix4 {
  const { scale = 1, ...placed } =
    (data as { model_transform?: Placed & { scale?: number } } | undefined)?.model_transform ?? {};
  return new Matrix4().fromArray(toMatrix(poseOf(placed))).multiply(new Matrix4().makeScale(scale, scale, scale));
}

/** The loader strips dots from a node's `name`, and keeps the original. */
const nameOf = (node: Object3D): string => String(node.userData.name ?? '');

/** From the node's `epicycle` property, or else from its name. */
function markerOf(node: Object3D): { role?: string; name?: string } {
  const property: unknown = node.userData.epicycle;
  const given = (typeof property === 'string' ? JSON.parse(property) : property) as
    ReturnType<typeof markerOf> | undefined;
  const [, stem = '', copy] = /^(.*?)(?:\.(\d+))?$/s.exec(nameOf(node)) ?? [];
  const [, word, rest] = MARKER.exec(stem.replace(SUFFIX, '')) ?? [];
  const name = rest ?? word?.toLowerCase() ?? stem.replace(SUFFIX, '');
  return { role: given?.role ?? word?.toLowerCase(), name: given?.name ?? (copy ? `${name}_${copy}` : name) };
}

function surfacesIn(node: Object3D, outer?: string): { surface: Surface; owner?: string }[] {
  const { role, name = '' } = markerOf(node);
  const label = nameOf(node);
  if (UNSEEN_ROLES.includes(role ?? '') || IGNORED_SUFFIX.test(label)) return [];
  const owner = role === 'part' || role === 'door' || role === 'open' ? ownerOf(role, name) : outer;
  const isSeen = !UNSEEN_PREFIX.test(label) && !UNSEEN_SUFFIX.test(label);
  // A mesh of several materials is loaded as a group of meshes that are no nodes, and have no such name.
  const inner = node.children
    .filter((child) => isSeen || nameOf(child) !== '')
    .flatMap((child) => surfacesIn(child, owner));
  return isSeen && node instanceof Mesh ? [{ surface: node as Surface, owner }, ...inner] : inner;
}

function finishOf({ color, emissive, emissiveMap, userData }: MeshStandardMaterial): Finish {
  // An unlit material has no `emissive`.
  const glows = !emissiveMap && (emissive?.getHex() ?? 0) !== 0;
  return {
    colour: `#${(glows ? emissive : color).getHexString()}`,
    glows,
    plates: Number(userData.plates) || undefined,
  };
}

function repaint({ geometry, material, matrixWorld }: Surface, paint: Painter): BufferGeometry {
  const placed = geometry.clone().applyMatrix4(matrixWorld);
  // A mirrored node's triangles wind the other way.
  if (matrixWorld.determinant() < 0) {
    const { count } = placed.getAttribute('position');
    placed.setIndex(Array.from(placed.index?.array ?? Array(count).keys()).reverse());
  }
  const shape = material.side === DoubleSide ? twoSided(placed) : placed.index ? placed.toNonIndexed() : placed;
  if (!shape.hasAttribute('normal')) shape.computeVertexNormals();
  const painted = new Parts().add(ORIGIN, shape, paint, 3).geometry();
  if (shape.hasAttribute('uv')) painted.setAttribute('uv', shape.getAttribute('uv'));
  if (shape.hasAttribute('color')) {
    const [tints, own] = [painted.getAttribute('tint'), shape.getAttribute('color')];
    for (let i = 0; i < tints.count; i++)
      tints.setXYZ(i, tints.getX(i) * own.getX(i), tints.getY(i) * own.getY(i), tints.getZ(i) * own.getZ(i));
  }
  return painted;
}
