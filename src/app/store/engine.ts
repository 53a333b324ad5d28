import type { Gallery, ReadonlyGallery } from '../../client';
import { type Diagnostic, formatDiagnostic, serializeError } from '../../data/errors';
import type { Job, Progress } from '../../data/job';
import { connectPageEngine } from '../server/connection';
import type { PageEngine } from '../worker/worker';
import { showNotice } from './notices';
import { getState, isStored, reportProblems, type ScanItem, type State, setState, useStore } from './state';

/** The library, in its worker or in the page's server. It is set once the state's `engine` is ready. */
export let engine: PageEngine;

/** The page shows these notices' facts beside the scans, the galleries and the adapter that they are about. */
const UNSHOWN_NOTICE = /^(inferred-.*|thinned|multiple-objects|skipped-views|software-adapter|cache-not-saved)$/;

const storedGalleries = new Map<number, Promise<Gallery>>();
const unstoredGalleries = new Map<ScanItem[], Promise<ReadonlyGallery>>();
const NO_VIEWS: ScanItem[] = [];
let lastTaskId = 0;

export async function startEngine(): Promise<void> {
  const onDiagnostic = (notice: Diagnostic): void => {
    const { code } = notice;
    if (code === 'device-lost') showNotice({ text: 'The GPU device was lost. Work has resumed on a new one.' });
    else if (!UNSHOWN_NOTICE.test(code)) showNotice({ text: `${formatDiagnostic(notice, () => undefined)}.` });
  };
  try {
    engine = await connectPageEngine({ onDiagnostic });
    setState({ engine: { status: 'ready', ...(await engine.getAdapter()) } });
  } catch (error) {
    setState({ engine: { status: 'unsupported', cause: (error as Error).message } });
  }
}

/** Runs library calls and shows their progress. Resolves to undefined if they were cancelled or failed. */
export async function runTask<T>(
  work: (job: Job) => Promise<T>,
  controller = new AbortController(),
): Promise<T | undefined> {
  const { signal } = controller;
  if (signal.aborted) return undefined;
  const id = ++lastTaskId;
  const onProgress = (progress?: Progress): void =>
    setState(({ tasks }) => {
      const current = progress ? [{ id, progress, cancel: () => controller.abort() }] : [];
      return { tasks: [...tasks.filter((task) => task.id !== id), ...current].sort((a, b) => a.id - b.id) };
    });
  try {
    const result = await work({ signal, onProgress });
    return signal.aborted ? undefined : result;
  } catch (error) {
    if (!signal.aborted) reportProblems([serializeError(error)]);
    return undefined;
  } finally {
    onProgress();
  }
}

export function getStoredGallery(id: number): Promise<Gallery> {
  return storedGalleries.getOrInsertComputed(id, engine.openNamedGallery);
}

/** The library's gallery of `views`: the open stored gallery, or the scans of a demo or an evaluation. */
export function getGallery(views: ScanItem[]): Promise<ReadonlyGallery> {
  const { openGallery } = getState();
  if (openGallery && views.some(isStored)) return getStoredGallery(openGallery.id);
  return unstoredGalleries.getOrInsertComputed(views.length > 0 ? views : NO_VIEWS, () =>
    engine.openViews(
      views.map(({ id, object, category }) => ({
        scan: { id },
        ...(views[0].domain === 'places' ? { place: object } : { object, category }),
      })),
    ),
  );
}

export function releaseScans(scans: Pick<ScanItem, 'id'>[]): void {
  if (scans.length > 0) void engine.releaseScans(scans.map(({ id }) => ({ id })));
}

/** Every list of views that the state shows. */
function listViewLists({ objects, places }: State): ScanItem[][] {
  return [objects, places].flatMap(({ gallery, queries, pendingEvaluation, evaluation, scene, part, result }) => [
    gallery,
    queries,
    ...[pendingEvaluation, evaluation].flatMap((sides) => (sides ? [sides.gallery, sides.queries] : [])),
    ...(scene ? [scene.items] : []),
    ...(part ? [[part.item]] : []),
    // The last ranking stays displayed until the next arrives.
    ...(result ? [[result.query], result.gallery] : []),
  ]);
}

function closeGalleries<Key>(galleries: Map<Key, Promise<ReadonlyGallery>>, isUsed: (key: Key) => boolean): void {
  for (const [key, gallery] of galleries) {
    if (isUsed(key)) continue;
    galleries.delete(key);
    gallery.then(({ close }) => close()).catch(() => undefined);
  }
}

// The engine frees a scan or a gallery once the page has stopped showing it anywhere.
useStore.subscribe((state, previous) => {
  if (state.openGallery?.id !== previous.openGallery?.id)
    closeGalleries(storedGalleries, (id) => id === state.openGallery?.id);
  if (state.objects === previous.objects && state.places === previous.places) return;
  const lists = listViewLists(state);
  closeGalleries(unstoredGalleries, (views) => views === NO_VIEWS || lists.includes(views));
  const dropped = listViewLists(previous)
    .filter((views) => !lists.includes(views))
    .flat();
  const shownIds = new Set(dropped.length > 0 ? lists.flat().map(({ id }) => id) : []);
  releaseScans(dropped.filter((item) => !isStored(item) && !shownIds.has(item.id)));
});
