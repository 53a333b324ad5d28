import { closeSync, existsSync, openSync, readdirSync, readFileSync, readSync, statSync } from 'node:fs';
import { mkdir, readdir, realpath, stat, writeFile } from 'node:fs/promises';
import { getSystemErrorMessage } from 'node:util';
import { basename, dirname, join, normalize, resolve } from 'pathe';
import { InputError, withErrorContext } from '../data/errors';
import type { RangedFile } from '../formats/archives/archive';
import { findPathIgnoringCase } from '../formats/datasets/names';
import { getScannerCameraPath } from '../formats/datasets/scanner-app';
import { FileTree } from '../formats/datasets/tree';

/** Runs file operations, and converts a system error to an `InputError`. */
export async function withDiskErrors<T>(operation: () => T | Promise<T>): Promise<T> {
  try {
    return await operation();
  } catch (error) {
    throw toInputError(error);
  }
}

function toInputError(error: unknown): unknown {
  const { errno = 0 } = error as NodeJS.ErrnoException;
  return errno < 0 ? new InputError(getSystemErrorMessage(errno)) : error;
}

function withDiskErrorsSync<T>(operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    throw toInputError(error);
  }
}

function openOnDisk(path: string): RangedFile {
  const stats = withDiskErrorsSync(() => statSync(path));
  if (stats.isDirectory()) throw new InputError('is a directory, not a file');
  const { size } = stats;
  const read = (start: number, length: number): Uint8Array => {
    // A pipe has no size and no positions.
    if (start === 0 && length === size) return readFileSync(path);
    const bytes = new Uint8Array(Math.max(0, Math.min(length, size - start)));
    const descriptor = openSync(path, 'r');
    try {
      return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, start));
    } finally {
      closeSync(descriptor);
    }
  };
  return { size, read: (start, length) => withDiskErrorsSync(() => read(start, length)) };
}

function matchCaseOnDisk(path: string): string | undefined {
  if (existsSync(path)) return path;
  const directory = dirname(path) !== path && matchCaseOnDisk(dirname(path));
  if (!directory) return undefined;
  const names = withDiskErrorsSync(() => readdirSync(directory));
  return findPathIgnoringCase(
    join(directory, basename(path)),
    names.map((name) => join(directory, name)),
  );
}

export const disk = new FileTree(openOnDisk, matchCaseOnDisk);
export const readFromDisk = disk.read;

/** The location file of a Washington crop, or the camera file in a depth image's directory or the one above. */
export function findCameraFile(depth: string): string | undefined {
  const cameras = ['camera.json', '../camera.json', '../scene_camera.json', 'calibration.json'].map((name) =>
    join(dirname(depth), name),
  );
  const candidates = [depth.replace(/depthcrop\.png$/, 'loc.txt'), ...cameras, getScannerCameraPath(depth) ?? depth];
  return candidates.find((path) => path !== depth && existsSync(path));
}

/** Whether two paths lead to one existing file, through any symbolic or hard links. */
export function isSameFile(...paths: [string, string]): boolean {
  const [a, b] = paths.map((path) => existsSync(path) && statSync(path, { bigint: true }));
  return a && b && a.dev === b.dev && a.ino === b.ino;
}

/** Rejects an output path that leads to an input, or to another output. */
export function validateOutputs(outputs: string[], inputs: string[]): void {
  for (const [i, path] of outputs.entries()) {
    const isSame = (other: string): boolean => resolve(other) === resolve(path) || isSameFile(other, path);
    if (inputs.some(isSame)) throw new InputError('is an input too, so it is not overwritten', { path });
    if (outputs.slice(0, i).some(isSame)) throw new InputError('is given for two outputs', { path });
  }
}

export async function isDirectory(path: string): Promise<boolean> {
  return (await stat(path).catch(() => null))?.isDirectory() ?? false;
}

/** All files below a directory, following symbolic links but not their cycles. */
export async function listFiles(
  directory: string,
  isSkipped = (_name: string) => false,
  ancestors: string[] = [],
): Promise<string[]> {
  const [realPath, children] = await withErrorContext(directory, () =>
    withDiskErrors(() => Promise.all([realpath(directory), readdir(directory, { withFileTypes: true })])),
  );
  if (ancestors.includes(realPath)) return [];
  const files: string[][] = [];
  for (const child of children) {
    const path = join(directory, child.name);
    const descend = child.isDirectory() || (child.isSymbolicLink() && (await isDirectory(path)));
    if (descend && isSkipped(child.name)) continue;
    files.push(descend ? await listFiles(path, isSkipped, [...ancestors, realPath]) : [path]);
  }
  return files.flat();
}

export function saveFile(path: string, contents: string | Uint8Array): Promise<void> {
  return withErrorContext(path, () =>
    withDiskErrors(async () => {
      await mkdir(dirname(normalize(path)), { recursive: true });
      await writeFile(path, contents);
    }),
  );
}
