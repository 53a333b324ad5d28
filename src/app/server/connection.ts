import { create } from 'zustand';
import { connectEngine, type EngineOptions } from '../../client';
import { spawnWorker } from '../worker/spawn';
import type { PageEngine } from '../worker/worker';

/** `always` under `cloudmatch ui`, `fallback` under `npm start`, and undefined on a static host. */
export const SERVER_MODE = document.querySelector<HTMLMetaElement>('meta[name=cloudmatch-server]')?.content;

export const useConnection = create(() => ({ isLost: false }));

/** Opens the engine in a worker of this page, or else in the page's server. */
export async function connectPageEngine(options: EngineOptions): Promise<PageEngine> {
  if (SERVER_MODE === 'always') return connectServerEngine(options);
  const worker = spawnWorker('engine');
  try {
    return await connectEngine<PageEngine>(worker, options);
  } catch (error) {
    worker.terminate();
    if (SERVER_MODE === 'fallback') return connectServerEngine(options);
    throw error;
  }
}

function connectServerEngine(options: EngineOptions): Promise<PageEngine> {
  const relay = spawnWorker('relay');
  relay.addEventListener(
    'message',
    ({ data }) => data.type === 'disconnected' && useConnection.setState({ isLost: true }),
  );
  return connectEngine<PageEngine>(relay, options);
}
