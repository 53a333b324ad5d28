import { Reader, ZipReader } from '@zip.js/zip.js/lib/zip-core-native.js';
import { normalize } from 'pathe';
import { InputError } from '../../data/errors';
import { assertWithinLimit, MAX_ARCHIVE_FILES, MAX_FILE_BYTES, MAX_UNPACKED_BYTES } from '../../data/limits';
import type { Archive, RangedFile } from './archive';

class RangeReader extends Reader<RangedFile> {
  constructor(private readonly file: RangedFile) {
    super(file);
    this.size = file.size;
  }

  override async readUint8Array(start: number, length: number): Promise<Uint8Array> {
    return this.file.read(start, length);
  }
}

export async function openZip(file: RangedFile): Promise<Archive> {
  const zip = new ZipReader(new RangeReader(file), { useWebWorkers: false, checkSignature: true });
  const archive: Archive = new Map();
  let unpackedSize = 0;
  await withZipErrors(async () => {
    for await (const entry of zip.getEntriesGenerator()) {
      if (entry.directory) continue;
      unpackedSize += entry.uncompressedSize;
      assertWithinLimit(MAX_UNPACKED_BYTES, unpackedSize, 'bytes or more when unpacked');
      assertWithinLimit(MAX_ARCHIVE_FILES, archive.size + 1, 'files or more');
      archive.set(normalize(`/${entry.filename}`).slice(1), async () => {
        assertWithinLimit(MAX_FILE_BYTES, entry.uncompressedSize, 'bytes');
        return new Uint8Array(await withZipErrors(() => entry.arrayBuffer()));
      });
    }
  });
  return archive;
}

async function withZipErrors<T>(operation: () => Promise<T>): Promise<T> {
  try {
    return await operation();
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(`cannot be unzipped (${(error as Error).message})`);
  }
}
