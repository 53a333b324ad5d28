import countSamples from '#shaders/geometry/count_samples.wgsl';
import fillDepth from '#shaders/geometry/fill_depth.wgsl';
import markSamples from '#shaders/geometry/mark_samples.wgsl';
import nearestSample from '#shaders/geometry/nearest_sample.wgsl';
import sampleVoxels from '#shaders/geometry/sample_voxels.wgsl';
import writeSamples from '#shaders/geometry/write_samples.wgsl';
import { NONE } from '#shaders/gpu/reduce.wgsl';
import { range, splitLike } from '../data/lists';
import { gatherRows } from '../gpu/gather';
import { computePrefixSums } from '../gpu/prefix-sums';
import type { Scope } from '../gpu/scope';
import { allocateBatch, type Batch } from './batch';
import type { Grid } from './grid';
import type { Images } from './images';
import { packCamera } from './pixel-runs';

/** Frames as evenly sampled clouds. */
export interface Samples {
  batch: Batch;
  /** For each point of the batch, its pixel in its frame. */
  pixelIndices: GPUBuffer;
}

/** A point for every pixel, with z = 0 where there is none. Holes up to `holeSize` pixels wide or tall are filled. */
export function unprojectImages(scope: Scope, { frames, area, args }: Images, holeSize: number): GPUBuffer {
  const masked = frames.map(({ depth, mask }) => (mask ? depth.map((value, i) => mask[i] && value) : depth));
  const depths = frames.length === 1 ? masked[0] : new Uint16Array(area * frames.length);
  if (frames.length > 1) for (const [f, depth] of masked.entries()) depths.set(depth, f * area);
  const pixelPoints = scope.createBuffer(4 * depths.length);
  const cameras = scope.upload(Float32Array.from(frames.flatMap(packCamera)));
  scope.dispatch(
    fillDepth,
    { ...args, depths: scope.uploadBytes(depths), cameras, pixelPoints, holeSize },
    { threads: depths.length },
  );
  return pixelPoints;
}

/** Keeps one seeded pixel in each voxel, so that near surfaces do not outweigh far ones. */
export async function sampleByArea(
  scope: Scope,
  images: Images,
  pixelPoints: GPUBuffer,
  spacing: number,
  seed: number,
): Promise<Samples> {
  const { frames, area } = images;
  const threads = area * frames.length;
  const frameWords = Math.ceil(area / 32);
  const words = frameWords * frames.length;
  const [sampleMask, sampleOffsets] = [scope.createBuffer(words), scope.createBuffer(words + 1)];
  const args = { ...images.args, pixelPoints, priorities: scope.createBuffer(2 * threads), sampleMask, spacing, seed };
  scope.dispatch(sampleVoxels, args, { threads });
  scope.dispatch(markSamples, args, { threads });
  scope.dispatch(countSamples, { ...args, sampleCounts: sampleOffsets }, { threads: words });
  computePrefixSums(scope, sampleOffsets, words + 1);

  const firstWords = Uint32Array.from(range(frames.length + 1), (f) => f * frameWords);
  const frameOffsets = await scope.readWords(gatherRows(scope, sampleOffsets, 1, firstWords), firstWords.length);
  const batch = allocateBatch(
    scope,
    frames.map((_, f) => ({ count: frameOffsets[f + 1] - frameOffsets[f], viewpoint: [0, 0, 0] })),
  );
  const pixelIndices = scope.createBuffer(batch.length);
  const cloudStarts = scope.upload(batch.starts);
  scope.dispatch(
    writeSamples,
    { ...args, ...batch.buffers, sampleOffsets, cloudStarts, pixelIndices },
    { threads: words, cost: 1000 },
  );
  return { batch, pixelIndices };
}

/** For some pixels of each frame, the nearest sample within the grid's radius, or null. */
export async function findNearestSamples(
  scope: Scope,
  grid: Grid,
  { area }: Images,
  pixelPoints: GPUBuffer,
  pixels: number[][],
): Promise<(number | null)[][]> {
  const { starts, counts } = grid.batch;
  const requests = Uint32Array.from(
    pixels.flatMap((indices, f) => indices.flatMap((pixel) => [f * area + pixel, starts[f]])),
  );
  const count = requests.length / 2;
  const nearest = scope.createBuffer(count);
  const args = { ...grid.args, pixelPoints, requests: scope.upload(requests), nearest, count };
  scope.dispatch(nearestSample, args, { threads: count, cost: 20 * grid.candidates });
  const found = await scope.readWords(nearest, count);
  return splitLike(found, pixels).map((indices, f) =>
    indices.map((point) => (point === NONE || counts[f] === 0 ? null : point)),
  );
}
