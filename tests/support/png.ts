import { crc32, deflateSync } from 'node:zlib';
import { range } from '../../src/data/lists';

/** The first column, first row, column step and row step of each Adam7 pass. */
const ADAM7 = ['0088', '4088', '0448', '2044', '0224', '1022', '0112'].map((pass) => [...pass].map(Number));

const encodeWords = (...values) => Buffer.from(Uint32Array.from(values).buffer).swap32();

export function encodeChunk(type, data) {
  const body = Buffer.concat([Buffer.from(type), Buffer.from(data)]);
  return Buffer.concat([encodeWords(data.length), body, encodeWords(crc32(body))]);
}

/** Any PNG of the specification. `getSamples(x, y)` gives a pixel; `chunks` precede the pixels, which `compressed` replaces. */
export function encodePng({ width, height, colorType, bitDepth, interlaced, chunks = [], getSamples, compressed }) {
  const listIndices = (start, end, step) => range(end).filter((index) => index % step === start);
  const encodeRow = (samples) => {
    const bits = samples.map((sample) => sample.toString(2).padStart(bitDepth, '0')).join('');
    return [0, ...bits.match(/.{1,8}/g).map((byte) => Number.parseInt(byte.padEnd(8, '0'), 2))];
  };
  const encodePass = ([left, top, columnStep, rowStep]) =>
    listIndices(top, left < width ? height : 0, rowStep).flatMap((y) =>
      encodeRow(listIndices(left, width, columnStep).flatMap((x) => getSamples(x, y))),
    );
  return Buffer.concat([
    Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'),
    encodeChunk('IHDR', [...encodeWords(width, height), bitDepth, colorType, 0, 0, interlaced ? 1 : 0]),
    ...chunks,
    encodeChunk(
      'IDAT',
      compressed ?? deflateSync(Buffer.from((interlaced ? ADAM7 : [[0, 0, 1, 1]]).flatMap(encodePass))),
    ),
    encodeChunk('IEND', []),
  ]);
}
