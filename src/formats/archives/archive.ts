/** A file that is read in byte ranges, since it may be larger than memory. */
export interface RangedFile {
  size: number;
  /** Returns fewer than `length` bytes at the end of the file. It is synchronous, as the HDF5 library requires. */
  read(start: number, length: number): Uint8Array;
}

/** A reader for each member file, by its path in the archive. */
export type Archive = Map<string, () => Promise<Uint8Array>>;

export type OpenFile = (path: string) => RangedFile | Promise<RangedFile>;

/** Its reads are views of `bytes`. */
export function createMemoryFile(bytes: Uint8Array): RangedFile {
  return { size: bytes.length, read: (start, length) => bytes.subarray(start, start + length) };
}
