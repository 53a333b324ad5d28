/** Ear clipping is quadratic at best, so larger polygons become fans. */
const MAX_CLIPPED_CORNERS = 1024;

/**
 * Splits polygons into `size - 2` triangles each, and returns the triangles' corners as offsets into `vertexIndices`.
 * `polygonSizes` holds each polygon's corner count. One of fewer than three corners yields nothing.
 */
export function triangulatePolygons(
  coordinates: ArrayLike<number>,
  vertexIndices: ArrayLike<number>,
  polygonSizes: Int32Array,
): Uint32Array {
  const corners = new Uint32Array(3 * countPolygonTriangles(polygonSizes));
  let [length, start] = [0, 0];
  const addTriangle = (a: number, b: number, c: number): void => {
    corners[length++] = start + a;
    corners[length++] = start + b;
    corners[length++] = start + c;
  };
  const points = new Float64Array(2 * MAX_CLIPPED_CORNERS);
  for (const size of polygonSizes) {
    if (size > 3 && size <= MAX_CLIPPED_CORNERS) {
      projectPolygon(coordinates, vertexIndices, start, size, points);
      clipEars(points, size, addTriangle);
    } else for (let i = 2; i < size; i++) addTriangle(0, i - 1, i);
    start += size;
  }
  return corners;
}

export function countPolygonTriangles(polygonSizes: Int32Array): number {
  return polygonSizes.reduce((count, size) => count + Math.max(0, size - 2), 0);
}

/** Writes two coordinates of each corner to `points`, chosen so that the polygon is counter-clockwise. */
function projectPolygon(
  coordinates: ArrayLike<number>,
  vertexIndices: ArrayLike<number>,
  start: number,
  size: number,
  points: Float64Array,
): void {
  const getCoordinate = (corner: number, axis: number): number =>
    coordinates[3 * vertexIndices[start + (corner % size)] + (axis % 3)] -
    coordinates[3 * vertexIndices[start] + (axis % 3)];
  let [normalAxis, maxArea] = [0, 0];
  for (let axis = 0; axis < 3; axis++) {
    let area = 0;
    for (let i = 1; i < size - 1; i++)
      area +=
        getCoordinate(i, axis + 1) * getCoordinate(i + 1, axis + 2) -
        getCoordinate(i, axis + 2) * getCoordinate(i + 1, axis + 1);
    if (Math.abs(area) > Math.abs(maxArea)) [normalAxis, maxArea] = [axis, area];
  }
  for (let i = 0; i < size; i++) {
    points[2 * i] = getCoordinate(i, normalAxis + 1);
    points[2 * i + 1] = getCoordinate(i, normalAxis + 2) * Math.sign(maxArea);
  }
}

/** A convex polygon becomes the fan around its first corner, as does what remains of one that has no ear. */
function clipEars(points: Float64Array, size: number, addTriangle: (a: number, b: number, c: number) => void): void {
  const computeArea = (a: number, b: number, c: number): number =>
    (points[2 * b] - points[2 * a]) * (points[2 * c + 1] - points[2 * a + 1]) -
    (points[2 * b + 1] - points[2 * a + 1]) * (points[2 * c] - points[2 * a]);
  const isCoincident = (a: number, b: number): boolean =>
    points[2 * a] === points[2 * b] && points[2 * a + 1] === points[2 * b + 1];
  const ring: number[] = [];
  for (let i = 0; i < size; i++) ring.push(i);
  for (let i = 1, failureCount = 0; ring.length > 3 && failureCount < ring.length; i %= ring.length) {
    const a = ring[(i + ring.length - 1) % ring.length];
    const b = ring[i];
    const c = ring[(i + 1) % ring.length];
    const isInside = (p: number): boolean =>
      computeArea(a, b, p) >= 0 &&
      computeArea(b, c, p) >= 0 &&
      computeArea(c, a, p) >= 0 &&
      !(isCoincident(p, a) || isCoincident(p, b) || isCoincident(p, c));
    if (computeArea(a, b, c) > 0 && !ring.some(isInside)) {
      addTriangle(a, b, c);
      ring.splice(i, 1);
      failureCount = 0;
    } else {
      i++;
      failureCount++;
    }
  }
  for (let i = 2; i < ring.length; i++) addTriangle(ring[0], ring[i - 1], ring[i]);
}
