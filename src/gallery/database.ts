import { type DBSchema, type IDBPDatabase, type IDBPTransaction, openDB, type StoreNames } from 'idb';
import { InputError } from '../data/errors';
import { type GallerySettings, type LearnedData, type ListedView, migrateCategory, type ViewId } from '../data/gallery';
import type { Source } from '../data/source';
import type { Description } from '../data/view';

export interface GalleryRow {
  id: number;
  name: string;
  settings: GallerySettings;
  /** When it was last opened. */
  opened: number;
  /** When it was moved to the trash. */
  removed?: number;
  /** Counts the transactions that did more than remove views. */
  writeCount?: number;
}

export interface ListingRow extends Omit<ListedView, 'pointCount'> {
  gallery: number;
  points?: number;
  /** Only in version 1, which marked removed views. */
  removed?: number;
}

/** Listings are stored apart from sources and descriptions, so that listing and relabelling read no points. */
interface Schema extends DBSchema {
  galleries: { key: number; value: GalleryRow };
  learned: { key: number; value: LearnedData };
  listings: { key: ViewId; value: ListingRow; indexes: { gallery: number } };
  sources: { key: ViewId; value: Source };
  descriptions: {
    key: [ViewId, string];
    value: { view: ViewId; gallery: number; key: string; description: Description };
    indexes: { recipe: [number, string] };
  };
}

export type Transaction<Mode extends IDBTransactionMode = 'readwrite'> = IDBPTransaction<
  Schema,
  StoreNames<Schema>[],
  Mode
>;

const DATABASE_VERSION = 2;
const STORE_NAMES: StoreNames<Schema>[] = ['galleries', 'learned', 'listings', 'sources', 'descriptions'];

let connection: Promise<IDBPDatabase<Schema>> | undefined;

function openDatabase(): Promise<IDBPDatabase<Schema>> {
  const resetConnection = (): void => {
    connection = undefined;
  };
  let wasVersion1 = false;
  connection ??= openDB<Schema>('cloudmatch', DATABASE_VERSION, {
    upgrade(db, oldVersion, _, tx) {
      wasVersion1 = oldVersion === 1;
      // A request that fails aborts the upgrade, which `openDB` reports.
      if (wasVersion1) return void Promise.allSettled([deleteMarkedViews(tx), tx.done]);
      db.createObjectStore('galleries', { keyPath: 'id', autoIncrement: true });
      db.createObjectStore('learned');
      db.createObjectStore('listings', { keyPath: 'id', autoIncrement: true }).createIndex('gallery', 'gallery');
      db.createObjectStore('sources');
      db.createObjectStore('descriptions', { keyPath: ['view', 'key'] }).createIndex('recipe', ['gallery', 'key']);
    },
    // A newer release in another tab is waiting to upgrade.
    blocking: () => void connection?.then((db) => db.close()).then(resetConnection),
    terminated: resetConnection,
  })
    .then(async (db) => {
      if (wasVersion1) await migrateCategories(db);
      return db;
    })
    .catch((error) => {
      resetConnection();
      throw new Error(
        error.name === 'VersionError'
          ? 'The stored galleries need a newer Cloudmatch. Reload the page'
          : `This browser does not let the page store galleries: ${error.message}`,
      );
    });
  return connection;
}

/** Only deletes, since an upgrade that writes would fail when the storage is full, and no gallery could be opened. */
async function deleteMarkedViews(tx: Transaction<'versionchange'>): Promise<void> {
  const listings = tx.objectStore('listings');
  const rows = await listings.getAll();
  await deleteViews(
    tx,
    rows.flatMap(({ id, removed }) => (removed ? id : [])),
  );
  for (const name of ['source', 'removed']) listings.deleteIndex(name);
}

/** Stores the categories that version 1 resolved at every read. If that fails, those views remain a separate object. */
async function migrateCategories(db: IDBPDatabase<Schema>): Promise<void> {
  const rows = await db.getAll('listings');
  const earlier = new Map<string, ListingRow[]>();
  const changed = rows.flatMap((row) => {
    const namesakes = earlier.getOrInsert(`${row.gallery} ${row.object}`, []);
    const migrated = migrateCategory(row, namesakes);
    namesakes.push(migrated);
    return migrated.category === row.category ? [] : migrated;
  });
  const tx = db.transaction('listings', 'readwrite');
  await Promise.allSettled([...changed.map((row) => tx.store.put(row)), tx.done]);
}

export async function runReadTransaction<T>(work: (tx: Transaction<'readonly'>) => Promise<T>): Promise<T> {
  const tx = (await openDatabase()).transaction(STORE_NAMES, 'readonly');
  return (await Promise.all([work(tx), tx.done]))[0];
}

/** Is atomic, and durable when it returns. `work` may await only the transaction's own requests. */
export async function runWriteTransaction<T>(work: (tx: Transaction) => Promise<T>): Promise<T> {
  const tx = (await openDatabase()).transaction(STORE_NAMES, 'readwrite', { durability: 'strict' });
  const pending = work(tx).catch((error) => {
    if (!tx.error) tx.abort();
    throw error;
  });
  const [result, commit] = await Promise.allSettled([pending, tx.done]);
  if (tx.error?.name === 'QuotaExceededError')
    throw new InputError('The browser’s storage is full. Free some disk space, or delete views or galleries', {
      code: 'storage-full',
    });
  if (result.status === 'rejected') throw result.reason;
  if (commit.status === 'rejected') throw commit.reason;
  return result.value;
}

export async function getGalleryRow(tx: Transaction<'readonly' | 'readwrite'>, id: number): Promise<GalleryRow> {
  const row = await tx.objectStore('galleries').get(id);
  if (!row || row.removed) throw new InputError('The gallery has been deleted');
  return row;
}

export async function deleteViews(tx: Transaction | Transaction<'versionchange'>, ids: ViewId[]): Promise<void> {
  await Promise.all(
    ids.flatMap((id) => [
      tx.objectStore('listings').delete(id),
      tx.objectStore('sources').delete(id),
      tx.objectStore('descriptions').delete(createPrefixRange(id)),
    ]),
  );
}

/** The compound keys whose first element is `prefix`. */
export function createPrefixRange(prefix: number): IDBKeyRange {
  return IDBKeyRange.bound([prefix], [prefix + 1], false, true);
}
