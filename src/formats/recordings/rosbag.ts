// Version 2.0 of the ROS 1 bag format: a record is a header of `name=value` fields and a body, each after its length.
import type { RangedFile } from '../archives/archive';
import { createDataView } from '../clouds/columns';
import { type FileRecord, openChunkedFile } from './chunks';
import type { Container } from './container';

export const BAG_MAGIC = '#ROSBAG V2.0\n';
const OPCODES = { message: 2, header: 3, index: 4, chunk: 5, chunkInfo: 6, connection: 7 };
/** Of a record's header, or of a connection with its message definition. */
const MAX_FIELDS_BYTES = 1 << 20;
/** A time and an offset. */
const INDEX_ENTRY_BYTES = 12;
const TEXT_DECODER = new TextDecoder();

export function openBag(file: RangedFile): Container {
  let remainingChunkInfoCount = Number.NaN;

  const parseRecord = (source: RangedFile, offset: number): FileRecord | undefined => {
    const readLength = (start: number): number => createDataView(source.read(start, 4)).getUint32(0, true);
    const headerLength = readLength(offset);
    const start = offset + 8 + headerLength;
    const end = start + readLength(start - 4);
    const fields = readFields(source, offset + 4, headerLength);
    const getView = (name: string): DataView => createDataView(fields.get(name) ?? new Uint8Array());
    const getNumber = (name: string, byteOffset = 0): number => getView(name).getUint32(byteOffset, true);
    const getText = (name: string, within = fields): string => TEXT_DECODER.decode(within.get(name));

    switch (fields.get('op')?.[0]) {
      case OPCODES.message:
        return {
          kind: 'message',
          id: getNumber('conn'),
          time: getNumber('time') + getNumber('time', 4) / 1e9,
          start,
          end,
        };
      case OPCODES.index: {
        const count = Math.min(getNumber('count'), Math.floor((end - start) / INDEX_ENTRY_BYTES));
        return { kind: 'index', id: getNumber('conn'), count, end };
      }
      case OPCODES.chunk: {
        // The lengths are written when the chunk is finished, so without them it runs to the end of the file.
        const chunkEnd = end === start && getText('compression') !== 'none' ? source.size : end;
        return { kind: 'chunk', compression: getText('compression'), size: getNumber('size'), start, end: chunkEnd };
      }
      case OPCODES.connection: {
        const type = getText('type', readFields(source, start, end - start));
        const channel = { topic: getText('topic'), type, serialization: 'ros1' };
        return { kind: 'channel', id: getNumber('conn'), channel, end };
      }
      case OPCODES.header: {
        const isClosed = getView('index_pos').getBigUint64(0, true) > 0;
        remainingChunkInfoCount = isClosed ? getNumber('chunk_count') : Number.NaN;
        return { kind: remainingChunkInfoCount === 0 ? 'last' : 'other', end };
      }
      case OPCODES.chunkInfo:
        return { kind: --remainingChunkInfoCount === 0 ? 'last' : 'other', end };
    }
  };
  return openChunkedFile(file, BAG_MAGIC.length, parseRecord);
}

function readFields(file: RangedFile, start: number, length: number): Map<string, Uint8Array> {
  const bytes = file.read(start, Math.min(length, MAX_FIELDS_BYTES));
  const view = createDataView(bytes);
  const fields = new Map<string, Uint8Array>();
  for (let offset = 0; offset + 4 <= bytes.length;) {
    const field = bytes.subarray(offset + 4, offset + 4 + view.getUint32(offset, true));
    const separator = field.indexOf(0x3d);
    if (separator < 0) break;
    fields.set(TEXT_DECODER.decode(field.subarray(0, separator)), field.subarray(separator + 1));
    offset += 4 + field.length;
  }
  return fields;
}
