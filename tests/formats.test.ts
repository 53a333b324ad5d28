import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createCloud, summariseCloud } from '../src/data/cloud';
import { computeMedianDepth } from '../src/data/frame';
import { countPoints } from '../src/data/source';
import { parseCamera } from '../src/formats/cameras/parse';
import { CLOUD_ENCODERS } from '../src/formats/clouds/encode';
import { unpackLzf } from '../src/formats/clouds/lzf';
import { parseCloud } from '../src/formats/clouds/parse';
import { Scanner } from '../src/formats/clouds/scanner';
import { readFrame } from '../src/formats/datasets/frame-files';
import { encodeNpy, parseNpy } from '../src/formats/npy';
import { CLOUDS, formatPcdHeader, formatPlyHeader, formatVertexElement, joinBytes } from './support/files';
import { hasData, readData, readJson } from './support/shared';

describe('clouds', () => {
  it.each(Object.entries(CLOUDS))('reads %s', (_, file) => {
    const { cloud, width } = parseCloud(file);
    expect([countPoints(cloud), width, [...cloud.colors]]).toEqual([2, 3, [255, 0, 0, 0, 0, 255]]);
    expect(summariseCloud(cloud)).toMatchObject({ min: [-1, 0.5, 3], max: [1, 2, 4] });
  });

  it('does not read normals as colours, or dark bytes as fractions', () => {
    expect(parseCloud(joinBytes('1 2 3 0 0 1\n4 5 6 0.6 0 0.8\n')).cloud.colors).toBeNull();
    const dark = `${formatPlyHeader('ascii', formatVertexElement(1), ...[...'rgb'].map((name) => `property uchar ${name}`))}1 2 3 1 0 1`;
    expect([...parseCloud(joinBytes(dark)).cloud.colors]).toEqual([1, 0, 1]);
  });

  it('clamps float colours that exceed their range', () => {
    for (const color of ['1.2 0.2 -0.1', '260.5 51 -3'])
      expect([...parseCloud(joinBytes(`x y z r g b\n1 2 3 ${color}`)).cloud.colors]).toEqual([255, 51, 0]);
  });

  it.each([
    '0,1,2\n1.0,2.0,3.0\n4.0,5.0,6.0\n',
    ',0,1,2\n0,1.0,2.0,3.0\n1,4.0,5.0,6.0\n',
    '"Normals:0","Points:0","Points:1","Points:2"\n0,1,2,3\n0,4,5,6\n',
    '1\n1 2 3 -70\n1\n4 5 6 -80\n',
    '1 2 3 40 7 1600000000\n4 5 6 90 8 1600000001\n',
  ])('finds two points without colour in %j', (text) => {
    expect(parseCloud(joinBytes(text)).cloud).toEqual(createCloud([1, 2, 3, 4, 5, 6]));
  });

  it('reads numbers as the language does', () => {
    const written = fc.tuple(
      fc.double({ min: -1e9, max: 1e9, noNaN: true }),
      fc.nat(16),
      fc.constantFrom('toFixed', 'toExponential'),
    );
    const property = fc.property(written, ([value, digits, style]) => {
      const scanner = new Scanner(joinBytes(value[style](digits)));
      scanner.nextCell();
      expect(scanner.readNumber()).toBe(Number(value[style](digits)));
    });
    fc.assert(property, { numRuns: 2000 });
  });

  it.each([...CLOUD_ENCODERS])(
    'writes %s with its colours, its viewpoint and the precision of large coordinates',
    (_, encodeCloud) => {
      for (const [x, colors] of [
        [0, Uint8Array.of(255, 128, 1, 2, 3, 4)],
        [5e6, Uint8Array.of(255, 128, 1, 2, 3, 4)],
        [5e6, null],
      ]) {
        const cloud = createCloud([x + 0.25, 2, 3, x + 2 ** -10, -1, 4], colors, [x + 1, 0.5, 0]);
        expect(parseCloud(encodeCloud(cloud)).cloud).toEqual(cloud);
      }
    },
  );

  it('keeps the precision of large doubles, and their viewpoint', () => {
    const head =
      'FIELDS X Y Z\r\nSIZE 8 8 8\r\nTYPE F F F\r\nVIEWPOINT 5000000 0 0 1 0 0 0\r\nPOINTS 2\r\nDATA binary\r\n';
    const { cloud } = parseCloud(joinBytes(head, Float64Array.of(5e6, 0, 1, 5e6 + 0.001, 0, 1)));
    expect(cloud.positions[3] - cloud.positions[0]).toBeCloseTo(0.001, 8);
    expect(cloud).toMatchObject({ viewpoint: [0, 0, -1], colors: null });
  });

  it.each([
    ['', 'is empty'],
    ['Dear diary,\n', 'is not a PCD or PLY point cloud'],
    ['FIELDS x y z\nSIZE 4', 'is truncated'],
    [CLOUDS['binary PCD'].subarray(0, -1), 'is truncated: it has 47 of 48 bytes'],
    [CLOUDS['compressed PCD'].subarray(0, -9), 'is truncated: it has 42 of 51 bytes'],
    [`${formatPcdHeader('ascii')}1 2 3 0\n`, 'is truncated: it has 1 of 3 points'],
    [`${formatPcdHeader('ascii', 1)}1m 2 3 0\n`, 'line 9 has "1m" where a number should be'],
    [`${formatPcdHeader('ascii', 1)}nan 2 3 0\n`, 'no finite points'],
    [formatPcdHeader('ascii', 0), 'holds no points'],
    [formatPcdHeader('binary', 1e9), 'the limit is 50,000,000'],
    [formatPlyHeader('ascii', formatVertexElement(2)).trim(), 'is truncated: it has 0 of 2 points'],
    [formatPlyHeader('ascii', formatVertexElement(1e9)), 'the limit is 50,000,000'],
    [formatPlyHeader('binary_little_endian', formatVertexElement(5e7)), 'is truncated: it has 0 of 50000000 points'],
    [
      `${formatPlyHeader('ascii', formatVertexElement(2))}1 2 3\n3 0 1 2\n`,
      "line 9 does not fit its header's vertex element",
    ],
    ['x,y,z\n1,"1,200.5",3\n4,5,6\n', 'line 2 has "1,200.5"'],
    ['1 2 3\n4 5\n', 'line 2 has 2 values, not 3'],
    ['1 2 3 9 8 7 6\n4 5 6 1 2 3 4\n', 'several columns that could be its colour'],
    ['time,a,b,c\n1,2,3,4\n', 'names no x, y and z'],
  ])('names the cause of a bad file (%#)', (file, cause) => {
    expect(() => parseCloud(Buffer.from(file))).toThrow(cause);
  });

  it('unpacks overlapping LZF references, and refuses one that reaches before the start', () => {
    expect(Buffer.from(unpackLzf(Uint8Array.of(1, 97, 98, 0xe0, 1, 1), 12)).toString()).toBe('abababababab');
    expect(() => unpackLzf(Uint8Array.of(0, 97, 0x20, 1), 4)).toThrow('damaged');
  });
});

