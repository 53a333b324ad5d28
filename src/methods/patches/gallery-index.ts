import { InputError } from '../../data/errors';
import type { LearnedData } from '../../data/gallery';
import type { Job } from '../../data/job';
import type { View } from '../../data/view';
import type { Gpu } from '../../gpu/gpu';
import type { Scope } from '../../gpu/scope';
import { ensureGlobalAppearances } from './describe';
import type { Model } from './model';
import { ObjectFrames } from './object-frames';
import { PatchRanker } from './ranker';
import { ensureTemplates } from './templates';

/** All views of such an object take part in a search for it, during which it gets its frame. A larger one gets it once found. */
export const SMALL_OBJECT_VIEW_COUNT = 4;
const MAX_PREFETCHED_VIEW_COUNT = 64;

/** A gallery, ready to be searched. */
export interface GalleryIndex {
  ranker: PatchRanker;
  frames: ObjectFrames;
  /** The object of each view that has patches. */
  models: Map<View, Model>;
  queryCount: number;
}

export async function createGalleryIndex(
  gpu: Gpu,
  views: readonly View[],
  learned: LearnedData,
  job: Job,
): Promise<GalleryIndex> {
  await ensureGlobalAppearances(gpu, views, job);
  const ranker = new PatchRanker(gpu, views);
  if (ranker.models.length === 0) throw new InputError('No view of the gallery has descriptors');
  const models = new Map(ranker.models.flatMap((model) => model.views.map((view) => [view, model])));
  return { ranker, frames: new ObjectFrames(ranker.models, learned), models, queryCount: 0 };
}

/** Runs `search` once `views` have templates. Small objects among them get their frames meanwhile, in the same waits. */
export async function withTemplates<T>(
  scope: Scope,
  { frames, models }: GalleryIndex,
  views: View[],
  search: () => Promise<T>,
): Promise<T> {
  const small = views
    .map((view) => models.get(view) as Model)
    .filter((model) => model.views.length <= SMALL_OBJECT_VIEW_COUNT);
  await ensureTemplates(scope, [...views, ...small.flatMap((model) => model.views)]);
  return (await Promise.all([search(), frames.register(scope, small)]))[0];
}

/** From its second query on, a small gallery makes all its templates during the ranking, which saves later ones a wait. */
export async function prefetchTemplates(scope: Scope, index: GalleryIndex): Promise<void> {
  if (index.queryCount++ > 0 && index.models.size <= MAX_PREFETCHED_VIEW_COUNT)
    await ensureTemplates(scope, [...index.models.keys()]);
}
