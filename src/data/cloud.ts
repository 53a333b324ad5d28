export type Vec3 = [number, number, number];

/** Finite points only. A point lies at `origin + position`, so that distant clouds keep their precision in float32. */
export interface Cloud {
  kind: 'cloud';
  /** x, y, z for each point. */
  positions: Float32Array;
  /** Red, green and blue bytes for each point. */
  colors: Uint8Array | null;
  origin: Vec3;
  /** The sensor's position, relative to `origin`. Normals face it. */
  viewpoint: Vec3;
  /** For a scan of all sides, whose viewpoint lies within it. Normals then face away from the viewpoint. */
  outward?: boolean;
}

export const UNITS = { m: 1, cm: 0.01, mm: 0.001, in: 0.0254 } as const;
export type Units = keyof typeof UNITS;

/** Builds a cloud from absolute coordinates, leaving out points that are not finite in float32. */
export function createCloud(
  coordinates: ArrayLike<number>,
  colors: Uint8Array | null = null,
  sensor: Vec3 = [0, 0, 0],
): Cloud {
  const finite = new Uint32Array(coordinates.length / 3);
  let count = 0;
  for (let i = 0; i < finite.length; i++) {
    const size = Math.abs(coordinates[3 * i]) + Math.abs(coordinates[3 * i + 1]) + Math.abs(coordinates[3 * i + 2]);
    if (size < 1e38) finite[count++] = i;
  }
  const origin = computeRoundedMedian(coordinates, finite.subarray(0, count));
  const [x, y, z] = origin;
  const positions = new Float32Array(3 * count);
  for (let i = 0; i < count; i++) {
    const from = 3 * finite[i];
    positions[3 * i] = coordinates[from] - x;
    positions[3 * i + 1] = coordinates[from + 1] - y;
    positions[3 * i + 2] = coordinates[from + 2] - z;
  }
  const keptColors = colors && count < finite.length ? pickTriples(colors, finite.subarray(0, count)) : colors;
  return { kind: 'cloud', positions, colors: keptColors, origin, viewpoint: createVec3((a) => sensor[a] - origin[a]) };
}

/** The cloud of some of the points. */
export function pickPoints(cloud: Cloud, points: Uint32Array): Cloud {
  const { kind, positions, colors, origin, viewpoint, outward } = cloud;
  const picked = { positions: pickTriples(positions, points), colors: colors && pickTriples(colors, points) };
  return { kind, ...picked, origin, viewpoint, ...(outward !== undefined && { outward }) };
}

export function pickTriples<Values extends Float32Array | Uint8Array | Uint32Array>(
  values: Values,
  indices: Uint32Array,
): Values {
  const picked = new (
    values instanceof Uint8Array ? Uint8Array : values instanceof Uint32Array ? Uint32Array : Float32Array
  )(3 * indices.length);
  for (let i = 0; i < indices.length; i++) {
    const from = 3 * indices[i];
    picked[3 * i] = values[from];
    picked[3 * i + 1] = values[from + 1];
    picked[3 * i + 2] = values[from + 2];
  }
  return picked as Values;
}

/** A median ignores outliers, and subtracting an integer leaves nearby float32 values exact. */
function computeRoundedMedian(coordinates: ArrayLike<number>, points: Uint32Array): Vec3 {
  const stride = Math.ceil(points.length / 100);
  return createVec3((axis) => {
    const sample: number[] = [];
    for (let i = 0; i < points.length; i += stride) sample.push(coordinates[3 * points[i] + axis]);
    return Math.trunc(sample.sort((a, b) => a - b)[sample.length >> 1] ?? 0) || 0;
  });
}

export function convertToMetres(cloud: Cloud, units: Units): Cloud {
  const scale = UNITS[units];
  if (scale === 1) return cloud;
  return {
    ...cloud,
    positions: cloud.positions.map((value) => value * scale),
    origin: createVec3((axis) => cloud.origin[axis] * scale),
    viewpoint: createVec3((axis) => cloud.viewpoint[axis] * scale),
  };
}

export function summariseCloud({ positions, colors, origin }: Cloud): { min: Vec3; max: Vec3; meanColor: Vec3 | null } {
  const reduceAxis = (values: ArrayLike<number>, axis: number, step: (a: number, b: number) => number): number => {
    let result = values[axis];
    for (let i = axis + 3; i < values.length; i += 3) result = step(result, values[i]);
    return result;
  };
  return {
    min: createVec3((axis) => origin[axis] + reduceAxis(positions, axis, Math.min)),
    max: createVec3((axis) => origin[axis] + reduceAxis(positions, axis, Math.max)),
    meanColor: colors && computeMeanColor(colors),
  };
}

export function computeMeanColor(colors: Uint8Array): Vec3 {
  const totals = [0, 0, 0];
  for (let i = 0; i < colors.length; i++) totals[i % 3] += colors[i];
  return createVec3((channel) => (3 * totals[channel]) / colors.length);
}

export function createVec3(value: (axis: number) => number): Vec3 {
  return [value(0), value(1), value(2)];
}
