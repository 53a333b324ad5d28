import { createMutex, type Job } from '../data/job';
import { sampleIndices } from '../data/lists';
import { CAMERA_PRESETS } from '../formats/cameras/presets';
import { applyOverrides, type Entry, getMainPath, type Overrides } from '../formats/datasets/entry';
import { sortByTime } from '../formats/datasets/layouts';
import { groupBySplit } from '../formats/datasets/splits';
import { splitByHeight } from '../formats/datasets/washington';
import { formatCount } from '../report/plurals';
import type { Dataset, DatasetInput, DatasetOptions } from './api';
import type { EngineContext } from './context';
import type { DatasetReader } from './dataset-reader';
import { applyUnits, normalizeScans, type ScanOptions } from './normalize-scans';

/** Of one recording, as a place. They are all held in memory until they are enrolled. */
const MAX_RECORDED_VIEW_COUNT = 100;

/** The index identifies an entry that has been copied to another thread. */
type IndexedEntry = Entry & { index: number };
type Batch = Awaited<ReturnType<DatasetReader['read']>>;

export async function openDataset(
  context: EngineContext,
  inputs: DatasetInput[],
  options: DatasetOptions & Pick<ScanOptions, 'getSizeReferences'> & { enrolling?: boolean },
): Promise<Dataset> {
  const { domain, scene, paths, skip, protocolStep, streaming, meshes, enrolling, getSizeReferences } = options;
  const getOverrides = (entry: Entry): Overrides => ({
    ...options.overrides,
    ...options.overridesByPath?.[getMainPath(entry)],
  });
  options.onProgress?.({ stage: 'Listing the files', done: 0, total: 1 });
  const reader = await context.host.openFiles(inputs, streaming ? context.options.createWorker : undefined);
  const mutex = createMutex();
  const dispose = (): void => void (context.disposers.delete(dispose) && mutex(reader.close));
  context.disposers.add(dispose);
  let entries: IndexedEntry[];
  let problems: Dataset['problems'];
  let skipped: Dataset['skipped'];
  try {
    const listing = await reader.list(skip);
    options.signal?.throwIfAborted();
    const found = protocolStep && listing.entries[0] ? splitByHeight(listing.entries, protocolStep) : listing.entries;
    const queries = new Set(groupBySplit(found)[1]);
    const selected = new Set(paths ?? found.map(getMainPath));
    problems = paths ? [] : listing.problems;
    skipped = paths ? [] : listing.skipped;
    entries = (options.chronological ? sortByTime(found, getMainPath) : found)
      .filter((entry) => selected.has(getMainPath(entry)))
      .map((entry, index) => {
        const split = queries.has(entry) ? 'query' : 'gallery';
        const allowsMesh = meshes ?? (enrolling || (split === 'gallery' && queries.size > 0));
        return { ...entry, files: applyOverrides(entry.files, getOverrides(entry)), index, split, allowsMesh };
      });
    if (enrolling && domain === 'places') {
      const expanded = await Array.fromAsync(entries, (entry) => listRecordedViews(context, reader, entry));
      entries = expanded.flat().map((entry, index) => ({ ...entry, index }));
    }
  } catch (error) {
    dispose();
    throw error;
  }

  let lastReadEntry: Entry | undefined;
  const decode = (start: number, count: number, job: Job = {}): Promise<Batch> =>
    mutex(async () => {
      const selection = entries.slice(start, start + count);
      const batch = await reader.read(selection, { ...job, domain });
      if (!lastReadEntry || !batch.questions.some(({ option }) => option === 'depthScale')) {
        lastReadEntry = batch.views.at(-1)?.entry ?? lastReadEntry;
        return batch;
      }
      // A frame that does not show its depth scale takes that of a frame which is read with it.
      const repeated = await reader.read([lastReadEntry, ...selection], { ...job, domain });
      return { ...repeated, views: repeated.views.slice(1) };
    });
  let prefetched: { start: number; count: number; batch: Promise<Batch> } | undefined;

  return {
    entries: entries.map(({ name, object, category, split }, i) => {
      return { name, object, category, split, path: getMainPath(entries[i]) };
    }),
    problems,
    skipped,
    cameras: [...CAMERA_PRESETS.keys()],
    read: (given) =>
      context.call(given, async ({ start = 0, count = entries.length, ...job }) => {
        const isPrefetched = prefetched?.start === start && prefetched.count === count;
        const decoding = prefetched && isPrefetched ? prefetched.batch : decode(start, count, job);
        prefetched = streaming ? { start: start + count, count, batch: decode(start + count, count) } : undefined;
        // A failure is reported by the call that uses the batch.
        prefetched?.batch.catch(() => undefined);
        const batch = await decoding;
        notifyOfDepthScales(context, batch);
        const loaded = batch.views.map((view) => {
          const { entry, source } = view;
          const { index, split } = entry as IndexedEntry;
          const frame = streaming && source.kind === 'frame' ? source : undefined;
          return applyUnits({ ...view, index, split, frame, path: getMainPath(entry) }, getOverrides(entry));
        });
        const { scans, problems, questions } = await normalizeScans(context, loaded, {
          ...job,
          scene,
          getSizeReferences,
        });
        job.signal?.throwIfAborted();
        return {
          scans: scans.map((scan) => context.scans.hold(scan)),
          problems: [...batch.problems, ...problems],
          questions: [...batch.questions, ...questions],
        };
      }),
    close: async () => dispose(),
  };
}

/** A recording of a place shows many views of it, so frames from all along it are taken. Any other entry is kept. */
async function listRecordedViews(context: EngineContext, reader: DatasetReader, entry: Entry): Promise<Entry[]> {
  const { files, name } = entry;
  if (!('recording' in files) || files.frame !== undefined) return [entry];
  // If the recording cannot be opened, reading its first frame reports why.
  const { frameCount } = await reader.openRecording({}, entry).catch(() => ({ frameCount: 1 }));
  const frames = sampleIndices(frameCount, MAX_RECORDED_VIEW_COUNT);
  const detail = `${frames.length} of its ${frameCount} frames are enrolled, evenly spaced`;
  if (frames.length < frameCount) context.notify({ code: 'sampled-frames', path: files.recording, detail });
  return frames.map((frame) => ({ ...entry, name: `${name} ${frame}`, files: { ...files, frame } }));
}

function notifyOfDepthScales(context: EngineContext, { views }: Batch): void {
  const inferred = views.flatMap(({ calibration }) =>
    calibration?.basis === 'readings' || calibration?.basis === 'layout' ? calibration : [],
  );
  for (const [scale, { length }] of Map.groupBy(inferred, ({ depthScale }) => depthScale)) {
    const detail = `Depth of ${formatCount(length, 'frame')} read at ${scale} units a metre`;
    context.notify({ code: 'inferred-depth-scale', detail, option: 'depthScale' });
  }
}
