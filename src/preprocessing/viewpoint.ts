import { type Cloud, createVec3, type Vec3 } from '../data/cloud';
import { normalizeVec3, projectPoints } from '../data/framing';
import { computeQuantile, findIndices } from '../data/lists';
import { countPoints } from '../data/source';
import { computeViewCosine, listDirections } from './depth-buffer';
import type { CloudMeasurements } from './measure';
import { findSceneRegions, MAX_PART_COUNT, type ScenePart } from './scene-parts';
import { triangulateSensor } from './sensor';
import { fitSingleView } from './single-view';

/** No sensor resolves an object at more than this many times its size. */
const MAX_RELATIVE_DISTANCE = 80;
/** A viewpoint nearer to the centre than this many times the size may lie inside the cloud. */
const MIN_RELATIVE_DISTANCE = 0.5;
/** The tangent of the angle from the view direction within which a depth camera has nearly all of its points. */
const MAX_VIEW_TANGENT = 2;
const MIN_VISIBLE_FRACTION = 0.99;
/** A sensor saw all of its points, but noise and edges make this fraction appear occluded. */
const MAX_OCCLUDED_FRACTION = 0.2;
/** In metres. */
const [MIN_ROOM_SIZE, MIN_SENSOR_RANGE, MAX_SENSOR_RANGE] = [2.5, 0.07, 15];
/** Fewer points define no surface. */
const MIN_POINT_COUNT = 200;
/** A resampled cloud of more points is taken to be fused from several views. */
const MAX_FITTED_POINT_COUNT = 500_000;
/** A fitted viewpoint within about 15° of the origin confirms the origin. The regions' own estimate is coarser: 45°. */
const MIN_FIT_COSINE = { origin: 0.965, regions: Math.SQRT1_2 };
const HEMISPHERE = listDirections(400).filter(([, , z]) => z > 0);

/** The distance from the sensor to the cloud's centre, unless the viewpoint is a default 0 0 0 that cannot see it. */
export function computeSensorDistance(cloud: Cloud, measurements: CloudMeasurements): number | undefined {
  const { inliers, centre, size } = measurements;
  const offset = createVec3((axis) => cloud.viewpoint[axis] - centre[axis]);
  const distance = Math.hypot(...offset);
  if (hasExplicitViewpoint(cloud) || inliers.length < 3 * MIN_POINT_COUNT) return distance;
  if (distance === 0 || distance > MAX_RELATIVE_DISTANCE * size) return undefined;
  const direction = createVec3((axis) => offset[axis] / distance);
  const view = renderView(measurements, direction, distance);
  // A scene with a far background is large for its distance, but still lies within the field of view.
  const isOutside = distance >= MIN_RELATIVE_DISTANCE * size || view.visibleFraction > MIN_VISIBLE_FRACTION;
  return isOutside && view.occludedFraction <= MAX_OCCLUDED_FRACTION ? distance : undefined;
}

/** Whether a cloud's viewpoint is its sensor's position, given the sensor distance in metres. */
export function hasSensor(cloud: Cloud, distance: number | undefined): boolean {
  return (
    hasExplicitViewpoint(cloud) ||
    (distance !== undefined && distance >= MIN_SENSOR_RANGE && distance <= MAX_SENSOR_RANGE)
  );
}

function hasExplicitViewpoint({ viewpoint, origin }: Cloud): boolean {
  return viewpoint.some((value, axis) => value !== -origin[axis]);
}

/** Gives a cut-out object in metres its viewpoint. `isSensorPlausible` is the result of `hasSensor`. */
export function resolveObjectViewpoint(
  cloud: Cloud,
  measurements: CloudMeasurements,
  isSensorPlausible: boolean,
): Cloud {
  if (hasExplicitViewpoint(cloud)) return cloud;
  const sensor = findSensor(cloud, measurements, isSensorPlausible);
  if (sensor === cloud.viewpoint && isSensorPlausible) return cloud;
  // The sensor of one of several merged views does not see the others.
  if (sensor && isSingleView(measurements, sensor)) return setViewpoint(cloud, sensor);
  return isSensorPlausible && !sensor ? cloud : estimateViewpoint(cloud, measurements, true);
}

/** The same for a scene. It gets `parts` unless one sensor position sees all of it. */
export function resolveSceneViewpoint(
  cloud: Cloud,
  measurements: CloudMeasurements,
  isSensorPlausible: boolean,
): { source: Cloud; parts?: ScenePart[] } {
  const sensor = hasExplicitViewpoint(cloud) ? cloud.viewpoint : findSensor(cloud, measurements, isSensorPlausible);
  if (sensor && isSingleView(measurements, sensor)) return { source: setViewpoint(cloud, sensor) };
  const regions = findSceneRegions(cloud);
  if (!regions) {
    if (sensor || isSensorPlausible) return { source: setViewpoint(cloud, sensor ?? cloud.viewpoint) };
    return { source: estimateViewpoint(cloud, measurements, false) };
  }
  if (sensor) return { source: setViewpoint(cloud, sensor), parts: regions.listParts() };
  const mayBeSensor = isSensorPlausible && isSingleView(measurements, cloud.viewpoint);
  if (mayBeSensor && regions.isGoodViewpoint(cloud.viewpoint)) return { source: cloud };

  const count = countPoints(cloud);
  const { centre } = measurements;
  const fitted = count <= MAX_FITTED_POINT_COUNT ? fitSingleView(cloud, measurements) : undefined;
  if (fitted && mayBeSensor && computeViewCosine(fitted, cloud.viewpoint, centre) > MIN_FIT_COSINE.origin)
    return { source: cloud };
  if (fitted && regions.isGoodViewpoint(fitted) && regions.computeAgreement(fitted) > MIN_FIT_COSINE.regions)
    return { source: setViewpoint(cloud, fitted) };
  const parts = regions.listParts();
  const viewpoint = fitted ?? (mayBeSensor && count <= MAX_FITTED_POINT_COUNT ? cloud.viewpoint : undefined);
  if (!viewpoint) return { source: setViewpoint(cloud, parts[0].viewpoint), parts };
  // The two estimates disagree, so both are searched.
  const whole = { points: findIndices(count, () => true), viewpoint, centre, radius: Number.POSITIVE_INFINITY };
  return { source: setViewpoint(cloud, viewpoint), parts: [whole, ...parts].slice(0, MAX_PART_COUNT) };
}

