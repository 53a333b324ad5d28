import {
  appendFileSync,
  chmodSync,
  copyFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname } from 'node:path';
import { describe, expect, it } from 'vitest';
import { computeFingerprint } from '../src/data/gallery';
import { HEADER_BYTES } from '../src/formats/gallery/header';
import { addViews, relabelViews, removeViews } from '../src/gallery/edits';
import { selectByLabel } from '../src/gallery/selection';
import { loadSnapshot } from '../src/gallery/snapshot';
import { addDescription, createPath, openFileStore, readGallery, readViews, VIEWS } from './support/galleries';

const DESCRIPTION = { keypoints: Uint32Array.of(0), descriptors: Float32Array.of(7, 8) };
const getFixturePath = (version) => `tests/fixtures/version-${version}.gallery`;
const selectFirst = (views) => views.slice(0, 1);

function copyFixture(version) {
  const path = createPath();
  copyFileSync(getFixturePath(version), path);
  return path;
}

describe('a gallery file', () => {
  it.each([1, 2])('of version %i opens whole, and can be added to and edited', async (version) => {
    const path = copyFixture(version);
    expect(await readViews(path)).toEqual(VIEWS);
    const cap = { ...VIEWS[0], object: 'cap' };
    expect(await addViews(openFileStore(path), [VIEWS[1], cap])).toMatchObject({
      added: [{ object: 'cap' }],
      total: 3,
    });
    await relabelViews(openFileStore(path), selectFirst, { object: 'cup' });
    expect(await readViews(path)).toEqual([{ ...VIEWS[0], object: 'cup' }, VIEWS[1], cap]);
  });

  it('of version 2 holds settings and learned data', async () => {
    expect(await readGallery(getFixturePath(2))).toMatchObject({
      settings: { descriptorRadius: 0.03 },
      learned: { words: Float32Array.of(1, 2), counts: Uint32Array.of(3), bits: Uint8Array.of(4) },
    });
  });

  it('that release 0.2.0 edited keeps its objects apart, and its views of one name', async () => {
    const store = openFileStore(copyFixture('2-edited'));
    const listViews = async () =>
      (await readViews(store)).map(({ category, object, name, source }) => [category, object, name, source.colors[0]]);
    const expected = [
      ['cap', 'cap', 'scan', 1],
      ['cap', 'cap', 'scan', 2],
      ['bottle-parts', 'cap', 'side', 3],
      ['kitchen', 'mug', 'front', 4],
      ['kitchen', 'mug', 'back', 5],
      ['hall', 'hall', 'frame', 6],
    ];
    expect(await listViews()).toEqual(expected);
    await expect(removeViews(store, selectByLabel('cap/cap', 'scan'))).rejects.toThrow('one of scan#1 to scan#2');
    await removeViews(store, selectByLabel('cap/cap', 'scan#2'));
    await removeViews(store, selectByLabel('mug', 'front'));
    expect(await listViews()).toEqual([0, 2, 4, 5].map((index) => expected[index]));
  });

  it('only appends records for additions and labels', async () => {
    const path = createPath();
    await addViews(openFileStore(path), [VIEWS[0]]);
    const before = readFileSync(path);
    await addViews(openFileStore(path), [VIEWS[1]]);
    await relabelViews(openFileStore(path), selectFirst, { object: 'cup' });
    expect(readFileSync(path).subarray(HEADER_BYTES, before.length)).toEqual(before.subarray(HEADER_BYTES));
  });

  it.each([1, 2])('of version %i keeps nothing of a removed view, but keeps its links and mode', async (version) => {
    const [path, link] = [copyFixture(version), createPath()];
    const { settings } = await readGallery(path);
    const points = Buffer.from(VIEWS[0].source.positions.slice().buffer);
    const findTraces = () => [points, VIEWS[0].object].map((trace) => readFileSync(path).includes(trace));
    chmodSync(path, 0o660);
    symlinkSync(path, link);
    expect(findTraces()).toEqual([true, true]);
    await removeViews(openFileStore(link), selectFirst);
    expect(findTraces()).toEqual([false, false]);
    expect(await readGallery(link)).toMatchObject({ views: [VIEWS[1]], settings });
    expect([statSync(path).mode & 0o777, readdirSync(dirname(path))]).toEqual([0o660, [basename(path)]]);
  });

  it('keeps a view that is added during a removal', async () => {
    const [path, cap] = [copyFixture(2), { ...VIEWS[0], object: 'cap' }];
    let adding: Promise<unknown>;
    await removeViews(openFileStore(path), (views) => {
      adding ??= addViews(openFileStore(path), [cap]);
      return selectFirst(views);
    });
    await adding;
    expect(await readViews(path)).toEqual([VIEWS[1], cap]);
  });

  it('is unchanged if a removal meets a damaged view', async () => {
    const path = copyFixture(2);
    const damaged = Buffer.from(readFileSync(path, 'latin1').replace('depthScale', 'depthScala'), 'latin1');
    writeFileSync(path, damaged);
    await expect(removeViews(openFileStore(path), selectFirst)).rejects.toThrow('is damaged at view 2');
    expect([readFileSync(path), readdirSync(dirname(path))]).toEqual([damaged, [basename(path)]]);
  });

  it('gives different fingerprints to sources that differ in any field', async () => {
    const [cloud, frame] = VIEWS.map(({ source }) => source);
    const sources = [
      ...[{}, { colors: null }, { origin: [0, 0, 0] }, { viewpoint: [1, 2, 3] }].map((fields) => ({
        ...cloud,
        ...fields,
      })),
      ...[{}, { mask: Uint8Array.of(0, 1) }, { camera: { ...frame.camera, fx: 1 } }].map((fields) => ({
        ...frame,
        ...fields,
      })),
    ];
    expect(new Set(await Promise.all(sources.map(computeFingerprint))).size).toBe(sources.length);
  });

  it('ignores an uncommitted tail', async () => {
    const path = createPath();
    await addViews(openFileStore(path), [VIEWS[0]]);
    appendFileSync(path, Buffer.alloc(5000, 7));
    expect(await readViews(path)).toEqual([VIEWS[0]]);
    await addViews(openFileStore(path), [VIEWS[1]]);
    expect(await readViews(path)).toEqual(VIEWS);
  });

  it.each([
    ['needs a newer Cloudmatch', (path) => writeFileSync(path, readFileSync(path).fill(4, 12, 13))],
    ['is truncated', (path) => truncateSync(path, 100)],
    ['is not a Cloudmatch gallery', (path) => writeFileSync(path, 'my thesis')],
  ])('that %s is refused unchanged', async (cause, damage) => {
    const path = copyFixture(2);
    damage(path);
    const before = readFileSync(path);
    await expect(readGallery(path)).rejects.toThrow(cause);
    await expect(addViews(openFileStore(path), VIEWS)).rejects.toThrow(cause);
    expect(readFileSync(path)).toEqual(before);
  });
});

