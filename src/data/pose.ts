import { createVec3, type Vec3 } from './cloud';
import { InputError } from './errors';
import { cross, dot, normalizeVec3 } from './framing';

/** A row-major 4 × 4 rigid motion, in metres. */
export type Pose = number[];

/** The registration of a gallery view to a query. */
export interface Alignment {
  /** Takes the view's points into the query's frame. */
  pose: Pose;
  /** The fraction of the query's points that the transformed view covers, from 0 to 1. */
  overlap: number;
  /** The root mean square distance of those points from the view's surface, in metres. */
  residual: number;
  /** For an object. */
  object?: ObjectPlacement;
}

/** The pose of an object's own frame in a query. */
export interface ObjectPlacement {
  /** Takes the object's frame into the query's. Null if the matched view could not be registered to that frame. */
  objectPose: Pose | null;
  /** Why `objectPose` is null. */
  poseReason: string | null;
  /** From 0 to 1: that `objectPose` is right, and not merely one of several that fit. */
  poseConfidence: number;
  /** Other values of `objectPose` that fit about as well. */
  alternativePoses: Pose[];
  /** The share of the projected view that is neither hidden nor outside the frame. */
  visibleFraction: number;
}

export const IDENTITY: Pose = createTranslation([0, 0, 0]);

export function createTranslation([x, y, z]: Vec3): Pose {
  return [1, 0, 0, x, 0, 1, 0, y, 0, 0, 1, z, 0, 0, 0, 1];
}

/** `rotation` is a row-major 3 × 3 matrix. */
export function createPose(rotation: number[], translation: number[]): Pose {
  return [...translation.flatMap((value, row) => [...rotation.slice(3 * row, 3 * row + 3), value]), 0, 0, 0, 1];
}

export function getTranslation(pose: Pose): Vec3 {
  return [pose[3], pose[7], pose[11]];
}

/** Allows for a rotation that was written with three decimals. */
const RIGIDITY_TOLERANCE = 0.003;

/** Validates a user's 16 numbers, or 4 rows of 4, and returns a copy. `name` is used in error messages. */
export function parsePose(value: unknown, name: string): Pose {
  const pose = (Array.isArray(value) || ArrayBuffer.isView(value) ? Array.from(value as Pose) : []).flat();
  if (pose.length !== 16 || !pose.every(Number.isFinite))
    throw new InputError(`${name} must be the 16 numbers of a row-major 4 × 4 matrix`);
  if (pose.slice(12).some((entry, i) => Math.abs(entry - IDENTITY[12 + i]) > 1e-6))
    throw new InputError(`${name} must be row-major, so its last row must be 0 0 0 1`);
  const [x, y, z] = createVec3((row) => 4 * row).map((start) => createVec3((column) => pose[start + column]));
  const deviations = [dot(x, x) - 1, dot(y, y) - 1, dot(x, y), ...cross(x, y).map((entry, i) => entry - z[i])];
  if (deviations.some((deviation) => Math.abs(deviation) > RIGIDITY_TOLERANCE))
    throw new InputError(`${name} must be a rotation and a translation, without scale, shear or reflection`);
  return pose;
}

/** The matrix product: the last pose moves a point first. */
export function composePoses(...poses: Pose[]): Pose {
  return poses.reduce(multiplyMatrices);
}

function multiplyMatrices(a: Pose, b: Pose): Pose {
  const product: Pose = [];
  for (let row = 0; row < 16; row += 4)
    for (let k = 0; k < 4; k++)
      product.push(a[row] * b[k] + a[row + 1] * b[4 + k] + a[row + 2] * b[8 + k] + a[row + 3] * b[12 + k]);
  return product;
}

export function invertPose(pose: Pose): Pose {
  const inverse: Pose = [];
  for (let k = 0; k < 3; k++)
    inverse.push(
      pose[k],
      pose[4 + k],
      pose[8 + k],
      0 - pose[k] * pose[3] - pose[4 + k] * pose[7] - pose[8 + k] * pose[11],
    );
  inverse.push(0, 0, 0, 1);
  return inverse;
}

/** The nearby pose whose rotation is exact. A pose that is extrapolated from earlier ones would amplify their rounding. */
export function orthonormalizePose(pose: Pose): Pose {
  const [first, second] = [0, 4].map((start) => createVec3((column) => pose[start + column]));
  const [x, z] = [first, cross(first, second)].map(normalizeVec3);
  return [...x, pose[3], ...cross(z, x), pose[7], ...z, pose[11], 0, 0, 0, 1];
}

export function applyPose(pose: Pose, point: Vec3): Vec3 {
  const x = point[0];
  const y = point[1];
  const z = point[2];
  return [
    pose[0] * x + pose[1] * y + pose[2] * z + pose[3],
    pose[4] * x + pose[5] * y + pose[6] * z + pose[7],
    pose[8] * x + pose[9] * y + pose[10] * z + pose[11],
  ];
}

/** The angle of the rotation from one pose to the other, in degrees. */
export function computeRotationAngle(a: Pose, b: Pose): number {
  const chord = Math.hypot(...[0, 1, 2, 4, 5, 6, 8, 9, 10].map((i) => a[i] - b[i]));
  return (360 / Math.PI) * Math.asin(Math.min(1, chord / Math.sqrt(8)));
}

/** The distance between the images of `point` under two poses. */
export function computeDisplacement(a: Pose, b: Pose, point: Vec3 = [0, 0, 0]): number {
  const [byA, byB] = [applyPose(a, point), applyPose(b, point)];
  return Math.hypot(...createVec3((axis) => byA[axis] - byB[axis]));
}

/** Converts a pose between two clouds' `positions` into one between their own coordinates. */
export function applyOrigins(pose: Pose, viewOrigin: Vec3, queryOrigin: Vec3): Pose {
  const moved = applyPose(pose, [-viewOrigin[0], -viewOrigin[1], -viewOrigin[2]]);
  const shifted = pose.slice();
  for (let axis = 0; axis < 3; axis++) shifted[4 * axis + 3] = moved[axis] + queryOrigin[axis];
  return shifted;
}
