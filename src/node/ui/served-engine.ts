import { basename } from 'pathe';
import { InputError } from '../../data/errors';
import { createMutex } from '../../data/job';
import type { EngineOptions } from '../../engine/api';
import { openEngineOn } from '../../engine/engine';
import { BROWSER_HOST, type Host } from '../../engine/host';
import { createMemoryStore } from '../../gallery/memory-store';
import type { NamedGallery } from '../../gallery/named-galleries';
import type { GalleryStore } from '../../gallery/store';
import { openNodeAdapter } from '../adapter';
import { createFileStore } from '../gallery-store';

/** The one gallery of a server. */
export interface ServedGallery extends NamedGallery {
  store: GalleryStore;
}

/** Opening an adapter sets environment variables for a while. */
const adapterMutex = createMutex();

/** It has no disk: like a browser's host, it rejects every path, whichever call is given one. */
const DISKLESS_HOST: Host = { ...BROWSER_HOST, openAdapter: () => adapterMutex(openNodeAdapter) };

/** The gallery file at `path`, which the first change creates. Without a path, a gallery in memory. */
export async function openServedGallery(path?: string): Promise<ServedGallery> {
  if (!path) return { id: 1, name: 'Unsaved gallery', storage: 'memory', store: createMemoryStore() };
  const store = createFileStore(path, { create: true });
  // A file that is no gallery is refused now.
  await store.getRevision();
  return { id: 1, name: basename(path), storage: 'file', store };
}

/** The calls of the page's own worker, with the server's gallery in place of those that a browser stores. */
export async function openServedEngine({ store, ...gallery }: ServedGallery, options: EngineOptions) {
  const engine = await openEngineOn(DISKLESS_HOST, options);
  return {
    ...engine,
    listGalleries: async () => ({ galleries: [gallery], current: gallery }),
    openNamedGallery: () => engine.openGallery(store),
    updateGallery: async () => undefined,
    async createGallery(): Promise<never> {
      throw new InputError(
        `This page has one gallery, ${gallery.name}. Drop a gallery file on “Add to gallery” to merge it, or give it to cloudmatch ui as --gallery`,
      );
    },
  };
}
