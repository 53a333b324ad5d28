import { InputError } from '../data/errors';
import type {
  GallerySettings,
  GalleryView,
  LearnedData,
  ListedView,
  StoredView,
  ViewId,
  ViewLabel,
} from '../data/gallery';
import type { Job } from '../data/job';
import { packByCount } from '../data/lists';
import type { Source } from '../data/source';

const READ_BATCH_SIZE = 32;

export interface GalleryListing {
  revision: string;
  /** In the order in which they were added. */
  views: ListedView[];
  settings: GallerySettings;
}

/** A removal also deletes all learned data, which may derive from the view. */
export type GalleryChange =
  | { type: 'add'; view: GalleryView }
  | { type: 'label'; id: ViewId; label: ViewLabel }
  | { type: 'remove'; id: ViewId }
  | { type: 'settings'; settings: GallerySettings };

export interface CacheUpdate {
  /** Every view that the computation used, each with its new descriptions, if any. */
  views: Pick<StoredView, 'id' | 'fingerprint' | 'descriptions'>[];
  /** Null deletes an entry. */
  learned: Record<string, LearnedData[string] | null>;
}

/** Holds one gallery: in memory, in a file or in IndexedDB. It shares no array with its callers. */
export interface GalleryStore {
  /** For error messages. */
  readonly name: string;
  /** How many views an import adds per transaction. By default, all. */
  readonly importBatchSize?: number;
  /** Is fast, and changes with `applyChanges` but not with `writeCache`. */
  getRevision(): Promise<string>;
  listViews(): Promise<GalleryListing>;
  readSource(id: ViewId): Promise<Source>;
  /** For each view, those of the descriptions `keys` that it has. It reads neither its source nor other descriptions. */
  readDescriptions(ids: ViewId[], keys: readonly string[]): Promise<StoredView['descriptions'][]>;
  readViews(ids: ViewId[]): Promise<StoredView[]>;
  readLearned(): Promise<LearnedData>;
  /** Applies all of `changes` or none, and returns the ids of the added views. */
  applyChanges(changes: GalleryChange[], expectedRevision: string): Promise<ViewId[]>;
  /** Writes what `restrictCacheUpdate` leaves. A failure is harmless, so it returns the cause and does not throw. */
  writeCache(update: CacheUpdate): Promise<string | undefined>;
}

/** The gallery changed after it was listed: the revision differs, or a view no longer exists. */
export class RevisionConflictError extends InputError {
  constructor(detail = 'was changed by another program meanwhile') {
    super(detail, { code: 'revision-conflict' });
  }
}

export async function* readViewsInBatches(
  store: GalleryStore,
  ids: ViewId[],
  stage: string,
  job: Job,
): AsyncGenerator<StoredView> {
  for (const [index, batch] of packByCount(ids, READ_BATCH_SIZE).entries()) {
    job.signal?.throwIfAborted();
    job.onProgress?.({ stage, done: index * READ_BATCH_SIZE, total: ids.length });
    yield* await store.readViews(batch);
  }
}

export function requireView<V>(view: V | undefined): V {
  if (view === undefined) throw new RevisionConflictError('no longer holds that view');
  return view;
}

export function assertRevision(actual: string | number, expected: string): void {
  if (String(actual) !== expected) throw new RevisionConflictError();
}

/** Repeats `work`, which lists the gallery first, until no other writer intervenes. */
export async function retryOnConflict<T>(work: () => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof RevisionConflictError)) throw error;
    }
  }
}

/** Omits the descriptions of removed views, and all learned data if a removed view contributed to it. */
export function restrictCacheUpdate(update: CacheUpdate, heldViews: Iterable<ListedView>): CacheUpdate {
  const fingerprints = new Map(Iterator.from(heldViews).map(({ id, fingerprint }) => [id, fingerprint]));
  const views = update.views.filter(({ id, fingerprint }) => fingerprints.get(id) === fingerprint);
  return {
    views: views.filter(({ descriptions }) => Object.keys(descriptions).length > 0),
    learned: views.length === update.views.length ? update.learned : {},
  };
}

export function pickDescriptions(
  descriptions: StoredView['descriptions'],
  keys: readonly string[],
): StoredView['descriptions'] {
  return Object.fromEntries(Object.entries(descriptions).filter(([key]) => keys.includes(key)));
}

export function mergeLearned(learned: LearnedData, update: CacheUpdate['learned']): LearnedData {
  return Object.fromEntries(Object.entries({ ...learned, ...update }).filter(([, value]) => value)) as LearnedData;
}

/** A deep copy of plain data. Unlike `structuredClone`, it copies only the viewed range of a typed array's buffer. */
export function copyData<T>(value: T): T {
  if (ArrayBuffer.isView(value)) return Uint8Array.prototype.slice.call(value) as T;
  if (Array.isArray(value)) return value.map(copyData) as T;
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, copyData(field)])) as T;
}
