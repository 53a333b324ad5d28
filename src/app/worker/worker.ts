import { config } from 'zod/v4/core';
import { createDatabaseStore } from '../../gallery/database-store';
import * as namedGalleries from '../../gallery/named-galleries';
import { type EngineOptions, openEngine, serveEngine } from '../../index';

// Otherwise the first schema tries `new Function`, which the Content-Security-Policy forbids.
config({ jitless: true });

/** The library's engine, and the galleries that this browser stores. */
async function openPageEngine(options: EngineOptions) {
  const engine = await openEngine({
    ...options,
    createWorker: () => new Worker(self.location.href, { type: 'module' }),
  });
  // A purge that fails costs only space.
  namedGalleries.purgeExpiredGalleries().catch(() => undefined);
  return {
    ...engine,
    ...namedGalleries,
    openNamedGallery: (id: number) => engine.openGallery(createDatabaseStore(id)),
  };
}

export type PageEngine = Awaited<ReturnType<typeof openPageEngine>>;

serveEngine(self, openPageEngine);
