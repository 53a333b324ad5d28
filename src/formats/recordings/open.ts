import { AmbiguityError, deserializeError, InputError, type Notice } from '../../data/errors';
import type { OpenFile } from '../archives/archive';
import { applyOverrides, type Entry, getMainPath, type Overrides } from '../datasets/entry';
import { parseStamp, sortByTime } from '../datasets/layouts';
import type { DatasetListing } from '../datasets/listing';
import { loadSource } from '../datasets/load';
import type { ReadFile } from '../datasets/read';
import { TransformBuffer } from '../ros/transforms';
import type { RecordingReader } from './reader';
import { openRosRecording } from './ros-recording';

const MAX_LISTED_PATHS = 8;

/** The entries of a listing that is one recording: a single bag, or frames and clouds in the order of their times or names. */
export function selectRecordingEntries({ entries, problems }: DatasetListing): Entry[] {
  if (entries.length === 0) throw deserializeError(problems[0]);
  if (entries.length === 1 || !entries.some(({ files }) => 'recording' in files))
    return sortByTime(entries, getMainPath);
  const paths = entries.slice(0, MAX_LISTED_PATHS).map(getMainPath);
  throw new InputError(
    `There are ${entries.length} recordings and scans, such as ${paths.join(', ')}. Give one recording`,
  );
}

export async function openListedRecording(
  listing: DatasetListing,
  tree: { read: ReadFile; open: OpenFile },
  overrides: Overrides,
): Promise<RecordingReader> {
  const entries = selectRecordingEntries(listing);
  const [{ files }] = entries;
  if ('recording' in files) return openRosRecording(applyOverrides(files, overrides), tree.read, tree.open);

  let lastDepthScale: number | undefined;
  const loadEntry = (entry: Entry): ReturnType<typeof loadSource> =>
    loadSource(entry.files, tree.read, overrides).catch((error) => {
      // The frames come from one sensor, so one that does not show its depth scale takes that of the frame before.
      if (!(error instanceof AmbiguityError && error.diagnostic.option === 'depthScale' && lastDepthScale)) throw error;
      return loadSource(entry.files, tree.read, { ...overrides, depthScale: lastDepthScale });
    });
  return {
    frameCount: entries.length,
    topics: null,
    truncated: false,
    notices: listing.problems,
    async readFrame(index) {
      const path = getMainPath(entries[index]);
      const { source, units, calibration } = await loadEntry(entries[index]);
      const { depthScale, basis } = calibration ?? {};
      const detail = `Depth read at ${depthScale} units a metre`;
      const isInferred = (basis === 'readings' || basis === 'layout') && depthScale !== lastDepthScale;
      const notices: Notice[] = isInferred ? [{ code: 'inferred-depth-scale', detail, option: 'depthScale' }] : [];
      lastDepthScale = depthScale;
      return { source, units, path, stamp: parseStamp(path), frameId: null, notices };
    },
    lookupTransform: async (...args) => new TransformBuffer().lookup(...args),
  };
}
