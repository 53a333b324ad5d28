import { createVec3, pickTriples } from '../../data/cloud';
import { InputError } from '../../data/errors';
import { assertWithinLimit, MAX_TEXTURE_BYTES, MAX_TRIANGLES } from '../../data/limits';
import { computeOffsets, findIndices, sum } from '../../data/lists';
import type { Material, Mesh } from '../../data/mesh';
import { countPolygonTriangles, triangulatePolygons } from './triangulate';

const MAX_COORDINATE = 1e30;

export type Appearance = Omit<Material, 'triangleCount'>;

/** A mesh as a file lists it. */
export interface Polygons {
  /** Absolute x, y, z for each vertex. */
  coordinates: Float32Array | Float64Array;
  colors?: Uint8Array | null;
  /** The vertex of each corner. */
  vertexIndices: Int32Array | Uint32Array;
  /** Each polygon's corner count. Defaults to 3. */
  polygonSizes?: Int32Array;
  /** u, v for each corner, as in `Mesh`. */
  uvs?: Float32Array | null;
  materials?: Appearance[];
  /** Each polygon's index into `materials`. Defaults to 0. */
  materialIndices?: Int32Array;
  /** The materials have textures of some kind, so they are no exporter's default. */
  hasTextures?: boolean;
}

/** Triangulates polygons and groups them by material. Omits triangles that are not finite, and unused vertices. */
export function buildMesh(polygons: Polygons): Mesh {
  const { coordinates, colors, vertexIndices, uvs } = polygons;
  const { materials, materialIndices } = mergeEqualMaterials(polygons);
  const { polygonSizes = new Int32Array(vertexIndices.length / 3).fill(3) } = polygons;
  assertWithinLimit(MAX_TRIANGLES, countPolygonTriangles(polygonSizes), 'triangles');
  assertWithinLimit(MAX_TEXTURE_BYTES, sum(materials.map(({ texture }) => texture?.length ?? 0)), 'bytes of textures');
  const vertexCount = coordinates.length / 3;
  for (const index of vertexIndices)
    if (index < 0 || index >= vertexCount)
      throw new InputError(`has a face with a vertex index outside its ${vertexCount} vertices`);
  const corners = triangulatePolygons(coordinates, vertexIndices, polygonSizes);

  const isFiniteCorner = (corner: number): boolean => {
    const i = 3 * vertexIndices[corners[corner]];
    return Math.abs(coordinates[i]) + Math.abs(coordinates[i + 1]) + Math.abs(coordinates[i + 2]) < MAX_COORDINATE;
  };
  const triangleMaterials = new Int32Array(corners.length / 3).fill(-1);
  const triangleCounts = new Array<number>(Math.max(1, materials.length)).fill(0);
  for (let polygon = 0, t = 0; polygon < polygonSizes.length; polygon++) {
    for (let i = 2; i < polygonSizes[polygon]; i++, t++) {
      if (!(isFiniteCorner(3 * t) && isFiniteCorner(3 * t + 1) && isFiniteCorner(3 * t + 2))) continue;
      triangleMaterials[t] = materialIndices?.[polygon] ?? 0;
      triangleCounts[triangleMaterials[t]]++;
    }
  }
  const offsets = computeOffsets(triangleCounts);
  const indices = new Uint32Array(3 * offsets[triangleCounts.length]);
  if (indices.length === 0) throw new InputError('holds no finite triangles');
  const sortedUvs = uvs && materials.some(({ texture }) => texture) ? new Float32Array(2 * indices.length) : null;
  for (let t = 0; t < triangleMaterials.length; t++) {
    if (triangleMaterials[t] < 0) continue;
    const first = 3 * offsets[triangleMaterials[t]]++;
    for (let k = 0; k < 3; k++) {
      const corner = corners[3 * t + k];
      indices[first + k] = vertexIndices[corner];
      for (let axis = 0; uvs && sortedUvs && axis < 2; axis++)
        if (Number.isFinite(uvs[2 * corner + axis])) sortedUvs[2 * (first + k) + axis] = uvs[2 * corner + axis];
    }
  }

  const vertices = compactVertices(indices, vertexCount);
  // Exporters give a plain mesh a grey material.
  const isPlain =
    !(sortedUvs || polygons.hasTextures) &&
    materials.every(({ color }) => color.every((value) => value === materials[0].color[0]));
  return {
    ...centreVertices(coordinates, vertices),
    indices,
    colors: colors ? pickTriples(colors, vertices) : null,
    uvs: sortedUvs,
    materials: (isPlain ? [] : materials)
      .map(({ color, texture }, i) => ({ triangleCount: triangleCounts[i], color, texture: sortedUvs && texture }))
      .filter(({ triangleCount }) => triangleCount > 0),
  };
}

/** Materials that share a texture would each store a copy of it. */
function mergeEqualMaterials({ materials = [], materialIndices }: Polygons): {
  materials: Appearance[];
  materialIndices?: Int32Array;
} {
  const textureIds = new Map<Uint8Array | null, number>();
  const distinct = new Map<string, { index: number; material: Appearance }>();
  const newIndices = materials.map((material) => {
    const key = `${textureIds.getOrInsert(material.texture, textureIds.size)} ${material.color}`;
    return distinct.getOrInsert(key, { index: distinct.size, material }).index;
  });
  return {
    materials: [...distinct.values()].map(({ material }) => material),
    materialIndices: materialIndices?.map((index) => newIndices[index] ?? 0),
  };
}

/** Renumbers `indices` in place, and returns the former index of each vertex that they use. */
function compactVertices(indices: Uint32Array, vertexCount: number): Uint32Array {
  const newIndices = new Uint32Array(vertexCount);
  for (const index of indices) newIndices[index] = 1;
  const vertices = findIndices(vertexCount, (vertex) => newIndices[vertex] > 0);
  for (let i = 0; i < vertices.length; i++) newIndices[vertices[i]] = i;
  for (let i = 0; i < indices.length; i++) indices[i] = newIndices[indices[i]];
  return vertices;
}

function centreVertices(coordinates: ArrayLike<number>, vertices: Uint32Array): Pick<Mesh, 'positions' | 'origin'> {
  const origin = createVec3((axis) => {
    let [min, max] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
    for (const vertex of vertices) {
      min = Math.min(min, coordinates[3 * vertex + axis]);
      max = Math.max(max, coordinates[3 * vertex + axis]);
    }
    return (min + max) / 2;
  });
  const positions = new Float32Array(3 * vertices.length);
  for (let i = 0; i < vertices.length; i++)
    for (let axis = 0; axis < 3; axis++) positions[3 * i + axis] = coordinates[3 * vertices[i] + axis] - origin[axis];
  return { positions, origin };
}
