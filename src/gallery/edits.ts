import { InputError, withErrorContext } from '../data/errors';
import {
  type GalleryView,
  type ListedView,
  pickMetadata,
  replaceLabel,
  resolveCategory,
  type ViewId,
  type ViewLabel,
  type ViewMetadata,
} from '../data/gallery';
import { countElements, type SourceHeader } from '../data/source';
import { getLabelKey, type Label } from '../data/view';
import { getNonDefaultSettings, mergeSettings } from '../methods/gallery-settings';
import type { Settings } from '../methods/settings';
import { measureSize } from '../preprocessing/measure';
import { type GalleryChange, type GalleryListing, type GalleryStore, retryOnConflict } from './store';

// Each edit is atomic: it plans its changes from a listing, and plans again if another writer intervenes.

/** Ids, or a function that selects from all views and may throw an input error. */
export type ViewSelector = ViewId[] | ((views: ListedView[]) => ListedView[]);

export interface AddResult {
  added: ListedView[];
  /** How many views the gallery now holds. */
  total: number;
}

/** Adds the views that are not held yet. If there are any, `settings` become the gallery's. */
export function addViews(store: GalleryStore, views: GalleryView[], settings?: Partial<Settings>): Promise<AddResult> {
  return insertViews(store, (listing) => ({
    views: assignUniqueNames(listing.views, filterNewViews(listing.views, views)),
    settings: mergeSettings(listing.settings, settings),
  }));
}

/** Adds exactly the planned views. If there are any, it also stores the planned settings. */
export function insertViews(
  store: GalleryStore,
  plan: (listing: GalleryListing) => { views: GalleryView[]; settings: Settings },
): Promise<AddResult> {
  return retryOnConflict(async () => {
    const listing = await store.listViews();
    const planned = plan(listing);
    const views = planned.views.map((view) => ({
      ...view,
      ...countElements(view.source),
      sourceHeader: createHeader(view),
    }));
    if (views.length === 0) return { added: [], total: listing.views.length };
    const changes = views.map((view): GalleryChange => ({ type: 'add', view }));
    const ids = await store.applyChanges([...changes, ...planSettings(listing, planned.settings)], listing.revision);
    const added = views.map((view, index) => ({ id: ids[index], ...pickMetadata(view) }));
    return { added, total: listing.views.length + added.length };
  });
}

function createHeader({ domain, source }: GalleryView): SourceHeader | undefined {
  if (domain === 'places') return undefined;
  const header = { hasColor: source.colors !== null, size: measureSize(source) || 0 };
  if (source.kind === 'frame') return header;
  const { origin, viewpoint, outward } = source;
  return { ...header, cloud: { origin: [...origin], viewpoint: [...viewpoint], ...(outward && { outward }) } };
}

/** The views that `addViews` would add, so that no work is spent on the others. */
export function filterNewViews<V extends ViewMetadata>(held: ViewMetadata[], views: V[]): V[] {
  return removeDuplicates(held, resolveCategories(held, views));
}

/** Returns the views with their new labels. The category of a place, or of an uncategorized object, follows its name. */
export async function relabelViews(
  store: GalleryStore,
  selector: ViewSelector,
  label: Partial<Label>,
): Promise<ListedView[]> {
  if ([label.object, label.category].includes('')) throw new InputError('A name cannot be blank');
  return retryOnConflict(async () => {
    const { revision, selected, others } = await selectViews(store, selector);
    const categorizedKeys = new Set(selected.filter((view) => !view.uncategorized).map(getKey));
    const relabelled = selected.map((view) => {
      const object = label.object ?? view.object;
      if (view.domain === 'places') return { ...view, object, category: object };
      const uncategorized = !label.category && !categorizedKeys.has(getKey(view));
      return { ...view, object, category: uncategorized ? object : (label.category ?? view.category), uncategorized };
    });
    const views = assignUniqueNames(others, resolveCategories(others, relabelled));
    await store.applyChanges(views.map(createLabelChange), revision);
    return views.map((view) => replaceLabel(view, view));
  });
}

