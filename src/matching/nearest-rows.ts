import nearestRowsKernel, { SHORT_LENGTH } from '#shaders/matching/nearest_rows.wgsl';
import type { RowSets } from '../features/landmarks/row-sets';
import { isSoftware } from '../gpu/device';
import type { Scope } from '../gpu/scope';

export { MAX_SEARCHED_ROWS } from '#shaders/matching/nearest_key.wgsl';

/** A GPU needs many short workgroups: one pair of frames gives it 1,024. */
const WORKGROUP_SHAPES = { gpu: { rowsPerThread: 2, chunkRows: 64 }, software: { rowsPerThread: 4, chunkRows: 512 } };

/** Indices of a query set and of a searched set. */
export type SetPair = [query: number, searched: number];

/**
 * For each pair, the searched row that is nearest to each query row. `nearest` has `queries.capacity` keys of
 * nearest_key.wgsl for each pair, `keyCount` in all. `pairs` is the uploaded `setPairs`.
 */
export function findNearestRows(
  scope: Scope,
  queries: RowSets,
  searched: RowSets,
  setPairs: SetPair[],
): { nearest: GPUBuffer; keyCount: number; pairs: GPUBuffer } {
  const { rowsPerThread, chunkRows } = WORKGROUP_SHAPES[isSoftware(scope.queue.device) ? 'software' : 'gpu'];
  const keyCount = queries.capacity * setPairs.length;
  const result = {
    nearest: scope.createBuffer(keyCount),
    keyCount,
    pairs: scope.upload(Uint32Array.from(setPairs.flat())),
  };
  const args = {
    ...result,
    queryRows: queries.rows,
    queryCounts: queries.counts,
    queryCapacity: queries.capacity,
    searchedRows: searched.rows,
    searchedCounts: searched.counts,
    searchedCapacity: searched.capacity,
    chunkCount: Math.ceil(searched.capacity / chunkRows),
    groupsPerChunk: Math.ceil(queries.capacity / (rowsPerThread * nearestRowsKernel.workgroupSize)),
  };
  scope.dispatch(nearestRowsKernel, args, {
    groups: setPairs.length * args.chunkCount * args.groupsPerChunk,
    cost: 3 * rowsPerThread * queries.rowLength * chunkRows,
    constants: {
      CHUNK_ROWS: chunkRows,
      ROWS_PER_THREAD: rowsPerThread,
      IS_SHORT: Number(queries.rowLength <= SHORT_LENGTH),
    },
  });
  return result;
}
