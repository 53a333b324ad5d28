import type { z } from 'zod';
import { InputError } from '../../data/errors';
import { computeFingerprint } from '../../data/gallery';
import { CHANGE } from './changes';
import { type DecodedHeader, decodeHeader, GALLERY_VERSION, HEADER_BYTES, LOG_VERSION } from './header';
import { type ByteReader, findNextChange, readRecord } from './records';

/** Receives each damage that is found. Reading continues unless it throws. */
export type DamageHandler = (detail: string) => void;

/** A change with its attachment, which spans `attachmentOffset` to `end`. */
export interface LogEntry {
  offset: number;
  attachmentOffset: number;
  end: number;
  checksum?: number;
  /** Undefined for a damaged range, which may have held any number of changes. */
  record?: Exclude<z.infer<typeof CHANGE>, { source: unknown }>;
}

export interface Log {
  header: DecodedHeader;
  /** The committed entries. A lost tail is a damaged range. */
  entries: LogEntry[];
}

const NOT_A_GALLERY = 'is not a Cloudmatch gallery';
const DAMAGED_HEADER = 'has a damaged header';

export function countViews(entries: LogEntry[]): number {
  return entries.filter(({ record }) => record?.change === 'add').length;
}

export async function readLog(reader: ByteReader, onDamage: DamageHandler, recover: boolean): Promise<Log> {
  const header = decodeHeader(await reader.read(0, HEADER_BYTES));
  // The size is read second, since a writer extends the file before it commits the header.
  const size = reader.getSize() || HEADER_BYTES;
  const isUnsigned = header.signatureErrorCount > 1;
  const isNewer = !isUnsigned && header.version > GALLERY_VERSION;
  const newerVersionError = `has format version ${header.version}, which needs a newer Cloudmatch`;
  if (size < HEADER_BYTES || (isUnsigned && !recover)) throw new InputError(NOT_A_GALLERY);
  if (isNewer && !recover) throw new InputError(newerVersionError);

  const all = await scanEntries(reader, size);
  if (isUnsigned && countViews(all) === 0) throw new InputError(NOT_A_GALLERY);
  if (isNewer) {
    // A newer format may remove views by changes that are unknown here, so only a flipped bit is recovered from.
    const versions = all.some(({ offset, attachmentOffset }) => attachmentOffset > offset)
      ? [LOG_VERSION, GALLERY_VERSION]
      : [1];
    const isOneBitApart = versions.some((version) => isPowerOfTwo((header.version ^ version) >>> 0));
    const isReadable = all.every(({ record, offset }) => record || offset >= header.length);
    if (header.checksum === 'valid' || !isReadable || !isOneBitApart) throw new InputError(newerVersionError);
  }

  const length = inferCommittedLength(header, all, size);
  const entries = all.filter(({ offset }) => offset < length);
  const viewCount = countViews(entries);
  const hasGap = entries.some(({ record }) => !record);
  if (isNewer) onDamage(`${newerVersionError}, or a damaged header`);
  else if (length > size) {
    onDamage(`is truncated: it has ${size} of ${length} bytes`);
    if (entries.at(-1)?.record !== undefined || entries.length === 0)
      entries.push({ offset: size, attachmentOffset: size, end: length });
  } else if (
    length !== header.length ||
    header.version === 0 ||
    header.signatureErrorCount > 0 ||
    header.checksum === 'invalid' ||
    (hasGap ? viewCount > header.viewCount : viewCount !== header.viewCount)
  )
    onDamage(DAMAGED_HEADER);
  return { header, entries };
}

/** Reads up to `size`, past the committed length, which may be damaged. */
export async function scanEntries(reader: ByteReader, size: number, from = HEADER_BYTES): Promise<LogEntry[]> {
  const entries: LogEntry[] = [];
  for (let offset = from; offset < size; offset = entries[entries.length - 1].end) {
    const result = await readRecord(reader, offset, size, CHANGE);
    if (!result) {
      const start = entries.at(-1)?.record === undefined ? (entries.pop()?.offset ?? offset) : offset;
      entries.push({ offset: start, attachmentOffset: start, end: await findNextChange(reader, offset, size) });
      continue;
    }
    const { value, end, checksum } = result;
    if (value.change) {
      const attached = 'attached' in value ? value.attached : 0;
      entries.push({ offset, attachmentOffset: end, end: end + attached, checksum, record: value });
    } else {
      // A view of version 1 is its own attachment.
      const { source, descriptions: _, ...metadata } = value;
      const record = {
        ...metadata,
        change: 'add',
        fingerprint: await computeFingerprint(source),
        attached: 0,
      } as const;
      entries.push({ offset, attachmentOffset: offset, end, checksum, record });
    }
  }
  return entries;
}

/**
 * The header's length, unless the log shows it to be damaged. The true length then ends an entry, agrees with the view
 * count and differs by one bit. If no length does, the whole file counts, which loses no view.
 */
function inferCommittedLength(header: DecodedHeader, entries: LogEntry[], size: number): number {
  if (header.checksum === 'valid') return header.length;
  let viewCount = 0;
  let corrected: number | undefined;
  for (const { end, record } of entries) {
    if (record?.change === 'add') viewCount++;
    const isOneBitApart = end <= size && isPowerOfTwo(Math.abs(end - header.length));
    if (isOneBitApart && viewCount > 0 && viewCount === header.viewCount) corrected = end;
  }
  const committed = entries.filter(({ offset }) => offset < header.length);
  const { end = HEADER_BYTES, record } = committed.at(-1) ?? {};
  const isEntryEnd = end === header.length || (!record && header.length > HEADER_BYTES && header.length < end);
  if (!isEntryEnd) return corrected ?? Math.max(size, header.length);
  // A length that agrees with the view count may have a killed writer's tail after it.
  if (countViews(committed) === header.viewCount && corrected !== size) return header.length;
  return Math.max(header.length, corrected ?? 0);
}

function isPowerOfTwo(value: number): boolean {
  return Number.isInteger(Math.log2(value));
}
