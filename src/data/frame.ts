import { type Cloud, createVec3, pickTriples, type Vec3 } from './cloud';

const MAX_UNDISTORT_ITERATIONS = 20;

/** Looks along +z with y down. Pixel centres have integer coordinates. */
export interface Lens {
  fx: number;
  fy: number;
  cx: number;
  cy: number;
  /** OpenCV's k1, k2, p1, p2, k3, k4, k5 and k6, as far as they are not 0. Absent for rectified images. */
  distortion?: number[];
}

export interface Camera extends Lens {
  /** Depth units in a metre. */
  depthScale: number;
}

/** A depth image, and the colour image of the same pixels, row by row. */
export interface Frame {
  kind: 'frame';
  width: number;
  height: number;
  /** Red, green and blue bytes for each pixel. Null for a sensor without colour. */
  colors: Uint8Array | null;
  /** 0 where the sensor gave no reading. */
  depth: Uint16Array;
  /** Where given, only pixels with a non-zero byte belong to the cloud. */
  mask: Uint8Array | null;
  /** The mask's file labels several objects, so it does not select a single object. */
  hasMultipleObjects?: true;
  camera: Camera;
  /** The image of a separate colour camera. The engine renders the depth in that camera before it uses the frame. */
  colorView?: ColorView;
  /** The frame's width divided by that of the colour image as it was recorded, where they differ. */
  colorScale?: number;
}

export interface ColorView extends Pick<Frame, 'width' | 'height' | 'colors'>, Partial<Pick<Frame, 'mask'>> {
  lens: Lens;
  /** Takes the depth camera's frame into the colour camera's: a row-major 4 × 4 matrix, in metres. */
  depthToColor: number[];
}

export interface ColorFrame extends Frame {
  colors: Uint8Array;
}

/** The column and row of the ray through `x`, `y`, 1. */
export function projectRay({ fx, fy, cx, cy, distortion = [] }: Lens, x: number, y: number): [number, number] {
  const [k1 = 0, k2 = 0, p1 = 0, p2 = 0, k3 = 0, k4 = 0, k5 = 0, k6 = 0] = distortion;
  const r2 = x * x + y * y;
  const radial = (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)));
  const factor = radial + 2 * (p2 * x + p1 * y);
  return [cx + fx * (factor * x + p2 * r2), cy + fy * (factor * y + p1 * r2)];
}

/** x, y, z in metres for each of `pixels`. The inverse of `projectRay` is found by iteration. */
export function unprojectPixels({ width, depth, camera }: Frame, pixels: Uint32Array): Float32Array {
  const { fx, fy, cx, cy, depthScale, distortion } = camera;
  const positions = new Float32Array(3 * pixels.length);
  for (let i = 0; i < pixels.length; i++) {
    const column = pixels[i] % width;
    const row = (pixels[i] - column) / width;
    let x = (column - cx) / fx;
    let y = (row - cy) / fy;
    for (let iteration = 0; distortion && iteration < MAX_UNDISTORT_ITERATIONS; iteration++) {
      const [u, v] = projectRay(camera, x, y);
      if (!(Math.abs(column - u) + Math.abs(row - v) > 0.01)) break;
      x += (column - u) / fx;
      y += (row - v) / fy;
    }
    const z = depth[pixels[i]] / depthScale;
    positions[3 * i] = x * z;
    positions[3 * i + 1] = y * z;
    positions[3 * i + 2] = z;
  }
  return positions;
}

/** The pixels that become points, in row order. With a `stride`, only its multiples. */
export function findValidPixels({ depth, mask }: Frame, stride = 1): Uint32Array {
  const pixels = new Uint32Array(Math.ceil(depth.length / stride));
  let count = 0;
  for (let i = 0, { length } = depth; i < length; i += stride) {
    if (depth[i] !== 0 && mask?.[i] !== 0) pixels[count++] = i;
  }
  return pixels.subarray(0, count);
}

/** The depth image, with zeros outside the mask. */
export function getMaskedDepth({ depth, mask }: Frame): Uint16Array {
  if (!mask) return depth;
  const masked = new Uint16Array(depth.length);
  for (let pixel = 0; pixel < masked.length; pixel++) if (mask[pixel] !== 0) masked[pixel] = depth[pixel];
  return masked;
}

/** In metres. */
export function computeMedianDepth({ depth, mask, camera }: Frame): number {
  const counts = new Uint32Array(2 ** 16);
  for (let i = 0; i < depth.length; i++) if (depth[i] !== 0 && mask?.[i] !== 0) counts[depth[i]]++;
  for (let value = 1; value < counts.length; value++) counts[value] += counts[value - 1];
  const total = counts[counts.length - 1];
  const findValue = (rank: number): number => counts.findIndex((count) => count > rank);
  return total > 0 ? (findValue((total - 1) >> 1) + findValue(total >> 1)) / 2 / camera.depthScale : Number.NaN;
}

/** The frame's pixel that shows `pixel` of the colour image as it was recorded. */
export function convertColorPixel(pixel: number[], { colorScale }: Pick<Frame, 'colorScale'>): [number, number] {
  return pixel.map((value) => (colorScale ? Math.floor((value + 0.5) * colorScale) : value)) as [number, number];
}

/** Mid-grey in a frame without colour. */
export function getPixelColor({ colors }: Frame, pixel: number): Vec3 {
  return createVec3((channel) => colors?.[3 * pixel + channel] ?? 128);
}

/** A copy of the colour image to show. A frame without one is shaded by depth: near is bright, and no reading black. */
export function createDisplayColors(frame: Frame): Uint8Array {
  if (frame.colors) return frame.colors.slice();
  const median = computeMedianDepth(frame) * frame.camera.depthScale;
  const colors = new Uint8Array(3 * frame.depth.length);
  frame.depth.forEach((value, pixel) => {
    if (value > 0) colors.fill(32 + 223 / (1 + (value / median) ** 3), 3 * pixel, 3 * pixel + 3);
  });
  return colors;
}

/** The cloud of some pixels, given their positions in the camera's frame. */
export function createCloudFromPixels(frame: Frame, pixels: Uint32Array, positions: Float32Array): Cloud {
  const colors = frame.colors && pickTriples(frame.colors, pixels);
  return { kind: 'cloud', positions, colors, origin: [0, 0, 0], viewpoint: [0, 0, 0] };
}
