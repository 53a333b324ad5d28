import { TILE_CELLS, TILE_SIDE } from '#shaders/meshes/search/cells.wgsl';
import voteKernel, { PEAK_COUNT } from '#shaders/meshes/search/vote.wgsl';
import weighCellsKernel from '#shaders/meshes/search/weigh_cells.wgsl';
import { Hypothesis } from '#shaders/verification/hypothesis.wgsl';
import { sum } from '../../data/lists';
import { computePrefixSums } from '../../gpu/prefix-sums';
import type { Scope } from '../../gpu/scope';
import type { MeshModel } from './models';
import { type MeshImage, type TaskArguments, usesColor } from './tasks';

/** Reference points for a scan's area as large as the mesh's surface. Colour draws them to the likely pixels. */
const REFERENCE_DENSITY = { color: 48, shape: 72 };
const REFERENCE_COUNTS = { min: 128, max: 2048 };
/** A mesh that is known to be present may be too hidden to be named, and few references then fall on it. */
const THOROUGH_FACTOR = 2;

/** Proposes `PEAK_COUNT` poses for each reference point. Each model has room for `groupSize` references. */
export function votePoses(
  scope: Scope,
  image: MeshImage,
  models: MeshModel[],
  taskArguments: TaskArguments,
  isThorough: boolean,
): { peaks: GPUBuffer; groupSize: number; referenceCounts: number[] } {
  const referenceCounts = models.map((model) => {
    const count =
      (REFERENCE_DENSITY[usesColor(image, model) ? 'color' : 'shape'] * sum(image.segmentAreas)) / model.area;
    const clamped = Math.min(REFERENCE_COUNTS.max, Math.max(REFERENCE_COUNTS.min, count));
    return 32 * Math.ceil(((isThorough ? THOROUGH_FACTOR : 1) * clamped) / 32);
  });
  const groupSize = Math.max(...referenceCounts);
  const tileColumnCount = Math.ceil(image.camera.width / TILE_SIDE);
  const cellCount = TILE_CELLS * tileColumnCount * Math.ceil(image.camera.height / TILE_SIDE);
  const weights = scope.createBuffer(cellCount * models.length + 1);
  const peaks = scope.createBuffer(Hypothesis.words * PEAK_COUNT * groupSize * models.length);
  const args = { ...taskArguments, tileColumnCount, cellCount, weights, groupSize, hypotheses: peaks };
  for (const taskIndex of models.keys())
    scope.dispatch(weighCellsKernel, { ...args, taskIndex }, { threads: cellCount, cost: 500 });
  computePrefixSums(scope, weights, cellCount * models.length + 1);
  for (const [taskIndex, referenceCount] of referenceCounts.entries())
    scope.dispatch(voteKernel, { ...args, taskIndex, referenceCount }, { groups: referenceCount, cost: 6000 });
  return { peaks, groupSize, referenceCounts };
}
