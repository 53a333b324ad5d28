import {
  type Alignment,
  composePoses,
  computeDisplacement,
  computeRotationAngle,
  invertPose,
  type Pose,
} from '../../data/pose';
import type { View } from '../../data/view';
import type { SurfaceFit } from '../../geometry/alignment/surface-alignment';
import { hasMinimumInliers, type SupportedPose } from './geometric-verification';

/** What every accepted pose must meet. Views of one surface correlate by 0.7 or more, even with unregistered colour. */
const CONSISTENT = { minOverlap: 0.15, minColorCorrelation: 0.6 };
/** From `support` on, landmarks outweigh things that have moved, and the limit grows with their square up to `max`. */
const CONTRADICTION_LIMIT = { base: 0.12, support: 30, max: 0.5 };
/** Beyond these, depth has slid along a surface, or the pose rests on colour that may not be registered. */
const DETERMINED = { minRetainedFraction: 0.5, maxRegistrationSensitivity: 0.08 };
/** Walls and floors fit each other in any two rooms, so a pose without support must fit closely. */
const CLOSE_FIT = { minOverlap: 0.25, maxContradiction: 0.05, minColorCorrelation: 0.75 };
/** A fit that proves its pose whatever the landmarks say: the same surfaces and colours over much of the frame. */
const CONCLUSIVE_FIT = { minOverlap: 0.35, maxContradiction: 0.03, minColorCorrelation: 0.75 };
/** Camera poses that differ by more are different answers. */
const DISTINCT = { metres: 0.15, degrees: 10 };
/** A rival is as good if it has this fraction of the support, and its quality is within the margin. */
const AMBIGUOUS = { minSupportRatio: 0.5, qualityMargin: 0.05 };

export interface PoseHypothesis extends SupportedPose {
  view: View;
  correspondences: Float32Array;
  /** Where `pose` puts the query's camera in the map of `view`, if that has one. */
  cameraPose?: Pose;
}

/** An accepted pose, with the view that it aligns, or the reason why none is accepted. */
export type PoseDecision =
  | { view: View; alignment: Alignment; cameraPose?: Pose; isConclusive?: boolean; reason?: undefined }
  | { view?: undefined; alignment?: undefined; cameraPose?: undefined; isConclusive?: undefined; reason: string };

type CameraEstimate = Pick<PoseHypothesis, 'pose' | 'cameraPose'>;

/** Estimates without a `cameraPose` must be of one view. */
export function areDistinct(...estimates: [CameraEstimate, CameraEstimate]): boolean {
  const [a, b] = estimates.map(({ pose, cameraPose }) => cameraPose ?? invertPose(pose));
  return computeDisplacement(a, b) > DISTINCT.metres || computeRotationAngle(a, b) > DISTINCT.degrees;
}

/** `fits[h]` is the refinement of `hypotheses[h]`. The first is preferred, unless another fits clearly better. */
export function choosePose(hypotheses: PoseHypothesis[], fits: SurfaceFit[]): PoseDecision {
  const candidates = hypotheses
    .map(({ view, support }, h) => ({ ...fits[h], ...locateCamera(view, fits[h]), support }))
    .filter(isConsistent);
  if (candidates.length === 0) return { reason: 'Its depth and colours do not fit the enrolled frames at any pose' };
  const [first, ...others] = candidates.filter(isDetermined);
  if (!first) return { reason: 'The surfaces that it shares do not fix its pose' };
  const { minSupportRatio, qualityMargin } = AMBIGUOUS;
  const best = others.reduce((a, b) => (computeQuality(b) > computeQuality(a) + qualityMargin ? b : a), first);
  const isRival = (other: typeof best): boolean => {
    const margin = other.support >= minSupportRatio * best.support ? -qualityMargin : qualityMargin;
    return areDistinct(other, best) && computeQuality(other) >= computeQuality(best) + margin;
  };
  return candidates.some(isRival)
    ? { reason: 'It fits at several poses, as in a repeated structure' }
    : { ...locateCamera(best.view, best), isConclusive: hasMinimumInliers(best) && meetsLimits(best, CONCLUSIVE_FIT) };
}

/** Chooses among poses that few landmarks support, by surfaces and colours alone. */
export function chooseUnsupportedPose(view: View, fits: SurfaceFit[]): PoseDecision {
  const [best] = fits.filter(isCloseFit).sort((a, b) => computeQuality(b) - computeQuality(a));
  return best ? locateCamera(view, best) : { reason: 'Too few of its landmarks line up with the nearest frame’s' };
}

function locateCamera(view: View, { pose, overlap, residual }: SurfaceFit) {
  const cameraPose = view.cameraPose && composePoses(view.cameraPose, invertPose(pose));
  return { view, alignment: { pose, overlap, residual }, cameraPose };
}

function isConsistent({ maxOverlap, contradiction, colorCorrelation, support }: SurfaceFit & SupportedPose): boolean {
  const { base, max } = CONTRADICTION_LIMIT;
  return (
    maxOverlap >= CONSISTENT.minOverlap &&
    colorCorrelation >= CONSISTENT.minColorCorrelation &&
    contradiction <= Math.min(max, base * Math.max(1, support / CONTRADICTION_LIMIT.support) ** 2)
  );
}

function isDetermined(fit: SurfaceFit & SupportedPose): boolean {
  return (
    (hasMinimumInliers(fit) || isCloseFit(fit)) &&
    (fit.retainedFraction >= DETERMINED.minRetainedFraction || meetsLimits(fit, CONCLUSIVE_FIT)) &&
    fit.registrationSensitivity <= DETERMINED.maxRegistrationSensitivity
  );
}

function isCloseFit(fit: SurfaceFit): boolean {
  return fit.inlierCount >= 3 && meetsLimits(fit, CLOSE_FIT);
}

function meetsLimits({ maxOverlap, contradiction, colorCorrelation }: SurfaceFit, limits: typeof CLOSE_FIT): boolean {
  return (
    maxOverlap >= limits.minOverlap &&
    contradiction <= limits.maxContradiction &&
    colorCorrelation >= limits.minColorCorrelation
  );
}

function computeQuality({ colorCorrelation, contradiction }: SurfaceFit): number {
  return colorCorrelation - contradiction;
}
