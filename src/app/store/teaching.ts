import { createMutex } from '../../data/job';
import { sum } from '../../data/lists';
import type { Domain } from '../../data/view';
import { foldCase } from '../../formats/datasets/names';
import { stopDemo } from './demo';
import { useDraftName } from './draft';
import { engine, getStoredGallery, releaseScans, runTask } from './engine';
import { createViewLabel, enrollScans } from './enrolment';
import { relabelViews, reportSaved, requireOpenGallery } from './galleries';
import { closeNoticesByTopic, showNotice } from './notices';
import { resolvePart, sampleFlaggedPoints } from './scenes';
import { getState, isDemo, type ScanItem, setDomainState } from './state';
import { runEdit } from './sync';

/** Two parts of a scene are one object if each has more than this share of its points in the other. */
const MIN_SHARED_FRACTION = 0.5;

/** The views that each query has given, by its id. `flags` are the points of a scene's part. */
const taughtViews = new Map<number, { viewId: number; flags?: Uint8Array }[]>();
const mutex = createMutex();

/**
 * Adds the displayed query, part or contents of the crop box to the gallery. If that object has been named already,
 * it is renamed. A demo's view joins the demo, and is not stored.
 */
export async function teachQuery(name: string): Promise<void> {
  const { domain, [domain]: domainState } = getState();
  const { query } = domainState;
  if (!query) return;
  useDraftName.setState('');
  const part = query.scene ? await resolvePart() : undefined;
  if (part === null) return useDraftName.setState((draft) => draft || (getState()[domain].query === query ? name : ''));
  const source = part?.item ?? query;
  // The user may pick another part while an earlier name is still being saved.
  const held = await runTask(() => engine.holdScan({ id: source.id }));
  if (!held) return;
  const scan = { ...held, simulated: source.simulated, sample: source.sample };
  await mutex(async () => {
    const records = taughtViews.getOrInsert(query.id, []);
    const gallery = getState()[domain].gallery;
    const earlier = records.filter(
      ({ viewId, flags }) => isSameObject(flags, part?.flags) && gallery.some(({ id }) => id === viewId),
    );
    const views = gallery.filter((view) => earlier.some(({ viewId }) => viewId === view.id));
    if (views.length > 0) await renameViews(views, name, domain);
    // A segment differs a little from one detection to the next. Points that the user chose anew are another view.
    const isNew =
      views.length === 0 || (part && part.segments.length !== 1 && earlier.every(({ flags }) => flags !== part.flags));
    const viewId = isNew ? await (isDemo(scan) ? addDemoView : addStoredView)(scan, name, domain) : undefined;
    if (viewId !== undefined) records.push({ viewId, flags: part?.flags });
    if (viewId !== scan.id) releaseScans([scan]);
  });
}

function isSameObject(a?: Uint8Array, b?: Uint8Array): boolean {
  if (!a || !b) return a === b;
  const isMostlyWithin = (inner: Uint8Array, outer: Uint8Array): boolean => {
    const points = sampleFlaggedPoints(inner);
    return sum(points.map((point) => outer[point])) > MIN_SHARED_FRACTION * points.length;
  };
  return isMostlyWithin(a, b) && isMostlyWithin(b, a);
}

/** The label of the object that is called `name` in any case, or else a new one. `ignored` do not count as that object. */
function findLabel(name: string, domain: Domain, ignored: ScanItem[] = []): { object: string; category?: string } {
  const views = getState()[domain].gallery.filter((view) => !ignored.includes(view));
  const namesake =
    views.find(({ object }) => object === name) ?? views.find(({ object }) => foldCase(object) === foldCase(name));
  if (!namesake) return { object: name };
  return { object: namesake.object, category: namesake.category === namesake.object ? undefined : namesake.category };
}

async function renameViews(views: ScanItem[], name: string, domain: Domain): Promise<void> {
  const { object, category } = findLabel(name, domain, views);
  if (views.every((view) => view.object === object))
    return showNotice({ text: `It is in the gallery as ${object} already.` });
  if (!isDemo(views[0]))
    return relabelViews(views, { object, category: category ?? (views[0].uncategorized ? undefined : object) });
  const rename = (view: ScanItem) => (views.includes(view) ? { ...view, object, category: category ?? object } : view);
  setDomainState(({ gallery }) => ({ gallery: gallery.map(rename) }), domain);
}

function addDemoView(scan: ScanItem, name: string, domain: Domain): number {
  const { object, category = object } = findLabel(name, domain);
  setDomainState(({ gallery }) => ({ gallery: [...gallery, { ...scan, object, category }] }), domain);
  return scan.id;
}

/** Returns the id of the view. If the gallery holds the same points under another name, that view is renamed instead. */
async function addStoredView({ id }: ScanItem, name: string, domain: Domain): Promise<number | undefined> {
  const named = requireOpenGallery();
  if (!named) return undefined;
  stopDemo(domain);
  closeNoticesByTopic('scenes');
  const label = createViewLabel(domain, findLabel(name, domain, getState()[domain].gallery.filter(isDemo)));
  const result = await runEdit(async (job) => {
    const gallery = await getStoredGallery(named.id);
    const { views } = await gallery.listViews();
    const enrollment = await enrollScans(named, domain, [{ scan: { id }, ...label }], job);
    const [added] = enrollment.addedViews ?? [];
    const original = views.find((view) => view.domain === domain && view.fingerprint === added?.fingerprint);
    if (original) await gallery.remove([added.id]);
    return { enrollment, viewId: (original ?? added)?.id, isRepeated: Boolean(original) };
  });
  if (result?.isRepeated)
    await renameViews(
      getState()[domain].gallery.filter((view) => view.id === result.viewId),
      name,
      domain,
    );
  else if (result) reportSaved(result.enrollment, named.id);
  return result?.viewId;
}
