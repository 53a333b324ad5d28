import { MASK_POINTS } from '#shaders/verification/measure.wgsl';
import type { Vec3 } from '../../../data/cloud';
import { computeSquaredDistance, computeSquaredDistanceTo, dot, getVec3 } from '../../../data/framing';
import { applyPose, composePoses, invertPose } from '../../../data/pose';
import type { Template } from '../../../verification/template';
import type { Hypothesis } from '../hypotheses';

const SURFACE_SAMPLE_COUNT = 128;
/** In metres, from a view's surface. */
const MAX_HEIGHT = 0.01;
/** Two hypotheses claim the same thing if this share of either's confirmed points lies on the other. */
const MIN_SHARED = 0.3;
/** A scene may hold two of a thing, but a second claim to a name is more often a look-alike or a reflection. */
const REPEAT_PENALTY = 2;
/** Or it is a view on the wrong side of the first. That hangs into free space, which costs this much for the whole view. */
const OVERHANG_PENALTY = 30;
const MIN_RUNNER_UP_LOG_ODDS = -3;

/** A thing that has been named. */
export interface AcceptedHypothesis {
  hypothesis: Hypothesis;
  /** The hypothesis's own, less the penalties. */
  logOdds: number;
  /** All hypotheses for this thing, best first. */
  overlapping: Hypothesis[];
}

/** Accepts `hypotheses`, which come best first, unless a better one has claimed the same surface. */
export function suppressNonMaxima(hypotheses: Hypothesis[], galleryPenalty: number): AcceptedHypothesis[] {
  const accepted: AcceptedHypothesis[] = [];
  for (const hypothesis of hypotheses) {
    const hasSameLabel = ({ hypothesis: { view } }: AcceptedHypothesis): boolean =>
      view.object === hypothesis.view.object && view.category === hypothesis.view.category;
    // A poor hypothesis matters only as another pose of a named thing's object.
    const relevant =
      hypothesis.logOdds - galleryPenalty > MIN_RUNNER_UP_LOG_ODDS ? accepted : accepted.filter(hasSameLabel);
    const owner = relevant.find((maximum) => areOverlapping(maximum.hypothesis, hypothesis));
    const repeatPenalty = accepted.some(hasSameLabel) ? REPEAT_PENALTY + OVERHANG_PENALTY * hypothesis.contradicted : 0;
    const logOdds = hypothesis.logOdds - galleryPenalty - repeatPenalty;
    if (owner) owner.overlapping.push(hypothesis);
    else if (logOdds >= 0) accepted.push({ hypothesis, logOdds, overlapping: [hypothesis] });
  }
  return accepted;
}

function areOverlapping(a: Hypothesis, b: Hypothesis): boolean {
  const maxDistance = 1.5 * (a.template.radius + b.template.radius);
  return computeSquaredDistance(a.centre, b.centre) < maxDistance ** 2 && (isOnSurface(a, b) || isOnSurface(b, a));
}

function isOnSurface(a: Hypothesis, { template, templatePose }: Hypothesis): boolean {
  const toTemplate = composePoses(invertPose(templatePose), a.templatePose);
  const { positions, pointCount } = a.template;
  const minCount = MIN_SHARED * countBits(a.confirmedMask);
  let sharedCount = 0;
  for (let i = 0; i < Math.min(MASK_POINTS, pointCount); i++) {
    if (((a.confirmedMask >> i) & 1) === 0) continue;
    if (isOnTemplate(applyPose(toTemplate, getVec3(positions, i)), template) && ++sharedCount >= minCount) return true;
  }
  return false;
}

function countBits(mask: number): number {
  return mask === 0 ? 0 : 1 + countBits(mask & (mask - 1));
}

function isOnTemplate(point: Vec3, { positions, normals, pointCount, area }: Template): boolean {
  const sampleCount = Math.min(SURFACE_SAMPLE_COUNT, pointCount);
  const squaredRadius = Math.max(MAX_HEIGHT * MAX_HEIGHT, area / sampleCount);
  const [x, y, z] = point;
  for (let i = 0; i < sampleCount; i++) {
    if (computeSquaredDistanceTo(positions, i, x, y, z) >= squaredRadius) continue;
    const normal = getVec3(normals, i);
    if (Math.abs(dot(point, normal) - dot(getVec3(positions, i), normal)) < MAX_HEIGHT) return true;
  }
  return false;
}
