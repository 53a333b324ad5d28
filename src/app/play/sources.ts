// Each kind of recording as one interface, from which the player takes a frame at a time.
import { basename } from 'pathe';
import type { Dataset, ScanHandle } from '../../client';
import { type InputErrors, recordInputError } from '../../data/errors';
import type { Job } from '../../data/job';
import type { Stamp } from '../../data/stamp';
import type { Domain } from '../../data/view';
import type { Overrides } from '../../formats/datasets/entry';
import { RECORDING } from '../../formats/datasets/names';
import { type Drop, openDrop } from '../store/drops';
import { engine } from '../store/engine';
import { waitUntilStarted } from '../store/startup';

/** A rosbridge server, at the address that the user typed. */
export interface LiveOrigin {
  domain: Domain;
  address: string;
  overrides?: Overrides;
}

export type Origin = Drop | LiveOrigin | { domain: Domain; simulated: true };

export interface SourceFrame {
  scan: ScanHandle;
  stamp?: Stamp | null;
  frameId?: string | null;
}

export interface FrameSource {
  /** Infinity for a live source, whose `read` gives its newest frame whatever the index. */
  frameCount: number;
  getName(index: number): string;
  /** Has no frame if that cannot be read. The caller releases the scan. */
  read(index: number, job: Job): Promise<InputErrors & { frame?: SourceFrame }>;
  close(): Promise<void>;
}

/** Has no source if the files hold no frame, or raise a question. */
export async function openSource(origin: Origin, job: Job): Promise<InputErrors & { source?: FrameSource }> {
  await waitUntilStarted();
  if ('address' in origin) return catchInputErrors(origin.address, () => openLive(origin, job));
  const bag = 'files' in origin && origin.files.find(({ path }) => RECORDING.test(path));
  if (bag) return catchInputErrors(bag.path, () => openBag(origin, bag.path, job));
  const dataset = await ('files' in origin ? openDrop(origin, job) : engine.simulateSequence(origin.domain));
  const { entries, problems } = dataset;
  if (entries.length === 0) await dataset.close();
  return { source: entries.length > 0 ? adaptDataset(dataset) : undefined, problems, questions: [] };
}

function adaptDataset({ entries, read, close }: Dataset): FrameSource {
  return {
    frameCount: entries.length,
    getName: (index) => entries[index].name,
    async read(index, job) {
      const { scans, ...errors } = await read({ ...job, start: index, count: 1 });
      return { ...errors, frame: scans[0] && { scan: scans[0] } };
    },
    close,
  };
}

async function openBag({ files, domain, overrides }: Drop, path: string, job: Job): Promise<{ source: FrameSource }> {
  job.onProgress?.({ stage: 'Indexing the recording', done: 0, total: 1 });
  const { frameCount, hold, close } = await engine.openRecording(files, { ...overrides, ...job });
  const read: FrameSource['read'] = (index, readJob) =>
    catchInputErrors(path, async () => ({ frame: (await hold({ ...readJob, index, domain })) ?? undefined }));
  return { source: { frameCount, getName: () => basename(path), read, close } };
}

async function openLive({ address, overrides }: LiveOrigin, job: Job): Promise<{ source: FrameSource }> {
  job.onProgress?.({ stage: 'Connecting', done: 0, total: 1 });
  const live = await engine.openLive(address, { ...overrides, ...job });
  const read: FrameSource['read'] = (_, readJob) =>
    catchInputErrors(address, async () => ({ frame: await live.read(readJob) }));
  return { source: { frameCount: Number.POSITIVE_INFINITY, getName: () => address, read, close: live.close } };
}

async function catchInputErrors<T>(path: string, work: () => Promise<T>): Promise<InputErrors & Partial<T>> {
  const errors: InputErrors = { problems: [], questions: [] };
  const result = await work().catch((error) => recordInputError(errors, path, error));
  return { ...errors, ...result } as InputErrors & Partial<T>;
}
