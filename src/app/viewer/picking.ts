import type { Matrix4 } from 'three';
import type { Pixel } from './layers';

const POINTS_PER_TASK = 250_000;
/** In pixels. A click this near a point finds it, unless it hit another. */
const PICK_TOLERANCE = 8;
/** Of overlapping dots on one surface the best centred is picked, so each pixel off counts as this much depth. */
const DEPTH_PENALTY_PER_PIXEL = 0.002;

/** A layer as it appears. */
export interface PickTarget {
  positions: Float32Array;
  /** To pixels right and down, times the depth, which is the fourth coordinate. */
  toScreen: Matrix4;
  /** In pixels, at a depth of one metre. */
  dotRadius: number;
}

/** The front point among the dots that cover a pixel, else the point nearest to it. */
export async function pickPoint(targets: PickTarget[], pixel: Pixel): Promise<{ layer: number; point: number } | null> {
  let best = { layer: -1, point: -1, miss: PICK_TOLERANCE ** 2, weightedDepth: Number.POSITIVE_INFINITY };
  for (const [layer, target] of targets.entries()) {
    await forEachInFront(target, (point, x, y, depth) => {
      const offset = (x - pixel[0]) ** 2 + (y - pixel[1]) ** 2;
      const miss = offset <= Math.max(1, target.dotRadius / depth) ** 2 ? 0 : offset;
      const weightedDepth = depth * (1 + DEPTH_PENALTY_PER_PIXEL * Math.sqrt(offset));
      if (miss < best.miss || (miss === best.miss && weightedDepth < best.weightedDepth))
        best = { layer, point, miss, weightedDepth };
    });
  }
  return best.layer < 0 ? null : { layer: best.layer, point: best.point };
}

/** Flags for the points, 1 where selected, after those between two corners were added or removed, hidden ones too. */
export async function selectPoints(
  target: PickTarget,
  [a, b]: Pixel[],
  previousFlags: Uint8Array | undefined,
  adds: boolean,
): Promise<{ flags: Uint8Array; count: number }> {
  const flags = previousFlags?.slice() ?? new Uint8Array(target.positions.length / 3);
  await forEachInFront(target, (point, x, y) => {
    if ((x - a[0]) * (x - b[0]) <= 0 && (y - a[1]) * (y - b[1]) <= 0) flags[point] = Number(adds);
  });
  let count = 0;
  for (let point = 0; point < flags.length; point++) count += flags[point];
  return { flags, count };
}

/** Yields to the event loop every few milliseconds. */
async function forEachInFront(
  { positions, toScreen: { elements: m } }: PickTarget,
  visit: (point: number, x: number, y: number, depth: number) => void,
): Promise<void> {
  const visitRun = (first: number, end: number): void => {
    for (let point = first; point < end; point++) {
      const x = positions[3 * point];
      const y = positions[3 * point + 1];
      const z = positions[3 * point + 2];
      const depth = m[3] * x + m[7] * y + m[11] * z + m[15];
      const right = m[0] * x + m[4] * y + m[8] * z + m[12];
      const down = m[1] * x + m[5] * y + m[9] * z + m[13];
      if (depth > 0) visit(point, right / depth, down / depth, depth);
    }
  };
  for (let first = 0; first < positions.length / 3; first += POINTS_PER_TASK) {
    if (first > 0) await new Promise((resume) => setTimeout(resume));
    visitRun(first, Math.min(first + POINTS_PER_TASK, positions.length / 3));
  }
}
