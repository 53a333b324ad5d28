import voxelLeaders from '#shaders/geometry/voxel_leaders.wgsl';
import voxelMeans from '#shaders/geometry/voxel_means.wgsl';
import voxelsToPoints from '#shaders/geometry/voxels_to_points.wgsl';
import { type Cloud, createVec3 } from '../data/cloud';
import { sampleIndices } from '../data/lists';
import type { Source } from '../data/source';
import { gatherRows } from '../gpu/gather';
import type { Scope } from '../gpu/scope';
import { type Batch, type LoadedBatch, loadBatch, unpadVectors } from './batch';
import { resizeBatch } from './filter';
import { CELL_MARGIN, recordGrid, SMALL_CLOUD } from './grid';
import { countPixelsInRadius } from './normals';

const DENSITY_SAMPLES = 512;

/** For each source, the mean position and colour of its points in each voxel. Its `counts` are those of the points. */
export interface Voxels extends Batch {
  /** The sources as they were uploaded. They have the same `starts`. */
  pointBatch: LoadedBatch;
  /** For each voxel, how many points it averages. */
  pointCounts: GPUBuffer;
  /** Turns a buffer with a word for each voxel into one with that word for each of the voxel's points. */
  copyToPoints(voxelValues: GPUBuffer): GPUBuffer;
  /** Reads how many voxels each source has. */
  readCounts(): Promise<number[]>;
  readClouds(): Promise<Cloud[]>;
}

/** Voxels come in an order that is scattered over the cloud, and that hardly depends on the order of its points. */
export function averageVoxels(scope: Scope, sources: Source[], side: number): Voxels {
  const pointBatch = loadBatch(scope, sources);
  const { length, starts, counts } = pointBatch;
  const densities = sources.map((source, c) => (counts[c] > SMALL_CLOUD ? estimatePointsPerVoxel(source, side) : 0));
  const grid = recordGrid(scope, pointBatch, CELL_MARGIN * side, Math.max(0, ...densities));
  const [offsets, pointCounts] = [scope.createBuffer(length + 1), scope.createBuffer(length)];
  const args = { ...grid.args, leaders: scope.createBuffer(length), offsets };
  const launch = { threads: length, cost: 2 * grid.candidates };
  scope.dispatch(voxelLeaders, { ...args, flags: offsets }, launch);
  const batch = resizeBatch(scope, pointBatch, offsets);
  scope.dispatch(voxelMeans, { ...args, voxels: batch.buffers.points, pointCounts }, launch);

  const copyToPoints = (voxelValues: GPUBuffer): GPUBuffer => {
    const pointValues = scope.createBuffer(length);
    scope.dispatch(voxelsToPoints, { ...args, voxelValues, pointValues }, { threads: length });
    return pointValues;
  };
  const readCounts = async (): Promise<number[]> => {
    const firsts = await scope.readWords(gatherRows(scope, offsets, 1, starts), starts.length);
    return sources.map((_, c) => firsts[c + 1] - firsts[c]);
  };
  const readClouds = async (): Promise<Cloud[]> => {
    const [voxelCounts, means] = await Promise.all([readCounts(), scope.readFloats(batch.buffers.points, 4 * length)]);
    return sources.map((source, c) => ({
      ...(source.kind === 'cloud' ? source : { origin: [0, 0, 0], viewpoint: [0, 0, 0] }),
      kind: 'cloud',
      positions: unpadVectors(means, starts[c], voxelCounts[c]),
      colors: source.colors && unpackColors(means, starts[c], voxelCounts[c]),
    }));
  };
  return { ...batch, pointBatch, pointCounts, copyToPoints, readCounts, readClouds };
}

/** Returns a function that averages each source once, after `prepare`, and caches its voxels for the source's lifetime. */
export function createVoxelCache<S extends Source>(
  side: number,
  prepare: (source: S) => Source = (source) => source,
): (scope: Scope, sources: S[]) => Promise<Cloud[]> {
  const cache = new WeakMap<S, Cloud>();
  return async (scope, sources) => {
    const missing = [...new Set(sources)].filter((source) => !cache.has(source));
    if (missing.length > 0) {
      const clouds = await scope.runNested((inner) => averageVoxels(inner, missing.map(prepare), side).readClouds());
      for (const [c, source] of missing.entries()) cache.set(source, clouds[c]);
    }
    return sources.map((source) => cache.get(source) as Cloud);
  };
}

/** Only sizes the slices, so a sample suffices, and saves reading the exact figure back. */
function estimatePointsPerVoxel(source: Source, side: number): number {
  if (source.kind === 'frame') return countPixelsInRadius(source, side / 2);
  const count = source.positions.length / 3;
  const voxels = Map.groupBy(sampleIndices(count, DENSITY_SAMPLES), (point) =>
    createVec3((axis) => Math.floor(source.positions[3 * point + axis] / side)).join(),
  );
  return (Math.max(...voxels.values().map(({ length }) => length - 1)) * count) / DENSITY_SAMPLES;
}

function unpackColors(points: Float32Array, first: number, count: number): Uint8Array {
  const [bytes, colors] = [new Uint8Array(points.buffer, 16 * first), new Uint8Array(3 * count)];
  for (let i = 0; i < count; i++) {
    for (let channel = 0; channel < 3; channel++) colors[3 * i + channel] = bytes[16 * i + 12 + channel];
  }
  return colors;
}
