import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createCloud } from '../src/data/cloud';
import { computeOffsets, range } from '../src/data/lists';
import {
  applyOrigins,
  applyPose,
  composePoses,
  computeDisplacement,
  computeRotationAngle,
  createTranslation,
  IDENTITY,
  invertPose,
} from '../src/data/pose';
import { refinePoses } from '../src/geometry/alignment/icp';
import { readConsensus, recordRansac } from '../src/geometry/alignment/ransac';
import { loadBatch } from '../src/geometry/batch';
import { buildGrid } from '../src/geometry/grid';
import { estimateNormals } from '../src/geometry/normals';
import { createRandom, splitTriples } from './support/clouds';
import { gpu } from './support/gpu';

const createRoll = (degrees) => {
  const [c, s] = [Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)];
  return [c, -s, 0, 0, s, c, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
};
const CYCLE_AXES = [0, 1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 0, 0, 0, 0, 1];
const createRandomPose = (random, scale = 1) =>
  composePoses(
    createTranslation(range(3).map(() => scale * random())),
    ...range(3).flatMap(() => [createRoll(360 * random()), CYCLE_AXES]),
  );
const computeDistance = (a, b) => Math.hypot(...a.map((value, axis) => value - b[axis]));

it('poses compose, invert and measure as rigid transforms', () => {
  const pose = composePoses(createTranslation([1, 2, 3]), createRoll(90));
  expect(computeDistance(applyPose(pose, [1, 0, 0]), [1, 3, 3])).toBeCloseTo(0);
  expect(computeDistance(applyPose(invertPose(pose), [1, 3, 3]), [1, 0, 0])).toBeCloseTo(0);
  expect(computeRotationAngle(pose, createRoll(-40))).toBeCloseTo(130);
  expect(computeDisplacement(pose, createRoll(90))).toBeCloseTo(Math.sqrt(14));
  expect(computeDistance(applyPose(applyOrigins(pose, [10, 0, 0], [0, 0, 5]), [11, 0, 0]), [1, 3, 8])).toBeCloseTo(0);
});

describe('RANSAC', () => {
  /** A correspondence for each pose given, and a false one for each null. */
  const createCorrespondences = (poses, random, scale) => {
    const createRandomPoint = () => range(3).map(() => scale * random());
    const view = poses.map(createRandomPoint);
    const query = poses.map((pose, i) =>
      pose ? applyPose(pose, view[i]).map((value) => value + 0.004 * scale * (random() - 0.5)) : createRandomPoint(),
    );
    return { view: Float32Array.from(view.flat()), query: Float32Array.from(query.flat()) };
  };
  const findPoses = (pairs, { inlierDistance, poses = 1 }) =>
    gpu.run((scope) => {
      const values = pairs.flatMap(({ view, query }) =>
        splitTriples(view).flatMap((point, i) => [...point, inlierDistance, ...query.subarray(3 * i, 3 * i + 3), 0]),
      );
      const starts = computeOffsets(pairs.map(({ view }) => view.length / 3));
      const buffers = { correspondences: scope.upload(Float32Array.from(values)), pairStarts: scope.upload(starts) };
      const input = { ...buffers, pairCount: pairs.length, capacity: starts.at(-1) };
      return readConsensus(scope, recordRansac(scope, input, { hypotheses: 512, poses, seed: 0 }));
    });

  it('finds one inlier in twenty at any scale, whatever else is in the batch', () =>
    fc.assert(
      fc.asyncProperty(fc.nat(), fc.constantFrom(0.01, 1, 100), async (seed, scale) => {
        const random = createRandom(seed);
        const truth = createRandomPose(random, scale);
        const pair = createCorrespondences(
          range(300).map((i) => (i % 20 === 7 ? truth : null)),
          random,
          scale,
        );
        const options = { inlierDistance: 0.01 * scale };
        const [[found]] = await findPoses([pair], options);
        expect(computeRotationAngle(found.pose, truth)).toBeLessThan(0.5);
        const [view, query] = [splitTriples(pair.view), splitTriples(pair.query)];
        expect(found.inliers).toEqual(
          range(300).filter((i) => computeDistance(applyPose(truth, view[i]), query[i]) < 0.01 * scale),
        );
        const few = createCorrespondences([truth, truth], random, scale);
        expect(await findPoses([few, pair, createCorrespondences([], random, scale)], options)).toEqual([
          [],
          [found],
          [],
        ]);
      }),
    ));

  it('returns distinct poses, best first, and none for points on a line', async () => {
    const random = createRandom(1);
    const truths = [createRandomPose(random), createRandomPose(random)];
    const pair = createCorrespondences(
      range(100).map((i) => [truths[0], truths[0], truths[1], null][i % 4]),
      random,
      1,
    );
    const line = Float32Array.from(range(30).flatMap((i) => [i, 0, 0]));
    const [found, none] = await findPoses([pair, { view: line, query: line }], { inlierDistance: 0.01, poses: 2 });
    expect(found.map(({ inliers }) => inliers.length)).toEqual([50, 25]);
    expect(none).toEqual([]);
  });
});

