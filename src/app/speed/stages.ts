import type { KernelTime } from '../../client';
import { sum } from '../../data/lists';

/** In the order of the pipeline. A kernel belongs to the stage with the longest prefix of its path. */
const STAGES = {
  'Points and voxels': ['geometry'],
  'Neighbour grid': ['geometry/grid'],
  Normals: ['geometry/normals', 'geometry/frame_normals', 'geometry/keypoint_normals'],
  'Planes and segments': ['geometry/planes', 'geometry/segments'],
  Keypoints: ['geometry/harris', 'geometry/farthest_points'],
  Descriptors: ['features'],
  Matching: ['matching'],
  Verification: ['verification'],
  Pose: ['geometry/alignment'],
  'Scans and copies': [''],
};

export interface Stage {
  title: string;
  milliseconds: number;
  kernels: KernelTime[];
}

/** The stages that had work. */
export function groupByStage(kernels: KernelTime[]): Stage[] {
  const prefixes = Object.entries(STAGES)
    .flatMap(([title, members]) => members.map((prefix) => ({ title, prefix })))
    .sort((a, b) => b.prefix.length - a.prefix.length);
  const groups = Map.groupBy(kernels, ({ kernel }) => prefixes.find(({ prefix }) => kernel.startsWith(prefix))?.title);
  return Object.keys(STAGES).flatMap((title) => {
    const members = groups.get(title);
    return members ? { title, milliseconds: sumMilliseconds(members), kernels: members } : [];
  });
}

export function sumMilliseconds(parts: { milliseconds: number }[]): number {
  return sum(parts.map(({ milliseconds }) => milliseconds));
}
