import { describe, expect, it } from 'vitest';
import { sortRows } from '../src/app/results/sorting';
import { groupByStage } from '../src/app/speed/stages';
import { createResultRow, formatResultRowsJson, getGroundTruths } from '../src/report/results';

const label = (path) => {
  const [name, object = name, category = object] = path.split('/').reverse();
  return { name, object, category };
};
const truths = (paths, gallery) =>
  getGroundTruths(paths.map(label), gallery.map(label)).map((truth) => truth && `${truth.category} ${truth.inGallery}`);

describe('the labels of many queries', () => {
  it('are ignored where the folders name nothing in the gallery', () => {
    expect(truths(['monday/a', 'tuesday/b'], ['mug/1'])).toEqual([null, null]);
  });

  it('call for Unknown where a folder is new among known ones, but not for a loose file', () => {
    expect(truths(['drop/mug/a', 'drop/hat/b', 'scan'], ['cups/mug/1'])).toEqual(['cups true', 'drop false', null]);
  });

  it('tell namesakes apart by category, and pass over one that could be either', () => {
    expect(truths(['cap/1/a', 'drop/1/b'], ['mug/1/x', 'cap/1/x'])).toEqual(['cap true', null]);
  });

  it('find a place that is named with its parent folder', () => {
    const gallery = ['cafe/run', 'hall/run'].map((object) => ({ object, category: object }));
    expect(getGroundTruths([label('hall/run/a')], gallery)).toEqual([{ ...gallery[1], inGallery: true }]);
  });
});

describe('a row of results', () => {
  const matches = ['hall', 'cafe'].map((place, i) => ({ place, distance: i + 1 }));
  const rowOf = (known, object, inGallery = true) =>
    createResultRow('a', { known, confidence: 0.5, reasons: [], matches }, { object, category: object, inGallery });

  it.each([
    [true, 'hall', true, { answer: 'hall', runnerUp: 'cafe', right: true }],
    [null, 'cafe', true, { answer: 'hall', right: false }],
    [false, 'hall', true, { answer: null, runnerUp: 'hall', distance: 1, right: false }],
    [false, 'attic', false, { answer: null, right: true }],
    [true, 'attic', false, { answer: 'hall', right: false }],
  ])('with known %s and the label %s', (known, object, inGallery, expected) => {
    expect(rowOf(known, object, inGallery)).toMatchObject(expected);
  });

  it('is one of a JSON list, however many parts that comes in', () => {
    const rows = Array(2500).fill(rowOf(true, 'hall'));
    const { results } = JSON.parse(
      [...formatResultRowsJson({ method: 'surf', simulated: false, rows, failures: [] })].join(''),
    );
    expect(results).toHaveLength(2500);
    expect(results[2499]).toMatchObject({ file: 'a', answer: 'hall', matches });
  });

  it('sorts names as people do, numbers by value, and blanks first', () => {
    const rows = [
      { file: 'b10', distance: 9 },
      { file: 'b9', distance: 10 },
      { file: 'a', distance: null },
    ];
    const by = (column, descending) => sortRows(rows, { column, descending }).map(({ file }) => file);
    expect(by('file', false)).toEqual(['a', 'b9', 'b10']);
    expect(by('distance', true)).toEqual(['b9', 'b10', 'a']);
  });
});

it('gives every kernel’s time to one stage, in the order of the pipeline', () => {
  const names = [
    'geometry/alignment/find_nearest',
    'gpu/gather',
    'geometry/grid_count',
    'geometry/grid_order',
    'geometry/x',
  ];
  const stages = groupByStage(names.map((kernel, i) => ({ kernel, dispatches: 1, milliseconds: 2 ** i })));
  expect(stages.map(({ title, milliseconds }) => `${title} ${milliseconds}`)).toEqual([
    'Points and voxels 16',
    'Neighbour grid 12',
    'Pose 1',
    'Scans and copies 2',
  ]);
});
