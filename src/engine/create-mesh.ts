import type { Units } from '../data/cloud';
import { InputError } from '../data/errors';
import { getVertexCloud } from '../data/mesh';
import { buildMesh } from '../formats/meshes/build';
import { type Mesh, toRgb, validateUnits } from './scans';

export interface MeshArrays {
  /** x, y, z for each vertex. Triangles that are not finite are left out. */
  positions: ArrayLike<number>;
  /** Three vertices for each triangle. */
  indices: ArrayLike<number>;
  /** Red, green and blue bytes for each vertex. A fourth byte is ignored. */
  colors?: Uint8Array | Uint8ClampedArray;
  units?: Units;
}

/** Makes a mesh of a copy of the arrays. */
export function createMesh({ positions, indices, colors, units }: MeshArrays): Mesh {
  if (!Number.isInteger(positions?.length / 3) || typeof positions[0] === 'object')
    throw new InputError('positions must be one flat array of x, y, z for each vertex');
  if (!Number.isInteger(indices?.length / 3) || !Array.prototype.every.call(indices, Number.isInteger))
    throw new InputError('indices must be one flat array of three integers for each triangle');
  const mesh = buildMesh({
    coordinates: new Float64Array(positions),
    vertexIndices: new Uint32Array(indices),
    colors: colors && toRgb(colors, positions.length / 3, 'vertices'),
  });
  return { ...getVertexCloud(mesh), mesh, units: validateUnits(units) };
}
