import type { Match, Recognition, Verdict } from '../../data/answer';
import type { LearnedData } from '../../data/gallery';
import type { Job } from '../../data/job';
import { packByCount } from '../../data/lists';
import type { Capture, View } from '../../data/view';
import { trimViews } from '../../data/view-loader';
import { computeColorHistograms } from '../../features/landmarks/color-histogram';
import { describeDenseColors } from '../../features/landmarks/dense-colors';
import { detectLandmarks, readLandmarkPositions } from '../../features/landmarks/landmarks';
import { loadImages } from '../../geometry/images';
import type { Gpu, Resident } from '../../gpu/gpu';
import type { Scope } from '../../gpu/scope';
import { compareGlobalDescriptors, type GlobalSimilarity } from '../../matching/global-descriptors';
import { computeSignatures } from '../../matching/signatures';
import { hasDescription } from '../codec';
import { rankViews, visitInBatches } from '../distances';
import type { Explanation } from '../explanation';
import { getFrame } from '../frames';
import type { DistanceVisitor, MethodIndex, RankOptions } from '../method';
import { alignMatches } from './alignment';
import { AppearanceIndex } from './appearance';
import { FeatureCache, type RunContext } from './cache';
import { COLOR_CODEC, getLandmarks, hasLandmarks } from './describe';
import type { PoseDecision } from './pose-verdict';
import { computeMapDistance, scoreAppearance } from './scores';
import { type Query, type SearchResult, searchGallery } from './search';

const BATCH_SIZE = 32;

/**
 * Ranks views by appearance, then by the geometry of the best few. One new frame takes three waits: appearance,
 * verification and alignment. It takes a fourth if neither of the two best views is conclusive.
 */
export class LandmarkMatcher implements MethodIndex<'landmarks'> {
  private appearanceIndex: AppearanceIndex | undefined;
  private readonly cache: Resident<FeatureCache>;

  constructor(
    private readonly gpu: Gpu,
    private readonly gallery: readonly View[],
    private readonly learned: LearnedData,
  ) {
    this.cache = gpu.createResident((scope) => new FeatureCache(scope, gallery.length));
  }

  rank(queries: readonly Capture[], options: RankOptions): Promise<Recognition[]> {
    return this.mapBatches(queries, options, false, async (context, batch) =>
      Array.fromAsync(await searchGallery(context, this.gallery, batch), async (result, q) => {
        const matches = rankViews(this.gallery, result.distances, options.limit);
        const decisions = await alignMatches(context, this.gallery, batch[q], matches, result.verifications);
        return createRecognition(matches, result.verdict, decisions);
      }),
    );
  }

  evaluate: MethodIndex<'landmarks'>['evaluate'] = async (queries, options, visit) => {
    for (const [q, { distances, verdict }] of (await this.search(queries, options, options.leaveOneOut)).entries())
      visit('landmarks', q, distances, verdict?.known);
    return { usedColor: true };
  };

  /** With `leaveOneOut`, query i is not compared with view i. */
  search(queries: readonly Capture[], job: Job, leaveOneOut = false): Promise<SearchResult[]> {
    return this.mapBatches(queries, job, leaveOneOut, (context, batch) => searchGallery(context, this.gallery, batch));
  }

  /** The method's own distances are near 0 for any confident match, so the map compares appearance alone. */
  async computeViewDistances(captures: readonly Capture[], job: Job, visit: DistanceVisitor): Promise<void> {
    const index = await this.getAppearanceIndex(job);
    await index.ensureDescribed(captures, job);
    await visitInBatches(this.gallery, captures, hasLandmarks, visit, async (batch) => {
      const similarities = await this.gpu.run((scope) => index.compare(scope, batch), job.signal);
      return similarities.map((similarity) => scoreAppearance(similarity).map(computeMapDistance));
    });
  }

  async explain(query: Capture, matches: Match[], job: Job): Promise<Explanation> {
    const { explainLandmarks } = await import('./explain');
    return this.run((context) => explainLandmarks(context, query, matches), job);
  }

  release(): void {
    this.appearanceIndex?.release();
    this.cache.free();
  }