/** Only exact evidence overrules an origin that sees the cloud along +z, as in a camera's own frame. */
function findSensor(cloud: Cloud, measurements: CloudMeasurements, isSensorPlausible: boolean): Vec3 | undefined {
  const [x, y, z] = createVec3((axis) => measurements.centre[axis] - cloud.viewpoint[axis]);
  return triangulateSensor(cloud, measurements, !(isSensorPlausible && z > Math.hypot(x, y)));
}

function setViewpoint(cloud: Cloud, viewpoint: Vec3): Cloud {
  return viewpoint === cloud.viewpoint ? cloud : { ...cloud, viewpoint };
}

/** Whether one camera at `viewpoint` sees nearly all of a cloud. */
function isSingleView(measurements: CloudMeasurements, viewpoint: Vec3): boolean {
  const offset = createVec3((axis) => viewpoint[axis] - measurements.centre[axis]);
  const view = renderView(measurements, normalizeVec3(offset), Math.hypot(...offset));
  return view.visibleFraction > MIN_VISIBLE_FRACTION && view.occludedFraction <= MAX_OCCLUDED_FRACTION;
}

/** Estimates a viewpoint from a cloud's shape alone. */
function estimateViewpoint(cloud: Cloud, measurements: CloudMeasurements, allowOutward: boolean): Cloud {
  const { centre, size } = measurements;
  const offset = createVec3((axis) => cloud.viewpoint[axis] - centre[axis]);
  // A room is scanned from inside, possibly from 0 0 0.
  if (size > MIN_ROOM_SIZE) return Math.hypot(...offset) < size / 2 ? cloud : { ...cloud, viewpoint: centre };
  // A single view projects to its largest area along the sensor's axis.
  const scoreView = (view: ViewStatistics): number => view.area * (1 - view.occludedFraction);
  const best = HEMISPHERE.map((direction) => renderView(measurements, direction)).reduce((a, b) =>
    scoreView(b) > scoreView(a) ? b : a,
  );
  if (allowOutward && best.occludedFraction > MAX_OCCLUDED_FRACTION)
    return { ...cloud, viewpoint: centre, outward: true };
  // Most objects are convex towards the sensor.
  const distance = Math.max(1, 2 * size) * (best.convexity < 0 ? -1 : 1);
  return { ...cloud, viewpoint: createVec3((axis) => centre[axis] + distance * best.direction[axis]) };
}

interface ViewStatistics {
  direction: Vec3;
  /** The number of pixels covered. */
  area: number;
  /** The fraction of points within a depth camera's field of view. */
  visibleFraction: number;
  /** The fraction of points that lie well behind another. */
  occludedFraction: number;
  /** Positive if the centre is nearer than the border. */
  convexity: number;
}

/** Renders a coarse depth image of the cloud from `distance` along `direction`, or orthographically without it. */
function renderView({ inliers, size }: CloudMeasurements, direction: Vec3, distance?: number): ViewStatistics {
  const count = inliers.length / 3;
  const [x, y, z] = direction;
  const sign = z < 0 ? -1 : 1;
  const a = -1 / (sign + z);
  const us = projectPoints(inliers, [1 + sign * x * x * a, sign * x * y * a, -sign * x]);
  const vs = projectPoints(inliers, [x * y * a, sign + y * y * a, -y]);
  const heights = projectPoints(inliers, direction);
  const meanHeight = heights.reduce((total, height) => total + height) / count;
  const scales = heights.map((height) => (distance ? distance / (distance - height) : 1));
  const radii = scales.map((scale, i) => Math.abs(scale) * Math.sqrt(us[i] ** 2 + vs[i] ** 2));
  // A deep cloud is larger than its image. Orthographic views share one pixel size, so that their areas compare.
  const imageSize = distance ? Math.min(size, 2 * computeQuantile(radii, 0.9)) : size;
  const [pixelSize, depthTolerance] = [2 * imageSize, 8 * size].map((length) => length / Math.sqrt(count));
  const pixels = new Int32Array(count);
  const maxHeights = new Map<number, number>();
  let [convexity, visibleCount, occludedCount] = [0, 0, 0];
  for (let i = 0; i < count; i++) {
    pixels[i] = 4096 * Math.round((us[i] * scales[i]) / pixelSize) + Math.round((vs[i] * scales[i]) / pixelSize);
    maxHeights.set(pixels[i], Math.max(heights[i], maxHeights.get(pixels[i]) ?? heights[i]));
    convexity -= (heights[i] - meanHeight) * radii[i] ** 2;
    if (distance && scales[i] > 0 && radii[i] < MAX_VIEW_TANGENT * distance) visibleCount++;
  }
  for (let i = 0; i < count; i++) if ((maxHeights.get(pixels[i]) ?? 0) - heights[i] > depthTolerance) occludedCount++;
  const [visibleFraction, occludedFraction] = [visibleCount / count, occludedCount / count];
  return { direction, area: maxHeights.size, visibleFraction, occludedFraction, convexity };
}
