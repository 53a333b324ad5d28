import assign from '#shaders/matching/kmeans/assign.wgsl';
import moveCentres from '#shaders/matching/kmeans/move_centres.wgsl';
import sampleCandidates, { ROWS_PER_GROUP } from '#shaders/matching/kmeans/sample_candidates.wgsl';
import selectCentre from '#shaders/matching/kmeans/select_centre.wgsl';
import sumRows from '#shaders/matching/kmeans/sum_rows.wgsl';
import { computeOffsets } from '../data/lists';
import type { Scope } from '../gpu/scope';
import { computeRowDistances, type Rows } from './rows';

/** A block's rows, and its distances to the centres, each take at most 32 MiB. */
const BLOCK_VALUES = 2 ** 23;
const MAX_RUNS = 256;

/** Rows of `width` values, a multiple of four, in blocks of at most `getBlockRowCount(width, wordCount)`. */
export interface RowBlocks {
  blocks: Rows[];
  width: number;
}

export function getBlockRowCount(width: number, wordCount: number): number {
  return Math.floor(BLOCK_VALUES / Math.max(width, wordCount));
}

/** Samples centres by k-means++. With fewer distinct rows than words, some centres repeat. */
export function seedCentres(scope: Scope, { blocks, width }: RowBlocks, wordCount: number, seed: number): Rows {
  const centres = scope.createBuffer(wordCount * width);
  const firstRows = computeOffsets(blocks.map(({ count }) => count));
  const firstCandidates = computeOffsets(blocks.map(({ count }) => Math.ceil(count / ROWS_PER_GROUP)));
  const candidateCount = firstCandidates[blocks.length];
  const shared = {
    centres,
    candidates: scope.createBuffer(2 * candidateCount),
    candidateCount,
    quads: width / 4,
    seed,
  };
  const blockArgs = blocks.map(({ buffer: rows, count: rowCount }, b) => {
    return {
      ...shared,
      rows,
      rowCount,
      squaredDistances: scope.createBuffer(rowCount),
      firstRow: firstRows[b],
      firstCandidate: firstCandidates[b],
    };
  });
  for (let word = 0; word < wordCount; word++) {
    for (const args of blockArgs)
      scope.dispatch(
        sampleCandidates,
        { ...args, word },
        { groups: Math.ceil(args.rowCount / ROWS_PER_GROUP), cost: 80 * width },
      );
    for (const args of blockArgs) scope.dispatch(selectCentre, { ...args, word }, { threads: width / 4 });
  }
  return { buffer: centres, count: wordCount };
}

/** Lloyd's iteration, in place, until no row changes its word. Returns the number of iterations. */
export async function refineCentres(
  scope: Scope,
  points: RowBlocks,
  centres: Rows,
  maxIterations: number,
): Promise<number> {
  const { blocks, width } = points;
  const maxRowCount = Math.max(...blocks.map(({ count }) => count));
  const distances = scope.createBuffer(centres.count * maxRowCount);
  const words = blocks.map(({ count }) => scope.createBuffer(count));
  const runLength = Math.max(8 * centres.count, Math.ceil(maxRowCount / MAX_RUNS));
  const runs = Math.ceil(maxRowCount / runLength);
  const sizes = { wordCount: centres.count, quads: width / 4, runLength, runs };

  for (let iteration = 1; ; iteration++) {
    const changeCount = await scope.runNested(async (inner) => {
      const changed = inner.createBuffer(1);
      const sums = inner.createBuffer(runs * centres.count * (width + 4));
      for (const [b, block] of blocks.entries()) {
        assignBlock(inner, block, width, centres, { distances, words: words[b], changed });
        const args = { ...sizes, rows: block.buffer, rowCount: block.count, words: words[b], sums };
        inner.dispatch(sumRows, args, { threads: runs * (width / 4 + 1), cost: 50 * runLength });
      }
      inner.dispatch(
        moveCentres,
        { ...sizes, sums, centres: centres.buffer },
        { threads: (centres.count * width) / 4, cost: 30 * runs },
      );
      return (await inner.readWords(changed, 1))[0];
    });
    if (changeCount === 0 || iteration >= maxIterations) return iteration;
  }
}

/** The index of the nearest centre for each row of a block. Ties go to the lower. */
export function findNearestWords(scope: Scope, block: Rows, width: number, centres: Rows): Promise<Uint32Array> {
  const buffers = {
    distances: scope.createBuffer(centres.count * block.count),
    words: scope.createBuffer(block.count),
    changed: scope.createBuffer(1),
  };
  assignBlock(scope, block, width, centres, buffers);
  return scope.readWords(buffers.words, block.count);
}

function assignBlock(
  scope: Scope,
  block: Rows,
  width: number,
  centres: Rows,
  buffers: Record<'distances' | 'words' | 'changed', GPUBuffer>,
): void {
  computeRowDistances(
    scope,
    'l2',
    centres,
    block,
    { width },
    { buffer: buffers.distances, start: 0, stride: block.count },
  );
  scope.dispatch(
    assign,
    { ...buffers, rowCount: block.count, wordCount: centres.count },
    { threads: block.count, cost: 10 * centres.count },
  );
}
