import 'fake-indexeddb/auto';
import { afterAll, describe, expect, it, vi } from 'vitest';
import { addFingerprints } from '../src/data/gallery';
import { range } from '../src/data/lists';
import { loadDescriptions, loadSources, trimViews } from '../src/data/view-loader';
import { createDatabaseStore } from '../src/gallery/database-store';
import { addViews, removeViews } from '../src/gallery/edits';
import { createMemoryStore } from '../src/gallery/memory-store';
import { createGallery } from '../src/gallery/named-galleries';
import { loadSnapshot } from '../src/gallery/snapshot';
import { RevisionConflictError } from '../src/gallery/store';
import { createFileStore } from '../src/node/gallery-store';
import { openEngine } from '../src/node/index';
import { addDescription, createPath, openFileStore, VIEWS } from './support/galleries';
import { device } from './support/gpu';

const createDescription = (length, value = 1) => ({
  keypoints: new Uint32Array(),
  descriptors: new Float32Array(length).fill(value),
});

describe.each([
  ['memory', createMemoryStore],
  ['file', () => openFileStore(createPath())],
  ['IndexedDB', async () => createDatabaseStore(await createGallery('test'))],
])('a snapshot of the %s store', (_, createStore) => {
  it('reads only the sources and the descriptions that are asked for, each at its latest value', async () => {
    const store = await createStore();
    const [first, second, third] = [1, 2, 3].map((value) => createDescription(2, value));
    const { added } = await addViews(store, [{ ...VIEWS[0], descriptions: { a: first, b: first, c: first } }]);
    await store.writeCache({ views: [{ ...added[0], descriptions: { b: second, d: third } }], learned: {} });
    const { views } = await loadSnapshot(store, 'objects');
    expect([views[0].source.origin, views[0].descriptions]).toEqual([VIEWS[0].source.origin, {}]);
    expect(() => views[0].source.positions).toThrow('loadSources');
    await loadDescriptions(views, ['a', 'b', 'absent']);
    await loadSources(views);
    expect([views[0].source, views[0].descriptions]).toEqual([VIEWS[0].source, { a: first, b: second }]);
    await removeViews(store, [added[0].id]);
    await expect(loadDescriptions(views, ['d'])).rejects.toThrow(RevisionConflictError);
  });
});

it.each([1, 2])('reads the descriptions in a file of version %i from the record of their view', async (version) => {
  const store = createFileStore(`tests/fixtures/version-${version}.gallery`);
  const [{ id }] = (await store.listViews()).views;
  expect(await store.readDescriptions([id], ['some recipe'])).toEqual([VIEWS[0].descriptions]);
});

it.each([
  ['unloads the oldest views once they are stored', undefined, [false, true, true]],
  ['keeps what could not be stored', 'is read-only', [true, true, true]],
])('beyond its memory limit, a snapshot %s', async (_, failure, expected) => {
  const store = createMemoryStore();
  const frames = range(3).map((i) => ({ ...VIEWS[1], source: { ...VIEWS[1].source, depth: Uint16Array.of(i, 1) } }));
  await addViews(store, await addFingerprints(frames));
  const writeCache = vi.spyOn(store, 'writeCache').mockResolvedValue(failure);
  const { views } = await loadSnapshot(store, 'places');
  const large = createDescription(25_000_000);
  for (const view of views) addDescription(view, 'large', large);
  await trimViews(views);
  expect(writeCache.mock.calls[0][0].views).toHaveLength(3);
  expect(views.map(({ descriptions }) => 'large' in descriptions)).toEqual(expected);
});

describe('a query', async () => {
  const engine = await openEngine({ device });
  afterAll(engine.close);
  const { views, queries } = await engine.simulate();
  const store = createMemoryStore();
  const gallery = await engine.openGallery(store);
  await gallery.enroll(views);

  it('reads no frame to locate, and only its candidates to recognise', async () => {
    using readSource = vi.spyOn(store, 'readSource');
    using readViews = vi.spyOn(store, 'readViews');
    expect((await gallery.locate(queries.place)).matches[0].place).toBe('kitchen');
    expect(readSource).not.toHaveBeenCalled();
    expect((await gallery.recognize(queries.object)).matches[0].object).toBe('polka dot mug');
    expect(readSource.mock.calls.length).toBeLessThan(views.filter(({ object }) => object).length);
    expect(readViews).not.toHaveBeenCalled();
  });

  it('starts again if a view that it needs is removed meanwhile', async () => {
    const { readDescriptions } = store;
    using _ = vi.spyOn(store, 'readDescriptions').mockImplementationOnce(async (...args) => {
      await removeViews(store, (held) => held.filter(({ object }) => object === 'kitchen'));
      return readDescriptions(...args);
    });
    const { matches } = await (await engine.openGallery(store)).locate(queries.place);
    expect(matches.map(({ place }) => place)).not.toContain('kitchen');
  });
});
