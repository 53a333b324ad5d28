import { pickTriples } from '../../data/cloud';
import { InputError } from '../../data/errors';
import { assertWithinLimit, MAX_POINTS, MAX_TRIANGLES } from '../../data/limits';
import {
  type Column,
  interleaveColumns,
  readColors,
  readCoordinates,
  requirePoints,
  USED_FIELDS,
} from '../clouds/columns';
import { createElementReader } from '../clouds/ply';
import { type PlyHeader, parsePlyHeader } from '../clouds/ply-header';
import type { Appearance, Polygons } from './build';
import { NumberList } from './number-list';
import type { SideFiles } from './side-files';

const UV_FIELDS = [
  ['texture_u', 'texture_v'],
  ['s', 't'],
  ['u', 'v'],
];

export function hasPlyFaces({ elements }: PlyHeader): boolean {
  return elements.some(
    ({ name, count, properties }) =>
      name === 'face' && count > 0 && properties.some((property) => /^vertex_ind(ex|ices) list$/.test(property.name)),
  );
}

/** The files that the header's comments name, in the order of a face's `texnumber`. */
export function listPlyTextures(bytes: Uint8Array, { length }: PlyHeader): string[] {
  const lines = new TextDecoder().decode(bytes.subarray(0, length)).split(/[\r\n]+/);
  return lines.flatMap((line) => /^comment\s+TextureFile\s+(\S.*)/i.exec(line.trim())?.[1] ?? []);
}

/** Colour comes from the textures, or else from the vertices, or else from the faces. */
export async function parsePlyMesh(bytes: Uint8Array, sideFiles: SideFiles): Promise<Polygons> {
  const header = parsePlyHeader(bytes);
  const [vertex, face] = ['vertex', 'face'].map((name) => header.elements.find((element) => element.name === name));
  if (!vertex || !face) throw new InputError('has no vertex and face elements, so it is no mesh');
  assertWithinLimit(MAX_POINTS, vertex.count, 'vertices');
  assertWithinLimit(MAX_TRIANGLES, face.count, 'faces');
  requirePoints(vertex.properties, vertex.count);

  const readElement = createElementReader(bytes, header);
  const faces = { lengths: new NumberList(Int32Array), values: new NumberList(Int32Array) };
  const texcoord = { lengths: new NumberList(Int32Array), values: new NumberList(Float32Array) };
  let [vertexColumns, faceColumns]: Column[][] = [[], []];
  const last = header.elements.findLastIndex((element) => element === vertex || element === face);
  for (const element of header.elements.slice(0, last + 1)) {
    const lists = { vertex_indices: faces, vertex_index: faces, texcoord };
    if (element === vertex) vertexColumns = readElement(element, [...USED_FIELDS, ...UV_FIELDS.flat()]);
    else if (element === face) faceColumns = readElement(element, [...USED_FIELDS, 'texnumber'], lists);
    else readElement(element, []);
  }
  const polygons = {
    coordinates: readCoordinates(vertexColumns, vertex.count),
    vertexIndices: faces.values.toArray(),
    polygonSizes: faces.lengths.toArray(),
  };

  const materials = await Array.fromAsync(
    listPlyTextures(bytes, header),
    async (name): Promise<Appearance> => ({ color: [1, 1, 1], texture: await sideFiles.readTexture(name) }),
  );
  const uvs =
    materials.some(({ texture }) => texture) &&
    (texcoord.values.length > 0
      ? alignFaceUvs(texcoord.values.toArray(), texcoord.lengths.toArray(), polygons)
      : gatherVertexUvs(vertexColumns, vertex.count, polygons.vertexIndices));
  if (uvs) {
    for (let i = 1; i < uvs.length; i += 2) uvs[i] = 1 - uvs[i];
    const numbers = readColumn(faceColumns, 'texnumber', face.count);
    const materialIndices = numbers && Int32Array.from(numbers.map((number) => (materials[number] ? number : 0)));
    return { ...polygons, uvs, materials, materialIndices };
  }
  const colors = readColors(vertexColumns, vertex.count);
  const faceColors = !colors && readColors(faceColumns, face.count);
  return faceColors ? applyFaceColors(polygons, faceColors) : { ...polygons, colors };
}

type Faces = Pick<Polygons, 'coordinates'> & Record<'vertexIndices' | 'polygonSizes', Int32Array>;

function readColumn(columns: Column[], name: string, count: number): Float32Array | undefined {
  const column = columns.find((candidate) => candidate.name === name);
  return column && interleaveColumns([column], new Float32Array(count));
}

/** A face without a texture has an empty list. */
function alignFaceUvs(values: Float32Array, lengths: Int32Array, { polygonSizes, vertexIndices }: Faces): Float32Array {
  const uvs = new Float32Array(2 * vertexIndices.length);
  for (
    let face = 0, from = 0, to = 0;
    face < polygonSizes.length;
    from += lengths[face], to += 2 * polygonSizes[face++]
  )
    for (let i = 0; i < Math.min(lengths[face], 2 * polygonSizes[face]); i++) uvs[to + i] = values[from + i];
  return uvs;
}

function gatherVertexUvs(columns: Column[], vertexCount: number, vertexIndices: Int32Array): Float32Array | undefined {
  for (const names of UV_FIELDS) {
    const [us, vs] = names.map((name) => readColumn(columns, name, vertexCount));
    if (us && vs)
      return new Float32Array(2 * vertexIndices.length).map((_, i) => (i & 1 ? vs : us)[vertexIndices[i >> 1]]);
  }
}

/** Gives each corner a vertex of its own. */
function applyFaceColors({ coordinates, vertexIndices, polygonSizes }: Faces, faceColors: Uint8Array): Polygons {
  const cornerFaces = new Uint32Array(vertexIndices.length);
  for (let face = 0, start = 0; face < polygonSizes.length; start += polygonSizes[face++])
    cornerFaces.fill(face, start, start + polygonSizes[face]);
  const isValid = (vertex: number): boolean => vertex >= 0 && 3 * vertex < coordinates.length;
  return {
    coordinates: new Float64Array(3 * vertexIndices.length).map(
      (_, i) => coordinates[3 * vertexIndices[Math.floor(i / 3)] + (i % 3)],
    ),
    colors: pickTriples(faceColors, cornerFaces),
    vertexIndices: vertexIndices.map((vertex, corner) => (isValid(vertex) ? corner : -1)),
    polygonSizes,
  };
}
