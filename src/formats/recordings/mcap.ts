// MCAP: a record is an opcode, a 64-bit length, and little-endian fields. A string follows its 32-bit length.
import type { RangedFile } from '../archives/archive';
import { createDataView } from '../clouds/columns';
import { type FileRecord, openChunkedFile } from './chunks';
import type { Container } from './container';

export const MCAP_MAGIC = '\x89MCAP0\r\n';
const OPCODES = { footer: 2, schema: 3, channel: 4, message: 5, chunk: 6, messageIndex: 7 };
const PREFIX_BYTES = 9;
/** The fields that are read lie within this many bytes of a record's start. */
const HEAD_BYTES = 2048;
/** A time and an offset. */
const INDEX_ENTRY_BYTES = 16;
const TEXT_DECODER = new TextDecoder();

export function openMcap(file: RangedFile): Container {
  const typesBySchema = new Map<number, string>();

  const parseRecord = (source: RangedFile, offset: number): FileRecord | undefined => {
    const head = source.read(offset, HEAD_BYTES);
    const view = createDataView(head);
    const cursor = { position: 1 };
    const readInteger = (size: 2 | 4 | 8): number => {
      cursor.position += size;
      if (size === 8) return Number(view.getBigUint64(cursor.position - size, true));
      return size === 4 ? view.getUint32(cursor.position - size, true) : view.getUint16(cursor.position - size, true);
    };
    const readString = (): string => {
      const length = readInteger(4);
      cursor.position += length;
      return TEXT_DECODER.decode(head.subarray(cursor.position - length, cursor.position));
    };
    const end = offset + PREFIX_BYTES + readInteger(8);

    switch (head[0]) {
      case 0:
        return undefined;
      case OPCODES.footer:
        return { kind: 'last', end };
      case OPCODES.schema:
        if (end <= source.size) typesBySchema.set(readInteger(2), readString());
        return { kind: 'other', end };
      case OPCODES.channel: {
        const [id, type = ''] = [readInteger(2), typesBySchema.get(readInteger(2))];
        const channel = { topic: readString(), type, serialization: readString() };
        // A summary may repeat a channel without its schema, which is then found in a chunk.
        return type ? { kind: 'channel', id, channel, end } : { kind: 'other', end };
      }
      case OPCODES.message: {
        const [id, _sequence, logTime, _publishTime] = ([2, 4, 8, 8] as const).map(readInteger);
        return { kind: 'message', id, time: logTime / 1e9, start: offset + cursor.position, end };
      }
      case OPCODES.chunk: {
        const [_startTime, _endTime, size, checksum] = ([8, 8, 8, 4] as const).map(readInteger);
        const [compression, _length] = [readString(), readInteger(8)];
        return { kind: 'chunk', compression, size, checksum, start: offset + cursor.position, end };
      }
      case OPCODES.messageIndex: {
        const id = readInteger(2);
        return {
          kind: 'index',
          id,
          count: Math.floor(Math.min(readInteger(4), end - offset) / INDEX_ENTRY_BYTES),
          end,
        };
      }
      default:
        return { kind: 'other', end };
    }
  };
  return openChunkedFile(file, MCAP_MAGIC.length, parseRecord);
}
