import { InputError } from '../data/errors';
import {
  deleteViews,
  type GalleryRow,
  getGalleryRow,
  runReadTransaction,
  runWriteTransaction,
  type Transaction,
} from './database';

const DEFAULT_NAME = 'My gallery';
/** After this time, no tab is likely to undo a deletion. */
const TRASH_RETENTION_MS = 24 * 3600 * 1000;

export interface NamedGallery {
  id: number;
  name: string;
  /** Where a server keeps it. Undefined for a gallery in the browser. */
  storage?: 'file' | 'memory';
}

interface GalleryList {
  galleries: NamedGallery[];
  current: NamedGallery;
}

/** `current` is the gallery with `preferredId`, or else the one opened last. If there is none, it is created. */
export async function listGalleries(preferredId?: number): Promise<GalleryList> {
  let rows = await runReadTransaction(listRows);
  if (rows.length === 0)
    rows = await runWriteTransaction(async (tx) => {
      // Another tab may have created it meanwhile.
      if ((await listRows(tx)).length === 0) await addRow(tx, DEFAULT_NAME);
      return listRows(tx);
    });
  const { id, name } = rows.find(({ id }) => id === preferredId) ?? rows.toSorted((a, b) => b.opened - a.opened)[0];
  return { galleries: rows.map(({ id, name }) => ({ id, name })), current: { id, name } };
}

/** A name that is taken gets a number. */
export function createGallery(name: string): Promise<number> {
  return runWriteTransaction((tx) => addRow(tx, name));
}

/** Rejects a name that another gallery has. */
export async function updateGallery(id: number, fields: Partial<Pick<GalleryRow, 'name' | 'opened'>>): Promise<void> {
  await runWriteTransaction(async (tx) => {
    const row = await getGalleryRow(tx, id);
    if (fields.name && fields.name !== (await findUnusedName(tx, fields.name, id)))
      throw new InputError(`Another gallery is called ${fields.name}. Choose a different name`);
    await tx.objectStore('galleries').put({ ...row, ...fields });
  });
}

/** Hides a gallery until it is restored or purged. */
export function trashGallery(id: number): Promise<void> {
  return setRemovalTime(id, Date.now());
}

/** It gets a number if its name has been taken meanwhile. */
export function restoreGallery(id: number): Promise<void> {
  return setRemovalTime(id, undefined);
}

/** Deletes at once. Unlike `trashGallery`, it needs no free space. */
export function deleteGallery(id: number): Promise<void> {
  return deleteRows((row) => row.id === id);
}

/** Deletes a gallery if it is still in the trash. */
export function purgeGallery(id: number): Promise<void> {
  return deleteRows((row) => row.id === id && row.removed !== undefined);
}

export function purgeExpiredGalleries(): Promise<void> {
  return deleteRows(({ removed }) => removed !== undefined && removed < Date.now() - TRASH_RETENTION_MS);
}

async function listRows(tx: Transaction<'readonly' | 'readwrite'>): Promise<GalleryRow[]> {
  return (await tx.objectStore('galleries').getAll()).filter(({ removed }) => !removed);
}

async function addRow(tx: Transaction, stem: string): Promise<number> {
  const name = await findUnusedName(tx, stem);
  return tx.objectStore('galleries').add({ name, settings: {}, opened: Date.now() } as GalleryRow);
}

/** `stem`, with a number if a gallery other than `ownId` has that name in any case. */
async function findUnusedName(tx: Transaction, stem: string, ownId?: number): Promise<string> {
  const taken = new Set((await listRows(tx)).flatMap(({ id, name }) => (id === ownId ? [] : name.toLowerCase())));
  let name = stem;
  for (let number = 2; taken.has(name.toLowerCase()); number++) name = `${stem} ${number}`;
  return name;
}

function setRemovalTime(id: number, removed: number | undefined): Promise<void> {
  return runWriteTransaction(async (tx) => {
    const row = await tx.objectStore('galleries').get(id);
    if (!row) throw new InputError('That gallery has been deleted permanently');
    const name = removed ? row.name : await findUnusedName(tx, row.name, id);
    await tx.objectStore('galleries').put({ ...row, name, removed });
  });
}

function deleteRows(predicate: (row: GalleryRow) => boolean): Promise<void> {
  return runWriteTransaction(async (tx) => {
    for (const { id } of (await tx.objectStore('galleries').getAll()).filter(predicate)) {
      await deleteViews(tx, await tx.objectStore('listings').index('gallery').getAllKeys(id));
      await tx.objectStore('learned').delete(id);
      await tx.objectStore('galleries').delete(id);
    }
  });
}
