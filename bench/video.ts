// Teaches the objects of a simulated video, and scores a tracker on it. The tests use it too.
import { type Frame, findValidPixels, unprojectPixels } from '../src/data/frame';
import { dot } from '../src/data/framing';
import { range } from '../src/data/lists';
import { composePoses, computeDisplacement, computeRotationAngle, invertPose, type Pose } from '../src/data/pose';
import type { Gpu } from '../src/gpu/gpu';
import type { Engine, Gallery, TrackReport } from '../src/index';
import type { Model } from '../src/simulation/catalogue';
import { computeCameraPose } from '../src/simulation/kinect';
import { getViewpoint, renderObjects, renderTable } from '../src/simulation/turntable';
import { computeModelPose, SYMMETRIC_CAN, VIDEO_FORMAT, type VideoShot } from '../src/simulation/video';

const HALF_TURN: Pose = [-1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1];
/** An object is visible if the frame shows this share of its narrowest side's area. */
const MIN_VISIBLE_SHARE = 0.5;
/** In metres. A report that lies farther than this from every object is false. */
const MAX_MATCH_DISTANCE = 0.04;

/** A gallery with `viewCount` views around each model. They state the model's true frame. */
export async function teachModels(engine: Engine, gpu: Gpu, models: Model[], viewCount = 8): Promise<Gallery> {
  const shots = [...new Set(models)].flatMap((model) =>
    range(viewCount).map((i) => ({ model, turn: 5 + (360 * i) / viewCount, elevation: i % 2 === 0 ? 30 : 45 })),
  );
  const frames = await gpu.run((scope) => renderObjects(scope, shots));
  const gallery = await engine.openGallery();
  await gallery.enroll(
    shots.map((shot, i) => ({
      scan: frames[i],
      object: shot.model.object,
      objectPose: computeCameraPose(getViewpoint(shot)),
    })),
  );
  return gallery;
}

export function renderShot(
  gpu: Gpu,
  { objects, occluder, viewpoint }: VideoShot,
  format = VIDEO_FORMAT,
): Promise<Frame> {
  return gpu.run((scope) => renderTable(scope, { models: [...objects, occluder], viewpoint }, format));
}

export function getStamp({ time }: VideoShot): { sec: number; nanosec: number } {
  return { sec: Math.floor(time), nanosec: Math.round(1e9 * (time % 1)) };
}

/** What a report says of one object of a shot. The errors are in metres and degrees, and infinite if it is missed. */
export interface Outcome {
  isVisible: boolean;
  id?: number;
  distance: number;
  angle: number;
}

/** An outcome for each of the shot's objects, and the number of reports that are none of them. */
export function scoreReport(
  shot: VideoShot,
  frame: Frame,
  report: TrackReport,
): { outcomes: Outcome[]; falseCount: number } {
  const positions = unprojectPixels(frame, findValidPixels(frame));
  const outcomes = shot.objects.map((placed): Outcome => {
    const { model } = placed;
    const truth = computeModelPose(placed, shot.viewpoint);
    const isVisible =
      measureVisibleArea(positions, model, truth, frame.camera.fx) > MIN_VISIBLE_SHARE * model.size[1] * model.size[2];
    const [nearest] = report.objects
      .filter(({ object }) => object === model.object)
      .map(({ id, objectPose }) => ({
        id,
        distance: computeDisplacement(objectPose as Pose, truth, [0, model.size[1] / 2, 0]),
        angle: measureAngle(model, objectPose as Pose, truth),
      }))
      .filter(({ distance }) => distance < MAX_MATCH_DISTANCE);
    return { isVisible, ...(nearest ?? { distance: Infinity, angle: Infinity }) };
  });
  return { outcomes, falseCount: report.objects.filter(({ id }) => outcomes.every((own) => own.id !== id)).length };
}

/** Up to the model's symmetries. The two faces of a box or of the dotted bottle differ by a pixel or two. */
function measureAngle(model: Model, pose: Pose, truth: Pose): number {
  const getAxis = (own: Pose): number[] => [own[1], own[5], own[9]];
  // A mug's print repeats around it, so only its handle, along x, shows how it is turned.
  const isHandleHidden =
    model.shape === 'mug' && dot([truth[0], truth[4], truth[8]], [truth[3], truth[7], truth[11]]) > 0;
  if (model === SYMMETRIC_CAN || isHandleHidden)
    return (180 / Math.PI) * Math.acos(Math.min(1, dot(getAxis(pose), getAxis(truth))));
  const equivalents =
    model.shape === 'box' || (model.shape === 'bottle' && model.pattern === 'dots')
      ? [truth, composePoses(truth, HALF_TURN)]
      : [truth];
  return Math.min(...equivalents.map((other) => computeRotationAngle(pose, other)));
}

/** The projected area of the points inside the model's box, in square metres. */
function measureVisibleArea(positions: Float32Array, { size }: Model, pose: Pose, focal: number): number {
  const m = invertPose(pose);
  let area = 0;
  for (let i = 0; i < positions.length; i += 3) {
    const transform = (row: number): number =>
      m[row] * positions[i] + m[row + 1] * positions[i + 1] + m[row + 2] * positions[i + 2] + m[row + 3];
    const isInside =
      Math.abs(transform(0)) < size[0] / 2 + 0.003 &&
      Math.abs(transform(8)) < size[2] / 2 + 0.003 &&
      transform(4) > 0.005 &&
      transform(4) < size[1] + 0.003;
    if (isInside) area += (positions[i + 2] / focal) ** 2;
  }
  return area;
}
