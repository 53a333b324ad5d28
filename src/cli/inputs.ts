import { InputError } from '../data/errors';
import type { Pose } from '../data/pose';
import type { Dataset, DatasetInput, DatasetOptions, Gallery, ScanHandle } from '../engine/api';
import type { Entry, FramePaths } from '../formats/datasets/entry';
import { loadSource } from '../formats/datasets/load';
import { parseFile } from '../formats/datasets/read';
import { parsePoseFile } from '../formats/poses/pose-file';
import { assertFrameIndex } from '../formats/recordings/reader';
import { createDiskDatasetReader, isRecording } from '../node/dataset-reader';
import { disk, findCameraFile, readFromDisk } from '../node/disk';
import type { InputOptions } from './options';
import { onProgress, printDiagnostic, reportProblems } from './terminal';

/** The frame that `--color` and `--depth` name, if any. */
function getFramePaths({ color, depth, mask, camera, depthScale, rectified }: InputOptions): FramePaths | undefined {
  if (!color && !depth && !mask) return undefined;
  if (!depth) throw new InputError('A frame needs --depth');
  return { color, depth, mask, camera: camera ?? findCameraFile(depth), depthScale, rectified };
}

/** The one cloud or frame of a command that takes no more. Of a recording, it is the frame that `--frame` selects. */
export async function getSingleInput(path: string | undefined, options: InputOptions): Promise<Entry['files']> {
  const frame = getFramePaths(options);
  if (frame && !path) return frame;
  if (!path || frame) throw new InputError('Give either a cloud or a recording, or a frame with --color and --depth');
  if (!(await isRecording(path))) return { cloud: path };
  const { selectRecordingEntries } = await import('../formats/recordings/open');
  const entries = selectRecordingEntries(await createDiskDatasetReader([path]).list());
  if ('recording' in entries[0].files) return entries[0].files;
  assertFrameIndex(options.frame ?? 0, entries.length, path);
  return entries[options.frame ?? 0].files;
}

/** Reads the one cloud or frame of a command as it is, and prints the notices of that. */
export async function loadSingleInput(files: Entry['files'], options: InputOptions): ReturnType<typeof loadSource> {
  const loaded = await loadSource(files, readFromDisk, { ...options, open: disk.open });
  for (const notice of loaded.notices ?? []) printDiagnostic(notice);
  return loaded;
}

/** The paths, then the frame. With `--frame`, each path stands for that frame of it. */
export async function getInputs(paths: string[], options: InputOptions): Promise<DatasetInput[]> {
  if (options.frame !== undefined && paths.length > 0)
    return Array.fromAsync(paths, (path) => getSingleInput(path, options));
  const frame = getFramePaths(options);
  if (paths.length === 0 && !frame)
    throw new InputError('Give clouds, a data set, or a frame with --color and --depth');
  return frame ? [...paths, frame] : paths;
}

/** Reads every input that can be read, and reports the others. `owner` is the engine or a gallery. */
export async function readScans(
  owner: Pick<Gallery, 'openDataset'>,
  inputs: DatasetInput[],
  { units, camera, depthScale, rectified, topic, frame }: InputOptions,
  options: DatasetOptions & { enrolling?: boolean },
): Promise<Pick<Dataset, 'entries'> & { scans: ScanHandle[] }> {
  const dataset = await owner.openDataset(inputs, {
    ...options,
    overrides: { units, camera, depthScale, rectified, topic, frame },
  });
  reportProblems(dataset.problems);
  const { scans, problems } = await dataset.read({ onProgress });
  reportProblems(problems);
  return { entries: dataset.entries, scans };
}

export function readPoseFile(path: string, field: 'objectPose' | 'cameraPose' = 'objectPose'): Promise<Pose> {
  return parseFile(path, readFromDisk, (bytes) => parsePoseFile(bytes, field));
}
