import {
  type GallerySettings,
  type LearnedData,
  type ListedView,
  pickMetadata,
  type StoredView,
} from '../data/gallery';
import type { Job } from '../data/job';
import type { Domain } from '../data/view';
import { mergeSettings } from '../methods/gallery-settings';
import { createOutdatedKeyFilter } from '../methods/table';
import { type CacheUpdate, type GalleryStore, retryOnConflict } from './store';
import { ViewCache } from './view-cache';

/** The views of one domain, which are read on demand. Methods add to the views' `descriptions` and to `learned`. */
export class GallerySnapshot {
  private savedLearned: LearnedData;
  private checkedSettings: GallerySettings | undefined;

  constructor(
    readonly cache: ViewCache,
    public revision: string,
    readonly views: StoredView[],
    public settings: GallerySettings,
    readonly learned: LearnedData,
  ) {
    this.savedLearned = { ...learned };
  }

  /** Writes what was computed since the last call to the store's cache. Returns the cause of a failure. */
  saveComputed(): Promise<string | undefined> {
    const learned: CacheUpdate['learned'] = {};
    for (const name of Object.keys({ ...this.savedLearned, ...this.learned }))
      if (this.learned[name] !== this.savedLearned[name]) learned[name] = this.learned[name] ?? null;
    this.savedLearned = { ...this.learned };
    return this.cache.save(learned, this.views);
  }

  /** Frees the descriptions that the current settings outdate. No query may be running. */
  dropOutdated(): void {
    if (this.checkedSettings === this.settings) return;
    this.checkedSettings = this.settings;
    const isOutdated = createOutdatedKeyFilter(mergeSettings(this.settings));
    for (const { descriptions } of this.views)
      for (const key of Object.keys(descriptions).filter(isOutdated)) delete descriptions[key];
  }

  /** Excludes what has been computed so far from `saveComputed`. */
  skipComputed(): void {
    this.cache.skipComputed();
    this.savedLearned = { ...this.learned };
  }
}

/** Returns `previous` if the domain's views are unchanged. Otherwise the new snapshot keeps what `previous` has loaded. */
export async function loadSnapshot(
  store: GalleryStore,
  domain: Domain,
  previous?: GallerySnapshot,
  job: Job = {},
): Promise<GallerySnapshot> {
  if (previous && previous.revision === (await store.getRevision())) return previous;
  return retryOnConflict(async () => {
    const { revision, settings, views: all } = await store.listViews();
    const listed = all.filter((view) => view.domain === domain);
    if (previous && serializeMetadata(previous.views) === serializeMetadata(listed))
      return Object.assign(previous, { revision, settings });
    const cache = previous?.cache ?? new ViewCache(store);
    const views = await cache.createViews(listed, job);
    return new GallerySnapshot(cache, revision, views, settings, await store.readLearned());
  });
}

function serializeMetadata(views: ListedView[]): string {
  return JSON.stringify(views.map((view) => [view.id, pickMetadata(view)]));
}
