import { create } from 'zustand';
import { formatDiagnostic, type InputErrors, type Problem } from '../../data/errors';
import type { Domain } from '../../data/view';
import {
  createResultRow,
  type Failure,
  formatResultRowsCsv,
  formatResultRowsJson,
  getGroundTruths,
  type ResultRow,
} from '../../report/results';
import type { DroppedFile } from '../shell/files';
import { addOverrides, type Drop, openDrop } from '../store/drops';
import { runTask } from '../store/engine';
import { openQueries } from '../store/queries';
import { getQueryConfig, type QueryConfig } from '../store/query-config';
import { reportInputErrors } from '../store/readings';
import { waitUntilStarted } from '../store/startup';
import { getState, isSimulated, reportProblems, type ScanItem, setDomainState, setState } from '../store/state';
import { type AnsweredScan, answerBatch, createItemDataset } from './batches';
import { type Order, sortRows } from './sorting';

/** Queries in a batch. A software adapter gets fewer, so that rows come as often. */
const BATCH = { gpu: 16, software: { objects: 4, places: 1 } };

/** Dropped files, or the queries that are open. */
type Origin = Drop | { domain: Domain; items: ScanItem[] };

export interface Row extends ResultRow, Pick<AnsweredScan, 'thumbnail'> {
  /** Shows the query under Recognise. */
  open: () => void;
  /** Of its entry in the data set. */
  index: number;
}

export interface Table {
  origin: Origin;
  config: QueryConfig;
  /** In order, so that sorting a batch into them is quick. */
  rows: Row[];
  /** Those of the listing have no entry, and so no index. */
  failures: (Failure & { index?: number })[];
  /** The number of entries and of the listing's failures. */
  total: number;
  /** While rows are still coming. */
  controller?: AbortController;
  order: Order;
}

export const useTables = create<Partial<Record<Domain, Table>>>(() => ({}));

export async function answerFiles(files: DroppedFile[]): Promise<void> {
  const { domain } = getState();
  setState({ tab: 'results', problems: [] });
  await waitUntilStarted();
  await answerAll({ files, domain, skip: 'gallery', streaming: true });
}

export function answerOpenQueries(): Promise<void> {
  const { domain } = getState();
  return answerAll({ domain, items: getState()[domain].queries });
}

/** Recomputes the table with the current gallery, method and settings. */
export function recomputeTable({ origin }: Table): Promise<void> {
  return 'files' in origin ? answerAll(origin) : answerOpenQueries();
}

async function answerAll(origin: Origin): Promise<void> {
  const config = getQueryConfig(origin.domain);
  if (config.gallery.length === 0)
    return reportProblems(['Add a gallery first: there is nothing to recognise these by']);
  await fillTable({ origin, config, rows: [], failures: [], total: 0, order: { column: 'file', descending: false } });
}

export function closeTable(domain: Domain): void {
  useTables.getState()[domain]?.controller?.abort();
  useTables.setState({ [domain]: undefined });
}

export function exportTable({ config, rows, failures }: Table, format: 'csv' | 'json'): Iterable<string> {
  const results = { method: config.method, simulated: isSimulated(config.gallery), rows, failures };
  return format === 'csv' ? [formatResultRowsCsv(results)] : formatResultRowsJson(results);
}

/** A second time, in reverse. */
export function sortBy(domain: Domain, column: Order['column']): void {
  const table = useTables.getState()[domain];
  if (!table) return;
  const order = { column, descending: column === table.order.column && !table.order.descending };
  useTables.setState({ [domain]: { ...table, order, rows: sortRows(table.rows, order) } });
}

/**
 * Answers the entries that have neither a row nor a failure yet. A new table replaces one that has rows only once it
 * has a row itself. Questions are asked at the end, and their answers add the missing rows.
 */
