import { existsSync, fstatSync } from 'node:fs';
import { constants, type FileHandle, mkdir, open } from 'node:fs/promises';
import { dirname } from 'node:path';
import { InputError } from '../data/errors';
import type { ListedView, StoredView, ViewId } from '../data/gallery';
import type { Job } from '../data/job';
import { createBlobReader } from '../formats/gallery/blob';
import { Catalog } from '../formats/gallery/catalog';
import type { FileChange } from '../formats/gallery/changes';
import { encodeHeader, HEADER_BYTES, LOG_VERSION } from '../formats/gallery/header';
import type { ByteReader } from '../formats/gallery/records';
import {
  assertRevision,
  type CacheUpdate,
  copyData,
  type GalleryChange,
  type GalleryListing,
  type GalleryStore,
  requireView,
  restrictCacheUpdate,
} from '../gallery/store';
import { type ImportResult, importGallery } from '../gallery/transfer';
import { appendChanges, createFileReader, rewriteFile, withFile, withFileErrors, withLock } from './gallery-file';

/** Longer than the ten seconds after which the lock of a killed process is stale. */
const LOCK_TIMEOUT_MS = 60_000;

export interface FileStore extends GalleryStore {
  getFormatVersion(): Promise<number>;
  /** Throws now if the file exists and `applyChanges` could not write to it. */
  assertWritable(): Promise<void>;
}

/** With `create`, a missing file is an empty gallery, which the first change creates. */
export function createFileStore(path: string, { create = false } = {}): FileStore {
  let cached: { stamp: string; catalog: Catalog } | undefined;

  /** The log is replayed only if the file has changed. */
  async function getCatalog(file: FileHandle): Promise<Catalog> {
    const reader = createFileReader(file);
    const stamp = await readStamp(file);
    const catalog = cached?.stamp === stamp ? cached.catalog : await Catalog.read(reader);
    cached = { stamp, catalog };
    return catalog;
  }

  /** Readers take no lock, since committed records never change. */
  async function withCatalog<T>(work: (catalog: Catalog, reader: ByteReader) => T | Promise<T>): Promise<T> {
    if (!create || existsSync(path))
      return withFile(path, constants.O_RDONLY, async (file) => work(await getCatalog(file), createFileReader(file)));
    const reader = createBlobReader(new Blob());
    return work(await Catalog.read(reader), reader);
  }

  const readViews = (ids: ViewId[]): Promise<StoredView[]> =>
    withCatalog((catalog, reader) => Array.fromAsync(ids, (id) => readView(catalog, reader, id)));

  return {
    name: path,
    getRevision: () => withCatalog(({ revision }) => String(revision)),
    getFormatVersion: () => withCatalog(({ header }) => header.version),
    listViews: () =>
      withCatalog(
        ({ revision, views, settings }): GalleryListing =>
          copyData({ revision: String(revision), views: [...views.values()], settings }),
      ),
    readSource: (id) =>
      withCatalog(async (catalog, reader) => {
        const contents = await catalog.readContents(reader, requireView(catalog.views.get(id)));
        return requireView(contents).source;
      }),
    readDescriptions: (ids, keys) =>
      withCatalog((catalog, reader) =>
        Array.fromAsync(ids, (id) => catalog.readDescriptions(reader, requireView(catalog.views.get(id)), keys)),
      ),
    readViews,
    readLearned: () => withCatalog((catalog, reader) => catalog.readLearned(reader)),

    async assertWritable() {
      if (existsSync(path)) await withFile(path, constants.O_RDWR, getCatalog);
    },

    async applyChanges(changes, expectedRevision) {
      if (create && !existsSync(path)) {
        await withFileErrors(path, () => mkdir(dirname(path), { recursive: true }));
        await withFile(path, constants.O_RDWR | constants.O_CREAT, async () => undefined);
      }
      return withLock(path, LOCK_TIMEOUT_MS, async (file) => {
        const catalog = await getCatalog(file);
        assertRevision(catalog.revision, expectedRevision);
        return writeChanges(file, path, catalog, changes);
      });
    },

    writeCache: (update) =>
      withLock(path, 0, async (file) => {
        const catalog = await getCatalog(file);
        const { header, views } = catalog;
        // A query must not make the file unreadable for the release that wrote it.
        if (header.version < LOG_VERSION)
          throw new InputError(`keeps format version ${header.version} until its next change`);
        const changes = convertCacheUpdate(restrictCacheUpdate(update, views.values()));
        if (changes.length === 0) return undefined;
        const committed = await appendChanges(file, path, header, changes);
        // Replaying the log of a large gallery after each query would take longer than the query.
        await catalog.readAppendedCaches(createFileReader(file), committed);
        const stamp = await readStamp(file);
        if (stamp.endsWith(String(encodeHeader(committed)))) cached = { stamp, catalog };
        return undefined;
      }).catch((error) => (error instanceof InputError ? error.diagnostic.detail : error.message)),
  };
}

