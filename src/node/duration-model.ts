import { sum } from '../data/lists';
import { parseSliceLabel } from '../gpu/slice-label';

/** A kernel's first run includes its compilation, so a prediction takes the fastest of several. */
const HISTORY_LENGTH = 3;
/** Inputs differ in ways that operation counts do not show, and a prediction that is too long delays the answer. */
const SAFETY_FACTOR = 0.75;
/** It bounds what a wrong prediction can cost. */
const MAX_PREDICTED_MS = 300;
const MAX_HISTORY_COUNT = 4096;

export interface Prediction {
  /** The work is unlikely to take less. */
  minMs: number;
  record(measuredMs: number): void;
}

/** Predicts how long submitted slices take, from earlier ones of the same stage and about the same size. */
export class DurationModel {
  /** Milliseconds for each operation, the latest last. */
  private readonly histories = new Map<string, number[]>();

  predict(labels: string[]): Prediction {
    const slices = labels.flatMap((label) => parseSliceLabel(label) ?? []);
    if (slices.length === 0) return { minMs: 0, record: () => undefined };
    const operations = sum(slices.map((slice) => slice.operations));
    if (this.histories.size > MAX_HISTORY_COUNT) this.histories.clear();
    const history = this.histories.getOrInsert(
      `${slices.map(({ stage }) => stage)} ${Math.round(Math.log10(operations))}`,
      [0],
    );
    return {
      minMs: Math.min(MAX_PREDICTED_MS, SAFETY_FACTOR * operations * Math.min(...history)),
      record(measuredMs) {
        if (history.push(measuredMs / operations) > HISTORY_LENGTH) history.shift();
      },
    };
  }
}
