import { createVec3, type Vec3 } from '../../data/cloud';
import { cross, dot, normalizeVec3 } from '../../data/framing';
import { range, sum } from '../../data/lists';
import { computeExtent, type Mesh, type MeshCloud } from '../../data/mesh';
import { composePoses, createTranslation, IDENTITY, type Pose } from '../../data/pose';
import { computeCameraAxes, type Viewpoint } from '../kinect';
import { createBox } from './solids';

export type Container = 'table' | 'bin';

/** In a world with y up, whose origin is the middle of the support. */
export interface Arrangement {
  /** For each part, from its mesh's own coordinates into the world. */
  poses: Pose[];
  /** The table and the bin's walls, in world coordinates. */
  fixtures: Mesh[];
  viewpoint: Viewpoint;
}

/**
 * `spread` is the side of the parts' area over the root of their summed squared diagonals, and `minSide` is in units of
 * the longest diagonal. `elevation` is the camera's, in degrees. Each part takes the lowest of `dropCount` random drops.
 */
const CONTAINERS = {
  table: { spread: 0.95, minSide: 1.2, dropCount: 40, elevation: [30, 55] },
  bin: { spread: 0.62, minSide: 2.4, dropCount: 6, elevation: [75, 90] },
};
/** The cells of the height map along each side, and the points of a part that are tested against it. */
const [GRID_SIDE, MAX_CONTACT_POINTS] = [96, 4000];
/** In metres. */
const [MIN_CAMERA_DISTANCE, WALL_THICKNESS] = [0.65, 0.006];
const [TABLE_COLOR, BIN_COLOR]: Vec3[] = [
  [196, 182, 160],
  [60, 90, 150],
];

/** Drops each part straight down until it touches another. Nothing topples, so a part in a bin keeps its random tilt. */
export function arrangeParts(parts: MeshCloud[], container: Container, random: () => number): Arrangement {
  const { spread, minSide, dropCount, elevation } = CONTAINERS[container];
  const diagonals = parts.map(({ mesh }) => Math.hypot(...computeExtent(mesh)));
  const side = Math.max(minSide * Math.max(...diagonals), spread * Math.hypot(...diagonals));
  const heights = new Float32Array(GRID_SIDE ** 2);
  const poses = parts.map((part) => {
    const axisUp = createVec3(() => 0);
    axisUp[Math.floor(3 * random())] = random() < 0.5 ? -1 : 1;
    const drops = range(dropCount).map(() => {
      const rotation = createRotation(container === 'bin' ? sampleDirection(random) : axisUp, sampleDirection(random));
      return dropPart(part, rotation, { heights, side }, random);
    });
    const { pose, cells, levels } = drops.reduce((a, b) => (b.pose[7] < a.pose[7] ? b : a));
    for (const [i, cell] of cells.entries()) heights[cell] = Math.max(heights[cell], pose[7] + levels[i]);
    return composePoses(pose, createTranslation(createVec3((axis) => -part.origin[axis])));
  });

  const axes = computeCameraAxes(360 * random(), elevation[0] + (elevation[1] - elevation[0]) * random());
  const meanDiagonal = sum(diagonals) / parts.length;
  const distance = Math.max(MIN_CAMERA_DISTANCE, 1.25 * side);
  const position = createVec3((axis) => (axis === 1 ? meanDiagonal / 4 : 0) - distance * axes[2][axis]);
  const table = createBox([-2 * distance, -0.03, -2 * distance], [2 * distance, 0, 2 * distance], TABLE_COLOR);
  return {
    poses,
    fixtures: [table, ...(container === 'bin' ? createBin(side, meanDiagonal) : [])],
    viewpoint: { axes, position },
  };
}

/** The pose of a part's centre at rest, with the cell of each contact point and its height above that centre. */
function dropPart(
  { positions }: MeshCloud,
  rotation: Pose,
  { heights, side }: { heights: Float32Array; side: number },
  random: () => number,
): { pose: Pose; cells: Uint32Array; levels: Float32Array } {
  const stride = Math.ceil(positions.length / 3 / MAX_CONTACT_POINTS);
  const [xs, levels, zs] = range(3).map((axis) => {
    const [a, b, c] = rotation.slice(4 * axis);
    return new Float32Array(Math.floor(positions.length / 3 / stride)).map(
      (_, i) => a * positions[3 * stride * i] + b * positions[3 * stride * i + 1] + c * positions[3 * stride * i + 2],
    );
  });
  const [x, z] = [xs, zs].map((values) => {
    const [min, max] = [Math.min(...values), Math.max(...values)];
    return random() * (side - (max - min)) - side / 2 - min;
  });
  const getCell = (value: number): number =>
    Math.max(0, Math.min(GRID_SIDE - 1, Math.floor((value / side + 0.5) * GRID_SIDE)));
  const cells = new Uint32Array(xs.length).map((_, i) => getCell(xs[i] + x) * GRID_SIDE + getCell(zs[i] + z));
  const y = levels.reduce(
    (highest, level, i) => Math.max(highest, heights[cells[i]] - level),
    Number.NEGATIVE_INFINITY,
  );
  return { pose: composePoses(createTranslation([x, y, z]), rotation), cells, levels };
}

function sampleDirection(random: () => number): Vec3 {
  const direction = createVec3(() => 2 * random() - 1);
  return dot(direction, direction) <= 1 ? normalizeVec3(direction) : sampleDirection(random);
}

/** It takes `up` to y, and `heading` into the y-z plane. */
function createRotation(up: Vec3, heading: Vec3): Pose {
  const x = normalizeVec3(cross(up, heading));
  return [...x, 0, ...up, 0, ...cross(x, up), 0, ...IDENTITY.slice(12)];
}

function createBin(side: number, height: number): Mesh[] {
  const [inner, outer] = [side / 2, side / 2 + WALL_THICKNESS];
  return [
    createBox([-outer, -0.001, -outer], [outer, 0.0002, outer], BIN_COLOR),
    ...[-outer, inner].flatMap((start) => [
      createBox([start, 0, -outer], [start + WALL_THICKNESS, height, outer], BIN_COLOR),
      createBox([-outer, 0, start], [outer, height, start + WALL_THICKNESS], BIN_COLOR),
    ]),
  ];
}
