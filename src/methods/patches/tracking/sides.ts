// Which of an object's templates face the camera.
import { createVec3, type Vec3 } from '../../../data/cloud';
import { dot, normalizeVec3 } from '../../../data/framing';
import { applyOrigins, applyPose, composePoses, IDENTITY, invertPose, type Pose } from '../../../data/pose';
import { getOrigin } from '../../../data/source';
import type { PosePrediction } from '../../../data/tracking';
import type { View } from '../../../data/view';
import type { Scope } from '../../../gpu/scope';
import type { Template } from '../../../verification/template';
import type { GalleryIndex } from '../gallery-index';
import type { Model } from '../model';
import { ensureTemplates, getTemplates } from '../templates';

/** A template that was made within 20° of the line of sight needs no second one. */
const SUFFICIENT_COSINE = 0.94;
const MAX_SIDE_COUNT = 2;

/** One template of a tracked object. */
export interface Side {
  view: View;
  template: Template;
  isKeyframe?: boolean;
  /** Takes `view` into the prediction's view. */
  viewToReference: Pose;
  /** Takes the template into the prediction's view. */
  templateToReference: Pose;
}

/** For each prediction, the templates that were made from directions nearest to that of `viewpoint`, nearest first. */
export async function chooseSides(
  scope: Scope,
  index: GalleryIndex,
  predictions: PosePrediction[],
  viewpoint: Vec3,
): Promise<(Side & { cosine: number })[][]> {
  const getModel = ({ view }: PosePrediction): Model => index.models.get(view) as Model;
  await index.frames.register(scope, predictions.map(getModel));
  await ensureTemplates(
    scope,
    predictions.map(({ view }) => view),
  );
  const choices = predictions.map((prediction) => {
    const [first] = listSides({ view: prediction.view, viewToReference: IDENTITY });
    const centre = applyPose(first.templateToReference, [0, 0, 0]);
    const getDirection = (position: Vec3): Vec3 => normalizeVec3(createVec3((axis) => position[axis] - centre[axis]));
    const sight = getDirection(applyPose(invertPose(prediction.poses.at(-1) as Pose), viewpoint));
    const keyframes = prediction.keyframes.map(({ view, pose }) => ({ view, viewToReference: pose, isKeyframe: true }));
    const views = [...listRegisteredViews(index, getModel(prediction), prediction.view), ...keyframes].map((entry) => {
      const { source } = entry.view;
      const sensor = source.kind === 'cloud' ? createVec3((i) => source.origin[i] + source.viewpoint[i]) : undefined;
      const cosine = dot(sight, getDirection(applyPose(entry.viewToReference, sensor ?? [0, 0, 0])));
      return { ...entry, cosine: source.kind === 'cloud' && source.outward ? 1 : cosine };
    });
    return { sight, views: selectNearest(views) };
  });
  await ensureTemplates(
    scope,
    choices.flatMap(({ views }) => views.map(({ view }) => view)),
  );
  return choices.map(({ sight, views }) =>
    selectNearest(
      views.flatMap(listSides).map((side) => {
        // A template's z axis points away from its sensor.
        const axis = createVec3((row) => side.templateToReference[4 * row + 2]);
        return { ...side, cosine: -dot(sight, axis) };
      }),
    ),
  );
}

function selectNearest<T extends { cosine: number }>(items: T[]): T[] {
  const sorted = items.toSorted((a, b) => b.cosine - a.cosine);
  return sorted.slice(0, sorted[0]?.cosine > SUFFICIENT_COSINE ? 1 : MAX_SIDE_COUNT);
}

type RegisteredView = Pick<Side, 'view' | 'viewToReference' | 'isKeyframe'>;

const registeredViews = new WeakMap<Model, Map<View, RegisteredView[]>>();

/** `reference`, and the views of its object that share a frame with it. */
function listRegisteredViews({ frames }: GalleryIndex, model: Model, reference: View): RegisteredView[] {
  return registeredViews.getOrInsert(model, new Map()).getOrInsertComputed(reference, () => {
    const referenceFrame = frames.get(model, reference);
    return model.views.flatMap((view) => {
      if (view === reference) return { view, viewToReference: IDENTITY };
      const frame = referenceFrame && frames.get(model, view);
      return frame ? { view, viewToReference: composePoses(referenceFrame.pose, invertPose(frame.pose)) } : [];
    });
  });
}

function listSides({ view, viewToReference, isKeyframe }: RegisteredView): Side[] {
  return getTemplates(view).map((template) => {
    const templateToView = applyOrigins(invertPose(template.pose), [0, 0, 0], getOrigin(view.source));
    return {
      view,
      template,
      viewToReference,
      isKeyframe,
      templateToReference: composePoses(viewToReference, templateToView),
    };
  });
}
