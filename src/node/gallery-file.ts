import { fstatSync, readSync, statSync } from 'node:fs';
import { constants, type FileHandle, open, realpath, rename, rm } from 'node:fs/promises';
import { setTimeout as sleep, setImmediate as yieldToTimers } from 'node:timers/promises';
import { lock } from 'proper-lockfile';
import { InputError, withErrorContext } from '../data/errors';
import { encodeChange, type FileChange, getRequiredVersion } from '../formats/gallery/changes';
import {
  decodeHeader,
  EMPTY_HEADER,
  encodeHeader,
  type GalleryHeader,
  HEADER_BYTES,
  LOG_VERSION,
} from '../formats/gallery/header';
import type { ByteReader } from '../formats/gallery/records';
import { RevisionConflictError } from '../gallery/store';
import { withDiskErrors } from './disk';

const LOCK_POLL_MS = 50;
const READS_BETWEEN_YIELDS = 256;

type FileChanges = Iterable<FileChange> | AsyncIterable<FileChange>;

/** Records are synced before the header that commits them, so an interrupted write changes nothing. Returns that header. */
export async function appendChanges(
  file: FileHandle,
  path: string,
  previous: GalleryHeader,
  changes: FileChanges,
): Promise<GalleryHeader> {
  const write = async (offset: number, bytes: Uint8Array): Promise<number> => {
    if (await hasLostLock(file, path, previous)) throw new RevisionConflictError();
    // A write may be partial, as it is just before the disk is full.
    for (let done = 0; done < bytes.length;)
      done += (await file.write(bytes, done, bytes.length - done, offset + done)).bytesWritten;
    return bytes.length;
  };
  const header = { ...previous, version: Math.max(previous.version, LOG_VERSION) };
  try {
    if (previous.length === HEADER_BYTES) await write(0, encodeHeader(header));
    for await (const change of changes) {
      header.length += await write(header.length, Buffer.concat(encodeChange(change)));
      header.version = Math.max(header.version, getRequiredVersion(change));
      if (change.change === 'add') header.viewCount++;
    }
    await file.sync();
    await write(0, encodeHeader(header));
  } catch (error) {
    if ((await file.stat()).size > previous.length && !(await hasLostLock(file, path, previous)))
      await file.truncate(previous.length);
    throw error;
  }
  await file.truncate(header.length);
  await file.sync();
  return header;
}

/** Atomically replaces the file with one that holds `changes`, keeping its mode, its owner and symbolic links to it. */
export async function rewriteFile(
  file: FileHandle,
  path: string,
  previous: GalleryHeader,
  changes: FileChanges,
): Promise<void> {
  const [targetPath, { mode, uid, gid }] = await Promise.all([realpath(path), file.stat()]);
  const temporaryPath = `${targetPath}.rewrite`;
  await rm(temporaryPath, { force: true });
  await using copy = await open(temporaryPath, 'wx+', mode);
  try {
    // Only root may change the owner, but other users can often keep the group.
    await copy.chown(process.getuid?.() === 0 ? uid : -1, gid).catch(() => undefined);
    await copy.chmod(mode);
    await appendChanges(copy, temporaryPath, EMPTY_HEADER, changes);
    if (await hasLostLock(file, path, previous)) throw new RevisionConflictError();
    // Windows does not replace a file that is open.
    await file.close();
    await rename(temporaryPath, targetPath);
  } finally {
    if (isSameFile(copy, temporaryPath)) await rm(temporaryPath);
  }
}

/** The lock of a suspended writer goes stale, and another writer may then have changed or replaced the file. */
async function hasLostLock(file: FileHandle, path: string, previous: GalleryHeader): Promise<boolean> {
  if (!isSameFile(file, path)) return true;
  return decodeHeader(await createFileReader(file).read(0, HEADER_BYTES)).length !== previous.length;
}

function isSameFile(file: FileHandle, path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.ino === fstatSync(file.fd).ino;
}

/** Opens the file once the lock is held, since the previous holder may have replaced it. */
export async function withLock<T>(path: string, timeoutMs: number, work: (file: FileHandle) => Promise<T>): Promise<T> {
  const deadline = performance.now() + timeoutMs;
  let isCompromised = false;
  // The library's own retries would also retry on a full disk.
  const acquireLock = (): Promise<() => Promise<void>> =>
    lock(path, { onCompromised: () => (isCompromised = true) }).catch((error) => {
      if (error.code !== 'ELOCKED') throw error;
      if (performance.now() >= deadline) throw new InputError('is being written by another program');
      return sleep(LOCK_POLL_MS).then(acquireLock);
    });
  const releaseLock = await withFileErrors(path, acquireLock);
  try {
    return await withFile(path, constants.O_RDWR, work);
  } finally {
    // A writer that took over a stale lock has already removed it.
    if (!isCompromised) await releaseLock();
  }
}

export function withFile<T>(path: string, flags: number, work: (file: FileHandle) => Promise<T>): Promise<T> {
  return withFileErrors(path, async () => {
    await using file = await open(path, flags);
    return await work(file);
  });
}

export function withFileErrors<T>(path: string, work: () => Promise<T>): Promise<T> {
  return withErrorContext(path, () => withDiskErrors(work));
}

/** Most reads are small, and much faster without the thread pool. It yields so that the lock's refresh timer can run. */
export function createFileReader(file: FileHandle): ByteReader {
  let readCount = 0;
  return {
    getSize: () => fstatSync(file.fd).size,
    async read(offset, length) {
      if (++readCount % READS_BETWEEN_YIELDS === 0) await yieldToTimers();
      const bytes = new Uint8Array(length);
      return bytes.subarray(0, await withDiskErrors(() => readSync(file.fd, bytes, 0, length, offset)));
    },
  };
}
