import type { Verdict } from '../../data/answer';
import { type Capture, getLabelKey, type View } from '../../data/view';
import type { SurfOrientation } from '../../features/landmarks/landmarks';
import type { RunContext } from './cache';
import { type GeometricVerification, isConclusive, verifyGeometry } from './geometric-verification';
import { findLookalike } from './map-views';
import { computeUncertainty, computeVerdict, scoreCandidate } from './scores';

/**
 * The ranks by appearance that are verified, step by step, until one view is conclusive. The steps of a round share one
 * wait, so the last may be computed and not used.
 */
const ROUNDS: { orientation: SurfOrientation; start: number; end: number }[][] = [
  [{ orientation: 'upright', start: 0, end: 2 }],
  [
    { orientation: 'upright', start: 2, end: 8 },
    { orientation: 'turned', start: 0, end: 4 },
  ],
];
const MAX_RANK = 8;

export interface Query {
  capture: Capture;
  /** x, y, z of each upright landmark. */
  positions: Float32Array;
  /** The score of each view, or −Infinity. */
  appearance: Float32Array;
}

export interface SearchResult {
  /** From 0 to 1 for each view, and Infinity for a view that cannot be compared. */
  distances: Float64Array;
  /** For the views that were verified. */
  verifications: Map<View, GeometricVerification>;
  verdict: Verdict | null;
}

/** Verifies the views that score best. */
export async function searchGallery(
  context: RunContext,
  gallery: readonly View[],
  queries: readonly Query[],
): Promise<SearchResult[]> {
  const searches = queries.map(({ capture, appearance }) => {
    const ranking = findHighest(appearance, MAX_RANK);
    // In a map, the first round also verifies a frame from elsewhere that looks alike, which may show a repeated structure.
    const lookalike = findLookalike(gallery, appearance, ranking.slice(0, ROUNDS[0][0].end));
    return { capture, ranking, lookalike, verifications: new Map<View, GeometricVerification>() };
  });
  const isOpen = ({ verifications }: (typeof searches)[number]): boolean => !verifications.values().some(isConclusive);
  for (const round of ROUNDS) {
    const steps = searches.filter(isOpen).flatMap((search) =>
      round.map(({ orientation, start, end }) => {
        const indices = [...search.ranking.slice(start, end), ...(round === ROUNDS[0] ? search.lookalike : [])];
        return { search, pairs: indices.map((v) => ({ query: search.capture, view: gallery[v], orientation })) };
      }),
    );
    const results = await verifyGeometry(
      context,
      steps.flatMap(({ pairs }) => pairs),
    );
    for (const { search, pairs } of steps) {
      const stepResults = results.splice(0, pairs.length);
      for (const [i, { view }] of isOpen(search) ? pairs.entries() : []) {
        if (stepResults[i].support > (search.verifications.get(view)?.support ?? -1))
          search.verifications.set(view, stepResults[i]);
      }
    }
  }
  return searches.map(({ verifications }, q) => scoreViews(gallery, queries[q], verifications));
}

function scoreViews(
  gallery: readonly View[],
  { appearance, positions }: Query,
  verifications: SearchResult['verifications'],
): SearchResult {
  const scores = appearance.slice();
  for (const [view, { support }] of verifications) {
    const v = gallery.indexOf(view);
    scores[v] = scoreCandidate(appearance[v], support);
  }
  const [best] = findHighest(scores, 1);
  const distances = new Float64Array(scores.length).fill(Infinity);
  if (best === undefined) return { distances, verifications, verdict: null };
  const bestLabel = getLabelKey(gallery[best]);
  let runnerUp = 0;
  for (let v = 0; v < scores.length; v++)
    if (appearance[v] > runnerUp && getLabelKey(gallery[v]) !== bestLabel) runnerUp = appearance[v];
  for (let v = 0; v < scores.length; v++)
    if (scores[v] > -Infinity) distances[v] = computeUncertainty(scores[v], runnerUp);
  const support = verifications.get(gallery[best])?.support ?? 0;
  const input = { uncertainty: distances[best], appearance: appearance[best], runnerUp, support };
  return { distances, verifications, verdict: computeVerdict(input, positions) };
}

/** The indices of the `count` highest finite scores, highest first. Ties go to the lower index. */
function findHighest(scores: Float32Array, count: number): number[] {
  const highest: number[] = [];
  for (let index = 0; index < scores.length; index++) {
    if (!(scores[index] > (highest.length < count ? -Infinity : scores[highest[count - 1]]))) continue;
    highest.splice(highest.findLastIndex((other) => scores[other] >= scores[index]) + 1, 0, index);
    highest.length = Math.min(highest.length, count);
  }
  return highest;
}
