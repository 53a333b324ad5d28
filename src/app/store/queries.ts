import type { Overrides } from '../../formats/datasets/entry';
import type { DroppedFile } from '../shell/files';
import { addOverrides, type Drop, importGalleryFiles, readDrop } from './drops';
import { runTask } from './engine';
import { reportInputErrors } from './readings';
import { getState, type ScanItem, setDomainState, setState } from './state';

const dropsByQuery = new WeakMap<ScanItem, Drop>();

export async function addQueries(dropped: DroppedFile[]): Promise<void> {
  const { domain } = getState();
  const files = await importGalleryFiles(dropped, false);
  if (files.length > 0) await openQueries({ files, domain, skip: 'gallery' });
}

/** Opens a query's files again, with other overrides. */
export async function rereadQuery(query: ScanItem, overrides: Overrides): Promise<void> {
  const [drop, paths] = [dropsByQuery.get(query), [query.path ?? '']];
  if (drop) await openQueries({ ...addOverrides(drop, overrides, paths), paths }, query);
}

/** The drops that give the open queries again, oldest first. The last gives the selected query. */
export function listQueryDrops(): Drop[] {
  const { objects, places } = getState();
  return [objects, places].flatMap(({ queries, query }) => {
    const others = queries.filter((item) => item !== query).reverse();
    const groups = [...Map.groupBy(others, (item) => dropsByQuery.get(item)).values(), query ? [query] : []];
    return groups.flatMap((items) => {
      const drop = dropsByQuery.get(items[0]);
      return drop ? { ...drop, paths: items.map(({ path = '' }) => path) } : [];
    });
  });
}

/** Overrides whether the query is a scene or one object. */
export function setSceneFlag(query: ScanItem, scene: boolean): void {
  showQueries([{ ...query, scene }], dropsByQuery.get(query) ?? { files: [], domain: 'objects' }, query);
}

export async function openQueries(drop: Drop, replaced?: ScanItem): Promise<void> {
  // This comes first, so that a user who goes elsewhere meanwhile is left there.
  setState({ domain: drop.domain, tab: 'recognise' });
  const read = await runTask((job) => readDrop({ ...drop, enrolling: false }, job));
  if (!read) return;
  reportInputErrors(read, (overrides, paths) =>
    openQueries({ ...addOverrides(drop, overrides, paths), paths }, replaced),
  );
  showQueries(read.scans, drop, replaced);
}

export function showQueries(items: ScanItem[], drop: Drop, replaced?: ScanItem): void {
  if (items.length === 0) return;
  for (const item of items) dropsByQuery.set(item, drop);
  const { queries } = getState()[drop.domain];
  const shown = replaced ? queries.flatMap((item) => (item === replaced ? items : item)) : [...items, ...queries];
  setDomainState({ queries: shown, query: items[0] }, drop.domain);
}
