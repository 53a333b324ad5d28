import { SYMMETRY_COUNT } from '#shaders/meshes/model.wgsl';
import pickBestKernel from '#shaders/meshes/search/pick_best.wgsl';
import refineManyKernel from '#shaders/meshes/search/refine_many.wgsl';
import { PEAK_COUNT } from '#shaders/meshes/search/vote.wgsl';
import { Hypothesis } from '#shaders/verification/hypothesis.wgsl';
import type { Scope } from '../../gpu/scope';
import type { MeshModel } from './models';
import { selectDistinct } from './selection';
import { type MeshImage, uploadTasks } from './tasks';
import { COLOR_EDGE_WEIGHT, type MeshHypothesis, verifyHypotheses } from './verify';
import { votePoses } from './voting';

/** For each mesh: the poses that are refined, the locations that are examined, and the poses kept at each. */
const COUNTS = { refined: 256, locations: 64, variants: 8 };
/** So many locations are examined whatever their scores. The others need these log odds. */
const EXAMINED = { minCount: 5, minLogOdds: -5 };
const DEFAULTS = { colorEdgeWeight: 0, fanOut: 1, perturbation: 0, minStartCount: 0, minScore: 0 };
const STAGES = {
  peaks: { iterationCount: 3, maxPoints: 24, initialToleranceScale: 4, scoredPoints: 40 },
  coarse: { iterationCount: 8, maxPoints: 64, initialToleranceScale: 3, scoredPoints: 192 },
  symmetries: { iterationCount: 6, maxPoints: 48, initialToleranceScale: 3, scoredPoints: 192, perturbation: 0.6 },
  copies: {
    iterationCount: 4,
    maxPoints: 64,
    initialToleranceScale: 2,
    scoredPoints: 320,
    perturbation: 0.25,
    colorEdgeWeight: COLOR_EDGE_WEIGHT,
  },
  fine: { iterationCount: 4, maxPoints: 640, initialToleranceScale: 1, colorEdgeWeight: COLOR_EDGE_WEIGHT },
};
const COPY_COUNT = 8;

/** Votes for poses of `models`, which share one buffer, refines them and verifies the best. It takes one wait. */
export function searchMeshes<Model extends MeshModel>(
  scope: Scope,
  image: MeshImage,
  models: Model[],
  minLocationCount = 0,
): Promise<MeshHypothesis<Model>[]> {
  const args = uploadTasks(scope, image, models);
  const allocate = (count: number): GPUBuffer => scope.createBuffer(Hypothesis.words * count * models.length);
  const refine = (starts: GPUBuffer, count: number, stage: typeof STAGES.coarse & Partial<typeof DEFAULTS>) => {
    const groupSize = count * (stage.fanOut ?? 1);
    const hypotheses = allocate(groupSize);
    const cost = 150 * (stage.iterationCount * stage.maxPoints + 2 * stage.scoredPoints);
    const launch = {
      threads: groupSize * models.length,
      cost: stage.fanOut ? cost / 16 : cost,
      constants: { IS_ROUGH: Number(stage === STAGES.peaks) },
    };
    scope.dispatch(refineManyKernel, { ...args, ...DEFAULTS, ...stage, groupSize, starts, hypotheses }, launch);
    return hypotheses;
  };
  const diameters = models.map(({ diameter }) => diameter);

  const { peaks, groupSize, referenceCounts } = votePoses(scope, image, models, args, minLocationCount > 0);
  const voted = allocate(groupSize);
  const scoredPeaks = refine(peaks, PEAK_COUNT * groupSize, STAGES.peaks);
  const threads = groupSize * models.length;
  scope.dispatch(pickBestKernel, { starts: scoredPeaks, fanIn: PEAK_COUNT, hypotheses: voted }, { threads });
  const distinct = selectDistinct(scope, voted, {
    diameters,
    groupSize,
    usedCounts: referenceCounts,
    keptCount: COUNTS.refined,
    locationPenalty: 0.8,
  });
  const locations = selectDistinct(scope, refine(distinct, COUNTS.refined, STAGES.coarse), {
    diameters,
    groupSize: COUNTS.refined,
    keptCount: COUNTS.locations,
    locationPenalty: 0.3,
  });
  const turned = refine(locations, COUNTS.locations, {
    ...STAGES.symmetries,
    fanOut: SYMMETRY_COUNT,
    minStartCount: EXAMINED.minCount + minLocationCount,
    minScore: Math.exp(EXAMINED.minLogOdds / 4),
  });
  const variants = selectDistinct(scope, turned, {
    diameters: diameters.flatMap((diameter) => Array(COUNTS.locations).fill(diameter)),
    groupSize: SYMMETRY_COUNT,
    keptCount: COUNTS.variants,
  });
  const resultCount = COUNTS.locations * COUNTS.variants;
  const starts = refine(variants, resultCount, { ...STAGES.copies, fanOut: COPY_COUNT });
  return verifyHypotheses(scope, image, models, { ...args, ...STAGES.fine, starts, fanIn: COPY_COUNT, resultCount });
}
