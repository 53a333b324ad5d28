import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { Cloud, TILE } from '#shaders/geometry/batch.wgsl';
import { createCloud } from '../src/data/cloud';
import { computeQuantile, range, sampleIndices, sum } from '../src/data/lists';
import { removeOutliers } from '../src/geometry/filter';
import { averageVoxels } from '../src/geometry/voxels';
import { createWavyCloud, splitTriples } from './support/clouds';
import { gpu } from './support/gpu';

it('gives each voxel the mean of its points, whatever else is in the batch', async () => {
  const property = fc.asyncProperty(fc.nat(), fc.integer({ min: 1, max: 900 }), async (seed, count) => {
    const cloud = createWavyCloud(seed, count);
    const { voxels, membership } = await gpu.run(async (scope) => {
      const batch = averageVoxels(scope, [createWavyCloud(1), createCloud([]), cloud], 0.005);
      const voxelIndices = batch.copyToPoints(scope.upload(Uint32Array.from(range(batch.length))));
      const [clouds, indices] = await Promise.all([batch.readClouds(), scope.readWords(voxelIndices, batch.length)]);
      return { voxels: clouds[2], membership: indices.subarray(batch.starts[2]).map((i) => i - batch.starts[2]) };
    });
    const [points, colors] = [splitTriples(cloud.positions), splitTriples(cloud.colors)];
    const cells = [...Map.groupBy(range(count), (i) => points[i].map((x) => Math.floor(x / 0.005)).join()).values()];
    expect(voxels.positions.length / 3).toBe(cells.length);
    for (const members of cells) {
      const [voxel, ...others] = new Set(members.map((i) => membership[i]));
      expect(others).toEqual([]);
      for (const axis of range(3)) {
        const computeMean = (values) => sum(members.map((i) => values[i][axis])) / members.length;
        expect(voxels.positions[3 * voxel + axis]).toBeCloseTo(computeMean(points), 6);
        expect(Math.abs(voxels.colors[3 * voxel + axis] - computeMean(colors))).toBeLessThan(0.51);
      }
    }
  });
  await fc.assert(property, { numRuns: 6 });
});

it('removes the voxels that are far from their cloud’s median, and keeps the order of the others', async () => {
  const property = fc.asyncProperty(fc.nat(), fc.integer({ min: 1, max: 3000 }), async (seed, count) => {
    const { cloud, start, tiles, sourceIndices } = await gpu.run(async (scope) => {
      const voxels = averageVoxels(
        scope,
        [createWavyCloud(1), createCloud([]), createWavyCloud(seed, count, 0.2)],
        0.005,
      );
      const kept = removeOutliers(scope, voxels);
      return {
        cloud: (await voxels.readClouds())[2],
        start: kept.starts[2],
        tiles: await scope.readWords(kept.buffers.tiles, (Cloud.words * kept.length) / TILE),
        sourceIndices: await scope.readWords(kept.sourceIndices, kept.length),
      };
    });
    const points = splitTriples(cloud.positions);
    const samples = sampleIndices(points.length, 512).map((i) => points[i]);
    const centre = range(3).map((axis) =>
      computeQuantile(
        samples.map((point) => point[axis]),
        0.5,
      ),
    );
    const distances = points.map((point) => Math.hypot(...point.map((value, axis) => value - centre[axis])));
    const outerLimit = 10 * computeQuantile(distances, 0.5);
    const limit =
      2.5 *
      computeQuantile(
        distances.filter((distance) => distance <= outerLimit),
        0.75,
      );
    const expected = range(points.length).filter((i) => distances[i] <= Math.min(limit, outerLimit));
    const keptCount = tiles[(Cloud.words * start) / TILE + Cloud.offsets.count];
    expect([...sourceIndices.subarray(start, start + keptCount)]).toEqual(expected.map((i) => start + i));
  });
  await fc.assert(property, {
    numRuns: 8,
    examples: [
      [1, 1],
      [2, 3000],
    ],
  });
});
