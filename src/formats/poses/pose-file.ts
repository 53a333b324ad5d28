import { assertWithinLimit, MAX_CAMERA_BYTES } from '../../data/limits';
import { type Pose, parsePose } from '../../data/pose';

/** Parses 16 numbers as text or as a JSON array, with `#` comments. In a JSON object, they are its `field`. */
export function parsePoseFile(bytes: Uint8Array, field: 'objectPose' | 'cameraPose'): Pose {
  assertWithinLimit(MAX_CAMERA_BYTES, bytes.length, 'bytes');
  const text = new TextDecoder().decode(bytes);
  const list = new RegExp(`"${field}"\\s*:([^"}]*)`).exec(text)?.[1] ?? text.replace(/#.*/g, '');
  return parsePose(list.match(/[^\s,;[\]]+/g)?.map(Number), 'the pose');
}
