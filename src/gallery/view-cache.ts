import type { ListedView, StoredView } from '../data/gallery';
import type { Job } from '../data/job';
import { packByCount, sum } from '../data/lists';
import type { Source, SourceHeader } from '../data/source';
import type { Capture, ViewLoader } from '../data/view';
import { type CacheUpdate, type GalleryStore, readViewsInBatches } from './store';

/** The landmarks of 400 frames. */
const MAX_LOADED_BYTES = 2 ** 28;
const READ_BATCH_SIZE = 256;
/** Every place is a frame with colour. */
const PLACE_HEADER: SourceHeader = { hasColor: true, size: 0 };

/** What is in memory of one view. The views of successive snapshots share it. */
interface Entry extends Pick<StoredView, 'id' | 'fingerprint' | 'descriptions'> {
  source?: Source;
  /** The descriptions that the store lacks, which are never unloaded. */
  unsavedKeys: Set<string>;
  isComplete: boolean;
  byteCount: number;
}

/** Reads the sources and descriptions of one domain's views from a store, as they are needed. */
export class ViewCache implements ViewLoader {
  private entries = new Map<number, Entry>();
  private readonly entriesByDescriptions = new WeakMap<object, Entry>();
  /** The least recently loaded first. */
  private readonly loaded = new Set<Entry>();
  private readonly computed = new Map<Entry, Set<string>>();
  private loadedBytes = 0;
  /** A caller of `loadAll` may keep using any view, so nothing is unloaded after it. */
  private isPinned = false;

  constructor(private readonly store: GalleryStore) {}

  /** Makes the views of a new listing, which keep what is loaded of them. Only meshes and views without a header are read. */
  async createViews(listed: ListedView[], job: Job): Promise<StoredView[]> {
    const entries = listed.map(({ id, fingerprint }): Entry => {
      const entry = this.entries.get(id);
      if (entry?.fingerprint === fingerprint) return entry;
      return { id, fingerprint, descriptions: {}, unsavedKeys: new Set(), isComplete: false, byteCount: 0 };
    });
    const headers = listed.map((view) => (view.domain === 'places' ? PLACE_HEADER : view.sourceHeader));
    await this.readWhole(
      entries.filter((_, v) => !headers[v] || listed[v].triangleCount !== undefined),
      job,
    );
    this.entries = new Map(entries.map((entry) => [entry.id, entry]));
    for (const entry of this.loaded)
      if (this.entries.get(entry.id) !== entry && this.loaded.delete(entry)) this.loadedBytes -= entry.byteCount;
    return entries.map((entry, v) => {
      this.entriesByDescriptions.set(entry.descriptions, entry);
      let placeholder: Source | undefined;
      return {
        ...listed[v],
        descriptions: entry.descriptions,
        loader: this,
        get source() {
          if (entry.source) return entry.source;
          placeholder ??= createPlaceholder(headers[v] as SourceHeader);
          return placeholder;
        },
      };
    });
  }

  async loadAll(views: readonly Capture[], job: Job): Promise<void> {
    this.isPinned = true;
    await this.readWhole(this.findEntries(views), job);
  }

  async loadSources(views: readonly Capture[]): Promise<void> {
    for (const entry of this.findEntries(views)) {
      if (!entry.source) {
        const source = await this.store.readSource(entry.id);
        entry.source ??= source;
      }
      this.touch(entry);
    }
  }

  async loadDescriptions(views: readonly Capture[], keys: readonly string[]): Promise<void> {
    const entries = this.findEntries(views).filter(({ isComplete }) => !isComplete);
    const missing = entries.filter(({ descriptions }) => keys.some((key) => !(key in descriptions)));
    for (const batch of packByCount(missing, READ_BATCH_SIZE)) {
      const stored = await this.store.readDescriptions(
        batch.map(({ id }) => id),
        keys,
      );
      for (const [i, entry] of batch.entries()) addDescriptions(entry, stored[i]);
    }
    for (const entry of entries) this.touch(entry);
  }

