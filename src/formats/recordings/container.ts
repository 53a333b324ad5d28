import type { InputError } from '../../data/errors';

/** A topic as a file declares it. */
export interface Channel {
  topic: string;
  type: string;
  /** `ros1` and `cdr` can be read. */
  serialization: string;
}

export interface SerializedMessage {
  /** When it was recorded, in seconds. */
  time: number;
  bytes: Uint8Array;
}

/** One file of a recording. Each topic is read by a cursor of its own, so memory does not depend on the messages' order. */
export interface Container {
  channels: (Channel & {
    count: number;
    /** Yields `count` items: an error for each message that is damaged. */
    readMessages(): Iterable<SerializedMessage | InputError>;
  })[];
  /** The file was cut short, or its recorder did not close it. */
  truncated: boolean;
}
