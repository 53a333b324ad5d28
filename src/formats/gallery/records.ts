import { Encoder } from 'cbor-x';
import crc32 from 'crc-32';
import type { z } from 'zod';

// A record is a length, a CRC-32, and that many bytes of CBOR. See docs/galleries.md.

const PREFIX_BYTES = 8;
const MAX_RECORD_BYTES = 2 ** 31 - 1;
const SEARCH_BYTES = 1024 * 1024;
/** The CBOR map header and first key of a change, or of a view of version 1. */
const CHANGE_PATTERN = /[\xa1-\xb7]\x66(change|domain)/;
const CHANGE_PATTERN_BYTES = 8;

export interface ByteReader {
  /** Returns fewer than `length` bytes at the end of the file. */
  read(offset: number, length: number): Promise<Uint8Array>;
  /** The current size: another process may be appending. */
  getSize(): number;
}

const cbor = new Encoder({
  useRecords: false,
  mapsAsObjects: true,
  variableMapSize: true,
  tagUint8Array: false,
  copyBuffers: true,
});

export function encodeRecord(value: unknown): Uint8Array<ArrayBuffer> {
  const body = cbor.encode(value);
  const record = new Uint8Array(PREFIX_BYTES + body.length);
  const prefix = new DataView(record.buffer);
  prefix.setUint32(0, body.length, true);
  prefix.setInt32(4, crc32.buf(body), true);
  record.set(body, PREFIX_BYTES);
  return record;
}

/** Returns undefined if the record at `offset` is damaged, extends past `limit` or does not match `schema`. */
export async function readRecord<T>(
  reader: ByteReader,
  offset: number,
  limit: number,
  schema: z.ZodType<T>,
): Promise<{ value: T; end: number; checksum: number } | undefined> {
  const prefix = await reader.read(offset, PREFIX_BYTES);
  if (prefix.length < PREFIX_BYTES) return undefined;
  const view = new DataView(prefix.buffer, prefix.byteOffset);
  const [length, checksum] = [view.getUint32(0, true), view.getInt32(4, true)];
  const end = offset + PREFIX_BYTES + length;
  if (end > limit || length > MAX_RECORD_BYTES) return undefined;
  const body = await reader.read(offset + PREFIX_BYTES, length);
  if (crc32.buf(body) !== checksum) return undefined;
  try {
    return { value: schema.parse(cbor.decode(body)), end, checksum };
  } catch {
    return undefined;
  }
}

/** The first offset after `offset` at which a change may start, or `limit`. It relies on no length field. */
export async function findNextChange(reader: ByteReader, offset: number, limit: number): Promise<number> {
  const decoder = new TextDecoder('latin1');
  for (let start = offset + 1; start < limit; start += SEARCH_BYTES) {
    const bytes = await reader.read(start + PREFIX_BYTES, SEARCH_BYTES + CHANGE_PATTERN_BYTES);
    const index = decoder.decode(bytes).search(CHANGE_PATTERN);
    if (index >= 0) return Math.min(start + index, limit);
  }
  return limit;
}
