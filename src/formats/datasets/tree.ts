import { extname, normalize } from 'pathe';
import { InputError, type InputErrors, recordInputError, withErrorContext } from '../../data/errors';
import { assertWithinLimit, MAX_FILE_BYTES } from '../../data/limits';
import { type Archive, createMemoryFile, type OpenFile, type RangedFile } from '../archives/archive';
import { readBlobRange } from '../blob-range';
import { type DatasetListing, listDataset } from './listing';
import { ARCHIVE, findPathIgnoringCase, isHidden, isInRoot } from './names';
import type { ReadFile } from './read';

/** Their libraries are large, so they load on demand. */
const OPENERS: Record<string, (file: RangedFile) => Promise<Archive>> = {
  '.zip': async (file) => (await import('../archives/zip')).openZip(file),
  '.mat': async (file) => (await import('../archives/nyu')).openNyu(file),
};

/** Files, among which an archive counts as a directory: `set.zip/mug/1.pcd`. */
export class FileTree {
  private readonly members: Archive = new Map();

  /** `openFile` and its reads throw an `InputError` for an unreadable file. `matchCase` gives a path its real spelling. */
  constructor(
    private readonly openFile: (path: string) => RangedFile,
    private readonly matchCase: (path: string) => string | undefined,
  ) {}

  /** Also reads the files in the archives that have been listed. */
  readonly read: ReadFile = async (given, { ignoreCase } = {}) => {
    const path = ignoreCase
      ? (findPathIgnoringCase(given, this.members.keys()) ?? this.matchCase(given) ?? given)
      : given;
    const member = this.members.get(path);
    if (member) return member();
    const file = this.openFile(path);
    assertWithinLimit(MAX_FILE_BYTES, file.size, 'bytes');
    return file.read(0, file.size);
  };

  /** Opens a file that is read in ranges. One in an archive is unpacked into memory. */
  readonly open: OpenFile = async (path) =>
    this.members.has(path) ? createMemoryFile(await this.read(path)) : this.openFile(path);

  /** Finds the clouds and frames among some files. An archive is opened where it lies in `root`, or if nothing else is found. */
  async listEntries(paths: string[], root: string): Promise<DatasetListing> {
    const archives = paths.filter((path) => ARCHIVE.test(path) && !isHidden(path, root));
    const plain = await listDataset(paths, root, this.read);
    // Beside a data set, an archive is most likely the download that it was unpacked from.
    const selected = archives.filter((path) => plain.entries.length === 0 || isInRoot(path, root));
    const listings = [plain];
    const errors: InputErrors = { problems: [], questions: [] };
    for (const path of selected) {
      try {
        listings.push(await withErrorContext(path, () => this.listArchive(normalize(path), root)));
      } catch (error) {
        recordInputError(errors, path, error);
      }
    }
    const opened = new Set(selected);
    return {
      entries: listings.flatMap(({ entries }) => entries),
      problems: [...listings.flatMap(({ problems }) => problems), ...errors.problems],
      skipped: [...archives.filter((path) => !opened.has(path)), ...listings.flatMap(({ skipped = [] }) => skipped)],
    };
  }

  /** Replaces each archive that lies in `root` with its members. */
  async expandArchives(paths: string[], root: string): Promise<string[]> {
    const expand = (path: string): string | Promise<string[]> =>
      ARCHIVE.test(path) && isInRoot(path, root)
        ? withErrorContext(path, () => this.openArchive(normalize(path)))
        : path;
    return (await Array.fromAsync(paths, expand)).flat();
  }

  private async openArchive(path: string): Promise<string[]> {
    const archive = await OPENERS[extname(path).toLowerCase()](this.openFile(path));
    for (const [name, read] of archive) this.members.set(`${path}/${name}`, read);
    return [...archive.keys()].map((name) => `${path}/${name}`);
  }

  private async listArchive(path: string, root: string): Promise<DatasetListing> {
    const paths = await this.openArchive(path);
    const listing = await listDataset(paths, root, this.read);
    if (listing.entries.length === 0 && paths.some((member) => ARCHIVE.test(member)))
      throw new InputError('holds further archives: unpack it, and give those');
    return { ...listing, skipped: [...paths.filter((member) => ARCHIVE.test(member)), ...(listing.skipped ?? [])] };
  }
}

/** The files that a user dropped on the page. It must be used in a worker. */
export function createBlobTree(files: { path: string; file: Blob }[]): FileTree {
  const blobs = new Map(files.map(({ path, file }) => [path, file]));
  const openBlob = (path: string): RangedFile => {
    const blob = blobs.get(path);
    if (!blob) throw new InputError('was not among the files. Drop the whole directory that holds the table');
    const read = (start: number, length: number): Uint8Array => {
      try {
        return readBlobRange(blob, start, length);
      } catch (error) {
        throw new InputError(`could not be read (${(error as Error).message})`);
      }
    };
    return { size: blob.size, read };
  };
  return new FileTree(openBlob, (path) => findPathIgnoringCase(path, blobs.keys()));
}
