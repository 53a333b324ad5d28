import { GpuError, InputError } from '../data/errors';
import type { ReadFile } from '../formats/datasets/read';
import type { GalleryStore } from '../gallery/store';
import { type Adapter, openAdapter } from '../gpu/device';
import type { DatasetInput, EngineOptions } from './api';
import type { DatasetReader } from './dataset-reader';
import { callRemote } from './remote';

/** What the engine needs of the browser or of Node. */
export interface Host {
  openAdapter(): Promise<Adapter>;
  readFile: ReadFile;
  /** The camera file that lies beside a depth image. */
  findCameraFile(depth: string): string | undefined;
  /** Rejects an output path that leads to an input, or to another output. */
  validateOutputs(outputs: string[], inputs: string[]): void;
  saveFile(path: string, contents: Uint8Array): Promise<void>;
  openStore(path: string, options: { create: boolean }): GalleryStore;
  /** All files of the inputs and of their archives, except on the disk those in a directory whose name `isSkipped`. */
  listFiles(inputs: DatasetInput[], isSkipped: (name: string) => boolean): Promise<{ paths: string[]; read: ReadFile }>;
  openFiles(inputs: DatasetInput[], createWorker?: EngineOptions['createWorker']): Promise<DatasetReader>;
}

function rejectPath(): never {
  throw new InputError('is a path, which a browser cannot open. Give its bytes, or a Blob');
}

export const BROWSER_HOST: Host = {
  async openAdapter() {
    const adapter = await openAdapter(globalThis.navigator?.gpu);
    if (adapter) return adapter;
    throw new GpuError('This browser offers no WebGPU adapter. It needs WebGPU, on a page from HTTPS or localhost');
  },
  readFile: rejectPath,
  findCameraFile: () => undefined,
  validateOutputs: rejectPath,
  saveFile: rejectPath,
  openStore: rejectPath,
  listFiles: async (inputs) => (await import('./dataset-reader')).listBlobFiles(inputs),
  async openFiles(inputs, createWorker) {
    // The parsers are fetched with the first files.
    if (!createWorker) return (await import('./dataset-reader')).createBlobDatasetReader(inputs);
    const worker = createWorker();
    try {
      return {
        ...(await callRemote<DatasetReader>(worker, 'openFiles', inputs)),
        close: async () => worker.terminate(),
      };
    } catch (error) {
      worker.terminate();
      throw error;
    }
  },
};
