import type { Bounds } from '../../client';
import { type Cloud, createVec3, type Vec3 } from '../../data/cloud';
import { applyPose, composePoses, createTranslation, invertPose } from '../../data/pose';

/** In metres. */
const INITIAL_SIDE = 0.2;

/** A first crop box, turned as the scene's bounds are, and in the middle of another box. */
export function createInitialCrop(scene: Bounds, { min, max, pose }: Bounds): Bounds {
  const middle = createVec3((axis) => (min[axis] + max[axis]) / 2);
  return centreBounds(
    { pose: scene.pose, min: [0, 0, 0], max: createVec3(() => INITIAL_SIDE) },
    applyPose(pose, middle),
  );
}

/** `position` is in the scene's coordinates. */
export function centreBounds({ min, max, pose }: Bounds, position: Vec3): Bounds {
  const middle = applyPose(invertPose(pose), position);
  const getCorner = (sign: number): Vec3 => createVec3((axis) => middle[axis] + (sign * (max[axis] - min[axis])) / 2);
  return { min: getCorner(-1), max: getCorner(1), pose };
}

/** Tells whether a point of a cloud lies in a box. */
export function createInsideTest({ min, max, pose }: Bounds, { positions, origin }: Cloud): (point: number) => boolean {
  const m = composePoses(invertPose(pose), createTranslation(origin));
  return (point) => {
    const [x, y, z] = [positions[3 * point], positions[3 * point + 1], positions[3 * point + 2]];
    for (let axis = 0; axis < 3; axis++) {
      const along = m[4 * axis] * x + m[4 * axis + 1] * y + m[4 * axis + 2] * z + m[4 * axis + 3];
      if (along < min[axis] || along > max[axis]) return false;
    }
    return true;
  };
}
