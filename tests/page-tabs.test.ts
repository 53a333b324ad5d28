// The stores of the Results, Evaluate, Play and Map tabs.
import Papa from 'papaparse';
import { describe, expect, it } from 'vitest';
import { formatObjectReport } from '../src/cli/format-answers';
import { range } from '../src/data/lists';
import { formatConfidence } from '../src/data/quantities';
import { createReportFiles } from '../src/report/files';
import { createWavyCloud, formatAsciiPcd } from './support/clouds';
import { createDrop, openPage } from './support/page';

const GALLERY = { 'dune/a.pcd': 1, 'moor/a.pcd': 2 };
/** The surface of `seed`, with other points. */
const createSecondView = (seed) => formatAsciiPcd(createWavyCloud(seed, 560));
const STRANGER = formatAsciiPcd(createWavyCloud(9, 2400, 0.12));

async function openPageWithGallery(files = GALLERY) {
  const page = await openPage();
  await page.addToGallery(createDrop(files));
  return { ...page, getTable: () => page.useTables.getState().objects };
}

describe('Results', () => {
  const exportTable = (page, format) => [...page.exportTable(page.getTable(), format)].join('');

  it('marks an answer right when its directory differs in case, and exports the files that failed', async () => {
    const page = await openPageWithGallery();
    const frame = { 'set/f.color.png': 'text', 'set/f.depth.png': 'text', 'set/lone.png': 'text' };
    await page.answerFiles(createDrop({ 'DUNE/q.pcd': 1, 'moor/q.pcd': 2, 'moor/bad.pcd': 'text', ...frame }));
    const { data } = Papa.parse(exportTable(page, 'csv').trim(), { header: true });
    expect(data.map(({ file, answer, known, right, error }) => [file, answer, known, right, Boolean(error)])).toEqual([
      ['DUNE/q.pcd', 'dune', 'true', 'true', false],
      ['moor/q.pcd', 'moor', 'true', 'true', false],
      ['set/lone.png', '', '', '', true],
      ['moor/bad.pcd', '', '', '', true],
      ['set/f.color.png', '', '', '', true],
    ]);
    const { failures, simulated } = JSON.parse(exportTable(page, 'json'));
    expect([failures.length, simulated]).toEqual([3, false]);
  });

  it('keeps a finished table when a drop gives no answer', async () => {
    const page = await openPageWithGallery();
    await page.answerFiles(createDrop({ 'q.pcd': 1 }));
    const table = page.getTable();
    for (const files of [{ 'notes/a.docx': 'text' }, { 'bad.pcd': 'text' }]) {
      await page.answerFiles(createDrop(files));
      expect(page.getTable()).toBe(table);
      expect(page.getState().problems).toHaveLength(1);
    }
    await page.answerFiles(createDrop({ 'other.pcd': 2 }));
    expect(page.getTable().rows).toMatchObject([{ file: 'other.pcd', answer: 'moor' }]);
  });

  it('continues after Stop with the remaining queries, and keeps their labels', async () => {
    const page = await openPageWithGallery();
    const unsubscribe = page.useTables.subscribe(({ objects }) => objects.rows[0] && objects.controller?.abort());
    const known = Object.fromEntries(range(4).map((index) => [`dune/${index}.pcd`, 1]));
    await page.answerFiles(createDrop({ ...known, 'reef/q.pcd': STRANGER }));
    unsubscribe();
    const stopped = page.getTable();
    expect([stopped.rows.length, stopped.total, stopped.controller]).toEqual([4, 5, undefined]);
    await page.fillTable(stopped);
    const { rows } = page.getTable();
    expect(rows).toHaveLength(5);
    expect(rows[0]).toBe(stopped.rows[0]);
    expect(rows[4]).toMatchObject({ answer: null, label: 'reef', right: true });
  });

  it('marks the exports of a simulated gallery', async () => {
    const page = await openPageWithGallery({});
    await page.addQueries(createDrop(GALLERY));
    page.setDomainState(({ queries }) => ({ gallery: queries.map((item) => ({ ...item, simulated: true })) }));
    await page.answerOpenQueries();
    expect(JSON.parse(exportTable(page, 'json')).simulated).toBe(true);
    expect(Papa.parse(exportTable(page, 'csv'), { header: true }).data[0].simulated).toBe('true');
  });
});

