import type { Job } from '../../data/job';
import type { Pose } from '../../data/pose';
import type { Stamp } from '../../data/stamp';
import type { DetectionReport, PlaceReport } from '../../report/answers';

export interface TrackerOptions {
  /** Tracks only the objects of these names. */
  objects?: string[];
  /** The longest time between two searches for new objects, in seconds of video. 0 searches every frame. */
  searchInterval?: number;
}

/** What is known of one frame apart from its images. */
export interface FrameOptions extends Job {
  /** Frames without stamps count as a tenth of a second apart. */
  stamp?: Stamp | null;
  frameId?: string | null;
  /** Results are moved into this frame of reference. `pose` takes the scan's frame into it. */
  target?: { frameId: string; pose: Pose };
}

export interface TrackedObjectReport extends DetectionReport {
  /** From 1. An object keeps it, also when it returns. */
  id: number;
}

export interface TrackReport {
  /** From 0. */
  frame: number;
  stamp: Stamp | null;
  /** The frame of reference of the results. */
  frameId: string | null;
  /** The named objects, by ascending id. */
  objects: TrackedObjectReport[];
  /** The ids that were last seen in the frame before. */
  lost: number[];
  /** Null unless the gallery holds places and the frame has colour. */
  place: PlaceReport | null;
}
