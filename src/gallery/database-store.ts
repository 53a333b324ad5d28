import {
  type GallerySettings,
  type ListedView,
  pickMetadata,
  replaceLabel,
  type StoredView,
  type ViewId,
  type ViewMetadata,
} from '../data/gallery';
import { mergeSettings } from '../methods/gallery-settings';
import { createOutdatedKeyFilter } from '../methods/table';
import {
  createPrefixRange,
  deleteViews,
  getGalleryRow,
  type ListingRow,
  runReadTransaction,
  runWriteTransaction,
  type Transaction,
} from './database';
import {
  assertRevision,
  copyData,
  type GalleryChange,
  type GalleryListing,
  type GalleryStore,
  mergeLearned,
  requireView,
  restrictCacheUpdate,
} from './store';

type AnyTransaction = Transaction<'readonly' | 'readwrite'>;

/** One named gallery of the browser's IndexedDB. It keeps only the descriptions that its settings can use. */
export function createDatabaseStore(gallery: number): GalleryStore {
  let cached: GalleryListing | undefined;

  /** The view count is part of it, so that a removal writes nothing and succeeds when the storage is full. */
  async function readRevision(tx: AnyTransaction): Promise<string> {
    const { writeCount = 0 } = await getGalleryRow(tx, gallery);
    return `${writeCount} ${await tx.objectStore('listings').index('gallery').count(gallery)}`;
  }

  async function readListing(tx: AnyTransaction): Promise<GalleryListing> {
    const revision = await readRevision(tx);
    if (cached?.revision === revision) return cached;
    const rows = await tx.objectStore('listings').index('gallery').getAll(gallery);
    cached = { revision, views: rows.map(decodeRow), settings: (await getGalleryRow(tx, gallery)).settings };
    return cached;
  }

  async function readMetadata(tx: AnyTransaction, id: ViewId): Promise<ListedView> {
    const row = await tx.objectStore('listings').get(id);
    return decodeRow(requireView(row?.gallery === gallery ? row : undefined));
  }

  async function readView(tx: AnyTransaction, id: ViewId): Promise<StoredView> {
    const [metadata, source, rows] = await Promise.all([
      readMetadata(tx, id),
      tx.objectStore('sources').get(id),
      tx.objectStore('descriptions').getAll(createPrefixRange(id)),
    ]);
    const descriptions = Object.fromEntries(rows.map(({ key, description }) => [key, description]));
    return { ...metadata, source: requireView(source), descriptions };
  }

  async function readDescriptions(tx: AnyTransaction, id: ViewId, keys: readonly string[]) {
    const [rows] = await Promise.all([
      Promise.all(keys.map((key) => tx.objectStore('descriptions').get([id, key]))),
      readMetadata(tx, id),
    ]);
    return Object.fromEntries(rows.flatMap((row) => (row ? [[row.key, row.description]] : [])));
  }

  async function putDescriptions(
    tx: Transaction,
    settings: GallerySettings,
    views: Pick<StoredView, 'id' | 'descriptions'>[],
  ): Promise<void> {
    const isOutdated = createOutdatedKeyFilter(mergeSettings(settings));
    for (const { id, descriptions } of views)
      for (const [key, description] of Object.entries(copyData(descriptions)))
        if (!isOutdated(key)) await tx.objectStore('descriptions').put({ view: id, gallery, key, description });
  }

  async function deleteOutdatedDescriptions(tx: Transaction, settings: GallerySettings): Promise<void> {
    const isOutdated = createOutdatedKeyFilter(mergeSettings(settings));
    const descriptions = tx.objectStore('descriptions');
    const index = descriptions.index('recipe');
    const range = createPrefixRange(gallery);
    for (let cursor = await index.openKeyCursor(range, 'nextunique'); cursor; cursor = await cursor.continue())
      if (isOutdated(cursor.key[1]))
        await Promise.all((await index.getAllKeys(cursor.key)).map((key) => descriptions.delete(key)));
  }

  async function writeChanges(tx: Transaction, changes: GalleryChange[]): Promise<StoredView[]> {
    const row = await getGalleryRow(tx, gallery);
    const listings = tx.objectStore('listings');
    const added: StoredView[] = [];
    for (const change of changes) {
      if (change.type === 'add') {
        const id = await listings.add(encodeRow(gallery, change.view) as ListingRow);
        await tx.objectStore('sources').add(copyData(change.view.source), id);
        added.push({ ...change.view, id });
      } else if (change.type === 'settings') {
        row.settings = change.settings;
        await deleteOutdatedDescriptions(tx, row.settings);
      } else if (change.type === 'label') {
        const view = replaceLabel(await readMetadata(tx, change.id), change.label);
        await listings.put({ ...encodeRow(gallery, view), id: view.id });
      } else {
        await deleteViews(tx, [(await readMetadata(tx, change.id)).id]);
        await tx.objectStore('learned').delete(gallery);
      }
    }
    await putDescriptions(tx, row.settings, added);
    if (changes.some(({ type }) => type !== 'remove'))
      await tx.objectStore('galleries').put({ ...row, writeCount: (row.writeCount ?? 0) + 1 });
    return added;
  }

  return {
    name: 'gallery',
    importBatchSize: 32,
    getRevision: () => runReadTransaction(readRevision),
    listViews: async () => copyData(await runReadTransaction(readListing)),
    readSource: (id) =>
      runReadTransaction(async (tx) =>
        requireView(await tx.objectStore('sources').get((await readMetadata(tx, id)).id)),
      ),
    readDescriptions: (ids, keys) =>
      runReadTransaction((tx) => Promise.all(ids.map((id) => readDescriptions(tx, id, keys)))),
    readViews: (ids) => runReadTransaction((tx) => Promise.all(ids.map((id) => readView(tx, id)))),
    readLearned: async () => (await runReadTransaction((tx) => tx.objectStore('learned').get(gallery))) ?? {},

    async applyChanges(changes, expectedRevision) {
      const { added, revision } = await runWriteTransaction(async (tx) => {
        assertRevision(await readRevision(tx), expectedRevision);
        return { added: await writeChanges(tx, changes), revision: await readRevision(tx) };
      });
      // An import would otherwise read all listings again after each batch.
      if (cached?.revision === expectedRevision && added.length === changes.length) {
        const views = [...cached.views, ...added.map((view) => ({ id: view.id, ...pickMetadata(view) }))];
        cached = { ...cached, revision, views };
      }
      return added.map(({ id }) => id);
    },

    writeCache: (given) =>
      runWriteTransaction(async (tx) => {
        const { views, settings } = await readListing(tx);
        const update = restrictCacheUpdate(given, views);
        await putDescriptions(tx, settings, update.views);
        const learned = tx.objectStore('learned');
        if (Object.keys(update.learned).length > 0)
          await learned.put(mergeLearned((await learned.get(gallery)) ?? {}, copyData(update.learned)), gallery);
        return undefined;
      }).catch((error) => error.message),
  };
}

function encodeRow(gallery: number, view: ViewMetadata): Omit<ListingRow, 'id'> {
  const { pointCount, uncategorized = false, ...metadata } = pickMetadata(view);
  return { ...metadata, uncategorized, gallery, points: pointCount };
}

/** Rows of version 1 have no `uncategorized` field. */
function decodeRow(row: ListingRow): ListedView {
  const { id, points, uncategorized = row.domain === 'objects' && row.category === row.object } = row;
  return { id, ...pickMetadata({ ...row, uncategorized, pointCount: points }) };
}
