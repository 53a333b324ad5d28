import { createVec3, type Vec3 } from '../data/cloud';
import { cross, dot, normalizeVec3 } from '../data/framing';
import { range } from '../data/lists';

/** The tangent of half the widest angle of view that is searched in one image. */
const MAX_TANGENT = 1.7;
/** In pixels. It narrows the angle of view of a distant camera. */
const MAX_HALF_WIDTH = 512;

export interface DepthBuffer {
  /** For each point, its pixel, or −1 outside the image. */
  pixels: Int32Array;
  /** For each point, how far it lies behind the nearest point of its pixel. Infinity outside the image. */
  occlusionDepths: Float32Array;
  /** For each pixel, in rows of `width`, the depth of its nearest point, or Infinity. */
  nearest: Float32Array;
  width: number;
}

/** Projects `points` into a pinhole camera at `viewpoint`, whose pixels are `pixelSide` wide at `target`. */
export function renderDepthBuffer(points: Float32Array, viewpoint: Vec3, target: Vec3, pixelSide: number): DepthBuffer {
  const offset = createVec3((axis) => target[axis] - viewpoint[axis]);
  const forward = normalizeVec3(offset);
  const right = normalizeVec3(cross(forward, Math.abs(forward[0]) < 0.5 ? [1, 0, 0] : [0, 1, 0]));
  const down = cross(forward, right);
  const focal = Math.hypot(...offset) / pixelSide;
  const halfWidth = Math.min(MAX_HALF_WIDTH, Math.ceil(MAX_TANGENT * focal));
  const width = 2 * halfWidth;
  const nearest = new Float32Array(width * width).fill(Number.POSITIVE_INFINITY);
  const pixels = new Int32Array(points.length / 3).fill(-1);
  const depths = new Float32Array(pixels.length).fill(Number.POSITIVE_INFINITY);
  for (let i = 0; i < pixels.length; i++) {
    const x = points[3 * i] - viewpoint[0];
    const y = points[3 * i + 1] - viewpoint[1];
    const z = points[3 * i + 2] - viewpoint[2];
    const depth = x * forward[0] + y * forward[1] + z * forward[2];
    const column = ((x * right[0] + y * right[1] + z * right[2]) * focal) / depth;
    const row = ((x * down[0] + y * down[1] + z * down[2]) * focal) / depth;
    if (!(depth > 0 && column * column + row * row < halfWidth * halfWidth)) continue;
    const pixel = Math.floor(row + halfWidth) * width + Math.floor(column + halfWidth);
    pixels[i] = pixel;
    depths[i] = depth;
    if (depth < nearest[pixel]) nearest[pixel] = depth;
  }
  for (let i = 0; i < pixels.length; i++) if (pixels[i] >= 0) depths[i] -= nearest[pixels[i]];
  return { pixels, occlusionDepths: depths, nearest, width };
}

/** `count` unit vectors of a Fibonacci lattice on the sphere. */
export function listDirections(count: number): Vec3[] {
  return range(count).map((i) => {
    const z = (2 * i + 1) / count - 1;
    const azimuth = i * Math.PI * (3 - Math.sqrt(5));
    return [Math.sqrt(1 - z * z) * Math.cos(azimuth), Math.sqrt(1 - z * z) * Math.sin(azimuth), z];
  });
}

/** The cosine of the angle between two viewpoints, at `target`. */
export function computeViewCosine(first: Vec3, second: Vec3, target: Vec3): number {
  const [a, b] = [first, second].map((viewpoint) =>
    normalizeVec3(createVec3((axis) => viewpoint[axis] - target[axis])),
  );
  return dot(a, b);
}
