import { type Cloud, createCloud, type Units } from '../../data/cloud';
import { catchInputError, InputError, type Notice } from '../../data/errors';
import { getVertexCloud, type Mesh } from '../../data/mesh';
import type { CloudFile } from '../clouds/columns';
import { parseCloud } from '../clouds/parse';
import { stripByteOrderMark } from '../clouds/xyz';
import { parseFile, type ReadFile } from '../datasets/read';
import { buildMesh, type Polygons } from './build';
import { detectMeshFormat, type MeshFormat } from './format';
import { parseObj } from './obj';
import { parsePlyMesh } from './ply';
import { isSensorExport } from './sensor-export';
import { SideFiles } from './side-files';
import { parseAsciiStl, parseBinaryStl } from './stl';

/** A mesh in its file's own units. */
export interface MeshFile {
  mesh: Mesh;
  /** The units that the format prescribes, which some exporters ignore. */
  nominalUnits?: Units;
  /** They name the side files or faces that could not be used. */
  notices: Notice[];
}

/** What to make of a file with faces. `auto` takes the mesh, unless it is a sensor's export. */
export type FaceHandling = 'mesh' | 'vertices' | 'auto';

const PARSERS: Record<MeshFormat, (bytes: Uint8Array, sideFiles: SideFiles) => Polygons | Promise<Polygons>> = {
  ply: parsePlyMesh,
  'binary-stl': parseBinaryStl,
  'ascii-stl': (bytes) => parseAsciiStl(stripByteOrderMark(bytes)),
  obj: (bytes, sideFiles) => parseObj(stripByteOrderMark(bytes), sideFiles),
  gltf: async (bytes, sideFiles) => (await import('./gltf')).parseGltf(bytes, sideFiles),
};

/** Reads any cloud or mesh file. With a mesh, `cloud` holds its vertices. */
export function readGeometryFile(
  path: string,
  read: ReadFile,
  faces: FaceHandling,
): Promise<CloudFile & Partial<MeshFile>> {
  return parseFile(path, read, async (bytes) => {
    const format = detectMeshFormat(bytes, path);
    if (!format || (format === 'ply' && faces === 'vertices')) return parseCloud(bytes);
    const sideFiles = new SideFiles(path, read);
    const polygons = await PARSERS[format](bytes, sideFiles);
    const mesh = hasFiniteFace(polygons) ? catchInputError(() => buildMesh(polygons)) : undefined;
    if (mesh instanceof InputError) {
      // A tool that filters a PLY file's vertices may leave its faces as they were.
      if (format !== 'ply' || mesh.diagnostic.code === 'limit-exceeded') throw mesh;
      const detail = `${mesh.diagnostic.detail}, so it is a point cloud and not a mesh`;
      return { ...parseCloud(bytes), notices: [{ code: 'invalid-faces', path, detail }] };
    }
    // A PLY file is a cloud too, which includes the vertices that no face uses.
    const vertices =
      format === 'ply'
        ? parseCloud(bytes)
        : createVertexFile(mesh ? getVertexCloud(mesh) : createCloud(polygons.coordinates, polygons.colors));
    // PLY is what sensors' tools write in any frame of reference.
    if (!mesh || faces === 'vertices' || (faces === 'auto' && isSensorExport(mesh, { mayBeMoved: format === 'ply' })))
      return vertices;
    return { ...vertices, mesh, nominalUnits: format === 'gltf' ? 'm' : undefined, notices: sideFiles.notices };
  });
}

/** A vertex index that is out of range counts, so that `buildMesh` reports it. */
function hasFiniteFace({ coordinates, vertexIndices, polygonSizes }: Polygons): boolean {
  const isFiniteVertex = (vertex: number): boolean =>
    coordinates.subarray(3 * vertex, 3 * vertex + 3).every(Number.isFinite);
  for (let start = 0, polygon = 0, size = 0; start < vertexIndices.length; start += size, polygon++) {
    size = polygonSizes?.[polygon] ?? 3;
    if (size >= 3 && vertexIndices.subarray(start, start + size).every(isFiniteVertex)) return true;
  }
  return false;
}

function createVertexFile(cloud: Cloud): CloudFile {
  if (cloud.positions.length === 0) throw new InputError('holds no triangles and no points');
  return { cloud, width: cloud.positions.length / 3, height: 1 };
}

export async function readMeshFile(path: string, read: ReadFile): Promise<MeshFile> {
  const { mesh, nominalUnits, notices = [] } = await readGeometryFile(path, read, 'mesh');
  if (!mesh)
    throw new InputError(notices[0]?.detail ?? 'has no faces, so it is a point cloud and not a mesh', { path });
  return { mesh, nominalUnits, notices };
}
