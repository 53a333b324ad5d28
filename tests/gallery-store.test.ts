import 'fake-indexeddb/auto';
import { describe, expect, it } from 'vitest';
import { createCloud } from '../src/data/cloud';
import { addFingerprints } from '../src/data/gallery';
import { loadSources } from '../src/data/view-loader';
import { createDatabaseStore } from '../src/gallery/database-store';
import { addViews, changeSettings, relabelViews, removeViews } from '../src/gallery/edits';
import { createMemoryStore } from '../src/gallery/memory-store';
import { createGallery } from '../src/gallery/named-galleries';
import { selectByLabel } from '../src/gallery/selection';
import { loadSnapshot } from '../src/gallery/snapshot';
import { RevisionConflictError } from '../src/gallery/store';
import { exportGallery, importGallery } from '../src/gallery/transfer';
import {
  addDescription,
  createPath,
  openFileStore,
  readGallery,
  readObjectNames,
  readViews,
  VIEWS,
} from './support/galleries';

const DESCRIPTION = { keypoints: Uint32Array.of(0), descriptors: Float32Array.of(7, 8) };
const POSE = [0, -1, 0, 0.1, 1, 0, 0, 0.2, 0, 0, 1, 0.3, 0, 0, 0, 1];

/** An object view with a source of its own for each `seed`. Without `category` it is uncategorized. */
async function createView(seed, object, category?, name = `view ${seed}`) {
  const label = { object, category: category ?? object, ...(!category && { uncategorized: true }) };
  const source = createCloud([seed, 0, 1, seed, 1, 1]);
  return (await addFingerprints([{ ...label, domain: 'objects', name, source, descriptions: {} }]))[0];
}

const applyChanges = async (store, ...changes) => store.applyChanges(changes, await store.getRevision());
const addUnchecked = (store, views) => applyChanges(store, ...views.map((view) => ({ type: 'add', view })));
const listIds = async (store) => (await store.listViews()).views.map(({ id }) => id);
const listPaths = async (store) =>
  (await readViews(store)).map((view) => `${view.category}/${view.object}/${view.name}`);

