// The geometry of each kind of collider.
import type { Collider, Vec3 } from 'epicycle-client';
import { BoxGeometry, BufferGeometry, Float32BufferAttribute, Vector3 } from 'three';
import { ConvexGeometry } from 'three/addons/geometries/ConvexGeometry.js';

export const convexHull = (points: Vec3[]): BufferGeometry =>
  new ConvexGeometry(points.map((point) => new Vector3(...point)));

/** Every triangle followed by its back, so that each side can be lit and painted for itself. */
export function twoSided(shape: BufferGeometry): BufferGeometry {
  const count = shape.index?.count ?? shape.getAttribute('position').count;
  const order = [0, 1, 2, 0, 2, 1];
  const indices = Array.from({ length: 2 * count }, (_, i) => {
    const corner = 3 * Math.floor(i / 6) + (order[i % 6] ?? 0);
    return shape.index?.getX(corner) ?? corner;
  });
  const both = shape.clone().setIndex(indices).toNonIndexed();
  if (!both.hasAttribute('normal')) return both;
  const normals = both.getAttribute('normal');
  for (let i = 0; i < normals.count; i++)
    if (i % 6 >= 3) normals.setXYZ(i, -normals.getX(i), -normals.getY(i), -normals.getZ(i));
  return both;
}

/** In the collider's own axes, with flat faces. */
export function solidOf({ size, points, vertices = [], triangles = [] }: Collider): BufferGeometry {
  if (size) return new BoxGeometry(...size);
  if (points) return convexHull(points);
  const mesh = twoSided(
    new BufferGeometry()
      .setAttribute('position', new Float32BufferAttribute(vertices.flat(), 3))
      .setIndex(triangles.flat()),
  );
  mesh.computeVertexNormals();
  return mesh;
}
