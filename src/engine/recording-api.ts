// The library's calls for recordings. Like those of api.ts, they cross a port unchanged.
import type { Job } from '../data/job';
import type { Pose } from '../data/pose';
import type { Stamp } from '../data/stamp';
import type { Overrides } from '../formats/datasets/entry';
import type { RecordingInfo } from '../formats/recordings/reader';
import type { Scan } from './scans';

export type RecordingOptions = Job & Omit<Overrides, 'frame' | 'allowMissingCamera'>;

export interface RecordedScan<Kind = Scan> {
  index: number;
  /** Its depth is aligned to its colour. */
  scan: Kind;
  /** The depth message's, or the time in a file's name. */
  stamp: Stamp | null;
  /** The coordinate frame of the scan: with two cameras, the colour camera's. */
  frameId: string | null;
}

/** The frames of a bag, an MCAP file or a directory, which are read one at a time. */
export interface RecordingFrames extends RecordingInfo {
  /** The next frame, or the one at `index`. Null after the last. After a frame that rejects, the next call goes on. */
  read(options?: Job & { index?: number }): Promise<RecordedScan | null>;
  /** The pose that takes `sourceFrame` into `targetFrame`, interpolated at `stamp`. It keeps 30 s of moving transforms. */
  lookupTransform(targetFrame: string, sourceFrame: string, stamp: Stamp): Promise<Pose>;
  close(): Promise<void>;
}

/** The remaining frames of a recording. */
export async function* iterateScans(recording: RecordingFrames, job?: Job): AsyncGenerator<RecordedScan> {
  for (let next = await recording.read(job); next; next = await recording.read(job)) yield next;
}
