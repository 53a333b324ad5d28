import { areSettingsEqual, type Settings } from '../../client';
import type { ListedView } from '../../data/gallery';
import type { Job } from '../../data/job';
import { type Domain, getLabelKey } from '../../data/view';
import type { NamedGallery } from '../../gallery/named-galleries';
import { stopDemo } from './demo';
import { engine, getStoredGallery, runTask } from './engine';
import { showNotice } from './notices';
import type { ScanItem } from './state';
import { type DomainState, getIds, getState, isDemo, setState } from './state';

/** What the page's address asks for. Without `settings`, those of the gallery apply. */
export interface AddressRequest {
  name?: string;
  id?: number;
  settings?: Settings;
}

const otherTabs = new BroadcastChannel('cloudmatch');
let requestedGalleryId: number | undefined;
let addressRequest: AddressRequest | undefined;
let storedSettings: Settings | undefined;
const storedIds: Partial<Record<Domain, string>> = {};
let isRefreshQueued = false;
let lastRefresh: Promise<void> = Promise.resolve();

/** Shows the stored galleries, now and whenever another tab changes them. */
export async function watchGalleries(): Promise<void> {
  otherTabs.onmessage = followOtherTab;
  // A tab that is closed in mid-write broadcasts no change.
  window.addEventListener('focus', () => getState().openGallery && followOtherTab());
  void navigator.storage.persisted().then((persistent) => setState({ persistent }));
  await refreshGalleries();
}

async function followOtherTab(): Promise<void> {
  const before = getState().openGallery;
  await refreshGalleries();
  const { galleries, openGallery } = getState();
  if (before && !galleries.some(({ id }) => id === before.id))
    showNotice({ text: `The gallery ${before.name} has been deleted. ${openGallery?.name} is open instead.` });
}

/**
 * Runs a task that changes what is stored, and then shows the change in every tab. An edit that completes despite a
 * cancellation has its result.
 */
export async function runEdit<T>(
  edit: (job: Job) => Promise<T>,
  controller = new AbortController(),
): Promise<T | undefined> {
  let completed: { result: T } | undefined;
  await runTask(async (job) => {
    completed = { result: await edit(job) };
  }, controller);
  if (controller.signal.aborted && !completed) showNotice({ text: 'Cancelled. Nothing was saved.' });
  otherTabs.postMessage('changed');
  await refreshGalleries();
  return completed?.result;
}

/** The next refresh applies `request`. */
export function setAddressRequest(request: AddressRequest): void {
  addressRequest = request;
}

/** Reads what is stored again. With an id, switches to that gallery. */
export function refreshGalleries(id = requestedGalleryId): Promise<void> {
  requestedGalleryId = id;
  if (isRefreshQueued) return lastRefresh;
  isRefreshQueued = true;
  lastRefresh = lastRefresh.then(async () => {
    isRefreshQueued = false;
    const [requestedId, request, { settings }] = [requestedGalleryId, addressRequest, getState()];
    const listed = await runTask(async () => {
      const { galleries, current: fallback } = await engine.listGalleries(requestedId);
      const current = (request && findGallery(galleries, request)) ?? fallback;
      return { galleries, current, ...(await (await getStoredGallery(current.id)).listViews()) };
    });
    if (!listed || requestedId !== requestedGalleryId || request !== addressRequest) return;
    [requestedGalleryId, addressRequest] = [listed.current.id, undefined];
    const state = getState();
    const switched = listed.current.id !== state.openGallery?.id;
    const isStoredChanged = !storedSettings || !areSettingsEqual(storedSettings, listed.settings);
    storedSettings = listed.settings;
    // Settings from the address stand until the gallery's change, and what the user has set meanwhile is newer still.
    const isReplaced = request || switched || (isStoredChanged && state.settings === settings);
    const next = isReplaced ? (request?.settings ?? listed.settings) : state.settings;
    setState({
      galleries: listed.galleries,
      openGallery: listed.current,
      settings: areSettingsEqual(state.settings, next) ? state.settings : next,
      objects: applyStoredViews('objects', listed.views, switched),
      places: applyStoredViews('places', listed.views, switched),
    });
  });
  return lastRefresh;
}

/** The open gallery's own settings, which an address may have overridden. */
export function getStoredSettings(): Settings | undefined {
  return storedSettings;
}

/** By its name, or else by its id, which outlasts a renaming. */
function findGallery(galleries: NamedGallery[], { name, id }: AddressRequest): NamedGallery | undefined {
  const named = galleries.filter((gallery) => gallery.name === name);
  return (named.length > 0 ? named : galleries).find((gallery) => gallery.id === id) ?? named[0];
}

/** A change to the stored views ends a demo. Items that have not changed stay the same objects. */
function applyStoredViews(domain: Domain, views: ListedView[], switched: boolean): DomainState {
  const stored = views.flatMap((view): ScanItem[] => (view.domain === domain ? [{ pointCount: 0, ...view }] : []));
  const domainState = getState()[domain];
  const ids = getIds(stored).join();
  const unchanged = !switched && ids === storedIds[domain];
  storedIds[domain] = ids;
  if (stored.length > 0) stopDemo(domain);
  if (isDemo(domainState.gallery[0]) && unchanged) return domainState;
  const itemsById = new Map(domainState.gallery.map((item) => [item.id, item]));
  const gallery = stored.map((item) => {
    const old = itemsById.get(item.id);
    return old && getLabelKey(old) === getLabelKey(item) && old.name === item.name ? old : item;
  });
  if (gallery.length === itemsById.size && gallery.every((item) => item === itemsById.get(item.id))) return domainState;
  const queries = domainState.queries.filter((item) => !isDemo(item));
  const query = isDemo(domainState.query) ? (queries[0] ?? null) : domainState.query;
  return { ...domainState, gallery, queries, query, result: null, selectedMatch: null };
}
