import { describe, expect, it } from 'vitest';
import { formatSliceLabel } from '../src/gpu/slice-label';
import { DurationModel } from '../src/node/duration-model';

const createLabels = (operations, stage = 'geometry/normals') => [formatSliceLabel({ stage, operations }), ''];

function trainModel(durationsMs) {
  const model = new DurationModel();
  for (const durationMs of durationsMs) model.predict(createLabels(1e9)).record(durationMs);
  return model;
}

describe('the predicted duration of submitted work', () => {
  it('is zero until three runs are known, so that a compilation delays nothing', () => {
    expect(trainModel([5000, 100]).predict(createLabels(1e9)).minMs).toBe(0);
  });

  it('stays below the fastest of the latest runs, in proportion to the operations', () => {
    const model = trainModel([10, 5000, 100, 120]);
    expect(model.predict(createLabels(1e9)).minMs).toBeCloseTo(75);
    expect(model.predict(createLabels(2e9)).minMs).toBeCloseTo(150);
  });

  it('is zero for another stage, another order of magnitude, and commands without a label', () => {
    const model = trainModel([100, 100, 100]);
    for (const labels of [createLabels(1e9, 'gpu/gather'), createLabels(1e8), ['']])
      expect(model.predict(labels).minMs).toBe(0);
  });

  it('is at most 300 ms', () => {
    expect(trainModel([9000, 9000, 9000]).predict(createLabels(1e9)).minMs).toBe(300);
  });
});