describe('Evaluate', () => {
  const getRate = (page) => page.getState().objects.evaluation?.report.rows[0].object.percent;

  it('scores the gallery again after a relabel', async () => {
    const page = await openPageWithGallery({
      ...GALLERY,
      'dune/b.pcd': createSecondView(1),
      'dune/c.pcd': createSecondView(2),
    });
    page.setState({ tab: 'evaluate' });
    await page.evaluateGallery();
    expect(getRate(page)).toBe(50);
    page.setState({ tab: 'map' });
    await page.relabelViews([page.getState().objects.gallery[2]], { object: 'moor', category: 'moor' });
    page.setState({ tab: 'evaluate' });
    expect(page.getState().objects.evaluation).toBeNull();
    expect(await page.waitUntil(() => getRate(page))).toBe(100);
  });

  it('counts a refused stranger as right, ignores the case of directories, and exports failed files', async () => {
    const page = await openPage();
    await page.evaluateFiles(
      createDrop({
        'train/dune/a.pcd': 1,
        'train/moor/a.pcd': 2,
        'test/Dune/b.pcd': createSecondView(1),
        'test/reef/b.pcd': STRANGER,
        'test/reef/bad.pcd': 'text',
      }),
    );
    const { report, problems } = page.getState().objects.evaluation;
    const [patches, paper] = report.rows;
    expect([patches.object.percent, patches.category.percent]).toEqual([100, 100]);
    // A paper's method names every query.
    expect(paper.outcomes[1].objectsAhead).toBe(Infinity);
    const readFile = (name) =>
      createReportFiles(report, [], null, problems)
        .find((file) => file.name === name)
        .contents();
    expect(readFile('patches-confusion-object.csv')).toContain('(unknown),(unknown),1');
    expect(readFile('failed.csv')).toContain('test/reef/bad.pcd');
  });

  it.each([
    [{ 'dune/a.pcd': 1, 'dune/b.pcd': 2 }, 'Every gallery view is labelled "dune"'],
    [GALLERY, 'No two views have the same label'],
  ])('gives no score to labels that make it trivial (%#)', async (files, message) => {
    const page = await openPage();
    await page.evaluateFiles(createDrop(files));
    expect(page.getState()).toMatchObject({
      objects: { evaluation: null },
      problems: [expect.stringContaining(message)],
    });
  });
});

describe('Play', () => {
  it('orders the frames of a table by time, and stops waiting after Cancel', async () => {
    const page = await openPageWithGallery();
    const names = ['1305031243.1', '1305031233.9', '1305031237.5'];
    const table = ['cloud,object', ...names.map((name) => `${name}.pcd,desk`)].join('\n');
    page.cancelWhen(({ stage }) => stage === 'Reading');
    await page.playFiles(
      createDrop({ 'frames.csv': table, ...Object.fromEntries(names.map((name) => [`${name}.pcd`, 1])) }),
    );
    const getPlayer = () => page.usePlayers.getState().objects;
    expect([0, 1, 2].map(getPlayer().source.getName)).toEqual(names.toSorted());
    await page.waitUntil(() => getPlayer().isInterrupted);
    expect([getPlayer().playing, getPlayer().shown]).toEqual([false, undefined]);
    page.controlPlayer('objects');
    expect(await page.waitUntil(() => getPlayer().shown)).toMatchObject({ position: 0 });
  });
});

it('undoes a relabel whole: the label, the view’s name and the lack of a category', async () => {
  const page = await openPageWithGallery();
  const before = page.getState().objects.gallery;
  await page.relabelViews([before[0]], { object: 'moor', category: 'moor' });
  expect(page.listLabels()).toEqual(['moor/a (2)', 'moor/a']);
  await page.runAction('Undo');
  expect(page.getState().objects.gallery).toEqual(before);
});

it('never rounds a confidence to 100%, or up to the threshold, on the command line either', () => {
  expect([1, 0.996, 0.5, 0.499, 0.254].map(formatConfidence)).toEqual(['99%', '99%', '50%', '49%', '25%']);
  const matches = [{ object: 'mug', category: 'mug', view: 'a', distance: 1 }];
  const [line] = formatObjectReport('a.pcd', { known: true, confidence: 0.999, reasons: [], usedColor: true, matches });
  expect(line).toBe('a.pcd: mug, confidence 99%');
});
