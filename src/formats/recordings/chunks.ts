// ROS 1 bags and MCAP files are both records, most of which lie in chunks that are followed by their indexes. Walking the
// records needs no summary at the end of the file, so whole, unindexed and truncated files are read in one way.
import crc32 from 'crc-32';
import { catchInputError, InputError } from '../../data/errors';
import { assertWithinLimit, MAX_CHUNK_BYTES } from '../../data/limits';
import { createMemoryFile, type RangedFile } from '../archives/archive';
import { decompress } from '../compression/decompress';
import type { Channel, Container, SerializedMessage } from './container';

interface ChunkRecord {
  kind: 'chunk';
  start: number;
  end: number;
  compression: string;
  /** After decompression. It is 0 in a chunk that was never finished. */
  size: number;
  /** The CRC-32 after decompression, or 0. */
  checksum?: number;
}

/** `start` is the offset of the contents, and `end` that of the next record. */
export type FileRecord = { end: number } & (
  | ChunkRecord
  | { kind: 'channel'; id: number; channel: Channel }
  | { kind: 'message'; id: number; time: number; start: number }
  | { kind: 'index'; id: number; count: number }
  | { kind: 'last' | 'other' }
);

/** Returns undefined where no record starts. It may throw a `RangeError` for one that is shorter than its fields. */
export type ParseRecord = (file: RangedFile, offset: number) => FileRecord | undefined;

interface Chunk extends ChunkRecord {
  countsByChannel: Map<number, number>;
  /** Stands for a run of messages outside any chunk. */
  isImplicit?: boolean;
}

const IMPLICIT_CHUNK_BYTES = 1 << 20;
const READ_AHEAD_BYTES = 16_384;
/** The cursors of a recording's topics stay within a few chunks of each other. */
const CACHED_CHUNK_COUNT = 3;

export function openChunkedFile(file: RangedFile, firstOffset: number, parseRecord: ParseRecord): Container {
  const channels = new Map<number, Channel>();
  const cache = new Map<Chunk, Map<number, SerializedMessage[]> | InputError>();
  const loadChunk = (chunk: Chunk): Map<number, SerializedMessage[]> | InputError => {
    const loaded = cache.get(chunk) ?? catchInputError(() => readChunk(file, chunk, parseRecord, channels));
    cache.delete(chunk);
    cache.set(chunk, loaded);
    if (cache.size > CACHED_CHUNK_COUNT) cache.delete(cache.keys().next().value as Chunk);
    return loaded;
  };

  let { chunks, truncated } = indexChunks(file, firstOffset, parseRecord, channels);
  for (const chunk of chunks) {
    const ids = [...chunk.countsByChannel.keys()];
    const isIndexed = ids.length > 0 && !(truncated && chunk === chunks.at(-1));
    if (isIndexed && ids.every((id) => channels.has(id))) continue;
    const loaded = loadChunk(chunk);
    if (!(loaded instanceof InputError))
      chunk.countsByChannel = new Map([...loaded].map(([id, { length }]) => [id, length]));
    else if (chunks.length === 1) throw loaded;
    else truncated = true;
  }

  const createChannel = (ids: number[]): Container['channels'][number] => {
    const countMessages = ({ countsByChannel }: Chunk): number =>
      ids.reduce((count, id) => count + (countsByChannel.get(id) ?? 0), 0);
    return {
      ...(channels.get(ids[0]) as Channel),
      count: chunks.reduce((count, chunk) => count + countMessages(chunk), 0),
      *readMessages() {
        for (const chunk of chunks) {
          const count = countMessages(chunk);
          if (count === 0) continue;
          const loaded = loadChunk(chunk);
          const messages = loaded instanceof InputError ? [] : ids.flatMap((id) => loaded.get(id) ?? []);
          messages.sort((a, b) => a.time - b.time);
          const error = loaded instanceof InputError ? loaded.diagnostic.detail : 'has a damaged chunk';
          for (let i = 0; i < count; i++) yield messages[i] ?? new InputError(error);
        }
      },
    };
  };
  // Each publisher of a topic has an id of its own.
  const idsByTopic = Map.groupBy(channels.keys(), (id) => JSON.stringify(channels.get(id)));
  return { channels: [...idsByTopic.values()].map(createChannel), truncated };
}

