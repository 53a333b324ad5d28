import { encodeChange, type FileChange, getRequiredVersion } from './changes';
import { EMPTY_HEADER, encodeHeader } from './header';
import type { ByteReader } from './records';

/** Each read of a blob is a round trip to the browser's file thread. */
const READ_AHEAD_BYTES = 256 * 1024;

export function createBlobReader(blob: Blob): ByteReader {
  let buffer = { start: 0, bytes: new Uint8Array() };
  return {
    getSize: () => blob.size,
    async read(offset, length) {
      if (offset < buffer.start || offset + length > buffer.start + buffer.bytes.length) {
        const slice = blob.slice(offset, offset + Math.max(length, READ_AHEAD_BYTES));
        buffer = { start: offset, bytes: await slice.bytes() };
      }
      return buffer.bytes.subarray(offset - buffer.start, offset - buffer.start + length);
    },
  };
}

/** Encodes a whole gallery file. Each change becomes a blob at once, which the browser may keep on disk. */
export async function encodeGalleryBlob(changes: Iterable<FileChange> | AsyncIterable<FileChange>): Promise<Blob> {
  const header = { ...EMPTY_HEADER };
  const parts: Blob[] = [];
  for await (const change of changes) {
    const part = new Blob(encodeChange(change));
    parts.push(part);
    header.version = Math.max(header.version, getRequiredVersion(change));
    header.length += part.size;
    if (change.change === 'add') header.viewCount++;
  }
  return new Blob([encodeHeader(header), ...parts]);
}
