import { existsSync } from 'node:fs';
import { basename, dirname, normalize, resolve } from 'pathe';
import { catchInputError, InputError } from '../data/errors';
import type { Label } from '../data/view';
import type { DatasetInput } from '../engine/api';
import { createDatasetReader, type DatasetReader } from '../engine/dataset-reader';
import { isPointTable } from '../formats/clouds/xyz';
import { addCameraPoses } from '../formats/datasets/camera-poses';
import type { Entry } from '../formats/datasets/entry';
import { labelByDirectories } from '../formats/datasets/labels';
import { type DatasetListing, getFileKind } from '../formats/datasets/listing';
import { loadEntries } from '../formats/datasets/load';
import { ARCHIVE, RECORDING } from '../formats/datasets/names';
import { parseFile } from '../formats/datasets/read';
import { stripSplit } from '../formats/datasets/splits';
import { NotADatasetError, parseTable } from '../formats/datasets/table';
import { parseViewName } from '../formats/datasets/washington';
import { withDecoders } from './decoder-pool';
import { disk, findCameraFile, isDirectory, listFiles, readFromDisk } from './disk';

/** Lists the inputs in their order: clouds, tables, directories, archives, and frames given by their files. */
export function createDiskDatasetReader(inputs: DatasetInput[]): DatasetReader {
  return createDatasetReader(disk, {
    async list(skip) {
      const listings = await Array.fromAsync(inputs, (input) =>
        listInput(input).catch((error): DatasetListing => {
          if (!(error instanceof InputError)) throw error;
          return { entries: [], problems: [error.diagnostic] };
        }),
      );
      return {
        entries: listings.flatMap(({ entries }) => stripSplit(entries, skip)),
        problems: listings.flatMap(({ problems }) => problems),
        skipped: listings.flatMap(({ skipped = [] }) => skipped),
      };
    },
    read: (entries, options) =>
      withDecoders(entries, (decoders) =>
        loadEntries(entries, readFromDisk, { ...options, decoders, open: disk.open }),
      ),
  });
}

/** Whether `path` is a bag, an MCAP file, or a directory, archive or table of frames, as opposed to one scan's file. */
export async function isRecording(path: string): Promise<boolean> {
  if (RECORDING.test(path) || ARCHIVE.test(path) || basename(path) === 'metadata.yaml') return true;
  if (await isDirectory(path)) return true;
  return (
    getFileKind(path) === 'table' &&
    parseFile(
      path,
      readFromDisk,
      (bytes) => !(catchInputError(() => parseTable(bytes, path)) instanceof NotADatasetError),
    )
  );
}

export async function listDiskFiles(inputs: DatasetInput[], isSkipped: (name: string) => boolean): Promise<string[]> {
  const listPath = async (path: DatasetInput): Promise<string[]> => {
    if (typeof path !== 'string') throw new InputError('In Node, each input must be a path');
    return ARCHIVE.test(path) ? disk.expandArchives([path], dirname(path)) : listFiles(resolve(path), isSkipped);
  };
  return (await Array.fromAsync(inputs, listPath)).flat();
}

async function listInput(input: DatasetInput): Promise<DatasetListing> {
  if (typeof input !== 'string') {
    if ('file' in input)
      throw new InputError('In Node, each input of a data set must be a path, or the paths of a scan');
    const files = 'depth' in input ? { ...input, camera: input.camera ?? findCameraFile(input.depth) } : input;
    return addCameraPoses([createEntry(files)], readFromDisk, existsSync);
  }
  const path = basename(input) === 'metadata.yaml' ? dirname(input) : input;
  if (RECORDING.test(path) && !(await isDirectory(path)))
    return { entries: [createEntry({ recording: path, parts: [path] })], problems: [] };
  const isListable = await isDirectory(path);
  if (isListable || ARCHIVE.test(path)) {
    const root = /^\.+$/.test(basename(normalize(path))) ? resolve(path) : normalize(path);
    const listing = await disk.listEntries(isListable ? await listFiles(root) : [root], resolve(path, '..'));
    if (listing.entries.length + listing.problems.length === 0)
      throw new InputError('holds no clouds or frames', { path });
    return listing;
  }
  const parse = (bytes: Uint8Array) => (isPointTable(bytes) ? undefined : parseTable(bytes, path));
  const rows = getFileKind(path) === 'table' ? await parseFile(path, readFromDisk, parse) : undefined;
  return addCameraPoses(rows ?? [createEntry({ cloud: path })], readFromDisk, existsSync);
}

/** A file that is given by itself is labelled by its directories, unless it has a Washington name. */
function createEntry(files: Entry['files']): Entry {
  // A bare file name says what an object is, but a place is always named by its directory.
  const [entry] = labelByDirectories([
    'depth' in files && files.color && !files.mask ? { ...files, color: resolve(files.color) } : files,
  ]);
  const { object, category, uncategorized }: Label = parseViewName(entry.name) ?? entry;
  return { ...entry, files, object, category, uncategorized, isStandalone: true };
}
