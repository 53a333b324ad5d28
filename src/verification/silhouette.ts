import { computeQuantile, findIndices } from '../data/lists';
import type { RangeCamera } from './camera';

/** A piece is dropped if it has less than this share of the largest piece's interior. */
const MIN_PIECE_SHARE = 0.1;
/** A pixel is an outlier if it lies this many times farther from the median than three quarters of all do. */
const OUTLIER_FACTOR = 2.2;

/** The range image of a cut-out view, on the host. The outermost pixels are empty. */
export interface ViewImage {
  camera: RangeCamera;
  /** Zero where a pixel has none. */
  depths: Float32Array;
  /** Whether a pixel has a depth or a colour. */
  isFilled(pixel: number): boolean;
}

/** Pixel indices. In `body` and `rim`, any prefix is spread evenly. */
export interface Silhouette {
  /** All that show the object. */
  pixels: number[];
  /** 1 at each of `pixels`. */
  mask: Uint8Array;
  /** 1 at each pixel outside the object that is not enclosed by it. */
  exterior: Uint8Array;
  /** Those away from the edges, where colours mix with the background's, if the object is thick enough. */
  body: number[];
  rim: number[];
}

export function findSilhouette(image: ViewImage): Silhouette {
  const { width } = image.camera;
  const pixels = removeOutliers(image, findMainPieces(image));
  const mask = createMask(pixels, image.depths.length);
  const exterior = new Uint8Array(mask.length);
  const isHole = (pixel: number): boolean => image.depths[pixel] === 0 && image.isFilled(pixel);
  floodFill(0, width, exterior, (_, pixel) => !mask[pixel] && !isHole(pixel));

  const steps = [-1, 1, -width, width];
  const interior = erode(pixels, mask, width);
  const core = erode(interior, createMask(interior, mask.length), width);
  const body = [core, interior].find(({ length }) => length > pixels.length / 2);
  const rim = pixels.filter((p) =>
    steps.some((step) => exterior[p + step] || (!mask[p + step] && exterior[p + 2 * step])),
  );
  return { pixels, mask, exterior, body: sortEvenly(body ?? pixels, width), rim: sortEvenly(rim, width) };
}

/** Background that a mask caught lies in thin strips, apart in depth from the object. */
function findMainPieces({ depths, camera }: ViewImage): number[] {
  const maxStep = 0.008 + 3 * camera.pixelSide;
  const visited = new Uint8Array(depths.length);
  const pieces: { pixels: number[]; interiorCount: number }[] = [];
  for (const start of findIndices(depths.length, (pixel) => depths[pixel] > 0)) {
    if (visited[start]) continue;
    const isLinked = (from: number, to: number): boolean =>
      depths[to] > 0 && Math.abs(depths[to] - depths[from]) < maxStep;
    const pixels = floodFill(start, camera.width, visited, isLinked);
    const isInterior = (p: number): boolean =>
      isLinked(p, p - 1) && isLinked(p, p + 1) && isLinked(p, p - camera.width) && isLinked(p, p + camera.width);
    pieces.push({ pixels, interiorCount: pixels.filter(isInterior).length });
  }
  const [largest, ...others] = pieces.sort((a, b) => b.pixels.length - a.pixels.length);
  if (!largest) return [];
  const kept = others.filter(({ interiorCount }) => interiorCount > MIN_PIECE_SHARE * largest.interiorCount);
  return [largest, ...kept].flatMap(({ pixels }) => pixels);
}

function removeOutliers({ depths, camera }: ViewImage, pixels: number[]): number[] {
  if (pixels.length === 0) return pixels;
  const axes = [
    pixels.map((pixel) => (pixel % camera.width) * camera.pixelSide),
    pixels.map((pixel) => Math.floor(pixel / camera.width) * camera.pixelSide),
    pixels.map((pixel) => depths[pixel]),
  ];
  const [x, y, z] = axes.map((values) => computeQuantile(values, 0.5));
  const squares = pixels.map((_, i) => (axes[0][i] - x) ** 2 + (axes[1][i] - y) ** 2 + (axes[2][i] - z) ** 2);
  const limit = OUTLIER_FACTOR ** 2 * computeQuantile(squares, 0.75);
  return pixels.filter((_, i) => squares[i] <= limit);
}

/** Marks in `visited` and returns the pixels that `start` reaches. */
function floodFill(
  start: number,
  width: number,
  visited: Uint8Array,
  isLinked: (from: number, to: number) => boolean,
): number[] {
  const pixels = [start];
  const steps = [-1, 1, -width, width];
  visited[start] = 1;
  for (const from of pixels) {
    for (const step of steps) {
      if (visited[from + step] !== 0 || !isLinked(from, from + step)) continue;
      visited[from + step] = 1;
      pixels.push(from + step);
    }
  }
  return pixels;
}

function createMask(pixels: number[], area: number): Uint8Array {
  const mask = new Uint8Array(area);
  for (const pixel of pixels) mask[pixel] = 1;
  return mask;
}

function erode(pixels: number[], mask: Uint8Array, width: number): number[] {
  return pixels.filter((p) => mask[p - 1] & mask[p + 1] & mask[p - width] & mask[p + width]);
}

/** Orders pixels by a low-discrepancy sequence over the plane (Roberts' R2). */
function sortEvenly(pixels: number[], width: number): number[] {
  const keys = Float64Array.from(pixels, (pixel) => {
    const threshold = (0.7548776662 * (pixel % width) + 0.569840291 * Math.floor(pixel / width)) % 1;
    return Math.floor(threshold * 2 ** 24) * 2 ** 24 + pixel;
  });
  return Array.from(keys.sort(), (key) => key % 2 ** 24);
}
