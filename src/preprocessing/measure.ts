import { type Cloud, createVec3, pickTriples, type Vec3 } from '../data/cloud';
import { computeMedianDepth } from '../data/frame';
import { computeSquaredDistanceTo, getVec3, projectPoints } from '../data/framing';
import { computeQuantile, findIndices, range, sampleIndices, sortIndicesByDistance } from '../data/lists';
import { countPoints, type Source } from '../data/source';
import { mixHash } from './clean';

const SAMPLE_SIZE = 2048;
const PROBE_COUNT = 15;
const NEIGHBOUR_COUNT = 16;
/** The fraction of points that determine the size. The rest may be outliers. */
const INLIER_FRACTION = 0.9;
/**
 * An occluder, or a surface without depth readings, also splits an object, but leaves a gap shorter than `minLength`
 * metres or than `minRelativeLength` of the whole. Background in a cut-out is less than `minFraction` of its points.
 */
const OBJECT_GAP = { minLength: 0.15, minRelativeLength: 0.25, minFraction: 0.15, maxFractionInside: 0.02 };

/** A cloud's dimensions in its own units. They come from a sample, so their cost is the same for any cloud. */
export interface CloudMeasurements {
  /** x, y, z of the sampled points other than outliers, relative to `centre`. */
  inliers: Float32Array;
  /** The median on each axis. */
  centre: Vec3;
  /** The diameter, without outliers. */
  size: number;
  /** The square root of the surface area per point. */
  spacing: number;
  /** The ascending coordinates of `inliers` along their longest axis. */
  axialCoordinates: Float32Array;
}

type CloudScale = Pick<CloudMeasurements, 'size' | 'spacing'>;

/** Normalisation measures each cloud, and later stages need only these two of its values. */
const scales = new WeakMap<Float32Array, CloudScale>();

export function measureScale(cloud: Pick<Cloud, 'positions'>): CloudScale {
  return scales.get(cloud.positions) ?? measureCloud(cloud);
}

/** A cloud's diameter without outliers. For a frame, that of a disc with the area of its points. */
export function measureSize(source: Source): number {
  if (source.kind === 'cloud') return measureScale(source).size;
  return Math.sqrt((4 / Math.PI) * countPoints(source)) * measureSpacing(source);
}

export function measureCloud({ positions }: Pick<Cloud, 'positions'>): CloudMeasurements {
  const pointCount = positions.length / 3;
  const sample = pickTriples(positions, sampleScatteredIndices(pointCount, SAMPLE_SIZE));
  const sampleCount = sample.length / 3;
  const centre = createVec3((axis) =>
    computeQuantile(
      projectPoints(
        sample,
        createVec3((other) => Number(other === axis)),
      ),
      0.5,
    ),
  );
  for (let i = 0; i < sample.length; i++) sample[i] -= centre[i % 3];
  const radii = new Float32Array(sampleCount);
  for (let i = 0; i < sampleCount; i++) radii[i] = Math.sqrt(computeSquaredDistanceTo(sample, i, 0, 0, 0));
  const radius = computeQuantile(radii, INLIER_FRACTION);
  const inliers = pickTriples(
    sample,
    findIndices(sampleCount, (i) => radii[i] <= 1.5 * radius),
  );
  const start = findFarthestPoint(inliers, findFarthestPoint(inliers, [0, 0, 0]));
  const end = findFarthestPoint(inliers, start);
  const longestAxis = createVec3((axis) => end[axis] - start[axis]);
  const length = Math.hypot(...longestAxis);
  const neighbourRadius = computeMedianNeighbourRadius(sample, range(sampleCount));
  const scale = {
    // The median of a skewed cloud lies near one end, where twice the radius exceeds the diameter.
    size: Math.min(2 * radius, length),
    spacing: neighbourRadius * Math.sqrt((Math.PI * sampleCount) / (NEIGHBOUR_COUNT * pointCount)),
  };
  scales.set(positions, scale);
  return {
    inliers,
    centre,
    ...scale,
    axialCoordinates: projectPoints(
      inliers,
      longestAxis.map((value) => value / length || 0),
    ).sort(),
  };
}

