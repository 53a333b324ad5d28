import countKernel from '#shaders/gpu/sort/count.wgsl';
import rankKernel from '#shaders/gpu/sort/rank.wgsl';
import scatterKernel from '#shaders/gpu/sort/scatter.wgsl';
import { computePrefixSums } from './prefix-sums';
import type { Scope } from './scope';

export const SORT_KEY_WORDS = 4;

/**
 * A stable bucket sort of `vec4u` keys in lexicographic order. A key's x is its bucket plus one, or 0 to leave it out.
 * Bucket b takes `sortedIndices` from `bucketStarts[b]` to `bucketStarts[b + 1]`. Time is quadratic in a bucket's size.
 */
export function sortKeys(
  scope: Scope,
  keys: GPUBuffer,
  keyCount: number,
  bucketCount: number,
): Record<'sortedIndices' | 'bucketStarts', GPUBuffer> {
  const [arrivals, scattered, sortedIndices] = [keyCount, keyCount, keyCount].map((words) => scope.createBuffer(words));
  const bucketStarts = scope.createBuffer(bucketCount + 1);
  const args = { keys, keyCount, bucketCount, bucketStarts, arrivals, scattered, sortedIndices };
  scope.dispatch(countKernel, { ...args, bucketCounts: bucketStarts }, { threads: keyCount });
  computePrefixSums(scope, bucketStarts, bucketCount + 1);
  scope.dispatch(scatterKernel, args, { threads: keyCount });
  scope.dispatch(rankKernel, args, { threads: keyCount });
  return { sortedIndices, bucketStarts };
}
