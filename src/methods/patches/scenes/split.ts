import { dot } from '../../../data/framing';
import type { PlaneEquation } from '../../../data/regions';
import { getOrigin, type Source } from '../../../data/source';
import { hasColor } from '../../../data/view';
import { describePatches, NORMAL_RADIUS, VOXEL_SIDE } from '../../../features/patches';
import { findPlanes, type Plane, readPlanes, removeSupports } from '../../../geometry/planes';
import { type Segment, type Segmentation, splitByConvexity } from '../../../geometry/segments';
import { averageVoxels, type Voxels } from '../../../geometry/voxels';
import type { Scope } from '../../../gpu/scope';
import type { PatchRanker, Ranking } from '../ranker';

/** A range image holds a segment's label in a byte. */
const MAX_SEGMENTS = 254;
/** The smallest segments of a room are the least likely to be objects. Those left out can still be named. */
const MAX_RANKED_SEGMENTS = 96;
const SEGMENTATION = { radius: NORMAL_RADIUS, linkLength: 1.6 * VOXEL_SIDE, minSize: 60, maxSegments: MAX_SEGMENTS };
/** In square metres. The side of a cut-out object may be mistaken for a smaller support. */
const MIN_SCENE_SUPPORT_AREA = 0.02;

/** Its buffers live as long as the scope that made it. Positions are relative to the source's origin. */
export interface SegmentedScene {
  source: Source;
  voxels: Voxels;
  planes: Plane[];
  /** The things, or pieces of things, that remain without the supports. The largest first. */
  segments: Segment[];
  /** For each point of `voxels.pointBatch`, its index into `segments` plus 1, or 0. */
  pointLabels: GPUBuffer;
  /** A copy of `pointLabels`, if `readLabels` was set. */
  labels?: Uint32Array;
  gatherSegments: Segmentation['gatherSegments'];
}

/** Removes tables, floors and walls from a scan, and splits the rest. It takes one wait. */
export async function splitScene(scope: Scope, source: Source, { readLabels = false } = {}): Promise<SegmentedScene> {
  const voxels = averageVoxels(scope, [source], VOXEL_SIDE);
  const planeBuffers = findPlanes(scope, voxels);
  const foreground = removeSupports(scope, voxels, planeBuffers, VOXEL_SIDE);
  const segmentation = splitByConvexity(scope, foreground, voxels.pointCounts, SEGMENTATION);
  const pointLabels = voxels.copyToPoints(segmentation.labels);
  const [planes, segments, labels] = await Promise.all([
    readPlanes(scope, planeBuffers),
    segmentation.readSegments(),
    readLabels ? scope.readWords(pointLabels, voxels.pointBatch.counts[0]) : undefined,
  ]);
  return { source, voxels, planes, segments, pointLabels, labels, gatherSegments: segmentation.gatherSegments };
}

/** Whether a source shows things on a table or floor, rather than one object that has been cut out. */
export async function isScene(scope: Scope, source: Source): Promise<boolean> {
  const { planes, segments } = await splitScene(scope, source);
  const hasSupport = planes.some(
    (plane) => plane.isSupport && plane.pointCount * VOXEL_SIDE ** 2 > MIN_SCENE_SUPPORT_AREA,
  );
  return hasSupport && segments.length > 0;
}

/** Describes and ranks the largest segments, within the waits of `ranker.rank`. */
export async function rankSegments(scope: Scope, scene: SegmentedScene, ranker: PatchRanker): Promise<Ranking[]> {
  const { source, segments, gatherSegments } = scene;
  if (segments.length === 0) return [];
  const voxels = gatherSegments(
    segments.slice(0, MAX_RANKED_SEGMENTS),
    source.kind === 'cloud' ? source : { viewpoint: [0, 0, 0] },
  );
  return ranker.rank(scope, describePatches(scope, voxels), { useColor: hasColor({ source }) });
}

/** In the scene's own coordinates. */
export function listSupports({ planes, source }: SegmentedScene): PlaneEquation[] {
  return planes
    .filter(({ isSupport }) => isSupport)
    .map(({ normal, centre }) => [...normal, -dot(normal, centre) - dot(normal, getOrigin(source))]);
}
