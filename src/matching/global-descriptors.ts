import compare, { Bin } from '#shaders/matching/signatures/compare.wgsl';
import { computeOffsets, range } from '../data/lists';
import { COLOR_HISTOGRAM_BINS, type ColorHistogram } from '../features/landmarks/color-histogram';
import type { Scope } from '../gpu/scope';
import { countEntries, type DenseSignatures, readEntryCounts, type Signature } from './signatures';

/** The appearance of a whole frame. */
export interface GlobalDescriptor {
  /** Of its landmarks, and of its dense colour descriptors. */
  signatures: Signature[];
  histogram: ColorHistogram;
}

/** The similarity of one frame to each view, from 0 to 1, by each part of the global descriptor. */
export type GlobalSimilarity = Record<'landmarks' | 'denseColors' | 'histograms', Float32Array>;

/** The global descriptors of some consecutive views of a gallery, on the GPU. */
export interface GlobalDescriptorIndex extends Record<'entries' | 'bins' | 'viewStarts', GPUBuffer> {
  viewCount: number;
  /** Two for each view. */
  entryCounts: Uint32Array;
}

/** The signatures of `views` must fit one binding. */
export function uploadGlobalDescriptors(scope: Scope, views: GlobalDescriptor[]): GlobalDescriptorIndex {
  const signatures = views.flatMap((view) => view.signatures);
  const firstWords = computeOffsets(signatures.map(({ length }) => length));
  const entries = scope.createBuffer(firstWords[signatures.length]);
  for (const [i, signature] of signatures.entries()) scope.write(entries, signature, firstWords[i]);

  const firstBins = computeOffsets(views.map(({ histogram }) => histogram.bins.length));
  const bins = new Uint32Array(Bin.words * firstBins[views.length]);
  const values = new Float32Array(bins.buffer);
  for (const [v, { histogram }] of views.entries()) {
    for (let i = 0, start = Bin.words * firstBins[v]; i < histogram.bins.length; i++, start += Bin.words) {
      bins[start] = histogram.bins[i];
      values[start + Bin.offsets.value] = histogram.values[i];
    }
  }
  const entryCounts = signatures.map(countEntries);
  const firstEntries = computeOffsets(entryCounts);
  const starts = range(views.length + 1).flatMap((v) => [
    firstEntries[2 * v],
    firstEntries[2 * v + 1],
    firstBins[v],
    0,
  ]);
  const viewStarts = scope.upload(Uint32Array.from(starts));
  return {
    entries,
    bins: scope.upload(bins),
    viewStarts,
    viewCount: views.length,
    entryCounts: Uint32Array.from(entryCounts),
  };
}

/** `queryHistograms` holds a dense colour histogram for each frame of `signatures`. */
export async function compareGlobalDescriptors(
  scope: Scope,
  signatures: DenseSignatures,
  queryHistograms: GPUBuffer,
  shards: GlobalDescriptorIndex[],
): Promise<GlobalSimilarity[]> {
  const { entries: queryEntries, wordCount, frameCount } = signatures;
  const firstViews = computeOffsets(shards.map(({ viewCount }) => viewCount));
  const outputStride = firstViews[shards.length];
  const similarities = scope.createBuffer(4 * outputStride * frameCount);
  const args = { queryEntries, queryHistograms, wordCount, binCount: COLOR_HISTOGRAM_BINS, similarities, outputStride };
  for (const [s, shard] of shards.entries()) {
    const launch = { groups: shard.viewCount * frameCount, cost: 20_000 };
    scope.dispatch(compare, { ...args, ...shard, outputStart: firstViews[s] }, launch);
  }
  const [sums, queryCounts] = await Promise.all([
    scope.readFloats(similarities, 4 * outputStride * frameCount),
    readEntryCounts(scope, signatures),
  ]);
  return queryCounts.map((counts, q) => {
    const [landmarks, denseColors, histograms] = range(3).map(() => new Float32Array(outputStride));
    for (const [s, { viewCount, entryCounts }] of shards.entries()) {
      for (let i = 0, v = firstViews[s]; i < viewCount; i++, v++) {
        const start = 4 * (outputStride * q + v);
        landmarks[v] = sums[start] / Math.sqrt(counts[0] * entryCounts[2 * i] || 1);
        denseColors[v] = sums[start + 1] / Math.sqrt(counts[1] * entryCounts[2 * i + 1] || 1);
        histograms[v] = sums[start + 2];
      }
    }
    return { landmarks, denseColors, histograms };
  });
}
