import { type Alignment, composePoses, type ObjectPlacement } from '../../data/pose';
import type { Scope } from '../../gpu/scope';
import { SMALL_OBJECT_VIEW_COUNT } from './gallery-index';
import { type Hypothesis, sweepHypotheses } from './hypotheses';
import type { Model } from './model';
import type { ObjectFrames } from './object-frames';
import { assessPose } from './pose-confidence';
import { getTemplates } from './templates';

/** The pose of a view alone. `overlap` is the share of the thing that it covers. */
export function createAlignment({ viewPose, squaredGap }: Hypothesis, overlap: number): Alignment {
  return { pose: viewPose, overlap, residual: Math.sqrt(squaredGap) };
}

/** For each thing, the swept poses of the object `model`, from those of its hypotheses that show it. It takes one wait. */
export async function sweepObjects(
  scope: Scope,
  things: { overlapping: Hypothesis[]; model: Model }[],
): Promise<Hypothesis[][]> {
  const starts = things.map(({ overlapping, model }) => listSweepStarts(overlapping, model));
  return (await sweepHypotheses(scope, starts)).map((swept, i) => (swept.length > 0 ? swept : starts[i].slice(0, 1)));
}

function listSweepStarts(overlapping: Hypothesis[], { views }: Model): Hypothesis[] {
  const own = overlapping.filter(({ view }) => views.includes(view));
  // A view that was not found may show a side that looks the same, and would then lie as the first does.
  const unfound =
    views.length <= SMALL_OBJECT_VIEW_COUNT ? views.filter((view) => own.every((other) => other.view !== view)) : [];
  return [...own, ...unfound.flatMap((view) => getTemplates(view).map((template) => ({ ...own[0], view, template })))];
}

/** The fields of an alignment that refer to the object's frame. `frames` must have registered `model`. */
export function locateObject(
  best: Hypothesis,
  swept: Hypothesis[],
  model: Model,
  frames: ObjectFrames,
): ObjectPlacement {
  const visibleFraction = Math.max(0, 1 - (best.hidden + best.outside) / best.facing);
  const frame = frames.get(model, best.view);
  if (!frame) {
    const poseReason = `The view ${best.view.name} overlaps no other view of ${best.view.object} enough to share its frame`;
    return { objectPose: null, poseConfidence: 0, alternativePoses: [], visibleFraction, poseReason };
  }
  const candidates = swept.flatMap((hypothesis) => {
    const own = frames.get(model, hypothesis.view);
    // An ambiguous frame would make its view disagree with every other.
    const isUsable = own && (hypothesis.view === best.view || own.confidence >= 0.5);
    return isUsable ? { hypothesis, pose: composePoses(hypothesis.viewPose, own.pose) } : [];
  });
  const objectPose = composePoses(best.viewPose, frame.pose);
  const { confidence, alternatives } = assessPose({ hypothesis: best, pose: objectPose }, candidates);
  const poseConfidence = Math.min(confidence, frame.confidence);
  return { objectPose, poseConfidence, alternativePoses: alternatives, visibleFraction, poseReason: null };
}
