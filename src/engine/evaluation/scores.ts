import { getLabelKey, type Label } from '../../data/view';

/** The result of one query. Gallery indices are −1 where there is no such view. */
export interface Outcome {
  nearest: number;
  /** The nearest view of the query's own object. */
  nearestCorrect: number;
  /** How many other objects came before the correct one; infinite if the gallery lacks it. */
  objectsAhead: number;
  /** The gallery lacks the query's object, and the verdict is Unknown. That is correct, so `objectsAhead` is 0. */
  isRefused?: true;
}

/** A percentage with its 95% interval. */
export interface Rate {
  percent: number;
  low: number;
  high: number;
}

export interface ConfusionCell {
  actual: string;
  /** Null for a query without descriptors. */
  predicted: string | null;
  queries: number[];
}

export const UNKNOWN_LABEL = '(unknown)';

export type Level = 'object' | 'category';

/** Gives each object one index, which is the same in `queries` and `gallery`. */
export function assignObjectIndices(
  queries: readonly Label[],
  gallery: readonly Label[],
): { queryObjects: number[]; viewObjects: number[] } {
  const indices = new Map<string, number>();
  const getIndex = (label: Label): number => {
    const number = indices.get(getLabelKey(label)) ?? indices.size;
    indices.set(getLabelKey(label), number);
    return number;
  };
  return { viewObjects: gallery.map(getIndex), queryObjects: queries.map(getIndex) };
}

/** Scores one query's distances to the gallery. Ties go to the lower index. */
export function computeOutcome(row: ArrayLike<number>, object: number, viewObjects: number[]): Outcome {
  let nearest = -1;
  let nearestCorrect = -1;
  const isNearer = (view: number, other: number): boolean =>
    row[view] < (other < 0 ? Number.POSITIVE_INFINITY : row[other]);
  for (let view = 0; view < row.length; view++) {
    if (isNearer(view, nearest)) nearest = view;
    if (viewObjects[view] === object && isNearer(view, nearestCorrect)) nearestCorrect = view;
  }
  if (nearestCorrect < 0) return { nearest, nearestCorrect, objectsAhead: Number.POSITIVE_INFINITY };
  const ahead = new Set<number>();
  for (let view = 0; view < row.length; view++) {
    if (view < nearestCorrect ? row[view] <= row[nearestCorrect] : row[view] < row[nearestCorrect])
      ahead.add(viewObjects[view]);
  }
  return { nearest, nearestCorrect, objectsAhead: ahead.size };
}

/** With Wilson's interval, which stays within 0 to 100 for few trials and near the ends. */
export function computeRate(successes: number, trials: number): Rate {
  const z2 = 1.959964 ** 2;
  const centre = (successes + z2 / 2) / (trials + z2);
  const spread = Math.sqrt(z2 * ((successes * (trials - successes)) / trials + z2 / 4)) / (trials + z2);
  return {
    percent: (100 * successes) / trials,
    low: Math.max(0, 100 * (centre - spread)),
    high: Math.min(100, 100 * (centre + spread)),
  };
}

/** The non-empty cells of the confusion matrix. */
export function computeConfusion(
  outcomes: Outcome[],
  queries: readonly Label[],
  gallery: readonly Label[],
  level: Level,
): ConfusionCell[] {
  const formatLabel = createLabelFormatter([...queries, ...gallery], level);
  const cells = new Map<string, ConfusionCell>();
  for (const [query, { nearest, isRefused }] of outcomes.entries()) {
    const [actual, predicted] = isRefused
      ? [UNKNOWN_LABEL, UNKNOWN_LABEL]
      : [formatLabel(queries[query]), nearest < 0 ? null : formatLabel(gallery[nearest])];
    const key = JSON.stringify([actual, predicted]);
    const cell = cells.get(key) ?? { actual, predicted, queries: [] };
    cell.queries.push(query);
    cells.set(key, cell);
  }
  return [...cells.values()];
}

/** Puts the category before an object's name if names alone would not tell the objects apart. */
function createLabelFormatter(labels: Label[], level: Level): (label: Label) => string {
  const unique = new Set(labels.map((label) => label.object)).size === new Set(labels.map(getLabelKey)).size;
  return (label) => (level === 'category' || unique ? label[level] : `${label.category}/${label.object}`);
}
