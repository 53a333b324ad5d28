// Scans in other frames of reference, for tests and for bench/accuracy/reference-frames.ts.
import { type Cloud, createCloud, createVec3, pickPoints, type Vec3 } from '../../src/data/cloud';
import { findIndices, range } from '../../src/data/lists';
import { applyPose, type Pose } from '../../src/data/pose';
import { VoxelIndex } from '../../src/preprocessing/voxel-index';

type Random = () => number;

/** A uniformly random rotation, and a translation of up to `maxOffset` on each axis. */
export function createRandomPose(random: Random, maxOffset: number): Pose {
  const quaternion = range(4).map(() => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random()));
  const [w, x, y, z] = quaternion.map((value) => value / Math.hypot(...quaternion));
  return [
    [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
    [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
    [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
  ]
    .flatMap((row) => [...row, maxOffset * (2 * random() - 1)])
    .concat(0, 0, 0, 1);
}

/** One cloud of all the points, each moved by its cloud's pose. It has no viewpoint. */
export function mergeClouds(...posed: [Cloud, Pose][]): Cloud {
  const length = posed.reduce((total, [{ positions }]) => total + positions.length, 0);
  const [coordinates, colors] = [new Float64Array(length), new Uint8Array(length)];
  let start = 0;
  for (const [cloud, pose] of posed) {
    const { positions } = cloud;
    const offset = applyPose(pose, cloud.origin);
    for (let i = 0; i < positions.length; i += 3)
      for (let a = 0; a < 3; a++)
        coordinates[start + i + a] =
          offset[a] +
          pose[4 * a] * positions[i] +
          pose[4 * a + 1] * positions[i + 1] +
          pose[4 * a + 2] * positions[i + 2];
    colors.set(cloud.colors ?? [], start);
    start += positions.length;
  }
  return createCloud(coordinates, posed.every(([cloud]) => cloud.colors) ? colors : null);
}

/** Keeps one point per voxel and adds isotropic noise, which leaves no trace of the sensor's pixels, as fusion does. */
export function resampleCloud(cloud: Cloud, random: Random, voxelSide = 0.002): Cloud {
  const positions = cloud.positions.map((value) => value + 0.5 * voxelSide * (random() - 0.5));
  const voxels = new VoxelIndex(voxelSide);
  const isFirst = (i: number): boolean =>
    voxels.count === voxels.insert(positions[3 * i], positions[3 * i + 1], positions[3 * i + 2]);
  return pickPoints({ ...cloud, positions }, findIndices(positions.length / 3, isFirst));
}

/** Random points on the six faces of each box, `spacing` apart on average, with 2 mm of noise. */
export function sampleBoxes(boxes: [low: Vec3, high: Vec3][], spacing: number, random: Random): Cloud {
  const coordinates: number[] = [];
  for (const [low, high] of boxes) {
    const size = createVec3((axis) => high[axis] - low[axis]);
    for (const normal of range(3)) {
      const count = (2 * size[(normal + 1) % 3] * size[(normal + 2) % 3]) / spacing ** 2;
      for (let i = 0; i < count; i++)
        for (let axis = 0; axis < 3; axis++)
          coordinates.push(low[axis] + size[axis] * (axis === normal ? i % 2 : random()) + 0.002 * (random() - 0.5));
    }
  }
  return createCloud(
    coordinates,
    new Uint8Array(coordinates.length).map(() => 170 + 20 * random()),
  );
}

/** A room of 5 × 4 × 2.5 m with z up and its origin on the floor. It has a cupboard, a shelf, and a million points. */
export function createRoom(random: Random, spacing = 0.0095): Cloud {
  const boxes: [Vec3, Vec3][] = [
    [
      [-2, -2, 0],
      [3, 2, 2.5],
    ],
    [
      [-2, -2, 0],
      [-1.4, -0.8, 1.8],
    ],
    [
      [-1.5, 1.7, 1.2],
      [-0.3, 2, 1.22],
    ],
  ];
  return sampleBoxes(boxes, spacing, random);
}
