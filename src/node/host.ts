import type { Host } from '../engine/host';
import { openNodeAdapter } from './adapter';
import { createDiskDatasetReader, listDiskFiles } from './dataset-reader';
import { findCameraFile, readFromDisk, saveFile, validateOutputs } from './disk';
import { createFileStore } from './gallery-store';

export const NODE_HOST: Host = {
  openAdapter: openNodeAdapter,
  readFile: readFromDisk,
  findCameraFile,
  validateOutputs,
  saveFile,
  openStore: createFileStore,
  listFiles: async (inputs, isSkipped) => ({ paths: await listDiskFiles(inputs, isSkipped), read: readFromDisk }),
  openFiles: async (inputs) => createDiskDatasetReader(inputs),
};
