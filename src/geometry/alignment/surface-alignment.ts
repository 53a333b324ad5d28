import alignKernel, { AlignedPose } from '#shaders/geometry/surfaces/align.wgsl';
import compareKernel, { Comparison } from '#shaders/geometry/surfaces/compare.wgsl';
import { Reference } from '#shaders/geometry/surfaces/lookup.wgsl';
import { computeOffsets, range, sum } from '../../data/lists';
import { type Alignment, computeDisplacement, invertPose, type Pose } from '../../data/pose';
import type { Scope } from '../../gpu/scope';
import type { CorrespondenceBuffers } from './ransac';

export const MAX_REFERENCE_COUNT = 8;

/** A frame that the query is aligned with. `pose` takes the trial's first reference into it. */
export interface ReferenceSurface {
  slot: number;
  pose: Pose;
}

export interface SurfaceTrials extends Pick<CorrespondenceBuffers, 'correspondences' | 'pairStarts'> {
  surfaces: GPUBuffer;
  querySlot: number;
  /** For each trial, 1 to `MAX_REFERENCE_COUNT`. The correspondences are with the first. */
  references: ReferenceSurface[][];
  /** For each trial, a pose that takes its first reference near the query. */
  initialPoses: GPUBuffer;
  /** So many consecutive trials share the correspondences of one pair. */
  trialsPerPair: number;
}

/** The fields of `Alignment` refer to the first reference, and the others to all. */
export interface SurfaceFit extends Alignment {
  /** The largest fraction of the query that one reference covers. */
  maxOverlap: number;
  /** The points of each frame that lie in the other's free space, per point that lies on its surface, added up. */
  contradiction: number;
  /** Between the colours of the points that lie on both surfaces, from −1 to 1. */
  colorCorrelation: number;
  /** The correspondences that agreed with the initial pose, and the fraction of them that still do. */
  inlierCount: number;
  retainedFraction: number;
  /** How many metres the camera would move if colour were not registered to depth. */
  registrationSensitivity: number;
}

/** Refines each trial's pose on depth and landmarks, and compares the frames at it. Takes one wait. */
export async function alignSurfaces(scope: Scope, trials: SurfaceTrials): Promise<SurfaceFit[]> {
  const trialCount = trials.references.length;
  const starts = computeOffsets(trials.references.map(({ length }) => length));
  const packed = new Uint32Array(Reference.words * starts[trialCount]);
  const floats = new Float32Array(packed.buffer);
  for (const [t, references] of trials.references.entries()) {
    for (const [r, { slot, pose }] of references.entries()) {
      floats.set(pose, Reference.words * (starts[t] + r));
      packed.set([slot, t], Reference.words * (starts[t] + r) + Reference.offsets.slot);
    }
  }
  const comparisonCount = 2 * starts[trialCount];
  const args = {
    ...trials,
    references: scope.upload(packed),
    referenceStarts: scope.upload(starts),
    alignedPoses: scope.createBuffer(AlignedPose.words * trialCount),
    comparisons: scope.createBuffer(Comparison.words * comparisonCount),
  };
  scope.dispatch(alignKernel, args, { groups: trialCount, cost: 100_000 });
  scope.dispatch(compareKernel, args, { groups: comparisonCount, cost: 10_000 });
  const [aligned, comparisons] = await Promise.all([
    scope.readFloats(args.alignedPoses, AlignedPose.words * trialCount),
    scope.readFloats(args.comparisons, Comparison.words * comparisonCount),
  ]);
  return range(trialCount).map((t) => ({
    ...decodePose(aligned.slice(AlignedPose.words * t, AlignedPose.words * (t + 1))),
    ...poolComparisons(comparisons.subarray(2 * Comparison.words * starts[t], 2 * Comparison.words * starts[t + 1])),
  }));
}

function decodePose(values: Float32Array) {
  const { offsets } = AlignedPose;
  const [pose, perturbed] = [offsets.pose, offsets.perturbedPose].map((start) => [
    ...values.subarray(start, start + 16),
  ]);
  const [inlierCount, retainedCount] = new Uint32Array(values.buffer).subarray(offsets.inlierCount);
  const registrationSensitivity = computeDisplacement(invertPose(pose), invertPose(perturbed));
  return { pose, inlierCount, retainedFraction: retainedCount / Math.max(1, inlierCount), registrationSensitivity };
}

/** `values` has two comparisons for each reference: of the query's points, and of its own. */
function poolComparisons(values: Float32Array) {
  const { words, offsets } = Comparison;
  const getColumn = (field: keyof typeof offsets, direction = 0): number[] =>
    range(values.length / words / 2).map((r) => values[words * (2 * r + direction) + offsets[field]]);
  const getContradiction = (direction: number): number =>
    sum(getColumn('contradictedCount', direction)) / Math.max(1, sum(getColumn('confirmedCount', direction)));
  const [confirmedCounts, pointCount] = [getColumn('confirmedCount'), Math.max(1, values[offsets.pointCount])];
  const variances = sum(getColumn('sourceColorVariance')) * sum(getColumn('targetColorVariance'));
  return {
    overlap: confirmedCounts[0] / pointCount,
    maxOverlap: Math.max(...confirmedCounts) / pointCount,
    residual: Math.sqrt(values[offsets.squaredDistance] / Math.max(1, confirmedCounts[0])),
    contradiction: getContradiction(0) + getContradiction(1),
    colorCorrelation: variances > 0 ? sum(getColumn('colorCovariance')) / Math.sqrt(variances) : 0,
  };
}
