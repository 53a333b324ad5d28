import { Comparison as ComparisonLayout } from '#shaders/meshes/search/comparison.wgsl';
import verifyKernel, { Verification as Layout, MASK_SIDE } from '#shaders/meshes/search/verify.wgsl';
import { range } from '../../data/lists';
import { composePoses, invertPose, type Pose } from '../../data/pose';
import type { Scope } from '../../gpu/scope';
import { uploadStarts } from '../stages';
import type { MeshModel } from './models';
import { type MeshImage, type TaskArguments, uploadTasks } from './tasks';

/** Of a point of the silhouette in the last stages of ICP, against one of the surface. */
export const COLOR_EDGE_WEIGHT = 4;
/** Enough for a mesh that has moved by about a tenth of its diameter. */
const REFINEMENT = { iterationCount: 14, maxPoints: 256, initialToleranceScale: 2, colorEdgeWeight: COLOR_EDGE_WEIGHT };

export type Comparison = Record<keyof typeof ComparisonLayout.offsets, number>;

/** A mesh at one pose, with the values of verify.wgsl. */
export interface MeshHypothesis<Model extends MeshModel = MeshModel> {
  model: Model;
  /** The index of `model` in the list that was given. */
  taskIndex: number;
  image: MeshImage;
  /** Takes the model's frame into the image's. */
  pose: Pose;
  logOdds: number;
  /** In metres. */
  tolerance: number;
  /** The confirmed part of a square of pixels, as a row of bits for each row of cells. */
  mask: { left: number; top: number; cellSide: number; rows: Float32Array };
  comparison: Comparison;
}

type Stage = Record<keyof typeof REFINEMENT | 'fanIn' | 'resultCount', number> & { starts: GPUBuffer };

/** Refines and measures the best of each `fanIn` starts, `resultCount` for each model. It takes one wait. */
export async function verifyHypotheses<Model extends MeshModel>(
  scope: Scope,
  image: MeshImage,
  models: Model[],
  args: TaskArguments & Stage,
): Promise<MeshHypothesis<Model>[]> {
  const count = args.resultCount * models.length;
  const verifications = scope.createBuffer(Layout.words * count);
  scope.dispatch(verifyKernel, { ...args, verifications }, { groups: count, cost: 10_000 });
  const values = await scope.readFloats(verifications, Layout.words * count);
  const { offsets } = Layout;
  return range(count)
    .filter((i) => values[Layout.words * i + offsets.comparison + ComparisonLayout.offsets.confirmed] > 0)
    .map((i) => {
      const row = values.subarray(Layout.words * i);
      const taskIndex = Math.floor(i / args.resultCount);
      const fields = Object.entries(ComparisonLayout.offsets).map(([name, at]) => [name, row[offsets.comparison + at]]);
      return {
        model: models[taskIndex],
        taskIndex,
        image,
        pose: Array.from(row.subarray(0, 16)),
        logOdds: row[offsets.logOdds],
        tolerance: row[offsets.tolerance],
        mask: {
          left: row[offsets.maskLeft],
          top: row[offsets.maskTop],
          cellSide: row[offsets.maskCellSide],
          rows: row.subarray(offsets.mask, offsets.mask + MASK_SIDE),
        },
        comparison: Object.fromEntries(fields),
      };
    });
}

/** Refines and measures given poses, with no search. Their models share one buffer. It takes one wait. */
export function verifyPoses<Model extends MeshModel>(
  scope: Scope,
  image: MeshImage,
  given: Pick<MeshHypothesis<Model>, 'model' | 'pose'>[],
): Promise<MeshHypothesis<Model>[]> {
  const models = given.map(({ model }) => model);
  const poses = given.map(({ pose }) => [pose]);
  const stage = { ...REFINEMENT, starts: uploadStarts(scope, poses, 1), fanIn: 1, resultCount: 1 };
  return verifyHypotheses(scope, image, models, { ...uploadTasks(scope, image, models), ...stage });
}

/** Takes the model's frame into the scan's `positions`. */
export function getScanPose({ image, pose }: MeshHypothesis): Pose {
  return composePoses(invertPose(image.camera.pose), pose);
}
