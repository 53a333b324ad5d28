import { InputError, type InputErrors } from '../data/errors';
import type { Job } from '../data/job';
import type { Domain } from '../data/view';
import type { Entry, LoadedView, Overrides } from '../formats/datasets/entry';
import type { DatasetListing } from '../formats/datasets/listing';
import { loadEntries } from '../formats/datasets/load';
import type { ReadFile } from '../formats/datasets/read';
import { type Split, stripSplit } from '../formats/datasets/splits';
import { createBlobTree, type FileTree } from '../formats/datasets/tree';
import type { RecordingReader } from '../formats/recordings/reader';
import type { DatasetInput } from './api';

/** Finds and decodes the files of one data set. */
export interface DatasetReader {
  list(skip?: Split): Promise<DatasetListing>;
  read(entries: Entry[], options: Job & { domain?: Domain }): Promise<InputErrors & { views: LoadedView[] }>;
  /** Opens the inputs, or one `entry` of them, as a recording. */
  openRecording(overrides: Overrides, entry?: Entry): Promise<RecordingReader>;
  close(): Promise<void>;
}

function requireBlobs(inputs: DatasetInput[]): { path: string; file: Blob }[] {
  return inputs.map((input) => {
    if (typeof input === 'object' && 'file' in input) return input;
    throw new InputError('In a browser, each input of a data set must be {path, file}');
  });
}

export async function listBlobFiles(inputs: DatasetInput[]): Promise<{ paths: string[]; read: ReadFile }> {
  const files = requireBlobs(inputs);
  const tree = createBlobTree(files);
  return {
    paths: await tree.expandArchives(
      files.map(({ path }) => path),
      '.',
    ),
    read: tree.read,
  };
}

/** Reads the files that a browser was given. It needs no GPU, so it can run on a thread of its own. */
export function createBlobDatasetReader(inputs: DatasetInput[]): DatasetReader {
  const files = requireBlobs(inputs);
  const tree = createBlobTree(files);
  const paths = files.map(({ path }) => path);
  return createDatasetReader(tree, {
    async list(skip) {
      const { entries, problems, skipped } = await tree.listEntries(paths, '.');
      if (entries.length + problems.length === 0)
        problems.push({ code: 'invalid-input', detail: 'No point cloud or RGB-D frame was found there.' });
      return { entries: stripSplit(entries, skip), problems, skipped };
    },
    read: (entries, options) => loadEntries(entries, tree.read, { ...options, open: tree.open }),
  });
}

/** Adds the calls that are the same on every host. */
export function createDatasetReader(tree: FileTree, calls: Pick<DatasetReader, 'list' | 'read'>): DatasetReader {
  return {
    ...calls,
    openRecording: async (overrides, entry) => {
      const listing = entry ? { entries: [entry], problems: [] } : await calls.list();
      return (await import('../formats/recordings/open')).openListedRecording(listing, tree, overrides);
    },
    close: async () => undefined,
  };
}
