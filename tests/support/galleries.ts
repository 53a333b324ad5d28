import { join } from 'node:path';
import { createCloud } from '../../src/data/cloud';
import { addFingerprints } from '../../src/data/gallery';
import { addViews } from '../../src/gallery/edits';
import { createKeypointCodec, writeDescription } from '../../src/methods/codec';
import { createFileStore } from '../../src/node/gallery-store';
import { createTestView, createWavyCloud } from './clouds';
import { createDirectory } from './directories';

/** What the gallery files in tests/fixtures hold. */
export const VIEWS = await addFingerprints([
  {
    ...createTestView(
      createCloud([100, 0.5, 1, 100.25, 0, 2], Uint8Array.of(1, 2, 3, 4, 5, 6), [99, 0, 0]),
      'tasse à café',
      'front',
      'mug',
    ),
    descriptions: { 'some recipe': { keypoints: Uint32Array.of(1), descriptors: Float32Array.of(0.5, 2) } },
  },
  {
    ...createTestView(
      {
        kind: 'frame',
        width: 2,
        height: 1,
        colors: Uint8Array.of(9, 8, 7, 6, 5, 4),
        depth: Uint16Array.of(0, 1500),
        mask: null,
        camera: { fx: 525, fy: 526, cx: 0.5, cy: 0, depthScale: 5000 },
      },
      'hall',
    ),
    domain: 'places',
  },
]);

export const addDescription = (view, key, description) => writeDescription(view, createKeypointCodec(key), description);
export const createPath = () => join(createDirectory(), 'things.gallery');
export const openFileStore = (path) => createFileStore(path, { create: true });

export const createBufferReader = (bytes) => ({
  getSize: () => bytes.length,
  read: async (offset, length) => bytes.subarray(offset, offset + length),
});

/** All that a store or a gallery file holds, with the views in the form in which they are enrolled. */
export async function readGallery(storeOrPath) {
  const store = typeof storeOrPath === 'string' ? createFileStore(storeOrPath) : storeOrPath;
  const { views, settings } = await store.listViews();
  const stored = await store.readViews(views.map(({ id }) => id));
  return {
    views: stored.map(({ id, pointCount, sourceHeader, ...view }) => view),
    settings,
    learned: await store.readLearned(),
  };
}

export const readViews = async (storeOrPath) => (await readGallery(storeOrPath)).views;
export const readObjectNames = async (storeOrPath) => (await readViews(storeOrPath)).map(({ object }) => object);

/** A new gallery file with a view for each `[category, object, view name]`. */
export async function createGalleryFile(...labels) {
  const path = createPath();
  const views = labels.map(([category, object, name], index) =>
    createTestView(createWavyCloud(index + 1), object, name, category),
  );
  await addViews(openFileStore(path), await addFingerprints(views));
  return path;
}
