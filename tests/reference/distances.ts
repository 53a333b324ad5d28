// The set distances as the paper writes them, in float64. A set is a list of rows.
import { range, sum } from '../../src/data/lists';

const computeL1 = (x, y) => sum(x.map((value, i) => Math.abs(value - y[i])));
const computeL2 = (x, y) => Math.sqrt(sum(x.map((value, i) => (value - y[i]) ** 2)));
const computeChiSquared = (x, y) =>
  sum(x.map((value, i) => (value + y[i] === 0 ? 0 : (value - y[i]) ** 2 / (value + y[i])))) / 2;

const mapBins = (fold) => (set) => set[0].map((_, bin) => fold(set.map((row) => row[bin])));
const computeAverage = (values) => sum(values) / values.length;
const computeMeans = mapBins(computeAverage);
const computeMinima = mapBins((values) => Math.min(...values));
const computeMaxima = mapBins((values) => Math.max(...values));
const computeDeviations = mapBins((values) =>
  Math.sqrt(sum(values.map((value) => (value - computeAverage(values)) ** 2)) / Math.max(1, values.length - 1)),
);
const computeDirectedHausdorff = (a, b) => Math.max(...a.map((x) => Math.min(...b.map((y) => computeL1(x, y)))));

function computePyramidKernel(a, b, { ceiling, order, finestSide, factor }) {
  const levels = Math.max(
    1,
    Math.round(Math.log((Math.round(ceiling * 10 ** order) + 1) / finestSide) / Math.log(factor)) + 2,
  );
  let matched = 0;
  return sum(
    range(levels).map((level) => {
      const side = finestSide * factor ** level;
      const getCell = (row) =>
        level === levels - 1 ? 'all' : row.map((x) => Math.floor(Math.round(x * 10 ** order) / side + 1e-9)).join();
      const cellsOfB = Map.groupBy(b, getCell);
      const before = matched;
      matched = sum(
        [...Map.groupBy(a, getCell)].map(([cell, rows]) => Math.min(rows.length, cellsOfB.get(cell)?.length ?? 0)),
      );
      return (matched - before) / (1 + side);
    }),
  );
}

export const referenceDistances = {
  d1: (a, b) => Math.max(computeDirectedHausdorff(a, b), computeDirectedHausdorff(b, a)),
  d2: (a, b, pyramid) => {
    const computeKernel = (x, y) => computePyramidKernel(x, y, pyramid);
    return pyramid.normalise
      ? 1 - computeKernel(a, b) / Math.sqrt(computeKernel(a, a) * computeKernel(b, b))
      : -computeKernel(a, b);
  },
  d3: (a, b) => computeL1(computeMinima(a), computeMinima(b)) + computeL1(computeMaxima(a), computeMaxima(b)),
  d4: (a, b) => computeL1(computeMeans(a), computeMeans(b)),
  d5: (a, b) => computeL2(computeMeans(a), computeMeans(b)),
  d6: (a, b) => computeL1(computeMeans(a), computeMeans(b)) + computeL1(computeDeviations(a), computeDeviations(b)),
  d7: (a, b) =>
    computeChiSquared(computeMeans(a), computeMeans(b)) + computeChiSquared(computeDeviations(a), computeDeviations(b)),
  d8: (a, b) => computeAverage(a.flatMap((x) => b.map((y) => computeL1(x, y)))),
};
