import { createVec3 } from '../../../data/cloud';
import { composePoses, getTranslation, invertPose, orthonormalizePose, type Pose } from '../../../data/pose';
import type { Source } from '../../../data/source';
import type { PosePrediction, Sighting } from '../../../data/tracking';
import type { Scope } from '../../../gpu/scope';
import type { Measurement } from '../../../verification/stages';
import { followPoses, recoverPoses } from '../../../verification/tracking/follow-poses';
import type { GalleryIndex } from '../gallery-index';
import { createEvidence } from '../verdict';
import { isAccepted } from './acceptance';
import { estimateExtent, getOutline } from './extent';
import { chooseSides, type Side } from './sides';
import { type Candidate, runStages } from './stages';

/** Print that matched less than this in the last scan, as where colour is not registered to depth, would mislead ICP. */
const MIN_PRINT_CORRELATION = 0.2;
/** The cosine of 30°. A template that is seen more obliquely than this will soon face away. */
const MIN_KEYFRAME_COSINE = 0.866;

/** Refines and verifies predicted poses. It takes one wait, and a second if an object is not where it was predicted. */
export async function followObjects(
  scope: Scope,
  source: Source,
  index: GalleryIndex,
  predictions: PosePrediction[],
): Promise<(Sighting | null)[]> {
  const viewpoint = createVec3((axis) => (source.kind === 'cloud' ? source.origin[axis] + source.viewpoint[axis] : 0));
  const sides = await chooseSides(scope, index, predictions, viewpoint);
  return runStages(scope, source, predictions, async ({ owners, isRecovery, render }) => {
    const entries = owners.flatMap((owner) =>
      sides[owner].map((side) => {
        const poses = predictions[owner].poses.map((pose) => composePoses(pose, side.templateToReference));
        return { owner, side, poses };
      }),
    );
    const { image, imageToScan } = render(
      entries.flatMap(({ side, poses }) =>
        poses.map((pose) => ({ centre: getTranslation(pose), radius: getOutline(side.template).radius })),
      ),
    );
    const scanToImage = invertPose(imageToScan);
    const tasks = entries.map(({ owner, side: { template }, poses }) => ({
      template,
      isSymmetric: predictions[owner].isSymmetric,
      usePrint: (predictions[owner].print ?? 0) >= MIN_PRINT_CORRELATION,
      poses: poses.map((pose) => composePoses(scanToImage, pose)),
    }));
    const measurements = await (isRecovery ? recoverPoses : followPoses)(scope, image, tasks);
    return measurements.flatMap((measurement): Candidate | [] => {
      const { owner, side, poses } = entries[measurement.templateIndex];
      const usedColor = image.hasColor && side.template.hasColor;
      const scanPose = composePoses(imageToScan, orthonormalizePose(measurement.pose));
      const { isActive, print } = predictions[owner];
      const history = { isContinued: isActive && !isRecovery, lastPrint: print ?? 0 };
      if (!isAccepted(measurement, { template: side.template, usedColor, ...history })) return [];
      return {
        owner,
        score: measurement.searchScore,
        centre: getTranslation(scanPose),
        predictedCentre: getTranslation(poses.at(-1) as Pose),
        clearance: 0.5 * side.template.radius,
        createSighting: () => ({
          ...createSighting(source, side, scanPose, measurement, usedColor),
          needsKeyframe: sides[owner][0].cosine < MIN_KEYFRAME_COSINE,
        }),
      };
    });
  });
}

/** `scanPose` takes the side's template into the scan's own coordinates. */
function createSighting(
  source: Source,
  side: Side,
  scanPose: Pose,
  measurement: Measurement,
  usedColor: boolean,
): Sighting {
  const { confirmed, hidden, outside, facing } = measurement;
  const { view, template, templateToReference, viewToReference, isKeyframe } = side;
  const pose = composePoses(scanPose, invertPose(templateToReference));
  const { points, projectedArea } = getOutline(template);
  return {
    pose,
    match: isKeyframe ? undefined : { view, pose: composePoses(pose, viewToReference) },
    score: measurement.searchScore,
    measures: {
      centroid: getTranslation(scanPose),
      ...estimateExtent(source, points, scanPose, confirmed * projectedArea),
      residual: Math.sqrt(measurement.squaredGap),
      visibleFraction: Math.max(0, 1 - (hidden + outside) / facing),
      evidence: createEvidence(measurement, usedColor),
    },
  };
}
