import 'fake-indexeddb/auto';
import { deleteDB, openDB } from 'idb';
import { beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { createDatabaseStore } from '../src/gallery/database-store';
import { addViews, changeSettings, removeViews } from '../src/gallery/edits';
import * as galleries from '../src/gallery/named-galleries';
import { selectByLabel } from '../src/gallery/selection';
import { createCodec } from '../src/methods/set-distances/codecs';
import { resolveSettings } from '../src/methods/settings';
import { readGallery, readViews, VIEWS } from './support/galleries';
import { readVersion1Dump, restoreDump } from './support/indexeddb';

beforeEach(() => deleteDB('cloudmatch'));

async function countRows(storeName) {
  const db = await openDB('cloudmatch');
  return db.count(storeName).finally(() => db.close());
}

it('opens a database of version 1 whole, and can edit it', async () => {
  await restoreDump(readVersion1Dump());
  expect(await galleries.listGalleries()).toEqual({
    galleries: [
      { id: 1, name: 'My gallery' },
      { id: 2, name: 'Second' },
    ],
    current: { id: 2, name: 'Second' },
  });
  const [first, second, third] = [1, 2, 3].map(createDatabaseStore);
  expect(await readGallery(first)).toEqual(await readGallery('tests/fixtures/version-2-edited.gallery'));
  expect(await readGallery(second)).toEqual({
    ...(await readGallery('tests/fixtures/version-2.gallery')),
    views: [VIEWS[1]],
  });
  await galleries.restoreGallery(3);
  expect(await readViews(third)).toEqual(VIEWS);
  expect(await countRows('sources')).toBe(9);

  await removeViews(first, selectByLabel('bottle-parts/cap'));
  expect(await addViews(first, [VIEWS[0]])).toMatchObject({ added: [{ id: 11 }], total: 6 });
  await expect(second.readSource(1)).rejects.toThrow('no longer holds');
});

it('creates a first gallery once, numbers a taken name, and selects the gallery opened last', async () => {
  const lists = await Promise.all([galleries.listGalleries(), galleries.listGalleries()]);
  expect(lists.map((list) => list.galleries)).toEqual(Array(2).fill([{ id: 1, name: 'My gallery' }]));
  const id = await galleries.createGallery('My gallery');
  await galleries.updateGallery(1, { name: 'Kitchen', opened: Date.now() + 1 });
  expect((await galleries.listGalleries()).current.name).toBe('Kitchen');
  expect((await galleries.listGalleries(id)).current.name).toBe('My gallery 2');
});

it('keeps a gallery in the trash until it is purged or a day has passed', async () => {
  const ids = await Promise.all(['a', 'b', 'c'].map(galleries.createGallery));
  for (const id of ids) await addViews(createDatabaseStore(id), VIEWS);
  await galleries.purgeGallery(ids[0]);
  for (const id of ids.slice(1)) await galleries.trashGallery(id);
  await expect(addViews(createDatabaseStore(ids[1]), VIEWS)).rejects.toThrow('has been deleted');
  await galleries.purgeExpiredGalleries();
  expect(await countRows('sources')).toBe(6);

  await galleries.purgeGallery(ids[1]);
  await expect(galleries.restoreGallery(ids[1])).rejects.toThrow('deleted permanently');
  const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 25 * 3600 * 1000);
  onTestFinished(() => clock.mockRestore());
  await galleries.purgeExpiredGalleries();
  expect(await countRows('sources')).toBe(2);
  await galleries.deleteGallery(ids[0]);
  expect(await Promise.all(['galleries', 'listings', 'sources', 'descriptions'].map(countRows))).toEqual([0, 0, 0, 0]);
});

it('deletes the descriptions that a change of settings outdates', async () => {
  const store = createDatabaseStore(await galleries.createGallery('a'));
  const [key] = createCodec({ descriptor: 'shotcolor', settings: resolveSettings({}), useColor: true }).keys;
  const { descriptions } = VIEWS[0];
  await addViews(store, [{ ...VIEWS[0], descriptions: { ...descriptions, [key]: descriptions['some recipe'] } }]);
  expect(await countRows('descriptions')).toBe(2);
  await changeSettings(store, { descriptorRadius: 0.02 });
  expect(await readViews(store)).toEqual([VIEWS[0]]);
});
