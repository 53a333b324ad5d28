// The library's public names. Node has an entry of its own, which adds Dawn and the disk: node/index.ts.
import type { Units } from './data/cloud';
import type { Engine, EngineOptions } from './engine/api';
import { openEngineOn } from './engine/engine';
import type { FrameFiles, MeshOptions } from './engine/files';
import { BROWSER_HOST } from './engine/host';
import { type Port, serveRemote } from './engine/remote';
import type { Cloud, FileSource, Frame, Mesh } from './engine/scans';

export { connectEngine, formatDiagnostic, GpuError, InputError } from './client';
export type { Diagnostic } from './data/errors';
export type { Camera } from './data/frame';
export type { Job, Progress } from './data/job';
export type { Pose } from './data/pose';
export type { Box, PixelRectangle, PlaneEquation } from './data/regions';
export type { Stamp } from './data/stamp';
export type * from './engine/api';
export { createMesh } from './engine/create-mesh';
export type { Features } from './engine/describe';
export type { LiveOptions, TrackOptions } from './engine/live/api';
export type * from './engine/poses/api';
export { iterateScans, type RecordedScan, type RecordingOptions } from './engine/recording-api';
export { type Cloud, createCloud, createFrame, type Frame, type Mesh, type Scan } from './engine/scans';
export type { MeshScene } from './engine/simulate-scene';
export type * from './engine/tracking/api';
export type { Settings } from './methods/settings';
export type { ObjectReport, PlaceReport, SceneReport } from './report/answers';

/** Finds a GPU, or in Node a software driver if there is none. A device that is lost is replaced, and the work resumes. */
export function openEngine(options?: EngineOptions): Promise<Engine> {
  return openEngineOn(BROWSER_HOST, options);
}

/** Answers `connectEngine` at the other end of `port`. `open` may add calls of its own to the engine. */
export function serveEngine(port: Port, open: (options: EngineOptions) => Promise<Engine> = openEngine): void {
  serveRemote(port, { openEngine: open, openFiles: BROWSER_HOST.openFiles });
}

/** Reads PCD, PLY, text with a point on each line, or a mesh's vertices. Units that are not given are inferred when the cloud is used. */
export async function readCloud(file: FileSource, options?: { units?: Units }): Promise<Cloud> {
  return (await import('./engine/files')).readCloudFile(BROWSER_HOST, file, options);
}

/** Reads STL, OBJ, PLY, GLB or glTF. Units that are not given are inferred when the mesh is enrolled. */
export async function readMesh(file: FileSource, options?: MeshOptions): Promise<Mesh> {
  return (await import('./engine/files')).readMeshFiles(BROWSER_HOST, file, options);
}

/** Reads a colour image and a depth image. */
export async function readFrame(files: FrameFiles): Promise<Frame> {
  return (await import('./engine/files')).readFrameFiles(BROWSER_HOST, files);
}
