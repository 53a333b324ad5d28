import { sum } from '../../src/data/lists';
import { splitTriples } from '../support/clouds';
import { computeNormals, dot, norm, subtract } from './geometry';

const RING_ENDS = [0.0075, 0.015, 0.03, 0.05, 0.08];
const RING_WEIGHTS = [0.8, 1, 1.2, 1.4, 0.5];
const computeMean = (values) => sum(values) / values.length;
const computeDeviation = (values) => Math.sqrt(computeMean(values.map((value) => (value - computeMean(values)) ** 2)));
const applyWeights = (values, weights, factor = 1) => values.map((value, i) => value * weights[i] * factor);

/** Returns a function that computes the patch at any point of a cloud in which no ring is empty. */
export function createPatchReference({ positions, colors, viewpoint }) {
  const points = splitTriples(positions);
  const normals = computeNormals(points, viewpoint, 0.0125);
  const tints = splitTriples(colors).map((rgb) => {
    const [r, g, b] = rgb.map((value) => Math.log(value + 40));
    return [(r - g) / Math.SQRT2, (r + g - 2 * b) / Math.sqrt(6), Math.log(computeMean(rgb) + 40)];
  });
  return (keypoint) => {
    const offsets = points.map((point) => subtract(point, points[keypoint]));
    const rings = RING_ENDS.map((end, r) => {
      const members = [...points.keys()].filter(
        (i) => normals[i] && norm(offsets[i]) >= (RING_ENDS[r - 1] ?? 0) && norm(offsets[i]) < end,
      );
      const channels = [0, 1, 2].map((c) => members.map((i) => tints[i][c]));
      const elevations = members.map((i) => dot(normals[keypoint], offsets[i]) / norm(offsets[i]));
      const normalAngle = Math.acos(computeMean(members.map((i) => dot(normals[keypoint], normals[i]))));
      return {
        tint: channels.map(computeMean),
        spread: channels.map(computeDeviation),
        shape: [computeMean(elevations), computeDeviation(elevations), normalAngle],
      };
    });
    const tint = [0, 1, 2].map((c) => computeMean(rings.slice(0, 4).map((ring) => ring.tint[c])));
    const texture = rings.flatMap((ring, r) => [
      ...applyWeights(subtract(ring.tint, tint), [1.1, 1.1, 0.45], RING_WEIGHTS[r]),
      ...applyWeights(ring.spread, [2.2, 2.2, 0.9], RING_WEIGHTS[r]),
    ]);
    const shape = rings.flatMap((ring, r) => (r > 0 ? applyWeights(ring.shape, [3.4, 3, 1.4], RING_WEIGHTS[r]) : []));
    return [...points[keypoint], 1, ...applyWeights(tint, [1.1, 1.1, 0.07]), 0, ...texture, 0, 0, ...shape];
  };
}
