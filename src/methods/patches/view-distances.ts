import type { Job } from '../../data/job';
import { packByCount } from '../../data/lists';
import { type Capture, hasColor, type View } from '../../data/view';
import { COLOR_BINS, PAIR_BINS } from '../../features/patches';
import type { Gpu } from '../../gpu/gpu';
import type { Scope } from '../../gpu/scope';
import { uploadRows } from '../../matching/divergence';
import { computeRowDistances, createMatrix, type Rows } from '../../matching/rows';
import { getPaddedWidth } from '../../matching/sets';
import { visitInBatches } from '../distances';
import type { DistanceVisitor } from '../method';
import { ensurePatches, getAppearance, hasPatches } from './describe';

const ROW_WIDTH = getPaddedWidth(PAIR_BINS + COLOR_BINS + 1);
/** So many rows fit a default binding. */
const BLOCK_ROW_COUNT = 4096;

/** The method ranks objects rather than views, so the map compares the views' histograms and diameters instead. */
export async function computeViewDistances(
  gpu: Gpu,
  gallery: readonly View[],
  captures: readonly Capture[],
  job: Job,
  visit: DistanceVisitor,
): Promise<void> {
  await ensurePatches(gpu, [...gallery, ...captures], job);
  const useColor = gallery.every(hasColor);
  const upload = (scope: Scope, batch: Capture[]): Rows =>
    uploadRows(
      scope,
      batch.map((capture) => createGlobalDescriptor(capture, useColor)),
    );
  const blocks = gpu.createResident((scope) =>
    packByCount(gallery, BLOCK_ROW_COUNT).map((pack) => upload(scope, pack)),
  );
  await visitInBatches(gallery, captures, hasPatches, visit, (batch) =>
    gpu.run(async (scope) => {
      const [galleryBlocks, rows] = [await blocks.get(), upload(scope, batch)];
      const matrix = createMatrix(scope, batch.length, gallery.length);
      for (const [b, block] of galleryBlocks.entries())
        computeRowDistances(scope, 'l2', rows, block, { width: ROW_WIDTH }, { ...matrix, start: b * BLOCK_ROW_COUNT });
      const values = await scope.readFloats(matrix.buffer, batch.length * gallery.length);
      return batch.map((_, c) => values.subarray(c * gallery.length, (c + 1) * gallery.length));
    }, job.signal),
  ).finally(() => blocks.free());
}

/** The square roots of the histograms, whose L2 distance is Hellinger's, and the logarithm of the diameter. */
function createGlobalDescriptor(capture: Capture, useColor: boolean): Float32Array {
  const { pairs, colors, diameter = 1 } = getAppearance(capture);
  const row = new Float32Array(ROW_WIDTH);
  row.set(pairs);
  if (useColor) row.set(colors, PAIR_BINS);
  return row.map(Math.sqrt).fill(Math.log(diameter), -1);
}
