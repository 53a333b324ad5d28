import { InputError } from '../../data/errors';
import { sum } from '../../data/lists';
import { createPose, type Pose } from '../../data/pose';
import { convertToMatrix, type Quaternion } from '../clouds/orientation';

/** In seconds. Across a longer gap, a hand-held camera leaves the straight line by centimetres. */
const MAX_INTERPOLATION_GAP = 0.5;
/** In seconds. Beside a gap or an end of the trajectory, a sample this near is used as it is. */
const MAX_TIME_DIFFERENCE = 0.02;

/** Camera-to-map poses, sorted by `time`. */
export type Trajectory = { time: number; translation: number[]; rotation: Quaternion }[];

/** Parses the TUM format: lines of `timestamp tx ty tz qx qy qz qw`, and `#` comments. */
export function parseTrajectory(text: string): Trajectory {
  const samples: Trajectory = [];
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    const fields = line.replace(/#.*/, '').match(/[^\s,;]+/g);
    if (!fields || (samples.length === 0 && /^time/i.test(fields[0]))) continue;
    const [time, tx, ty, tz, qx, qy, qz, qw] = fields.map(Number);
    const isLost = fields.some((field) => /^-?nan$/i.test(field)) || Math.hypot(qx, qy, qz, qw) === 0;
    if (fields.length === 8 && isLost) continue;
    if (fields.length !== 8 || !fields.map(Number).every(Number.isFinite))
      throw new InputError(`line ${index + 1} is not the 8 numbers timestamp tx ty tz qx qy qz qw`);
    if (Math.abs(Math.hypot(qx, qy, qz, qw) - 1) > 0.01)
      throw new InputError(`line ${index + 1} has no unit quaternion in its last 4 numbers`);
    samples.push({ time, translation: [tx, ty, tz], rotation: [qw, qx, qy, qz] });
  }
  return samples.sort((a, b) => a.time - b.time);
}

/** The pose at `time` in seconds, or undefined where the trajectory has no samples near it. */
export function interpolateTrajectory(
  samples: Trajectory,
  time: number,
  { maxGap = MAX_INTERPOLATION_GAP, maxDifference = MAX_TIME_DIFFERENCE } = {},
): Pose | undefined {
  let [low, high] = [0, samples.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (samples[middle].time <= time) low = middle + 1;
    else high = middle;
  }
  const [before, after] = [samples[low - 1], samples[low]];
  if (before && after && after.time - before.time <= maxGap) {
    const fraction = (time - before.time) / (after.time - before.time);
    const translation = before.translation.map((value, axis) => value + fraction * (after.translation[axis] - value));
    return createPose(convertToMatrix(interpolateRotation(before.rotation, after.rotation, fraction)), translation);
  }
  const nearest = [before, after].find((sample) => sample && Math.abs(sample.time - time) <= maxDifference);
  return nearest && createPose(convertToMatrix(nearest.rotation), nearest.translation);
}

/** Spherical interpolation along the shorter arc. The result is not normalised. */
function interpolateRotation(a: Quaternion, b: Quaternion, fraction: number): Quaternion {
  const cosine = sum(a.map((value, i) => value * b[i])) / Math.hypot(...a) / Math.hypot(...b);
  const angle = Math.max(1e-9, Math.acos(Math.min(1, Math.abs(cosine))));
  const [weightA, weightB] = [Math.sin((1 - fraction) * angle), Math.sin(fraction * angle) * (cosine < 0 ? -1 : 1)];
  return a.map((value, i) => weightA * value + weightB * b[i]);
}
