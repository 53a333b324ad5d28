import { deflateSync } from 'node:zlib';
import jpeg from 'jpeg-js';
import { describe, expect, it } from 'vitest';
import { range } from '../src/data/lists';
import { decodeColor, decodeDepth, decodeMask } from '../src/formats/images/decode';
import { joinBytes } from './support/files';
import { encodeChunk, encodePng } from './support/png';

const decodeToArray = async (decode, file) => [...(await decode(file)).data];

describe('PNG', () => {
  const size = { width: 11, height: 9 };
  const isInside = (x, y) => (x + 2 * y) % 3 === 0;
  const expectedMask = range(11 * 9).map((i) => Number(isInside(i % 11, Math.floor(i / 11))));
  const encodeMask = (format, inside, outside) =>
    encodePng({ ...size, ...format, getSamples: (x, y) => (isInside(x, y) ? inside : outside) });
  const encodeRow = (colorType, bitDepth, pixels, options = {}) =>
    encodePng({ width: pixels.length, height: 1, colorType, bitDepth, getSamples: (x) => pixels[x], ...options });
  const palette = encodeChunk('PLTE', [0, 0, 0, 200, 40, 40]);

  it.each([1, 2, 4, 8])('gives grey and palette masks of %i bits, interlaced or not', async (bitDepth) => {
    for (const interlaced of [false, true]) {
      for (const format of [{ colorType: 0 }, { colorType: 3, chunks: [palette] }]) {
        const file = encodeMask({ ...format, bitDepth, interlaced }, [1], [0]);
        expect(await decodeToArray(decodeMask, file)).toEqual(expectedMask);
      }
    }
  });

  it.each([
    [0, 8, [encodeChunk('tRNS', [0, 7])], [9], [7]],
    [0, 16, [encodeChunk('tRNS', [1, 0])], [9], [256]],
    [2, 8, [encodeChunk('tRNS', [0, 1, 0, 2, 0, 3])], [1, 2, 4], [1, 2, 3]],
    [3, 2, [encodeChunk('PLTE', [9, 9, 9, 9, 9, 9]), encodeChunk('tRNS', [0])], [1], [0]],
    [4, 16, [], [9, 65_535], [9, 0]],
    [6, 8, [], [9, 9, 9, 255], [9, 9, 9, 0]],
  ])('excludes transparent pixels of colour type %i at %i bits', async (colorType, bitDepth, chunks, ...pixels) => {
    expect(await decodeToArray(decodeMask, encodeMask({ colorType, bitDepth, chunks }, ...pixels))).toEqual(
      expectedMask,
    );
  });

  it('gives a white mask, and refuses one of several colours without black', async () => {
    expect(await decodeToArray(decodeMask, encodeRow(0, 8, [[255], [255]]))).toEqual([1, 1]);
    await expect(decodeMask(encodeRow(0, 8, [[68], [253]]))).rejects.toThrow('nothing black');
  });

  it('gives colour from any colour type', async () => {
    expect(await decodeToArray(decodeColor, encodeRow(6, 8, [[1, 2, 3, 9]]))).toEqual([1, 2, 3]);
    expect(await decodeToArray(decodeColor, encodeRow(0, 8, [[7]]))).toEqual([7, 7, 7]);
    expect(await decodeToArray(decodeColor, encodeRow(2, 16, [[257, 0, 65_535]]))).toEqual([1, 0, 255]);
    expect(await decodeToArray(decodeColor, encodeRow(3, 1, [[1]], { chunks: [palette] }))).toEqual([200, 40, 40]);
  });

  it('gives depth only from 16-bit grey', async () => {
    const depth = encodeRow(0, 16, [[1234], [65_535]], { interlaced: true });
    expect(await decodeToArray(decodeDepth, depth)).toEqual([1234, 0]);
    await expect(decodeDepth(encodeRow(0, 8, [[7]]))).rejects.toThrow('8-bit picture');
    await expect(decodeDepth(encodeRow(2, 8, [[1, 2, 3]]))).rejects.toThrow('colour picture');
    await expect(decodeColor(depth)).rejects.toThrow('swapped');
  });

  it('is refused if it is cut anywhere, and the decoder still works', async () => {
    const file = encodeRow(0, 16, [[1234]]);
    for (let length = 8; length < file.length; length++)
      await expect(decodeDepth(file.subarray(0, length))).rejects.toThrow('truncated');
    const short = encodeRow(0, 16, [[1], [2]], { compressed: deflateSync(Buffer.alloc(3)) });
    await expect(decodeDepth(short)).rejects.toThrow('truncated');
    expect(await decodeToArray(decodeDepth, file)).toEqual([1234]);
  });

  it('is never inflated beyond the size in its header', async () => {
    const compressed = deflateSync(Buffer.alloc(50e6));
    await expect(decodeDepth(encodeRow(0, 16, [[1]], { compressed }))).rejects.toThrow('more pixels than its header');
    await expect(decodeDepth(encodeRow(0, 16, [[1]], { compressed, height: 1e9 }))).rejects.toThrow('the limit is');
    // The profile is cut short, so inflating it would fail.
    const chunks = [encodeChunk('iCCP', joinBytes('profile\0\0', compressed.subarray(0, -100)))];
    expect(await decodeToArray(decodeDepth, encodeRow(0, 16, [[1234]], { chunks }))).toEqual([1234]);
  });
});

