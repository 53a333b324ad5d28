import { MAX_SAMPLES } from '#shaders/matching/patch.wgsl';
import { computeOffsets, packByCount, range, sortIndicesByDistance, splitLike } from '../../data/lists';
import { getLabelKey, type View } from '../../data/view';
import { COLOR_BINS, PAIR_BINS, type PatchBatch, type PatchSummary } from '../../features/patches';
import type { Gpu, Resident } from '../../gpu/gpu';
import type { Scope } from '../../gpu/scope';
import { computeDivergences, readLogLikelihoods, uploadLogarithms } from '../../matching/divergence';
import {
  findNearestPatches,
  getMatchRow,
  type PatchSearchResult,
  readPatchMatches,
} from '../../matching/nearest-patches';
import type { Rows } from '../../matching/rows';
import { getGlobalAppearance, hasPatches } from './describe';
import { createModel, type Model } from './model';
import { type ModelPool, PoolCache } from './pools';

/** The weight of each logarithm in an object's cost. Occlusion often makes a query smaller than its object. */
export const WEIGHTS = { patches: 0.6, colorPatches: 0.4, larger: 3, smaller: 0.35, pairs: 0.15, colors: 0.22 };
export type Weights = typeof WEIGHTS;

/** Patches are compared for this many objects, so that a larger gallery costs little more. */
const SHORTLIST_LENGTH = 32;
/** Smaller divergences are noise. */
const NOISE = { pairs: 0.02, colors: 0.05 };
/** Plain clouds are near every object, and textured ones near none. A query's distance to itself corrects most of that. */
const SELF_WEIGHT = 0.7;
/** Shape alone discriminates less, so novelty scores without colour are lower by about this much. */
const COLORLESS_SHIFT = 0.2;

export interface RankingOptions {
  /** Whether to compare colours with the objects that have them. */
  useColor: boolean;
  /** How many of each query's patches are compared. */
  sampleLimit?: number;
  /** For each query, the label key of an object to leave out. */
  excludedLabels?: string[];
}

export interface Candidate {
  model: Model;
  /** A logarithm: lower is better. */
  cost: number;
  /** The cost, corrected for how much the query's patches differ from each other. It is comparable between queries. */
  noveltyScore: number;
  /** Those that explain most of the query come first. */
  views: View[];
}

export interface Ranking {
  summary: PatchSummary;
  /** Every object, best first. Empty if the query has no patches. */
  candidates: Candidate[];
}

/** An object's cost by size and histograms alone. */
interface GlobalCost {
  model: Model;
  cost: number;
  viewCosts: Float32Array;
}

interface PatchComparison {
  selfCost: number;
  /** Brings the cost of an object that was compared by shape alone to the scale of the others. */
  colorlessOffset: number;
  sampleLimit: number;
  results: Map<Model, PatchSearchResult & Pick<ModelPool, 'viewIndices'>>;
}

type Histograms = Record<'pairs' | 'colors', Rows[]>;

/** Ranks the objects of some described views. Call it inside runs. */
export class PatchRanker {
  readonly models: Model[];
  private readonly viewOffsets: Uint32Array;
  private readonly pools: PoolCache;
  private readonly histograms: Resident<Histograms>;

  constructor(
    gpu: Gpu,
    views: readonly View[],
    private readonly weights = WEIGHTS,
  ) {
    const groups = Map.groupBy(views.filter(hasPatches), getLabelKey);
    this.models = [...groups.values()].map(createModel);
    this.pools = new PoolCache(
      gpu,
      packByCount(this.models, this.models.length <= SHORTLIST_LENGTH ? SHORTLIST_LENGTH : 1),
    );
    this.viewOffsets = computeOffsets(this.models.map((model) => model.views.length));
    this.histograms = gpu.createResident((scope) => ({
      pairs: uploadLogarithms(
        scope,
        this.models.flatMap((model) => model.views.map((view) => getGlobalAppearance(view).pairs)),
      ),
      colors: uploadLogarithms(
        scope,
        this.models.map((model) => model.colors),
      ),
    }));
  }

  /**
   * Takes one wait if the gallery fits the shortlist, and otherwise two. `queries.readSummaries` is
   * called once, in the first.
   */
  async rank(scope: Scope, queries: PatchBatch, options: RankingOptions): Promise<Ranking[]> {
    const { models } = this;
    const eligible = range(queries.cloudCount).map((q) =>
      options.excludedLabels
        ? models.filter(({ views }) => getLabelKey(views[0]) !== options.excludedLabels?.[q])
        : models,
    );
    const shortlists = models.length <= SHORTLIST_LENGTH ? eligible : undefined;
    const histograms = await this.histograms.get();
    const pools = shortlists && (await this.pools.load(shortlists));
    const [globals, early] = await Promise.all([
      this.computeGlobalCosts(scope, queries, histograms, eligible, options.useColor),
      pools && comparePatches(scope, queries, pools, options),
    ]);
    const selectShortlists = (): Model[][] =>
      globals.map(({ costs }) => costs.slice(0, SHORTLIST_LENGTH).map(({ model }) => model));
    const comparisons =
      early ?? (await comparePatches(scope, queries, await this.pools.load(selectShortlists()), options));
    return globals.map(({ summary, costs }, q) => ({
      summary,
      candidates: this.createCandidates(summary, costs, comparisons[q]),
    }));
  }