describe.each([
  ['memory', createMemoryStore],
  ['file', () => openFileStore(createPath())],
  ['IndexedDB', async () => createDatabaseStore(await createGallery('test'))],
])('the %s store', (_, createStore) => {
  async function createFilledStore(views = VIEWS) {
    const store = await createStore();
    return { store, ids: await addUnchecked(store, views) };
  }

  it('starts empty, and returns what was added', async () => {
    const store = await createStore();
    expect(await readGallery(store)).toEqual({ views: [], settings: {}, learned: {} });
    const views = [{ ...VIEWS[0], objectPose: POSE }, VIEWS[1]];
    const ids = await addUnchecked(store, views);
    await applyChanges(store, { type: 'settings', settings: { seed: 3 } });
    expect(await readGallery(store)).toEqual({ views, settings: { seed: 3 }, learned: {} });
    expect((await store.listViews()).views).toEqual(
      views.map(({ source, descriptions, ...metadata }, index) => ({ ...metadata, id: ids[index] })),
    );
    expect(await store.readSource(ids[1])).toEqual(VIEWS[1].source);
  });

  it('keeps ids across removals and relabelling, and never reuses one', async () => {
    const views = await Promise.all([1, 2, 3].map((seed) => createView(seed, 'mug')));
    const { store, ids } = await createFilledStore([views[0], { ...views[1], objectPose: POSE }, views[2]]);
    await applyChanges(store, { type: 'remove', id: ids[0] }, { type: 'remove', id: ids[2] });
    const label = { name: 'top', object: 'cup', category: 'kitchen' };
    await applyChanges(store, { type: 'label', id: ids[1], label });
    const [newId] = await addUnchecked(store, [views[2]]);
    expect(ids).not.toContain(newId);
    expect(await listIds(store)).toEqual([ids[1], newId]);
    expect((await readViews(store))[0]).toEqual({ ...views[1], ...label, uncategorized: undefined, objectPose: POSE });
    await expect(store.readSource(ids[2])).rejects.toThrow(RevisionConflictError);
    await expect(store.readViews([ids[1], ids[0]])).rejects.toThrow(RevisionConflictError);
  });

  it('applies a mixed list of changes whole or not at all', async () => {
    const { store, ids } = await createFilledStore();
    const [before, revision] = [await readGallery(store), await store.getRevision()];
    const changes = [
      { type: 'add', view: await createView(1, 'cap') },
      { type: 'remove', id: ids[0] },
      { type: 'label', id: ids[1], label: { name: 'door', object: 'lobby', category: 'lobby' } },
      { type: 'settings', settings: { seed: 3 } },
    ];
    for (const invalid of [{ type: 'remove' }, { ...changes[2] }])
      await expect(applyChanges(store, ...changes, { ...invalid, id: 1e6 })).rejects.toThrow(RevisionConflictError);
    expect([await readGallery(store), await store.getRevision()]).toEqual([before, revision]);
    await applyChanges(store, ...changes);
    expect(await readGallery(store)).toMatchObject({
      views: [{ object: 'lobby' }, { object: 'cap' }],
      settings: { seed: 3 },
    });
  });

  it('has a new revision after each kind of change, and refuses a stale one', async () => {
    const { store, ids } = await createFilledStore();
    const revisions = [await store.getRevision()];
    for (const change of [
      { type: 'label', id: ids[0], label: { name: 'a', object: 'b', category: 'c' } },
      { type: 'settings', settings: { seed: 3 } },
      { type: 'remove', id: ids[0] },
      { type: 'add', view: VIEWS[0] },
    ]) {
      await applyChanges(store, change);
      for (const stale of revisions)
        await expect(store.applyChanges([{ type: 'remove', id: ids[1] }], stale)).rejects.toThrow(
          RevisionConflictError,
        );
      revisions.push((await store.listViews()).revision);
    }
    expect(await store.getRevision()).toBe(revisions.at(-1));
  });

  it('shares no array with its callers', async () => {
    const view = structuredClone({ ...VIEWS[0], objectPose: POSE });
    const { store, ids } = await createFilledStore([view]);
    const cache = structuredClone({ descriptions: { later: DESCRIPTION }, learned: { words: Float32Array.of(1) } });
    await store.writeCache({
      views: [{ ...view, id: ids[0], descriptions: cache.descriptions }],
      learned: cache.learned,
    });
    const expected = structuredClone(await readGallery(store));
    const [stored] = await store.readViews(ids);
    for (const array of [
      ...[view, stored].flatMap((each) => [
        each.source.positions,
        each.source.origin,
        each.objectPose,
        each.descriptions['some recipe'].descriptors,
      ]),
      cache.descriptions.later.descriptors,
      cache.learned.words,
      (await store.readSource(ids[0])).colors,
      (await store.listViews()).views[0].objectPose,
      (await store.readLearned()).words,
    ])
      array.fill(42);
    expect(await readGallery(store)).toEqual(expected);
  });

  it('stores what a snapshot computed, beside another writer’s views, without a new revision', async () => {
    const { store } = await createFilledStore();
    await store.writeCache({ views: [], learned: { old: Uint8Array.of(4), kept: Uint32Array.of(3) } });
    const snapshot = await loadSnapshot(store, 'places');
    addDescription(snapshot.views[0], 'skipped', DESCRIPTION);
    snapshot.skipComputed();
    addDescription(snapshot.views[0], 'later', DESCRIPTION);
    snapshot.learned.words = Float32Array.of(5);
    delete snapshot.learned.old;
    await addViews(store, [await createView(1, 'cap')]);
    const revision = await store.getRevision();
    expect(await snapshot.saveComputed()).toBeUndefined();
    const { views, learned } = await readGallery(store);
    expect([views.length, views[1].descriptions]).toEqual([3, { later: DESCRIPTION }]);
    expect(learned).toEqual({ words: Float32Array.of(5), kept: Uint32Array.of(3) });
    expect(await store.getRevision()).toBe(revision);
  });

  it('caches nothing that derives from a view that was removed during a query', async () => {
    const views = [await createView(1, 'cap'), await createView(2, 'mug')];
    const { store, ids } = await createFilledStore(views);
    await store.writeCache({ views: [], learned: { old: Uint8Array.of(4) } });
    const snapshot = await loadSnapshot(store, 'objects');
    for (const view of snapshot.views) addDescription(view, 'later', DESCRIPTION);
    snapshot.learned.words = Float32Array.of(5);
    await removeViews(store, [ids[0]]);
    expect(await snapshot.saveComputed()).toBeUndefined();
    await addViews(store, [views[0]]);
    expect((await readViews(store)).map(({ descriptions }) => descriptions)).toEqual([{ later: DESCRIPTION }, {}]);
    expect(await store.readLearned()).toEqual({});
  });

  it('reloads a snapshot only when its domain changes, and reuses the views that it holds', async () => {
    const { store, ids } = await createFilledStore();
    const first = await loadSnapshot(store, 'objects');
    await loadSources(first.views);
    await relabelViews(store, [ids[1]], { object: 'lobby' });
    expect(await loadSnapshot(store, 'objects', first)).toBe(first);
    await relabelViews(store, [ids[0]], { object: 'cup' });
    await addViews(store, [await createView(1, 'cap')]);
    const second = await loadSnapshot(store, 'objects', first);
    expect(second.views.map(({ object }) => object)).toEqual(['cup', 'cap']);
    expect(second.views[0].source).toBe(first.views[0].source);
    await changeSettings(store, { seed: 3 });
    expect((await loadSnapshot(store, 'objects', second)).settings).toEqual({ seed: 3 });
  });

  it('keeps every view of overlapping additions, each once', async () => {
    const store = await createStore();
    const views = await Promise.all(['can', 'cap', 'mug'].map((object, seed) => createView(seed, object)));
    await Promise.all(views.map((view) => addViews(store, [view, VIEWS[1]])));
    expect((await readObjectNames(store)).toSorted()).toEqual(['can', 'cap', 'hall', 'mug']);
  });

  it('holds a source once for each label, and changes no setting if nothing is added', async () => {
    const store = await createStore();
    expect(await addViews(store, [VIEWS[0], VIEWS[0]])).toMatchObject({ added: [{ pointCount: 2 }], total: 1 });
    const uncategorized = { ...VIEWS[0], name: 'copy', category: VIEWS[0].object, uncategorized: true };
    expect(await addViews(store, [uncategorized], { seed: 3 })).toEqual({ added: [], total: 1 });
    expect((await store.listViews()).settings).toEqual({});
    expect((await addViews(store, [{ ...VIEWS[0], object: 'cap' }])).total).toBe(2);
  });

  describe.each(['cap', undefined])('with the object cap in the category %s', (category) => {
    const expected = ['cap/cap/view 1', 'bottle-parts/cap/view 2'];
    it.each([
      ['an enrolment', async (store) => addViews(store, [await createView(2, 'cap', 'bottle-parts')])],
      [
        'a merge',
        async (store) => {
          const other = await createFilledStore([await createView(2, 'cap', 'bottle-parts')]);
          await importGallery(store, await exportGallery(other.store));
        },
      ],
      [
        'a renaming',
        async (store) => {
          await addViews(store, [await createView(2, 'lid', 'bottle-parts')]);
          await relabelViews(store, selectByLabel('lid'), { object: 'cap' });
        },
      ],
    ])('keeps it apart from the namesake of %s', async (_, addNamesake) => {
      const { store } = await createFilledStore([await createView(1, 'cap', category)]);
      await addNamesake(store);
      expect(await listPaths(store)).toEqual(expected);
      const merged = await createFilledStore([await createView(3, 'cap', 'bottle-parts')]);
      await importGallery(merged.store, await exportGallery(store));
      expect((await listPaths(merged.store)).slice(1)).toEqual(expected);
      await removeViews(store, selectByLabel('bottle-parts/cap'));
      expect(await listPaths(store)).toEqual(expected.slice(0, 1));
    });
  });

  it('joins an uncategorized view to the only object of its name, and no other view', async () => {
    const store = await createStore();
    await addViews(store, [await createView(1, 'red'), await createView(2, 'red', 'mug')]);
    await addViews(store, [await createView(3, 'red')]);
    await addViews(store, [await createView(4, 'red', 'red')]);
    await addViews(store, [await createView(5, 'red')]);
    expect((await readViews(store)).map(({ category }) => category)).toEqual(['mug', 'mug', 'mug', 'red', 'red']);
  });

  it('renames the category with the object only if none was given', async () => {
    const { store } = await createFilledStore([await createView(1, 'cap', 'cap'), await createView(2, 'can')]);
    await relabelViews(store, selectByLabel('cap'), { object: 'lid' });
    await relabelViews(store, selectByLabel('can'), { object: 'tin' });
    expect(await listPaths(store)).toEqual(['cap/lid/view 1', 'tin/tin/view 2']);
  });

  it('gives each view of an object its own name, when enrolled, merged or renamed', async () => {
    const store = await createStore();
    for (const seed of [1, 2]) await addViews(store, [await createView(seed, 'mug', 'a', 'scan')]);
    const other = await createFilledStore([
      await createView(3, 'mug', 'a', 'scan'),
      await createView(4, 'cup', 'a', 'scan'),
    ]);
    await importGallery(store, await exportGallery(other.store));
    await relabelViews(store, selectByLabel('cup'), { object: 'mug' });
    await removeViews(store, selectByLabel('mug', 'scan'));
    expect(await listPaths(store)).toEqual([2, 3, 4].map((number) => `a/mug/scan (${number})`));
  });

  it('exports all that it holds, and takes settings and learned data only while it is empty', async () => {
    const { store } = await createFilledStore([
      { ...VIEWS[0], objectPose: POSE },
      VIEWS[1],
      await createView(1, 'cap'),
    ]);
    await changeSettings(store, { seed: 3 });
    await store.writeCache({ views: [], learned: { words: Float32Array.of(5) } });
    const [file, copy, used] = [await exportGallery(store), await createStore(), await createFilledStore([VIEWS[1]])];
    expect(await importGallery(copy, file)).toMatchObject({
      added: 3,
      skipped: 0,
      total: 3,
      problems: [],
      settingsConflict: { isAdopted: true },
    });
    expect(await readGallery(copy)).toEqual(await readGallery(store));
    expect(await importGallery(used.store, file)).toMatchObject({
      added: 2,
      skipped: 1,
      total: 3,
      problems: [],
      settingsConflict: { isAdopted: false },
    });
    expect(await readGallery(used.store)).toEqual({ views: expect.any(Array), settings: {}, learned: {} });
  });

  it('undoes a removal by importing an export of the removed views', async () => {
    const { store, ids } = await createFilledStore();
    const backup = await exportGallery(store, { ids: [ids[0]] });
    await removeViews(store, [ids[0]]);
    expect(await importGallery(store, backup)).toMatchObject({ added: 1, skipped: 0 });
    expect(await readViews(store)).toEqual(VIEWS.toReversed());
  });
});
