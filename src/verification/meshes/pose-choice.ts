import { composePoses, computeDisplacement, computeRotationAngle, type Pose } from '../../data/pose';
import { toProbability } from '../score';
import type { MeshInstance } from './competition';
import type { MeshModel } from './models';
import { computeUprightness, findUprightPose } from './symmetry';
import { usesColor } from './tasks';
import { getScanPose } from './verify';

/** Two poses are different if they are this far apart, in degrees or in diameters. */
const SAME_POSE = { angle: 10, distance: 0.08 };
/** A pose is as likely right as not if its log odds exceed those of the next one by this much. */
const EVEN_MARGIN = 0.6;
const MAX_RIVAL_COUNT = 24;

/**
 * The pose of an instance, followed by the others that fit about as well, all in the frame of its image. Unless
 * `keepsPose`, the first is the most upright of those that fit equally, so that noise does not change the choice.
 */
export function choosePoses(
  { best, rivals }: MeshInstance<MeshModel>,
  keepsPose = false,
): { poses: Pose[]; confidence: number } {
  const { model, image } = best;
  const isShapeOnly = !usesColor(image, model);
  const normalize = (pose: Pose): Pose => (isShapeOnly && !keepsPose ? findUprightPose(model, pose) : pose);
  const listTwins = (pose: Pose): Pose[] =>
    isShapeOnly ? model.symmetries.map((motion) => composePoses(pose, motion)) : [pose];
  const areDistinct = (a: Pose, b: Pose): boolean =>
    computeRotationAngle(a, b) > SAME_POSE.angle || computeDisplacement(a, b) > SAME_POSE.distance * model.diameter;

  const groups = [{ twins: listTwins(normalize(best.pose)), margin: 0 }];
  let leastMargin = groups[0].twins.length > 1 ? 0 : Infinity;
  for (const rival of rivals.filter((other) => other.model === model).slice(0, MAX_RIVAL_COUNT)) {
    const margin = best.logOdds - rival.logOdds;
    if (margin > Math.max(EVEN_MARGIN, leastMargin)) break;
    const pose = normalize(composePoses(image.camera.pose, getScanPose(rival)));
    if (!groups.every(({ twins }) => twins.every((twin) => areDistinct(twin, pose)))) continue;
    leastMargin = Math.min(leastMargin, margin);
    if (margin < EVEN_MARGIN) groups.push({ twins: listTwins(pose), margin });
  }
  const rate = ({ twins, margin }: (typeof groups)[number]): number =>
    (keepsPose ? 0 : (isShapeOnly ? 1 : 0.5) * EVEN_MARGIN * computeUprightness(twins[0])) - margin;
  return {
    poses: groups.sort((a, b) => rate(b) - rate(a)).flatMap(({ twins }) => twins),
    confidence: toProbability(3 * (leastMargin - EVEN_MARGIN)),
  };
}