  release(): void {
    this.histograms.free();
    this.pools.release();
  }

  /** For each query, its `eligible` objects in ascending order of cost. */
  private async computeGlobalCosts(
    scope: Scope,
    queries: PatchBatch,
    histograms: Histograms,
    eligible: Model[][],
    useColor: boolean,
  ): Promise<{ summary: PatchSummary; costs: GlobalCost[] }[]> {
    const { weights, viewOffsets } = this;
    const { buffers, cloudCount: count } = queries;
    const [summaries, pairLikelihoods, colorLikelihoods] = await Promise.all([
      queries.readSummaries(),
      readLogLikelihoods(scope, { buffer: buffers.pairs, count }, histograms.pairs, PAIR_BINS),
      useColor && readLogLikelihoods(scope, { buffer: buffers.colors, count }, histograms.colors, COLOR_BINS),
    ]);
    return summaries.map((summary, q) => {
      const pairs = computeDivergences(summary.pairs, pairLikelihoods[q]);
      const colors = colorLikelihoods && computeDivergences(summary.colors, colorLikelihoods[q]);
      const included = new Set(summary.positions.length > 0 ? eligible[q] : []);
      const costs = this.models.flatMap((model, m) => {
        if (!included.has(model)) return [];
        const viewCosts = pairs.subarray(viewOffsets[m], viewOffsets[m + 1]);
        const bestViewCost = viewCosts.reduce((a, b) => Math.min(a, b));
        const logRatio = Math.log(summary.diameter / model.diameter);
        const cost =
          Math.max(weights.larger * logRatio, -weights.smaller * logRatio) +
          weights.pairs * computeLogCost(bestViewCost, NOISE.pairs) +
          weights.colors * (colors && model.hasColor ? computeLogCost(colors[m], NOISE.colors) : 0);
        return { model, cost, viewCosts };
      });
      return { summary, costs: costs.sort((a, b) => a.cost - b.cost) };
    });
  }

  /** An object outside the shortlist gets the shortlist's worst patch cost. */
  private createCandidates(summary: PatchSummary, costs: GlobalCost[], comparison: PatchComparison): Candidate[] {
    const { selfCost, colorlessOffset, sampleLimit, results } = comparison;
    const sampleCount = Math.min(sampleLimit, summary.positions.length / 3);
    const weighCosts = ({ hasColor }: Model, { cost, colorCost }: PatchSearchResult): number =>
      this.weights.patches * cost + this.weights.colorPatches * colorCost + (hasColor ? 0 : colorlessOffset);
    const worstCost = Math.max(...results.entries().map(([model, result]) => weighCosts(model, result)));
    return costs
      .map((global) => {
        const result = results.get(global.model);
        const cost = global.cost + (result ? weighCosts(global.model, result) : worstCost);
        const views = sortViewsByVotes(global, result?.viewIndices, result?.matches.subarray(0, sampleCount));
        return { model: global.model, cost, noveltyScore: cost - SELF_WEIGHT * selfCost, views };
      })
      .sort((a, b) => a.cost - b.cost);
  }
}

/** Compares each query with itself and with the pools of its shortlist. */
async function comparePatches(
  scope: Scope,
  queries: PatchBatch,
  shortlists: ModelPool[][],
  { useColor, sampleLimit = MAX_SAMPLES }: RankingOptions,
): Promise<PatchComparison[]> {
  const searches = shortlists.map((shortlist, query) => [
    ...shortlist.map((pool) => ({ query, pool, useColor: useColor && pool.model.hasColor })),
    { query, useColor },
    ...(useColor && shortlist.some(({ model }) => !model.hasColor) ? [{ query, useColor: false }] : []),
  ]);
  const results = await readPatchMatches(scope, findNearestPatches(scope, queries, searches.flat(), sampleLimit));
  return splitLike(results, searches).map((group, q) => {
    const [self, shapeSelf] = group.slice(shortlists[q].length);
    return {
      selfCost: self.cost,
      colorlessOffset: shapeSelf ? COLORLESS_SHIFT + SELF_WEIGHT * (self.cost - shapeSelf.cost) : 0,
      sampleLimit,
      results: new Map(shortlists[q].map(({ model, viewIndices }, i) => [model, { ...group[i], viewIndices }])),
    };
  });
}

function computeLogCost(divergence: number, noise: number): number {
  return Math.log(Math.max(0, divergence) + noise);
}

/** Each patch votes for the view that holds its nearest. The histograms of pairs break ties. */
function sortViewsByVotes(
  { model: { views }, viewCosts }: GlobalCost,
  viewIndices: ArrayLike<number> = [],
  matches: ArrayLike<number> = [],
): View[] {
  const scores = views.map((_, v) => viewCosts[v] / 100);
  for (let i = 0; i < matches.length; i++) scores[viewIndices[getMatchRow(matches[i])]]--;
  return sortIndicesByDistance(scores).map((v) => views[v]);
}
