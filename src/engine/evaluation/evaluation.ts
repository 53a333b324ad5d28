import { InputError } from '../../data/errors';
import { range, sum } from '../../data/lists';
import type { Domain, Label, View } from '../../data/view';
import type { Gpu } from '../../gpu/gpu';
import type { DescribeOptions } from '../../methods/method';
import { getMethod, type MethodName } from '../../methods/table';
import { Recognizer } from '../recognizer';
import { type Curves, computeCurves } from './curves';
import { assignObjectIndices, computeOutcome, computeRate, type Outcome, type Rate } from './scores';

const TOP_K = 10;
/** 2 GiB of matrices. */
const MAX_MATRIX_CELLS = 2 ** 29;

export interface EvaluationOptions<Name extends MethodName = MethodName> extends DescribeOptions<Name> {
  /** Keeps each distance matrix, and computes the curves from it. */
  detailed?: boolean;
  /** Query i is not compared with view i, of which it is a copy. Always true if there are no queries. */
  leaveOneOut?: boolean;
  /** A recognizer of the same gallery, whose indexes are reused. */
  recognizer?: Recognizer;
}

/** For places, `object` is the recognition rate. */
export interface EvaluationRow<Name extends string = string> {
  method: Name;
  category: Rate;
  object: Rate;
  /** How often the correct object or place is among the first 1, 2, … 10, in percent. */
  topK: number[];
  /** The time to describe the views that lacked descriptions, and to match. */
  seconds: number;
  outcomes: Outcome[];
  /** The matrix has a row for each query and a column for each gallery view. */
  details: { matrix: Float32Array; curves: Curves } | null;
}

export interface NamedLabel extends Label {
  name: string;
}

export interface Evaluation<Name extends string = string> {
  domain: Domain;
  queries: NamedLabel[];
  gallery: NamedLabel[];
  leaveOneOut: boolean;
  usedColor: boolean;
  rows: EvaluationRow<Name>[];
}

/** Scores the rankings of `options.methods`. With no queries, each gallery view is matched against all the others. */
export async function evaluateMethods<Name extends MethodName>(
  gpu: Gpu,
  gallery: readonly View[],
  givenQueries: readonly View[],
  options: EvaluationOptions<Name>,
): Promise<Evaluation<Name>> {
  const { methods, detailed, recognizer = new Recognizer(gpu, gallery) } = options;
  const leaveOneOut = options.leaveOneOut || givenQueries.length === 0;
  const queries = givenQueries.length > 0 ? givenQueries : gallery;
  const cellCount = queries.length * gallery.length;
  if (gallery.length < (leaveOneOut ? 2 : 1))
    throw new InputError('An evaluation needs a query and a gallery view to compare');
  if (detailed && methods.length * cellCount > MAX_MATRIX_CELLS)
    throw new InputError('The distance matrices would take over 2 GiB: choose fewer methods or views');

  const { queryObjects, viewObjects } = assignObjectIndices(queries, gallery);
  const viewsByObject = Map.groupBy(viewObjects, (object) => object);
  const relevantCounts = queryObjects.map((object) => (viewsByObject.get(object)?.length ?? 0) - Number(leaveOneOut));
  const results = methods.map(() => ({
    outcomes: [] as Outcome[],
    matrix: detailed ? new Float32Array(cellCount) : null,
    seconds: 0,
  }));
  const getResult = (method: string): (typeof results)[number] => results[methods.indexOf(method as Name)];
  let usedColor = true;
  try {
    for (const group of Map.groupBy(methods, getMethod).values()) {
      const start = performance.now();
      const index = await recognizer.getIndex(group[0]);
      const summary = await index.evaluate(
        queries,
        { ...options, methods: group, leaveOneOut },
        (method, q, row, isKnown) => {
          if (leaveOneOut) row[q] = Number.POSITIVE_INFINITY;
          const outcome = computeOutcome(row, queryObjects[q], viewObjects);
          const isRefused = isKnown === false && relevantCounts[q] === 0 && outcome.nearest >= 0;
          getResult(method).outcomes[q] = isRefused ? { ...outcome, objectsAhead: 0, isRefused } : outcome;
          getResult(method).matrix?.set(row, q * gallery.length);
        },
      );
      for (const method of group)
        getResult(method).seconds = summary.seconds?.get(method) ?? (performance.now() - start) / 1000;
      usedColor &&= summary.usedColor;
    }
  } finally {
    if (!options.recognizer) recognizer.release();
  }

  const rows = results.map(({ outcomes, matrix, seconds }, m) => {
    const computeRateWhere = (isCorrect: (outcome: Outcome, query: number) => boolean): Rate =>
      computeRate(outcomes.filter(isCorrect).length, outcomes.length);
    return {
      method: methods[m],
      category: computeRateWhere(
        ({ nearest, isRefused }, query) => isRefused || gallery[nearest]?.category === queries[query].category,
      ),
      object: computeRateWhere(({ objectsAhead }) => objectsAhead === 0),
      topK: range(TOP_K).map((k) => computeRateWhere(({ objectsAhead }) => objectsAhead <= k).percent),
      seconds,
      outcomes,
      details: matrix && { matrix, curves: computeCurves(matrix, queryObjects, viewObjects, sum(relevantCounts)) },
    };
  });
  const { domain } = getMethod(methods[0]);
  return { domain, queries: queries.map(getLabel), gallery: gallery.map(getLabel), leaveOneOut, usedColor, rows };
}

function getLabel({ name, object, category }: View): NamedLabel {
  return { name, object, category };
}
