import scanBlocks from '#shaders/gpu/scan_blocks.wgsl';
import sumBlocks from '#shaders/gpu/sum_blocks.wgsl';
import type { Scope } from './scope';

const MIN_BLOCK_SIZE = 64;
/** Each thread reads the totals of all earlier workgroups. */
const MAX_BLOCK_COUNT = 2 ** 14;

/** Replaces each of `count` integers by the sum of those before it. */
export function computePrefixSums(scope: Scope, values: GPUBuffer, count: number): void {
  const blockSize = Math.max(MIN_BLOCK_SIZE, Math.ceil(count / MAX_BLOCK_COUNT));
  const groups = Math.ceil(count / blockSize / scanBlocks.workgroupSize);
  const blockTotals = scope.createBuffer(groups * scanBlocks.workgroupSize);
  const args = { values, count, blockSize, blockTotals, groupTotals: scope.createBuffer(groups) };
  const launch = { groups, cost: 20 * blockSize };
  if (count > blockSize) scope.dispatch(sumBlocks, args, launch);
  scope.dispatch(scanBlocks, args, launch);
}