describe('ICP', () => {
  /** A textured surface, sampled differently for each seed. */
  const createSurface = ({ seed, scale = 1, relief = 0.05, pose = IDENTITY, light = 1, width = 1 }) => {
    const random = createRandom(seed);
    const flat = range(3000 * width).map(() => [width * random() - 0.5, random() - 0.5]);
    const points = flat.map(([x, y]) => [x, y, 0.9 + relief * Math.sin(9 * x) * Math.cos(7 * y)]);
    const greys = flat.map(([x, y]) => light * (140 + 50 * Math.sin(11 * x) + 50 * Math.sin(13 * y)));
    return createCloud(
      points.flatMap((point) => applyPose(pose, point).map((value) => value * scale)),
      Uint8Array.from(greys.flatMap((grey) => [grey, grey, grey])),
    );
  };
  const truth = composePoses(createTranslation([0.02, -0.015, 0]), createRoll(4));
  const alignClouds = (clouds, trials, options, scale = 1) =>
    gpu.run(async (scope) => {
      const grid = await buildGrid(scope, loadBatch(scope, clouds), 0.06 * scale);
      const normals = estimateNormals(scope, grid);
      return refinePoses(scope, grid, normals, trials, { inlierDistance: 0.03 * scale, ...options });
    });
  const start = { query: 0, view: 1, pose: IDENTITY };

  it.each([1, 0.02])('aligns by shape alone, at scale %d', async (scale) => {
    const clouds = [createSurface({ seed: 1, scale, pose: truth }), createSurface({ seed: 2, scale })];
    const fits = await alignClouds(clouds, [start, { ...start, pose: createRoll(9) }], { colorWeight: 0 }, scale);
    for (const { pose, overlap, residual } of fits) {
      expect(computeRotationAngle(pose, truth)).toBeLessThan(0.2);
      expect(pose[3] / scale).toBeCloseTo(0.02, 2);
      expect(overlap).toBeGreaterThan(0.98);
      expect(residual / scale).toBeLessThan(0.002);
    }
  });

  it('aligns a plane by its colour, under other lighting, and leaves it unchanged without colour', async () => {
    const clouds = [
      createSurface({ seed: 1, relief: 0, pose: truth, light: 0.6 }),
      createSurface({ seed: 2, relief: 0 }),
    ];
    const [coloured] = await alignClouds(clouds, [start], { colorWeight: 0.5 });
    expect(computeRotationAngle(coloured.pose, truth)).toBeLessThan(0.2);
    expect(computeDisplacement(coloured.pose, truth)).toBeLessThan(0.002);
    const [unmoved] = await alignClouds(clouds, [start], { colorWeight: 0.5, iterations: 0 });
    expect(unmoved.colorResidual).toBeGreaterThan(3 * coloured.colorResidual);
    const [plain] = await alignClouds(clouds, [start], { colorWeight: 0 });
    expect(computeRotationAngle(plain.pose, IDENTITY)).toBeLessThan(0.01);
  });

  it('measures the points that a view covers, and none for an empty one', async () => {
    const clouds = [
      createSurface({ seed: 1, relief: 0 }),
      createSurface({ seed: 2, relief: 0, width: 0.5 }),
      createCloud([]),
    ];
    const translated = { ...start, pose: createTranslation([0, 0, 0.01]) };
    const options = { colorWeight: 0, iterations: 0, withErrors: true };
    const [half, empty] = await alignClouds(clouds, [translated, { ...start, view: 2 }], options);
    const view = splitTriples(clouds[1].positions).map((point) => applyPose(translated.pose, point));
    const covered = splitTriples(clouds[0].positions).map((point) =>
      view.some((other) => computeDistance(point, other) < 0.03),
    );
    expect([...half.errors].map(Number.isFinite)).toEqual(covered);
    expect(half.overlap).toBeCloseTo(covered.filter(Boolean).length / 3000, 5);
    expect(half.residual).toBeCloseTo(0.01, 5);
    expect([empty.overlap, empty.errors.some(Number.isFinite)]).toEqual([0, false]);
  });
});
