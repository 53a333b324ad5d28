// Moves reports into another frame of reference.
import { createVec3, type Vec3 } from '../../data/cloud';
import { dot } from '../../data/framing';
import { applyPose, composePoses, type Pose } from '../../data/pose';
import type { Axes, Box } from '../../data/regions';
import type { DetectionReport, PlaceReport } from '../../report/answers';

function transformBox(motion: Pose, { center, axes, size }: Box): Box {
  const rotate = (axis: Vec3): Vec3 => createVec3((row) => dot(motion.slice(4 * row), axis));
  return { center: applyPose(motion, center), axes: axes.map(rotate) as Axes, size: [...size] };
}

export function transformDetection<Report extends DetectionReport>(motion: Pose, report: Report): Report {
  const { centroid, box, pose, objectPose, alternativePoses } = report;
  return {
    ...report,
    centroid: applyPose(motion, centroid),
    box: transformBox(motion, box),
    pose: pose && composePoses(motion, pose),
    objectPose: objectPose && composePoses(motion, objectPose),
    alternativePoses: alternativePoses?.map((other) => composePoses(motion, other)),
  };
}

/** `cameraPose` stays the camera's pose in its map. */
export function transformPlace(motion: Pose, report: PlaceReport): PlaceReport {
  const matches = report.matches.map((match) => ({ ...match, pose: match.pose && composePoses(motion, match.pose) }));
  return { ...report, matches };
}
