import { TILE } from '#shaders/geometry/batch.wgsl';
import farthestPoints from '#shaders/geometry/farthest_points.wgsl';
import harrisMaxima from '#shaders/geometry/harris_maxima.wgsl';
import harrisRefine from '#shaders/geometry/harris_refine.wgsl';
import harrisResponse from '#shaders/geometry/harris_response.wgsl';
import { NONE } from '#shaders/gpu/reduce.wgsl';
import { computeOffsets, splitLike } from '../data/lists';
import { gatherRows } from '../gpu/gather';
import type { Scope } from '../gpu/scope';
import { type Batch, unpadVectors } from './batch';
import type { Grid } from './grid';

const SAMPLES_WITHOUT_CORNERS = 8;

/** For each cloud of a batch, indices into the whole batch's points. */
export type Keypoints = number[][];

export function computeHarrisResponses(scope: Scope, grid: Grid, normals: GPUBuffer): GPUBuffer {
  const responses = scope.createBuffer(grid.batch.length);
  const launch = { threads: grid.batch.length, cost: 25 * grid.candidates };
  scope.dispatch(harrisResponse, { ...grid.args, normals, responses }, launch);
  return responses;
}

/** The points whose response is over the threshold and the largest in range, in index order. */
export async function findCorners(
  scope: Scope,
  grid: Grid,
  responses: GPUBuffer,
  threshold: number,
): Promise<Keypoints> {
  const { length, starts, counts } = grid.batch;
  const maxima = scope.createBuffer(length / TILE);
  const launch = { threads: length, cost: 10 * grid.candidates };
  scope.dispatch(harrisMaxima, { ...grid.args, responses, maxima, threshold }, launch);
  const words = await scope.readWords(maxima, length / TILE);
  return counts.map((_, c) => {
    const corners: number[] = [];
    for (let tile = starts[c] / TILE; tile < starts[c + 1] / TILE; tile++) {
      for (let bits = words[tile]; bits !== 0; bits &= bits - 1)
        corners.push(TILE * tile + 31 - Math.clz32(bits & -bits));
    }
    return corners;
  });
}

/** Corners that end on the same point become one. */
export async function refineCorners(
  scope: Scope,
  grid: Grid,
  normals: GPUBuffer,
  corners: Keypoints,
): Promise<Keypoints> {
  const allIndices = Uint32Array.from(corners.flat());
  const refined = scope.createBuffer(allIndices.length);
  const launch = { groups: allIndices.length, cost: 20 * grid.candidates };
  scope.dispatch(harrisRefine, { ...grid.args, normals, corners: scope.upload(allIndices), refined }, launch);
  const refinedIndices = await scope.readWords(refined, allIndices.length);
  return splitLike(refinedIndices, corners).map(sortUnique);
}

/** Adds farthest-point samples to each cloud that has no keypoints. */
export async function sampleWhereEmpty(
  scope: Scope,
  batch: Batch,
  normals: GPUBuffer,
  keypoints: Keypoints,
): Promise<Keypoints> {
  const needsSamples = (c: number): boolean => keypoints[c].length === 0 && batch.counts[c] > 0;
  const cloudStarts = batch.starts.subarray(0, -1).filter((_, c) => needsSamples(c));
  if (cloudStarts.length === 0) return keypoints;

  const sampleCount = SAMPLES_WITHOUT_CORNERS;
  const samples = scope.createBuffer(sampleCount * cloudStarts.length);
  const squaredDistances = scope.createBuffer(batch.length);
  const args = {
    ...batch.buffers,
    normals,
    cloudStarts: scope.upload(cloudStarts),
    squaredDistances,
    samples,
    sampleCount,
  };
  scope.dispatch(farthestPoints, args, { groups: cloudStarts.length, cost: (20 * batch.length) / keypoints.length });
  const chosen = [...(await scope.readWords(samples, sampleCount * cloudStarts.length))];
  return keypoints.map((indices, c) => (needsSamples(c) ? sortUnique(chosen.splice(0, sampleCount)) : indices));
}

/** x, y, z of each cloud's keypoints. */
export async function readCentres(scope: Scope, batch: Batch, keypoints: Keypoints): Promise<Float32Array[]> {
  const allIndices = Uint32Array.from(keypoints.flat());
  const points = await scope.readFloats(gatherRows(scope, batch.buffers.points, 4, allIndices), 4 * allIndices.length);
  const starts = computeOffsets(keypoints.map((indices) => indices.length));
  return keypoints.map((indices, c) => unpadVectors(points, starts[c], indices.length));
}

function sortUnique(indices: number[]): number[] {
  return [...new Set(indices)].filter((index) => index !== NONE).sort((a, b) => a - b);
}