/** The distance between neighbouring points, in the source's units. */
export function measureSpacing(source: Source): number {
  return source.kind === 'frame'
    ? computeMedianDepth(source) / Math.abs(source.camera.fx)
    : measureScale(source).spacing;
}

/** The length of a gap that divides a cloud in metres into separate objects, if it has one. */
export function findObjectGap({ axialCoordinates: coordinates, size, spacing }: CloudMeasurements): number | undefined {
  const margin = Math.ceil(OBJECT_GAP.minFraction * coordinates.length);
  const stride = Math.ceil(OBJECT_GAP.maxFractionInside * coordinates.length);
  let gap = 0;
  for (let i = margin; i + stride + margin < coordinates.length; i++)
    gap = Math.max(gap, coordinates[i + stride] - coordinates[i]);
  return gap > Math.max(OBJECT_GAP.minLength, OBJECT_GAP.minRelativeLength * size, 4 * spacing) ? gap : undefined;
}

/**
 * The ratio of the point spacing farthest from `position` to that nearest to it. It is about 1 for an object, and
 * several for a lidar sweep from `position`.
 */
export function computeSpacingRatio({ inliers, centre }: CloudMeasurements, position: Vec3): number {
  const [x, y, z] = createVec3((axis) => position[axis] - centre[axis]);
  const order = sortIndicesByDistance(
    new Float32Array(inliers.length / 3).map((_, i) => computeSquaredDistanceTo(inliers, i, x, y, z)),
  );
  const fifth = Math.ceil(order.length / 5);
  const [far, near] = [order.slice(-fifth), order.slice(0, fifth)];
  return computeMedianNeighbourRadius(inliers, far) / computeMedianNeighbourRadius(inliers, near);
}

/** At most `maxCount` of `count` indices. Each is random within its stratum, since a fixed stride aliases image rows. */
export function sampleScatteredIndices(count: number, maxCount: number): Uint32Array {
  const stride = Math.max(1, count / maxCount);
  const indices = new Uint32Array(Math.min(count, maxCount));
  for (let i = 0; i < indices.length; i++)
    indices[i] = Math.floor(i * stride) + ((mixHash(i) >>> 8) % Math.floor(stride));
  return indices;
}

function findFarthestPoint(points: Float32Array, [x, y, z]: Vec3): Vec3 {
  let [farthest, maxDistance] = [0, 0];
  for (let i = 0; i < points.length / 3; i++) {
    const distance = computeSquaredDistanceTo(points, i, x, y, z);
    if (distance > maxDistance) [farthest, maxDistance] = [i, distance];
  }
  return createVec3((axis) => points[3 * farthest + axis]);
}

function computeMedianNeighbourRadius(points: Float32Array, indices: number[]): number {
  const radii = sampleIndices(indices.length, PROBE_COUNT).map((i) => computeNeighbourRadius(points, indices[i]));
  return computeQuantile(radii, 0.5);
}

/** The distance from the point at `index` to the last of its `NEIGHBOUR_COUNT` nearest neighbours. */
function computeNeighbourRadius(points: Float32Array, index: number): number {
  const [x, y, z] = getVec3(points, index);
  const nearest = new Float32Array(Math.min(NEIGHBOUR_COUNT + 1, points.length / 3)).fill(Number.POSITIVE_INFINITY);
  const count = points.length / 3;
  // Starting at the point itself finds near ones early, since samples keep the order of the scan.
  for (let step = 0, i = index; step < count; step++, i = i + 1 < count ? i + 1 : 0) {
    const distance = computeSquaredDistanceTo(points, i, x, y, z);
    let rank = nearest.length - 1;
    if (distance >= nearest[rank]) continue;
    for (; rank > 0 && nearest[rank - 1] > distance; rank--) nearest[rank] = nearest[rank - 1];
    nearest[rank] = distance;
  }
  return Math.sqrt(nearest[nearest.length - 1]);
}
