import { DOMParser, parseHTML } from 'linkedom';
import { describe, expect, it } from 'vitest';
import { createCloud } from '../src/data/cloud';
import { computeCurves } from '../src/engine/evaluation/curves';
import { evaluateMethods } from '../src/engine/evaluation/evaluation';
import { computeConfusion, computeOutcome, computeRate } from '../src/engine/evaluation/scores';
import { Recognizer } from '../src/engine/recognizer';
import { parseNpy } from '../src/formats/npy';
import { DEFAULT_SETTINGS as settings } from '../src/methods/settings';
import { listPaperMethods } from '../src/methods/table';
import { createReportFiles } from '../src/report/files';
import { createTestView, createWavyCloud } from './support/clouds';
import { gpu } from './support/gpu';

describe('scores', () => {
  it('count objects, not views, ahead of the correct one, and break ties by index', () => {
    expect(computeOutcome(Float32Array.of(1, 2, 3, 3, 3), 2, [0, 0, 1, 2, 3])).toEqual({
      nearest: 0,
      nearestCorrect: 3,
      objectsAhead: 2,
    });
    expect(computeOutcome(Float32Array.of(Infinity, Infinity), 0, [0, 1])).toEqual({
      nearest: -1,
      nearestCorrect: -1,
      objectsAhead: Infinity,
    });
  });

  it('have the Wilson intervals of Newcombe’s examples', () => {
    expect(computeRate(81, 263)).toMatchObject({ low: expect.closeTo(25.53, 2), high: expect.closeTo(36.62, 2) });
    expect(computeRate(0, 20)).toMatchObject({ percent: 0, low: expect.closeTo(0, 6), high: expect.closeTo(16.11, 2) });
  });

  it('keep apart objects that share a name across categories', () => {
    const labels = [
      { category: 'mug', object: '1' },
      { category: 'cap', object: '1' },
    ];
    expect(computeConfusion([{ nearest: 1 }, { nearest: -1 }], labels, labels, 'object')).toEqual([
      { actual: 'mug/1', predicted: 'cap/1', queries: [0] },
      { actual: 'cap/1', predicted: null, queries: [1] },
    ]);
  });

  it('give the expected curves for a small matrix', () => {
    const { threshold, nearest } = computeCurves(Float32Array.of(1, 4, 2, 3, 2, 9), [0, 1], [0, 0, 1], 3);
    const toPercentages = (points) =>
      points.map(({ recall, oneMinusPrecision }) => [recall, oneMinusPrecision].map((x) => Math.round(100 * x)));
    expect(toPercentages(threshold)).toEqual([
      [33, 0],
      [67, 60],
      [100, 50],
    ]);
    expect(toPercentages(nearest)).toEqual([
      [33, 50],
      [33, 75],
      [100, 50],
    ]);
  });
});

describe('an evaluation', () => {
  const gallery = [
    createTestView(createWavyCloud(1), 'a', 'a', 'x'),
    createTestView(createWavyCloud(2), 'b', 'b', 'x'),
    createTestView(createWavyCloud(3), 'c', 'c', 'y'),
  ];

  it('scores objects and categories, and counts a query without descriptors as wrong', async () => {
    const queries = [
      createTestView(createWavyCloud(1), 'a', 'correct', 'x'),
      createTestView(createWavyCloud(2), 'a', 'mislabelled', 'x'),
      createTestView(createWavyCloud(3), 'd', 'unenrolled', 'z'),
      createTestView(createCloud([0, 0, 1]), 'c', 'blank', 'y'),
    ];
    const { rows } = await evaluateMethods(gpu, gallery, queries, { methods: ['shotcolor:d4', 'pfhrgb:d1'], settings });
    expect(rows.map((row) => [row.method, row.object.percent, row.category.percent, row.topK[2]])).toEqual([
      ['shotcolor:d4', 25, 50, 50],
      ['pfhrgb:d1', 25, 50, 50],
    ]);
  });

  it('leaves each view out of its own gallery when there are no queries', async () => {
    const evaluation = await evaluateMethods(
      gpu,
      [...gallery, createTestView(createWavyCloud(1), 'a', 'copy', 'x')],
      [],
      {
        methods: ['pfhrgb:d7'],
        settings,
      },
    );
    expect(evaluation.rows[0].object.percent).toBe(50);
    expect(evaluation.rows[0].outcomes.map(({ nearestCorrect }) => nearestCorrect)).toEqual([3, -1, -1, 0]);
  });

  it('finds the distances that recognition does, by all 16 methods', async () => {
    const query = createTestView(createWavyCloud(5), 'a');
    const { rows } = await evaluateMethods(gpu, gallery, [query], {
      methods: listPaperMethods('objects'),
      settings,
      detailed: true,
    });
    expect(rows).toHaveLength(16);
    const recognizer = new Recognizer(gpu, gallery);
    for (const { method, outcomes, details } of rows) {
      const [{ matches }] = await recognizer.recognize([query], { method, settings, limit: 1 });
      expect(matches).toEqual([{ view: gallery[outcomes[0].nearest], distance: details.matrix[outcomes[0].nearest] }]);
    }
  });

  it('exports labels as text, never as formulas or markup', async () => {
    const views = [
      createTestView(createWavyCloud(1), '=1+1'),
      createTestView(createWavyCloud(1), '=1+1'),
      createTestView(createWavyCloud(2), '<script>&"'),
    ];
    const evaluation = await evaluateMethods(gpu, views, [], { methods: ['pfhrgb:d7'], settings, detailed: true });
    const files = Object.fromEntries(
      createReportFiles(evaluation, [], parseHTML('<html></html>').document).map((file) => [
        file.name,
        file.contents(),
      ]),
    );
    expect(files['gallery.csv']).toContain(`"'=1+1"`);
    expect(files['results.csv']).toMatch(/^method,category,.*\npfhrgb:d7,66\.6/);
    const confusion = files['pfhrgb-d7-confusion-object.svg'];
    expect(confusion).not.toContain('<script');
    expect(new DOMParser().parseFromString(confusion, 'image/svg+xml').documentElement.textContent).toContain(
      '<script>&"',
    );
    const { shape, values } = parseNpy(files['pfhrgb-d7-distances.npy']);
    expect([shape, values[0], values[1]]).toEqual([[3, 3], Infinity, 0]);
  });
});
