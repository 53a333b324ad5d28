import type { Frame } from '../../data/frame';
import type { BopImage } from '../../formats/bop/read';
import type { PoseEstimate } from '../../formats/bop/results';
import type { Gpu } from '../../gpu/gpu';
import { computeSurfaceDiscrepancy } from '../../verification/surface-discrepancy';
import type { PoseTarget } from './api';
import { computeTargetRecalls, computeVertexErrors, matchEstimates, type ScoringModel } from './errors';

/** Scores one image's estimates. Of n targets of an object, its n estimates of the highest score count. */
export async function scoreImage(
  gpu: Gpu,
  { sceneId, imageId, truths }: BopImage,
  /** Null for an image that could not be read. */
  search: { frame: Frame; estimates: PoseEstimate[] } | null,
  models: Map<number, ScoringModel>,
): Promise<PoseTarget[]> {
  const groups = [...Map.groupBy(truths ?? [], ({ objectId }) => objectId)].map(([objectId, targets]) => {
    const own = search?.estimates.filter((estimate) => estimate.objectId === objectId) ?? [];
    return {
      targets,
      model: models.get(objectId) as ScoringModel,
      estimates: own.sort((a, b) => b.score - a.score).slice(0, targets.length),
    };
  });
  const frame = search?.frame as Frame;
  const tables = await gpu.run((scope) =>
    Promise.all(
      groups.map(({ targets, model, estimates }) => {
        const measure = async (truth: PoseEstimate['pose'], estimate: PoseEstimate['pose']) => ({
          ...computeVertexErrors(model, frame, truth, estimate),
          vsd: await computeSurfaceDiscrepancy(scope, frame, model, [truth, estimate]),
        });
        return Promise.all(
          estimates.map(({ pose }) => Promise.all(targets.map((target) => measure(target.pose, pose)))),
        );
      }),
    ),
  );
  return groups.flatMap(({ targets, estimates }, group) => {
    const errors = tables[group];
    const recalls = computeTargetRecalls(errors, targets.length);
    const assigned = matchEstimates(
      errors.map((row) => row.map(({ mssd }) => mssd)),
      Number.POSITIVE_INFINITY,
    );
    return targets.map(({ objectId, pose, visibleFraction }, target) => {
      const estimate = assigned.get(target) ?? -1;
      const { mssd, mspd, vsd } = recalls[target];
      return {
        ...{ sceneId, imageId, objectId, truePose: pose, visibleFraction },
        estimatedPose: estimates[estimate]?.pose ?? null,
        confidence: estimates[estimate]?.score ?? null,
        errors: errors[estimate]?.[target] ?? null,
        recalls: { mssd: 100 * mssd, mspd: 100 * mspd, vsd: 100 * vsd },
      };
    });
  });
}
