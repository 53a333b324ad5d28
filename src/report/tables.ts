import Papa from 'papaparse';
import type { Problem } from '../data/errors';
import { getLabelKey } from '../data/view';
import type { Evaluation, EvaluationRow, NamedLabel } from '../engine/evaluation/evaluation';
import { computeConfusion, type Level, type Rate, UNKNOWN_LABEL } from '../engine/evaluation/scores';
import type { ParameterSweep } from '../engine/evaluation/sweeps';

export const NO_MATCH = '(no match)';

export function describeSetup({ domain, queries, gallery, leaveOneOut, usedColor }: Evaluation): string {
  const labelCount = new Set(gallery.map(getLabelKey)).size;
  const views = `${gallery.length} views of ${labelCount} ${labelCount === 1 ? domain.slice(0, -1) : domain}`;
  const split = leaveOneOut ? `${views}, each against all the others` : `${queries.length} queries against ${views}`;
  return usedColor ? split : `${split}, by shape alone since some have no colour`;
}

/** The percentage and its 95% interval. */
export function formatRate({ percent, low, high }: Rate): [percent: string, interval: string] {
  return [percent.toFixed(1), `${low.toFixed(0)}–${high.toFixed(0)}`];
}

export function formatResultsCsv({ domain, rows }: Evaluation): string {
  const createColumns = (name: string, { percent, low, high }: Rate): object => ({
    [name]: percent,
    [`${name}_low`]: low,
    [`${name}_high`]: high,
  });
  return formatCsv(
    rows.map(({ method, category, object, topK, seconds }) => ({
      method,
      ...(domain === 'objects'
        ? { ...createColumns('category', category), ...createColumns('object', object) }
        : createColumns('rate', object)),
      seconds,
      ...Object.fromEntries(topK.map((percent, k) => [`top_${k + 1}`, percent])),
    })),
  );
}

export function formatSweepCsv({ parameter, points }: ParameterSweep): string {
  return formatCsv(points.map(({ method, value, rate }) => ({ method, [parameter]: value, rate })));
}

export function formatCurvesCsv({ rows }: Evaluation): string {
  return formatCsv(
    rows.flatMap(({ method, details }) =>
      Object.entries(details?.curves ?? {}).flatMap(([sweep, points]) =>
        points.map(({ recall, oneMinusPrecision }) => ({
          method,
          sweep,
          recall,
          one_minus_precision: oneMinusPrecision,
        })),
      ),
    ),
  );
}

/** Lists the view of each row or column of a distance matrix. */
export function formatViewsCsv(views: NamedLabel[]): string {
  return formatCsv(views.map(({ name, category, object }, index) => ({ index, view: name, category, object })));
}

export function formatConfusionCsv(
  { queries, gallery }: Evaluation,
  { outcomes }: EvaluationRow,
  level: Level,
): string {
  const cells = computeConfusion(outcomes, queries, gallery, level);
  return formatCsv(
    cells.map(({ actual, predicted, queries }) => ({
      actual,
      predicted: predicted ?? NO_MATCH,
      queries: queries.length,
    })),
  );
}

export function formatMatchesCsv({ queries, gallery }: Evaluation, { outcomes }: EvaluationRow): string {
  return formatCsv(
    outcomes.map(({ nearest, nearestCorrect, objectsAhead, isRefused }, q) => ({
      query: queries[q].name,
      object: queries[q].object,
      matched_view: gallery[nearest]?.name,
      matched_object: isRefused ? UNKNOWN_LABEL : (gallery[nearest]?.object ?? NO_MATCH),
      best_right_view: gallery[nearestCorrect]?.name,
      rank_of_right_object: nearestCorrect < 0 ? undefined : objectsAhead + 1,
    })),
  );
}

export function formatProblemsCsv(problems: Problem[]): string {
  return formatCsv(problems.map(({ path, detail }) => ({ file: path, error: detail })));
}

/** A label such as `=A1` must not turn into a formula in a spreadsheet. */
export function formatCsv(rows: object[]): string {
  return `${Papa.unparse(rows, { escapeFormulae: /^\s*[-=+@]/, newline: '\n' })}\n`;
}
