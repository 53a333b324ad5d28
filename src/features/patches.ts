import histogramsKernel, { COLOR_BINS, PAIR_BINS } from '#shaders/features/patches/histograms.wgsl';
import keypointsKernel, { MAX_PATCHES } from '#shaders/features/patches/keypoints.wgsl';
import ringsKernel, { Patch } from '#shaders/features/patches/rings.wgsl';
import tintsKernel from '#shaders/features/patches/tints.wgsl';
import { pickTriples } from '../data/cloud';
import { computeSquaredDistanceTo } from '../data/framing';
import { computeQuantile, pickRows, range, sampleIndices } from '../data/lists';
import { type Batch, unpadVectors } from '../geometry/batch';
import { removeOutliers } from '../geometry/filter';
import { recordGrid } from '../geometry/grid';
import { estimateNormals } from '../geometry/normals';
import type { Scope } from '../gpu/scope';

/** Patches are computed from voxels of this side, whatever the sensor's spacing. */
export const VOXEL_SIDE = 0.005;
export const NORMAL_RADIUS = 0.0125;

/** A patch starts with x, y, z and 1. Its other values are weighted for L2 distances. */
export const PATCH_WIDTH = Patch.words;

export { COLOR_BINS, PAIR_BINS };

const DIAMETER_SAMPLES = 128;

/** What the host needs to know of a described cloud. */
export interface PatchSummary {
  /** x, y, z of each patch. Empty if the cloud is too small or sparse to describe. */
  positions: Float32Array;
  /** Histograms of point pairs and of colours. Each sums to 1. */
  pairs: Float32Array;
  colors: Float32Array;
  /** In metres. */
  diameter: number;
}

/** The description that galleries store. It serves with and without colour. */
export interface Appearance extends Omit<PatchSummary, 'positions'> {
  /** For each patch, the index of its voxel. */
  keypoints: Uint32Array;
  patches: Float32Array;
}

/** Described clouds on the GPU. Each has `MAX_PATCHES` rows of `patches`, and one row of the other buffers. */
export interface PatchBatch {
  cloudCount: number;
  buffers: Record<'patches' | 'patchCounts' | 'pairs' | 'colors', GPUBuffer>;
  readSummaries(): Promise<PatchSummary[]>;
}

/** Describes clouds of voxels, without their outliers. Keypoints are evenly sampled among the voxels with a normal. */
export function describePatches(
  scope: Scope,
  voxels: Batch,
): PatchBatch & { readAppearances(): Promise<Appearance[]> } {
  const batch = removeOutliers(scope, voxels);
  const { starts, counts, length, sourceIndices } = batch;
  const [cloudCount, rowCount] = [counts.length, MAX_PATCHES * counts.length];
  const buffers = {
    patches: scope.createBuffer(PATCH_WIDTH * rowCount),
    patchCounts: scope.createBuffer(cloudCount),
    pairs: scope.createBuffer(PAIR_BINS * cloudCount),
    colors: scope.createBuffer(COLOR_BINS * cloudCount),
  };
  const args = {
    ...batch.buffers,
    ...buffers,
    sourceIndices,
    cloudCount,
    cloudStarts: scope.upload(starts),
    normals: estimateNormals(scope, recordGrid(scope, batch, NORMAL_RADIUS)),
    tints: scope.createBuffer(4 * length),
    keypoints: scope.createBuffer(4 * rowCount),
    keypointIndices: scope.createBuffer(rowCount),
  };
  scope.dispatch(keypointsKernel, args, { threads: cloudCount, cost: 30 * MAX_PATCHES });
  scope.dispatch(tintsKernel, args, { threads: length });
  scope.dispatch(ringsKernel, args, { threads: rowCount, cost: 120 * Math.max(...counts) });
  scope.dispatch(histogramsKernel, args, { groups: cloudCount, cost: 200_000 });

  const readSummaries = async (): Promise<(PatchSummary & Pick<Appearance, 'keypoints'>)[]> => {
    const [patchCounts, keypoints, pairs, colors] = await Promise.all([
      scope.readWords(buffers.patchCounts, cloudCount),
      scope.readWords(args.keypoints, 4 * rowCount),
      scope.readFloats(buffers.pairs, PAIR_BINS * cloudCount),
      scope.readFloats(buffers.colors, COLOR_BINS * cloudCount),
    ]);
    return Array.from(patchCounts, (count, c) => {
      const positions = unpadVectors(new Float32Array(keypoints.buffer), MAX_PATCHES * c, count);
      return {
        positions,
        keypoints: new Uint32Array(count).map((_, k) => keypoints[4 * (MAX_PATCHES * c + k) + 3]),
        pairs: pickRows(pairs, PAIR_BINS, [c]),
        colors: pickRows(colors, COLOR_BINS, [c]),
        diameter: computeDiameter(positions),
      };
    });
  };
  const readAppearances = async (): Promise<Appearance[]> => {
    const [summaries, rows] = await Promise.all([
      readSummaries(),
      scope.readFloats(buffers.patches, PATCH_WIDTH * rowCount),
    ]);
    return summaries.map(({ positions, ...summary }, c) => {
      const start = PATCH_WIDTH * MAX_PATCHES * c;
      return { ...summary, patches: rows.slice(start, start + PATCH_WIDTH * summary.keypoints.length) };
    });
  };
  return { cloudCount, buffers, readSummaries, readAppearances };
}

