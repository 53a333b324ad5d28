import { createVec3, type Vec3 } from './cloud';
import { range } from './lists';
import type { Pose } from './pose';

/** Three right-handed unit vectors. */
export type Axes = [Vec3, Vec3, Vec3];

/** An oriented box, in metres. */
export interface Box {
  center: Vec3;
  axes: Axes;
  /** The full length along each axis. */
  size: Vec3;
}

/** A box whose x runs to the right, y up and z towards the sensor, or as near to that as its rotation allows. */
export interface Bounds {
  min: Vec3;
  max: Vec3;
  /** Takes the box into its cloud's coordinates. */
  pose: Pose;
}

export function convertToBounds({ center, axes, size }: Box): Bounds {
  return {
    min: createVec3((axis) => -size[axis] / 2),
    max: createVec3((axis) => size[axis] / 2),
    pose: [...range(3).flatMap((row) => [...axes.map((axis) => axis[row]), center[row]]), 0, 0, 0, 1],
  };
}

/** Whole pixels, from the image's top left corner. */
export type PixelRectangle = [x: number, y: number, width: number, height: number];

/** The points with ax + by + cz + d = 0. The unit normal a, b, c faces the sensor. */
export type PlaneEquation = [a: number, b: number, c: number, d: number];

/** The least rectangle that holds `pixels`, which are ascending indices into an image with rows of `width`. */
export function computePixelRectangle(pixels: Uint32Array, width: number): PixelRectangle {
  let [left, right] = [width, 0];
  for (let i = 0, rowStart = 0; i < pixels.length; i++) {
    while (pixels[i] >= rowStart + width) rowStart += width;
    const column = pixels[i] - rowStart;
    if (column < left) left = column;
    if (column > right) right = column;
  }
  const [top, bottom] = [pixels[0], pixels[pixels.length - 1]].map((pixel) => Math.floor(pixel / width));
  return [left, top, right - left + 1, bottom - top + 1];
}

/** The position and size of an object in a scan. */
export interface Extent {
  /** The mean of its points. */
  centroid: Vec3;
  /** How many of the scan's points show it, before any thinning. */
  points: number;
  box: Box;
  /** Null in a cloud. */
  pixels: PixelRectangle | null;
}
