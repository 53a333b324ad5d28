import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { withErrorContext } from '../../data/errors';
import { withDiskErrors } from '../disk';
import { createEngineListener } from './engine-socket';
import { openServedGallery } from './served-engine';
import { createSiteListener } from './site';

const LOOPBACK_ADDRESS = '127.0.0.1';

export interface ServerOptions {
  /** Holds the built page. */
  siteDirectory: string;
  /** The path of a gallery file. Without it, the gallery is in memory. */
  gallery?: string;
  /** By default, a free one. */
  port?: number;
}

/** Serves the page, and on a WebSocket its engine. Resolves once the server listens. */
export async function startServer({ siteDirectory, gallery, port = 0 }: ServerOptions): Promise<Server> {
  const server = createServer(await createSiteListener(siteDirectory));
  server.on('upgrade', createEngineListener(await openServedGallery(gallery)));
  await withErrorContext(`port ${port}`, () =>
    withDiskErrors(() => once(server.listen(port, LOOPBACK_ADDRESS), 'listening')),
  );
  return server;
}
