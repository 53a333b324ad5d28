import { Task } from '#shaders/meshes/search/task.wgsl';
import { dot } from '../../data/framing';
import { range } from '../../data/lists';
import { applyPose } from '../../data/pose';
import type { Plane } from '../../geometry/planes';
import type { Scope } from '../../gpu/scope';
import type { RangeImage } from '../range-image';
import type { MeshModel } from './models';

const SUPPORT_COUNT = 4;
const NO_SUPPORT = [0, 0, 0, 1000];
/** In bytes. The brightest tenth of a frame is scaled towards this grey, by at most `MAX_GAIN`. */
const WHITE = 215;
const MAX_GAIN = 2;

/** A range image, with what is known of the scan around it. */
export interface MeshImage extends RangeImage {
  /** Tables, floors and walls, relative to the scan's origin, with their areas in square metres. */
  supports: (Pick<Plane, 'centre' | 'normal'> & { area: number })[];
  /** The area of each segment that the image's labels refer to, in square metres. */
  segmentAreas: number[];
  /** The sensor's noise, as a multiple of a consumer sensor's: one float. */
  noiseScale: GPUBuffer;
}

export type TaskArguments = Pick<RangeImage['args'], 'lens' | 'surfels'> &
  Record<'models' | 'tasks' | 'noiseScale' | 'segmentAreas', GPUBuffer>;

export function usesColor(image: RangeImage, model: MeshModel): boolean {
  return image.hasColor && model.hasColor;
}

/** The arguments of kernels that look for `models`, which share one buffer, in `image`. */
export function uploadTasks(scope: Scope, image: MeshImage, models: MeshModel[]): TaskArguments {
  const words = new Float32Array(Task.words * models.length);
  const gain = image.whites.slice(4, 7).map((white) => (white > 0 ? Math.min(MAX_GAIN, WHITE / white) : 1));
  const planes = image.supports.map(({ centre, normal, area }) => {
    const [position, tip] = [centre, centre.map((value, axis) => value + normal[axis])].map((point) =>
      applyPose(image.camera.pose, point as Plane['centre']),
    );
    const turned = tip.map((value, axis) => value - position[axis]);
    return { area, equation: [...turned, -dot(turned, position)] };
  });
  for (const [t, model] of models.entries()) {
    const row = words.subarray(Task.words * t);
    const supports = planes.filter(({ area }) => area > model.diameter ** 2);
    row.set(range(SUPPORT_COUNT).flatMap((i) => supports[i]?.equation ?? NO_SUPPORT));
    row.set(gain, Task.offsets.gain);
    new Uint32Array(words.buffer)[Task.words * t + Task.offsets.modelIndex] = model.modelIndex;
    row[Task.offsets.scanColorWeight] = Number(image.hasColor);
    row[Task.offsets.colorWeight] = Number(usesColor(image, model));
    row[Task.offsets.isCutOut] = Number(image.kind === 'cutOut');
  }
  // A surfel's label is the index of its segment plus 2.
  const segmentAreas = scope.upload(Float32Array.from(range(256), (label) => image.segmentAreas[label - 2] ?? 0));
  return {
    ...image.args,
    segmentAreas,
    models: models[0].models,
    tasks: scope.upload(words),
    noiseScale: image.noiseScale,
  };
}
