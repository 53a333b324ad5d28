// The library in Node: the names of ../index.ts, with Dawn and the disk behind them.
import { openEngineOn } from '../engine/engine';
import { readCloudFile, readFrameFiles, readMeshFiles } from '../engine/files';
import { serveRemote } from '../engine/remote';
import type * as library from '../index';
import { NODE_HOST } from './host';

export { connectEngine, formatDiagnostic, GpuError, InputError } from '../client';
export { createMesh } from '../engine/create-mesh';
export { iterateScans } from '../engine/recording-api';
export { createCloud, createFrame } from '../engine/scans';

export const openEngine: typeof library.openEngine = (options) => openEngineOn(NODE_HOST, options);
export const serveEngine: typeof library.serveEngine = (port, open = openEngine) =>
  serveRemote(port, { openEngine: open });
export const readCloud: typeof library.readCloud = (file, options) => readCloudFile(NODE_HOST, file, options);
export const readMesh: typeof library.readMesh = (file, options) => readMeshFiles(NODE_HOST, file, options);
export const readFrame: typeof library.readFrame = (files) => readFrameFiles(NODE_HOST, files);
