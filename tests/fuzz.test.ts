// `npm run fuzz` sets FUZZ_RUNS to a million inputs, which the parsers share.
import { readFileSync } from 'node:fs';
import crc32 from 'crc-32';
import { writeArrayBuffer } from 'geotiff';
import jpeg from 'jpeg-js';
import { expect, it } from 'vitest';
import { InputError } from '../src/data/errors';
import { createMemoryFile } from '../src/formats/archives/archive';
import { listSymmetries, MODELS_INFO, parseAnnotations } from '../src/formats/bop/annotations';
import { parseCamera } from '../src/formats/cameras/parse';
import { parseCloud } from '../src/formats/clouds/parse';
import { decompress } from '../src/formats/compression/decompress';
import { decodeRvl } from '../src/formats/compression/rvl';
import { parseTable } from '../src/formats/datasets/table';
import { getCropCamera } from '../src/formats/datasets/washington';
import { Catalog } from '../src/formats/gallery/catalog';
import { encodeChange } from '../src/formats/gallery/changes';
import { HEADER_BYTES } from '../src/formats/gallery/header';
import { decodeColor, decodeDepth } from '../src/formats/images/decode';
import { encodeNpy, parseNpy } from '../src/formats/npy';
import { openRosRecording } from '../src/formats/recordings/ros-recording';
import { deserializeMessage } from '../src/formats/ros/deserialize';
import { decodeColorMessage } from '../src/formats/ros/images';
import { repairWinding } from '../src/preprocessing/meshes/winding';
import { createBracket } from '../src/simulation/meshes/solids';
import { createRandom } from './support/clouds';
import { CLOUDS, encodeColorPng, formatPlyHeader, formatVertexElement, joinBytes, toFloats } from './support/files';
import { createBufferReader } from './support/galleries';
import {
  encodeAsciiStl,
  encodeBinaryStl,
  encodeGlb,
  encodeObj,
  encodePly,
  listGeometry,
  readMeshAmong,
  TEXTURE,
  TEXTURED_OBJ,
} from './support/meshes';
import { createRecordedMessages, serializeMessage, writeBag, writeDb3, writeMcap } from './support/recordings';
import { createHeader, createImage, createPointCloud, encodeRvl } from './support/ros-messages';

const RUNS = Number(process.env.FUZZ_RUNS ?? 20_000);
/** What turns one valid file into another, or into one that claims too much. */
const WORDS = [
  '0',
  '1',
  '-1',
  '.5',
  '9999999',
  '4294967296',
  '1e400',
  'nan',
  '\n',
  '\r',
  ' ',
  ',',
  ';',
  '"',
  '#',
  '[',
  'list ',
  'x',
  'F',
  '8',
].map((word) => Buffer.from(word));

async function readWholeGallery(file, onDamage) {
  const reader = createBufferReader(file);
  const catalog = await Catalog.read(reader, onDamage);
  for (const listed of catalog.views.values()) {
    const view = await catalog.readView(reader, listed);
    if (view) encodeChange({ change: 'add', viewId: view.id, view });
  }
  await catalog.readLearned(reader);
}

async function recoverGallery(file) {
  const details = [];
  await readWholeGallery(file, (detail) => details.push(detail));
  if (details.length > 0) throw new InputError(details[0]);
}

/** Damages one record and makes its checksum and the header fit, so that the damage reaches the decoder. */
function corruptRecord(sample, random) {
  const bodies = [];
  for (let at = HEADER_BYTES; at < sample.length; at += 8 + bodies.at(-1).length)
    bodies.push(sample.subarray(at + 8, at + 8 + sample.readUInt32LE(at)));
  const chosen = Math.floor(random() * bodies.length);
  const { length } = bodies[chosen];
  // Other records say how long an attachment is.
  bodies[chosen] = Buffer.concat([corruptBytes(bodies[chosen], random)], random() < 0.8 ? length : undefined);
  const records = bodies.flatMap((body) => [Int32Array.of(body.length, crc32.buf(body)), body]);
  const file = joinBytes(sample.subarray(0, HEADER_BYTES), ...records);
  file.writeUInt32LE(file.length, 16);
  return file;
}

const GALLERIES = [1, 2, 3].map((version) => readFileSync(`tests/fixtures/version-${version}.gallery`));
/** Reads every frame, and a transform. */
async function readWholeRecording(bytes) {
  const files = { recording: 'run', parts: ['run'], allowMissingCamera: true };
  const reader = await openRosRecording(files, undefined, () => createMemoryFile(bytes));
  for (let index = 0; index < reader.frameCount; index++) await reader.readFrame(index);
  await reader.lookupTransform('camera', 'camera', { sec: 100, nanosec: 0 });
  if (reader.truncated) throw new InputError('is truncated');
}