  private async getAppearanceIndex(job: Job): Promise<AppearanceIndex> {
    this.appearanceIndex ??= await AppearanceIndex.create(this.gpu, this.gallery, this.learned, job);
    return this.appearanceIndex;
  }

  private async run<T>(work: (context: RunContext) => Promise<T>, { signal }: Job): Promise<T> {
    const createContext = async (scope: Scope) => ({ scope, cache: await this.cache.get(), detections: new Map() });
    const result = await this.gpu.run(async (scope) => work(await createContext(scope)), signal);
    await trimViews(this.gallery);
    return result;
  }

  /** Calls `work` in one GPU run for each batch of `captures`, with their appearance scores, and joins the results. */
  private async mapBatches<T>(
    captures: readonly Capture[],
    job: Job,
    leaveOneOut: boolean,
    work: (context: RunContext, batch: Query[]) => Promise<T[]>,
  ): Promise<T[]> {
    const index = await this.getAppearanceIndex(job);
    const isOneNewFrame = captures.length === 1 && !hasDescription(captures[0], COLOR_CODEC);
    if (!isOneNewFrame) await index.ensureDescribed(captures, job);
    const results: T[] = [];
    for (const batch of packByCount(captures, BATCH_SIZE)) {
      const done = results.length;
      job.onProgress?.({ stage: 'Matching', done, total: captures.length });
      const batchResults = await this.run(async (context) => {
        const queries = isOneNewFrame
          ? [await describeAndCompare(context, index, batch[0])]
          : (await index.compare(context.scope, batch)).map((similarity, q) =>
              createQuery(batch[q], getLandmarks(batch[q], 'upright').positions, similarity),
            );
        if (leaveOneOut) for (const [q, { appearance }] of queries.entries()) appearance[done + q] = -Infinity;
        return work(context, queries);
      }, job);
      results.push(...batchResults);
    }
    return results;
  }
}

/** Takes a frame from pixels to similarities in one wait, and leaves it and its landmarks on the GPU. */
async function describeAndCompare(context: RunContext, index: AppearanceIndex, given: Capture): Promise<Query> {
  const { scope, cache, detections } = context;
  const [words, shards] = [await index.words.get(), await index.getShards()];
  const capture = { ...given, descriptions: {} };
  const detection = detectLandmarks(scope, loadImages(scope, [getFrame(capture)]));
  detections.set(capture, detection);
  const { slots } = await cache.load(context, [{ capture, kind: 'upright' }]);
  const signatures = computeSignatures(scope, words, [
    { sets: cache.landmarks, indices: slots },
    { sets: describeDenseColors(scope, detection), indices: [0] },
  ]);
  const [[similarity], positions] = await Promise.all([
    compareGlobalDescriptors(scope, signatures, computeColorHistograms(scope, detection), shards),
    readLandmarkPositions(scope, cache.landmarks, slots[0]),
  ]);
  return createQuery(capture, positions, similarity);
}

/** A frame without landmarks matches no view. */
function createQuery(capture: Capture, positions: Float32Array, similarity: GlobalSimilarity): Query {
  const appearance = scoreAppearance(similarity);
  return { capture, positions, appearance: positions.length > 0 ? appearance : appearance.fill(-Infinity) };
}

/** In a map, a place is known only together with the camera's pose, and a conclusive pose makes up for a low score. */
function createRecognition(ranked: Match[], verdict: Verdict | null, decisions: PoseDecision[]): Recognition {
  const matches = ranked.map((match, rank) => {
    const { view = match.view, alignment } = decisions[rank] ?? {};
    return { ...match, view, alignment };
  });
  const answer = { matches, verdict, usedColor: true };
  if (!verdict || !matches[0].view.cameraPose) return answer;
  const [{ cameraPose, isConclusive, reason }] = decisions;
  if (!verdict.known) {
    const accepted = { known: true, confidence: (1 + verdict.confidence / 2) / 2, reasons: [] };
    const hasOtherPlace = matches.slice(1).some(({ alignment }) => alignment);
    return isConclusive && !hasOtherPlace ? { ...answer, verdict: accepted, cameraPose } : answer;
  }
  if (reason === undefined) return { ...answer, cameraPose };
  return { ...answer, verdict: { known: false, confidence: verdict.confidence / 2, reasons: [reason] } };
}
