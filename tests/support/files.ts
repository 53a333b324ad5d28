import { Uint8ArrayReader, Uint8ArrayWriter, ZipWriter } from '@zip.js/zip.js/lib/zip-core-native.js';
import { encode } from 'fast-png';
import { InputError } from '../../src/data/errors';
import { range } from '../../src/data/lists';
import { findPathIgnoringCase } from '../../src/formats/datasets/names';
import { FileTree } from '../../src/formats/datasets/tree';

export const joinBytes = (...parts) =>
  Buffer.concat(
    parts.map((part) =>
      typeof part === 'string' ? Buffer.from(part) : Buffer.from(part.buffer, part.byteOffset, part.byteLength),
    ),
  );
export const toFloats = (...values) => Float32Array.of(...values);

export const formatPcdHeader = (data, points = 3) =>
  `# a comment\nFIELDS x y z rgb\nSIZE 4 4 4 4\nTYPE F F F F\nWIDTH ${points}\nHEIGHT 1\nPOINTS ${points}\nDATA ${data}\n`;
export const formatPlyHeader = (format, ...lines) => `ply\nformat ${format} 1.0\n${lines.join('\n')}\nend_header\n`;
export const formatVertexElement = (count, type = 'float') =>
  `element vertex ${count}\n${[...'xyz'].map((axis) => `property ${type} ${axis}`).join('\n')}`;
const formatColorProperties = (type) => ['red', 'green', 'blue'].map((name) => `property ${type} ${name}`).join('\n');
const FACE = 'element face 1\nproperty list uchar int vertex_indices';
// Opaque red is a NaN when read as a float.
const [RED, BLUE] = [0xffff0000, 0x000000ff].map((color) => Uint32Array.of(color));
const encodeLzfLiteral = (data) => joinBytes(Uint8Array.of(data.byteLength - 1), data);
const encodeBigEndian = (...values) => joinBytes(Float64Array.of(...values)).swap64();

/** Each holds a red point at 1 2 3, a missing one, and a blue one at -1 0.5 4. */
export const CLOUDS = {
  'ascii PCD': joinBytes(formatPcdHeader('ascii'), '1 2 3 4294901760\nnan nan nan 0\n\n-1\t0.5 4 3.573e-43\n'),
  'binary PCD': joinBytes(
    formatPcdHeader('binary'),
    toFloats(1, 2, 3),
    RED,
    toFloats(Number.NaN, 0, 0, 0),
    toFloats(-1, 0.5, 4),
    BLUE,
  ),
  'compressed PCD': joinBytes(
    formatPcdHeader('binary_compressed'),
    Uint32Array.of(51, 48),
    encodeLzfLiteral(toFloats(1, Number.NaN, -1, 2, 0, 0.5)),
    encodeLzfLiteral(toFloats(3, 0, 4)),
    encodeLzfLiteral(Uint32Array.of(RED[0], 0, BLUE[0])),
  ),
  'ascii PLY with faces first, float colours and points on two lines': joinBytes(
    formatPlyHeader('ascii', FACE, formatVertexElement(3), formatColorProperties('float')),
    '3 0 1 2\n1 2 3\n1 0 0\nnan 0 0\n0 0 0\n-1 .5 4e0\n0 0 1\n',
  ),
  'binary PLY with a CRLF header and packed colour': joinBytes(
    formatPlyHeader('binary_little_endian', formatVertexElement(3), 'property float rgb', FACE).replaceAll(
      '\n',
      '\r\n',
    ),
    ...[toFloats(1, 2, 3), RED, toFloats(Number.NaN, 0, 0, 0), toFloats(-1, 0.5, 4), BLUE],
  ),
  'big-endian PLY with doubles and a list in each point': joinBytes(
    formatPlyHeader(
      'binary_big_endian',
      formatVertexElement(3, 'double'),
      'property list uchar uchar seen_by',
      formatColorProperties('uchar'),
    ),
    ...[
      encodeBigEndian(1, 2, 3),
      Uint8Array.of(2, 7, 7, 255, 0, 0),
      encodeBigEndian(Number.NaN, 0, 0),
      new Uint8Array(4),
    ],
    ...[encodeBigEndian(-1, 0.5, 4), Uint8Array.of(1, 7, 0, 0, 255)],
  ),
  'PLY of Gaussian splats': joinBytes(
    formatPlyHeader('binary_little_endian', formatVertexElement(3), ...range(3).map((i) => `property float f_dc_${i}`)),
    toFloats(1, 2, 3, 1.7725, -1.7725, -3, Number.NaN, 0, 0, 0, 0, 0, -1, 0.5, 4, -2, -2, 2),
  ),
  'XYZ with CloudCompare’s float colours': joinBytes(
    '//X Y Z Rf Gf Bf\n3\n1 2 3 1 0 0\nnan 0 0 0 0 0\n-1 .5 4 0 0 1\n',
  ),
  'XYZ with normals': joinBytes('# scan\n1 2 3 0 0 1 255 0 0\nnan 0 0 0 1 0 0 0 0\n-1 0.5 4 0.6 0.8 0 0 0 255\n'),
  PTS: joinBytes('3\n1 2 3 12 255 0 0\nnan 0 0 9 0 0 0\n-1 0.5 4 7 0 0 255\n'),
  'CSV with names': joinBytes(
    'id,Red,Green,Blue,X (m),Y (m),Z (m)\n"a,b",255,0,0,1,2,3\nc,0,0,0,,,\nd,0,0,255,-1,0.5,4\n',
  ),
  'CSV with a title and decimal commas': joinBytes(
    '\ufeffMy scan\r\n\r\n//X;Y;Z;R;G;B\r\n1,0;2,0;3,0;255;0;0\r\n;;;;;\r\nNaN;0;0;0;0;0\r\n-1;0,5;4;0;0;255',
  ),
};

export const encodeColorPng = (width, height, getValue = () => 128) =>
  encode({
    width,
    height,
    channels: 3,
    data: new Uint8Array(3 * width * height).map((_, i) => getValue(Math.floor(i / 3))),
  });
export const encodeDepthPng = (width, height, getValue) =>
  encode({ width, height, channels: 1, depth: 16, data: Uint16Array.from(range(width * height), getValue) });

/** Files in memory. */
export function createFileTree(files) {
  const openFile = (path) => {
    if (files[path] === undefined) throw new InputError('no such file');
    const file = Buffer.from(files[path]);
    return { size: file.length, read: (start, length) => new Uint8Array(file.subarray(start, start + length)) };
  };
  return new FileTree(openFile, (path) => findPathIgnoringCase(path, Object.keys(files)));
}

export async function encodeZip(files) {
  const zip = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false });
  for (const [path, file] of Object.entries(files))
    await zip.add(path, new Uint8ArrayReader(Uint8Array.from(Buffer.from(file))));
  return zip.close();
}
