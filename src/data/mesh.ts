import { type Cloud, convertToMetres, createVec3, summariseCloud, UNITS, type Units, type Vec3 } from './cloud';
import { sum } from './lists';

/** Finite triangles. A vertex lies at `origin + position`, so that a distant mesh keeps its precision in float32. */
export interface Mesh {
  /** x, y, z for each vertex. Every vertex belongs to a triangle. */
  positions: Float32Array;
  /** The centre of the bounding box, in the mesh's own coordinates. */
  origin: Vec3;
  /** Three vertices for each triangle, counter-clockwise from outside if the file follows the convention. */
  indices: Uint32Array;
  /** Red, green and blue bytes for each vertex. */
  colors: Uint8Array | null;
  /** u, v for each of `indices`. 0, 0 is a texture's top left corner, and textures repeat. */
  uvs: Float32Array | null;
  /** Empty, or one for each consecutive range of triangles. */
  materials: Material[];
}

/** A point's colour is the product of `color`, the texture and the vertex colours. */
export interface Material {
  triangleCount: number;
  /** Red, green and blue factors from 0 to 1. */
  color: Vec3;
  /** The bytes of a PNG or JPEG file. */
  texture: Uint8Array | null;
}

/** How a gallery holds a mesh: in metres, with samples of its surface for everything that needs points. */
export interface MeshCloud extends Cloud {
  /** It has the cloud's `origin`. */
  mesh: Mesh;
}

/** The mesh that a source samples, if any. */
export function getMesh(source: { kind: string } | MeshCloud): Mesh | undefined {
  return 'mesh' in source ? source.mesh : undefined;
}

export function countTriangles({ indices }: Pick<Mesh, 'indices'>): number {
  return indices.length / 3;
}

export function scaleMesh(mesh: Mesh, scale: number): Mesh {
  if (scale === 1) return mesh;
  const positions = mesh.positions.map((value) => value * scale);
  return { ...mesh, positions, origin: createVec3((axis) => mesh.origin[axis] * scale) };
}

export function removeMeshColor(mesh: Mesh): Mesh {
  return { ...mesh, colors: null, uvs: null, materials: [] };
}

/** The vertices as a cloud that shares the mesh's arrays. */
export function getVertexCloud({ positions, colors, origin }: Mesh): Cloud {
  return { kind: 'cloud', positions, colors, origin, viewpoint: createVec3((axis) => -origin[axis]) };
}

/** The edge lengths of the bounding box. */
export function computeExtent(mesh: Mesh): Vec3 {
  const { min, max } = summariseCloud({ ...getVertexCloud(mesh), colors: null, origin: [0, 0, 0] });
  return createVec3((axis) => max[axis] - min[axis]);
}

export function summariseMesh(mesh: Mesh): { triangles: number; extent: Vec3; area: number; hasColor: boolean } {
  const area = sum(computeTriangleAreas(mesh).areas);
  const hasColor = mesh.colors !== null || mesh.materials.length > 0;
  return { triangles: countTriangles(mesh), extent: computeExtent(mesh), area, hasColor };
}

/** Each triangle's area, and its normal times that area. */
export function computeTriangleAreas({ positions, indices }: Mesh): { areaVectors: Float32Array; areas: Float32Array } {
  const areaVectors = new Float32Array(indices.length);
  const areas = new Float32Array(indices.length / 3);
  for (let i = 0; i < indices.length; i += 3) {
    const a = 3 * indices[i];
    const b = 3 * indices[i + 1];
    const c = 3 * indices[i + 2];
    let squaredArea = 0;
    for (let axis = 0; axis < 3; axis++) {
      const p = (axis + 1) % 3;
      const q = (axis + 2) % 3;
      areaVectors[i + axis] =
        0.5 * (positions[b + p] - positions[a + p]) * (positions[c + q] - positions[a + q]) -
        0.5 * (positions[b + q] - positions[a + q]) * (positions[c + p] - positions[a + p]);
      squaredArea += areaVectors[i + axis] * areaVectors[i + axis];
    }
    areas[i / 3] = Math.sqrt(squaredArea);
  }
  return { areaVectors, areas };
}

/** Scales a cloud, and its mesh if it has one. */
export function convertGeometryToMetres(cloud: Cloud | MeshCloud, units: Units): Cloud | MeshCloud {
  const mesh = getMesh(cloud);
  return { ...convertToMetres(cloud, units), ...(mesh && { mesh: scaleMesh(mesh, UNITS[units]) }) };
}
