// The page's stores that name queries and the parts of scenes.
import { describe, expect, it } from 'vitest';
import { formatPoseFiles } from '../src/app/compare/pairs/pose-files';
import { IDENTITY } from '../src/data/pose';
import { createTableShot } from '../src/simulation/demo';
import { simulateFiles } from '../src/simulation/files';
import { createWavyCloud, formatAsciiPcd } from './support/clouds';
import { gpu } from './support/gpu';
import { createDrop, openPage } from './support/page';

const TABLE_SHOT = createTableShot(10, ['tea box', -0.15, 0], ['cola can', 0, 0], ['pear', 0.15, 0]);
const TABLE_FILES = Object.fromEntries(await simulateFiles(gpu, [TABLE_SHOT]));

const listObjects = (page) => page.getState().objects.gallery.map(({ object }) => object);

describe('in a scene', () => {
  async function openScene() {
    const page = await openPage();
    await page.addQueries(createDrop(TABLE_FILES));
    expect(page.getState().problems).toEqual([]);
    const waitForScene = () => page.waitUntil(({ objects }) => !page.isSceneOutdated(objects) && objects.scene);
    const scene = await waitForScene();
    expect(scene.segments).toHaveLength(3);
    return { page, scene, waitForScene };
  }

  it('a name goes to the contents of the crop box, and a second name renames them', async () => {
    const { page, scene, waitForScene } = await openScene();
    await page.pickSegment(scene, 0, false);
    page.setCrop(scene.segments[2].bounds);
    await page.teachQuery('peanutz');
    const [{ pointCount }] = page.getState().objects.gallery;
    // The box holds a little of the table too.
    expect(scene.segments.map(({ item }) => Math.abs(pointCount / item.pointCount - 1.1) < 0.1)).toEqual([
      false,
      false,
      true,
    ]);

    const searched = await waitForScene();
    const segment = searched.segments.findIndex(({ ranking }) => ranking.verdict.known);
    await page.pickSegment(searched, segment, false);
    await page.teachQuery('peanuts');
    expect(page.getState().objects.gallery).toMatchObject([{ object: 'peanuts', pointCount }]);
    await page.pickSegment(page.getState().objects.scene, (segment + 1) % 3, false);
    await page.teachQuery('other');
    expect(listObjects(page)).toEqual(['peanuts', 'other']);
  });

  it('a cancelled search can be repeated, and a Shift + click during it is kept', async () => {
    const { page, scene } = await openScene();
    await page.pickSegment(scene, 0, false);
    page.cancelWhen(({ stage }) => stage === 'Detecting');
    await page.teachQuery('first');
    await page.waitUntil(({ tasks }) => tasks.length === 0);
    expect(page.isSceneOutdated(page.getState().objects)).toBe(true);

    const search = page.detectQuery();
    void page.pickSegment(scene, 1, true);
    await search;
    const { part, result } = await page.waitUntil(({ objects }) => objects.result && objects);
    expect(part.segments).toHaveLength(2);
    expect(part.item.pointCount).toBe(scene.segments[0].item.pointCount + scene.segments[1].item.pointCount);
    expect(result.verdict).not.toBeNull();
  });

  it('unsent text outlasts a join, but not another pick or query', async () => {
    const { page, scene } = await openScene();
    await page.pickSegment(scene, 0, false);
    page.useDraftName.setState('draft');
    await page.pickSegment(scene, 1, true);
    expect(page.useDraftName.getState()).toBe('draft');
    await page.pickSegment(scene, 2, false);
    expect(page.useDraftName.getState()).toBe('');
    page.useDraftName.setState('draft');
    await page.addQueries(createDrop({ 'next.pcd': 1 }));
    expect(page.useDraftName.getState()).toBe('');
  });
});

describe('a second name for a query', () => {
  it('renames it, also when typed at once or after the file is opened again', async () => {
    const page = await openPage();
    await page.addQueries(createDrop({ 'a.pcd': 1 }));
    await Promise.all([page.teachQuery('peanutz'), page.teachQuery('peanuts')]);
    expect(listObjects(page)).toEqual(['peanuts']);
    await page.addQueries(createDrop({ 'a.pcd': 1 }));
    await page.teachQuery('Peanuts, salted');
    await page.addQueries(createDrop({ 'b.pcd': 2 }));
    await page.teachQuery('peanuts, SALTED');
    expect(listObjects(page)).toEqual(['Peanuts, salted', 'Peanuts, salted']);
  });

  it('renames it in a demo', async () => {
    const page = await openPage();
    await page.addQueries(createDrop({ 'a.pcd': 1 }));
    page.setDomainState(({ query }) => ({ query: { ...query, simulated: true } }));
    for (const name of ['peanutz', 'peanuts']) await page.teachQuery(name);
    const { lists } = await page.waitUntil(
      ({ objects }) => objects.result?.gallery === objects.gallery && objects.result,
    );
    expect(lists[0].map(({ item }) => item)).toMatchObject([{ object: 'peanuts', simulated: true }]);
  });
});

it('gives an Unknown’s saved pose its verdict and no name, and its reasons no second size', async () => {
  const page = await openPage();
  await page.addToGallery(createDrop({ 'small.pcd': 1 }));
  await page.addQueries(createDrop({ 'large.pcd': formatAsciiPcd(createWavyCloud(9, 2400, 0.12)) }));
  const result = await page.waitUntil(({ objects }) => objects.result);
  expect(result.verdict.reasons[0]).toMatch(
    /^It is (1\.[89]|2|2\.[12]) times the size of the largest enrolled object$/,
  );
  const alignment = { pose: IDENTITY, overlap: 0.3, residual: 0.001 };
  const formatFiles = (verdict) => formatPoseFiles({ ...result, verdict, matches: result.lists[0] }, alignment);
  const { json, txt } = formatFiles(result.verdict);
  expect(JSON.parse(json)).toMatchObject({
    name: null,
    known: false,
    candidate: 'small',
    reasons: result.verdict.reasons,
  });
  expect(txt).toMatch(/^# .* not accepted\n1 0 0 0/);
  expect(JSON.parse(formatFiles({ known: true, confidence: 0.9, reasons: [] }).json)).toMatchObject({
    name: 'small',
    known: true,
  });
});
