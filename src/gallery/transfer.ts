import { type Problem, serializeError, withErrorContext } from '../data/errors';
import type { GalleryView, ListedView, ViewId } from '../data/gallery';
import type { Job } from '../data/job';
import { packByCount } from '../data/lists';
import { createBlobReader, encodeGalleryBlob } from '../formats/gallery/blob';
import { Catalog } from '../formats/gallery/catalog';
import type { FileChange } from '../formats/gallery/changes';
import type { ByteReader } from '../formats/gallery/records';
import {
  areSettingsEqual,
  formatSettingDifferences,
  getNonDefaultSettings,
  mergeSettings,
} from '../methods/gallery-settings';
import { resolveSettings, type Settings } from '../methods/settings';
import { assignUniqueNames, changeSettings, insertViews, removeDuplicates } from './edits';
import { type GalleryStore, readViewsInBatches, retryOnConflict } from './store';

interface ImportOptions extends Job {
  /** The file's name in errors and problems. */
  path?: string;
}

export interface ImportResult {
  added: number;
  /** How many views the store held already. */
  skipped: number;
  total: number;
  /** What was damaged, and what could not be saved. */
  problems: Problem[];
  /** Set if the file's settings differed from the store's. `discarded` are those that the store does not have now. */
  settingsConflict?: { isAdopted: boolean; discarded: Settings; detail: string };
}

/** Encodes the gallery, or only the views with `ids`, as a gallery file. */
export function exportGallery(
  store: GalleryStore,
  { ids, settings: overrides, ...job }: Job & { ids?: ViewId[]; settings?: Partial<Settings> } = {},
): Promise<Blob> {
  async function* listChanges(): AsyncGenerator<FileChange> {
    const { views, settings } = await store.listViews();
    const selected = new Set(ids ?? views.map(({ id }) => id));
    const heldIds = views.flatMap(({ id }) => (selected.has(id) ? id : []));
    yield {
      change: 'settings',
      settings: overrides ? getNonDefaultSettings(resolveSettings({ ...settings, ...overrides })) : settings,
    };
    for await (const view of readViewsInBatches(store, heldIds, 'Exporting', job))
      yield { change: 'add', viewId: view.id, view };
    if (heldIds.length < views.length) return;
    for (const [name, value] of Object.entries(await store.readLearned())) yield { change: 'learn', name, value };
  }
  return retryOnConflict(() => encodeGalleryBlob(listChanges()));
}

/**
 * Adds every intact view of a gallery file, with its label unchanged. An empty store also takes the file's settings and
 * learned data. A failure or a cancellation after the first batch keeps the batches that were committed.
 */
export async function importGallery(
  store: GalleryStore,
  file: Blob | ByteReader,
  { path = 'gallery', signal, onProgress }: ImportOptions = {},
): Promise<ImportResult> {
  const reader = file instanceof Blob ? createBlobReader(file) : file;
  const problems: Problem[] = [];
  const catalog = await withErrorContext(path, () =>
    Catalog.read(reader, (detail) => problems.push({ code: 'damaged-gallery', path, detail })),
  );
  const settings = await withErrorContext(path, () => mergeSettings(catalog.settings));
  const listed = [...catalog.views.values()];
  const added: ListedView[] = [];
  const before = await store.listViews();
  let [total, skipped, done] = [before.views.length, 0, 0];
  if (total + listed.length + problems.length === 0) await changeSettings(store, settings);

  try {
    for (const batch of packByCount(listed, store.importBatchSize ?? listed.length)) {
      const views: GalleryView[] = [];
      for (const [index, view] of batch.entries()) {
        signal?.throwIfAborted();
        onProgress?.({ stage: 'Adding to the gallery', done: done + index, total: listed.length });
        const intact = await withErrorContext(path, () => catalog.readView(reader, view));
        if (intact) views.push(intact);
      }
      const result = await insertViews(store, ({ views: held, settings: heldSettings }) => ({
        // A store that holds only this import's views becomes an exact copy.
        views: held.length === added.length ? views : assignUniqueNames(held, removeDuplicates(held, views)),
        settings: held.length === 0 ? settings : mergeSettings(heldSettings),
      }));
      for (const view of result.added) added.push(view);
      [total, skipped, done] = [result.total, skipped + views.length - result.added.length, done + batch.length];
    }
  } catch (error) {
    if (added.length === 0) throw error;
    const detail = `${listed.length - done} of ${listed.length} views were not saved. ${serializeError(error).detail}`;
    if (!signal?.aborted) problems.push({ code: 'not-saved', detail });
  }

  const learned = await withErrorContext(path, () => catalog.readLearned(reader));
  const isExactCopy = problems.length === 0 && added.length === total && total === listed.length;
  if (isExactCopy && Object.keys(learned).length > 0)
    await store.writeCache({ views: added.map((view) => ({ ...view, descriptions: {} })), learned });
  const result = { added: added.length, skipped, total, problems };
  const heldSettings = mergeSettings(before.settings);
  const isAdopted = before.views.length === 0;
  if (areSettingsEqual(settings, heldSettings) || (added.length + skipped === 0 && problems.length > 0)) return result;
  const detail = isAdopted
    ? `The gallery took this file's settings: ${formatSettingDifferences(settings, heldSettings)}`
    : `The gallery kept its own settings: ${formatSettingDifferences(heldSettings, settings)}`;
  return { ...result, settingsConflict: { isAdopted, discarded: isAdopted ? heldSettings : settings, detail } };
}
