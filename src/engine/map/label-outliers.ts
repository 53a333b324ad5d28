import { computeQuantile } from '../../data/lists';
import { getLabelKey, type Label } from '../../data/view';

/** A duplicate is nearer than this fraction of the view's mean distance to the others. */
const DUPLICATE_RATIO = 0.002;
/** A mislabelled view is this many times nearer to another object than to its label's. */
const MARGIN = 1.5;
/** It is also no farther from that object than this multiple of the median distance between an object's views. */
const MAX_SPACING_RATIO = 2;

export interface LabelOutlier {
  view: number;
  kind: 'mislabelled' | 'duplicate';
  /** The view that it duplicates, or the nearest view of the object that it looks like. */
  similarView: number;
  distance: number;
}

interface Neighbour {
  view: number;
  distance: number;
}

const NO_NEIGHBOUR: Neighbour = { view: -1, distance: Number.POSITIVE_INFINITY };

/** Finds duplicates and probably mislabelled views. It takes the distances a row at a time, and keeps none of them. */
export class LabelOutlierDetector {
  private readonly objectIndices: number[];
  private readonly neighbours = new Map<
    number,
    { sameObject: Neighbour; otherObject: Neighbour; original: Neighbour }
  >();

  constructor(labels: readonly Label[]) {
    const indices = new Map(labels.map((label, view) => [getLabelKey(label), view]));
    this.objectIndices = labels.map((label) => indices.get(getLabelKey(label)) as number);
  }

  /** `distances` are from this view to every view. */
  record(view: number, distances: Float32Array): void {
    let [total, count] = [0, 0];
    for (let i = 0; i < distances.length; i++) {
      if (i === view || !Number.isFinite(distances[i])) continue;
      total += distances[i];
      count++;
    }
    const duplicateDistance = (DUPLICATE_RATIO * total) / count;
    const nearest = { sameObject: NO_NEIGHBOUR, otherObject: NO_NEIGHBOUR, original: NO_NEIGHBOUR };
    for (let i = 0; i < distances.length; i++) {
      const distance = distances[i];
      // Of duplicates, the first is the original. A copy says nothing about its original's label.
      if (i === view || (distance <= duplicateDistance && i > view)) continue;
      const kind =
        distance <= duplicateDistance
          ? 'original'
          : this.objectIndices[i] === this.objectIndices[view]
            ? 'sameObject'
            : 'otherObject';
      if (distance < nearest[kind].distance) nearest[kind] = { view: i, distance };
    }
    this.neighbours.set(view, nearest);
  }

  /** In the order in which they were recorded. An object's only view is never called mislabelled. */
  list(): LabelOutlier[] {
    const spacings = [...this.neighbours.values()].map(({ sameObject }) => sameObject.distance);
    const medianSpacing = computeQuantile(spacings.filter(Number.isFinite), 0.5);
    return [...this.neighbours].flatMap(([view, { sameObject, otherObject, original }]): LabelOutlier[] => {
      if (original !== NO_NEIGHBOUR)
        return [{ view, kind: 'duplicate', similarView: original.view, distance: original.distance }];
      const isMislabelled =
        sameObject !== NO_NEIGHBOUR &&
        MARGIN * otherObject.distance < sameObject.distance &&
        otherObject.distance <= MAX_SPACING_RATIO * medianSpacing;
      return isMislabelled
        ? [{ view, kind: 'mislabelled', similarView: otherObject.view, distance: otherObject.distance }]
        : [];
    });
  }
}
