import { Correspondence } from '#shaders/geometry/alignment/correspondences.wgsl';
import { packByCount, range } from '../../data/lists';
import { IDENTITY, type Pose } from '../../data/pose';
import type { Capture } from '../../data/view';
import type { SurfOrientation } from '../../features/landmarks/landmarks';
import { type Consensus, readConsensus, recordRansac } from '../../geometry/alignment/ransac';
import { findCorrespondences } from '../../matching/correspondences';
import type { SetPair } from '../../matching/nearest-rows';
import type { RunContext } from './cache';
import { MIN_SUPPORT } from './scores';

/** Depth is less exact from afar, so the inlier tolerance is 1 cm plus 2.5 cm for each metre of depth. */
const CORRESPONDENCE_OPTIONS = { maxCount: 400, baseTolerance: 0.01, toleranceSlope: 0.025 };
const RANSAC_OPTIONS = { hypotheses: 256, poses: 2, seed: 0 };
/** In metres. Many correspondences on one corner agree by chance as easily as one does. */
const SUPPORT_CELL_SIDE = 0.2;
/** A repeated pattern can give a wrong motion `MIN_SUPPORT`, so the search continues up to this. */
const CONCLUSIVE_SUPPORT = 20;

/** Two frames whose landmarks of one orientation are to be matched. */
export interface FramePair {
  query: Capture;
  view: Capture;
  orientation: SurfOrientation;
}

export interface SupportedPose {
  /** Takes the view into the query. */
  pose: Pose;
  /** The number of cells of the query's space that hold an inlier. */
  support: number;
}

/** How well two frames' landmarks agree on one rigid motion. */
export interface GeometricVerification extends SupportedPose {
  orientation: SurfOrientation;
  /** As correspondences.wgsl lays them out, the most similar first. */
  correspondences: Float32Array;
  /** For each correspondence, the indices of its query landmark and its view landmark. */
  landmarkIndices: Uint32Array;
  /** Indices of correspondences. */
  inliers: number[];
  /** The best motion that the first does not explain. In a repeated pattern, it has much support too. */
  alternative: SupportedPose;
}

export function hasMinimumInliers({ support }: SupportedPose): boolean {
  return support >= MIN_SUPPORT;
}

export function isConclusive({ support }: SupportedPose): boolean {
  return support >= CONCLUSIVE_SUPPORT;
}

/** Matches the landmarks of at most `cache.maxPairCount` pairs, without a wait. See `FeatureCache.load`. */
export async function matchLandmarks(context: RunContext, pairs: FramePair[]) {
  const { slots, storeComputed } = await context.cache.load(
    context,
    pairs.flatMap(({ query, view, orientation: kind }) => [query, view].map((capture) => ({ capture, kind }))),
  );
  const slotPairs = range(pairs.length).map((p): SetPair => [slots[2 * p], slots[2 * p + 1]]);
  const found = findCorrespondences(context.scope, context.cache.landmarks, slotPairs, CORRESPONDENCE_OPTIONS);
  return { found, storeComputed };
}

/** Takes one wait for each `cache.maxPairCount` pairs. */
export async function verifyGeometry(context: RunContext, pairs: FramePair[]): Promise<GeometricVerification[]> {
  const batches = await Array.fromAsync(packByCount(pairs, context.cache.maxPairCount), (batch) =>
    context.scope.runNested((scope) => verifyBatch({ ...context, scope }, batch)),
  );
  return batches.flat();
}

async function verifyBatch(context: RunContext, pairs: FramePair[]): Promise<GeometricVerification[]> {
  const { scope } = context;
  const { found, storeComputed } = await matchLandmarks(context, pairs);
  const [consensus, starts, indices, values] = await Promise.all([
    readConsensus(scope, recordRansac(scope, found, RANSAC_OPTIONS)),
    scope.readWords(found.pairStarts, pairs.length + 1),
    scope.readWords(found.landmarkIndices, 2 * found.capacity),
    scope.readFloats(found.correspondences, Correspondence.words * found.capacity),
    storeComputed(),
  ]);
  return pairs.map(({ orientation }, p) => {
    const none: Consensus = { pose: IDENTITY, inliers: [] };
    const [first = none, second = none] = consensus[p];
    const correspondences = values.subarray(Correspondence.words * starts[p], Correspondence.words * starts[p + 1]);
    return {
      ...first,
      support: countSupport(correspondences, first.inliers),
      orientation,
      correspondences,
      landmarkIndices: indices.subarray(2 * starts[p], 2 * starts[p + 1]),
      alternative: { pose: second.pose, support: countSupport(correspondences, second.inliers) },
    };
  });
}

function countSupport(correspondences: Float32Array, inliers: number[]): number {
  const cells = new Set<number>();
  for (const inlier of inliers) {
    const start = Correspondence.words * inlier + Correspondence.offsets.query;
    let key = 0;
    for (let axis = 0; axis < 3; axis++)
      key = 1024 * key + Math.floor(correspondences[start + axis] / SUPPORT_CELL_SIDE);
    cells.add(key);
  }
  return cells.size;
}