describe('the cache of a gallery file', () => {
  it('is written once, and holds nothing of a view that another process removed', async () => {
    const path = copyFixture(2);
    const snapshot = await loadSnapshot(openFileStore(path), 'places');
    addDescription(snapshot.views[0], 'first', DESCRIPTION);
    await snapshot.saveComputed();
    const saved = readFileSync(path);
    await snapshot.saveComputed();
    expect([saved.includes('first'), readFileSync(path)]).toEqual([true, saved]);

    addDescription(snapshot.views[0], 'second', DESCRIPTION);
    snapshot.learned.words = Float32Array.of(5);
    await removeViews(openFileStore(path), selectByLabel('hall'));
    const removed = readFileSync(path);
    await snapshot.saveComputed();
    expect(readFileSync(path)).toEqual(removed);
  });

  it.each([
    [1, 'keeps format version 1', () => {}],
    [2, 'is being written by another program', (path) => mkdirSync(`${path}.lock`)],
  ])('is dropped if a file of version %i %s', async (version, cause, prepare) => {
    const path = copyFixture(version);
    const gallery = await loadSnapshot(openFileStore(path), 'objects');
    addDescription(gallery.views[0], 'later', DESCRIPTION);
    prepare(path);
    expect(await gallery.saveComputed()).toContain(cause);
    expect(readFileSync(path)).toEqual(readFileSync(getFixturePath(version)));
  });
});