it('writes and reads .npy, by rows or by columns', () => {
  const file = Buffer.from(encodeNpy(Int32Array.of(1, 2, 3, 4, 5, -6), [2, 3]));
  expect(parseNpy(file)).toEqual({ shape: [2, 3], values: Float64Array.of(1, 2, 3, 4, 5, -6) });
  file.write('True ', file.indexOf('False'));
  expect([...parseNpy(file).values]).toEqual([1, 3, 5, 2, 4, -6]);
});

describe.runIf(hasData)('files as other programs write them', () => {
  const clouds = Object.entries(hasData ? readJson('formats/expected.json') : {});

  it.each(clouds)('%s', (name, { points, width, height, min, max, meanColor }) => {
    const file = parseCloud(readData(`formats/${name}`));
    const expectNear = (values, digits) => values.map((value) => expect.closeTo(value, digits));
    expect([countPoints(file.cloud), file.width, file.height]).toEqual([points, width, height]);
    const digits = Math.max(...max) > 1000 ? 1 : 4;
    expect(summariseCloud(file.cloud)).toEqual({
      min: expectNear(min, digits),
      max: expectNear(max, digits),
      meanColor: meanColor ? expectNear(meanColor, 2) : null,
    });
  });

  it.each([
    ['redwood', 'open3d-camera.json'],
    ['tum', 'tum'],
    ['tum', 'open3d-camera.json'],
    ['sun', 'sun'],
    ['sun', 'open3d-camera.json'],
    ['nyu', 'nyu-raw'],
    ['nyu', 'open3d-camera.json'],
    ['7scenes', '7scenes-camera.txt'],
    ['washington-apple', 'washington-apple_loc.txt'],
  ])('the frame %s with the camera %s', async (name, camera) => {
    const { color, depth, mask, ...expected } = readJson('formats/expected-frames.json')[name];
    const { frame } = await readFrame({ color, depth, mask, camera }, async (path) => readData(`formats/${path}`));
    expect(countPoints(frame)).toBe(expected.maskedValidPixels ?? expected.validPixels);
    expect(computeMedianDepth(frame)).toBeCloseTo(expected.maskedMedianDepth ?? expected.medianDepth, 3);
    expect(expected.camera).toMatchObject({ fx: frame.camera.fx, cx: frame.camera.cx, cy: frame.camera.cy });
  });

  it.each(Object.entries(hasData ? readJson('formats/expected-cameras.json') : {}))(
    '%s',
    async (name, { note, ...expected }) => {
      const camera = await parseCamera(readData(`formats/${name}`));
      for (const [key, value] of Object.entries(expected))
        expect(camera[key], `${key} (${note})`).toEqual(value === null ? undefined : expect.closeTo(value, 3));
    },
  );
});
