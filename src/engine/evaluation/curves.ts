import { sortIndicesByDistance } from '../../data/lists';

/** Enough to draw a smooth curve. */
const CURVE_POINTS = 200;

export interface CurvePoint {
  recall: number;
  oneMinusPrecision: number;
}

/** Two orders in which to accept pairs of a query and a view. */
export const SWEEPS = {
  threshold: 'All pairs under a growing distance',
  nearest: "Each query's k nearest views",
} as const;

export type Sweep = keyof typeof SWEEPS;

/** A pair is correct if both show the same object. */
export type Curves = Record<Sweep, CurvePoint[]>;

/** `relevantCount` is the number of correct pairs, also those at an infinite distance, which are never accepted. */
export function computeCurves(
  matrix: Float32Array,
  queryObjects: number[],
  viewObjects: number[],
  relevantCount: number,
): Curves {
  const columns = viewObjects.length;
  const correctDistances: number[] = [];
  const correctAtRank = new Uint32Array(columns);
  const pairsAtRank = new Uint32Array(columns);
  for (const [query, object] of queryObjects.entries()) {
    const row = matrix.subarray(query * columns, (query + 1) * columns);
    for (const [rank, view] of sortIndicesByDistance(row).entries()) {
      pairsAtRank[rank]++;
      if (viewObjects[view] !== object) continue;
      correctAtRank[rank]++;
      correctDistances.push(row[view]);
    }
  }
  const createPoint = (correct: number, accepted: number): CurvePoint => ({
    recall: correct / Math.max(1, relevantCount),
    oneMinusPrecision: 1 - correct / accepted,
  });

  const allDistances = matrix.filter(Number.isFinite).sort();
  const correct = Float32Array.from(correctDistances).sort();
  const limits = new Set([...sampleEvenly(correct), ...allDistances.subarray(-1)]);
  const threshold = [...limits].map((limit) => createPoint(countUpTo(correct, limit), countUpTo(allDistances, limit)));

  const nearest: CurvePoint[] = [];
  for (let rank = 0, found = 0, accepted = 0; rank < columns && pairsAtRank[rank] > 0; rank++) {
    found += correctAtRank[rank];
    accepted += pairsAtRank[rank];
    nearest.push(createPoint(found, accepted));
  }
  return { threshold, nearest: sampleEvenly(nearest) };
}

/** At most `CURVE_POINTS` items, the first and the last among them. */
function sampleEvenly<T>(items: ArrayLike<T>): T[] {
  const length = Math.min(CURVE_POINTS, items.length);
  return Array.from({ length }, (_, i) => items[Math.round((i * (items.length - 1)) / Math.max(1, length - 1))]);
}

function countUpTo(sorted: Float32Array, limit: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
