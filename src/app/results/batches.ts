import type { Dataset } from '../../client';
import { createProblem, InputError, type InputErrors, type Problem } from '../../data/errors';
import type { Job } from '../../data/job';
import type { ResultRow } from '../../report/results';
import { engine, getGallery, releaseScans } from '../store/engine';
import type { QueryConfig } from '../store/query-config';
import { rankScans } from '../store/ranking';
import type { ScanItem } from '../store/state';
import { encodeThumbnail } from '../store/thumbnails';

const KEPT_MATCH_COUNT = 5;

/** All that is kept of a query. */
export interface AnsweredScan {
  scan: ScanItem;
  report: ResultRow['report'];
  thumbnail: Blob;
}

export interface Batch extends Pick<InputErrors, 'questions'> {
  answered: AnsweredScan[];
  /** By the index of the entry. */
  failed: { index: number; problem: Problem }[];
}

/** With `keepsScans`, its scans are displayed elsewhere, and must not be released. */
type QueryDataset = Dataset & { keepsScans?: boolean };

/** Queries that are open already, as a data set. */
export function createItemDataset(items: ScanItem[]): QueryDataset {
  const scans = items.map((item, index) => ({ ...item, index }));
  return {
    entries: items.map(({ name, object, category }) => ({ name, object, category })),
    problems: [],
    cameras: [],
    keepsScans: true,
    read: async ({ start = 0, count = 0 } = {}) => ({
      scans: scans.slice(start, start + count),
      problems: [],
      questions: [],
    }),
    close: async () => undefined,
  };
}

/** Answers `count` entries from `start`. Each has an answer or a problem. */
export async function answerBatch(
  dataset: QueryDataset,
  { start, count }: { start: number; count: number },
  config: QueryConfig,
  job: Job,
): Promise<Batch> {
  const { scans, questions, ...read } = await dataset.read({ ...job, start, count });
  const { answered, ...ranked } = await answerScans(scans, config, job).finally(
    () => dataset.keepsScans || releaseScans(scans),
  );
  const problems = [...read.problems, ...ranked.problems];
  const failed: Batch['failed'] = [];
  for (const [offset, { name, path = name }] of dataset.entries.slice(start, start + count).entries()) {
    const index = start + offset;
    if (answered.some(({ scan }) => scan.index === index)) continue;
    const problem = count === 1 ? problems[0] : problems.find((each) => each.path === path);
    // A problem may name a depth image or a camera file. The entry by itself tells which is its own.
    if (problem || count === 1)
      failed.push({ index, problem: problem ?? createProblem(path, 'could not be answered') });
    else {
      const single = await answerBatch(dataset, { start: index, count: 1 }, config, job);
      answered.push(...single.answered);
      failed.push(...single.failed);
    }
  }
  return { answered, failed, questions };
}

/** Detects in the scenes, and ranks the other scans in one batch. */
async function answerScans(
  scans: ScanItem[],
  { gallery, ...options }: QueryConfig,
  job: Job,
): Promise<{ answered: AnsweredScan[]; problems: Problem[] }> {
  const source = await getGallery(gallery);
  const { scenes = [], singles = [] } = Object.groupBy(scans, ({ scene }) => (scene ? 'scenes' : 'singles'));
  const problems: Problem[] = [];
  const onProblem = (problem: Problem): void => void problems.push(problem);
  const detect = ({ id, name, path = name }: ScanItem) =>
    source.detect({ id }, job).catch((error) => {
      if (!(error instanceof InputError)) throw error;
      return onProblem({ ...error.diagnostic, path });
    });
  const reports = [
    ...(await Array.fromAsync(scenes, detect)),
    ...(await rankScans(source, singles, { ...options, ...job, top: KEPT_MATCH_COUNT, onProblem })),
  ];
  const answered = await Array.fromAsync([...scenes, ...singles], async (scan, index) => {
    const report = reports[index];
    return report
      ? { scan, report, thumbnail: await encodeThumbnail(await engine.drawThumbnail({ id: scan.id })) }
      : [];
  });
  return { answered: answered.flat(), problems };
}
