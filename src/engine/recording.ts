import { InputError, withErrorContext } from '../data/errors';
import { createMutex, type Job } from '../data/job';
import { countPoints } from '../data/source';
import type { DecodedFrame, RecordingReader } from '../formats/recordings/reader';
import { alignSource } from './align-source';
import type { DatasetInput, Recording } from './api';
import { type EngineContext, reportProblems } from './context';
import { normalizeScans } from './normalize-scans';
import type { RecordedScan, RecordingOptions } from './recording-api';
import { createView, validateFrameOverrides } from './scans';

export async function openRecording(
  context: EngineContext,
  inputs: DatasetInput[],
  { topic, camera, depthScale, rectified, units, signal }: RecordingOptions,
): Promise<Recording> {
  validateFrameOverrides({ depthScale, rectified });
  const files = await context.host.openFiles(inputs, context.options.createWorker);
  const mutex = createMutex();
  const dispose = (): void => void (context.disposers.delete(dispose) && mutex(files.close));
  context.disposers.add(dispose);
  let reader: RecordingReader;
  try {
    reader = await files.openRecording({ topic, camera, depthScale, rectified, units });
    signal?.throwIfAborted();
  } catch (error) {
    dispose();
    throw error;
  }
  const { frameCount, topics, truncated, notices } = reader;
  for (const notice of notices) context.notify(notice);

  const callReader = <T>(call: () => Promise<T>): Promise<T> =>
    mutex(() => {
      if (!context.disposers.has(dispose)) throw new Error('The recording is closed');
      return call();
    });
  const decode = (index: number): Promise<DecodedFrame> =>
    callReader(async () => {
      const frame = await reader.readFrame(index);
      for (const notice of frame.notices) context.notify(notice);
      return frame;
    });
  let nextIndex = 0;
  let prefetched: { index: number; frame: Promise<DecodedFrame> } | undefined;
  // The timer lets the caller submit its work first, so that decoding overlaps the wait for the GPU.
  const prefetch = (index: number): void => {
    setTimeout(() => {
      if (index !== nextIndex || index >= frameCount || prefetched?.index === index) return;
      prefetched = { index, frame: decode(index) };
      // A failure is reported by the call that reads the frame.
      prefetched.frame.catch(() => undefined);
    });
  };

  const readScan = async ({ index = nextIndex, ...job }: Job & { index?: number }): Promise<RecordedScan | null> => {
    if (!Number.isInteger(index) || index < 0) throw new InputError('index must be a whole number from 0');
    nextIndex = index + 1;
    if (index >= frameCount) return null;
    const decoding = prefetched?.index === index ? prefetched.frame : decode(index);
    prefetched = undefined;
    const { source: decoded, units: fileUnits, path, stamp, frameId } = await decoding;
    const source = await withErrorContext(path, () => alignSource(context, decoded, job));
    if (countPoints(source) === 0) throw new InputError('has no depth readings', { path });
    prefetch(index + 1);
    // A cloud whose units are known has been converted to metres.
    const scan = { ...source, file: path, ...(source.kind === 'cloud' && fileUnits && { units: 'm' as const }) };
    return { index, scan, stamp, frameId };
  };

  return {
    frameCount,
    topics,
    truncated,
    read: (given) => context.call(given, readScan),
    hold: (given) =>
      context.call(given, async ({ domain = 'objects', ...options }) => {
        const recorded = await readScan(options);
        if (!recorded) return null;
        const view = createView(recorded.scan, domain);
        const frame = view.source.kind === 'frame' ? view.source : undefined;
        const record = { ...view, frame, path: view.name, index: recorded.index };
        const { scans, problems } = await normalizeScans(context, [record], {
          ...options,
          scene: domain === 'objects',
        });
        reportProblems(problems, {});
        options.signal?.throwIfAborted();
        return { ...recorded, scan: context.scans.hold(scans[0]) };
      }),
    lookupTransform: (...args) => context.call({}, () => callReader(() => reader.lookupTransform(...args))),
    close: async () => dispose(),
  };
}
