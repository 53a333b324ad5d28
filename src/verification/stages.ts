// The two stages that the pose search and the pose sweep share.
import { Hypothesis } from '#shaders/verification/hypothesis.wgsl';
import measureKernel, { Measurement as Layout } from '#shaders/verification/measure.wgsl';
import refineKernel from '#shaders/verification/refine.wgsl';
import refineSharedKernel from '#shaders/verification/refine_shared.wgsl';
import { range } from '../data/lists';
import type { Pose } from '../data/pose';
import { isSoftware } from '../gpu/device';
import type { Scope } from '../gpu/scope';
import type { RangeImage, ScanKind } from './range-image';
import type { Template } from './template';

/** A template at one pose, with the values of measure.wgsl. `pose` takes the template into the image's frame. */
export interface Measurement extends Record<Exclude<keyof typeof Layout.offsets, 'pose'>, number> {
  pose: Pose;
  templateIndex: number;
}

/** Up to this many poses, a GPU has a workgroup to spare for each. */
const MAX_SHARED_POSE_COUNT = 4096;
const POSE_OFFSETS = range(16);
const SCALAR_OFFSETS = Object.entries(Layout.offsets).slice(1) as [Exclude<keyof Measurement, 'pose'>, number][];
/** A scene gives hundreds of measurements, and copies of one object share its hidden class. */
const EMPTY_MEASUREMENT: Measurement = { ...Layout.offsets, pose: [], templateIndex: 0 };

/** Some templates on the GPU. */
export interface TemplateList {
  templates: GPUBuffer;
  templateCount: number;
}

/** The uniforms of refine.wgsl. */
export type Refinement = Record<
  | 'resultCount'
  | 'fanIn'
  | 'fanOut'
  | 'perturbation'
  | 'iterationCount'
  | 'maxPoints'
  | 'initialToleranceScale'
  | 'rimPush',
  number
>;

export function precompileStages(scope: Scope, kind: ScanKind): void {
  scope.precompile(refineKernel);
  if (!isSoftware(scope.queue.device)) scope.precompile(refineSharedKernel);
  for (const posesOnly of [false, true]) scope.precompile(measureKernel, getMeasureConstants(kind, posesOnly));
}

function getMeasureConstants(kind: ScanKind, posesOnly: boolean): Record<'CUT_OUT' | 'POSES_ONLY', number> {
  return { CUT_OUT: Number(kind === 'cutOut'), POSES_ONLY: Number(posesOnly) };
}

export function uploadTemplates(scope: Scope, list: Template[]): TemplateList {
  return { templates: scope.uploadImmutable(list.map(({ words }) => words)), templateCount: list.length };
}

/** Hypotheses at `poses`, with room for `countPerTask` in each list. The unused ones score 0. */
export function uploadStarts(scope: Scope, poses: Pose[][], countPerTask: number): GPUBuffer {
  const starts = new Float32Array(Hypothesis.words * countPerTask * poses.length);
  for (const [t, own] of poses.entries())
    for (const [i, pose] of own.entries()) starts.set([...pose, 1], Hypothesis.words * (countPerTask * t + i));
  return scope.upload(starts);
}

export function refineHypotheses(
  scope: Scope,
  image: RangeImage,
  list: TemplateList,
  starts: GPUBuffer,
  refinement: Refinement,
): GPUBuffer {
  const poseCount = refinement.resultCount * list.templateCount;
  const hypotheses = scope.createBuffer(Hypothesis.words * poseCount);
  const args = { ...image.args, ...list, ...refinement, starts, hypotheses };
  const cost = 400 * refinement.maxPoints * refinement.iterationCount;
  if (poseCount <= MAX_SHARED_POSE_COUNT && !isSoftware(scope.queue.device))
    scope.dispatch(refineSharedKernel, args, { groups: poseCount, cost: cost / refineSharedKernel.workgroupSize });
  else scope.dispatch(refineKernel, args, { threads: poseCount, cost });
  return hypotheses;
}

/** Measures the best of each `fanIn` starts, `keptCount` for each template, unless it scores at most `minScore`. */
export async function measureHypotheses(
  scope: Scope,
  image: RangeImage,
  list: TemplateList,
  starts: GPUBuffer,
  { posesOnly, ...options }: Record<'keptCount' | 'fanIn' | 'minScore', number> & { posesOnly: boolean },
): Promise<Measurement[]> {
  const count = options.keptCount * list.templateCount;
  const measurements = scope.createBuffer(Layout.words * count);
  const scanWhites = scope.upload(Float32Array.from(image.whites));
  const constants = getMeasureConstants(image.kind, posesOnly);
  const args = { ...image.args, ...list, ...options, starts, measurements, scanWhites };
  scope.dispatch(measureKernel, args, { groups: count, cost: 60_000, constants });
  const values = await scope.readFloats(measurements, Layout.words * count);
  return range(count)
    .filter((i) => values[Layout.words * i + Layout.offsets.confirmed] > 0)
    .map((i) => {
      const start = Layout.words * i;
      const measurement = { ...EMPTY_MEASUREMENT };
      for (const [name, offset] of SCALAR_OFFSETS) measurement[name] = values[start + offset];
      measurement.pose = POSE_OFFSETS.map((offset) => values[start + offset]);
      measurement.templateIndex = Math.floor(i / options.keptCount);
      return measurement;
    });
}
