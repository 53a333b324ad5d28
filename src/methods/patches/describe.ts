import type { Job } from '../../data/job';
import { packByWeight } from '../../data/lists';
import { countPoints } from '../../data/source';
import { type Capture, hasColor } from '../../data/view';
import { loadDescriptions, loadSources } from '../../data/view-loader';
import { type Appearance, COLOR_BINS, describePatches, PAIR_BINS, VOXEL_SIDE } from '../../features/patches';
import { averageVoxels } from '../../geometry/voxels';
import type { Gpu } from '../../gpu/gpu';
import { type Codec, hasDescription, readDescription, writeDescription } from '../codec';

/** Raise it when the values change, so that galleries describe their views again. */
const REVISION = 1;
const BATCH_LIMITS = { points: 400_000, clouds: 64, queries: 16 };

/** The second entry holds both histograms and the diameter, or nothing if there are no patches. */
export const APPEARANCE_CODEC: Codec<Appearance> = {
  keys: [`patches ${REVISION}`, `patches ${REVISION} whole`],
  encode({ keypoints, patches, pairs, colors, diameter }) {
    const global = new Float32Array(PAIR_BINS + COLOR_BINS + 1).fill(diameter);
    global.set(pairs);
    global.set(colors, PAIR_BINS);
    return [
      { keypoints, descriptors: patches },
      { keypoints: new Uint32Array(), descriptors: patches.length > 0 ? global : new Float32Array() },
    ];
  },
  decode: ([{ keypoints, descriptors: patches }, { descriptors }]) => ({
    keypoints,
    patches,
    ...decodeGlobal(descriptors),
  }),
};
const GLOBAL_KEY = APPEARANCE_CODEC.keys[1];

type GlobalAppearance = Pick<Appearance, 'pairs' | 'colors' | 'diameter'>;

function decodeGlobal(values: Float32Array): GlobalAppearance {
  return {
    pairs: values.subarray(0, PAIR_BINS),
    colors: values.subarray(PAIR_BINS, PAIR_BINS + COLOR_BINS),
    diameter: values[PAIR_BINS + COLOR_BINS],
  };
}

/** Needs only `ensureGlobalAppearances`, whereas `getAppearance` needs `ensurePatches`. */
export function getGlobalAppearance({ descriptions }: Capture): GlobalAppearance {
  return decodeGlobal(descriptions[GLOBAL_KEY].descriptors);
}

export function getAppearance(capture: Capture): Appearance {
  return readDescription(capture, APPEARANCE_CODEC);
}

export function hasPatches(capture: Capture): boolean {
  return capture.descriptions[GLOBAL_KEY].descriptors.length > 0;
}

/** Splits `captures` into batches that one run can hold. */
export function packCaptures<T extends Capture>(captures: readonly T[], maxCount = BATCH_LIMITS.clouds): T[][] {
  return packByWeight(captures, ({ source }) => Math.max(countPoints(source) / BATCH_LIMITS.points, 1 / maxCount), 1);
}

/** Batches of queries that all have colour or all lack it. */
export function packQueries<T extends Capture>(queries: readonly T[]): T[][] {
  return [...Map.groupBy(queries, hasColor).values()].flatMap((group) => packCaptures(group, BATCH_LIMITS.queries));
}

/** As `ensurePatches`, but leaves the patches of a stored view in its store. */
export async function ensureGlobalAppearances(gpu: Gpu, views: readonly Capture[], job: Job): Promise<void> {
  await loadDescriptions(views, [GLOBAL_KEY]);
  await ensurePatches(
    gpu,
    views.filter(({ descriptions }) => !(GLOBAL_KEY in descriptions)),
    job,
  );
}

/** Describes each capture that has no stored appearance. */
export async function ensurePatches(gpu: Gpu, captures: readonly Capture[], job: Job = {}): Promise<void> {
  await loadDescriptions(captures, APPEARANCE_CODEC.keys);
  const missing = [...new Set(captures)].filter((capture) => !hasDescription(capture, APPEARANCE_CODEC));
  await loadSources(missing);
  let done = 0;
  for (const batch of packCaptures(missing)) {
    job.onProgress?.({ stage: 'Describing', done, total: missing.length });
    const sources = batch.map(({ source }) => source);
    const appearances = await gpu.run(
      (scope) => describePatches(scope, averageVoxels(scope, sources, VOXEL_SIDE)).readAppearances(),
      job.signal,
    );
    for (const [i, capture] of batch.entries()) writeDescription(capture, APPEARANCE_CODEC, appearances[i]);
    done += batch.length;
  }
}
