import type { Cloud, Vec3 } from '../data/cloud';
import { createDisplayColors, type Frame, findValidPixels } from '../data/frame';
import { computeFraming, getVec3, toSensorView } from '../data/framing';
import { getMesh } from '../data/mesh';
import type { Source } from '../data/source';

/** A square image. */
export interface Thumbnail {
  side: number;
  rgba: Uint8ClampedArray<ArrayBuffer>;
}

const SIDE = 112;
const MAX_POINTS_DRAWN = 40_000;
/** A mesh has no sensor, so it is drawn from afar and obliquely, with z up. */
const MESH_VIEWPOINT: Vec3 = [400, -850, 350];

export function drawThumbnail(source: Source): Thumbnail {
  if (source.kind === 'cloud' && getMesh(source)) return drawCloud({ ...source, viewpoint: MESH_VIEWPOINT });
  return source.kind === 'cloud' ? drawCloud(source) : drawFrame(source);
}

/** The cloud as its sensor saw it, on a clear background. One without colour is shaded by depth. */
function drawCloud(cloud: Cloud): Thumbnail {
  const framing = computeFraming(cloud);
  const count = cloud.positions.length / 3;
  const stride = Math.ceil(count / MAX_POINTS_DRAWN);
  const scale = SIDE / (2 * framing.radius);
  const splatRadius = Math.min(3, Math.max(0.75, 0.55 * framing.spacing * Math.sqrt(stride) * scale));
  const pixels = new Uint8ClampedArray(4 * SIDE * SIDE);
  const nearest = new Float32Array(SIDE * SIDE).fill(Number.NEGATIVE_INFINITY);
  const getSpan = (middle: number): [number, number] => [
    Math.max(0, Math.ceil(middle - splatRadius)),
    Math.min(SIDE - 1, middle + splatRadius),
  ];

  for (let i = 0; i < count; i += stride) {
    const [x, y, z] = toSensorView(framing, getVec3(cloud.positions, i));
    const [left, right] = getSpan(SIDE / 2 + x * scale);
    const [top, bottom] = getSpan(SIDE / 2 - y * scale);
    for (let row = top; row <= bottom; row++) {
      for (let column = left; column <= right; column++) {
        const pixel = row * SIDE + column;
        if (z <= nearest[pixel]) continue;
        nearest[pixel] = z;
        for (let c = 0; c < 3; c++)
          pixels[4 * pixel + c] = cloud.colors?.[3 * i + c] ?? 140 + (110 * z) / framing.radius;
        pixels[4 * pixel + 3] = 255;
      }
    }
  }
  return { side: SIDE, rgba: pixels };
}

/** The middle square of the colour image, or what its mask leaves, on a clear background. */
function drawFrame(frame: Frame): Thumbnail {
  const { width, height, mask } = frame;
  const colors = frame.colors ?? createDisplayColors(frame);
  const { x, y, side } = mask
    ? findBoundingSquare(frame)
    : { x: width / 2, y: height / 2, side: Math.min(width, height) };
  const toPixel = (middle: number, i: number): number => Math.floor(middle + ((i + 0.5) / SIDE - 0.5) * side);
  const pixels = new Uint8ClampedArray(4 * SIDE * SIDE);
  for (let i = 0; i < SIDE * SIDE; i++) {
    const [column, row] = [toPixel(x, i % SIDE), toPixel(y, Math.floor(i / SIDE))];
    const pixel = row * width + column;
    if (column < 0 || column >= width || row < 0 || row >= height || mask?.[pixel] === 0) continue;
    pixels.set([...colors.subarray(3 * pixel, 3 * pixel + 3), 255], 4 * i);
  }
  return { side: SIDE, rgba: pixels };
}

function findBoundingSquare(frame: Frame): { x: number; y: number; side: number } {
  const pixels = findValidPixels(frame);
  const columns = pixels.map((pixel) => pixel % frame.width).sort();
  const [left, right] = [columns[0], columns[columns.length - 1] + 1];
  const [top, bottom] = [Math.floor(pixels[0] / frame.width), Math.floor(pixels[pixels.length - 1] / frame.width) + 1];
  return { x: (left + right) / 2, y: (top + bottom) / 2, side: 1.2 * Math.max(right - left, bottom - top) };
}