/** Uploads stored descriptions. */
export function uploadAppearances(scope: Scope, appearances: Appearance[]): PatchBatch {
  const uploadField = (field: 'patches' | 'pairs' | 'colors', stride: number): GPUBuffer => {
    const values = new Float32Array(stride * appearances.length);
    for (const [c, appearance] of appearances.entries()) values.set(appearance[field], stride * c);
    return scope.upload(values);
  };
  return {
    cloudCount: appearances.length,
    buffers: {
      patches: uploadField('patches', PATCH_WIDTH * MAX_PATCHES),
      patchCounts: scope.upload(Uint32Array.from(appearances, ({ patches }) => countPatches(patches))),
      pairs: uploadField('pairs', PAIR_BINS),
      colors: uploadField('colors', COLOR_BINS),
    },
    readSummaries: async () => appearances.map(summarizeAppearance),
  };
}

export function summarizeAppearance(appearance: Appearance): PatchSummary {
  return { ...appearance, positions: getPatchPositions(appearance.patches) };
}

export function countPatches(patches: Float32Array): number {
  return patches.length / PATCH_WIDTH;
}

/** At most `limit` patches, evenly spaced. */
export function samplePatches(patches: Float32Array, limit: number): Float32Array {
  return pickRows(patches, PATCH_WIDTH, sampleIndices(countPatches(patches), limit));
}

/** x, y, z of each patch. */
export function getPatchPositions(patches: Float32Array): Float32Array {
  const positions = new Float32Array(3 * countPatches(patches));
  for (const row of range(countPatches(patches))) {
    for (let axis = 0; axis < 3; axis++) positions[3 * row + axis] = patches[PATCH_WIDTH * row + axis];
  }
  return positions;
}

/** The 99th percentile of the distances between patches, whose `positions` are x, y, z values. */
function computeDiameter(positions: Float32Array): number {
  const sample = pickTriples(positions, new Uint32Array(sampleIndices(positions.length / 3, DIAMETER_SAMPLES)));
  const count = sample.length / 3;
  const squares = new Float64Array(1 + (count * (count - 1)) / 2).fill(VOXEL_SIDE ** 2);
  for (let a = 0, next = 1; a < count; a++)
    for (let b = 0; b < a; b++)
      squares[next++] = computeSquaredDistanceTo(sample, b, sample[3 * a], sample[3 * a + 1], sample[3 * a + 2]);
  // Rounded as galleries store it, so that a cached description ranks like a new one.
  return Math.fround(Math.sqrt(computeQuantile(squares, 0.99)));
}
