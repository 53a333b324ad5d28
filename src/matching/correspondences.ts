import { Correspondence } from '#shaders/geometry/alignment/correspondences.wgsl';
import claimKernel from '#shaders/matching/correspondences/claim.wgsl';
import selectKernel from '#shaders/matching/correspondences/select.wgsl';
import sortKeysKernel, { BUCKETS_PER_PAIR } from '#shaders/matching/correspondences/sort_keys.wgsl';
import type { LandmarkSlots } from '../features/landmarks/landmarks';
import type { CorrespondenceBuffers } from '../geometry/alignment/ransac';
import type { Scope } from '../gpu/scope';
import { SORT_KEY_WORDS, sortKeys } from '../gpu/sort';
import { findNearestRows, type SetPair } from './nearest-rows';

export interface CorrespondenceOptions {
  /** For each pair. */
  maxCount: number;
  /** The inlier tolerance in metres is `baseTolerance + toleranceSlope * depth`. */
  baseTolerance: number;
  toleranceSlope: number;
}

/**
 * Matches the landmarks of pairs of slots, the most similar first. Each view landmark keeps only the most similar of the
 * query landmarks whose nearest it is, and both need depth. `landmarkIndices` has the query's and the view's index.
 */
export function findCorrespondences(
  scope: Scope,
  slots: LandmarkSlots,
  pairs: SetPair[],
  options: CorrespondenceOptions,
): CorrespondenceBuffers & { landmarkIndices: GPUBuffer } {
  const search = findNearestRows(scope, slots, slots, pairs);
  const capacity = options.maxCount * pairs.length;
  const args = {
    ...options,
    ...search,
    points: slots.points,
    claims: scope.createBuffer(search.keyCount),
    keys: scope.createBuffer(SORT_KEY_WORDS * search.keyCount),
    correspondences: scope.createBuffer(Correspondence.words * capacity),
    landmarkIndices: scope.createBuffer(2 * capacity),
    pairStarts: scope.createBuffer(pairs.length + 1),
    pairCount: pairs.length,
    capacity,
  };
  scope.dispatch(claimKernel, args, { threads: search.keyCount });
  scope.dispatch(sortKeysKernel, args, { threads: search.keyCount });
  const sorted = sortKeys(scope, args.keys, search.keyCount, BUCKETS_PER_PAIR * pairs.length);
  scope.dispatch(selectKernel, { ...args, ...sorted }, { threads: capacity });
  return args;
}
