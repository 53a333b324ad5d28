import { type Cloud, createVec3, type Vec3 } from './cloud';
import { computeQuantile, sampleIndices } from './lists';

/** How to look at a cloud as its sensor did. */
export interface Framing {
  centre: Vec3;
  /** Holds all points but outliers. */
  radius: number;
  /** Right, up, and towards the sensor. */
  axes: [Vec3, Vec3, Vec3];
  /** Roughly the distance between neighbouring points. */
  spacing: number;
}

const SAMPLE_COUNT = 2000;

export const dot = (a: ArrayLike<number>, b: ArrayLike<number>): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const cross = (a: Vec3, b: Vec3): Vec3 =>
  createVec3((i) => a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]);
export const normalizeVec3 = (v: Vec3): Vec3 => createVec3((i) => v[i] / Math.hypot(...v));

export function getVec3(vectors: Float32Array | Uint8Array, index: number): Vec3 {
  return [vectors[3 * index], vectors[3 * index + 1], vectors[3 * index + 2]];
}

export function computeSquaredDistance(a: Vec3, b: Vec3): number {
  return computeSquaredLength(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

/** From the point `index` of `positions` to `x`, `y`, `z`. */
export function computeSquaredDistanceTo(
  positions: Float32Array,
  index: number,
  x: number,
  y: number,
  z: number,
): number {
  return computeSquaredLength(positions[3 * index] - x, positions[3 * index + 1] - y, positions[3 * index + 2] - z);
}

// V8 calls `pow` for `** 2` until it has fully optimised the caller.
function computeSquaredLength(x: number, y: number, z: number): number {
  return x * x + y * y + z * z;
}

/** The dot product of each point with `direction`. */
export function projectPoints(points: Float32Array, [x, y, z]: number[]): Float32Array {
  const products = new Float32Array(points.length / 3);
  for (let i = 0; i < products.length; i++)
    products[i] = x * points[3 * i] + y * points[3 * i + 1] + z * points[3 * i + 2];
  return products;
}

/** The indices of a few thousand points, spread over the whole cloud. */
export function samplePointIndices({ positions }: Cloud): number[] {
  return sampleIndices(positions.length / 3, SAMPLE_COUNT);
}

export function computeFraming(cloud: Cloud): Framing {
  const { positions, viewpoint } = cloud;
  const count = positions.length / 3;
  const sample = samplePointIndices(cloud).map((point) => getVec3(positions, point));
  const centre = createVec3((axis) => {
    const values = sample.map((point) => point[axis]);
    return (computeQuantile(values, 0.02) + computeQuantile(values, 0.98)) / 2;
  });
  const distances = sample.map((point) => Math.sqrt(computeSquaredDistance(point, centre)));
  const radius = Math.max(1e-4, 1.1 * computeQuantile(distances, 0.97));

  // A cloud around its own sensor is seen down the z axis. Where y is depth, as in Washington's files, z is up.
  const toSensor = createVec3((axis) => viewpoint[axis] - centre[axis]);
  const back: Vec3 = Math.hypot(...toSensor) > radius ? normalizeVec3(toSensor) : [0, 0, -1];
  const right = normalizeVec3(cross(Math.abs(back[1]) > 0.8 ? [0, 0, 1] : [0, -1, 0], back));
  // Half the points lie within the median distance, on a surface that is roughly a disc.
  const spacing = computeQuantile(distances, 0.5) * Math.sqrt((2 * Math.PI) / count);
  return { centre, radius, axes: [right, cross(back, right), back], spacing };
}

/** A point's position as the sensor sees it, about the cloud's centre. */
export function toSensorView({ centre, axes }: Framing, point: Vec3): Vec3 {
  const offset = createVec3((axis) => point[axis] - centre[axis]);
  return createVec3((axis) => dot(axes[axis], offset));
}
