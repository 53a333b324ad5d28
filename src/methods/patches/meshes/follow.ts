import type { Evidence } from '../../../data/answer';
import { type Cloud, createVec3 } from '../../../data/cloud';
import { getVec3 } from '../../../data/framing';
import { sampleIndices } from '../../../data/lists';
import {
  composePoses,
  createTranslation,
  getTranslation,
  invertPose,
  orthonormalizePose,
  type Pose,
} from '../../../data/pose';
import type { Source } from '../../../data/source';
import type { PosePrediction, Sighting } from '../../../data/tracking';
import type { Scope } from '../../../gpu/scope';
import { createMeshImage } from '../../../verification/meshes/images';
import { verifyPoses } from '../../../verification/meshes/verify';
import { listOffsets, RECOVERY_RADIUS } from '../../../verification/tracking/follow-poses';
import { estimateExtent } from '../tracking/extent';
import { type Candidate, runStages } from '../tracking/stages';
import { createMeshAnswer, getModelOrigin } from './answer';
import type { GalleryHypothesis } from './hypotheses';
import type { GalleryModel, MeshIndex } from './mesh-index';

/** A pose that continues the last frame's needs less evidence than a search does, which asks for 0. */
const MIN_LOG_ODDS = { continued: -4, resumed: 0 };
/** ICP bridges about a tenth of a mesh's diameter, so this many starts cover a ball of `radius` diameters. */
const RECOVERY = { startCount: 48, radius: 0.35 };
/** A score is this power of the odds, which makes it vary about as much as a taught view's. */
const SCORE_EXPONENT = 0.1;
const OUTLINE_POINT_COUNT = 512;

/** Refines and verifies predicted poses. It takes one wait, and a second if a mesh is not where it was predicted. */
export async function followMeshes(
  scope: Scope,
  source: Source,
  index: MeshIndex,
  predictions: PosePrediction[],
): Promise<(Sighting | null)[]> {
  const all = (await index.getModels(scope, (view) => predictions.some((own) => own.view === view))).flat();
  const models = predictions.map(({ view }) => all.find((model) => model.view === view) as GalleryModel);
  const scanPoses = predictions.map(({ poses }, owner) =>
    poses.map((pose) => composePoses(pose, createTranslation(getModelOrigin(models[owner])))),
  );
  return runStages(scope, source, predictions, async ({ owners, isRecovery, render }) => {
    const { image, imageToScan } = render(
      owners.flatMap((owner) =>
        scanPoses[owner].map((pose) => ({ centre: getTranslation(pose), radius: models[owner].radius })),
      ),
    );
    const meshImage = createMeshImage(scope, image);
    const scanToImage = invertPose(imageToScan);
    const starts = owners.flatMap((owner) => {
      const model = models[owner];
      const offsets = listOffsets(
        isRecovery ? RECOVERY.startCount : 0,
        Math.min(RECOVERY_RADIUS, RECOVERY.radius * model.diameter),
      );
      const poses = isRecovery
        ? offsets.map((offset) => composePoses(offset, scanPoses[owner].at(-1) as Pose))
        : scanPoses[owner];
      return poses.map((pose) => ({ owner, model, pose: composePoses(scanToImage, pose) }));
    });
    const verifyGroup = async (group: typeof starts): Promise<Candidate[]> =>
      (await verifyPoses(scope, meshImage, group)).flatMap((hypothesis): Candidate | [] => {
        const { owner, model } = group[hypothesis.taskIndex];
        if (hypothesis.logOdds < MIN_LOG_ODDS[predictions[owner].isActive && !isRecovery ? 'continued' : 'resumed'])
          return [];
        const scanPose = composePoses(imageToScan, orthonormalizePose(hypothesis.pose));
        const score = Math.exp(SCORE_EXPONENT * hypothesis.logOdds);
        return {
          owner,
          score,
          centre: getTranslation(scanPose),
          predictedCentre: getTranslation(scanPoses[owner].at(-1) as Pose),
          clearance: 0.1 * model.diameter,
          createSighting: () => createSighting(source, hypothesis, scanPose, score),
        };
      });
    const groups = Map.groupBy(starts, ({ model }) => model.models).values();
    return (await Promise.all(groups.map(verifyGroup))).flat();
  });
}

/** `scanPose` takes the model's frame into the scan's own coordinates. */
function createSighting(source: Source, best: GalleryHypothesis, scanPose: Pose, score: number): Sighting {
  const { model, comparison } = best;
  const { matches, verdict } = createMeshAnswer(source, { best, rivals: [] }, { keepsPose: true });
  const { residual = 0, object } = matches[0].alignment ?? {};
  const { positions } = model.view.source as Cloud;
  const points = sampleIndices(positions.length / 3, OUTLINE_POINT_COUNT).map((i) => getVec3(positions, i));
  const positionsToScan = composePoses(scanPose, createTranslation(createVec3((axis) => -model.centre[axis])));
  return {
    pose: composePoses(scanPose, invertPose(createTranslation(getModelOrigin(model)))),
    score,
    measures: {
      // On average, a convex surface projects to a quarter of its area.
      ...estimateExtent(source, points, positionsToScan, (comparison.confirmed * model.area) / 4),
      residual,
      visibleFraction: object?.visibleFraction ?? 0,
      evidence: verdict?.evidence as Evidence,
    },
  };
}
