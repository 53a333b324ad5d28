import candidatesKernel from '#shaders/features/surf/candidates.wgsl';
import hessian from '#shaders/features/surf/hessian.wgsl';
import { Keypoint } from '#shaders/features/surf/keypoint.wgsl';
import maxima from '#shaders/features/surf/maxima.wgsl';
import selectStrongest from '#shaders/features/surf/select_strongest.wgsl';
import { BUCKETS_PER_FRAME } from '#shaders/features/surf/sort_key.wgsl';
import { findIndices, range, sum } from '../../data/lists';
import type { Images } from '../../geometry/images';
import type { Scope } from '../../gpu/scope';
import { SORT_KEY_WORDS, sortKeys } from '../../gpu/sort';

const OCTAVES = 4;
const LAYERS = 3;
/** About as many threads as a cluttered room gives candidates. With more, each thread refines several. */
const PIXELS_PER_THREAD = 64;

export type SurfKeypoint = Record<'x' | 'y' | 'size' | 'response' | 'laplacian' | 'octave' | 'frame', number>;

/** Each frame's maxima of the Hessian's determinant within its mask, strongest first, padded with zeros to `maxCount`. */
export function findKeypoints(
  scope: Scope,
  images: Images,
  integral: GPUBuffer,
  threshold: number,
  maxCount: number,
): GPUBuffer {
  const { width, height, frameCount } = images.args;
  const cellCounts = range(OCTAVES).map((octave) => (width >> octave) * (height >> octave) * frameCount);
  // Strict maxima are never neighbours, so 2 × 2 cells hold at most two in their three layers.
  const keyCount = Math.ceil(sum(cellCounts) / 2);
  const args = {
    ...images.args,
    ...uploadMasks(scope, images),
    integral,
    threshold,
    maxCount,
    candidates: scope.createBuffer(LAYERS * sum(cellCounts)),
    candidateCount: scope.createBuffer(1),
    keys: scope.createBuffer(SORT_KEY_WORDS * keyCount),
    maximumCount: scope.createBuffer(1),
    keypoints: scope.createBuffer(Keypoint.words * maxCount * frameCount),
  };
  for (const [octave, threads] of cellCounts.entries()) {
    const octaveArgs = { ...args, octave, levels: scope.createBuffer(threads) };
    scope.dispatch(hessian, octaveArgs, { threads, cost: 600 });
    scope.dispatch(candidatesKernel, octaveArgs, { threads });
  }
  const groups = Math.ceil((images.area * frameCount) / PIXELS_PER_THREAD / maxima.workgroupSize);
  scope.dispatch(maxima, { ...args, threadCount: groups * maxima.workgroupSize }, { groups, cost: 16_000 });
  const sorted = sortKeys(scope, args.keys, keyCount, BUCKETS_PER_FRAME * frameCount);
  scope.dispatch(selectStrongest, { ...args, ...sorted }, { threads: maxCount * frameCount });
  return args.keypoints;
}

/** Reads the result of `findKeypoints` without its padding. */
export async function readKeypoints(scope: Scope, keypoints: GPUBuffer, length: number): Promise<SurfKeypoint[]> {
  const values = await scope.readFloats(keypoints, Keypoint.words * length);
  const { words, offsets } = Keypoint;
  return Array.from(
    findIndices(length, (k) => values[words * k + offsets.size] > 0),
    (k) => {
      const getValue = (offset: number): number => values[words * k + offset];
      return {
        x: getValue(offsets.centre),
        y: getValue(offsets.centre + 1),
        size: getValue(offsets.size),
        response: getValue(offsets.response),
        laplacian: getValue(offsets.laplacian),
        octave: getValue(offsets.octave),
        frame: getValue(offsets.frame),
      };
    },
  );
}

export function uploadKeypoints(scope: Scope, keypoints: SurfKeypoint[]): GPUBuffer {
  const values = new Float32Array(Keypoint.words * keypoints.length);
  for (const [k, { x, y, size, response, laplacian, octave, frame }] of keypoints.entries())
    values.set([x, y, size, response, laplacian, octave, frame], Keypoint.words * k);
  return scope.upload(values);
}

export function getPixelIndex({ x, y }: SurfKeypoint, width: number): number {
  return Math.round(y) * width + Math.round(x);
}

function uploadMasks(scope: Scope, { frames, area }: Images): { mask: GPUBuffer; useMask: number } {
  if (frames.every(({ mask }) => !mask)) return { mask: scope.createBuffer(1), useMask: 0 };
  const bytes = new Uint8Array(4 * Math.ceil((area * frames.length) / 4)).fill(1);
  for (const [f, { mask }] of frames.entries()) bytes.set(mask ?? [], f * area);
  return { mask: scope.upload(new Uint32Array(bytes.buffer)), useMask: 1 };
}
