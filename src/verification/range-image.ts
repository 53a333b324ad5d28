import describeSeedsKernel from '#shaders/verification/describe_seeds.wgsl';
import fitSurfelsKernel from '#shaders/verification/fit_surfels.wgsl';
import resolveKernel from '#shaders/verification/resolve.wgsl';
import sampleColorsKernel from '#shaders/verification/sample_colors.wgsl';
import { Seed } from '#shaders/verification/seed.wgsl';
import splatKernel from '#shaders/verification/splat.wgsl';
import { Surfel } from '#shaders/verification/surfel.wgsl';
import type { Frame } from '../data/frame';
import { sampleIndices } from '../data/lists';
import type { Source } from '../data/source';
import type { LoadedBatch } from '../geometry/batch';
import type { Scope } from '../gpu/scope';
import type { RangeCamera } from './camera';

/** A prime, so that the samples do not follow the image's columns. */
const WHITE_SAMPLE_COUNT = 499;

/** In metres. Every object of 4 cm gets a few seeds. */
const SCENE_SEED_SPACING = 0.016;
const CUT_OUT_SEED_COUNT = 400;

/** A cut-out scan holds one thing and nothing else. */
export type ScanKind = 'scene' | 'cutOut';

/** Depth, normal and colour for each pixel of a camera, and seeds on a lattice of pixels, on the GPU. */
export interface RangeImage {
  camera: RangeCamera;
  kind: ScanKind;
  hasColor: boolean;
  /** Two estimates of the light's colour, laid out as a `mat2x3f`. Zeros without a colour image. */
  whites: number[];
  args: { lens: GPUBuffer; surfels: GPUBuffer; seeds: GPUBuffer; seedCount: number; scanHasColor: number };
}

/** A source that has been uploaded as cloud `index` of `batch`. */
export interface UploadedScan {
  source: Source;
  batch: LoadedBatch;
  index: number;
  /** For each point of the batch, its segment's index plus 1, or 0. At most 254. */
  pointLabels?: GPUBuffer;
}

/** Draws a scan as `camera` sees it. A frame also gives the colours of its pixels that have no depth. A view is a cut-out with a seed at every pixel. */
export function renderRangeImage(
  scope: Scope,
  scan: UploadedScan,
  camera: RangeCamera,
  kind: ScanKind | 'view',
): RangeImage {
  const { source, batch, index, pointLabels } = scan;
  const { width, height } = camera;
  const threads = width * height;
  const args = {
    lens: scope.upload(Float32Array.of(...camera.centre, width, height, camera.focal, 0)),
    points: batch.buffers.points,
    firstPoint: batch.starts[index],
    pointCount: batch.counts[index],
    pointLabels: pointLabels ?? batch.buffers.points,
    labelCount: pointLabels ? batch.counts[index] : 0,
    cameraPose: scope.upload(Float32Array.from(camera.pose)),
    nearest: scope.createBuffer(threads),
    sums: scope.createBuffer(6 * threads),
    colors: scope.createBuffer(threads),
    samples: scope.createBuffer(2 * threads),
    surfels: scope.createBuffer(Surfel.words * threads),
  };
  for (const SUM of [0, 1]) scope.dispatch(splatKernel, args, { threads: args.pointCount, constants: { SUM } });
  const loaded = batch.frames[index];
  if (loaded?.frame.colors) {
    const { frame, frameColors } = loaded;
    const mask = frame.mask ? scope.uploadBytes(frame.mask) : frameColors;
    scope.dispatch(
      sampleColorsKernel,
      { ...args, camera: loaded.args.camera, frameColors, mask, frameWidth: frame.width, frameHeight: frame.height },
      { threads, constants: { HAS_MASK: Number(frame.mask !== null) } },
    );
  }
  scope.dispatch(resolveKernel, args, { threads });
  scope.dispatch(fitSurfelsKernel, args, { threads, cost: 1500 });

  const strides = {
    scene: SCENE_SEED_SPACING / camera.pixelSide,
    cutOut: Math.sqrt(threads / CUT_OUT_SEED_COUNT),
    view: 1,
  };
  const stride = Math.max(1, Math.round(strides[kind]));
  const columnCount = Math.ceil(width / stride);
  const seedCount = columnCount * Math.ceil(height / stride);
  const seeds = scope.createBuffer(Seed.words * seedCount);
  scope.dispatch(
    describeSeedsKernel,
    { ...args, seeds, seedCount, columnCount, stride },
    { threads: seedCount, cost: 3000 },
  );
  const hasColor = source.colors !== null;
  return {
    camera,
    kind: kind === 'view' ? 'cutOut' : kind,
    hasColor,
    whites: source.kind === 'frame' && source.colors ? estimateWhites(source.colors, source.mask) : Array(8).fill(0),
    args: { lens: args.lens, surfels: args.surfels, seeds, seedCount, scanHasColor: Number(hasColor) },
  };
}

/** The frame's mean colour, and that of its brightest tenth. A masked object is left out, since it may fill the frame. */
export function estimateWhites(colors: Uint8Array, mask: Frame['mask']): number[] {
  // Each key holds a sample's darkness and then its pixel, so that a numeric sort puts the brightest first.
  const pixels = sampleIndices(colors.length / 3, WHITE_SAMPLE_COUNT).filter((pixel) => !mask?.[pixel]);
  const keys = new Float64Array(pixels)
    .map((pixel) => 2 ** 32 * (765 - colors[3 * pixel] - colors[3 * pixel + 1] - colors[3 * pixel + 2]) + pixel)
    .sort();
  return [keys.length, Math.ceil(keys.length / 10)].flatMap((count) => {
    const totals = [0, 0, 0, 0];
    for (let i = 0; i < count; i++)
      for (let channel = 0; channel < 3; channel++) totals[channel] += colors[3 * (keys[i] >>> 0) + channel] + 1;
    return totals.map((total) => total / (count || 1));
  });
}
