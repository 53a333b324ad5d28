import pyramidCells from '#shaders/matching/pyramid_cells.wgsl';
import pyramidDistance from '#shaders/matching/pyramid_distance.wgsl';
import pyramidMatch from '#shaders/matching/pyramid_match.wgsl';
import { InputError } from '../data/errors';
import { computeOffsets, range } from '../data/lists';
import type { BlockPair } from './block-pair';
import { computeRowDistances, createMatrix, type MatrixRegion, type Rows } from './rows';
import type { SetBlock } from './sets';

export interface Pyramid {
  /** Values run from 0 to this. */
  ceiling: number;
  /** Values are multiplied by 10 to this power, and rounded. */
  order: number;
  /** The side of the finest cells, in multiplied units. */
  finestSide: number;
  /** How much the side grows from level to level: a power of two. */
  factor: number;
  /** Whether the distance is 1 − K(A,B) / √(K(A,A) K(B,B)) rather than −K(A,B). */
  normalise: boolean;
}

/** The pyramid match of each pair of sets, on uniform cells that start at zero. */
export function computePyramidMatch(
  { scope, queries, gallery }: BlockPair,
  target: MatrixRegion,
  pyramid?: Pyramid,
): void {
  if (!pyramid) throw new Error('The pyramid match needs its parameters');
  const scale = 10 ** pyramid.order;
  const largestValue = Math.round(pyramid.ceiling * scale);
  const cellTable = scope.upload(createCellTable(largestValue, pyramid.finestSide));
  const computeCells = ({ rows, rowCount, width }: SetBlock): Rows => {
    const count = rowCount * width;
    const cells = scope.createBuffer(count);
    scope.dispatch(pyramidCells, { rows, cellTable, cells, count, scale, largestValue }, { threads: count });
    return { buffer: cells, count: rowCount };
  };
  const differences = createMatrix(scope, queries.rowCount, gallery.rowCount);
  computeRowDistances(
    scope,
    'differingBits',
    computeCells(queries),
    computeCells(gallery),
    { width: queries.width },
    differences,
  );

  const { finestSide, factor } = pyramid;
  const levels = Math.max(1, Math.round(Math.log((largestValue + 1) / finestSide) / Math.log(factor)) + 2);
  const starts = computeOffsets(queries.sizes);
  const [aSetCount, bSetCount] = [queries.sizes.length, gallery.sizes.length];
  const args = {
    differences: differences.buffer,
    rowSetStarts: scope.upload(Uint32Array.from(queries.sizes.flatMap((size, s) => Array(size).fill(starts[s])))),
    weights: scope.upload(Float32Array.of(...range(levels).map((level) => 1 / (1 + finestSide * factor ** level)), 0)),
    similarities: scope.createBuffer(queries.rowCount * bSetCount),
    aOffsets: queries.offsets,
    bOffsets: gallery.offsets,
    aCount: queries.rowCount,
    bCount: gallery.rowCount,
    aSetCount,
    bSetCount,
    bitsPerLevel: Math.log2(factor),
    levels,
    normalise: Number(pyramid.normalise),
    distances: target.buffer,
    outputStart: target.start,
    outputStride: target.stride,
  };
  const cost = 100 * (queries.rowCount / aSetCount + gallery.rowCount / bSetCount);
  scope.dispatch(pyramidMatch, args, { threads: queries.rowCount * bSetCount, cost });
  scope.dispatch(pyramidDistance, args, { threads: aSetCount * bSetCount });
}

function createCellTable(largestValue: number, side: number): Uint32Array {
  if (largestValue / side >= 2 ** 32)
    throw new InputError('The pyramid has over 2³² cells a side: enlarge its finest side');
  // A side such as 1/250 is inexact in binary, which must not move a value on a cell's edge into the cell below.
  return new Uint32Array(largestValue + 1).map((_, value) => value / side + 1e-5);
}
