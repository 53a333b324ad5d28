import type { Match, Recognition, Verdict } from '../../data/answer';
import { hasColor } from '../../data/view';
import type { Scope } from '../../gpu/scope';
import { MODELS } from '../../verification/weights';
import { createAlignment, locateObject, sweepObjects } from './alignment';
import { type GalleryIndex, withTemplates } from './gallery-index';
import { findHypotheses, type Hypothesis, type SearchTask } from './hypotheses';
import type { Model } from './model';
import { choosePose } from './pose-confidence';
import type { RankedQuery } from './rank-captures';
import type { Candidate } from './ranker';
import { computeGalleryPenalty, computeVerdict, createUnmatchedVerdict, qualifyVerdict } from './verdict';

/** The objects that are verified: at most so many, within this cost of the best, each by its best views. */
const SHORTLIST = { objectCount: 5, costMargin: 0.7, viewCount: 3 };
/** A pose that covers less of an unknown query is unreliable. */
export const MIN_OVERLAP = 0.25;
/** Log odds for each unit of the ranker's cost. */
const ODDS_PER_COST = MODELS.cutOut.color.weights.patches ?? 1;

export function createSearchTask({ scan, candidates }: RankedQuery): SearchTask {
  const shortlist = candidates
    .slice(0, SHORTLIST.objectCount)
    .filter(({ cost }) => cost <= candidates[0].cost + SHORTLIST.costMargin);
  return {
    scan,
    kind: 'cutOut',
    views: shortlist.flatMap(({ views }) => views.slice(0, SHORTLIST.viewCount)),
    getNoveltyScore: (view) => shortlist.find(({ views }) => views.includes(view))?.noveltyScore,
  };
}

/**
 * Orders the candidates by their hypotheses, and gives them costs on the ranker's scale. Those without a hypothesis follow
 * in the ranker's order.
 */
export function rerankCandidates(candidates: Candidate[], hypotheses: Hypothesis[]): Candidate[] {
  const verified = candidates
    .flatMap((candidate) => {
      const best = hypotheses.find(({ view }) => candidate.views.includes(view));
      if (!best) return [];
      const views = [best.view, ...candidate.views.filter((view) => view !== best.view)];
      return { ...candidate, views, cost: -best.logOdds / ODDS_PER_COST - 1 };
    })
    .sort((a, b) => a.cost - b.cost);
  const others = candidates.filter(({ model }) => verified.every((candidate) => candidate.model !== model));
  const shift =
    verified.length > 0 ? Math.max(0, verified[verified.length - 1].cost - (others[0]?.cost ?? 0) + 0.01) : 0;
  return [...verified, ...others.map((candidate) => ({ ...candidate, cost: candidate.cost + shift }))];
}

/** Decides on the best of a query's `hypotheses`, in a gallery of `objectCount` objects. */
export function decideVerdict(
  query: RankedQuery,
  hypotheses: Hypothesis[],
  objectCount: number,
  usedColor = true,
): Verdict {
  const [first] = hypotheses;
  const verdict = first
    ? computeVerdict(first, first.logOdds - computeGalleryPenalty(objectCount, 'cutOut'), hypotheses)
    : createUnmatchedVerdict(query.candidates[0]?.views[0].object);
  return qualifyVerdict(verdict, query, usedColor);
}

/** Verifies each query's best candidates, and decides whether the best of them is known. */
export async function verifyQueries(scope: Scope, index: GalleryIndex, queries: RankedQuery[]): Promise<Recognition[]> {
  const getModel = ({ view }: Hypothesis): Model => index.models.get(view) as Model;
  const search = async (task: SearchTask): Promise<Record<'hypotheses' | 'swept', Hypothesis[]>> => {
    const { hypotheses } = await findHypotheses(scope, task);
    const things = hypotheses.slice(0, 1).map((best) => ({ overlapping: hypotheses, model: getModel(best) }));
    const [swept = []] = await sweepObjects(scope, things);
    return { hypotheses, swept };
  };
  const tasks = queries.map(createSearchTask);
  const results = await withTemplates(
    scope,
    index,
    tasks.flatMap(({ views }) => views),
    () => Promise.all(tasks.map(search)),
  );
  await index.frames.register(
    scope,
    results.flatMap(({ hypotheses }) => hypotheses.slice(0, 1).map(getModel)),
  );
  return queries.map((query, q) => {
    const { hypotheses, swept } = results[q];
    const ranked = rerankCandidates(query.candidates, hypotheses);
    const matches = ranked.map(({ views, cost }): Match => ({ view: views[0], distance: Math.exp(cost) }));
    if (matches.length === 0) return { matches, verdict: null, usedColor: hasColor(query.scan) };
    const usedColor = hasColor(query.scan) && hasColor(matches[0].view);
    const verdict = decideVerdict(query, hypotheses, index.ranker.models.length, usedColor);
    const best = hypotheses[0] && choosePose(swept);
    if (best && (verdict.known || best.covered >= MIN_OVERLAP)) {
      const object = locateObject(best, swept, getModel(best), index.frames);
      matches[0] = { ...matches[0], view: best.view, alignment: { ...createAlignment(best, best.covered), object } };
    }
    return { matches, verdict, usedColor };
  });
}
