import { Document, NodeIO } from '@gltf-transform/core';
import { KHRDracoMeshCompression } from '@gltf-transform/extensions';
import draco from 'draco3dgltf';
import { encode } from 'fast-png';
import { packByCount } from '../../src/data/lists';
import { BufferedFile } from '../../src/formats/blob-range';
import { readMeshFile } from '../../src/formats/meshes/read';
import { createFileTree, formatPlyHeader, formatVertexElement, joinBytes } from './files';

/** A mesh's own coordinates, scaled and then moved, and its faces, as lists of triples. */
export function listGeometry({ positions, origin, indices }, scale = 1, offset = [0, 0, 0]) {
  const coordinates = Array.from(positions, (value, i) => (value + origin[i % 3]) * scale + offset[i % 3]);
  return { vertices: packByCount(coordinates, 3), faces: packByCount([...indices], 3) };
}

export function encodeAsciiStl({ vertices, faces }) {
  const formatFacet = (face) =>
    `facet normal 0 0 0\n outer loop\n${face.map((i) => `  vertex ${vertices[i].join(' ')}\n`).join('')} endloop\nendfacet\n`;
  return `solid vertex test\n${faces.map(formatFacet).join('')}endsolid vertex test\n`;
}

export function encodeBinaryStl({ vertices, faces }, title = '') {
  const records = faces.flatMap((face) => [
    Float32Array.of(0, 0, 0, ...face.flatMap((i) => vertices[i])),
    new Uint8Array(2),
  ]);
  return joinBytes(title.padEnd(80), Uint32Array.of(faces.length), ...records);
}

export function encodeObj({ vertices, faces }) {
  return [
    ...vertices.map((vertex) => `v ${vertex.join(' ')}`),
    ...faces.map((face) => `f ${face.map((i) => i + 1).join(' ')}`),
  ].join('\n');
}

export function encodePly({ vertices, faces }, { colors, format = 'binary_little_endian' } = {}) {
  const header = formatPlyHeader(
    format,
    formatVertexElement(vertices.length, 'double'),
    ...(colors ? ['red', 'green', 'blue'].map((name) => `property uchar ${name}`) : []),
    `element face ${faces.length}\nproperty list uchar int vertex_indices`,
  );
  const rows = [
    ...vertices.map((vertex, i) => [Float64Array.from(vertex), Uint8Array.from(colors?.[i] ?? [])]),
    ...faces.map((face) => [Uint8Array.of(face.length), Int32Array.from(face)]),
  ];
  if (format === 'ascii') return header + rows.map((row) => `${row.flatMap((part) => [...part]).join(' ')}\n`).join('');
  return Buffer.concat([Buffer.from(header), ...rows.map((row) => joinBytes(...row))]);
}

/** `edit` receives the document, its one node and its one primitive, and a function that creates an accessor. */
export async function encodeGlb({ vertices, faces }, { compressed = false, edit = (_) => {} } = {}) {
  const document = new Document();
  const buffer = document.createBuffer();
  const createAccessor = (type, array) => document.createAccessor().setType(type).setArray(array).setBuffer(buffer);
  const primitive = document
    .createPrimitive()
    .setAttribute('POSITION', createAccessor('VEC3', Float32Array.from(vertices.flat())))
    .setIndices(createAccessor('SCALAR', Uint32Array.from(faces.flat())));
  const node = document.createNode().setMesh(document.createMesh().addPrimitive(primitive));
  const scene = document.createScene().addChild(node);
  edit({ document, scene, node, primitive, createAccessor });
  const io = new NodeIO();
  if (compressed) {
    document.createExtension(KHRDracoMeshCompression).setRequired(true);
    io.registerExtensions([KHRDracoMeshCompression]).registerDependencies({
      'draco3d.encoder': await draco.createEncoderModule(),
    });
  }
  return io.writeBinary(document);
}

export const [RED, GREEN, BLUE, YELLOW] = [
  [255, 0, 0],
  [0, 255, 0],
  [0, 0, 255],
  [255, 255, 0],
];
/** Red and green above blue and yellow. */
export const TEXTURE = encode({
  width: 2,
  height: 2,
  channels: 3,
  data: Uint8Array.from([RED, GREEN, BLUE, YELLOW].flat()),
});

export const toDroppedFiles = (files) =>
  Object.entries(files).map(([path, contents]) => ({
    path,
    file: new BufferedFile(new Uint8Array(Buffer.from(contents)), path),
  }));

/** Reads the first of `files` as a mesh, with the others beside it. */
export function readMeshAmong(files) {
  return readMeshFile(Object.keys(files)[0], createFileTree(files).read);
}

/** The unit square, in an OBJ file whose one material has `TEXTURE`, upright with y up. */
export const TEXTURED_OBJ = {
  'square.obj':
    'mtllib my materials.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl a b\nf 1/1 2/2 3/3 4/4\n',
  'my materials.mtl': 'newmtl a b\nKd 0.5 0.5 0.5\nmap_Kd -bm 1 -s 1 1 1 my texture.png\n',
  'my texture.png': TEXTURE,
};
