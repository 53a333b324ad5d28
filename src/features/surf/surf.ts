import descriptor from '#shaders/features/surf/descriptor.wgsl';
import downsampleRotated from '#shaders/features/surf/downsample_rotated.wgsl';
import downsampleUpright from '#shaders/features/surf/downsample_upright.wgsl';
import grey from '#shaders/features/surf/grey.wgsl';
import integrate from '#shaders/features/surf/integrate.wgsl';
import orientation from '#shaders/features/surf/orientation.wgsl';
import sizeKeys, { BUCKET_COUNT } from '#shaders/features/surf/size_keys.wgsl';
import { WINDOW_WORDS, WINDOWS_IN_GROUP } from '#shaders/features/surf/window.wgsl';
import { MAX_SET_SIZE } from '../../data/limits';
import { findCoprimeStride, range } from '../../data/lists';
import type { Images } from '../../geometry/images';
import type { Scope } from '../../gpu/scope';
import { SORT_KEY_WORDS, sortKeys } from '../../gpu/sort';
import { SURF_LENGTH } from '../stage';
import { findKeypoints, readKeypoints, type SurfKeypoint, uploadKeypoints } from './keypoints';

export interface SurfOptions {
  /** Only keypoints whose response exceeds it are described. */
  threshold: number;
  upright: boolean;
}

/** Keypoints on the GPU, and the images that their descriptors are computed from. */
export type SurfDetection = Images['args'] &
  Record<'greyQuads' | 'integral' | 'keypoints', GPUBuffer> & { keypointCount: number };

/** Each frame's keypoints within its mask, strongest first, and a row for each of them in order. */
export interface ImageFeatures {
  keypoints: SurfKeypoint[][];
  rows: GPUBuffer;
}

/** SURF as OpenCV computes it: four octaves of three searched layers, and 64 values. */
export async function extractSurf(scope: Scope, images: Images, options: SurfOptions): Promise<ImageFeatures> {
  const detection = detectSurf(scope, images, options.threshold, MAX_SET_SIZE);
  const found = await readKeypoints(scope, detection.keypoints, detection.keypointCount);
  const packed = { ...detection, keypoints: uploadKeypoints(scope, found), keypointCount: found.length };
  return {
    keypoints: images.frames.map((_, f) => found.filter(({ frame }) => frame === f)),
    rows: describeSurf(scope, packed, options),
  };
}

/** Each frame gets `maxCount` entries of `keypoints`, strongest first and padded with zeros. */
export function detectSurf(scope: Scope, images: Images, threshold: number, maxCount: number): SurfDetection {
  const { width, height, frameCount } = images.args;
  const args = {
    ...images.args,
    greyQuads: scope.createBuffer(images.area * frameCount),
    integral: scope.createBuffer((width + 1) * (height + 1) * frameCount),
  };
  scope.dispatch(grey, args, { threads: images.area * frameCount });
  scope.dispatch(integrate, args, { threads: height * frameCount, cost: 20 * width, constants: { COLUMNS: 0 } });
  scope.dispatch(integrate, args, { threads: width * frameCount, cost: 20 * height, constants: { COLUMNS: 1 } });
  const keypoints = findKeypoints(scope, images, args.integral, threshold, maxCount);
  return { ...args, keypoints, keypointCount: maxCount * frameCount };
}

/** Returns a row for each entry of `detection.keypoints`. */
export function describeSurf(scope: Scope, detection: SurfDetection, { threshold, upright }: SurfOptions): GPUBuffer {
  const threads = detection.keypointCount;
  const groups = Math.ceil(threads / WINDOWS_IN_GROUP);
  const args = {
    ...detection,
    threshold,
    // An upright window takes the same time whatever its size.
    order: upright ? scope.upload(new Uint32Array(range(threads))) : sortBySize(scope, detection, threshold),
    groupCount: groups,
    // A software adapter gives each core a run of workgroups, so those of large windows are spread out.
    groupStride: upright ? 1 : findCoprimeStride(groups),
    orientations: scope.createBuffer(2 * threads),
    windows: scope.createBuffer(WINDOW_WORDS * threads),
    rows: scope.createBuffer(SURF_LENGTH * threads),
  };
  if (upright) {
    scope.dispatch(downsampleUpright, args, { groups, cost: 3000 });
  } else {
    scope.dispatch(orientation, args, { threads, cost: 60_000 });
    scope.dispatch(downsampleRotated, args, { groups, cost: 40_000 });
  }
  scope.dispatch(descriptor, args, { threads, cost: 10_000 });
  return args.rows;
}

/** A workgroup takes as long as its largest window, so windows of one size go together. */
function sortBySize(scope: Scope, detection: SurfDetection, threshold: number): GPUBuffer {
  const keys = scope.createBuffer(SORT_KEY_WORDS * detection.keypointCount);
  scope.dispatch(sizeKeys, { ...detection, threshold, keys }, { threads: detection.keypointCount });
  return sortKeys(scope, keys, detection.keypointCount, BUCKET_COUNT).sortedIndices;
}
