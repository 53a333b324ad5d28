import type { Answer, Evidence, Verdict } from '../../../data/answer';
import { createVec3, type Vec3 } from '../../../data/cloud';
import { type Alignment, applyOrigins, composePoses, invertPose } from '../../../data/pose';
import { getOrigin, type Source } from '../../../data/source';
import { getLabelKey } from '../../../data/view';
import type { MeshInstance } from '../../../verification/meshes/competition';
import { choosePoses } from '../../../verification/meshes/pose-choice';
import { usesColor } from '../../../verification/meshes/tasks';
import { toProbability } from '../../../verification/score';
import type { GalleryHypothesis } from './hypotheses';
import type { GalleryModel } from './mesh-index';

export type GalleryInstance = MeshInstance<GalleryModel>;

interface AnswerOptions {
  /** The share of the thing's points that lie on the mesh. */
  overlap?: number;
  /** The caller has said that the mesh is present, so it is named whatever its odds. */
  isPresent?: boolean;
  /** Keeps the pose that was measured, rather than the most upright one of a symmetric mesh. */
  keepsPose?: boolean;
}

/** The answer for one thing in `source`. Its matches are the meshes that claim it, best first. */
export function createMeshAnswer(source: Source, instance: GalleryInstance, options: AnswerOptions = {}): Answer {
  const byLabel = Map.groupBy([instance.best, ...instance.rivals], ({ model }) => getLabelKey(model.view));
  const [first, ...others] = byLabel.values().map(([{ model, logOdds }]) => ({ view: model.view, logOdds }));
  const matches = [first, ...others].map(({ view, logOdds }, i) => ({
    view,
    distance: convertToDistance(logOdds),
    ...(i === 0 && { alignment: createMeshAlignment(source, instance, options) }),
  }));
  const verdict = computeMeshVerdict(instance.best, first.logOdds - (others[0]?.logOdds ?? -Infinity));
  return { matches, verdict: options.isPresent ? { ...verdict, known: true, reasons: [] } : verdict };
}

/** About the scale on which taught objects are ranked. */
export function convertToDistance(logOdds: number): number {
  return Math.exp(-0.25 * logOdds - 1);
}

/** `margin` is the lead in log odds over the next object. */
export function computeMeshVerdict(best: GalleryHypothesis, margin: number): Verdict {
  const probability = toProbability(best.logOdds);
  const evidence = createEvidence(best);
  if (best.logOdds < 0) return { known: false, confidence: probability, reasons: [explainFailure(best)], evidence };
  const confidence = 0.5 + (probability - 0.5) * Math.tanh(0.5 * Math.max(0, margin));
  return { known: true, confidence, reasons: [], evidence };
}

function createEvidence({ comparison, image, model }: GalleryHypothesis): Evidence {
  const { confirmed, hidden, contradicted, outline, printCorrelation, likeness, hueShift } = comparison;
  const colorEvidence = usesColor(image, model)
    ? { print: printCorrelation, colorDifference: 0.4 * Math.sqrt(1 / likeness - 1), hueShift }
    : { print: null, colorDifference: null, hueShift: null };
  return { confirmed, hidden, contradicted, outline, ...colorEvidence };
}

function explainFailure({ comparison, image, model }: GalleryHypothesis): string {
  const { confirmed, outline, likeness } = comparison;
  const tests = [
    { share: confirmed / 0.85, failure: 'depth test: too little of its surface is confirmed' },
    { share: outline / 0.55, failure: 'outline test: the thing does not end where the mesh does' },
    { share: usesColor(image, model) ? likeness / 0.65 : Infinity, failure: 'colour test: the colours differ' },
  ];
  return `The nearest object, ${model.view.object}, fails the ${tests.sort((a, b) => a.share - b.share)[0].failure}`;
}

function createMeshAlignment(source: Source, instance: GalleryInstance, options: AnswerOptions): Alignment {
  const { model, image, comparison, tolerance } = instance.best;
  const { poses, confidence } = choosePoses(instance, options.keepsPose);
  const [pose, ...alternativePoses] = poses.map((pose) =>
    applyOrigins(composePoses(invertPose(image.camera.pose), pose), getModelOrigin(model), getOrigin(source)),
  );
  const visibleFraction = Math.max(0, 1 - comparison.hidden - comparison.outside);
  return {
    pose,
    overlap: options.overlap ?? 1,
    residual: tolerance * Math.sqrt(comparison.squaredGap),
    object: { objectPose: pose, poseReason: null, poseConfidence: confidence, alternativePoses, visibleFraction },
  };
}

/** The origin of the model's frame, in the mesh's own coordinates. */
export function getModelOrigin({ view, centre }: GalleryModel): Vec3 {
  return createVec3((axis) => getOrigin(view.source)[axis] + centre[axis]);
}
