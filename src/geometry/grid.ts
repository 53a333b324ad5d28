import gridCount from '#shaders/geometry/grid_count.wgsl';
import gridOrder from '#shaders/geometry/grid_order.wgsl';
import gridScatter from '#shaders/geometry/grid_scatter.wgsl';
import { computePrefixSums } from '../gpu/prefix-sums';
import type { Scope } from '../gpu/scope';
import type { Batch } from './batch';

/** Up to this size a cloud cannot exceed a slice's budget, so its density is not worth a round trip. */
export const SMALL_CLOUD = 30_000;

/** The radius over a cell's side. Below 1, so that rounding never puts neighbours two cells apart. */
export const CELL_MARGIN = 0.99;

/** A batch prepared for searches of one radius. */
export interface Grid {
  batch: Batch;
  /** What `batch.wgsl` and `grid.wgsl` need. */
  args: Batch['buffers'] & { entries: GPUBuffer; slotStarts: GPUBuffer; radius: number; cellsPerMetre: number };
  /** Roughly how many points one search visits. */
  candidates: number;
}

/** Builds a grid for clouds of unknown density. For a large cloud it reads the density back, which costs a wait. */
export async function buildGrid(scope: Scope, batch: Batch, radius: number): Promise<Grid> {
  const { maxSlotCount, sortSlots } = scatterPoints(scope, batch, radius);
  const large = batch.counts.some((count) => count > SMALL_CLOUD);
  return sortSlots(large ? (await scope.readWords(maxSlotCount, 1))[0] : 0);
}

/** Builds a grid without a wait. `pointsPerCell` sizes the slices; the default suits voxels and their neighbours. */
export function recordGrid(scope: Scope, batch: Batch, radius: number, pointsPerCell = 0): Grid {
  return scatterPoints(scope, batch, radius).sortSlots(pointsPerCell);
}

function scatterPoints(
  scope: Scope,
  batch: Batch,
  radius: number,
): { maxSlotCount: GPUBuffer; sortSlots(pointsPerCell: number): Grid } {
  const slotStarts = scope.createBuffer(batch.slots + 1);
  const cellsPerMetre = CELL_MARGIN / radius;
  const args = { ...batch.buffers, entries: scope.createBuffer(4 * batch.length), slotStarts, radius, cellsPerMetre };
  const maxSlotCount = scope.createBuffer(1);
  const work = {
    ...args,
    arrivals: scope.createBuffer(2 * batch.length),
    scattered: scope.createBuffer(2 * batch.length),
  };
  const threads = batch.length;

  scope.dispatch(gridCount, { ...work, slotCounts: slotStarts }, { threads });
  computePrefixSums(scope, slotStarts, batch.slots + 1);
  scope.dispatch(gridScatter, { ...work, maxSlotCount }, { threads });
  const sortSlots = (pointsPerCell: number): Grid => {
    scope.dispatch(gridOrder, work, { threads, cost: 10 * (64 + pointsPerCell) });
    return { batch, args, candidates: 16 * (64 + pointsPerCell) };
  };
  return { maxSlotCount, sortSlots };
}
