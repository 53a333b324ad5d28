import { dirname } from 'pathe';
import {
  AmbiguityError,
  InputError,
  type InputErrors,
  recordInputError,
  removeDuplicateProblems,
  withErrorContext,
} from '../../data/errors';
import type { Job } from '../../data/job';
import { convertGeometryToMetres, getMesh } from '../../data/mesh';
import { countPoints, requirePlaceFrame, type Source } from '../../data/source';
import type { StampedSource } from '../../data/stamp';
import type { Domain, Label } from '../../data/view';
import { createMemoryFile, type OpenFile } from '../archives/archive';
import type { CloudFile } from '../clouds/columns';
import { readGeometryFile } from '../meshes/read';
import { assertFrameIndex, type RecordingReader } from '../recordings/reader';
import { applyOverrides, type Entry, getMainPath, type LoadedView, type Overrides, type RecordingPaths } from './entry';
import { type Decoders, INLINE_DECODERS, readFrame } from './frame-files';
import { normalizeLabel } from './names';
import type { ReadFile } from './read';

type FrameHeader = Pick<StampedSource, 'stamp' | 'frameId'>;

interface SourceOptions extends Overrides {
  /** Without it, a recording is read into memory. */
  open?: OpenFile;
  /** The recordings that are open, so that several frames of one are read in one pass. */
  recordings?: Map<string, Promise<RecordingReader>>;
}

interface LoadOptions extends Job, SourceOptions {
  domain?: Domain;
  decoders?: Decoders;
}

/** Loads every valid entry, and returns the errors of the others. */
export async function loadEntries(
  entries: Entry[],
  read: ReadFile,
  options: LoadOptions = {},
): Promise<InputErrors & { views: LoadedView[] }> {
  const { decoders = INLINE_DECODERS } = options;
  const entriesByObject = Map.groupBy(entries, ({ object }) => object);
  const recordings: SourceOptions['recordings'] = new Map();
  const loadView = async (entry: Entry, overrides: Overrides): Promise<LoadedView> => {
    const { orientation, header, ...loaded } = await loadSource(
      entry.files,
      read,
      { ...overrides, recordings },
      decoders,
      entry.allowsMesh,
    );
    const domain = options.domain ?? entry.domain ?? getDefaultDomain(loaded.source);
    if (domain === 'places' && !hasColorView(loaded.source))
      await withErrorContext(getMainPath(entry), () => requirePlaceFrame(loaded.source));
    const { object, category, uncategorized } =
      domain === 'places'
        ? getPlaceLabel(entry, entriesByObject.get(entry.object) ?? [])
        : getObjectLabel(entry, loaded.source);
    const { name, cameraPose } = entry;
    return { ...loaded, domain, name, object, category, uncategorized, cameraPose, descriptions: {}, entry };
  };

  const views = new Map<Entry, LoadedView>();
  const scaleErrors = new Map<Entry, AmbiguityError>();
  const errors: InputErrors = { problems: [], questions: [] };
  const loading: Promise<LoadedView>[] = [];
  for (const [done, entry] of entries.entries()) {
    options.signal?.throwIfAborted();
    options.onProgress?.({ stage: 'Reading', done, total: entries.length });
    for (const prefetched of entries.slice(loading.length, done + decoders.concurrency)) {
      loading.push(loadView(prefetched, options));
      // Its error is recorded when it is awaited.
      loading[loading.length - 1].catch(() => undefined);
    }
    try {
      views.set(entry, await loading[done]);
    } catch (error) {
      if (error instanceof AmbiguityError && error.diagnostic.option === 'depthScale') scaleErrors.set(entry, error);
      else recordInputError(errors, getMainPath(entry), error);
    }
  }

  // The frames of a directory come from one sensor, so an ambiguous one takes the scale that the others agree on.
  const scales = new Map<string, Set<number>>();
  for (const { entry, calibration } of views.values())
    if (calibration) scales.getOrInsert(dirname(getMainPath(entry)), new Set()).add(calibration.depthScale);
  for (const [entry, scaleError] of scaleErrors) {
    options.signal?.throwIfAborted();
    const [depthScale, otherScale] = scales.get(dirname(getMainPath(entry))) ?? [];
    try {
      if (!depthScale || otherScale) throw scaleError;
      const { calibration, ...view } = await loadView(entry, { ...options, depthScale });
      views.set(entry, { ...view, calibration: calibration && { ...calibration, basis: 'readings' } });
    } catch (error) {
      recordInputError(errors, getMainPath(entry), error);
    }
  }
  return {
    ...errors,
    views: entries.flatMap((entry) => views.get(entry) ?? []),
    problems: removeDuplicateProblems(errors.problems),
  };
}

