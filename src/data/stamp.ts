import type { Source } from './source';

/** A time as ROS 2 gives it. */
export interface Stamp {
  sec: number;
  nanosec: number;
}

/** A frame or cloud of a recording or a live topic, with its time and the name of its coordinate frame, if it has them. */
export interface StampedSource {
  source: Source;
  stamp: Stamp | null;
  frameId: string | null;
}

export function convertToSeconds({ sec, nanosec }: Stamp): number {
  return sec + nanosec / 1e9;
}
