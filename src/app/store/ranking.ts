import {
  type BatchOptions,
  type MethodName,
  type ObjectMethod,
  type PlaceMethod,
  type RankOptions,
  type ReadonlyGallery,
  VARIANTS,
} from '../../client';
import type { Verdict } from '../../data/answer';
import type { Job } from '../../data/job';
import type { Alignment } from '../../data/pose';
import type { ObjectReport, PlaceReport } from '../../report/answers';
import { getGallery, runTask } from './engine';
import { getQueryConfig, type QueryConfig } from './query-config';
import {
  type DomainState,
  getRankedScan,
  getState,
  isDefaultMethod,
  isSceneOutdated,
  type Ranking,
  type ScanItem,
  type State,
  setDomainState,
  useStore,
} from './state';

const MAX_LISTED_MATCHES = 100;

let currentController = new AbortController();

/** Ranks again whenever an input of the ranking changes. */
export function rankOnChange(): void {
  const listInputs = (state: State): unknown[] => [
    getRankedScan(state[state.domain]),
    ...Object.values(getQueryConfig(state.domain, state)),
  ];
  useStore.subscribe((state, previous) => {
    if (listInputs(state).some((input, i) => input !== listInputs(previous)[i])) void rankQuery();
  });
}

export async function rankQuery(): Promise<void> {
  currentController.abort();
  const controller = new AbortController();
  currentController = controller;
  const { domain, [domain]: domainState } = getState();
  const [config, query] = [getQueryConfig(domain), getRankedScan(domainState)];
  const ranking =
    query &&
    config.gallery.length > 0 &&
    !isSceneOutdated(domainState) &&
    (getSegmentRanking(domainState) ?? (await runTask((job) => rankWithBaselines(query, config, job), controller)));
  if (currentController !== controller) return;
  setDomainState(
    { result: ranking && ranking.lists[0].length > 0 ? { ...ranking, ...config, query } : null, selectedMatch: null },
    domain,
  );
}

/** Calls `recognize` or `locate`, as the method's domain requires. */
export function rankScans(
  gallery: ReadonlyGallery,
  scans: Pick<ScanItem, 'id'>[],
  options: RankOptions<MethodName> & BatchOptions & { method: MethodName },
): Promise<(ObjectReport | PlaceReport | null)[]> {
  const handles = scans.map(({ id }) => ({ id }));
  return VARIANTS[options.method].domain === 'places'
    ? gallery.locate(handles, options as RankOptions<PlaceMethod>)
    : gallery.recognize(handles, options as RankOptions<ObjectMethod>);
}

/** Joins `detailed` reports with the views displayed. Another tab may have changed the gallery meanwhile. */
export function createRanking(
  reports: (ObjectReport | PlaceReport)[],
  gallery: ScanItem[],
  milliseconds: number,
): Ranking {
  const itemsById = new Map(gallery.map((item) => [item.id, item]));
  const lists = reports.map(({ matches }) =>
    matches.slice(0, MAX_LISTED_MATCHES).flatMap(({ viewId = 0, distance, pose, overlap, residual }) => {
      const item = itemsById.get(viewId);
      return item ? { item, distance, alignment: pose ? ({ pose, overlap, residual } as Alignment) : undefined } : [];
    }),
  );
  const [report] = reports;
  const verdict = report.known === null ? null : (report as Verdict);
  const { cameraPose } = report as Partial<PlaceReport>;
  return { lists, verdict, cameraPose, usedColor: !('usedColor' in report) || report.usedColor, milliseconds };
}

async function rankWithBaselines(
  query: ScanItem,
  { gallery, method, settings }: QueryConfig,
  job: Job,
): Promise<Ranking> {
  job.onProgress?.({ stage: 'Matching', done: 0, total: 1 });
  const [source, start] = [await getGallery(gallery), performance.now()];
  const options = { ...job, settings, top: MAX_LISTED_MATCHES, detailed: true };
  const reports = await Array.fromAsync([method, ...(VARIANTS[method].baselines ?? [])], (name) =>
    rankScans(source, [query], { ...options, method: name }),
  );
  return createRanking(
    reports.flat().filter((report) => report !== null),
    gallery,
    performance.now() - start,
  );
}

/** A single segment was ranked with its scene. */
function getSegmentRanking({ query, scene, part, method }: DomainState): Ranking | undefined {
  if (!query?.scene || !isDefaultMethod(method)) return undefined;
  return scene?.segments.find(({ item }) => item === part?.item)?.ranking;
}
