import type { Job } from '../../data/job';
import type { RecordingOptions } from '../recording-api';
import type { TrackerOptions, TrackReport } from '../tracking/api';

export interface LiveOptions extends RecordingOptions {
  /** Each frame comes with its pose in this frame of reference, from `/tf` at its stamp. */
  targetFrame?: string;
  /** The topic of the `vision_msgs/Detection3DArray` messages. */
  publish?: string;
}

export interface TrackOptions extends Job, LiveOptions, TrackerOptions {
  /** Receives each frame's report. In a recording, `frame` is the frame's index. */
  onFrame?: (report: TrackReport) => unknown;
}

export function isLiveAddress(source: unknown): source is string {
  return typeof source === 'string' && /^wss?:\/\//i.test(source);
}
