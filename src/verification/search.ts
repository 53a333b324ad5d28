import { Hypothesis } from '#shaders/verification/hypothesis.wgsl';
import matchSeedsKernel, { MATCH_COUNT } from '#shaders/verification/match_seeds.wgsl';
import selectDistinctKernel from '#shaders/verification/select_distinct.wgsl';
import tryRotationsKernel from '#shaders/verification/try_rotations.wgsl';
import weighSeedsKernel from '#shaders/verification/weigh_seeds.wgsl';
import type { Scope } from '../gpu/scope';
import type { RangeImage, ScanKind } from './range-image';
import { type Measurement, measureHypotheses, precompileStages, refineHypotheses, type TemplateList } from './stages';

/**
 * For each template: the seeds that are matched, the poses that are refined coarsely, the distinct ones that are kept,
 * and how many perturbed copies of each are refined, in two rounds. All products of a round are multiples of 32.
 */
const BUDGETS = {
  scene: { bucketCount: 128, coarseCount: 64, keptCount: 16, copyCounts: [16, 2], minKeptScore: 0.27, minScore: 0.12 },
  cutOut: { bucketCount: 32, coarseCount: 32, keptCount: 8, copyCounts: [4, 4], minKeptScore: 0.15, minScore: 0.01 },
};
const COARSE = { perturbation: 0, iterationCount: 6, maxPoints: 48, initialToleranceScale: 3, rimPush: 0.5 };
const MEDIUM = { perturbation: 0.8, iterationCount: 6, maxPoints: 80, initialToleranceScale: 2, rimPush: 0.5 };
const FINE = { perturbation: 0.15, iterationCount: 4, maxPoints: 256, initialToleranceScale: 1, rimPush: 0.5 };

/** Starts compiling the search and the sweep, so that the first query's earlier stages run meanwhile. */
export function precompileSearch(scope: Scope, kind: ScanKind): void {
  precompileStages(scope, kind);
  for (const kernel of [tryRotationsKernel, matchSeedsKernel, selectDistinctKernel]) scope.precompile(kernel);
}

/** Proposes poses of each template, refines them, and measures the best. It takes one wait. */
export function searchPoses(scope: Scope, image: RangeImage, list: TemplateList): Promise<Measurement[]> {
  const { bucketCount, coarseCount, keptCount, copyCounts, minKeptScore, minScore } = BUDGETS[image.kind];
  const [{ templateCount }, { seedCount }] = [list, image.args];
  const args = { ...image.args, ...list };
  const allocate = (count: number): GPUBuffer => scope.createBuffer(Hypothesis.words * count * templateCount);

  if (image.kind === 'scene') scope.dispatch(weighSeedsKernel, args, { threads: seedCount, cost: 10_000 });
  const matchCount = MATCH_COUNT * bucketCount;
  const matches = scope.createBuffer(2 * matchCount * templateCount);
  const matchLaunch = { threads: bucketCount * templateCount, cost: 20_000 + (2500 * seedCount) / bucketCount };
  scope.dispatch(matchSeedsKernel, { ...args, bucketCount, matches }, matchLaunch);
  const proposed = allocate(matchCount);
  const rotationLaunch = { threads: matchCount * templateCount, cost: 50_000 };
  scope.dispatch(tryRotationsKernel, { ...args, matches, matchCount, hypotheses: proposed }, rotationLaunch);

  const coarse = refineHypotheses(scope, image, list, proposed, {
    ...COARSE,
    resultCount: coarseCount,
    fanIn: matchCount / coarseCount,
    fanOut: 1,
  });
  const kept = allocate(keptCount);
  scope.dispatch(
    selectDistinctKernel,
    { ...args, keptCount, startCount: coarseCount, minScore: minKeptScore, starts: coarse, hypotheses: kept },
    { threads: templateCount, cost: 30 * coarseCount * keptCount },
  );
  const [first, second] = copyCounts;
  const medium = refineHypotheses(scope, image, list, kept, {
    ...MEDIUM,
    resultCount: keptCount * first,
    fanIn: 1,
    fanOut: first,
  });
  const fine = refineHypotheses(scope, image, list, medium, {
    ...FINE,
    resultCount: keptCount * second,
    fanIn: first,
    fanOut: second,
  });
  return measureHypotheses(scope, image, list, fine, { keptCount, fanIn: second, minScore, posesOnly: false });
}