export async function fillTable(initial: Table): Promise<void> {
  const { origin, config } = initial;
  const { domain } = origin;
  const controller = new AbortController();
  // A table is identified by its `config`.
  const getDisplayed = (): Table | undefined => [useTables.getState()[domain]].find((each) => each?.config === config);
  let table: Table = { ...initial, controller };
  const update = (change: Partial<Table>): void => {
    const order = getDisplayed()?.order ?? table.order;
    table = { ...table, ...change, order, rows: sortRows(change.rows ?? table.rows, order) };
    const other = getDisplayed() ? undefined : useTables.getState()[domain];
    if (table.rows.length === 0 && other?.rows.length) return;
    other?.controller?.abort();
    useTables.setState({ [domain]: table });
  };
  const dataset = await runTask(
    async (job) => ('files' in origin ? openDrop(origin, job) : createItemDataset(origin.items)),
    controller,
  );
  if (!dataset) return;
  const { entries, problems, cameras } = dataset;
  reportProblems(problems);
  if (entries.length === 0) return dataset.close();
  const failures = [
    ...problems.map(({ path = '', detail }) => ({ file: path, error: detail })),
    ...table.failures.filter(({ index }) => index !== undefined),
  ];
  getDisplayed()?.controller?.abort();
  update({ failures, total: entries.length + problems.length });

  const truths = getGroundTruths(entries, config.gallery);
  const getFile = (index: number): string => entries[index].path ?? entries[index].name;
  const createRow = ({ scan, report, thumbnail }: AnsweredScan): Row => {
    const { index = 0 } = scan;
    return {
      ...createResultRow(getFile(index), report, truths[index]),
      thumbnail,
      index,
      open: createOpener(origin, scan),
    };
  };
  const questions: InputErrors['questions'] = [];
  for (const [position, range] of listRemainingRanges(table, entries.length).entries()) {
    // The engine would answer from the changed gallery.
    if (getQueryConfig(domain).gallery !== config.gallery) break;
    // Only the first batch reports progress, since it waits for the gallery to be prepared. The table counts the others.
    const batch = await runTask(
      (job) => answerBatch(dataset, range, config, position === 0 || !getDisplayed() ? job : { signal: job.signal }),
      controller,
    );
    if (!batch) break;
    questions.push(...batch.questions);
    reportProblems(batch.failed.map(({ problem }) => problem));
    const added = batch.failed.map(({ index, problem }) => ({
      index,
      file: getFile(index),
      error: formatError(problem, getFile(index)),
    }));
    update({ rows: [...table.rows, ...batch.answered.map(createRow)], failures: [...table.failures, ...added] });
  }
  void dataset.close();
  const isDisplayed = getDisplayed()?.controller === controller;
  if (isDisplayed) update({ controller: undefined });
  if (!('files' in origin) || (controller.signal.aborted && !isDisplayed)) return;
  reportInputErrors({ problems: [], questions, cameras }, async (overrides, paths) => {
    const current = isDisplayed ? getDisplayed() : table;
    if (!current) return;
    const failures = current.failures.filter(({ file }) => !paths.includes(file));
    await fillTable({ ...current, failures, origin: addOverrides(current.origin as Drop, overrides, paths) });
  });
}

/** Batches of consecutive entries that have neither a row nor a failure. */
function listRemainingRanges(
  { origin, rows, failures }: Table,
  entryCount: number,
): { start: number; count: number }[] {
  const { engine } = getState();
  const maxCount = engine.status === 'ready' && engine.software ? BATCH.software[origin.domain] : BATCH.gpu;
  const finished = new Set([...rows, ...failures].map(({ index }) => index));
  const ranges: { start: number; count: number }[] = [];
  for (let index = 0; index < entryCount; index++) {
    if (finished.has(index)) continue;
    const last = ranges.at(-1);
    if (last && last.count < maxCount && last.start + last.count === index) last.count++;
    else ranges.push({ start: index, count: 1 });
  }
  return ranges;
}

/** Names the problem's file only if that is not `file`. */
function formatError(problem: Problem, file: string): string {
  return problem.path === file ? problem.detail : formatDiagnostic(problem, () => undefined);
}

/** The table keeps no points, so a query's files are read again, with the same result, unless it is still open. */
function createOpener(origin: Origin, { id, path = '', units, calibration }: ScanItem): Row['open'] {
  const { domain } = origin;
  let openId: number | undefined = id;
  return async () => {
    const query = getState()[domain].queries.find((item) => item.id === openId);
    if (query) {
      setDomainState({ query }, domain);
      setState({ tab: 'recognise' });
    } else if ('files' in origin) {
      const overrides = { ...origin.overridesByPath?.[path], units, depthScale: calibration?.depthScale };
      await openQueries({ files: origin.files, domain, paths: [path], overridesByPath: { [path]: overrides } });
      const shown = getState()[domain].query;
      openId = shown?.path === path ? shown.id : undefined;
    }
  };
}
