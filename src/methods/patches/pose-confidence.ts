import type { Vec3 } from '../../data/cloud';
import { applyPose, computeDisplacement, computeRotationAngle, invertPose, type Pose } from '../../data/pose';
import { toProbability } from '../../verification/score';
import type { Hypothesis } from './hypotheses';

/** Two poses are different if they are this far apart, in degrees or in metres. */
const SAME_POSE = { angle: 10, distance: 0.015 };
/** A pose is as likely right as not if its quality exceeds that of the next one by this much. */
const EVEN_MARGIN = 1;

/** A hypothesis, with the pose of the object's frame that follows from it. */
export interface PoseCandidate {
  hypothesis: Hypothesis;
  pose: Pose;
}

/**
 * How well a swept pose fits, as a logarithm of odds. It rests on what disagrees where the two overlap, since any symmetric
 * view overlaps most when it faces the camera.
 */
function computePoseQuality(hypothesis: Hypothesis): number {
  const { printError, colorError, contradicted, facing, conflict, confirmed, presumed, outline, model } = hypothesis;
  const colorQuality = model.weights.print ? -4 * printError - colorError : 0;
  return colorQuality - 30 * (contradicted / facing + conflict) + 3 * Math.log(confirmed + presumed) + outline;
}

/** The swept pose of the highest quality. */
export function choosePose(swept: Hypothesis[]): Hypothesis {
  return swept.reduce((a, b) => (computePoseQuality(b) > computePoseQuality(a) ? b : a));
}

/** Whether `best` is right and not merely one of several poses that fit. `candidates` are poses of the same thing. */
export function assessPose(
  best: PoseCandidate,
  candidates: PoseCandidate[],
): { confidence: number; alternatives: Pose[] } {
  const pivot: Vec3 = applyPose(invertPose(best.pose), best.hypothesis.centre);
  const arePosesDistinct = (a: Pose, b: Pose): boolean =>
    computeRotationAngle(a, b) > SAME_POSE.angle || computeDisplacement(a, b, pivot) > SAME_POSE.distance;
  const quality = computePoseQuality(best.hypothesis);
  const others = candidates
    .filter(({ pose }) => arePosesDistinct(pose, best.pose))
    .map(({ pose, hypothesis }) => ({ pose, margin: quality - computePoseQuality(hypothesis) }))
    .sort((a, b) => a.margin - b.margin);
  const alternatives: Pose[] = [];
  for (const { pose, margin } of others)
    if (margin < EVEN_MARGIN && alternatives.every((other) => arePosesDistinct(other, pose))) alternatives.push(pose);
  const margin = others[0]?.margin ?? (candidates.length > 1 ? Infinity : 0);
  return { confidence: toProbability(2 * (margin - EVEN_MARGIN)), alternatives };
}
