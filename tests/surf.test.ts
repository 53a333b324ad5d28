import { describe, expect, it, vi } from 'vitest';
import { range, sum } from '../src/data/lists';
import { detectSurf } from '../src/features/surf/surf';
import { loadImages } from '../src/geometry/images';
import { Scope } from '../src/gpu/scope';
import { computeEuclidean } from './reference/places';
import { computeSurfDescriptor, findMaxima } from './reference/surf';
import { computeMedian, createRandom } from './support/clouds';
import { computeSurf, createTestFrame } from './support/frames';
import { gpu } from './support/gpu';

describe('SURF', () => {
  const BLOBS = [
    { x: 50, y: 60, sigma: 4, height: 90 },
    { x: 110, y: 95, sigma: 7, height: -70 },
    { x: 66, y: 52, sigma: 3, height: -100 },
  ];
  const getGrey = (x, y) =>
    120 +
    sum(BLOBS.map((blob) => blob.height * Math.exp(-((x - blob.x) ** 2 + (y - blob.y) ** 2) / (2 * blob.sigma ** 2))));
  const findNearest = (keypoints, { x, y }) =>
    keypoints.find((keypoint) => Math.hypot(keypoint.x - x, keypoint.y - y) < 1.5);

  it('finds blobs at their position, size and sign, and nothing in a blank frame of the same batch', async () => {
    const [blank, found] = await computeSurf([createTestFrame(161, 161, () => 80), createTestFrame(161, 161, getGrey)]);
    expect(blank).toEqual([]);
    const [bright, dark] = BLOBS.map((blob) => findNearest(found, blob));
    expect([bright.laplacian, dark.laplacian]).toEqual([-1, 1]);
    expect(dark.size / bright.size).toBeCloseTo(7 / 4, 0);
    expect(Math.hypot(...bright.descriptor)).toBeCloseTo(1, 5);
  });

  it('is invariant to rotation, unless it is upright', async () => {
    const frames = [createTestFrame(161, 161, getGrey), createTestFrame(161, 161, (x, y) => getGrey(y, 160 - x))];
    const computeSimilarity = async (upright) => {
      const [before, after] = await computeSurf(frames, upright);
      const [a, b] = [findNearest(before, BLOBS[0]), findNearest(after, { x: 160 - BLOBS[0].y, y: BLOBS[0].x })];
      return sum(a.descriptor.map((value, i) => value * b.descriptor[i]));
    };
    expect(await computeSimilarity(false)).toBeCloseTo(1, 2);
    expect(await computeSimilarity(true)).toBeLessThan(0.99);
  });
});

describe('SURF on a cluttered image', () => {
  const [width, height] = [131, 97];
  const random = createRandom(5);
  const blobs = range(90).map(() => [
    width * random(),
    height * random(),
    1.5 + 9 * random() ** 3,
    140 * random() - 70,
  ]);
  const getGrey = (x, y) => {
    const heights = blobs.map(
      ([a, b, sigma, peak]) => peak * Math.exp(-((x - a) ** 2 + (y - b) ** 2) / (2 * sigma ** 2)),
    );
    return Math.min(255, Math.max(0, 128 + sum(heights) + 4 * random()));
  };
  const frame = createTestFrame(width, height, getGrey);
  const image = { width, height, grey: frame.colors.filter((_, i) => i % 3 === 0) };

  it.each([0, 30])('has the plain reference’s maxima above %i', async (threshold) => {
    const [found] = await computeSurf([frame], false, threshold);
    const expected = range(4)
      .flatMap((octave) => findMaxima(image, octave, threshold))
      .filter(({ shift }) => shift <= 1)
      .sort((a, b) => b.response - a.response);
    expect(expected.length).toBeGreaterThan(20);
    expect(found.map(({ response }) => response)).toEqual(expected.map(({ response }) => expect.closeTo(response, 1)));
  });

  it.each([false, true])('has the plain reference’s descriptors, in any batch (upright: %s)', async (upright) => {
    const [found] = await computeSurf([frame], upright, 10);
    expect((await computeSurf([createTestFrame(width, height, getGrey), frame], upright, 10))[1]).toEqual(
      found.map((keypoint) => ({ ...keypoint, frame: 1 })),
    );
    const errors = found.map((keypoint) =>
      computeEuclidean(keypoint.descriptor, computeSurfDescriptor(image, keypoint, upright)),
    );
    // A sample or a cell that lies halfway between two bytes may be rounded to either.
    expect(computeMedian(errors)).toBeLessThan(1e-5);
    expect(Math.max(...errors)).toBeLessThan(0.02);
  });

  it('keeps only keypoints within a frame’s mask', async () => {
    const mask = new Uint8Array(width * height).map((_, pixel) => pixel % width < 60);
    const [[all], [masked]] = [await computeSurf([frame], true, 10), await computeSurf([{ ...frame, mask }], true, 10)];
    expect(masked).toEqual(all.filter(({ x }) => Math.round(x) < 60));
    expect(masked.length).toSatisfy((count) => count > 0 && count < all.length);
  });
});

it('distinguishes weak responses, so that noise yields few candidates', async () => {
  const random = createRandom(1);
  const frame = createTestFrame(200, 200, () => 100 + 6 * random());
  using dispatch = vi.spyOn(Scope.prototype, 'dispatch');
  const [[candidateCount], [maximumCount]] = await gpu.run((scope) => {
    detectSurf(scope, loadImages(scope, [frame]), 0, 1);
    const [, args] = dispatch.mock.calls.find(([{ name }]) => name.endsWith('maxima'));
    return Promise.all([scope.readWords(args.candidateCount, 1), scope.readWords(args.maximumCount, 1)]);
  });
  expect(candidateCount / maximumCount).toBeLessThan(4);
});

it('orders equal responses by position', async () => {
  const random = createRandom(4);
  const tile = range(16).map(() => 255 * random());
  const frame = createTestFrame(240, 200, (x, y) => tile[((x >> 2) % 4) + 4 * ((y >> 2) % 4)]);
  const [found] = await computeSurf([frame], true);
  expect(found.length).toBeGreaterThan(20 * new Set(found.map(({ response }) => response)).size);
  expect(found).toEqual(
    found.toSorted(
      (a, b) => b.response - a.response || b.size - a.size || b.octave - a.octave || b.y - a.y || a.x - b.x,
    ),
  );
});
