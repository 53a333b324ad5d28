import { packByCount } from '../data/lists';
import { getLabelKey, type Label } from '../data/view';
import { foldCase } from '../formats/datasets/names';
import type { ObjectReport, PlaceReport, SceneReport } from './answers';
import { formatCsv } from './tables';

// Many queries' answers, a row for each.

const ROWS_IN_PART = 1000;

/** What a query should be answered with: one of the gallery's labels, or else Unknown. */
export interface GroundTruth extends Label {
  inGallery: boolean;
}

export interface ResultRow {
  /** Its path, or its name where it has no file. */
  file: string;
  /** Null for Unknown. Of a scene, all the known objects in it. */
  answer: string | null;
  confidence: number | null;
  /** To the nearest object or place, which is the answer unless that is Unknown. */
  distance: number | null;
  /** The nearest that is not the answer. */
  runnerUp: string | null;
  label: string | null;
  /** Null without a label. */
  right: boolean | null;
  report: ObjectReport | PlaceReport | SceneReport;
}

/** A file that got no answer. */
export interface Failure {
  file: string;
  error: string;
}

export interface ResultSet {
  method: string;
  /** The answers come from the demo's gallery. */
  simulated: boolean;
  rows: ResultRow[];
  failures: Failure[];
}

/**
 * Every file has its directory as a label, intended or not. So labels count only if some query's is in the
 * gallery, and a file's own name counts only if it is.
 */
export function getGroundTruths(queries: (Label & { name: string })[], gallery: Label[]): (GroundTruth | null)[] {
  const labels = [...Map.groupBy(gallery, getLabelKey).values()].map(([{ object, category }]) => ({
    object,
    category,
  }));
  const byName = Map.groupBy(labels, ({ object }) => foldCase(object));
  const found = queries.map(({ object, category }) => {
    // A place is named with its parent directory where its name is not unique.
    const homonyms = byName.get(foldCase(`${category}/${object}`)) ?? byName.get(foldCase(object)) ?? [];
    const exact = homonyms.filter((label) => label.object === object);
    const inCategory = (label: Label): boolean => foldCase(label.category) === foldCase(category);
    return [homonyms, homonyms.filter(inCategory), exact.filter(inCategory), exact].find(
      ({ length }) => length === 1,
    )?.[0];
  });
  const labelled = found.some(Boolean);
  return queries.map(({ name, object, category }, q) => {
    if (found[q]) return { ...found[q], inGallery: true };
    return labelled && object !== name && !byName.has(foldCase(object)) ? { object, category, inGallery: false } : null;
  });
}

export function createResultRow(file: string, report: ResultRow['report'], truth: GroundTruth | null): ResultRow {
  if ('objects' in report) {
    const answer = report.objects.flatMap(({ object }) => object ?? []).join(', ') || null;
    return { file, answer, confidence: null, distance: null, runnerUp: null, label: null, right: null, report };
  }
  const ranked = report.matches.map((match) =>
    'place' in match ? { object: match.place, category: match.place } : match,
  );
  const [best, runnerUp] = report.known === false ? [undefined, ranked[0]] : ranked;
  return {
    file,
    answer: best?.object ?? null,
    confidence: report.confidence,
    distance: report.matches[0]?.distance ?? null,
    runnerUp: runnerUp?.object ?? null,
    label: truth?.object ?? null,
    right: truth && (best ? truth.inGallery && getLabelKey(best) === getLabelKey(truth) : !truth.inGallery),
    report,
  };
}

/** The failed files follow the rows, with nothing but their errors. */
export function formatResultRowsCsv({ rows, failures, simulated }: ResultSet): string {
  const createRecord = ({
    file,
    answer,
    confidence,
    distance,
    runnerUp,
    label,
    right,
    error,
  }: Partial<ResultRow & Failure>) => {
    const known = error ? null : answer !== null;
    return { file, answer, known, confidence, distance, runner_up: runnerUp, label, right, error, simulated };
  };
  return formatCsv([...rows, ...failures].map(createRecord));
}

/** A query to a line. It comes in parts, so that a page need not stall on many rows. */
export function* formatResultRowsJson({ method, simulated, rows, failures }: ResultSet): Generator<string> {
  yield `{"method":${JSON.stringify(method)},"simulated":${simulated},"results":[`;
  for (const [p, part] of packByCount(rows, ROWS_IN_PART).entries()) {
    const lines = part.map(({ file, answer, label, right, report }) =>
      JSON.stringify({ file, answer, label, right, ...report }),
    );
    yield `${p > 0 ? ',' : ''}\n${lines.join(',\n')}`;
  }
  yield `\n],"failures":${JSON.stringify(failures.map(({ file, error }) => ({ file, error })))}}\n`;
}
