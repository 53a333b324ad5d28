import turntable from '#shaders/simulation/turntable.wgsl';
import { createVec3 } from '../data/cloud';
import type { Frame } from '../data/frame';
import type { Scope } from '../gpu/scope';
import { type Model, PATTERNS, SHAPES } from './catalogue';
import { computeCameraAxes, convertToLinearColor, packVectors, renderSensorFrames, type Viewpoint } from './kinect';

/** Frames are the middle of the Kinect's image, where the models are. */
const TURNTABLE = { format: { width: 144, height: 144, focal: 525 }, tableRadius: 0.115 };
const TABLE = { format: { width: 400, height: 260, focal: 525 }, tableRadius: 0.6 };
const DISTANCE = 0.82;

/** Angles are in degrees: how far the turntable has turned, and how steeply the camera looks down. */
export interface Shot {
  model: Model;
  turn: number;
  elevation: number;
}

/** A model on a table, in metres to the right of its middle, above it, and towards the camera. */
export interface PlacedModel {
  model: Model;
  x: number;
  y?: number;
  z: number;
  /** In degrees, anticlockwise as seen from above. */
  yaw?: number;
}

export interface TableShot extends Omit<Shot, 'model'> {
  models: PlacedModel[];
}

/** In the frame of the model, which stands on the origin. */
export function getViewpoint({ model, turn, elevation }: Shot): Viewpoint {
  const axes = computeCameraAxes(turn, elevation);
  const middle = [0, model.size[1] / 2, 0];
  return { axes, position: createVec3((axis) => middle[axis] - DISTANCE * axes[2][axis]) };
}

/** Each frame's mask covers its model. */
export function renderObjects(scope: Scope, shots: Shot[]): Promise<Frame[]> {
  const models = shots.map(({ model }) => ({ model, x: 0, z: 0 }));
  return renderModels(scope, models, TURNTABLE, shots.map(getViewpoint));
}

/** An unsegmented frame of several objects on a table. Without a `viewpoint`, the camera aims at the first. */
export async function renderTable(
  scope: Scope,
  shot: TableShot | { models: PlacedModel[]; viewpoint: Viewpoint },
  format = TABLE.format,
): Promise<Frame> {
  const { models } = shot;
  const viewpoint = 'viewpoint' in shot ? shot.viewpoint : getViewpoint({ ...shot, ...models[0] });
  const [frame] = await renderModels(scope, models, { ...TABLE, format }, [viewpoint]);
  return { ...frame, mask: null };
}

/** Each viewpoint sees an equal share of `models`. */
function renderModels(
  scope: Scope,
  models: PlacedModel[],
  { format, tableRadius }: typeof TABLE,
  viewpoints: Viewpoint[],
): Promise<Frame[]> {
  const args = {
    models: scope.upload(packModels(models)),
    modelsInFrame: models.length / viewpoints.length,
    tableRadius,
  };
  return renderSensorFrames(scope, format, viewpoints, (sensor, launch) =>
    scope.dispatch(turntable, { ...args, ...sensor }, launch),
  );
}

function packModels(models: PlacedModel[]): Uint32Array {
  const words = models.flatMap(({ model: { size, shape, pattern, colors }, x, y = 0, z, yaw = 0 }) =>
    packVectors(
      [
        [size[0] / 2, size[1], size[2] / 2],
        ...colors.map(convertToLinearColor),
        [x, y, z],
        [Math.cos((yaw * Math.PI) / 180), Math.sin((yaw * Math.PI) / 180), 0],
      ],
      [SHAPES[shape], PATTERNS[pattern]],
    ),
  );
  return Uint32Array.from(words);
}
