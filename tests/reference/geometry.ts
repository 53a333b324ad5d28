// Plain float64 versions of the geometry stages: all pairs, no grid.

export const subtract = (a, b) => a.map((value, i) => value - b[i]);
export const scale = (a, factor) => a.map((value) => value * factor);
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const norm = (a) => Math.hypot(...a);
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const sumVectors = (vectors) => vectors.reduce((sum, v) => sum.map((value, i) => value + v[i]), [0, 0, 0]);
export const findWithinRadius = (points, centre, radius) =>
  [...points.keys()].filter((i) => norm(subtract(points[i], centre)) < radius);
export const computeMoments = (vectors) => [0, 1, 2].map((row) => sumVectors(vectors.map((v) => scale(v, v[row]))));
const computeDeterminant = (m) => dot(m[0], cross(m[1], m[2]));
const computeAdjugate = (m) => [cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])];

/** By repeated squaring, which leaves only the largest eigenvector. */
export function findMajorAxis(matrix) {
  let m = matrix;
  for (let i = 0; i < 40; i++) {
    const trace = m[0][0] + m[1][1] + m[2][2];
    const unit = m.map((row) => scale(row, 1 / trace));
    m = unit.map((row) => unit.map((column) => dot(row, column)));
  }
  const longest = m.toSorted((a, b) => norm(b) - norm(a))[0];
  return scale(longest, 1 / norm(longest));
}

export const findMinorAxis = (matrix) => findMajorAxis(computeAdjugate(matrix));

export function computeNormals(points, viewpoint, radius) {
  return points.map((point) => {
    const near = findWithinRadius(points, point, radius).map((i) => points[i]);
    if (near.length < 3) return null;
    const mean = scale(sumVectors(near), 1 / near.length);
    const normal = findMinorAxis(computeMoments(near.map((q) => subtract(q, mean))));
    return scale(normal, Math.sign(dot(normal, subtract(viewpoint, point))));
  });
}

export function computeResponses(points, normals, radius) {
  return points.map((point) => {
    const near = findWithinRadius(points, point, radius)
      .map((i) => normals[i])
      .filter(Boolean);
    return near.length > 0 ? computeDeterminant(computeMoments(near)) / near.length ** 3 : 0;
  });
}

export function findMaxima(points, responses, radius, threshold) {
  const isStronger = (j, i) => responses[j] > responses[i] || (responses[j] === responses[i] && j < i);
  return [...points.keys()].filter(
    (i) => responses[i] > threshold && !findWithinRadius(points, points[i], radius).some((j) => isStronger(j, i)),
  );
}

export function refineCorner(points, normals, corner, radius) {
  const computeOneNorm = (m) => Math.max(...m.map((row) => row.reduce((sum, value) => sum + Math.abs(value), 0)));
  let centre = points[corner];
  for (let iteration = 0; iteration < 10; iteration++) {
    const near = findWithinRadius(points, centre, radius).filter((i) => normals[i]);
    const a = computeMoments(near.map((i) => normals[i]));
    if (!(computeDeterminant(a) > 1e-4 * computeOneNorm(a) * computeOneNorm(computeAdjugate(a)))) break;
    const b = sumVectors(near.map((i) => scale(normals[i], dot(normals[i], points[i]))));
    const previous = centre;
    centre = computeAdjugate(a).map((row) => dot(row, b) / computeDeterminant(a));
    if (norm(subtract(centre, previous)) <= 1e-3) break;
  }
  const distances = points.map((point) => norm(subtract(point, centre)));
  return distances.indexOf(Math.min(...distances));
}
