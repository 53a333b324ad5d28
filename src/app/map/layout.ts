import type { MapPoint } from '../../client';
import type { Size } from '../shell/use-size';

/** A thumbnail's side, with the gap around it, in pixels. */
export const TILE_SIZE = 48;

/** Across and down, both ends together. The zoom buttons stand at the side. */
const MARGINS = [3 * TILE_SIZE, 1.5 * TILE_SIZE];

/** Which part of the map is displayed. */
export interface Viewport {
  /** 1 shows all. */
  zoom: number;
  /** Of the map's middle from the box's, in pixels. */
  shift: MapPoint;
}

export const FULL_VIEWPORT: Viewport = { zoom: 1, shift: [0, 0] };

/** Each point's position in the box. Both axes have one scale, so that distances stay true. */
export function projectToPixels(points: MapPoint[], { width, height }: Size, { zoom, shift }: Viewport): MapPoint[] {
  const sides = [width, height];
  const bounds = sides.map((_, axis) =>
    points.reduce(
      ([low, high], point) => [Math.min(low, point[axis]), Math.max(high, point[axis])],
      [Infinity, -Infinity],
    ),
  );
  const fitScale = Math.min(...bounds.map(([low, high], axis) => (sides[axis] - MARGINS[axis]) / (high - low)));
  const scale = Number.isFinite(fitScale) ? zoom * fitScale : 0;
  return points.map(
    (point) =>
      bounds.map(
        ([low, high], axis) => sides[axis] / 2 + shift[axis] + scale * (point[axis] - (low + high) / 2),
      ) as MapPoint,
  );
}

/** Zooms about a position, which is given from the box's middle. */
export function zoomViewport({ zoom, shift }: Viewport, factor: number, about: MapPoint = [0, 0]): Viewport {
  if (zoom * factor <= 1) return FULL_VIEWPORT;
  return { zoom: zoom * factor, shift: about.map((at, axis) => at + factor * (shift[axis] - at)) as MapPoint };
}

/** Of the points in the box, in order of preference, those whose thumbnails cover no earlier one. */
export function selectNonOverlapping(order: number[], pixels: MapPoint[], { width, height }: Size): number[] {
  const selected: number[] = [];
  const tried = new Set<number>();
  for (const index of order) {
    const [x, y] = pixels[index];
    // Trying one point in each small cell bounds the cost of dense clusters.
    const cell = Math.floor((4 * x) / TILE_SIZE) + 4096 * Math.floor((4 * y) / TILE_SIZE);
    if (x < 0 || y < 0 || x > width || y > height || tried.has(cell)) continue;
    tried.add(cell);
    if (
      selected.every((other) => Math.max(Math.abs(pixels[other][0] - x), Math.abs(pixels[other][1] - y)) >= TILE_SIZE)
    )
      selected.push(index);
  }
  return selected;
}
