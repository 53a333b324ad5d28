import { type Cloud, pickPoints } from '../data/cloud';
import { countPoints, type Source } from '../data/source';
import { averageVoxels } from '../geometry/voxels';
import type { Gpu } from '../gpu/gpu';
import { measureSpacing, sampleScatteredIndices } from './measure';

/** In metres. A Kinect's points lie further apart than this even at its nearest. */
const DENSE_SPACING = 0.0007;
/** Voxels of this size leave about a Kinect's spacing at 0.7 m. */
const VOXEL_SIZE = 0.0016;
/** A whole Kinect frame has 307,200. */
const MAX_POINT_COUNT = 500_000;
/** More points add nothing to the means, so only a sample goes to the GPU. */
const MAX_AVERAGED_POINTS = { total: 2_000_000, perVoxel: 64 };
/** A cloud of fewer points is cheap at any spacing. */
const MIN_POINT_COUNT = 2000;

/** `spacing` saves measuring it again. */
export function isDense(source: Source, spacing?: number): boolean {
  const count = countPoints(source);
  if (count <= MIN_POINT_COUNT || count > MAX_POINT_COUNT) return count > MAX_POINT_COUNT;
  return (spacing ?? measureSpacing(source)) < DENSE_SPACING;
}

/**
 * Noise makes a scan's surface several voxels thick, so the voxels grow until it is sparse enough. With
 * `hasWeights`, it also counts the original points that each voxel replaces.
 */
export async function downsampleSource(
  gpu: Gpu,
  cloud: Cloud,
  { signal, hasWeights }: { signal?: AbortSignal; hasWeights: boolean },
): Promise<{ source: Cloud; pointWeights?: Float32Array }> {
  const count = countPoints(cloud);
  const area = count * measureSpacing(cloud) ** 2;
  let voxelSize = Math.max(VOXEL_SIZE, Math.sqrt(area / MAX_POINT_COUNT));
  const sampleSize = Math.max(MIN_POINT_COUNT, Math.ceil((MAX_AVERAGED_POINTS.perVoxel * area) / voxelSize ** 2));
  let downsampled = pickPoints(cloud, sampleScatteredIndices(count, Math.min(sampleSize, MAX_AVERAGED_POINTS.total)));
  const sampledCount = countPoints(downsampled);
  let pointWeights = hasWeights ? new Float32Array(sampledCount).fill(count / sampledCount) : undefined;
  do {
    const [[means], voxelIndices] = await gpu.run((scope) => {
      const voxels = averageVoxels(scope, [downsampled], voxelSize);
      const indices = hasWeights && voxels.copyToPoints(scope.upload(new Uint32Array(voxels.length).map((_, i) => i)));
      return Promise.all([voxels.readClouds(), indices && scope.readWords(indices, voxels.counts[0])]);
    }, signal);
    if (pointWeights && voxelIndices) {
      const totals = new Float32Array(countPoints(means));
      for (let point = 0; point < pointWeights.length; point++) totals[voxelIndices[point]] += pointWeights[point];
      pointWeights = totals;
    }
    downsampled = means;
    voxelSize *= Math.SQRT2;
  } while (isDense(downsampled));
  return { source: downsampled, pointWeights };
}
