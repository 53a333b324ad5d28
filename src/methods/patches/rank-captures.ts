import type { Capture } from '../../data/view';
import { describePatches, summarizeAppearance, uploadAppearances, VOXEL_SIDE } from '../../features/patches';
import { loadBatch } from '../../geometry/batch';
import { averageVoxels } from '../../geometry/voxels';
import type { Scope } from '../../gpu/scope';
import type { UploadedScan } from '../../verification/range-image';
import { hasDescription, writeDescription } from '../codec';
import { APPEARANCE_CODEC, getAppearance } from './describe';
import type { PatchRanker, Ranking, RankingOptions } from './ranker';

export interface RankedQuery extends Ranking {
  scan: UploadedScan;
}

/** Uploads, describes and ranks `captures` within the waits of `ranker.rank`, and stores their appearances. */
export async function rankCaptures(
  scope: Scope,
  captures: Capture[],
  ranker: PatchRanker,
  options: RankingOptions,
): Promise<RankedQuery[]> {
  const sources = captures.map(({ source }) => source);
  const isStored = captures.every((capture) => hasDescription(capture, APPEARANCE_CODEC));
  const voxels = isStored ? undefined : averageVoxels(scope, sources, VOXEL_SIDE);
  const batch = voxels?.pointBatch ?? loadBatch(scope, sources);
  const described = voxels && describePatches(scope, voxels);
  const patches = described ?? uploadAppearances(scope, captures.map(getAppearance));
  const readSummaries = async (): Promise<Ranking['summary'][]> => {
    const appearances = (await described?.readAppearances()) ?? [];
    for (const [c, appearance] of appearances.entries()) writeDescription(captures[c], APPEARANCE_CODEC, appearance);
    return captures.map(getAppearance).map(summarizeAppearance);
  };
  const rankings = await ranker.rank(scope, { ...patches, readSummaries }, options);
  return rankings.map((ranking, index) => ({ ...ranking, scan: { source: sources[index], batch, index } }));
}
