import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { FULL_VIEWPORT, projectToPixels, selectNonOverlapping, TILE_SIZE, zoomViewport } from '../src/app/map/layout';
import { range } from '../src/data/lists';
import { chooseLandmarks, computeEmbedding, projectOntoMap } from '../src/engine/map/embedding';
import { LabelOutlierDetector } from '../src/engine/map/label-outliers';
import { createRandom } from './support/clouds';

const computeDistance = (a, b) => Math.hypot(...a.map((value, axis) => value - b[axis]));
const computeRow = (point, points) => Float32Array.from(points, (other) => computeDistance(point, other));
const createLabels = (names) => [...names].map((object) => ({ object, category: object }));

function embedPoints(points, edit = (row) => row) {
  const landmarks = chooseLandmarks(createLabels(points.map((_, i) => `object ${i % 7}`)));
  return computeEmbedding(
    landmarks,
    landmarks.map((view) => edit(computeRow(points[view], points), view)),
  );
}

function findOutliers(names, positions) {
  const points = positions.map((position) => [position]);
  const detector = new LabelOutlierDetector(createLabels(names));
  for (const [view, point] of points.entries()) detector.record(view, computeRow(point, points));
  return detector.list().map(({ view, kind, similarView }) => [view, kind, similarView]);
}

describe('the embedding', () => {
  it('keeps the distances of views that lie in a plane, and of a query among them', () => {
    fc.assert(
      fc.property(fc.nat(), fc.integer({ min: 4, max: 150 }), (seed, count) => {
        const random = createRandom(seed);
        const [query, ...points] = range(count + 1)
          .map(() => [random(), random()])
          .map(([u, v]) => [u + v, 3 * u, 5 - v]);
        const map = embedPoints(points);
        const projected = projectOntoMap(map, computeRow(query, points));
        for (const [i, point] of points.entries()) {
          expect(computeDistance(map.points[i], map.points[0])).toBeCloseTo(computeDistance(point, points[0]), 2);
          expect(computeDistance(map.points[i], projected)).toBeCloseTo(computeDistance(point, query), 2);
        }
      }),
      { seed: 1, numRuns: 15 },
    );
  });

  it('keeps the two widest directions of 10,000 views, from 64 rows', () => {
    const random = createRandom(2);
    const points = range(10_000).map(() => [0.1 * random(), 10 * random(), 0.1 * random(), 6 * random()]);
    const map = embedPoints(points);
    expect(map.landmarks).toHaveLength(64);
    const errors = points.map((point, i) =>
      Math.abs(computeDistance(map.points[i], map.points[0]) - computeDistance(point, points[0])),
    );
    expect(Math.max(...errors)).toBeLessThan(0.15);
  });

  it('takes landmarks from every object, however the views are ordered', () => {
    const labels = createLabels(range(6400).map((i) => `object ${i % 50}`));
    expect(new Set(chooseLandmarks(labels).map((view) => labels[view].object)).size).toBe(50);
  });

  it('gives finite coordinates to one view, to identical views, and to a view without distances', () => {
    const removeDistances = (row, view) =>
      row.map((distance, i) => ([i, view].includes(2) || i === view ? Infinity : distance));
    for (const map of [
      embedPoints([[1]]),
      embedPoints([[1], [1], [1]]),
      embedPoints([[0], [1], [2], [5]], removeDistances),
    ]) {
      expect(map.points.flat().every(Number.isFinite)).toBe(true);
    }
    const [a, b] = embedPoints([[0], [3]]).points;
    expect(computeDistance(a, b)).toBeCloseTo(3);
  });
});

describe('label outliers', () => {
  it('are none in a clean gallery, or where objects have one view each', () => {
    expect(findOutliers('aaabbb', [0, 1, 2, 4, 5, 6])).toEqual([]);
    expect(findOutliers('abc', [0, 1, 50])).toEqual([]);
  });

  it('include a view among those of another object, but not those around it', () => {
    expect(findOutliers('aaabbba', [0, 1, 2, 20, 21, 22, 23])).toEqual([[6, 'mislabelled', 5]]);
  });

  it('leave out a view that is far from all others', () => {
    expect(findOutliers('aaabbba', [0, 1, 2, 20, 21, 22, 30])).toEqual([]);
  });

  it('include each copy but not its original, also when all were added twice or under another name', () => {
    expect(findOutliers('abab', [0, 9, 0, 9.001])).toEqual([
      [2, 'duplicate', 0],
      [3, 'duplicate', 1],
    ]);
    expect(findOutliers('aabbb', [0, 1, 9, 10, 0])).toEqual([[4, 'duplicate', 0]]);
  });
});

describe('the layout', () => {
  const size = { width: 600, height: 400 };
  const random = createRandom(3);
  const points = range(3000).map(() => [random() - 7, 3 * random()]);

  it('fits every view, and gives thumbnails to as many as do not overlap, the preferred first', () => {
    const pixels = projectToPixels(points, size, FULL_VIEWPORT);
    expect(pixels.every(([x, y]) => x > 0 && x < 600 && y > 0 && y < 400)).toBe(true);
    const tiles = selectNonOverlapping([77, ...points.keys()], pixels, size);
    expect(tiles[0]).toBe(77);
    expect(tiles.length).toBeGreaterThan(10);
    for (const a of tiles) expect(tiles.filter((b) => computeDistance(pixels[a], pixels[b]) < TILE_SIZE)).toEqual([a]);
  });

  it('zooms about the pointer', () => {
    const [[x, y], other] = projectToPixels(points, size, FULL_VIEWPORT);
    const after = projectToPixels(points, size, zoomViewport(FULL_VIEWPORT, 3, [x - 300, y - 200]));
    expect(computeDistance(after[0], [x, y])).toBeCloseTo(0);
    expect(computeDistance(after[0], after[1])).toBeCloseTo(3 * computeDistance([x, y], other));
  });
});
