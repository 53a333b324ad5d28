import { Hypothesis } from '#shaders/verification/hypothesis.wgsl';
import followKernel, { Anchor } from '#shaders/verification/tracking/follow.wgsl';
import { range } from '../../data/lists';
import { composePoses, createTranslation, type Pose } from '../../data/pose';
import type { Scope } from '../../gpu/scope';
import type { RangeImage } from '../range-image';
import { type Measurement, measureHypotheses, refineHypotheses, uploadStarts, uploadTemplates } from '../stages';
import type { Template } from '../template';

/** In metres: how far from its predicted position `recoverPoses` finds an object. */
export const RECOVERY_RADIUS = 0.1;

const FINE = { maxPoints: 256, rimPush: 0.25 };
/** How many times the score must grow for a weakly constrained rotation to be followed. */
const MIN_FREE_GAIN = { symmetric: 1.15, plain: 1.03, printed: 0 };
/** Neighbouring starts lie 2.5 cm apart, which the first iteration's tolerance bridges. */
const COARSE = {
  resultCount: 256,
  fanIn: 1,
  fanOut: 1,
  perturbation: 0,
  iterationCount: 5,
  maxPoints: 48,
  initialToleranceScale: 3,
  rimPush: 0.5,
};
/** The best start of each of so many shells is refined, so that a neighbouring look-alike does not displace the object. */
const SHELL_COUNT = 8;

const OFFSETS = listOffsets(COARSE.resultCount, RECOVERY_RADIUS);

/** Translations that fill a ball evenly, nearest first. Their directions follow a low-discrepancy sequence. */
export function listOffsets(count: number, radius: number): Pose[] {
  return range(count).map((i) => {
    const [z, angle] = [2 * ((i * 0.7548776662) % 1) - 1, 2 * Math.PI * i * 0.569840291];
    const length = radius * Math.cbrt(i / count);
    const lateral = length * Math.sqrt(1 - z * z);
    return createTranslation([lateral * Math.cos(angle), lateral * Math.sin(angle), length * z]);
  });
}

export interface FollowTask {
  template: Template;
  /** They take the template into the image's frame. The first is its pose if it has not moved, and the last the likeliest. */
  poses: Pose[];
  /** Whether colour gradients constrain the pose. */
  usePrint: boolean;
  isSymmetric: boolean;
}

/** Refines each task's poses and measures the best. `templateIndex` is an index into `tasks`. It takes one wait. */
export function followPoses(scope: Scope, image: RangeImage, tasks: FollowTask[]): Promise<Measurement[]> {
  const poseCount = Math.max(...tasks.map(({ poses }) => poses.length));
  const starts = uploadStarts(
    scope,
    tasks.map(({ poses }) => poses),
    poseCount,
  );
  return refineAndMeasure(scope, image, tasks, () => starts, { poseCount, fanIn: 1, keptCount: 1 });
}

/** As `followPoses`, from translations of the likeliest pose within `RECOVERY_RADIUS`. A task gets several measurements. */
export function recoverPoses(scope: Scope, image: RangeImage, tasks: FollowTask[]): Promise<Measurement[]> {
  const shifted = tasks.map(({ poses }) => OFFSETS.map((offset) => composePoses(offset, poses.at(-1) as Pose)));
  const starts = uploadStarts(scope, shifted, OFFSETS.length);
  return refineAndMeasure(scope, image, tasks, (list) => refineHypotheses(scope, image, list, starts, COARSE), {
    poseCount: SHELL_COUNT,
    fanIn: OFFSETS.length / SHELL_COUNT,
    keptCount: SHELL_COUNT,
  });
}

function refineAndMeasure(
  scope: Scope,
  image: RangeImage,
  tasks: FollowTask[],
  getStarts: (list: ReturnType<typeof uploadTemplates>) => GPUBuffer,
  { poseCount, fanIn, keptCount }: Record<'poseCount' | 'fanIn' | 'keptCount', number>,
): Promise<Measurement[]> {
  const list = uploadTemplates(
    scope,
    tasks.map(({ template }) => template),
  );
  const groups = poseCount * tasks.length;
  const results = scope.createBuffer(Hypothesis.words * groups);
  const anchors = scope.createBuffer(Anchor.words * tasks.length);
  for (const [t, { poses, usePrint, isSymmetric }] of tasks.entries()) {
    const minFreeGain = MIN_FREE_GAIN[isSymmetric ? 'symmetric' : usePrint ? 'printed' : 'plain'];
    scope.write(anchors, Float32Array.of(...poses[0], Number(usePrint), minFreeGain), Anchor.words * t);
  }
  const args = { ...image.args, ...list, ...FINE, starts: getStarts(list), fanIn, anchors, poseCount, results };
  scope.dispatch(followKernel, args, { groups, cost: 50_000 });
  const options = { keptCount, fanIn: poseCount / keptCount, minScore: 0, posesOnly: true };
  return measureHypotheses(scope, image, list, results, options);
}
