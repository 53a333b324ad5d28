// A tracker's report as a vision_msgs/Detection3DArray.
import { createVec3 } from '../../data/cloud';
import type { Pose } from '../../data/pose';
import { convertToBounds } from '../../data/regions';
import type { TrackReport } from '../tracking/api';

export const DETECTIONS_TYPE = 'vision_msgs/Detection3DArray';

/** ROS 1's definition has no field for a name or a track, so its hypothesis takes the track's id. */
export function createDetectionsMessage({ stamp, frameId, objects }: TrackReport, rosVersion: 1 | 2): object {
  const { sec = 0, nanosec = 0 } = stamp ?? {};
  const header = {
    stamp: rosVersion === 1 ? { secs: sec, nsecs: nanosec } : { sec, nanosec },
    frame_id: frameId ?? '',
  };
  const detections = objects.map(({ id, object, confidence: score, objectPose, box }) => {
    const center = createPoseMessage(convertToBounds(box).pose);
    const pose = { pose: objectPose ? createPoseMessage(objectPose) : center, covariance: Array(36).fill(0) };
    const [x, y, z] = box.size;
    const bbox = { center, size: { x, y, z } };
    return rosVersion === 1
      ? { header, results: [{ id, score, pose }], bbox }
      : { header, results: [{ hypothesis: { class_id: object, score }, pose }], bbox, id: String(id) };
  });
  return { header, detections };
}

function createPoseMessage(m: Pose): object {
  // Each row is the quaternion x, y, z, w times four times one of its components. The longest is the most exact.
  const [xx, yy, zz] = createVec3((axis) => m[5 * axis]);
  const [longest] = [
    [1 + xx - yy - zz, m[1] + m[4], m[2] + m[8], m[9] - m[6]],
    [m[1] + m[4], 1 - xx + yy - zz, m[6] + m[9], m[2] - m[8]],
    [m[2] + m[8], m[6] + m[9], 1 - xx - yy + zz, m[4] - m[1]],
    [m[9] - m[6], m[2] - m[8], m[4] - m[1], 1 + xx + yy + zz],
  ].sort((a, b) => Math.hypot(...b) - Math.hypot(...a));
  const [x, y, z, w] = longest.map((value) => value / Math.hypot(...longest));
  return { position: { x: m[3], y: m[7], z: m[11] }, orientation: { x, y, z, w } };
}