/** Keeps the file's length, so that the damage reaches the records behind it. */
function overwriteBytes(sample, random) {
  const file = Buffer.from(sample);
  const [values, pick] = [[0, 1, 2, 127, 255], (limit) => Math.floor(random() * limit)];
  for (let edits = 1 + pick(8); edits > 0; edits--) file[pick(file.length)] = values[pick(10)] ?? pick(256);
  return random() < 0.2 ? corruptBytes(file, random) : file;
}

/** The compressed data of a fixture's first chunk. */
function readCompressedChunk(compression, magic) {
  const bag = readFileSync(`tests/fixtures/${compression}.bag`);
  const start = bag.indexOf(magic, 0, 'latin1');
  return bag.subarray(start, start + bag.readUInt32LE(start - 4));
}

const TINY = { width: 4, height: 2 };
const MESSAGES = createRecordedMessages(2, TINY);
const CLOUD = createPointCloud(
  [0, 1, 2, 3].map((i) => [i % 2, i >> 1, 1, 9]),
  2,
);
const CLOUD_MESSAGES = [{ topic: '/points', type: 'PointCloud2', time: 1, message: CLOUD }];
const createColorSample = (encoding, pixelSize) =>
  serializeMessage(createImage(createHeader(1), encoding, new Uint8Array(8 * pixelSize), TINY), 'cdr');
const selectClouds = (pattern) => Object.entries(CLOUDS).flatMap(([name, file]) => (pattern.test(name) ? [file] : []));
const BRACKET = listGeometry(createBracket(), 1000);
const TETRAHEDRON = {
  vertices: BRACKET.vertices.slice(4, 8),
  faces: [
    [0, 1, 2],
    [0, 1, 3],
    [1, 2, 3],
    [0, 2, 3],
  ],
};
/** Whatever is read must also be safe to enrol. */
const createMeshReader =
  (name, files = {}) =>
  async (file) =>
    repairWinding((await readMeshAmong({ ...files, [name]: file })).mesh);
