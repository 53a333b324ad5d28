import { createVec3, type Vec3 } from '../../data/cloud';
import type { Job } from '../../data/job';
import { range } from '../../data/lists';
import { type Alignment, applyOrigins, applyPose, IDENTITY } from '../../data/pose';
import { getOrigin } from '../../data/source';
import { type Capture, hasColor, type View } from '../../data/view';
import { getPatchPositions, samplePatches, uploadAppearances, VOXEL_SIDE } from '../../features/patches';
import { refinePoses } from '../../geometry/alignment/icp';
import { convertToClouds } from '../../geometry/batch';
import { recordGrid } from '../../geometry/grid';
import { estimateNormals } from '../../geometry/normals';
import { averageVoxels } from '../../geometry/voxels';
import type { Gpu } from '../../gpu/gpu';
import {
  findNearestPatches,
  getMatchDistance,
  getMatchRow,
  readPatchMatches,
  uploadPools,
} from '../../matching/nearest-patches';
import type { PairExplanation } from '../explanation';
import { createAlignment } from './alignment';
import { ensurePatches, getAppearance } from './describe';
import { findHypotheses } from './hypotheses';
import { MIN_OVERLAP } from './recognize';
import { ensureTemplates } from './templates';

/** More correspondences would hide the cloud. */
const MAX_LINKS = 96;
/** Patches change slowly over a surface, so the nearest is seldom at exactly the same position. */
const INLIER_DISTANCE = 3 * VOXEL_SIDE;
const ERROR_SEARCH = { inlierDistance: 1.4 * VOXEL_SIDE, radius: 0.009 };

/** Matches the patches of two captures, which must have some, and measures `alignment`. Without one, it aligns them. */
export async function explainPatches(
  gpu: Gpu,
  pair: [query: Capture, view: View],
  job: Job = {},
  alignment?: Alignment,
): Promise<PairExplanation> {
  await ensurePatches(gpu, pair, job);
  const sources = pair.map(({ source }) => source);
  const [query, view] = pair.map(getAppearance);
  const positions = [samplePatches(query.patches, MAX_LINKS), view.patches].map(getPatchPositions);
  const [queryShift, viewShift] = sources.map((source) => createVec3((axis) => -getOrigin(source)[axis]));

  return gpu.run(async (scope) => {
    const voxels = averageVoxels(scope, sources, VOXEL_SIDE);
    const patches = uploadAppearances(scope, [query]);
    const search = { query: 0, pool: uploadPools(scope, [view.patches])[0], useColor: pair.every(hasColor) };
    const [counts, [{ matches }], clouds] = await Promise.all([
      voxels.readCounts(),
      readPatchMatches(scope, findNearestPatches(scope, patches, [search], MAX_LINKS)),
      convertToClouds(scope, sources),
    ]);
    const align = async (): Promise<Alignment> => {
      await ensureTemplates(scope, [pair[1]]);
      const scan = { source: sources[0], batch: voxels.pointBatch, index: 0 };
      const task = { scan, views: [pair[1]], getNoveltyScore: () => 0 };
      const [best] = (await findHypotheses(scope, { ...task, kind: 'cutOut' })).hypotheses;
      return best ? createAlignment(best, best.covered) : { pose: IDENTITY, overlap: 0, residual: 0 };
    };
    const { pose, overlap, residual } = alignment ?? (await align());
    const localPose = applyOrigins(pose, viewShift, queryShift);

    const measureErrors = async (): Promise<Float32Array> => {
      const grid = recordGrid(scope, { ...voxels, counts }, ERROR_SEARCH.radius);
      const options = { ...ERROR_SEARCH, colorWeight: 0, iterations: 0, withErrors: true };
      const problem = { query: 0, view: 1, pose: localPose };
      const [{ errors }] = await refinePoses(scope, grid, estimateNormals(scope, grid), [problem], options);
      const voxelErrors = new Float32Array(voxels.length);
      voxelErrors.set(errors ?? []);
      return scope.readFloats(voxels.copyToPoints(scope.upload(voxelErrors)), voxels.counts[0]);
    };
    const isAligned = alignment !== undefined || overlap >= MIN_OVERLAP;
    const getPosition = (side: number, row: number): Vec3 => createVec3((axis) => positions[side][3 * row + axis]);
    const correspondences = range(positions[0].length / 3)
      .sort((a, b) => getMatchDistance(matches[a]) - getMatchDistance(matches[b]))
      .map((sample) => {
        const row = getMatchRow(matches[sample]);
        const [moved, target] = [applyPose(localPose, getPosition(1, row)), getPosition(0, sample)];
        const distance = Math.hypot(...moved.map((value, axis) => value - target[axis]));
        return { query: sample, view: row, inlier: isAligned && distance < INLIER_DISTANCE };
      });
    return {
      query: { cloud: clouds[0], positions: positions[0] },
      view: { cloud: clouds[1], positions: positions[1] },
      correspondences,
      fit: isAligned ? { pose, overlap, residual, errors: await measureErrors() } : null,
    };
  }, job.signal);
}
