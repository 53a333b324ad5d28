import { createProblem, InputError } from '../data/errors';
import { addFingerprints } from '../data/gallery';
import { createMutex, type Job } from '../data/job';
import { SIZE_REFERENCE_VIEW_COUNT } from '../data/limits';
import type { Domain } from '../data/view';
import { loadViews } from '../data/view-loader';
import { getMainPath } from '../formats/datasets/entry';
import {
  addViews,
  changeSettings,
  filterNewViews,
  relabelViews,
  removeViews,
  restoreLabels,
  updateCameraPoses,
} from '../gallery/edits';
import { joinNamesakes } from '../gallery/namesakes';
import { type GallerySnapshot, loadSnapshot } from '../gallery/snapshot';
import { type GalleryStore, retryOnConflict } from '../gallery/store';
import { mergeSettings } from '../methods/gallery-settings';
import { parseMethods } from '../methods/table';
import type { Enrollment, EnrollOptions, Gallery } from './api';
import { type EngineContext, reportProblems } from './context';
import { validateViews } from './enrolment';
import { parseLabel, resolveLabelledScans } from './labels';
import { normalizeScans } from './normalize-scans';
import { assertKnownKeys } from './options';
import { createQueries } from './queries';
import type { ScanRecord } from './scan-registry';
import { toBlob } from './scans';
import { drawThumbnail } from './thumbnail';

/** The gallery file format is fetched on first use. */
const loadTransfer = () => import('../gallery/transfer');

export function createGallery(context: EngineContext, store: GalleryStore): Gallery {
  const { queue } = context;
  const snapshots = new Map<Domain, GallerySnapshot>();
  // Edits take effect in their order, and before any query that is made after them.
  const storeMutex = createMutex();
  const getSnapshot = (domain: Domain, job: Job): Promise<GallerySnapshot> =>
    storeMutex(async () => {
      const snapshot = await loadSnapshot(store, domain, snapshots.get(domain), job);
      snapshots.set(domain, snapshot);
      return snapshot;
    });
  const { queries, call } = createQueries(context, { name: store.name, queue, getSnapshot });

  const readLatestObjects = () =>
    retryOnConflict(async () => {
      const objects = (await store.listViews()).views.filter(({ domain }) => domain === 'objects');
      return store.readViews(objects.slice(-SIZE_REFERENCE_VIEW_COUNT).map(({ id }) => id));
    });

  async function enroll(getRecords: (viewCount: number) => ScanRecord[], options: EnrollOptions): Promise<Enrollment> {
    const methods = parseMethods(options.methods ?? []);
    const listing = await store.listViews();
    const settings = mergeSettings(listing.settings, options.settings);
    const records = getRecords(listing.views.length);
    const { scans, problems } = await normalizeScans(context, records, {
      ...options,
      getSizeReferences: readLatestObjects,
    });
    reportProblems(problems, options);
    const fingerprinted = await addFingerprints(options.joinNamesakes ? joinNamesakes(listing.views, scans) : scans);
    const views = filterNewViews(listing.views, fingerprinted);
    const skipped = scans.length - views.length;
    const detail = `Skipped ${skipped} of ${scans.length} views, which the gallery holds already`;
    if (skipped > 0) context.notify({ code: 'skipped-views', detail });
    const reasons = views[0]
      ? await validateViews(await context.getGpu(), views, { ...options, methods, settings })
      : [];
    reportProblems(
      reasons.flatMap((reason, i) => (reason ? createProblem(getMainPath(views[i].entry), reason) : [])),
      options,
    );
    options.signal?.throwIfAborted();
    const { added, total } = await addViews(
      store,
      views.filter((_, i) => !reasons[i]),
      options.settings,
    );
    const updatedCount = skipped > 0 ? await updateCameraPoses(store, fingerprinted) : 0;
    if (updatedCount > 0)
      context.notify({ code: 'skipped-views', detail: `Updated the camera poses of ${updatedCount} of those views` });
    const paths = new Map(views.map(({ fingerprint, path }) => [fingerprint, path]));
    const addedViews = added.map((view) => ({ ...view, path: paths.get(view.fingerprint) }));
    return { views: total, added: added.length, ...(options.detailed && { skipped, addedViews }) };
  }

  return {
    ...queries,
    async enroll(views, given) {
      const getRecords = resolveLabelledScans(context.scans, [views].flat());
      return call(given, (options) => enroll(getRecords, options), queue);
    },
    async list() {
      const { views } = await call({}, () => store.listViews(), queue);
      return views.map(({ domain, name: view, object, category, cameraPose }) =>
        domain === 'places' ? { view, place: object, ...(cameraPose && { cameraPose }) } : { view, object, category },
      );
    },
    toBytes: () => call({}, async () => (await (await loadTransfer()).exportGallery(store)).bytes(), queue),
    async listViews() {
      const { views, settings } = await call({}, () => store.listViews());
      return { views, settings: mergeSettings(settings) };
    },
    async relabel(given, names) {
      assertKnownKeys(names, ['object', 'category'], 'field of a label');
      const { object, category } = parseLabel(names);
      const label = { object, category: names.category && category };
      await call({ ids: given }, ({ ids }) => relabelViews(store, ids, label), storeMutex);
    },
    async restoreLabels(given) {
      const labels = given.map(({ id, name, object, category, uncategorized }) => {
        if (![name, object, category].every((text) => typeof text === 'string' && text))
          throw new InputError(`The view ${id} needs a name, an object and a category`);
        return { id, name, object, category, uncategorized };
      });
      await call({}, () => restoreLabels(store, labels), storeMutex);
    },
    remove: (given) => call({ ids: given }, async ({ ids }) => void (await removeViews(store, ids)), storeMutex),
    configure: (given) =>
      call({ settings: given }, ({ settings }) => changeSettings(store, settings, { reset: true }), storeMutex),
    export: (given) => call(given, async (options) => (await loadTransfer()).exportGallery(store, options)),
    merge: (file, given) =>
      call(given, async (options) =>
        (await loadTransfer()).importGallery(store, toBlob(file), { ...options, path: (file as File).name }),
      ),
    openDataset: (inputs, given) =>
      call(given, async (options) => {
        // A query lists all the objects anyway. An enrolment reads a few, whatever the gallery's size.
        const getSizeReferences = options.enrolling
          ? readLatestObjects
          : async () => (await getSnapshot('objects', {})).views;
        return (await import('./dataset')).openDataset(context, inputs, { ...options, getSizeReferences });
      }),
    holdViews: (domain, given) =>
      call(given, (job) =>
        retryOnConflict(async () => {
          const { views } = await getSnapshot(domain, job);
          await loadViews(views, job);
          return views.map(({ loader: _, ...view }) =>
            context.scans.hold({ ...view, descriptions: { ...view.descriptions } }),
          );
        }),
      ),
    drawThumbnail: (id) => call({}, async () => drawThumbnail(await store.readSource(id))),
  };
}
