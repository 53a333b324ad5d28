import { SAMPLE_COUNT } from '#shaders/meshes/model.wgsl';
import { createVec3, type Vec3 } from '../../data/cloud';
import { computeSquaredDistance, cross, dot, getVec3 } from '../../data/framing';
import { findCoprimeStride, range, sampleIndices, sum } from '../../data/lists';
import type { Mesh } from '../../data/mesh';
import { type SurfaceSamples, sampleSurface } from '../../geometry/surface-samples';

/** Colours and normals are averaged over voxels of about so many samples, since a sensor resolves no finer detail. */
const SAMPLES_PER_VOXEL = 4;
/** The samples that give the moments. A prime, so that they follow no pattern. */
const MOMENT_COUNT = 4093;

/** The samples of a mesh as model.wgsl holds them. Lengths are in metres. */
export interface MeshSurface {
  /** The centroid, relative to the mesh's `origin`. It is the origin of the model's frame. */
  centre: Vec3;
  radius: number;
  diameter: number;
  area: number;
  hasColor: boolean;
  /** The mean outer product of the positions, scaled to a trace of 1. */
  spread: number[];
  /** That of `position × normal`, on the same scale: how the surface resists a turn about each axis. */
  turnMoments: number[];
  /** Four words for each of `SAMPLE_COUNT` samples. */
  words: Uint32Array;
}

export async function createMeshSurface(mesh: Mesh): Promise<MeshSurface> {
  const samples = await sampleSurface(mesh, SAMPLE_COUNT);
  const { positions, normals, area } = samples;
  const centre = createVec3((axis) => sum(positions.filter((_, i) => i % 3 === axis)) / SAMPLE_COUNT);
  const centred = positions.map((value, i) => value - centre[i % 3]);
  const points = range(SAMPLE_COUNT).map((i) => getVec3(centred, i));
  const findFarthest = (from: Vec3): Vec3 =>
    points.reduce((a, b) => (computeSquaredDistance(b, from) > computeSquaredDistance(a, from) ? b : a));
  const outermost = findFarthest([0, 0, 0]);
  const opposite = findFarthest(outermost);
  const radius = Math.hypot(...outermost);
  const diameter = Math.sqrt(computeSquaredDistance(opposite, findFarthest(opposite)));

  const indices = sampleIndices(SAMPLE_COUNT, MOMENT_COUNT);
  const total = sum(indices.map((i) => dot(points[i], points[i])));
  const computeMoments = (vectors: Vec3[]): number[] =>
    range(9).map((k) => sum(vectors.map((vector) => vector[k % 3] * vector[Math.floor(k / 3)])) / total);
  const spread = computeMoments(indices.map((i) => points[i]));
  const turnMoments = computeMoments(indices.map((i) => cross(points[i], getVec3(normals, i))));
  const words = packSamples({ ...samples, positions: centred }, radius);
  return { centre, radius, diameter, area, hasColor: samples.colors !== null, spread, turnMoments, words };
}

/** As `packPoint` of model.wgsl, in an order of which any prefix is spread evenly. */
function packSamples(samples: SurfaceSamples, radius: number): Uint32Array {
  const totals = sumOverVoxels(samples);
  const words = new Uint32Array(4 * SAMPLE_COUNT);
  const [shorts, bytes] = [new Int16Array(words.buffer), new Int8Array(words.buffer)];
  const stride = findCoprimeStride(SAMPLE_COUNT);
  for (let i = 0; i < SAMPLE_COUNT; i++) {
    const source = (i * stride) % SAMPLE_COUNT;
    const { normal, color, count } = totals[source];
    const length = Math.hypot(...normal);
    for (let axis = 0; axis < 3; axis++) {
      shorts[8 * i + axis] = Math.round((32767 * samples.positions[3 * source + axis]) / radius);
      bytes[16 * i + 8 + axis] = Math.round((127 * normal[axis]) / length);
      bytes[16 * i + 12 + axis] = Math.round(color[axis] / count);
    }
  }
  return words;
}

type VoxelTotal = Record<'normal' | 'color', Vec3> & { count: number };

/** For each sample, the sums over those of its voxel whose normals point to the same face of a cube. */
function sumOverVoxels({ positions, normals, colors, area }: SurfaceSamples): VoxelTotal[] {
  const side = Math.sqrt((SAMPLES_PER_VOXEL * area) / SAMPLE_COUNT);
  const voxels = new Map<number, VoxelTotal>();
  return Array.from({ length: SAMPLE_COUNT }, (_, i) => {
    const normal = getVec3(normals, i);
    const faces = [...normal, ...normal.map((value) => -value)];
    const voxel = getVec3(positions, i).reduce((key, value) => 4096 * key + Math.round(value / side), 0);
    const key = 6 * voxel + faces.indexOf(Math.max(...faces));
    const total = voxels.getOrInsertComputed(key, () => ({ normal: [0, 0, 0], color: [0, 0, 0], count: 0 }));
    for (let axis = 0; axis < 3; axis++) {
      total.normal[axis] += normal[axis];
      total.color[axis] += colors?.[3 * i + axis] ?? 0;
    }
    total.count++;
    return total;
  });
}