  markComputed(view: Capture, key: string): void {
    for (const entry of this.findEntries([view])) {
      entry.unsavedKeys.add(key);
      this.computed.getOrInsert(entry, new Set()).add(key);
      this.touch(entry);
    }
  }

  async trim(): Promise<void> {
    if (this.isPinned || this.loadedBytes <= MAX_LOADED_BYTES) return;
    await this.save({});
    for (const entry of this.loaded) {
      if (this.isPinned || this.loadedBytes <= MAX_LOADED_BYTES) return;
      for (const key of Object.keys(entry.descriptions))
        if (!entry.unsavedKeys.has(key)) delete entry.descriptions[key];
      this.loaded.delete(entry);
      this.loadedBytes -= entry.byteCount;
      Object.assign(entry, { source: undefined, isComplete: false, byteCount: 0 });
    }
  }

  /** Writes `learned`, which derives from all of `views`, and what was computed since the last call. Returns the cause of a failure. */
  async save(learned: CacheUpdate['learned'], views: readonly Capture[] = []): Promise<string | undefined> {
    const computed = new Map(this.computed);
    this.computed.clear();
    const hasLearned = Object.keys(learned).length > 0;
    if (computed.size === 0 && !hasLearned) return undefined;
    const entries = new Set([...computed.keys(), ...this.findEntries(hasLearned ? views : [])]);
    const failure = await this.store.writeCache({
      learned,
      views: Array.from(entries, (entry) => {
        const pairs = Object.entries(entry.descriptions).filter(([key]) => computed.get(entry)?.has(key));
        return { id: entry.id, fingerprint: entry.fingerprint, descriptions: Object.fromEntries(pairs) };
      }),
    });
    if (!failure) for (const [entry, keys] of computed) entry.unsavedKeys = entry.unsavedKeys.difference(keys);
    return failure;
  }

  /** Excludes what has been computed so far from `save`. */
  skipComputed(): void {
    this.computed.clear();
  }

  private async readWhole(entries: Entry[], job: Job): Promise<void> {
    const missing = new Map(entries.filter(({ isComplete }) => !isComplete).map((entry) => [entry.id, entry]));
    for await (const view of readViewsInBatches(this.store, [...missing.keys()], 'Reading the gallery', job)) {
      const entry = missing.get(view.id) as Entry;
      addDescriptions(entry, view.descriptions);
      entry.source ??= view.source;
      entry.isComplete = true;
    }
  }

  /** A copy of a view with other `descriptions` is not the cache's. */
  private findEntries(views: readonly Capture[]): Entry[] {
    return [...new Set(views.flatMap(({ descriptions }) => this.entriesByDescriptions.get(descriptions) ?? []))];
  }

  private touch(entry: Entry): void {
    const arrays = [entry.source ?? {}, ...Object.values(entry.descriptions)].flatMap(Object.values);
    const byteCount = sum(arrays.map((array) => array?.byteLength ?? 0));
    this.loadedBytes += byteCount - (this.loaded.delete(entry) ? entry.byteCount : 0);
    entry.byteCount = byteCount;
    this.loaded.add(entry);
  }
}

function addDescriptions(entry: Entry, stored: Entry['descriptions']): void {
  for (const [key, description] of Object.entries(stored)) entry.descriptions[key] ??= description;
}

/** A source with the fields of `header`, which throws if its points are read. */
function createPlaceholder({ hasColor, cloud }: SourceHeader): Source {
  const get = (): never => {
    throw new Error('The source of a gallery view was read before loadSources was called for it');
  };
  const fields = { kind: cloud ? 'cloud' : 'frame', colors: hasColor ? new Uint8Array() : null, ...cloud };
  const unloaded = cloud ? ['positions'] : ['depth', 'mask', 'width', 'height', 'camera'];
  return Object.defineProperties(
    fields,
    Object.fromEntries(unloaded.map((name) => [name, { get, enumerable: true }])),
  ) as Source;
}
