import rowDistancesKernel, {
  CHI_SQUARED,
  COLUMNS_PER_GROUP,
  DIFFERING_BITS,
  DOT,
  L1,
  L2,
} from '#shaders/matching/row_distances.wgsl';
import type { Scope } from '../gpu/scope';

const METRICS = { l1: L1, l2: L2, chiSquared: CHI_SQUARED, differingBits: DIFFERING_BITS, dot: DOT };

export type Metric = keyof typeof METRICS;

export interface Rows {
  buffer: GPUBuffer;
  count: number;
}

/** Rows are `width` values long, of which those from `first` up to `end` are compared. All are multiples of four. */
export interface RowLayout {
  width: number;
  first?: number;
  end?: number;
}

/** A rectangle within a larger row-major matrix. */
export interface MatrixRegion {
  buffer: GPUBuffer;
  start: number;
  stride: number;
}

export function createMatrix(scope: Scope, rows: number, columns: number): MatrixRegion {
  return { buffer: scope.createBuffer(rows * columns), start: 0, stride: columns };
}

/** Writes the distance from every row of `a` to every row of `b`. */
export function computeRowDistances(
  scope: Scope,
  metric: Metric,
  a: Rows,
  b: Rows,
  layout: RowLayout,
  target: MatrixRegion,
): void {
  const { width, first = 0, end = width } = layout;
  const ROWS_OF_A = a.count > 8 ? 16 : a.count > 1 ? 4 : 1;
  const args = {
    a: a.buffer,
    b: b.buffer,
    aCount: a.count,
    bCount: b.count,
    stride: width / 4,
    firstQuad: first / 4,
    endQuad: end / 4,
    distances: target.buffer,
    outputStart: target.start,
    outputStride: target.stride,
  };
  scope.dispatch(rowDistancesKernel, args, {
    groups: Math.ceil(a.count / ROWS_OF_A) * Math.ceil(b.count / COLUMNS_PER_GROUP),
    cost: 12 * ROWS_OF_A * (end - first),
    constants: { METRIC: METRICS[metric], ROWS_OF_A },
  });
}
