import { unprojectPixels } from '../../src/data/frame';
import { range } from '../../src/data/lists';
import { applyPose } from '../../src/data/pose';

/**
 * Ray-casts a slanted wall with a square board in front of it, from a camera whose `pose` takes its frame into the scene's.
 * Depths are in millimetres, unrounded.
 */
export function renderBoardScene({ width, height, lens }, pose) {
  const unit = { width, depth: new Uint16Array(width * height).fill(1), camera: { ...lens, depthScale: 1 } };
  const rays = unprojectPixels(unit, Uint32Array.from(range(width * height)));
  const origin = applyPose(pose, [0, 0, 0]);
  return range(width * height).map((pixel) => {
    const [x, y, z] = applyPose(pose, [...rays.subarray(3 * pixel, 3 * pixel + 3)]).map(
      (value, axis) => value - origin[axis],
    );
    const toBoard = (0.6 - origin[2]) / z;
    const isOnBoard = Math.abs(origin[0] + toBoard * x) < 0.1 && Math.abs(origin[1] + toBoard * y) < 0.1;
    return 1000 * (isOnBoard ? toBoard : (2 + 0.3 * origin[0] - origin[2]) / (z - 0.3 * x));
  });
}
