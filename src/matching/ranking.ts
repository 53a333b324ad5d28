import bestInGroup from '#shaders/matching/best_in_group.wgsl';
import topK from '#shaders/matching/top_k.wgsl';
import { computeOffsets, range } from '../data/lists';
import type { Scope } from '../gpu/scope';

/** A partition of a matrix's columns, such as a gallery's views by object. */
export interface ColumnGroups {
  offsets: GPUBuffer;
  columns: GPUBuffer;
  groupCount: number;
  columnCount: number;
}

export interface Ranked {
  column: number;
  distance: number;
}

export function uploadGroups(scope: Scope, groups: number[][]): ColumnGroups {
  const columns = Uint32Array.from(groups.flat());
  const offsets = scope.upload(computeOffsets(groups.map((group) => group.length)));
  return { offsets, columns: scope.upload(columns), groupCount: groups.length, columnCount: columns.length };
}

/** For each row, the nearest column of each of its `limit` nearest groups. Ties go to the lower column. */
export async function rankGroups(
  scope: Scope,
  distances: GPUBuffer,
  rowCount: number,
  groups: ColumnGroups,
  limit: number,
): Promise<Ranked[][]> {
  const { groupCount, columnCount } = groups;
  const k = Math.min(limit, groupCount);
  const groupMinima = scope.createBuffer(2 * rowCount * groupCount);
  const ranked = scope.createBuffer(2 * rowCount * k);
  const launch = { threads: rowCount * groupCount, cost: (20 * columnCount) / groupCount };
  scope.dispatch(bestInGroup, { ...groups, distances, groupMinima, rowCount }, launch);
  scope.dispatch(topK, { groupMinima, ranked, groupCount, k }, { groups: rowCount, cost: k * (100 + groupCount) });

  const words = await scope.readWords(ranked, 2 * rowCount * k);
  const floats = new Float32Array(words.buffer);
  const getRanked = (index: number): Ranked => ({ distance: floats[2 * index], column: words[2 * index + 1] });
  return range(rowCount).map((row) => range(k).map((rank) => getRanked(row * k + rank)));
}
