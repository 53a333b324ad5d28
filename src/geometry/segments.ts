import creasesKernel from '#shaders/geometry/segments/creases.wgsl';
import gatherKernel from '#shaders/geometry/segments/gather.wgsl';
import growKernel from '#shaders/geometry/segments/grow.wgsl';
import labelKernel from '#shaders/geometry/segments/label.wgsl';
import linkKernel from '#shaders/geometry/segments/link.wgsl';
import listKernel from '#shaders/geometry/segments/list.wgsl';
import rootsKernel from '#shaders/geometry/segments/roots.wgsl';
import { Segment as Row } from '#shaders/geometry/segments/segment.wgsl';
import sortKernel from '#shaders/geometry/segments/sort.wgsl';
import { type Cloud, createVec3, type Vec3 } from '../data/cloud';
import { range } from '../data/lists';
import type { Scope } from '../gpu/scope';
import { allocateBatch, type Batch } from './batch';
import type { FilteredBatch } from './filter';
import { recordGrid } from './grid';
import { estimateNormals } from './normals';

export interface SegmentationOptions {
  /** Of normals and creases, and how far a segment grows into a crease. */
  radius: number;
  /** Voxels within this distance are connected, unless a crease separates them. */
  linkLength: number;
  /** The voxels that a segment needs near the sensor. It grows with the sensor's noise. */
  minSize: number;
  /** Only the largest are kept. */
  maxSegments: number;
}

export interface Segment {
  /** The mean of its points, relative to the cloud's origin. */
  centroid: Vec3;
  pointCount: number;
  voxelCount: number;
  /** Identifies it on the GPU. */
  root: number;
}

export interface Segmentation {
  /** For each voxel of the unfiltered cloud, its segment's index plus 1, or 0. */
  labels: GPUBuffer;
  /** The largest first. */
  readSegments(): Promise<Segment[]>;
  /** Makes a batch with one cloud, of exact size, for each of `segments`. */
  gatherSegments(segments: Segment[], sensor: Pick<Cloud, 'viewpoint' | 'outward'>): Batch;
}

/** Splits one cloud of voxels at its gaps and concave creases. `pointCounts` is of the voxels before filtering. */
export function splitByConvexity(
  scope: Scope,
  voxels: FilteredBatch,
  pointCounts: GPUBuffer,
  options: SegmentationOptions,
): Segmentation {
  const { length, sourceIndices } = voxels;
  const { maxSegments } = options;
  const grid = recordGrid(scope, voxels, options.radius);
  const [parents, coreRoots, coreSizes, roots, sizes, labels] = range(6).map(() => scope.createBuffer(length));
  const maxCandidates = Math.ceil(length / options.minSize);
  const args = {
    ...options,
    ...grid.args,
    ...{ parents, coreRoots, coreSizes, roots, sizes, labels, sourceIndices, pointCounts },
    normals: estimateNormals(scope, grid),
    candidates: scope.createBuffer(maxCandidates),
    candidateCount: scope.createBuffer(1),
    segments: scope.createBuffer(Row.words * maxSegments),
  };
  const searchLaunch = { threads: length, cost: 25 * grid.candidates };
  scope.dispatch(creasesKernel, args, searchLaunch);
  scope.dispatch(linkKernel, args, searchLaunch);
  scope.dispatch(rootsKernel, args, { threads: length });
  scope.dispatch(growKernel, args, searchLaunch);
  scope.dispatch(listKernel, args, { threads: length });
  scope.dispatch(sortKernel, args, { threads: maxCandidates, cost: maxCandidates });
  scope.dispatch(labelKernel, args, { groups: maxSegments, cost: length / 8 });

  return {
    labels,
    async readSegments() {
      const words = await scope.readWords(args.segments, Row.words * maxSegments);
      const floats = new Float32Array(words.buffer);
      return range(maxSegments)
        .map((index) => {
          const [pointCount, voxelCount, root] = words.subarray(Row.words * index + Row.offsets.pointCount);
          return { centroid: createVec3((axis) => floats[Row.words * index + axis]), pointCount, voxelCount, root };
        })
        .filter(({ voxelCount }) => voxelCount > 0);
    },
    gatherSegments(segments, { viewpoint, outward }) {
      const batch = allocateBatch(
        scope,
        segments.map(({ voxelCount }) => ({ count: voxelCount, viewpoint, outward })),
      );
      const selections = Uint32Array.from(segments, ({ root }) => root);
      const targets = { cloudStarts: scope.upload(batch.starts), gathered: batch.buffers.points };
      const launch = { groups: segments.length, cost: length / 16 };
      scope.dispatch(gatherKernel, { ...args, ...targets, selections: scope.upload(selections) }, launch);
      return batch;
    },
  };
}