/** Gives the held copies of `views` their `cameraPose`, and returns the number of held views that changed. */
export async function updateCameraPoses(store: GalleryStore, views: ViewMetadata[]): Promise<number> {
  const poses = new Map(views.map((view) => [getSourceKey(view), pickMetadata(view).cameraPose]));
  if (!poses.values().some(Boolean)) return 0;
  return retryOnConflict(async () => {
    const { revision, views: held } = await store.listViews();
    const changes = held.flatMap((view): GalleryChange | [] => {
      const cameraPose = poses.get(getSourceKey(view));
      const isChanged = cameraPose?.some((value, i) => value !== view.cameraPose?.[i]);
      return isChanged ? createLabelChange({ ...view, cameraPose }) : [];
    });
    if (changes.length > 0) await store.applyChanges(changes, revision);
    return changes.length;
  });
}

/** Gives each view the label with its id, unchanged. Ids that the store no longer holds are ignored. */
export function restoreLabels(store: GalleryStore, labels: (ViewLabel & { id: ViewId })[]): Promise<void> {
  const labelsById = new Map(labels.map((label) => [label.id, label]));
  return retryOnConflict(async () => {
    const { revision, selected, others } = await selectViews(store, [...labelsById.keys()]);
    const views = selected.map((view) => replaceLabel(view, labelsById.get(view.id) ?? view));
    await store.applyChanges(assignUniqueNames(others, views).map(createLabelChange), revision);
  });
}

function createLabelChange(view: ListedView): GalleryChange {
  return { type: 'label', id: view.id, label: view };
}

export function removeViews(store: GalleryStore, selector: ViewSelector): Promise<ListedView[]> {
  return retryOnConflict(async () => {
    const { revision, selected } = await selectViews(store, selector);
    const changes = selected.map(({ id }): GalleryChange => ({ type: 'remove', id }));
    await store.applyChanges(changes, revision);
    return selected;
  });
}

/** With `reset`, the settings that are not given return to their defaults. */
export function changeSettings(
  store: GalleryStore,
  settings: Partial<Settings>,
  { reset = false }: { reset?: boolean } = {},
): Promise<void> {
  return retryOnConflict(async () => {
    const listing = await store.listViews();
    const changes = planSettings(listing, mergeSettings(reset ? {} : listing.settings, settings));
    if (changes.length > 0) await store.applyChanges(changes, listing.revision);
  });
}

function planSettings(current: GalleryListing, resolved: Settings): GalleryChange[] {
  const settings = getNonDefaultSettings(resolved);
  return JSON.stringify(settings) === JSON.stringify(current.settings) ? [] : [{ type: 'settings', settings }];
}

async function selectViews(
  store: GalleryStore,
  selector: ViewSelector,
): Promise<{ revision: string; selected: ListedView[]; others: ListedView[] }> {
  const { revision, views } = await store.listViews();
  const ids = new Set(
    Array.isArray(selector)
      ? selector
      : (await withErrorContext(store.name, () => selector(views))).map(({ id }) => id),
  );
  return { revision, selected: views.filter(({ id }) => ids.has(id)), others: views.filter(({ id }) => !ids.has(id)) };
}

function getKey(view: ViewMetadata): string {
  return `${view.domain}\n${getLabelKey(view)}`;
}

function getSourceKey(view: ViewMetadata): string {
  return `${getKey(view)}\n${view.fingerprint}`;
}

/** The categories of `held` views never change, so no edit absorbs an existing object into another. */
function resolveCategories<V extends ViewMetadata>(held: ViewMetadata[], views: V[]): V[] {
  const namesakes = Map.groupBy([...held, ...views.filter((view) => !view.uncategorized)], ({ object }) => object);
  return views.map((view) => resolveCategory(view, namesakes.get(view.object)));
}

/** A source is held once for each label. */
export function removeDuplicates<V extends ViewMetadata>(held: ViewMetadata[], views: V[]): V[] {
  const seen = new Set(held.map(getSourceKey));
  return views.filter((view) => !seen.has(getSourceKey(view)) && seen.add(getSourceKey(view)));
}

/** A name that is taken within its label gets a number: `scan`, `scan (2)`. */
export function assignUniqueNames<V extends ViewMetadata>(held: ViewMetadata[], views: V[]): V[] {
  const taken = new Set(held.map((view) => `${getKey(view)}\n${view.name}`));
  return views.map((view) => {
    const [key, stem] = [getKey(view), view.name];
    let name = stem;
    for (let number = 2; taken.has(`${key}\n${name}`); number++) name = `${stem} (${number})`;
    taken.add(`${key}\n${name}`);
    return { ...view, name };
  });
}