describe('JPEG', () => {
  const encodeFlat = (...color) =>
    jpeg.encode({ width: 64, height: 64, data: Buffer.alloc(4 * 64 * 64, Buffer.of(...color, 255)) }, 100).data;
  const expectColor = async (file, expected) =>
    expect((await decodeToArray(decodeColor, file)).slice(0, 3)).toEqual(
      expected.map((value) => expect.closeTo(value, -0.6)),
    );

  it('gives colour from YCbCr', () => expectColor(encodeFlat(250, 130, 10), [250, 130, 10]));

  it('takes the components as RGB where an Adobe marker says so', async () => {
    const file = encodeFlat(90, 90, 90);
    const adobe = joinBytes(Buffer.from('ffd8ffee000e', 'hex'), 'Adobe', Buffer.of(0, 100, 0, 0, 0, 0, 0));
    // The marker replaces the 18 bytes of JFIF, and grey has the components 90, 128, 128.
    await expectColor(joinBytes(adobe, file.subarray(20)), [90, 128, 128]);
  });

  it('is refused if it is truncated or too large, and the decoder still works', async () => {
    const file = encodeFlat(250, 130, 10);
    for (const length of [100, 300, file.length - 20])
      await expect(decodeColor(file.subarray(0, length))).rejects.toThrow('truncated');
    const sizeOffset = file.indexOf('ffc0', 0, 'hex') + 5;
    await expect(decodeColor(Buffer.from(file).fill(200, sizeOffset, sizeOffset + 4))).rejects.toThrow('the limit is');
    await expectColor(file, [250, 130, 10]);
  });
});

describe('Netpbm', () => {
  const encodePgm = (values) => joinBytes(`P5\n# comment\n${values.length} 1\n65535\n`, Uint16Array.from(values));
  const swapBytes = (value) => ((value & 255) << 8) | (value >> 8);

  it.each([
    ['a plate', [1024, 1024, 1024]],
    ['steps', [1026, 1282, 1538]],
    ['8 bits in the high byte', range(250).map((i) => 256 * i)],
    ['a slope', range(2000).map((i) => 500 + i)],
  ])('reads the depth of %s as big-endian', async (_, values) => {
    expect(await decodeToArray(decodeDepth, encodePgm(values.map(swapBytes)))).toEqual(values);
  });

  it.each([
    ['disparity', [700, 701, 2047]],
    ['millimetres', range(2000).map((i) => 500 + i)],
  ])('recognises a little-endian dump of Kinect %s', async (_, values) => {
    expect(await decodeToArray(decodeDepth, encodePgm(values))).toEqual(values);
  });

  it('reads text, and scales colour', async () => {
    expect(await decodeToArray(decodeDepth, joinBytes('P2 2 1 65535\r\n1000\r\n65535'))).toEqual([1000, 0]);
    expect(await decodeToArray(decodeColor, joinBytes('P6 1 1 15\n', Uint8Array.of(10, 0, 15)))).toEqual([170, 0, 255]);
    expect(await decodeToArray(decodeColor, joinBytes('P6 1 1 65535\n', Uint8Array.of(4, 0, 8, 0, 9, 0)))).toEqual([
      4, 8, 9,
    ]);
  });
});
