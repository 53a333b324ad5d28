import { LANDMARK_LENGTH, LandmarkPoint, MAX_LANDMARKS } from '#shaders/features/landmarks/landmark.wgsl';
import pointsKernel from '#shaders/features/landmarks/landmark_points.wgsl';
import rowsKernel from '#shaders/features/landmarks/landmark_rows.wgsl';
import type { Images } from '../../geometry/images';
import type { Scope } from '../../gpu/scope';
import { describeSurf, detectSurf, type SurfDetection } from '../surf/surf';
import { type DownsampledFrames, downsampleFrames } from './downsample';
import { allocateRowSets, type RowSets, readRowSet, resizeRows, writeRowSet } from './row-sets';

export { LANDMARK_LENGTH };

/** Upright landmarks are more discriminative. Rotated ones, each aligned with its gradient, tolerate camera roll. */
const ORIENTATIONS = {
  upright: { threshold: 8, upright: true },
  turned: { threshold: 20, upright: false },
};

export type SurfOrientation = keyof typeof ORIENTATIONS;

/** A frame's strongest SURF keypoints. */
export interface Landmarks {
  pixels: Uint32Array;
  /** `LANDMARK_LENGTH` values for each. */
  rows: Float32Array;
  /** x, y, z for each in the camera's frame; z is 0 without depth. */
  positions: Float32Array;
}

/** GPU storage for the landmarks of several frames, one in each slot. */
export interface LandmarkSlots extends RowSets {
  points: GPUBuffer;
}

/** All that landmarks of either orientation are computed from. */
export interface LandmarkDetection extends DownsampledFrames {
  surf: SurfDetection;
}

export function allocateLandmarkSlots(scope: Scope, slotCount: number): LandmarkSlots {
  const points = scope.createBuffer(LandmarkPoint.words * MAX_LANDMARKS * slotCount);
  return { ...allocateRowSets(scope, slotCount, MAX_LANDMARKS, LANDMARK_LENGTH), points };
}

export function detectLandmarks(scope: Scope, images: Images): LandmarkDetection {
  const frames = downsampleFrames(scope, images);
  return { ...frames, surf: detectSurf(scope, frames.images, ORIENTATIONS.upright.threshold, MAX_LANDMARKS) };
}

/** Writes the landmarks of frame f to slot `slots[f]` of `output`. */
export function describeLandmarks(
  scope: Scope,
  { images, surf, ...frames }: LandmarkDetection,
  orientation: SurfOrientation,
  output: LandmarkSlots,
  slots: number[],
): void {
  const options = ORIENTATIONS[orientation];
  const args = {
    ...frames.args,
    ...surf,
    ...output,
    threshold: options.threshold,
    upWeight: Number(options.upright),
    surfRows: describeSurf(scope, surf, options),
    targets: scope.upload(Float32Array.from(images.frames.flatMap(({ camera }, f) => [slots[f], camera.fx]))),
  };
  scope.dispatch(pointsKernel, args, { threads: surf.keypointCount });
  scope.dispatch(rowsKernel, args, { threads: surf.keypointCount, cost: 3000 });
}

export async function readLandmarks(scope: Scope, source: LandmarkSlots, slot: number): Promise<Landmarks> {
  const { words, offsets } = LandmarkPoint;
  const [rows, points] = await Promise.all([
    readRowSet(scope, source, slot),
    scope.readWords(source.points, words * MAX_LANDMARKS, words * MAX_LANDMARKS * slot),
  ]);
  const count = rows.length / LANDMARK_LENGTH;
  return {
    pixels: new Uint32Array(count).map((_, i) => points[words * i + offsets.pixel]),
    rows,
    positions: resizeRows(new Float32Array(points.buffer, 0, words * count), words, 3),
  };
}

/** x, y, z for each landmark of `slot`, without its row. */
export async function readLandmarkPositions(scope: Scope, source: LandmarkSlots, slot: number): Promise<Float32Array> {
  const { words } = LandmarkPoint;
  const [[count], points] = await Promise.all([
    scope.readWords(source.counts, 1, slot),
    scope.readFloats(source.points, words * MAX_LANDMARKS, words * MAX_LANDMARKS * slot),
  ]);
  return resizeRows(points.subarray(0, words * count), words, 3);
}

/** Uploads what matching needs, which leaves out `pixels`. */
export function writeLandmarks(
  scope: Scope,
  output: LandmarkSlots,
  slot: number,
  { rows, positions }: Landmarks,
): void {
  writeRowSet(scope, output, slot, rows);
  scope.write(output.points, resizeRows(positions, 3, LandmarkPoint.words), LandmarkPoint.words * MAX_LANDMARKS * slot);
}
