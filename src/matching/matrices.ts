import { computeOffsets, packByWeight } from '../data/lists';
import type { Gpu } from '../gpu/gpu';
import type { Scope } from '../gpu/scope';
import { computeSetDistances, type DistanceName, STATISTICS } from './distances';
import type { Pyramid } from './pyramid';
import { computeRowDistances, createMatrix, type Metric } from './rows';
import { GALLERY_BLOCK_ROWS, getPaddedWidth, packSets, QUERY_BLOCK_ROWS, type SetBlock, uploadBlock } from './sets';

/** Half a default binding, which leaves memory to rank a matrix. */
const MATRIX_CELLS = 2 ** 24;

/** Sets of descriptors that are `length` values long, each set in one array. */
export interface MatrixJob {
  queries: Float32Array[];
  gallery: Float32Array[];
  length: number;
  distances: DistanceName[];
  /** Needed for D2 alone. */
  pyramid?: Pyramid;
  signal?: AbortSignal;
}

/** Few buffers hold all the statistics, since comparing one block's alone would leave most of a GPU idle. */
export function uploadGallery(scope: Scope, sets: Float32Array[], length: number): SetBlock[] {
  const valuesOfSet = STATISTICS.length * getPaddedWidth(length);
  return packByWeight(sets, () => valuesOfSet, 2 * MATRIX_CELLS).flatMap((groupedSets) => {
    const statistics = scope.createBuffer(valuesOfSet * groupedSets.length);
    const packs = packSets(groupedSets, (set) => set.length / length, GALLERY_BLOCK_ROWS);
    const firstSets = computeOffsets(packs.map((pack) => pack.length));
    return packs.map((pack, p) => uploadBlock(scope, pack, length, { statistics, firstSet: firstSets[p] }));
  });
}

/** How many rows a block of queries may have, against a gallery of `gallerySets` sets. */
export function getQueryBlockRowCount(gallerySets: number): number {
  return Math.min(QUERY_BLOCK_ROWS, (4 * MATRIX_CELLS) / gallerySets);
}

/**
 * Calls `visit` with each query's distances to the whole gallery, one row for each of the job's distances, so that no
 * whole matrix need be held. An empty set is infinitely far from every other.
 */
export async function forEachRow(
  gpu: Gpu,
  job: MatrixJob,
  visit: (query: number, rows: Float32Array[]) => void,
): Promise<void> {
  const { queries, gallery, length, distances, pyramid, signal } = job;
  const findNonEmpty = (sets: Float32Array[]): number[] => [...sets.keys()].filter((i) => sets[i].length > 0);
  const columns = findNonEmpty(gallery);
  const expandRow = (values: ArrayLike<number>): Float32Array => {
    const row = new Float32Array(gallery.length).fill(Number.POSITIVE_INFINITY);
    for (let i = 0; i < values.length; i++) row[columns[i]] = values[i];
    return row;
  };
  for (const [q, set] of queries.entries()) {
    if (set.length === 0 || columns.length === 0)
      visit(
        q,
        distances.map(() => expandRow([])),
      );
  }
  if (columns.length === 0) return;

  const sets = columns.map((i) => gallery[i]);
  const resident = gpu.createResident((scope) => uploadGallery(scope, sets, length));
  try {
    for (const pack of packSets(
      findNonEmpty(queries),
      (q) => queries[q].length / length,
      getQueryBlockRowCount(columns.length),
    )) {
      const matrices = await gpu.run(async (scope) => {
        const blocks = await resident.get();
        const block = uploadBlock(
          scope,
          pack.map((q) => queries[q]),
          length,
        );
        const results: Float32Array[] = [];
        for (const matrix of await computeSetDistances(scope, block, blocks, distances, pyramid)) {
          results.push(await scope.readFloats(matrix, pack.length * columns.length));
        }
        return results;
      }, signal);
      for (const [i, q] of pack.entries()) {
        visit(
          q,
          matrices.map((matrix) => expandRow(matrix.subarray(i * columns.length, (i + 1) * columns.length))),
        );
      }
    }
  } finally {
    resident.free();
  }
}

/** For every two of a few sets, the distance from each row of the first to each row of the second. */
export async function readAllDistances(
  scope: Scope,
  metric: Metric,
  sets: Float32Array[],
  length: number,
): Promise<Float32Array[][]> {
  const uploaded = sets.map((set) => ({
    buffer: set.length > 0 ? uploadBlock(scope, [set], length).rows : scope.createBuffer(0),
    count: set.length / length,
  }));
  const distances: Float32Array[][] = sets.map(() => []);
  for (const [i, a] of uploaded.entries()) {
    for (const b of uploaded) {
      const matrix = createMatrix(scope, a.count, b.count);
      computeRowDistances(scope, metric, a, b, { width: getPaddedWidth(length) }, matrix);
      distances[i].push(await scope.readFloats(matrix.buffer, a.count * b.count));
    }
  }
  return distances;
}
