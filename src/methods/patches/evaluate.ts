import type { Job } from '../../data/job';
import { getLabelKey, hasColor, type View } from '../../data/view';
import { uploadAppearances } from '../../features/patches';
import type { Gpu } from '../../gpu/gpu';
import type { Scope } from '../../gpu/scope';
import { ensurePatches, getAppearance, packQueries } from './describe';
import { findHypotheses } from './hypotheses';
import { rankCaptures } from './rank-captures';
import { type Candidate, PatchRanker, type Weights } from './ranker';
import { createSearchTask, decideVerdict, rerankCandidates } from './recognize';
import { ensureTemplates } from './templates';

/** The method ranks objects. Their views follow each other by this step, in the order of their votes. */
const VIEW_STEP = 1e-5;

export interface PatchEvaluationOptions extends Job {
  /** Query i is view i, and is not compared with it. */
  leaveOneOut: boolean;
  /** Ranks by these weights alone, and verifies nothing. */
  weights?: Weights;
}

/** Calls `visit` with each query's distances to the gallery's views, and with its verdict if it was verified. */
export async function forEachPatchRow(
  gpu: Gpu,
  gallery: readonly View[],
  queries: readonly View[],
  options: PatchEvaluationOptions,
  visit: (query: number, distances: Float32Array, isKnown?: boolean) => void,
): Promise<void> {
  const { leaveOneOut, weights } = options;
  await ensurePatches(gpu, gallery, options);
  const ranker = new PatchRanker(gpu, gallery, weights);
  const columns = new Map(gallery.map((view, column) => [view, column]));
  const rows = new Map(queries.map((query, row) => [query, row]));
  const verdicts = new Map<View, boolean>();

  /** Ranks the query's object, modelled from its other views. */
  const rankTrueObject = async (scope: Scope, query: View): Promise<Candidate[]> => {
    const others = gallery.filter((view, v) => v !== rows.get(query) && getLabelKey(view) === getLabelKey(query));
    const objectRanker = new PatchRanker(gpu, others, weights);
    const ranking = objectRanker.rank(scope, uploadAppearances(scope, [getAppearance(query)]), {
      useColor: hasColor(query),
    });
    return (await ranking.finally(() => objectRanker.release()))[0].candidates;
  };

  const rankBatch = async (scope: Scope, batch: View[]): Promise<Candidate[][]> => {
    const excludedLabels = leaveOneOut ? batch.map(getLabelKey) : undefined;
    const ranked = await rankCaptures(scope, batch, ranker, { useColor: hasColor(batch[0]), excludedLabels });
    for (const [q, { candidates }] of leaveOneOut ? ranked.entries() : []) {
      candidates.push(...(await rankTrueObject(scope, batch[q])));
      candidates.sort((a, b) => a.cost - b.cost);
    }
    if (weights) return ranked.map(({ candidates }) => candidates);
    const tasks = ranked.map(createSearchTask);
    await ensureTemplates(
      scope,
      tasks.flatMap(({ views }) => views),
    );
    const results = await Promise.all(tasks.map((task) => findHypotheses(scope, task)));
    for (const [q, { hypotheses }] of results.entries())
      verdicts.set(batch[q], decideVerdict(ranked[q], hypotheses, ranker.models.length).known);
    return ranked.map(({ candidates }, q) => rerankCandidates(candidates, results[q].hypotheses));
  };

  try {
    let done = 0;
    for (const batch of packQueries(queries)) {
      options.onProgress?.({ stage: 'Matching', done, total: queries.length });
      for (const [q, candidates] of (await gpu.run((scope) => rankBatch(scope, batch), options.signal)).entries()) {
        const row = new Float32Array(gallery.length).fill(Number.POSITIVE_INFINITY);
        for (const { views, cost } of candidates) {
          for (const [rank, view] of views.entries())
            row[columns.get(view) as number] = Math.exp(cost + VIEW_STEP * rank);
        }
        visit(rows.get(batch[q]) as number, row, verdicts.get(batch[q]));
      }
      done += batch.length;
    }
  } finally {
    ranker.release();
  }
}
