import histogramKernel, { BIN_COUNT } from '#shaders/features/landmarks/color_histogram.wgsl';
import normalizeKernel from '#shaders/features/landmarks/normalize_histogram.wgsl';
import { findIndices } from '../../data/lists';
import type { Scope } from '../../gpu/scope';
import type { DownsampledFrames } from './downsample';

export { BIN_COUNT as COLOR_HISTOGRAM_BINS };

/** A histogram of colours by height, of unit length. Empty bins are left out. */
export interface ColorHistogram {
  bins: Uint32Array;
  values: Float32Array;
}

/** Returns `COLOR_HISTOGRAM_BINS` values for each frame. */
export function computeColorHistograms(scope: Scope, { args, blockCount }: DownsampledFrames): GPUBuffer {
  const [votes, histograms] = [
    scope.createBuffer(BIN_COUNT * args.frameCount),
    scope.createBuffer(BIN_COUNT * args.frameCount),
  ];
  scope.dispatch(histogramKernel, { ...args, votes }, { threads: blockCount, cost: 1000 });
  scope.dispatch(
    normalizeKernel,
    { votes, histograms, binCount: BIN_COUNT },
    { groups: args.frameCount, cost: BIN_COUNT },
  );
  return histograms;
}

export async function readColorHistogram(scope: Scope, histograms: GPUBuffer, frame: number): Promise<ColorHistogram> {
  const values = await scope.readFloats(histograms, BIN_COUNT, BIN_COUNT * frame);
  const bins = findIndices(BIN_COUNT, (bin) => values[bin] > 0);
  return { bins, values: new Float32Array(bins).map((bin) => values[bin]) };
}

export function uploadColorHistograms(scope: Scope, histograms: ColorHistogram[]): GPUBuffer {
  const dense = new Float32Array(BIN_COUNT * histograms.length);
  for (const [f, { bins, values }] of histograms.entries())
    for (let i = 0; i < bins.length; i++) dense[BIN_COUNT * f + bins[i]] = values[i];
  return scope.upload(dense);
}