export async function loadSource(
  files: Entry['files'],
  read: ReadFile,
  overrides: SourceOptions = {},
  decoders?: Decoders,
  allowsMesh = false,
): Promise<
  Pick<LoadedView, 'source' | 'units' | 'calibration' | 'nominalUnits' | 'notices'> &
    Pick<CloudFile, 'orientation'> & { header?: FrameHeader }
> {
  if ('cloud' in files) {
    const { cloud, mesh, orientation, nominalUnits, notices } = await readGeometryFile(
      files.cloud,
      read,
      allowsMesh ? 'auto' : 'vertices',
    );
    const source = convertGeometryToMetres(mesh ? { ...cloud, mesh } : cloud, overrides.units ?? 'm');
    return { source, units: overrides.units, orientation, nominalUnits, notices };
  }
  if ('recording' in files) return loadRecordedSource(applyOverrides(files, overrides), read, overrides);
  const { frame, calibration } = await readFrame(applyOverrides(files, overrides), read, decoders);
  return { source: frame, calibration };
}

async function loadRecordedSource(
  { frame: index = 0, ...files }: RecordingPaths,
  read: ReadFile,
  { open = async (path) => createMemoryFile(await read(path)), recordings = new Map() }: SourceOptions,
): Promise<Pick<LoadedView, 'source' | 'units' | 'notices'> & { header: FrameHeader }> {
  const { openRosRecording } = await import('../recordings/ros-recording');
  const key = JSON.stringify(files);
  const isOpen = recordings.has(key);
  if (!isOpen) recordings.clear();
  const reader: RecordingReader = await recordings.getOrInsertComputed(key, () => openRosRecording(files, read, open));
  assertFrameIndex(index, reader.frameCount, files.recording);
  const { source, units, notices, path, stamp, frameId } = await reader.readFrame(index);
  if (countPoints(source) === 0) throw new InputError('has no depth readings', { path });
  return {
    source,
    header: { stamp, frameId },
    units: source.kind === 'cloud' ? units : undefined,
    notices: [...(isOpen ? [] : reader.notices), ...notices],
  };
}

/** An object must be segmented, so a frame without a mask shows a place, if it has the colour that places need. */
function getDefaultDomain(source: Source): Domain {
  if (source.kind === 'cloud') return 'objects';
  const { colors, mask } = source.colorView ?? source;
  return colors && !mask && !source.mask ? 'places' : 'objects';
}

function hasColorView(source: Source): boolean {
  return source.kind === 'frame' && Boolean(source.colorView?.colors);
}

function getObjectLabel(entry: Entry, source: Source): Label {
  const name = normalizeLabel(entry.name);
  return entry.isStandalone && getMesh(source) ? { object: name, category: name, uncategorized: true } : entry;
}

/** Places have no categories, so `cafe/run-1` and `hall/run-1` need their parent directories in their names. */
function getPlaceLabel({ object, category }: Entry, sameNameEntries: Entry[]): Label {
  const place = sameNameEntries.some((other) => other.category !== category) ? `${category}/${object}` : object;
  return { object: place, category: place };
}
