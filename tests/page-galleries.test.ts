// The page's stores of galleries, of the address and of settings.
import { readFileSync } from 'node:fs';
import { describe, expect, it, vi } from 'vitest';
import { addFingerprints } from '../src/data/gallery';
import { range } from '../src/data/lists';
import { encodeGalleryBlob } from '../src/formats/gallery/blob';
import { Catalog } from '../src/formats/gallery/catalog';
import * as namedGalleries from '../src/gallery/named-galleries';
import { CATALOGUE } from '../src/simulation/catalogue';
import { simulateFiles } from '../src/simulation/files';
import { createTestView, createWavyCloud, formatAsciiPcd } from './support/clouds';
import { createBufferReader } from './support/galleries';
import { gpu } from './support/gpu';
import { createDrop, openPage } from './support/page';

async function createGalleryBytes(viewCount, settings = {}) {
  const views = await addFingerprints(
    range(viewCount).map((i) => createTestView(createWavyCloud(i, 20), `thing ${i}`)),
  );
  const changes = views.map((view, index) => ({ change: 'add', viewId: index + 1, view }));
  return (await encodeGalleryBlob([{ change: 'settings', settings }, ...changes])).bytes();
}

const listPaths = (page) => page.getState().objects.gallery.map(({ category, object }) => `${category}/${object}`);
const listGalleryNames = (page) => page.getState().galleries.map(({ name }) => name);

async function changeSettings(page, change) {
  page.changeSettings({ ...page.getState().settings, ...change });
  await vi.waitFor(async () => expect(await page.readStoredSettings()).toMatchObject(change));
  await page.refreshGalleries();
}

describe('a dropped directory', () => {
  it('joins the object of its name from another directory, unless the user keeps them apart', async () => {
    const page = await openPage();
    await page.addToGallery(createDrop({ 'mon/ball/a.pcd': 1, 'mug/1/a.pcd': 3 }));
    await page.addToGallery(
      createDrop({ 'tue/Ball/a.pcd': formatAsciiPcd(createWavyCloud(1, 560)), 'cap/1/a.pcd': 4 }),
    );
    expect(listPaths(page)).toEqual(['mon/ball', 'mug/1', 'cap/1', 'mon/ball']);
    await page.addQueries(createDrop({ 'query.pcd': 1 }));
    const { verdict } = await page.waitUntil(({ objects }) => objects.result);
    expect(verdict.confidence).toBeGreaterThan(0.9);
    await page.runAction('Keep apart');
    expect(listPaths(page).at(-1)).toBe('tue/Ball');
  });

  it('keeps the categories that one drop or a table gives to namesakes', async () => {
    const page = await openPage();
    await page.addToGallery(createDrop({ 'mug/red/a.pcd': 1 }));
    await page.addToGallery(createDrop({ 'objects.csv': 'cloud,category,object\na.pcd,hat,red', 'a.pcd': 2 }));
    await page.addToGallery(createDrop({ 'mug/blue/a.pcd': 3, 'hat/blue/a.pcd': 4 }));
    expect(listPaths(page).sort()).toEqual(['hat/blue', 'hat/red', 'mug/blue', 'mug/red']);
  });

  it('has its skipped zips, galleries and unknown files named', async () => {
    const page = await openPage();
    const skipped = { 'set/more.zip': 'x', 'set/mug/scan.e57': 'x', 'set/my.gallery': 'x' };
    await page.addToGallery(createDrop({ 'set/mug/a.pcd': 1, 'set/.DS_Store': 'x', ...skipped }));
    expect(page.listNotices()).toContainEqual(
      expect.stringContaining(`Skipped 3 files: ${Object.keys(skipped).join(', ')}.`),
    );
  });

  it('keeps later relabels and removals when it is read again with another camera', async () => {
    const page = await openPage();
    const shots = CATALOGUE.slice(3, 5).map((model) => ({ model, turn: 0, elevation: 30 }));
    const files = Object.fromEntries(await simulateFiles(gpu, shots));
    const otherCamera = JSON.stringify({ ...JSON.parse(Buffer.from(files['camera.json'])), fx: 540 });
    await page.addToGallery(createDrop({ ...files, 'other.json': otherCamera }));
    const [first, second] = page.getState().objects.gallery;
    const { choices } = page.getState().notices.find(({ topic }) => topic === 'readings');
    await page.relabelViews([first], { object: 'renamed' });
    await page.removeViews([second]);
    await choices.choose({ camera: 'other.json' });
    expect(page.listLabels()).toEqual([`renamed/${first.name}`]);
    expect(page.getState().objects.gallery[0].fingerprint).not.toBe(first.fingerprint);
  });
});

