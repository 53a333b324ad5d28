// Separates the tables, shelves, floors and walls of a scene from the objects on them. It needs no viewpoint, and takes
// any number of planes.
import { createVec3, pickTriples, type Vec3 } from '../data/cloud';
import { computeSquaredDistance, cross, dot, getVec3, normalizeVec3 } from '../data/framing';
import { findCoprimeStride } from '../data/lists';
import { sampleScatteredIndices } from './measure';
import { VoxelIndex } from './voxel-index';

/** In metres, as are all lengths here. */
const VOXEL_SIDE = 0.02;
const MAX_SAMPLE_COUNT = 1_500_000;
/** Both faces of a board lie this near to one plane. A thicker board gives two planes. */
const PLANE_TOLERANCE = 0.014;
/** No face of an object of 50 cm reaches this far from its centre. */
const MIN_SUPPORT_RADIUS = 0.35;
/** In square metres. A scene without a larger support may have been cropped to this much of a table. */
const MIN_CROPPED_SUPPORT_AREA = 0.08;
/** An object of 4 cm has about this many voxels. Sparser points than these show no shape. */
const MIN_CLUSTER = { voxelCount: 6, pointCount: 60, pointsPerVoxel: 2 };
/** The voxels around a neighbourhood's centre that define a plane. */
const MIN_SEED_SIZE = 6;

export interface Plane {
  centre: Vec3;
  /** Its sign is arbitrary. */
  normal: Vec3;
}

interface SceneVoxels {
  index: VoxelIndex;
  /** The mean x, y, z of each voxel's points. */
  means: Float32Array;
  pointCounts: Uint32Array;
}

export interface SceneStructure extends SceneVoxels {
  supports: (Plane & { voxels: number[] })[];
  /** The voxels of each object, or of several that touch. */
  clusters: number[][];
}

export function findSceneStructure(positions: Float32Array): SceneStructure {
  const voxels = computeVoxelMeans(positions);
  const supports = findSupports(voxels);
  const isVisited = new Uint8Array(voxels.index.count);
  for (const support of supports) for (const voxel of support.voxels) isVisited[voxel] = 1;
  const clusters: number[][] = [];
  for (let seed = 0; seed < isVisited.length; seed++) {
    if (isVisited[seed]) continue;
    isVisited[seed] = 1;
    const members = floodFill(voxels, seed, (voxel) => !isVisited[voxel] && ++isVisited[voxel] > 0);
    const pointCount = members.reduce((total, voxel) => total + voxels.pointCounts[voxel], 0);
    const minPointCount = Math.max(MIN_CLUSTER.pointCount, MIN_CLUSTER.pointsPerVoxel * members.length);
    if (members.length >= MIN_CLUSTER.voxelCount && pointCount >= minPointCount) clusters.push(members);
  }
  return { ...voxels, supports, clusters };
}

export function computeCentroid(points: Float32Array, indices: number[]): Vec3 {
  return createVec3((axis) => indices.reduce((total, i) => total + points[3 * i + axis], 0) / indices.length);
}

export function computePlaneDistance({ centre, normal }: Plane, points: Float32Array, i: number): number {
  return (
    normal[0] * points[3 * i] + normal[1] * points[3 * i + 1] + normal[2] * points[3 * i + 2] - dot(normal, centre)
  );
}

function computeVoxelMeans(positions: Float32Array): SceneVoxels {
  const count = positions.length / 3;
  const sample =
    count > MAX_SAMPLE_COUNT ? pickTriples(positions, sampleScatteredIndices(count, MAX_SAMPLE_COUNT)) : positions;
  const index = new VoxelIndex(VOXEL_SIDE);
  const [means, pointCounts] = [new Float32Array(sample.length), new Uint32Array(sample.length / 3)];
  for (let i = 0; i < sample.length; i += 3) {
    const voxel = index.insert(sample[i], sample[i + 1], sample[i + 2]);
    const weight = 1 / ++pointCounts[voxel];
    for (let axis = 0; axis < 3; axis++)
      means[3 * voxel + axis] += weight * (sample[i + axis] - means[3 * voxel + axis]);
  }
  return { index, means, pointCounts };
}

/** Grows a plane from each flat neighbourhood, and keeps the large ones. */
function findSupports(voxels: SceneVoxels): SceneStructure['supports'] {
  const { index, means } = voxels;
  const supports: SceneStructure['supports'] = [];
  let largest: (typeof supports)[number] | undefined;
  /** For each voxel, 1 more than the last seed that reached it, or −1 once it belongs to a support. */
  const owners = new Int32Array(index.count);
  const stride = findCoprimeStride(index.count);
  for (let step = 0, seed = 0; step < index.count; step++, seed = (seed + stride) % index.count) {
    if (owners[seed] !== 0) continue;
    const neighbours: number[] = [];
    index.forEachNeighbour(means, seed, (voxel) => neighbours.push(voxel));
    if (neighbours.length < MIN_SEED_SIZE) continue;
    let plane = fitPlane(means, neighbours);
    if (!neighbours.every((voxel) => Math.abs(computePlaneDistance(plane, means, voxel)) < PLANE_TOLERANCE)) continue;
    let fittedCount = neighbours.length;
    owners[seed] = seed + 1;
    const members = floodFill(voxels, seed, (voxel, reached) => {
      if (owners[voxel] < 0 || owners[voxel] === seed + 1) return false;
      if (reached.length >= 3 * fittedCount) [plane, fittedCount] = [fitPlane(means, reached), reached.length];
      if (Math.abs(computePlaneDistance(plane, means, voxel)) > PLANE_TOLERANCE) return false;
      owners[voxel] = seed + 1;
      return true;
    });
    const support = { ...fitPlane(means, members), voxels: members };
    if (
      members.some((voxel) => computeSquaredDistance(getVec3(means, voxel), support.centre) > MIN_SUPPORT_RADIUS ** 2)
    ) {
      supports.push(support);
      for (const voxel of members) owners[voxel] = -1;
    } else if (members.length > (largest?.voxels.length ?? MIN_CROPPED_SUPPORT_AREA / VOXEL_SIDE ** 2))
      largest = support;
  }
  return supports.length === 0 && largest ? [largest] : supports;
}

/** `seed`, and the voxels connected to it that `tryAdd` accepts. It must accept none twice, nor `seed`. */
function floodFill(
  { index, means }: SceneVoxels,
  seed: number,
  tryAdd: (voxel: number, reached: number[]) => boolean,
): number[] {
  const reached = [seed];
  const visit = (voxel: number): unknown => tryAdd(voxel, reached) && reached.push(voxel);
  for (const voxel of reached) index.forEachNeighbour(means, voxel, visit);
  return reached;
}

function fitPlane(points: Float32Array, indices: number[]): Plane {
  const centre = computeCentroid(points, indices);
  const rows = [0, 1, 2].map((a) =>
    createVec3((b) => {
      let total = 0;
      for (const i of indices) total += (points[3 * i + a] - centre[a]) * (points[3 * i + b] - centre[b]);
      return total;
    }),
  );
  // The adjugate of the covariance is dominated by the eigenvector of the smallest eigenvalue.
  const adjugate = rows.map((_, a) => cross(rows[(a + 1) % 3], rows[(a + 2) % 3]));
  const longest = adjugate.reduce((a, b) => (dot(b, b) > dot(a, a) ? b : a));
  return { centre, normal: normalizeVec3(createVec3((axis) => dot(adjugate[axis], longest))) };
}
