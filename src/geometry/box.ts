import { createVec3, pickTriples, type Vec3 } from '../data/cloud';
import { cross, dot, normalizeVec3, projectPoints } from '../data/framing';
import { computeQuantile, range, sampleIndices, sum } from '../data/lists';
import type { Axes, Box, PlaneEquation } from '../data/regions';

/** The fraction of points that may lie outside each face. */
const OUTLIER_FRACTION = 0.004;
const ORIENTATION_SAMPLE_COUNT = 200;
/** In metres. The base of an object cannot be told from its support within this height. */
const CONTACT_DISTANCE = 0.025;
/** An object on a support leans if a tilted box has less than this fraction of the upright one's summed sides. */
const MAX_TILTED_RATIO = 0.85;

/**
 * A tight box around the x, y, z of `points`. On one of `planes` it is upright and reaches down to it, unless the object leans. Its axes
 * stay near `sensorAxes`: right, up, and towards the sensor.
 */
export function fitBox(points: Float32Array, sensorAxes: Axes, planes: PlaneEquation[]): Box {
  const sample = pickTriples(points, new Uint32Array(sampleIndices(points.length / 3, ORIENTATION_SAMPLE_COUNT)));
  const measure = (axes: Axes): number => sum(axes.map((axis) => computeSpan(projectPoints(sample, axis))));
  const free = [0, 1, 2, 0, 1, 2].reduce((axes, pivot) => rotateToFit(sample, axes, pivot), sensorAxes);
  const [upright] = planes
    .filter((plane) => projectPoints(sample, plane).some((height) => Math.abs(height + plane[3]) < CONTACT_DISTANCE))
    .map((plane) => {
      const normal = createVec3((axis) => plane[axis]);
      const aligned = alignAxes(sensorAxes, normal);
      const pivot = aligned.indexOf(normal);
      return { plane, pivot, axes: rotateToFit(sample, aligned, pivot) };
    })
    .sort((a, b) => measure(a.axes) - measure(b.axes));
  if (!upright || measure(free) < MAX_TILTED_RATIO * measure(upright.axes))
    return createBox(free, measureLimits(points, free));
  const limits = measureLimits(points, upright.axes);
  const [{ pivot }, base] = [upright, -upright.plane[3]];
  limits[pivot][0] = Math.min(limits[pivot][0], base);
  return createBox(upright.axes, limits);
}

/** Makes `normal` the up axis, or the axis towards the sensor if it is a wall's. */
export function alignAxes([right, up]: Axes, normal: Vec3): Axes {
  if (Math.abs(dot(normal, right)) > 0.9) {
    const across = normalizeVec3(cross(up, normal));
    return [across, cross(normal, across), normal];
  }
  const third = normalizeVec3(cross(right, normal));
  const across = cross(normal, third);
  return dot(normal, up) > 0.2 ? [across, normal, third] : [across, cross(normal, across), normal];
}

/** The lowest and highest coordinate along each axis, without outliers. */
export function measureLimits(points: Float32Array, axes: Axes): number[][] {
  return axes.map((axis) => {
    const coordinates = projectPoints(points, axis);
    return [OUTLIER_FRACTION, 1 - OUTLIER_FRACTION].map((fraction) => computeQuantile(coordinates, fraction));
  });
}

export function createBox(axes: Axes, limits: number[][]): Box {
  const center = createVec3((i) => sum(limits.map(([low, high], axis) => (axes[axis][i] * (low + high)) / 2)));
  return { center, axes, size: createVec3((axis) => limits[axis][1] - limits[axis][0]) };
}

export function translateBox(box: Box, offset: Vec3): Box {
  return { ...box, center: createVec3((axis) => box.center[axis] + offset[axis]) };
}

/** Rotates about the axis `pivot` to the least perimeter. The least area is ambiguous for two visible sides of a box. */
function rotateToFit(points: Float32Array, axes: Axes, pivot: number): Axes {
  const [first, second] = [(pivot + 1) % 3, (pivot + 2) % 3];
  const getDirection = (angle: number): Vec3 =>
    createVec3((i) => Math.cos(angle) * axes[first][i] + Math.sin(angle) * axes[second][i]);
  const [xs, ys] = [first, second].map((axis) => projectPoints(points, axes[axis]));
  const findBestAngle = (middle: number, step: number): number => {
    const angles = range(9).map((i) => middle + (i - 4) * step);
    const perimeters = angles.map((angle) => computeHalfPerimeter(xs, ys, angle));
    return angles[perimeters.indexOf(Math.min(...perimeters))];
  };
  const angle = findBestAngle(findBestAngle(0, Math.PI / 18), Math.PI / 144);
  return axes.with(first, getDirection(angle)).with(second, getDirection(angle + Math.PI / 2)) as Axes;
}

/** Of the rectangle around the points `xs`, `ys` that is turned by `angle`. */
function computeHalfPerimeter(xs: Float32Array, ys: Float32Array, angle: number): number {
  const cosine = Math.cos(angle);
  const sine = Math.sin(angle);
  let left = Infinity;
  let right = -Infinity;
  let bottom = Infinity;
  let top = -Infinity;
  for (let i = 0; i < xs.length; i++) {
    const x = cosine * xs[i] + sine * ys[i];
    const y = cosine * ys[i] - sine * xs[i];
    if (x < left) left = x;
    if (x > right) right = x;
    if (y < bottom) bottom = y;
    if (y > top) top = y;
  }
  return right - left + top - bottom;
}

function computeSpan(values: Float32Array): number {
  let low = Infinity;
  let high = -Infinity;
  for (let i = 0; i < values.length; i++) {
    if (values[i] < low) low = values[i];
    if (values[i] > high) high = values[i];
  }
  return high - low;
}
