// One tracked object, and how it changes from frame to frame. Tracks are immutable.
import { createVec3 } from '../../data/cloud';
import type { StoredView } from '../../data/gallery';
import {
  applyPose,
  composePoses,
  computeDisplacement,
  computeRotationAngle,
  createTranslation,
  IDENTITY,
  invertPose,
  type Pose,
} from '../../data/pose';
import type { Keyframe, PosePrediction, Sighting } from '../../data/tracking';
import type { DetectionReport } from '../../report/answers';
import { transformDetection } from './transform';

/** ICP converges alike from two poses that differ by less than this, in metres and in degrees. */
const SAME_START = { distance: 0.003, angle: 2 };
/** A velocity is extrapolated over at most this many times the interval in which it was measured. */
const MAX_EXTRAPOLATION = 4;
/** In degrees. An object that only looks the same after a half turn cannot spin unnoticed. */
const MAX_SYMMETRY_STEP = 150;

export interface Track {
  id: number;
  /** The view by which the object was found. */
  view: StoredView;
  /** Takes `view` into the latest scan. */
  pose: Pose;
  /** In the latest scan. While the object is lost, it is where it was last seen. */
  report: DetectionReport;
  /** The object's own motion from the scan before, and the seconds that it took. */
  velocity?: { motion: Pose; seconds: number };
  keyframes: Keyframe[];
  needsKeyframe?: boolean;
  score: number;
  isActive: boolean;
  /** When it was last seen, in seconds of video. */
  lastSeen: number;
}

/** How the scan differs from the one before. */
export interface FrameStep {
  /** In seconds of video. */
  time: number;
  /** Takes a fixed point from the previous scan into this one. Undefined if that is not known. */
  cameraMotion?: Pose;
}

export function predictPose(track: Track, { time, cameraMotion = IDENTITY }: FrameStep): PosePrediction {
  const { view, pose, velocity, report, score, isActive, lastSeen } = track;
  const { motion = IDENTITY, seconds = Infinity } = velocity ?? {};
  const moved = applyPose(motion, report.centroid);
  const createShift = (factor: number): Pose =>
    createTranslation(createVec3((axis) => factor * (moved[axis] - report.centroid[axis])));
  const ratio = Math.min(MAX_EXTRAPOLATION, (time - lastSeen) / seconds);
  const { objectPose, alternativePoses = [] } = report;
  const isSymmetric = alternativePoses.some(
    (other) => computeRotationAngle(other, objectPose as Pose) < MAX_SYMMETRY_STEP,
  );
  // The object stands still, or moves with the camera, or keeps its velocity, or that and its rate of rotation.
  const motions = [cameraMotion];
  for (const next of [
    IDENTITY,
    composePoses(cameraMotion, createShift(ratio)),
    ...(isSymmetric ? [] : [composePoses(cameraMotion, createShift(ratio - 1), motion)]),
  ]) {
    const last = motions.at(-1) as Pose;
    const isDistinct =
      computeDisplacement(next, last, report.centroid) > SAME_START.distance ||
      computeRotationAngle(next, last) > SAME_START.angle;
    if (isDistinct) motions.push(next);
  }
  return {
    view,
    keyframes: track.keyframes,
    isSymmetric,
    poses: motions.map((own) => composePoses(own, pose)),
    score,
    print: report.evidence?.print ?? null,
    isActive,
  };
}

/** The track in the scan of `step`, where it was seen as `sighting`, or not at all. */
export function advanceTrack(track: Track, sighting: Sighting | null, step: FrameStep): Track {
  const { time, cameraMotion = IDENTITY } = step;
  if (!sighting) {
    const [pose, report] = [composePoses(cameraMotion, track.pose), transformDetection(cameraMotion, track.report)];
    return { ...track, pose, report, velocity: undefined, needsKeyframe: false, isActive: false };
  }
  const { pose, match = { view: track.view, pose }, score, needsKeyframe, measures } = sighting;
  const motion = composePoses(pose, invertPose(track.pose));
  const report = { ...transformDetection(motion, track.report), ...measures, view: match.view.name, pose: match.pose };
  const seconds = time - track.lastSeen;
  const velocity =
    track.isActive && seconds > 0 ? { motion: composePoses(invertPose(cameraMotion), motion), seconds } : undefined;
  return { ...track, pose, report, velocity, score, needsKeyframe, isActive: true, lastSeen: time };
}
