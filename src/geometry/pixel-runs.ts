import { RUN_PIXELS, Run } from '#shaders/geometry/pixel_runs.wgsl';
import { type Frame, getMaskedDepth } from '../data/frame';
import type { Scope } from '../gpu/scope';

/** A frame's depth on the GPU, and which of its pixels become points. A workgroup takes one run of a row. */
export interface PixelRuns {
  frame: Frame;
  pointCount: number;
  runCount: number;
  args: { width: number; height: number; camera: GPUBuffer; depths: GPUBuffer; runs: GPUBuffer };
}

export function loadPixelRuns(scope: Scope, frame: Frame): PixelRuns {
  const { width, height } = frame;
  const stride = width + (width % 2);
  const depths = packDepths(frame, stride);
  const runs = new Uint32Array(Run.words * height * Math.ceil(width / RUN_PIXELS));
  let [pointCount, runCount] = [0, 0];
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x += RUN_PIXELS) {
      const first = (y * stride + x) / 2;
      const pairs = Math.min(RUN_PIXELS, stride - x) / 2;
      let lefts = 0;
      let rights = 0;
      let points = 0;
      for (let pair = 0; pair < pairs; pair++) {
        // The carry out of each half word tells whether it is zero, without a branch.
        const word = depths[first + pair];
        const left = ((word & 0xffff) + 0xffff) >> 16;
        const right = ((word >>> 16) + 0xffff) >> 16;
        lefts |= left << pair;
        rights |= right << pair;
        points += left + right;
      }
      if (points === 0) continue;
      const start = Run.words * runCount++;
      runs[start] = x;
      runs[start + 1] = y;
      runs[start + 2] = pointCount;
      runs[start + 3] = lefts;
      runs[start + 4] = rights;
      pointCount += points;
    }
  }
  const args = {
    width,
    height,
    camera: scope.upload(Float32Array.from(packCamera(frame))),
    depths: scope.upload(depths),
    runs: scope.upload(runs.subarray(0, Run.words * runCount)),
  };
  return { frame, pointCount, runCount, args };
}

export function packCamera({ camera }: Pick<Frame, 'camera'>): number[] {
  const { fx, fy, cx, cy, depthScale, distortion = [] } = camera;
  const [k1 = 0, k2 = 0, p1 = 0, p2 = 0, k3 = 0, k4 = 0, k5 = 0, k6 = 0] = distortion;
  return [fx, fy, cx, cy, p1, p2, depthScale, Number(distortion.length > 0), k1, k2, k3, 0, k4, k5, k6, 0];
}

/** Two to a word, in rows of `stride`, and zero outside the mask. */
function packDepths(frame: Frame, stride: number): Uint32Array {
  const { width, height } = frame;
  const depth = getMaskedDepth(frame);
  if (stride === width && depth.byteOffset % 4 === 0)
    return new Uint32Array(depth.buffer, depth.byteOffset, depth.length / 2);
  const padded = new Uint16Array(stride * height);
  for (let y = 0; y < height; y++) padded.set(depth.subarray(y * width, (y + 1) * width), y * stride);
  return new Uint32Array(padded.buffer);
}
