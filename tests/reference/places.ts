// Plain float64 versions of the place descriptors and of k-means.
import { range, sum } from '../../src/data/lists';
import { dot, norm, subtract } from './geometry';

const normalizeSum = (values) => values.map((value) => value / sum(values));

export function computeSpinImage(centre, normal, neighbours, radius) {
  const computeTentWeight = (x) => Math.max(0, 1 - Math.abs(x));
  const coordinates = neighbours.map((point) => {
    const d = subtract(point, centre);
    const beta = dot(normal, d);
    return [(9 * Math.sqrt(Math.max(0, dot(d, d) - beta ** 2))) / radius, (9 * (beta + radius)) / (2 * radius)];
  });
  return normalizeSum(
    range(100).map((node) =>
      sum(
        coordinates.map(([x, y]) => computeTentWeight(x - Math.floor(node / 10)) * computeTentWeight(y - (node % 10))),
      ),
    ),
  );
}

/** Over all pairs. */
export function computeShapeDistribution(neighbours, radius) {
  const bins = Array(16).fill(0);
  for (const [i, p] of neighbours.entries()) {
    for (const q of neighbours.slice(0, i)) bins[Math.min(15, Math.floor((8 * norm(subtract(p, q))) / radius))]++;
  }
  return normalizeSum(bins);
}

export const computeEuclidean = (x, y) => Math.hypot(...subtract(x, y));

export function findNearestCentre(row, centres) {
  const distances = centres.map((centre) => computeEuclidean(row, centre));
  return distances.indexOf(Math.min(...distances));
}

export function runLloyd(rows, start, iterations) {
  let centres = start;
  for (let i = 0; i < iterations; i++) {
    const words = rows.map((row) => findNearestCentre(row, centres));
    centres = centres.map((centre, word) => {
      const members = rows.filter((_, r) => words[r] === word);
      return members.length > 0 ? centre.map((_, bin) => sum(members.map((row) => row[bin])) / members.length) : centre;
    });
  }
  return centres;
}
