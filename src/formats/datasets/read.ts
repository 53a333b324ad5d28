import { withErrorContext } from '../../data/errors';

/** Reads from the disk, or from the files dropped on the page. It throws an `InputError` for an unreadable file. */
export type ReadFile = (path: string, options?: { ignoreCase?: boolean }) => Promise<Uint8Array>;

export function parseFile<T>(path: string, read: ReadFile, parse: (bytes: Uint8Array) => T | Promise<T>): Promise<T> {
  return withErrorContext(path, async () => parse(await read(path)));
}