const TEXTURED_PLY = `${formatPlyHeader('ascii', 'comment TextureFile t.png', formatVertexElement(3), 'element face 1', 'property list uchar int vertex_indices', 'property list uchar float texcoord', 'property int texnumber')}0 0 0\n1 0 0\n0 1 0\n3 0 1 2 6 0 0 1 0 0 1 0`;
async function readMaterialFile(file) {
  const { notices } = await readMeshAmong({ ...TEXTURED_OBJ, 'my materials.mtl': file });
  if (notices.length > 0) throw new InputError(notices[0].detail);
}
const PARSERS = [
  ['STL', createMeshReader('a.stl'), [encodeAsciiStl(TETRAHEDRON), encodeBinaryStl(TETRAHEDRON, 'solid')]],
  ['OBJ', createMeshReader('square.obj', TEXTURED_OBJ), [TEXTURED_OBJ['square.obj'], encodeObj(TETRAHEDRON)]],
  ['MTL', readMaterialFile, [TEXTURED_OBJ['my materials.mtl']]],
  ['PLY mesh', createMeshReader('a.ply', { 'a.ply': '', 't.png': TEXTURE }), [encodePly(TETRAHEDRON), TEXTURED_PLY]],
  [
    'GLB',
    createMeshReader('a.glb'),
    await Promise.all([false, true].map((compressed) => encodeGlb(TETRAHEDRON, { compressed }))),
  ],
  [
    'BOP model',
    (file) => [...parseAnnotations(file, MODELS_INFO).values()].map(listSymmetries),
    ['{"1": {"diameter": 90, "symmetries_continuous": [{"axis": [0, 0, 1], "offset": [0, 0, 0]}]}}'],
  ],
  ['PCD', parseCloud, selectClouds(/PCD/)],
  ['PLY', parseCloud, selectClouds(/PLY/)],
  ['XYZ', parseCloud, selectClouds(/XYZ|PTS|CSV/)],
  [
    'PGM',
    decodeDepth,
    [joinBytes('P5 2 2 65535\n', Uint16Array.of(1, 2, 3, 4)), joinBytes('P2\n#\n2 1\n2047\n700 800')],
  ],
  ['PPM', decodeColor, [joinBytes('P6 2 1 255\nabcdef'), joinBytes('P3 1 1 15 1 2 3')]],
  ['PNG', decodeColor, [encodeColorPng(4, 3, (i) => 20 * i)]],
  ['JPEG', decodeColor, [jpeg.encode({ width: 8, height: 8, data: Buffer.alloc(256, 'abc') }).data]],
  ['NumPy', parseNpy, [encodeNpy(toFloats(1, 2), [2]), encodeNpy(Int32Array.of(1, 2, 3, 4), [2, 2])]],
  [
    'camera',
    parseCamera,
    [
      '{"fx": 1, "fy": 1, "cx": 0, "cy": 0, "depth_scale": 2}',
      '5 0 3\n0 5 2\n0 0 1',
      'K: [5, 0, 3, 0, 5, 2, 0, 0, 1]',
      '{"camera": {"k": [5, 5, 3, 2]}, "colorCamera": {"k": [6, 6, 3, 2]}, "depthToColor": {"rotation": [1, 0, 0, 0, 1, 0, 0, 0, 1], "translation": [0, 0, 0]}}',
      'rgb:\n  k: &a {data: [5, 5, 3, 2], k: *a}',
    ],
  ],
  ['location', getCropCamera, ['270,211\n']],
  [
    'table',
    (file) => parseTable(file, 'a.csv'),
    ['cloud,object,split\na.pcd,"mug",query\n', 'Title\ncolor;depth;place\na.png;b.png;hall\n'],
  ],
  ['bag', readWholeRecording, [writeBag(MESSAGES), writeBag(CLOUD_MESSAGES)], overwriteBytes],
  [
    'MCAP',
    readWholeRecording,
    [writeMcap(MESSAGES), writeMcap(MESSAGES, { compression: null }), writeMcap(CLOUD_MESSAGES, { compression: null })],
    overwriteBytes,
  ],
  [
    'SQLite',
    readWholeRecording,
    [writeDb3(MESSAGES, { pageSize: 512 }), writeDb3(createRecordedMessages(1), { pageSize: 512 })],
    overwriteBytes,
  ],
  ['LZ4', (file) => decompress(file, 'lz4', 1e5), [readCompressedChunk('lz4', '\x04"M\x18')]],
  ['bzip2', (file) => decompress(file, 'bz2', 1e5), [readCompressedChunk('bz2', 'BZh')]],
  ['RVL', decodeRvl, [encodeRvl(Uint16Array.of(0, 0, 900, 905, 30_000, 0, 1, 1), TINY)]],
  [
    'ROS image',
    (file) => decodeColorMessage(deserializeMessage(file, 'sensor_msgs/msg/Image', 'cdr')),
    [createColorSample('bgra8', 4), createColorSample('yuv422', 2), createColorSample('bayer_rggb16', 2)],
  ],
  ['NumPy depth', decodeDepth, [encodeNpy(toFloats(1, 2, 3, 4), [2, 2])]],
  ['TIFF', decodeDepth, [new Uint8Array(writeArrayBuffer(new Float32Array(8).fill(1), { ...TINY }))]],
  ['gallery', readWholeGallery, GALLERIES],
  ['gallery recovery', recoverGallery, GALLERIES],
  ['gallery record', readWholeGallery, GALLERIES, corruptRecord],
];

function corruptBytes(sample, random) {
  const randomBelow = (limit) => Math.floor(random() * limit);
  let file = Buffer.from(sample);
  for (let edits = 1 + randomBelow(3); edits > 0; edits--) {
    const at = randomBelow(file.length);
    const splice = (removed, added) => Buffer.concat([file.subarray(0, at), added, file.subarray(at + removed)]);
    const kinds = [
      () => splice(1, Buffer.of(randomBelow(256))),
      () => splice(randomBelow(3), WORDS[randomBelow(WORDS.length)]),
      () => splice(randomBelow(20), Buffer.of()),
      () => splice(0, file.subarray(randomBelow(file.length)).subarray(0, 30)),
      () => file.subarray(0, file.length - randomBelow(at)),
    ];
    file = kinds[randomBelow(kinds.length)]();
  }
  return file;
}

it.for(PARSERS)('the %s parser gives a result or its own error for any damaged file', async (row) => {
  const [, parse, samples, corrupt = corruptBytes] = row;
  const random = createRandom(5);
  const runs = RUNS / PARSERS.length;
  let refusalCount = 0;
  for (const sample of samples) await parse(Buffer.from(sample));
  for (let run = 0; run < runs; run++) {
    const file = corrupt(samples[run % samples.length], random);
    try {
      await parse(file);
    } catch (cause) {
      if (!(cause instanceof InputError))
        throw new Error(`It failed on ${JSON.stringify(file.toString('latin1'))}`, { cause });
      refusalCount++;
    }
  }
  expect(refusalCount).toBeGreaterThan(runs / 10);
});