/** Changes whenever the file does. It ends with the header's bytes. */
async function readStamp(file: FileHandle): Promise<string> {
  const { ino, size, ctimeNs } = fstatSync(file.fd, { bigint: true });
  return `${ino} ${size} ${ctimeNs} ${await createFileReader(file).read(0, HEADER_BYTES)}`;
}

export async function importGalleryFile(store: GalleryStore, path: string, job?: Job): Promise<ImportResult> {
  await using file = await withFileErrors(path, () => open(path));
  return await importGallery(store, createFileReader(file), { ...job, path });
}

/** The catalog has no damage handler, so it throws where it would return undefined. */
function readView(catalog: Catalog, reader: ByteReader, id: ViewId): Promise<StoredView> {
  return catalog.readView(reader, requireView(catalog.views.get(id))) as Promise<StoredView>;
}

/** Appends, except that a removal rewrites the file so that nothing of the view remains in it. */
async function writeChanges(
  file: FileHandle,
  path: string,
  catalog: Catalog,
  changes: GalleryChange[],
): Promise<ViewId[]> {
  const requireHeld = (id: ViewId): ListedView => requireView(catalog.views.get(id));
  const removedIds = new Set(changes.flatMap((change) => (change.type === 'remove' ? requireHeld(change.id).id : [])));
  const keptIds = catalog.views.keys().filter((id) => !removedIds.has(id));
  const indices = new Map(keptIds.map((id, index) => [id, index]));
  const addedIds: ViewId[] = [];
  const appended = changes.flatMap((change): FileChange | [] => {
    if (change.type === 'settings') return { change: 'settings', settings: change.settings };
    if (change.type === 'add') {
      const viewId = catalog.nextViewId + addedIds.length;
      addedIds.push(viewId);
      return { change: 'add', viewId, view: change.view };
    }
    if (change.type === 'remove' || removedIds.has(change.id)) return [];
    return { ...change.label, change: 'label', id: requireView(indices.get(change.id)) };
  });

  // Removed views and caches are read too: a file that cannot be read whole is never replaced.
  async function* copyLog(reader: ByteReader): AsyncGenerator<FileChange> {
    await catalog.verifyCaches(reader);
    yield { change: 'settings', settings: catalog.settings, nextViewId: catalog.nextViewId };
    for (const viewId of catalog.views.keys()) {
      const view = await readView(catalog, reader, viewId);
      if (!removedIds.has(viewId)) yield { change: 'add', viewId, view };
    }
    yield* appended;
  }
  if (removedIds.size > 0) await rewriteFile(file, path, catalog.header, copyLog(createFileReader(file)));
  else if (appended.length > 0) await appendChanges(file, path, catalog.header, appended);
  return addedIds;
}

function convertCacheUpdate({ views, learned }: CacheUpdate): FileChange[] {
  return [
    ...views.map(({ fingerprint, descriptions }): FileChange => ({ change: 'describe', fingerprint, descriptions })),
    ...Object.entries(learned).map(([name, value]): FileChange => ({ change: 'learn', name, value })),
  ];
}
