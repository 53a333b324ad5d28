import { packByWeight, range, sum } from '../data/lists';
import type { Scope } from '../gpu/scope';
import { computeRowDistances, createMatrix, type Rows } from './rows';

/** Spread over the bins inside each logarithm, so that an empty bin has a large but finite cost. */
const SMOOTHING = 0.02;
const BLOCK_VALUES = 2 ** 24;

/** Uploads the logarithms of `histograms`, which have one length, a multiple of four. */
export function uploadLogarithms(scope: Scope, histograms: Float32Array[]): Rows[] {
  return packByWeight(histograms, ({ length }) => length, BLOCK_VALUES).map((pack) =>
    uploadRows(scope, pack.map(computeLogarithms)),
  );
}

/** For each of the `queries`, histograms of `width` bins, reads its dot product with each row of `logarithms`. */
export async function readLogLikelihoods(
  scope: Scope,
  queries: Rows,
  logarithms: Rows[],
  width: number,
): Promise<Float32Array[]> {
  const count = sum(logarithms.map((block) => block.count));
  const matrix = createMatrix(scope, queries.count, count);
  let start = 0;
  for (const block of logarithms) {
    computeRowDistances(scope, 'dot', queries, block, { width }, { ...matrix, start });
    start += block.count;
  }
  const products = await scope.readFloats(matrix.buffer, queries.count * count);
  return range(queries.count).map((q) => products.subarray(q * count, (q + 1) * count));
}

/** The Kullback–Leibler divergence of `query` from each histogram: large where `query` has mass that the other lacks. */
export function computeDivergences(query: Float32Array, logLikelihoods: Float32Array): Float32Array {
  const logarithms = computeLogarithms(query);
  let selfLikelihood = 0;
  for (let bin = 0; bin < query.length; bin++) selfLikelihood += query[bin] * logarithms[bin];
  return logLikelihoods.map((likelihood) => selfLikelihood - likelihood);
}

function computeLogarithms(histogram: Float32Array): Float32Array {
  const floor = SMOOTHING / histogram.length;
  const logarithms = new Float32Array(histogram.length).fill(Math.log(floor));
  for (let bin = 0; bin < histogram.length; bin++) {
    if (histogram[bin] > 0) logarithms[bin] = Math.log(histogram[bin] + floor);
  }
  return logarithms;
}

export function uploadRows(scope: Scope, rows: Float32Array[]): Rows {
  const values = new Float32Array(rows.length * rows[0].length);
  for (const [r, row] of rows.entries()) values.set(row, r * row.length);
  return { buffer: scope.upload(values), count: rows.length };
}
