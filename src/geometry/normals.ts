import frameNormals from '#shaders/geometry/frame_normals.wgsl';
import keypointNormalsKernel from '#shaders/geometry/keypoint_normals.wgsl';
import normalsKernel from '#shaders/geometry/normals.wgsl';
import type { Frame } from '../data/frame';
import { sampleIndices, sum } from '../data/lists';
import type { Scope } from '../gpu/scope';
import type { Batch, LoadedBatch } from './batch';
import type { Grid } from './grid';
import type { PixelRuns } from './pixel-runs';

/** A unit normal for each point, facing its cloud's viewpoint; zero with fewer than three points in range. */
export function estimateNormals(scope: Scope, grid: Grid): GPUBuffer {
  const normals = scope.createBuffer(4 * grid.batch.length);
  scope.dispatch(normalsKernel, { ...grid.args, normals }, { threads: grid.batch.length, cost: 25 * grid.candidates });
  return normals;
}

/** The same for a batch as it was loaded. Unmasked pinhole frames are searched in image space; others need a grid. */
export async function estimateSourceNormals(
  scope: Scope,
  batch: LoadedBatch,
  radius: number,
  getGrid: (radius: number) => Promise<Grid>,
): Promise<GPUBuffer> {
  const isUnmaskedPinhole = (runs: PixelRuns | null): runs is PixelRuns =>
    runs !== null && !runs.frame.mask && !runs.frame.camera.distortion;
  const normals = batch.frames.every(isUnmaskedPinhole)
    ? scope.createBuffer(4 * batch.length)
    : estimateNormals(scope, await getGrid(radius));
  for (const [c, runs] of batch.frames.entries()) {
    if (!isUnmaskedPinhole(runs)) continue;
    scope.dispatch(
      frameNormals,
      { ...batch.buffers, ...runs.args, normals, radius, cloudStart: batch.starts[c] },
      { groups: runs.runCount, cost: 2000 + 70 * countPixelsInRadius(runs.frame, radius) },
    );
  }
  return normals;
}

/** Roughly how many pixels one search visits. */
export function countPixelsInRadius({ depth, camera }: Frame, radius: number): number {
  const readings = sampleIndices(depth.length, 997).flatMap((pixel) => depth[pixel] || []);
  const getWindowArea = (reading: number): number => ((2 * camera.fx * radius * camera.depthScale) / reading) ** 2;
  return sum(readings.map((reading) => Math.min(depth.length, getWindowArea(reading)))) / Math.max(1, readings.length);
}

/** The same for `count` points alone, in a row for each. */
export function estimateNormalsAt(scope: Scope, grid: Grid, keypoints: GPUBuffer, count: number): GPUBuffer {
  const keypointNormals = scope.createBuffer(4 * count);
  scope.dispatch(
    keypointNormalsKernel,
    { ...grid.args, keypoints, keypointNormals, count },
    { threads: count, cost: 25 * grid.candidates },
  );
  return keypointNormals;
}

/** Uploads normals computed elsewhere, as x, y, z for each point of each cloud. A NaN row means none. */
export function uploadNormals(scope: Scope, batch: Batch, cloudNormals: Float32Array[]): GPUBuffer {
  const padded = new Float32Array(4 * batch.length);
  for (const [c, normals] of cloudNormals.entries()) {
    for (let i = 0; i < batch.counts[c]; i++) {
      const normal = normals.subarray(3 * i, 3 * i + 3);
      const length = Math.hypot(...normal);
      if (length > 0 && Number.isFinite(length)) {
        padded.set(
          normal.map((value) => value / length),
          4 * (batch.starts[c] + i),
        );
      }
    }
  }
  return scope.upload(padded);
}
