import { type Cloud, createVec3, UNITS, type Units } from '../data/cloud';
import { AmbiguityError } from '../data/errors';
import { formatSize, formatUnits } from '../data/quantities';
import { type CloudMeasurements, computeSpacingRatio } from './measure';

type Range = [min: number, max: number];

/** In a cloud's own units. */
interface Dimensions {
  size: number;
  spacing: number;
  /** From the sensor, if its position is known. */
  distance?: number;
}

type DimensionRanges = Record<keyof Dimensions, Range>;

export interface SizePrior {
  /** The cloud is expected to be a table or a room, not a segmented object. */
  scene?: boolean;
  /** The sizes of the smallest and largest known objects, in metres. */
  sizes?: Range;
}

/** Typical of depth cameras and scanners, in metres. */
const OBJECT: DimensionRanges = { size: [0.03, 0.6], spacing: [1e-4, 0.005], distance: [0.4, 3] };
const SCENE: DimensionRanges = { size: [0.4, 15], spacing: [5e-4, 0.01], distance: [0.5, 4] };
const MAX_VOXEL_SIZE = 0.05;
/** Scenes in metres may be maps: downsampled in voxels around their origin, or with that origin anywhere. */
const MAPS: DimensionRanges[] = [
  { ...SCENE, spacing: [5e-4, MAX_VOXEL_SIZE], distance: [0, 15] },
  { ...SCENE, distance: [0, Number.POSITIVE_INFINITY] },
];
/** In metres. In centimetres, a cloud below this range would be too small to describe. */
const ROOM_SIZE: Range = [2.5, 25];

/** Easting, northing and elevation in a projected coordinate system, such as UTM. */
const MAP_GRID: Range[] = [
  [1.5e5, 2e7],
  [1.5e5, 2e7],
  [0, 9000],
];
/** In centimetres, a lidar sweep would be smaller than a room, and nearer than a depth camera's minimum range. */
const SWEEP = { minSpacingRatio: 4, maxSize: 200, maxDistance: 40 };

// A cost is the base-10 logarithm of the factor by which a dimension lies outside its range.
const UNIT_COSTS = { m: 0, mm: 0, cm: 0.1 };
const UNEXPECTED_SCENE_COST = 0.2;
const UNEXPECTED_OBJECT_COST = 0.5;
/** The best units must cost this much less than the next. */
const MARGIN = 0.2;
/** Units that cost more than this do not exclude metres. */
const MAX_COST = 0.7;
/** An object's size divided by its distance. A larger ratio fills the field of view. */
const MAX_ANGULAR_SIZE = 0.7;
/** A scan may be arbitrarily dense, so more points across it than this are no evidence of its units. */
const MAX_POINTS_ACROSS = 300;

/** Whether a cloud is too small for other units, or is outdoor data, whose proportions may equal an object's. */
export function isInMetres(cloud: Cloud, measurements: CloudMeasurements, distance?: number): boolean {
  if (measurements.size <= ROOM_SIZE[0]) return true;
  const isOnMap = MAP_GRID.every((range, axis) => computeRangeCost(Math.abs(cloud.origin[axis]), range) === 0);
  if (isOnMap && distance === undefined) return true;
  const offset = Math.hypot(...createVec3((axis) => cloud.viewpoint[axis] - measurements.centre[axis]));
  if (measurements.size > SWEEP.maxSize || offset > SWEEP.maxDistance) return false;
  return computeSpacingRatio(measurements, cloud.viewpoint) > SWEEP.minSpacingRatio;
}

/** The units in which a cloud has the dimensions of a real scan. Throws an `AmbiguityError` if several fit. */
export function inferUnits(cloud: Dimensions, { scene, sizes }: SizePrior): Units {
  // An occluded object is smaller than its views, and an unknown one may have any typical size.
  const known: DimensionRanges = sizes ? { ...OBJECT, size: [0.7 * sizes[0], 1.3 * sizes[1]] } : OBJECT;
  const angleCost = cloud.distance ? computeRangeCost(cloud.size / cloud.distance, [0, MAX_ANGULAR_SIZE]) : 0;
  const ranked = (Object.keys(UNIT_COSTS) as (keyof typeof UNIT_COSTS)[])
    .map((units) => {
      const getCost = (ranges: DimensionRanges): number => computeCost(cloud, UNITS[units], ranges);
      const objectCost =
        Math.min(getCost(known), getCost(OBJECT) + 2 * MARGIN) + angleCost + (scene ? UNEXPECTED_OBJECT_COST : 0);
      const sceneCost =
        Math.min(...(units === 'm' ? MAPS : [SCENE]).map(getCost)) +
        (scene ? 0 : UNEXPECTED_SCENE_COST * (sizes ? 2 : 1));
      return { units, cost: UNIT_COSTS[units] + Math.min(objectCost, sceneCost) };
    })
    .sort((a, b) => a.cost - b.cost);
  const [best] = ranked;
  const plausible = ranked.filter(
    ({ units, cost }) =>
      cost < best.cost + MARGIN || (units === 'm' && best.cost > MAX_COST) || mayBeRoom(cloud, units, best.cost),
  );
  if (plausible.length === 1) return best.units;
  throw createUnitsError(
    cloud.size,
    plausible.map(({ units }) => units),
  );
}

/** `size` is in the file's own units. */
export function createUnitsError(size: number, plausible: Units[]): AmbiguityError {
  const candidates = plausible.map((units) => ({ value: units, metres: size * UNITS[units] }));
  const choices = candidates
    .map(({ value, metres }) => `${formatSize(metres)} across in ${formatUnits(value)}`)
    .join(' or ');
  return new AmbiguityError(`has unclear units: it is ${choices}`, { option: 'units', candidates });
}

/**
 * A subsampled room has the size and spacing of an object in smaller units, and only a sensor outside the room tells
 * them apart. Rooms in other units than metres are rare, so they count only if no other reading fits well.
 */
function mayBeRoom({ size, spacing, distance = 0 }: Dimensions, units: Units, bestCost: number): boolean {
  const scale = UNITS[units];
  if (computeRangeCost(size * scale, ROOM_SIZE) > 0 || distance > size) return false;
  return units === 'm' || (bestCost > 0 && spacing * scale > MAX_VOXEL_SIZE);
}

function computeCost({ size, spacing, distance }: Dimensions, scale: number, ranges: DimensionRanges): number {
  const effectiveSpacing = Math.max(spacing, Math.min(size / MAX_POINTS_ACROSS, ranges.spacing[1] / scale));
  return (
    computeRangeCost(size * scale, ranges.size) +
    computeRangeCost(effectiveSpacing * scale, ranges.spacing) +
    (distance ? computeRangeCost(distance * scale, ranges.distance) : 0)
  );
}

function computeRangeCost(value: number, [min, max]: Range): number {
  return value < min ? Math.log10(min / value) : value > max ? Math.log10(value / max) : 0;
}