describe('stored galleries', () => {
  it('never share a name, by a renaming or by an undone deletion', async () => {
    const page = await openPage();
    await page.createGallery('Kitchen');
    await page.renameGallery(page.getState().openGallery, 'my GALLERY');
    expect(page.getState().problems).toEqual([expect.stringContaining('Another gallery is called')]);
    await page.deleteGallery(page.getState().openGallery);
    await page.createGallery('Kitchen');
    await page.runAction('Undo');
    expect(listGalleryNames(page)).toEqual(['My gallery', 'Kitchen 2', 'Kitchen']);
  });

  it('say when another tab has deleted the open one', async () => {
    const page = await openPage();
    await page.createGallery('Kitchen');
    await namedGalleries.trashGallery(page.getState().openGallery.id);
    new BroadcastChannel('cloudmatch').postMessage('changed');
    await page.waitUntil(({ notices }) => notices.length > 0);
    expect(page.listNotices()).toEqual(['The gallery Kitchen has been deleted. My gallery is open instead.']);
  });

  it('gain no empty one from a file without an intact view', async () => {
    const page = await openPage();
    const bytes = await createGalleryBytes(1, { seed: 3 });
    for (const contents of [
      bytes.slice(0, -50),
      bytes.slice(0, 40),
      readFileSync('tests/fixtures/version-2.gallery').fill(9, 12, 13),
    ]) {
      await page.addQueries(createDrop({ 'damaged.gallery': contents }));
      expect(page.getState().problems).not.toEqual([]);
      expect(listGalleryNames(page)).toEqual(['My gallery']);
    }
  });

  it('say what a cancelled import or enrolment saved', async () => {
    const page = await openPage();
    page.cancelWhen(({ stage }) => stage === 'Listing the files');
    await page.addToGallery(createDrop({ 'a.pcd': 1 }));
    expect([page.listNotices(), page.listLabels()]).toEqual([['Cancelled. Nothing was saved.'], []]);

    // The first batch is being committed when the task is cancelled.
    const { add } = IDBObjectStore.prototype;
    using spy = vi.spyOn(IDBObjectStore.prototype, 'add').mockImplementation(function (...args) {
      for (const { cancel } of page.getState().tasks) cancel();
      return add.apply(this, args);
    });
    await page.addToGallery(createDrop({ 'many.gallery': await createGalleryBytes(200), 'a.pcd': 1 }));
    const savedCount = page.listLabels().length;
    expect(spy).toHaveBeenCalled();
    expect(savedCount).toBeLessThan(200);
    expect(page.listNotices().slice(1)).toEqual([
      `Saved ${savedCount} views.`,
      expect.stringMatching(/^Cancelled. Drop many/),
    ]);
  });
});

describe('the address', () => {
  it('restores its gallery and its default settings, whatever another tab has chosen since', async () => {
    const first = await openPage();
    await vi.waitUntil(() => first.history.location.hash);
    const bookmark = first.history.location.hash;
    await changeSettings(first, { seed: 7 });
    await first.renameGallery(first.getState().openGallery, 'A & B');
    await vi.waitUntil(() => first.history.location.hash.includes('A%20%26%20B'));
    const renamedBookmark = first.history.location.hash;
    await first.createGallery('Other');

    const second = await openPage(renamedBookmark);
    expect(second.getState()).toMatchObject({ openGallery: { name: 'A & B' }, settings: { seed: 7 }, problems: [] });
    const third = await openPage(bookmark);
    expect(third.getState()).toMatchObject({ openGallery: { name: 'A & B' }, settings: { seed: 0 } });
    expect(third.getState().problems).toEqual(['There is no gallery called My gallery here. A & B is open instead.']);
    expect(third.listNotices()).toEqual(['The address overrides the gallery’s settings: Seed 0 instead of 7.']);
    expect(await third.readStoredSettings()).toEqual({ seed: 7 });
  });

  it('gives the gallery the displayed settings after Back, and returns to the earlier gallery', async () => {
    const page = await openPage();
    await changeSettings(page, { seed: 1 });
    page.setState({ tab: 'map' });
    await changeSettings(page, { seed: 2 });
    await page.createGallery('Other');
    page.history.back();
    await page.waitUntil(({ openGallery }) => openGallery.name === 'My gallery');
    page.history.back();
    await vi.waitFor(async () => expect(await page.readStoredSettings()).toEqual({ seed: 1 }));
    expect(page.getState()).toMatchObject({ tab: 'recognise', settings: { seed: 1 } });
  });

  it('has its settings in an export', async () => {
    const page = await openPage('#descriptorRadius=0.03');
    await page.addToGallery(createDrop({ 'a.pcd': 1 }));
    await page.exportGallery(page.getState().openGallery);
    const { settings } = await Catalog.read(createBufferReader(await (await page.downloads[0]).bytes()));
    expect(settings).toEqual({ descriptorRadius: 0.03 });
  });
});

describe('settings', () => {
  it('that a merge replaces or drops are named, and can be had with a click', async () => {
    const page = await openPage();
    await changeSettings(page, { seed: 1 });
    await page.addToGallery(createDrop({ 'first.gallery': await createGalleryBytes(1, { seed: 2 }) }));
    expect(page.listNotices()).toContain("The gallery took this file's settings: Seed 2 instead of 1.");
    await page.runAction('Restore mine');
    await page.addToGallery(createDrop({ 'second.gallery': await createGalleryBytes(2, { seed: 3 }) }));
    expect(page.listNotices()).toContain('The gallery kept its own settings: Seed 1 instead of 3.');
    await page.runAction('Use the file’s');
    expect(page.getState().settings.seed).toBe(3);
  });

  it('outlast the undoing of a removal that emptied the gallery', async () => {
    const page = await openPage();
    await page.addToGallery(createDrop({ 'one.gallery': await createGalleryBytes(1) }));
    await page.removeViews(page.getState().objects.gallery);
    await changeSettings(page, { seed: 1 });
    await page.runAction('Undo');
    expect([page.listLabels().length, await page.readStoredSettings()]).toEqual([1, { seed: 1 }]);
  });

  it('are restored for the displayed domain alone, with the cloud units', async () => {
    const page = await openPage('#units=mm&seed=5&normalRadius=0.02');
    page.restoreDefaults();
    expect(page.getState()).toMatchObject({ units: undefined, settings: { seed: 5, normalRadius: 0.01 } });
  });
});
