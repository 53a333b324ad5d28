import type { Job } from './job';
import type { Capture } from './view';

/** For work that uses every view of a gallery, and may keep them. */
export async function loadViews(captures: readonly Capture[], job: Job = {}): Promise<void> {
  for (const [loader, views] of Map.groupBy(captures, ({ loader }) => loader)) await loader?.loadAll(views, job);
}

/** Call it before reading the points or pixels of gallery views. It does nothing for other captures. */
export async function loadSources(captures: readonly Capture[]): Promise<void> {
  for (const [loader, views] of Map.groupBy(captures, ({ loader }) => loader)) await loader?.loadSources(views);
}

/** Call it before reading or testing for the descriptions `keys` of gallery views. It does nothing for other captures. */
export async function loadDescriptions(captures: readonly Capture[], keys: readonly string[]): Promise<void> {
  for (const [loader, views] of Map.groupBy(captures, ({ loader }) => loader))
    await loader?.loadDescriptions(views, keys);
}

/** Bounds the memory of `gallery`'s loaded views. Any of them may have to be loaded again afterwards. */
export async function trimViews(gallery: readonly Capture[]): Promise<void> {
  await gallery[0]?.loader?.trim();
}
