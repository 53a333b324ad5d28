import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createCloud } from '../src/data/cloud';
import { range } from '../src/data/lists';
import { Regions } from '../src/features/regions';
import { loadBatch, readVectors } from '../src/geometry/batch';
import { buildGrid } from '../src/geometry/grid';
import { loadImages } from '../src/geometry/images';
import { sampleByArea, unprojectImages } from '../src/geometry/sampling';
import { computeNormals, findWithinRadius } from './reference/geometry';
import { computeShapeDistribution, computeSpinImage } from './reference/places';
import { computeRelativeL1, createWavyCloud, splitRows, splitTriples } from './support/clouds';
import { createTestFrame } from './support/frames';
import { gpu } from './support/gpu';

describe('depth', () => {
  it('has its small holes filled, from the far side at a step, and its large ones left', async () => {
    const getDepth = (x, y) => {
      if (x === 5 || x === 6 || x === 15 || (x > 19 && x < 30)) return 0;
      return x < 15 ? 1000 + 10 * x + y : 2000;
    };
    const points = await gpu.run((scope) =>
      scope.readFloats(
        unprojectImages(scope, loadImages(scope, [createTestFrame(32, 3, () => 0, getDepth)]), 4),
        4 * 96,
      ),
    );
    expect([5, 6, 15, 20, 25].map((x) => Math.round(1000 * points[4 * (32 + x) + 2]))).toEqual([
      1051, 1061, 2000, 0, 0,
    ]);
  });

  it('is sampled evenly by area, differently for each seed', async () => {
    const frame = createTestFrame(
      240,
      240,
      () => 0,
      (x) => (x < 120 ? 1000 : 2000),
    );
    const samplePoints = (seed) =>
      gpu.run(async (scope) => {
        const images = loadImages(scope, [frame]);
        const { batch } = await sampleByArea(scope, images, unprojectImages(scope, images, 0), 0.02, seed);
        return splitTriples((await readVectors(scope, batch, batch.buffers.points))[0]);
      });
    const points = await samplePoints(0);
    const perSquareMetre = [
      [1, 0.5],
      [2, 2],
    ].map(([depth, area]) => points.filter(([, , z]) => Math.abs(z - depth) < 0.01).length / area);
    for (const density of perSquareMetre) expect(density / 2500).toBeCloseTo(1, 0.7);
    expect(await samplePoints(0)).toEqual(points);
    expect(await samplePoints(1)).not.toEqual(points);
  });
});

describe('spin images and shape distributions', () => {
  const NORMAL_RADIUS = 0.01;
  const describeRegions = (cloud, keypoints, sampling) =>
    gpu.run(async (scope) => {
      const grid = await buildGrid(scope, loadBatch(scope, [createWavyCloud(9, 40), cloud]), NORMAL_RADIUS);
      const regions = new Regions(scope, grid, [[], keypoints.map((index) => grid.batch.starts[1] + index)], {
        seed: 0,
        ...sampling,
      });
      const readRows = async ({ rows, described }, length) =>
        splitRows(await scope.readFloats(rows, length * keypoints.length), length).map((row, k) =>
          described[k] ? row : null,
        );
      return {
        spins: await readRows(await regions.computeSpinImages(), 100),
        distributions: await readRows(await regions.computeShapeDistributions(), 16),
      };
    });

  async function computeErrors(cloud, keypoints, sampling) {
    const { spins, distributions } = await describeRegions(cloud, keypoints, sampling);
    const points = splitTriples(cloud.positions);
    const normals = computeNormals(points, cloud.viewpoint, NORMAL_RADIUS);
    return keypoints.map((keypoint, k) => {
      const near = findWithinRadius(points, points[keypoint], sampling.radius)
        .filter((i) => i !== keypoint)
        .map((i) => points[i]);
      expect([spins[k] !== null, distributions[k] !== null]).toEqual([
        near.length > 1 && normals[keypoint] !== null,
        near.length > 1,
      ]);
      return {
        neighbours: near.length,
        spin: spins[k]
          ? computeRelativeL1(spins[k], computeSpinImage(points[keypoint], normals[keypoint], near, sampling.radius))
          : 0,
        distribution: distributions[k]
          ? computeRelativeL1(distributions[k], computeShapeDistribution(near, sampling.radius))
          : 0,
      };
    });
  }

  it('agree with the plain references where a region is taken whole', async () => {
    await fc.assert(
      fc.asyncProperty(fc.nat(), fc.integer({ min: 6, max: 65 }), async (seed, count) => {
        for (const { spin, distribution } of await computeErrors(createWavyCloud(seed, count, 0.02), range(count), {
          radius: 0.015,
          capacity: 256,
        })) {
          expect(Math.max(spin, distribution / 4)).toBeLessThan(1e-3);
        }
      }),
    );
  });

  it('approximate the references where they only sample a region', async () => {
    for (const { neighbours, spin, distribution } of await computeErrors(createWavyCloud(1, 1500), [0, 1, 2, 3], {
      radius: 0.04,
      capacity: 256,
    })) {
      expect(neighbours).toBeGreaterThan(512);
      expect(Math.max(spin, distribution)).toBeLessThan(0.2);
    }
  });

  it('are unchanged by a rigid motion', async () => {
    const cloud = createWavyCloud(2, 900);
    const sampling = { radius: 0.03, capacity: 256 };
    const before = await describeRegions(cloud, [0, 1, 2], sampling);
    const angle = fc.integer({ min: 0, max: 359 }).map((degrees) => (degrees * Math.PI) / 180);
    await fc.assert(
      fc.asyncProperty(angle, angle, fc.integer({ min: -100, max: 100 }), async (a, b, shift) => {
        const rotate = ([x, y, z], by) => [z, x * Math.cos(by) - y * Math.sin(by), x * Math.sin(by) + y * Math.cos(by)];
        const transformPoint = (point) => rotate(rotate(point, a), b).map((value) => value + shift);
        const after = await describeRegions(
          createCloud(splitTriples(cloud.positions).flatMap(transformPoint), null, transformPoint(cloud.viewpoint)),
          [0, 1, 2],
          sampling,
        );
        for (const kind of ['spins', 'distributions'])
          expect(computeRelativeL1(after[kind].flat(), before[kind].flat())).toBeLessThan(1e-3);
      }),
    );
  });
});
