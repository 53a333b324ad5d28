// SQLite's write-ahead log, which holds the last messages of a recorder that was killed.
import type { RangedFile } from '../archives/archive';
import { createDataView } from '../clouds/columns';

/** With its lowest bit set, the checksums are of big-endian words. */
const MAGIC = 0x377f_0682;
const HEADER_BYTES = 32;
const FRAME_HEADER_BYTES = 24;
const PAGE_SIZES = new Set([512, 1024, 2048, 4096, 8192, 16_384, 32_768, 65_536]);

/** `database` with the committed pages of `log`. Neither file is changed. */
export function applyWriteAheadLog(database: RangedFile, log: RangedFile): RangedFile {
  const { pageSize, pageCount, offsets } = indexCommittedPages(log);
  if (pageCount === 0) return database;
  // A damaged count must not make the file larger than its data.
  const size = Math.min(pageCount * pageSize, database.size + log.size);
  return {
    size,
    read(start, length) {
      const bytes = new Uint8Array(Math.max(0, Math.min(length, size - start)));
      if (start < database.size) bytes.set(database.read(start, bytes.length));
      for (let page = Math.floor(start / pageSize); page * pageSize < start + bytes.length; page++) {
        const offset = offsets.get(page + 1);
        if (offset === undefined) continue;
        const [from, to] = [Math.max(start, page * pageSize), Math.min(start + bytes.length, (page + 1) * pageSize)];
        bytes.set(log.read(offset + from - page * pageSize, to - from), from - start);
      }
      return bytes;
    },
  };
}

/** `offsets` locates the last committed version of each page. The log ends at the first frame with a wrong checksum. */
function indexCommittedPages(log: RangedFile): { pageSize: number; pageCount: number; offsets: Map<number, number> } {
  const offsets = new Map<number, number>();
  const header = createDataView(log.read(0, HEADER_BYTES));
  const isValid = header.byteLength === HEADER_BYTES && (header.getUint32(0) & ~1) === MAGIC;
  const pageSize = isValid ? header.getUint32(8) : 0;
  if (!PAGE_SIZES.has(pageSize)) return { pageSize, pageCount: 0, offsets };

  const isLittleEndian = header.getUint32(0) === MAGIC;
  let [first, second] = [0, 0];
  const updateChecksum = (view: DataView, start: number, end: number): void => {
    for (let i = start; i < end; i += 8) {
      first = (first + view.getUint32(i, isLittleEndian) + second) >>> 0;
      second = (second + view.getUint32(i + 4, isLittleEndian) + first) >>> 0;
    }
  };
  // The header's salts start the checksum, so frames that remain from before a checkpoint fail it.
  updateChecksum(header, 0, HEADER_BYTES - 8);

  const frameSize = FRAME_HEADER_BYTES + pageSize;
  const uncommitted = new Map<number, number>();
  let pageCount = 0;
  for (let offset = HEADER_BYTES; offset + frameSize <= log.size; offset += frameSize) {
    const frame = createDataView(log.read(offset, frameSize));
    updateChecksum(frame, 0, 8);
    updateChecksum(frame, FRAME_HEADER_BYTES, frameSize);
    if (first !== frame.getUint32(16) || second !== frame.getUint32(20)) break;
    uncommitted.set(frame.getUint32(0), offset + FRAME_HEADER_BYTES);
    // Only the last frame of a transaction has the database's page count.
    if (frame.getUint32(4) === 0) continue;
    pageCount = frame.getUint32(4);
    for (const entry of uncommitted) offsets.set(...entry);
    uncommitted.clear();
  }
  return { pageSize, pageCount, offsets };
}
