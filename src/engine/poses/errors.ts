import type { Frame } from '../../data/frame';
import { range, sum } from '../../data/lists';
import type { Mesh } from '../../data/mesh';
import { composePoses, createTranslation, type Pose } from '../../data/pose';

/** MSPD is measured in the pixels of an image of this width. */
const REFERENCE_WIDTH = 640;
const THRESHOLD_COUNT = 10;
/** BOP's thresholds are the first ten multiples of these. */
const THRESHOLD_STEPS = { mssd: 0.05, mspd: 5, vsd: 0.05 };

/** In metres. */
export interface ScoringModel {
  mesh: Mesh;
  diameter: number;
  symmetries: Pose[];
}

export interface PoseErrors {
  /** The largest distance of a vertex from its true position, over the diameter, under the best symmetry. */
  mssd: number;
  /** The same in the image, in pixels at a width of 640. */
  mspd: number;
  /** The fraction of the visible pixels that disagree, at tolerances of 5%, 10% … 50% of the diameter. */
  vsd: number[];
}

/** For each error, a mean over BOP's thresholds. */
export type Recalls = Record<keyof PoseErrors, number>;

export function computeVertexErrors(
  { mesh, diameter, symmetries }: ScoringModel,
  { camera, width }: Pick<Frame, 'camera' | 'width'>,
  truth: Pose,
  estimate: Pose,
): Omit<PoseErrors, 'vsd'> {
  const { positions } = mesh;
  const toModel = createTranslation(mesh.origin);
  const e = composePoses(estimate, toModel);
  let [minSquaredDistance, minSquaredPixels] = [Number.POSITIVE_INFINITY, Number.POSITIVE_INFINITY];
  for (const symmetry of symmetries) {
    const t = composePoses(truth, symmetry, toModel);
    let [squaredDistance, squaredPixels] = [0, 0];
    for (
      let i = 0;
      i < positions.length && (squaredDistance < minSquaredDistance || squaredPixels < minSquaredPixels);
      i += 3
    ) {
      const [ex, ey, ez] = [applyRow(e, 0, positions, i), applyRow(e, 4, positions, i), applyRow(e, 8, positions, i)];
      const [tx, ty, tz] = [applyRow(t, 0, positions, i), applyRow(t, 4, positions, i), applyRow(t, 8, positions, i)];
      squaredDistance = Math.max(squaredDistance, (ex - tx) ** 2 + (ey - ty) ** 2 + (ez - tz) ** 2);
      squaredPixels = Math.max(
        squaredPixels,
        (camera.fx * (ex / ez - tx / tz)) ** 2 + (camera.fy * (ey / ez - ty / tz)) ** 2,
      );
    }
    minSquaredDistance = Math.min(minSquaredDistance, squaredDistance);
    minSquaredPixels = Math.min(minSquaredPixels, squaredPixels);
  }
  return {
    mssd: Math.sqrt(minSquaredDistance) / diameter,
    mspd: (Math.sqrt(minSquaredPixels) * REFERENCE_WIDTH) / width,
  };
}

function applyRow(pose: Pose, start: number, positions: Float32Array, i: number): number {
  return (
    pose[start] * positions[i] +
    pose[start + 1] * positions[i + 1] +
    pose[start + 2] * positions[i + 2] +
    pose[start + 3]
  );
}

/** Each estimate, a row of `errors` with the best first, takes the nearest free target that is under `threshold`. */
export function matchEstimates(errors: number[][], threshold: number): Map<number, number> {
  const estimatesByTarget = new Map<number, number>();
  for (const [estimate, row] of errors.entries()) {
    const free = range(row.length).filter((target) => row[target] < threshold && !estimatesByTarget.has(target));
    if (free.length > 0)
      estimatesByTarget.set(
        free.reduce((a, b) => (row[b] < row[a] ? b : a)),
        estimate,
      );
  }
  return estimatesByTarget;
}

/** For each of one object's targets in one image, the fraction of the thresholds at which it is matched. */
export function computeTargetRecalls(errors: PoseErrors[][], targetCount: number): Recalls[] {
  const listMatches = (name: keyof PoseErrors, getError: (pair: PoseErrors) => number): Map<number, number>[] => {
    const table = errors.map((row) => row.map(getError));
    return range(THRESHOLD_COUNT).map((k) => matchEstimates(table, (k + 1) * THRESHOLD_STEPS[name]));
  };
  const matches = [
    listMatches('mssd', ({ mssd }) => mssd),
    listMatches('mspd', ({ mspd }) => mspd),
    range(THRESHOLD_COUNT).flatMap((k) => listMatches('vsd', ({ vsd }) => vsd[k])),
  ];
  return range(targetCount).map((target) => {
    const [mssd, mspd, vsd] = matches.map((all) => sum(all.map((matched) => Number(matched.has(target)))) / all.length);
    return { mssd, mspd, vsd };
  });
}
