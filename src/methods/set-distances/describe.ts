import type { Job } from '../../data/job';
import { MAX_SET_SIZE } from '../../data/limits';
import { computeOffsets, packByWeight, range } from '../../data/lists';
import { countPoints } from '../../data/source';
import type { Capture, Description } from '../../data/view';
import { DESCRIPTORS, type DescriptorName } from '../../features/descriptors';
import { gatherRows } from '../../gpu/gather';
import type { Gpu } from '../../gpu/gpu';
import type { Scope } from '../../gpu/scope';
import { getPaddedWidth, packSets, QUERY_BLOCK_ROWS, readRows } from '../../matching/sets';
import { hasDescription, writeDescription } from '../codec';
import { createCodec, type DescriptorConfig } from './codecs';
import { analyseSurface, type Surface } from './surface';

/** Batches grow or shrink to take about this long, which paces progress on slow and fast adapters alike. */
const BATCH_MS = 400;
const BATCH_POINTS = { min: 16_384, max: 1_048_576 };

/** Descriptors that are still on the GPU: `keypoints[i].length` rows for `captures[i]`, in turn. */
export interface DescribedPack {
  captures: Capture[];
  keypoints: Uint32Array[];
  rows: GPUBuffer;
}

/** Stores in each capture the descriptions that it lacks. Returns the seconds that each descriptor needed. */
export async function ensureDescribed(
  gpu: Gpu,
  captures: readonly Capture[],
  descriptors: DescriptorName[],
  config: Omit<DescriptorConfig, 'descriptor'>,
  job: Job = {},
): Promise<number[]> {
  const codecs = descriptors.map((descriptor) => createCodec({ ...config, descriptor }));
  const undescribed = [...new Set(captures)].filter((capture) =>
    codecs.some((codec) => !hasDescription(capture, codec)),
  );
  const descriptorSeconds = descriptors.map(() => 0);
  const start = performance.now();
  await forEachBatch(gpu, undescribed, config, job, async (scope, surface, batch) => {
    for (const [d, descriptor] of descriptors.entries()) {
      if (batch.every((capture) => hasDescription(capture, codecs[d]))) continue;
      const started = performance.now();
      await forEachPack(scope, surface, batch, descriptor, QUERY_BLOCK_ROWS, async (inner, pack) => {
        const descriptions = await readPack(inner, pack, DESCRIPTORS[descriptor].length);
        for (const [i, capture] of pack.captures.entries()) writeDescription(capture, codecs[d], descriptions[i]);
      });
      descriptorSeconds[d] += (performance.now() - started) / 1000;
    }
  });
  const sharedSeconds = descriptorSeconds.reduce((rest, seconds) => rest - seconds, (performance.now() - start) / 1000);
  return descriptorSeconds.map((seconds) => seconds + sharedSeconds);
}

/** Runs the geometry stages on `captures`, one batch in each GPU run. */
export async function forEachBatch(
  gpu: Gpu,
  captures: readonly Capture[],
  { settings, useColor }: Omit<DescriptorConfig, 'descriptor'>,
  job: Job,
  visit: (scope: Scope, surface: Surface, batch: Capture[]) => Promise<void>,
): Promise<void> {
  const sizes = captures.map(({ source }) => countPoints(source));
  let capacity = BATCH_POINTS.min;
  for (let done = 0; done < captures.length;) {
    job.onProgress?.({ stage: 'Describing', done, total: captures.length });
    const count = packByWeight(sizes.slice(done, done + 1024), (size) => size, capacity)[0].length;
    const batch = captures.slice(done, done + count);
    const sources = batch.map(({ source }) => source);
    const start = performance.now();
    await gpu.run(
      async (scope) => visit(scope, await analyseSurface(scope, sources, settings, useColor), batch),
      job.signal,
    );
    capacity *= Math.min(4, BATCH_MS / (performance.now() - start));
    capacity = Math.min(BATCH_POINTS.max, Math.max(BATCH_POINTS.min, capacity));
    done += count;
  }
}

/** Describes a batch's keypoints, in packs of at most `rowLimit` rows. */
export async function forEachPack(
  scope: Scope,
  surface: Surface,
  captures: Capture[],
  descriptor: DescriptorName,
  rowLimit: number,
  visit: (scope: Scope, pack: DescribedPack) => Promise<void>,
): Promise<void> {
  const { describe, length } = DESCRIPTORS[descriptor];
  const countUsable = (c: number): number =>
    surface.keypoints[c].length > MAX_SET_SIZE ? 0 : surface.keypoints[c].length;
  for (const clouds of packSets(range(captures.length), countUsable, rowLimit)) {
    await scope.runNested(async (inner) => {
      const keypoints = clouds.map((c) => surface.keypoints[c].slice(0, countUsable(c)));
      const centres = clouds.map((c) => surface.centres[c].subarray(0, 3 * countUsable(c)));
      const { rows, described } = await describe(inner, { ...surface, keypoints, centres });
      const starts = computeOffsets(keypoints.map((indices) => indices.length));
      const kept = Uint32Array.from(described.keys()).filter((row) => described[row]);
      await visit(inner, {
        captures: clouds.map((c) => captures[c]),
        keypoints: keypoints.map((indices, i) =>
          Uint32Array.from(indices, (index) => index - surface.batch.starts[clouds[i]]).filter(
            (_, k) => described[starts[i] + k],
          ),
        ),
        rows: kept.length === described.length ? rows : gatherRows(inner, rows, getPaddedWidth(length), kept),
      });
    });
  }
}

async function readPack(scope: Scope, pack: DescribedPack, length: number): Promise<Description[]> {
  const starts = computeOffsets(pack.keypoints.map((indices) => indices.length));
  const values = await readRows(scope, pack.rows, starts[pack.keypoints.length], length);
  return pack.keypoints.map((keypoints, i) => ({
    keypoints,
    descriptors: values.slice(starts[i] * length, starts[i + 1] * length),
  }));
}
