import {
  DEFAULT_SETTINGS,
  type Gallery,
  type ImportResult,
  type InputError,
  SETTING_NAMES,
  type Settings,
} from '../../client';
import type { Problem } from '../../data/errors';
import type { Job } from '../../data/job';
import type { Label } from '../../data/view';
import { getStem } from '../../formats/datasets/names';
import type { NamedGallery } from '../../gallery/named-galleries';
import { formatCount } from '../../report/plurals';
import type { DroppedFile } from '../shell/files';
import { downloadFile } from '../shell/files';
import { shortenName } from '../shell/text';
import { engine, getStoredGallery, runTask } from './engine';
import { closeNoticesByTopic, showNotice } from './notices';
import { getIds, getState, isDemo, reportProblems, type ScanItem, setDomainState, setState } from './state';
import { refreshGalleries, runEdit } from './sync';

export async function switchGallery(id: number): Promise<void> {
  await refreshGalleries(id);
  await runTask(() => engine.updateGallery(id, { opened: Date.now() }));
}

export async function createGallery(name: string): Promise<void> {
  const id = await runEdit(() => engine.createGallery(name));
  if (id) await refreshGalleries(id);
}

export async function renameGallery({ id }: NamedGallery, name: string): Promise<void> {
  await runEdit(() => engine.updateGallery(id, { name }));
}

export async function deleteGallery({ id, name }: NamedGallery): Promise<void> {
  const outcome = await runEdit(() =>
    engine.trashGallery(id).then(
      () => 'trashed',
      (error: InputError) => (error.diagnostic?.code === 'storage-full' ? 'storage-full' : Promise.reject(error)),
    ),
  );
  if (outcome === 'trashed') {
    const undo = () => runEdit(() => engine.restoreGallery(id)).then(() => switchGallery(id));
    const onClose = () => runEdit(() => engine.purgeGallery(id));
    showNotice({
      text: `Removed the gallery ${name}.`,
      persistent: true,
      action: { title: 'Undo', run: undo },
      onClose,
    });
  } else if (outcome) {
    const action = { title: 'Delete for good', run: () => runEdit(() => engine.deleteGallery(id)) };
    showNotice({
      text: `The browser’s storage is too full to remove the gallery ${name} with an undo.`,
      persistent: true,
      action,
    });
  }
}

export async function relabelViews(items: ScanItem[], label: Partial<Label>): Promise<void> {
  const { openGallery } = getState();
  const isRelabelled = await editGallery(openGallery, (gallery) =>
    gallery.relabel(getIds(items), label).then(() => true),
  );
  if (!isRelabelled) return;
  // An earlier Undo would also revert this relabelling.
  closeNoticesByTopic('relabel');
  showNotice({
    text: `Relabelled ${formatCount(items.length, 'view')} of ${shortenName(items[0].object)} as ${shortenName(label.object ?? items[0].object)}.`,
    persistent: true,
    topic: 'relabel',
    action: { title: 'Undo', run: () => editGallery(openGallery, (gallery) => gallery.restoreLabels(items)) },
  });
}

export async function removeViews(items: ScanItem[]): Promise<void> {
  const removed = new Set(items);
  if (isDemo(items[0]))
    return setDomainState(({ gallery }) => ({ gallery: gallery.filter((item) => !removed.has(item)), result: null }));
  const [{ openGallery }, ids] = [getState(), getIds(items)];
  const backup = await editGallery(openGallery, async (gallery, job) => {
    const file = await gallery.export({ ...job, ids });
    await gallery.remove(ids);
    return file;
  });
  if (!backup) return;
  const text = `Removed ${formatCount(items.length, 'view')} of ${shortenName(items[0].object)}.`;
  const notify = (): void => showNotice({ text, persistent: true, action: { title: 'Undo', run: undo } });
  const undo = async (): Promise<void> => {
    const restored = await editGallery(openGallery, async (gallery, job) => {
      const result = await gallery.merge(backup, job);
      // An empty gallery takes the backup's settings, which may have been changed since.
      if (result.settingsConflict?.isAdopted) await gallery.configure(result.settingsConflict.discarded);
      return result;
    });
    reportProblems(restored?.problems ?? []);
    // The backup is the only copy, so an undo that failed is offered again.
    if (restored?.problems.length !== 0) notify();
  };
  notify();
}

