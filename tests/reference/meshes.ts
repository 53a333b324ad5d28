// Plain versions of the stages under shaders/meshes.
import { cross, dot, normalizeVec3 } from '../../src/data/framing';
import { range } from '../../src/data/lists';
import { computeDisplacement, computeRotationAngle } from '../../src/data/pose';

export const subtract = (a, b) => a.map((value, axis) => value - b[axis]);
const clamp = (value, min, max) => Math.min(max, Math.max(min, value));

/** The multiple of `direction` at which a ray from `origin` meets a triangle, or Infinity. */
export function intersectTriangle(origin, direction, [a, b, c]) {
  const normal = cross(subtract(b, a), subtract(c, a));
  const distance = dot(normal, subtract(a, origin)) / dot(normal, direction);
  const hit = origin.map((value, axis) => value + distance * direction[axis]);
  const isLeftOf = (from, to) => dot(cross(subtract(to, from), subtract(hit, from)), normal) >= 0;
  return distance > 0 && isLeftOf(a, b) && isLeftOf(b, c) && isLeftOf(c, a) ? distance : Infinity;
}

/** Point `index` of a list of packed points that starts at word `start`. */
export function unpackPoint(words, start, index, radius) {
  const { buffer } = words.slice(start + 4 * index, start + 4 * index + 4);
  const readBytes = (first) => Array.from(new Int8Array(buffer, first, 3), (value) => value / 127);
  const position = Array.from(new Int16Array(buffer, 0, 3), (value) => (radius * value) / 32767);
  return { position, normal: readBytes(8), outward: readBytes(12) };
}

export function getViewDirection(view, side) {
  const [x, y] = [view % side, Math.floor(view / side)].map((cell) => (2 * cell + 1) / side - 1);
  const z = 1 - Math.abs(x) - Math.abs(y);
  const fold = (own, other) => (z < 0 ? Math.sign(own) * (1 - Math.abs(other)) : own);
  return normalizeVec3([fold(x, y), fold(y, x), z]);
}

/** The pair feature of two oriented points, in bins. */
export function computePairFeature(reference, other, reach) {
  const n = normalizeVec3(reference.normal);
  const side = n[2] >= 0 ? 1 : -1;
  const u = [1 - (side * n[0] ** 2) / (side + n[2]), (-side * n[0] * n[1]) / (side + n[2]), -side * n[0]];
  const offset = subtract(other.position, reference.position).map((value) => value / reach);
  const around = normalizeVec3(cross(n, offset));
  return {
    radial: Math.hypot(...cross(n, offset)),
    distance: 11 * Math.hypot(...offset) - 1.5,
    elevation: (12 / Math.PI) * Math.asin(clamp(dot(n, offset) / Math.hypot(...offset), -1, 1)) + 6,
    normal: [cross(around, n), around, n].map((axis) => clamp(1.3 * dot(axis, other.normal) + 1, 0, 2)),
    turn: (16 / Math.PI) * Math.atan2(dot(offset, cross(n, u)), dot(offset, u)) + 32,
  };
}

export function getFeatureIndex({ distance, elevation, normal }) {
  const [a, b, c] = normal.map((value) => clamp(Math.round(value), 0, 2));
  return 27 * (13 * Math.round(distance) + clamp(Math.round(elevation), 0, 12)) + 9 * a + 3 * b + c;
}

/** The most votes that any turn gets, if `features` of a scan meet the packed `pairs` of a keypoint. */
export function countVotes(features, pairs) {
  const seen = new Set();
  for (const feature of features.filter(({ distance }) => distance > -0.49 && distance < 9.49)) {
    const errors = feature.normal.map((value) => value - Math.round(value));
    const largest = Math.max(...errors.map(Math.abs));
    const normal = feature.normal.map(
      (value, i) => value + 0.3 * Math.sign(errors[i]) * Number(Math.abs(errors[i]) === largest),
    );
    const elevation = feature.elevation + 0.3 * Math.sign(feature.elevation - Math.round(feature.elevation));
    const halfWidth = Math.min(8, 0.6 + 16 / (24 * Math.PI * feature.radial));
    for (const variant of [feature, { ...feature, normal }, { ...feature, elevation }])
      for (let turn = Math.round(feature.turn - halfWidth); turn <= Math.round(feature.turn + halfWidth); turn++)
        seen.add(32 * (getFeatureIndex(variant) + 1) + (turn % 32));
  }
  return (keypoint) =>
    Math.max(
      ...range(32).map(
        (turn) => pairs(keypoint).filter((pair) => seen.has((pair & ~31) + ((pair + turn) & 31))).length,
      ),
    );
}

/** The indices of the best distinct `hypotheses`, best first. */
export function selectDistinct(hypotheses, diameter, keptCount, locationPenalty) {
  const applyRule = (scores, maxDistance, maxDegrees, penalty) =>
    scores.map((score, i) => {
      const isNear = ({ pose }) =>
        computeDisplacement(pose, hypotheses[i].pose) < maxDistance * diameter &&
        computeRotationAngle(pose, hypotheses[i].pose) <= maxDegrees;
      return score * penalty ** hypotheses.filter((other, j) => scores[j] > score && isNear(other)).length;
    });
  const distinct = applyRule(
    hypotheses.map(({ score }) => score),
    0.06,
    11.6,
    0,
  );
  const scores = applyRule(distinct, 0.25, 180, locationPenalty);
  return range(scores.length)
    .filter((i) => scores[i] > 0)
    .sort((a, b) => scores[b] - scores[a])
    .slice(0, keptCount);
}