/** Lists the chunks with the counts that their indexes give, and adds the channels that are declared outside them. */
function indexChunks(
  file: RangedFile,
  firstOffset: number,
  parseRecord: ParseRecord,
  channels: Map<number, Channel>,
): { chunks: Chunk[]; truncated: boolean } {
  const chunks: Chunk[] = [];
  for (const [offset, record] of readRecords(addReadAhead(file), firstOffset, parseRecord)) {
    const last = chunks.at(-1);
    if (record.kind === 'chunk') chunks.push({ ...record, countsByChannel: new Map() });
    else if (record.end > file.size) break;
    else if (record.kind === 'last') return { chunks, truncated: false };
    else if (record.kind === 'channel') channels.set(record.id, record.channel);
    else if (record.kind === 'index' && record.count > 0) last?.countsByChannel.set(record.id, record.count);
    else if (record.kind === 'message') {
      const isContinued = last?.isImplicit && record.end - last.start <= IMPLICIT_CHUNK_BYTES;
      if (!isContinued) chunks.push(createImplicitChunk(offset));
      const chunk = chunks[chunks.length - 1];
      chunk.end = record.end;
      chunk.countsByChannel.set(record.id, (chunk.countsByChannel.get(record.id) ?? 0) + 1);
    }
  }
  return { chunks, truncated: true };
}

function createImplicitChunk(start: number): Chunk {
  return { kind: 'chunk', start, end: start, compression: '', size: 0, countsByChannel: new Map(), isImplicit: true };
}

/** The whole messages of a chunk by channel id. Adds the channels that it declares. */
function readChunk(
  file: RangedFile,
  { start, end, compression, size, checksum }: Chunk,
  parseRecord: ParseRecord,
  channels: Map<number, Channel>,
): Map<number, SerializedMessage[]> {
  const length = Math.max(0, Math.min(end, file.size) - start);
  assertWithinLimit(MAX_CHUNK_BYTES, Math.max(size, length), 'bytes in one chunk');
  const bytes = decompress(file.read(start, length), compression, size || MAX_CHUNK_BYTES);
  if (checksum && end <= file.size && crc32.buf(bytes) >>> 0 !== checksum)
    throw new InputError(`has a chunk with a wrong checksum at byte ${start}`);
  const messages = new Map<number, SerializedMessage[]>();
  for (const [, record] of readRecords(createMemoryFile(bytes), 0, parseRecord)) {
    if (record.end > bytes.length) break;
    if (record.kind === 'channel') channels.set(record.id, record.channel);
    if (record.kind === 'message')
      messages.getOrInsert(record.id, []).push({ time: record.time, bytes: bytes.subarray(record.start, record.end) });
  }
  return messages;
}

/** Each record with its offset, up to the first that is damaged. The last may extend past the end of `file`. */
function* readRecords(file: RangedFile, start: number, parseRecord: ParseRecord): Generator<[number, FileRecord]> {
  for (let offset = start; offset < file.size;) {
    let record: FileRecord | undefined;
    try {
      record = parseRecord(file, offset);
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
    }
    if (!record) return;
    yield [offset, record];
    offset = record.end;
  }
}

/** Serves neighbouring small reads from one larger read, since each read of a `Blob` is slow. */
function addReadAhead(file: RangedFile): RangedFile {
  let [first, bytes]: [number, Uint8Array] = [0, new Uint8Array()];
  return {
    size: file.size,
    read(start, length) {
      if (start < first || start + length > first + bytes.length)
        [first, bytes] = [start, file.read(start, Math.max(length, READ_AHEAD_BYTES))];
      return bytes.subarray(start - first, start - first + length);
    },
  };
}
