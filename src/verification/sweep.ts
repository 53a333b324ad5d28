// A nearly symmetric shape fits along a whole path of poses. The sweep tries that path, to find the pose that the details
// favour, and the others that fit as well.
import { createVec3 } from '../data/cloud';
import { cross, getVec3 } from '../data/framing';
import { range, sum } from '../data/lists';
import { composePoses, IDENTITY, type Pose } from '../data/pose';
import type { Scope } from '../gpu/scope';
import type { RangeImage } from './range-image';
import { type Measurement, measureHypotheses, refineHypotheses, uploadStarts, uploadTemplates } from './stages';
import type { Template } from './template';

const START_COUNT = 32;
/** To each side. A step is 14°, or a quarter of the template's radius. */
const STEPS = { count: 6, size: 0.25 };
/** The poses of a template that are refined as they are, apart from the one that is swept. */
const MAX_OTHER_POSES = 3;
const REFINEMENT = {
  resultCount: START_COUNT,
  fanIn: 1,
  fanOut: 1,
  perturbation: 0,
  iterationCount: 8,
  maxPoints: 320,
  initialToleranceScale: 1.5,
  rimPush: 0,
};

export interface SweepTask {
  template: Template;
  /** They take the template into the image's frame. The first is swept. */
  poses: Pose[];
}

const stepCache = new WeakMap<Template, Pose[]>();

/** `templateIndex` in the results is an index into `tasks`. It takes one wait. */
export function sweepPoses(scope: Scope, image: RangeImage, tasks: SweepTask[]): Promise<Measurement[]> {
  const starts = tasks.map(({ template, poses }) => {
    const swept = stepCache.getOrInsertComputed(template, listSteps).map((step) => composePoses(poses[0], step));
    return [...poses.slice(0, 1 + MAX_OTHER_POSES), ...swept];
  });
  const list = uploadTemplates(
    scope,
    tasks.map(({ template }) => template),
  );
  const refined = refineHypotheses(scope, image, list, uploadStarts(scope, starts, START_COUNT), REFINEMENT);
  return measureHypotheses(scope, image, list, refined, {
    keptCount: START_COUNT,
    fanIn: 1,
    minScore: 0,
    posesOnly: true,
  });
}

/** Poses in the template's frame, along the screw motion under which its surface slides on itself best. */
function listSteps({ positions, normals, pointCount, radius }: Template): Pose[] {
  const rows = range(pointCount).map((i) => {
    const normal = getVec3(normals, i);
    return [...cross(getVec3(positions, i), normal).map((value) => value / radius), ...normal];
  });
  // A second fit leaves out the details, such as a handle, that resist the motion most.
  const rough = findWeakestDirection(rows);
  const computeResistance = (row: number[]): number => Math.abs(sum(row.map((value, k) => value * rough[k])));
  const twist = findWeakestDirection(
    rows.sort((a, b) => computeResistance(a) - computeResistance(b)).slice(0, Math.ceil(0.8 * rows.length)),
  );
  const [x, y, z] = twist;
  const [u, v, w] = createVec3((axis) => radius * twist[3 + axis]);
  const generator = [0, -z, y, u, z, 0, -x, v, -y, x, 0, w, 0, 0, 0, 0];
  const size = STEPS.size / Math.max(Math.hypot(x, y, z), 0.7);
  return [size, -size].flatMap((signedSize) => {
    // The exponential of the generator, by its series.
    const step = range(8).reduceRight(
      (tail, k) => composePoses(generator, tail).map((value, i) => IDENTITY[i] + (value * signedSize) / (k + 1)),
      IDENTITY,
    );
    return range(STEPS.count).map((count) => composePoses(...Array(count + 1).fill(step)));
  });
}

/** The unit vector whose products with `rows` have the least squares, by repeated squaring of the complementary matrix. */
function findWeakestDirection(rows: number[][]): number[] {
  const moments = range(6).map((i) => range(6).map((j) => rows.reduce((total, row) => total + row[i] * row[j], 0)));
  const computeTrace = (matrix: number[][]): number => sum(matrix.map((row, i) => row[i]));
  let power = moments.map((row, i) => row.map((value, j) => Number(i === j) - value / computeTrace(moments)));
  for (let squaring = 0; squaring < 12; squaring++) {
    const trace = computeTrace(power);
    power = power.map((row, _, matrix) =>
      matrix.map((column) => sum(row.map((value, k) => value * column[k])) / trace ** 2),
    );
  }
  const [longest] = power.sort((a, b) => Math.hypot(...b) - Math.hypot(...a));
  return longest.map((value) => value / Math.hypot(...longest));
}
