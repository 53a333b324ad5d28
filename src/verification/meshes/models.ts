import { MAP_CELLS } from '#shaders/meshes/model/depth_maps.wgsl';
import drawPairsKernel from '#shaders/meshes/model/draw_pairs.wgsl';
import fillGridKernel from '#shaders/meshes/model/fill_grid.wgsl';
import listViewsKernel from '#shaders/meshes/model/list_views.wgsl';
import registerToSelfKernel, { START_COUNT } from '#shaders/meshes/model/register_to_self.wgsl';
import renderViewsKernel, { SAMPLES_PER_THREAD } from '#shaders/meshes/model/render_views.wgsl';
import scatterSamplesKernel from '#shaders/meshes/model/scatter_samples.wgsl';
import selectKeypointsKernel, { CANDIDATE_COUNT } from '#shaders/meshes/model/select_keypoints.wgsl';
import storeSymmetriesKernel from '#shaders/meshes/model/store_symmetries.wgsl';
import {
  GRID_CELLS,
  KEYPOINT_COUNT,
  Model,
  PAIR_VECTORS,
  SAMPLE_COUNT,
  SYMMETRY_COUNT,
  VIEW_COUNT,
} from '#shaders/meshes/model.wgsl';
import { Hypothesis } from '#shaders/verification/hypothesis.wgsl';
import { range } from '../../data/lists';
import type { Pose } from '../../data/pose';
import type { Scope } from '../../gpu/scope';
import { selectDistinct } from './selection';
import type { MeshSurface } from './surface';
import { type Motion, selectSymmetries } from './symmetry';

/** A mesh that is ready to be searched for, as entry `modelIndex` of `models`. */
export interface MeshModel extends Omit<MeshSurface, 'words'> {
  models: GPUBuffer;
  modelIndex: number;
  /** The motions in the model's frame that leave its shape unchanged, the identity first. */
  symmetries: Pose[];
}

/** A buffer with room for `count` models. */
export function allocateModels(scope: Scope, count: number): GPUBuffer {
  return scope.createBuffer(Model.words * count);
}

/**
 * Renders the views of meshes, pairs their keypoints and finds their symmetries, into entries `modelIndices` of `models`.
 * It takes one wait, and 3.5 MB of `scope` for each mesh.
 */
export function buildModels(
  scope: Scope,
  surfaces: MeshSurface[],
  models: GPUBuffer,
  modelIndices: number[],
): Promise<MeshModel[]> {
  const starts = modelIndices.map((modelIndex) => Model.words * modelIndex);
  for (const [i, { radius, diameter, area, hasColor, words }] of surfaces.entries()) {
    scope.write(models, Float32Array.of(radius, diameter, area, Number(hasColor)), starts[i]);
    scope.write(models, words, starts[i] + Model.offsets.samples);
  }
  const allocate = (words: number): GPUBuffer => scope.createBuffer(words * surfaces.length);
  const buffers = {
    models,
    modelIndices: scope.upload(Uint32Array.from(modelIndices)),
    depthMaps: allocate(MAP_CELLS * VIEW_COUNT),
    candidates: allocate(4 * CANDIDATE_COUNT),
    nearest: allocate(GRID_CELLS),
    hypotheses: allocate(Hypothesis.words * START_COUNT),
  };
  /** The arguments and the launch of a kernel with so many threads for each model. */
  const plan = (threads: number, cost: number, groupsPerModel = Math.ceil(threads / 64)) =>
    [
      { ...buffers, groupsPerModel },
      { groups: groupsPerModel * surfaces.length, cost },
    ] as const;
  scope.dispatch(renderViewsKernel, ...plan((VIEW_COUNT * SAMPLE_COUNT) / SAMPLES_PER_THREAD, 15_000));
  scope.dispatch(listViewsKernel, ...plan(VIEW_COUNT, 200_000));
  scope.dispatch(selectKeypointsKernel, ...plan(1, 1_000_000));
  scope.dispatch(drawPairsKernel, ...plan(KEYPOINT_COUNT * PAIR_VECTORS, 10_000));
  scope.dispatch(scatterSamplesKernel, ...plan(SAMPLE_COUNT, 300));
  scope.dispatch(fillGridKernel, ...plan(GRID_CELLS, 3000));
  scope.dispatch(registerToSelfKernel, ...plan(START_COUNT, 150_000));
  const diameters = surfaces.map(({ diameter }) => diameter);
  const distinct = selectDistinct(scope, buffers.hypotheses, {
    diameters,
    groupSize: START_COUNT,
    keptCount: SYMMETRY_COUNT,
  });
  const [args, launch] = plan(SYMMETRY_COUNT, 400_000);
  scope.dispatch(storeSymmetriesKernel, { ...args, starts: distinct }, launch);
  return Promise.all(
    surfaces.map(async ({ words: _, ...surface }, i) => {
      const symmetries = selectSymmetries(surface, await readMotions(scope, models, starts[i]));
      return { ...surface, models, modelIndex: modelIndices[i], symmetries };
    }),
  );
}

async function readMotions(scope: Scope, models: GPUBuffer, start: number): Promise<Motion[]> {
  const rows = await scope.readFloats(models, Hypothesis.words * SYMMETRY_COUNT, start + Model.offsets.symmetries);
  return range(SYMMETRY_COUNT)
    .map((i) => rows.subarray(Hypothesis.words * i))
    .map((row) => ({ pose: Array.from(row.subarray(0, 16)), overlap: row[Hypothesis.offsets.score] }));
}
