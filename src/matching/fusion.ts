import { sortIndicesByDistance, sum } from '../data/lists';
import type { Description } from '../data/view';
import type { Bag } from './bag-of-words';

// Three ways to join an image descriptor with a shape descriptor. Each weight is the image's, the shape's being 1.

/** Equation 1's divisor: the root of the mean squared distance of the rows from their mean, or 1 if that is zero. */
export function computeSpread(bag: Bag, length: number): number {
  const row = new Float32Array(length);
  const totals = new Float64Array(length);
  let squares = 0;
  for (let r = 0; r < bag.count; r++) {
    bag.write(r, row, 0);
    for (let i = 0; i < length; i++) {
      totals[i] += row[i];
      squares += row[i] * row[i];
    }
  }
  const variance = (squares - sum(totals.map((total) => total * total)) / bag.count) / bag.count;
  return variance > 1e-12 ? Math.sqrt(variance) : 1;
}

export interface FusionInput {
  description: Description;
  length: number;
  scale: number;
}

/** Point fusion: each image keypoint that also has a shape descriptor gives both, scaled, concatenated. */
export function fusePoints(image: FusionInput, shape: FusionInput): Bag {
  const shapeRows = new Map(Array.from(shape.description.keypoints, (pixel, row) => [pixel, row]));
  const { keypoints } = image.description;
  const imageRows = [...keypoints.keys()].filter((row) => shapeRows.has(keypoints[row]));
  const copyRow = (
    { description: { descriptors }, length, scale }: FusionInput,
    row: number,
    target: Float32Array,
    offset: number,
  ): void => {
    for (let i = 0; i < length; i++) target[offset + i] = scale * descriptors[row * length + i];
  };
  return {
    count: imageRows.length,
    write(row, target, offset) {
      copyRow(image, imageRows[row], target, offset);
      copyRow(shape, shapeRows.get(keypoints[imageRows[row]]) as number, target, offset + image.length);
    },
  };
}

/** Scene fusion: the L2 distance between weighted, joined histograms, from the distances between their parts. */
export function fuseScenes(image: Float32Array, shape: Float32Array, weight: number): Float32Array {
  return image.map((distance, view) => Math.hypot(weight * distance, shape[view]));
}

/**
 * Decision fusion: equation 2, as the weighted mean of a view's two ranks, so that less is better. The rank by image
 * breaks ties. A view at an infinite distance takes no rank.
 */
export function fuseDecisions(image: Float32Array, shape: Float32Array, weight: number): Float64Array {
  const [byImage, byShape] = [image, shape].map(computeRanks);
  const tieBreak = 1e-6 / image.length;
  return Float64Array.from(image, (distance, view) =>
    Number.isFinite(distance)
      ? (weight * byImage[view] + byShape[view]) / (weight + 1) + tieBreak * byImage[view]
      : distance,
  );
}

function computeRanks(distances: Float32Array): Uint32Array {
  const ranks = new Uint32Array(distances.length);
  for (const [rank, view] of sortIndicesByDistance(distances).entries()) ranks[view] = rank;
  return ranks;
}
