import classifyKernel from '#shaders/geometry/planes/classify.wgsl';
import findKernel from '#shaders/geometry/planes/find.wgsl';
import flagForeground from '#shaders/geometry/planes/flag_foreground.wgsl';
import { MAX_SAMPLES, PLANE_COUNT, Plane as Row, Sample } from '#shaders/geometry/planes/plane.wgsl';
import sampleKernel from '#shaders/geometry/planes/sample.wgsl';
import { createVec3, type Vec3 } from '../data/cloud';
import { range } from '../data/lists';
import type { Scope } from '../gpu/scope';
import type { Batch } from './batch';
import { type FilteredBatch, filterPoints } from './filter';
import { recordGrid } from './grid';

const NORMAL_RADIUS = 0.03;

export interface Plane {
  centre: Vec3;
  /** It faces the viewpoint. */
  normal: Vec3;
  /** About how many of the cloud's points lie on it. */
  pointCount: number;
  /** Whether `removeSupports` took it for a table, floor or wall. */
  isSupport: boolean;
}

/** As planes/plane.wgsl declares them. */
export type PlaneBuffers = Record<'planes' | 'samples', GPUBuffer>;

/** Finds the largest planes of a batch of one evenly sampled cloud, by RANSAC. */
export function findPlanes(scope: Scope, batch: Batch): PlaneBuffers {
  const grid = recordGrid(scope, batch, NORMAL_RADIUS);
  const buffers = {
    planes: scope.createBuffer(Row.words * PLANE_COUNT),
    samples: scope.createBuffer(Sample.words * MAX_SAMPLES),
  };
  const args = { ...grid.args, ...buffers };
  scope.dispatch(sampleKernel, args, { threads: MAX_SAMPLES, cost: 25 * grid.candidates });
  scope.dispatch(findKernel, args, { groups: 1, cost: 70 * MAX_SAMPLES * PLANE_COUNT });
  return buffers;
}

/** Marks the `planes` that are tables, floors or walls, and keeps the voxels of side `voxelSide` that lie on none. */
export function removeSupports(scope: Scope, voxels: Batch, planes: PlaneBuffers, voxelSide: number): FilteredBatch {
  const [keys, flags] = [scope.createBuffer(MAX_SAMPLES), scope.createBuffer(voxels.length + 1)];
  const args = { ...voxels.buffers, ...planes, keys, flags, areaPerPoint: voxelSide ** 2 };
  scope.dispatch(classifyKernel, args, { groups: 1, cost: 10 * MAX_SAMPLES });
  scope.dispatch(flagForeground, args, { threads: voxels.length });
  return filterPoints(scope, voxels, flags);
}

/** The largest first, relative to the cloud's origin. */
export async function readPlanes(scope: Scope, { planes }: PlaneBuffers): Promise<Plane[]> {
  const values = await scope.readFloats(planes, Row.words * PLANE_COUNT);
  return range(PLANE_COUNT)
    .map((rank) => values.subarray(Row.words * rank))
    .map((row) => ({
      normal: createVec3((axis) => row[axis]),
      pointCount: row[Row.offsets.pointCount],
      centre: createVec3((axis) => row[Row.offsets.centre + axis]),
      isSupport: row[Row.offsets.isSupport] > 0,
    }))
    .filter(({ pointCount }) => pointCount > 0);
}
