import type { Scene } from '../data/answer';
import { pickPoints } from '../data/cloud';
import { InputError } from '../data/errors';
import { findValidPixels, unprojectPixels } from '../data/frame';
import { findIndices } from '../data/lists';
import type { Source } from '../data/source';

/** Two opposite corners of a box along the scan's axes, in metres. */
export type Crop = [x0: number, y0: number, z0: number, x1: number, y1: number, z1: number];

/** In metres. The search sees this much around the box, since an object's support and outline are evidence. */
const MARGIN = 0.3;

export function validateCrop(crop: Crop): void {
  if (!Array.isArray(crop) || crop.length !== 6 || !crop.every(Number.isFinite))
    throw new InputError('crop must be six numbers: x0, y0, z0, x1, y1, z1');
  if ([0, 1, 2].some((axis) => crop[axis] === crop[axis + 3]))
    throw new InputError('crop has no volume. Its corners must differ in x, y and z');
}

/** Keeps the objects that lie mostly inside `crop`, with their points inside it. The labels are of the whole `source`. */
export async function detectInCrop(
  source: Source,
  crop: Crop | undefined,
  detect: (source: Source) => Promise<Scene>,
): Promise<Scene> {
  if (!crop) return detect(source);
  const pixels = source.kind === 'frame' ? findValidPixels(source) : new Uint32Array();
  const { positions, origin } =
    source.kind === 'cloud' ? source : { positions: unprojectPixels(source, pixels), origin: [0, 0, 0] };
  const middle = origin.map((offset, axis) => (crop[axis] + crop[axis + 3]) / 2 - offset);
  const halfSize = origin.map((_, axis) => Math.abs(crop[axis + 3] - crop[axis]) / 2);
  const isWithin = (point: number, margin: number): boolean =>
    middle.every((value, axis) => Math.abs(positions[3 * point + axis] - value) <= halfSize[axis] + margin);

  const labels = new Int32Array(positions.length / 3).fill(-1);
  const nearby = findIndices(labels.length, (point) => isWithin(point, MARGIN));
  if (!nearby.some((point) => isWithin(point, 0))) return { detections: [], labels, planes: [] };
  const mask = new Uint8Array(source.kind === 'frame' ? source.depth.length : 0);
  if (source.kind === 'frame') for (const point of nearby) mask[pixels[point]] = 1;
  const scene = await detect(source.kind === 'frame' ? { ...source, mask } : pickPoints(source, nearby));

  const insideMinusOutside = scene.detections.map(() => 0);
  for (const [i, label] of scene.labels.entries())
    if (label >= 0) insideMinusOutside[label] += isWithin(nearby[i], 0) ? 1 : -1;
  for (const [i, label] of scene.labels.entries())
    if (label >= 0 && insideMinusOutside[label] >= 0 && isWithin(nearby[i], 0)) labels[nearby[i]] = label;
  return { ...scene, labels };
}
