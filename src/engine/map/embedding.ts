import { EigenvalueDecomposition, Matrix } from 'ml-matrix';
import { compareNames, range, sampleIndices, sum } from '../../data/lists';
import { getLabelKey, type Label } from '../../data/view';

const MAX_LANDMARKS = 64;
/** An axis that explains less than this fraction of the first one's variance is rounding error. */
const MIN_VARIANCE_RATIO = 1e-6;

export type MapPoint = [number, number];

/** A plane in which views lie about as far apart as they are. Plain data, so that a worker can send it. */
export interface Embedding {
  /** One for each view. */
  points: MapPoint[];
  landmarks: number[];
  /** Replaces a distance that is not finite. */
  maxDistance: number;
  /** Each landmark's mean squared distance to the landmarks. */
  meanSquares: number[];
  /** For x and for y, a weight for each landmark. */
  axes: number[][];
}

/** The few views whose distances the map needs, spread evenly over the objects. */
export function chooseLandmarks(labels: readonly Label[]): number[] {
  const labelKeys = labels.map(getLabelKey);
  const order = range(labels.length).sort((a, b) => compareNames(labelKeys[a], labelKeys[b]));
  return sampleIndices(order.length, MAX_LANDMARKS).map((i) => order[i]);
}

/**
 * Landmark multidimensional scaling (de Silva and Tenenbaum, 2004): classical scaling of the landmarks, from which each
 * view is triangulated. `rows` has, for each landmark, its distance to every view, so the cost is linear in the views.
 */
export function computeEmbedding(landmarks: number[], rows: Float32Array[]): Embedding {
  const getDistance = (a: number, b: number): number => (rows[a][landmarks[b]] + rows[b][landmarks[a]]) / 2;
  const distances = rows.map((_, a) => rows.map((_, b) => (a === b ? 0 : getDistance(a, b))));
  const maxDistance = Math.max(0, ...distances.flat().filter(Number.isFinite));
  const squares = distances.map((row) => row.map((distance) => squareDistance(distance, maxDistance)));
  const meanSquares = squares.map((row) => sum(row) / row.length);
  const projection = { landmarks, maxDistance, meanSquares, axes: computeAxes(squares, meanSquares) };
  const points = Array.from(rows[0], (_, view) =>
    triangulate(
      projection,
      rows.map((row, i) => (landmarks[i] === view ? 0 : row[view])),
    ),
  );
  return { ...projection, points };
}

/** Where a query lies, given its distance to every view. */
export function projectOntoMap(embedding: Embedding, distances: Float32Array): MapPoint {
  return triangulate(
    embedding,
    embedding.landmarks.map((view) => distances[view]),
  );
}

function squareDistance(distance: number, maxDistance: number): number {
  return (Number.isFinite(distance) ? distance : maxDistance) ** 2;
}

function computeAxes(squares: number[][], means: number[]): number[][] {
  const overall = sum(means) / means.length;
  const products = new Matrix(
    squares.map((row, a) => row.map((square, b) => (means[a] + means[b] - overall - square) / 2)),
  );
  const { realEigenvalues: values, eigenvectorMatrix } = new EigenvalueDecomposition(products, {
    assumeSymmetric: true,
  });
  const [first, second] = range(values.length).sort((a, b) => values[b] - values[a]);
  return [first, second].map((axis) =>
    values[axis] > MIN_VARIANCE_RATIO * values[first]
      ? eigenvectorMatrix.getColumn(axis).map((weight) => weight / Math.sqrt(values[axis]))
      : means.map(() => 0),
  );
}

function triangulate({ axes, meanSquares, maxDistance }: Omit<Embedding, 'points'>, toLandmarks: number[]): MapPoint {
  const offsets = toLandmarks.map((distance, i) => (meanSquares[i] - squareDistance(distance, maxDistance)) / 2);
  return axes.map((weights) => sum(weights.map((weight, i) => weight * offsets[i]))) as MapPoint;
}
