import { create } from 'zustand';
import { shallow } from 'zustand/shallow';
import type { Embedding, LabelOutlier, MapPoint, QueryOptions, ReadonlyGallery } from '../../client';
import { getGallery, runTask } from '../store/engine';
import type { QueryConfig } from '../store/query-config';
import type { ScanItem } from '../store/state';

/** Checking labels compares every two views, so for a larger gallery it runs only on request. */
const MAX_VIEWS_CHECKED_AUTOMATICALLY = 1000;

/** Its parts come one after another. */
export interface MapState {
  config: QueryConfig;
  embedding?: Embedding;
  outliers?: LabelOutlier[];
  /** Without a point if it cannot be projected onto this map. */
  query?: { item: ScanItem; point: MapPoint | null };
}

export const useMapState = create<{ map?: MapState; working: boolean }>(() => ({ working: false }));

let currentController = new AbortController();

/** Computes the missing parts of the map, and cancels any earlier such work. */
export async function completeMap(config: QueryConfig, query: ScanItem | null, check = false): Promise<void> {
  cancelMap();
  const controller = new AbortController();
  currentController = controller;
  const previous = useMapState.getState().map;
  let map = previous && shallow(previous.config, config) ? previous : { config };
  const add = (part: Partial<MapState>): void => {
    map = { ...map, ...part };
    if (currentController === controller) useMapState.setState({ map, working: true });
  };
  const { gallery, ...options } = config;
  const run = <T>(work: (source: ReadonlyGallery, options: QueryOptions) => Promise<T>) =>
    runTask(async (job) => work(await getGallery(gallery), { ...options, ...job }), controller);
  add({});
  if (!map.embedding) add({ embedding: await run((source, options) => source.computeMap(options)) });
  const { embedding } = map;
  if (embedding && query && map.query?.item !== query) {
    const point = query.scene
      ? null
      : await run((source, options) => source.projectOntoMap({ id: query.id }, embedding, options));
    if (point !== undefined) add({ query: { item: query, point } });
  }
  if (embedding && !map.outliers && (check || config.gallery.length <= MAX_VIEWS_CHECKED_AUTOMATICALLY))
    add({ outliers: await run((source, options) => source.findLabelOutliers(options)) });
  if (currentController === controller) useMapState.setState({ working: false });
}

export function cancelMap(): void {
  currentController.abort();
}
