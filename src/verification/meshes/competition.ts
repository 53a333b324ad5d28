import { MASK_SIDE } from '#shaders/meshes/search/verify.wgsl';
import { computeDisplacement } from '../../data/pose';
import type { MeshModel } from './models';
import { getScanPose, type MeshHypothesis } from './verify';

/**
 * Two hypotheses claim the same thing if they share this much of either's confirmed cells. Neighbours share the cells on
 * their border, so inner cells count more.
 */
const MIN_SHARED = { any: 0.7, inner: 0.25 };
/** Seen from two sides, they do if their centres lie within this many of the smaller radius. */
const MAX_CENTRE_DISTANCE = 0.5;
/** A poorer hypothesis matters only as another pose of an accepted mesh. */
const MIN_RIVAL_LOG_ODDS = -4;

/** A mesh that has been found. */
export interface MeshInstance<Model extends MeshModel> {
  best: MeshHypothesis<Model>;
  /** The other hypotheses for the same pixels, best first. */
  rivals: MeshHypothesis<Model>[];
}

/**
 * Accepts hypotheses, best first, unless a better one has claimed their pixels. They need positive log odds, except that
 * a model of `instanceCounts` gets exactly so many instances, as far as it has hypotheses.
 */
export function acceptInstances<Model extends MeshModel>(
  hypotheses: MeshHypothesis<Model>[],
  instanceCounts?: Map<Model, number>,
): MeshInstance<Model>[] {
  const instances: MeshInstance<Model>[] = [];
  const isMissing = (model: Model): boolean =>
    instances.filter(({ best }) => best.model === model).length < (instanceCounts?.get(model) ?? 0);
  const sorted = hypotheses.toSorted((a, b) => b.logOdds - a.logOdds);
  for (const hypothesis of sorted) {
    const { model, logOdds } = hypothesis;
    const isEligible = instanceCounts ? isMissing(model) : logOdds >= 0;
    const owner = instances.find(
      ({ best }) =>
        (isEligible || logOdds > MIN_RIVAL_LOG_ODDS || best.model === model) && areOverlapping(best, hypothesis),
    );
    if (owner) owner.rivals.push(hypothesis);
    else if (isEligible) instances.push({ best: hypothesis, rivals: [] });
  }
  return instances;
}

function areOverlapping(a: MeshHypothesis, b: MeshHypothesis): boolean {
  if (a.image !== b.image) {
    const maxDistance = MAX_CENTRE_DISTANCE * Math.min(a.model.radius, b.model.radius);
    return computeDisplacement(getScanPose(a), getScanPose(b)) < maxDistance;
  }
  const isNear = computeDisplacement(a.pose, b.pose) < a.model.radius + b.model.radius;
  return isNear && (isCovered(a, b) || isCovered(b, a));
}

/** Whether `other` confirms many of the cells that `own` confirms. */
function isCovered({ mask: own }: MeshHypothesis, { mask: other }: MeshHypothesis): boolean {
  const readOther = (x: number, y: number): number =>
    x >= 0 && x < MASK_SIDE ? ((other.rows[Math.floor(y)] ?? 0) >> x) & 1 : 0;
  let [count, sharedCount, innerCount] = [0, 0, 0];
  for (let row = 0; row < MASK_SIDE; row++) {
    const y = (own.top + (row + 0.5) * own.cellSide - other.top) / other.cellSide;
    for (let column = 0; column < MASK_SIDE; column++) {
      if (!((own.rows[row] >> column) & 1)) continue;
      const x = (own.left + (column + 0.5) * own.cellSide - other.left) / other.cellSide;
      count++;
      sharedCount += readOther(x, y);
      innerCount += readOther(x - 0.6, y) & readOther(x + 0.6, y) & readOther(x, y - 0.6) & readOther(x, y + 0.6);
    }
  }
  return sharedCount > MIN_SHARED.any * count || innerCount > MIN_SHARED.inner * count;
}
