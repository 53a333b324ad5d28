import type { Capture, Description } from '../data/view';

/** Converts a method's typed record to and from the entries that galleries store, one entry per key. */
export interface Codec<T> {
  /** They must change whenever the values do: include a revision, and the settings that matter. */
  keys: string[];
  encode(record: T): Description[];
  decode(entries: Description[]): T;
}

type Described = Pick<Capture, 'descriptions'>;

export function hasDescription({ descriptions }: Described, { keys }: Pick<Codec<unknown>, 'keys'>): boolean {
  return keys.every((key) => key in descriptions);
}

export function readDescription<T>({ descriptions }: Described, codec: Codec<T>): T {
  return codec.decode(codec.keys.map((key) => descriptions[key]));
}

export function writeDescription<T>(capture: Capture, codec: Codec<T>, record: T): void {
  for (const [i, entry] of codec.encode(record).entries()) {
    capture.descriptions[codec.keys[i]] = entry;
    capture.loader?.markComputed(capture, codec.keys[i]);
  }
}

/** For a record of one descriptor per keypoint, which is stored as it is. */
export function createKeypointCodec(key: string): Codec<Description> {
  return { keys: [key], encode: (record) => [record], decode: ([entry]) => entry };
}
