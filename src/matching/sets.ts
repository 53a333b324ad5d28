import statisticsKernel from '#shaders/matching/statistics.wgsl';
import { computeOffsets, packByWeight } from '../data/lists';
import type { Scope } from '../gpu/scope';

/** The distances between a block of query rows and a block of gallery rows fill at most one default binding. */
export const QUERY_BLOCK_ROWS = 4096;
export const GALLERY_BLOCK_ROWS = 8192;

/** Non-empty sets of descriptors on the GPU. */
export interface SetBlock {
  rows: GPUBuffer;
  /** The length of a row, a multiple of four. */
  width: number;
  /** The number of rows in each set. */
  sizes: number[];
  rowCount: number;
  offsets: GPUBuffer;
  /** Four rows for each set: mean, standard deviation, minimum, maximum. A gallery's blocks may share one buffer. */
  statistics: GPUBuffer;
}

/** Where a block's statistics go, in a buffer that it shares with the blocks before it. */
interface StatisticsRegion {
  statistics: GPUBuffer;
  firstSet: number;
}

export function getPaddedWidth(length: number): number {
  return 4 * Math.ceil(length / 4);
}

export function createBlock(
  scope: Scope,
  rows: GPUBuffer,
  width: number,
  sizes: number[],
  region?: StatisticsRegion,
): SetBlock {
  const starts = computeOffsets(sizes);
  const rowCount = starts[sizes.length];
  const offsets = scope.upload(starts);
  const { statistics, firstSet } = region ?? { statistics: scope.createBuffer(4 * width * sizes.length), firstSet: 0 };
  const args = { rows, offsets, statistics, firstSet, setCount: sizes.length, quads: width / 4 };
  scope.dispatch(statisticsKernel, args, { threads: (sizes.length * width) / 4, cost: (40 * rowCount) / sizes.length });
  return { rows, width, sizes, rowCount, offsets, statistics };
}

/** Uploads non-empty sets, each a run of descriptors `length` values long, as one block. */
export function uploadBlock(scope: Scope, sets: Float32Array[], length: number, region?: StatisticsRegion): SetBlock {
  const width = getPaddedWidth(length);
  const sizes = sets.map((set) => set.length / length);
  const starts = computeOffsets(sizes);
  const rows = new Float32Array(width * starts[sets.length]);
  for (const [s, set] of sets.entries()) {
    for (let row = 0; row < sizes[s]; row++) {
      rows.set(set.subarray(row * length, (row + 1) * length), (starts[s] + row) * width);
    }
  }
  return createBlock(scope, scope.upload(rows), width, sizes, region);
}

/** Splits sets into consecutive groups that each fill a block. A set's statistics take four rows, however small it is. */
export function packSets<T>(sets: readonly T[], getSize: (set: T) => number, rows: number): T[][] {
  return packByWeight(sets, (set) => Math.max(4, getSize(set)), rows);
}

/** Reads `count` descriptors back, without their padding. */
export async function readRows(scope: Scope, rows: GPUBuffer, count: number, length: number): Promise<Float32Array> {
  const width = getPaddedWidth(length);
  const padded = await scope.readFloats(rows, count * width);
  if (width === length) return padded;
  const values = new Float32Array(count * length);
  for (let row = 0; row < count; row++) values.set(padded.subarray(row * width, row * width + length), row * length);
  return values;
}
