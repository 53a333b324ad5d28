import type { Units } from '../../data/cloud';
import { InputError, type Notice } from '../../data/errors';
import type { Pose } from '../../data/pose';
import type { Stamp, StampedSource } from '../../data/stamp';

export interface RecordingInfo {
  frameCount: number;
  /** Those that frames are made of: depth images or point clouds, and colour images. Null for a directory. */
  topics: { depth: string; color: string | null } | null;
  /** It was cut short, or its recorder did not close it. Its whole frames are read. */
  truncated: boolean;
}

export interface DecodedFrame extends StampedSource {
  /** Names the frame in messages. */
  path: string;
  /** Of a cloud, where they are known. */
  units?: Units;
  /** What was assumed or left out, if no earlier frame reported it. */
  notices: Notice[];
}

/** Decodes a recording's frames without a GPU. It takes one call at a time, and is fastest in the frames' order. */
export interface RecordingReader extends RecordingInfo {
  /** Of opening it. */
  notices: Notice[];
  readFrame(index: number): Promise<DecodedFrame>;
  /** The pose that takes `sourceFrame` into `targetFrame`. */
  lookupTransform(targetFrame: string, sourceFrame: string, stamp: Stamp): Promise<Pose>;
}

export function assertFrameIndex(index: number, frameCount: number, path: string): void {
  if (!Number.isInteger(index) || index < 0 || index >= frameCount)
    throw new InputError(`has no frame ${index}: its frames are 0 to ${frameCount - 1}`, { path });
}
