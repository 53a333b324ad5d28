import type { Match } from '../data/answer';
import { packByCount, range } from '../data/lists';
import { type Capture, getLabelKey, type View } from '../data/view';
import type { Distances, DistanceVisitor } from './method';

const BATCH_SIZE = 32;

/** The nearest view of each of the `limit` nearest objects or places. */
export function rankViews(gallery: readonly View[], distances: Distances, limit: number): Match[] {
  const nearest = new Map<string, number>();
  for (let index = 0; index < distances.length; index++) {
    if (!Number.isFinite(distances[index])) continue;
    const key = getLabelKey(gallery[index]);
    if (distances[index] < distances[nearest.getOrInsert(key, index)]) nearest.set(key, index);
  }
  return [...nearest.values()]
    .sort((a, b) => distances[a] - distances[b] || a - b)
    .slice(0, limit)
    .map((index) => ({ view: gallery[index], distance: distances[index] }));
}

/** Calls `visit` with the rows of `computeRows`, set to Infinity where the capture or the view fails `isComparable`. */
export async function visitInBatches(
  gallery: readonly View[],
  captures: readonly Capture[],
  isComparable: (capture: Capture) => boolean,
  visit: DistanceVisitor,
  computeRows: (batch: Capture[]) => Promise<Float32Array[]>,
): Promise<void> {
  const comparableViews = gallery.map(isComparable);
  for (const batch of packByCount(range(captures.length), BATCH_SIZE)) {
    for (const [i, row] of (await computeRows(batch.map((index) => captures[index]))).entries()) {
      const comparable = isComparable(captures[batch[i]]);
      visit(
        batch[i],
        row.map((distance, view) => (comparable && comparableViews[view] ? distance : Infinity)),
      );
    }
  }
}