/** The settings belong to the gallery. */
export function changeSettings(settings: Settings): void {
  // The edit precedes the ranking that the new state starts, so that the gallery keeps that ranking's descriptors.
  void editGallery(getState().openGallery, (gallery) => gallery.configure(settings));
  setState({ settings });
}

/** Resets what the settings menu shows, which leaves the other domain's settings. */
export function restoreDefaults(): void {
  const { domain, settings } = getState();
  if (domain === 'objects') setState({ units: undefined });
  changeSettings({
    ...settings,
    ...Object.fromEntries(SETTING_NAMES[domain].map((name) => [name, DEFAULT_SETTINGS[name]])),
  });
}

/** The file has the displayed settings, which may be the address's. */
export async function exportGallery({ id, name }: NamedGallery): Promise<void> {
  const { settings } = getState();
  const file = await runTask(async (job) => (await getStoredGallery(id)).export({ ...job, settings }));
  if (file) downloadFile(`${name}.gallery`, file);
}

/** Merges gallery files into `target`, or else opens each as a new gallery. Returns false if it was cancelled. */
export async function importGalleries(files: DroppedFile[], target?: NamedGallery): Promise<boolean> {
  const controller = new AbortController();
  for (const file of files) {
    const saved = await runEdit((job) => importFile(file, target, job), controller);
    if (saved?.id === undefined) reportProblems(saved?.problems ?? []);
    else {
      if (!target) await refreshGalleries(saved.id);
      reportSaved(saved, saved.id);
      if (target) reportSettingsConflict(saved, target);
      if (controller.signal.aborted)
        showNotice({
          text: `Cancelled. Drop ${file.path} on the gallery again to add any remaining views.`,
          persistent: true,
        });
    }
    if (controller.signal.aborted) return false;
  }
  return true;
}

/** A new gallery for which the file had no intact view is deleted again, and the result then has no `id`. */
async function importFile(
  { path, file }: DroppedFile,
  target: NamedGallery | undefined,
  job: Job,
): Promise<ImportResult & { id?: number }> {
  const id = target?.id ?? (await engine.createGallery(getStem(path)));
  let isKept = Boolean(target);
  try {
    const result = await (await getStoredGallery(id)).merge(new File([file], path), job);
    isKept ||= result.added > 0 || result.problems.length === 0;
    return { ...result, id: isKept ? id : undefined };
  } finally {
    if (!isKept) await engine.deleteGallery(id);
  }
}

function reportSettingsConflict({ settingsConflict }: ImportResult, target: NamedGallery): void {
  if (!settingsConflict) return;
  const { isAdopted, discarded, detail } = settingsConflict;
  const run = () => editGallery(target, (gallery) => gallery.configure(discarded));
  showNotice({
    text: `${detail}.`,
    persistent: true,
    action: { title: isAdopted ? 'Restore mine' : 'Use the file’s', run },
  });
}

export async function leaveSamples(): Promise<void> {
  const queries = getState().objects.queries.filter((item) => !isDemo(item));
  setDomainState({ gallery: [], queries, query: queries[0] ?? null, result: null }, 'objects');
  await refreshGalleries();
}

/** The open gallery. If there is none, it reports why. */
export function requireOpenGallery(): NamedGallery | null {
  const { openGallery } = getState();
  if (!openGallery) reportProblems(['Nothing was added: this browser does not let the page store galleries']);
  return openGallery;
}

/** Names the gallery if the user has switched to another meanwhile. */
export function reportSaved(saved: { added: number; skipped?: number; problems: Problem[] }, galleryId: number): void {
  const { added, skipped = 0, problems } = saved;
  const { galleries, openGallery } = getState();
  const other = galleries.find(({ id }) => id === galleryId && id !== openGallery?.id);
  reportProblems(problems);
  if (added > 0) void navigator.storage.persist().then((persistent) => setState({ persistent }));
  const skippedText = skipped > 0 ? ` The gallery held ${formatCount(skipped, 'view')} already.` : '';
  if (added + skipped > 0)
    showNotice({ text: `Saved ${formatCount(added, 'view')}${other ? ` in ${other.name}` : ''}.${skippedText}` });
}

async function editGallery<T>(
  named: NamedGallery | null,
  edit: (gallery: Gallery, job: Job) => Promise<T>,
): Promise<T | undefined> {
  return named ? runEdit(async (job) => edit(await getStoredGallery(named.id), job)) : undefined;
}
