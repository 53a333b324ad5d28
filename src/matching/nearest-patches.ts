import nearestPatchesKernel from '#shaders/matching/nearest_patches.wgsl';
import { MAX_POOL, MAX_SAMPLES } from '#shaders/matching/patch.wgsl';
import patchCostsKernel from '#shaders/matching/patch_costs.wgsl';
import samplePatchesKernel from '#shaders/matching/sample_patches.wgsl';
import { computeOffsets } from '../data/lists';
import { countPatches, PATCH_WIDTH, type PatchBatch } from '../features/patches';
import { isSoftware } from '../gpu/device';
import type { Scope } from '../gpu/scope';

/** A workgroup's query patches and pool rows. A GPU needs many short workgroups. */
const WORKGROUP_SIZES = { gpu: { tile: 32, chunk: 256 }, software: { tile: 128, chunk: 512 } };

/** `count` patches from the row `start` of `buffer`. Searches of pools in one buffer share a dispatch. */
export interface Pool {
  buffer: GPUBuffer;
  start: number;
  count: number;
}

export interface PatchSearch {
  /** An index into the queries. */
  query: number;
  /** Without one, the query's patches are matched with each other. */
  pool?: Pool;
  useColor: boolean;
}

/** As matching/patch.wgsl lays them out: `MAX_SAMPLES` rows of `samples` for each query, and of `nearest` for each search. */
export type PatchMatches = Record<'samples' | 'nearest' | 'costs', GPUBuffer> & { searchCount: number };

export interface PatchSearchResult {
  /** For `getMatchRow` and `getMatchDistance`, one for each sample of the query. Words past the query's sample count mean nothing. */
  matches: Uint32Array;
  /** The mean logarithm of the distances. */
  cost: number;
  /** The same for the nearest patches by colours alone. Without colour, it equals `cost`. */
  colorCost: number;
}

/** Uploads lists of patches into one buffer. */
export function uploadPools(scope: Scope, lists: Float32Array[]): Pool[] {
  const starts = computeOffsets(lists.map(countPatches));
  const buffer = scope.createBuffer(PATCH_WIDTH * starts[lists.length]);
  return lists.map((patches, i) => {
    scope.write(buffer, patches, PATCH_WIDTH * starts[i]);
    return { buffer, start: starts[i], count: countPatches(patches) };
  });
}

/** For each search, matches up to `sampleLimit` evenly spaced patches of its query with their nearest in its pool. */
export function findNearestPatches(
  scope: Scope,
  queries: Pick<PatchBatch, 'cloudCount' | 'buffers'>,
  searches: PatchSearch[],
  sampleLimit = MAX_SAMPLES,
): PatchMatches {
  const { tile, chunk } = WORKGROUP_SIZES[isSoftware(scope.queue.device) ? 'software' : 'gpu'];
  const searchCount = searches.length;
  const groups = [...Map.groupBy(searches.keys(), (s) => searches[s].pool?.buffer).values()].flatMap((sameBuffer) => [
    ...Map.groupBy(sameBuffer, (s) => searches[s].useColor).values(),
  ]);
  const getPoolSize = (search: number): number => searches[search].pool?.count ?? sampleLimit;
  const args = {
    ...queries.buffers,
    sampleLimit,
    searchCount,
    samples: scope.createBuffer(PATCH_WIDTH * MAX_SAMPLES * queries.cloudCount),
    searchQueries: scope.upload(Uint32Array.from(searches, ({ query }) => query)),
    searches: scope.upload(
      new Uint32Array(groups.flat().flatMap((s) => [s, searches[s].pool?.start ?? 0, getPoolSize(s)])),
    ),
    nearest: scope.createBuffer(MAX_SAMPLES * searchCount),
    nearestByColor: scope.createBuffer(MAX_SAMPLES * searchCount),
    costs: scope.createBuffer(2 * searchCount),
  };
  scope.dispatch(samplePatchesKernel, args, { threads: MAX_SAMPLES * queries.cloudCount });
  let firstSearch = 0;
  for (const group of groups) {
    const { pool, useColor } = searches[group[0]];
    const chunkCount = Math.ceil(group.reduce((largest, s) => Math.max(largest, getPoolSize(s)), 0) / chunk);
    const constants = { HOLD_FOUR: +(tile > 32), CHUNK: chunk, USE_COLOR: +useColor, IS_SELF_SEARCH: +!pool };
    scope.dispatch(
      nearestPatchesKernel,
      { ...args, pool: pool?.buffer ?? args.samples, chunkCount, firstSearch },
      {
        groups: group.length * (MAX_SAMPLES / tile) * chunkCount,
        cost: (3 * PATCH_WIDTH * chunk * tile) / 32,
        constants,
      },
    );
    firstSearch += group.length;
  }
  scope.dispatch(patchCostsKernel, args, { threads: searchCount, cost: 50 * MAX_SAMPLES });
  return args;
}

export async function readPatchMatches(scope: Scope, found: PatchMatches): Promise<PatchSearchResult[]> {
  const [matches, costs] = await Promise.all([
    scope.readWords(found.nearest, MAX_SAMPLES * found.searchCount),
    scope.readFloats(found.costs, 2 * found.searchCount),
  ]);
  return Array.from({ length: found.searchCount }, (_, s) => ({
    matches: matches.subarray(MAX_SAMPLES * s, MAX_SAMPLES * (s + 1)),
    cost: costs[2 * s],
    colorCost: costs[2 * s + 1],
  }));
}

/** The nearest patch's row in the pool. */
export function getMatchRow(match: number): number {
  return ~match & (MAX_POOL - 1);
}

export function getMatchDistance(match: number): number {
  return Math.sqrt(new Float32Array(Uint32Array.of(~match & -MAX_POOL).buffer)[0]);
}
