// The libraries for ROS 1 messages generate code with `eval`, which the page's policy forbids. Both serializations are
// read here, since they differ only in alignment, byte order and two details of strings and headers.
import { InputError } from '../../data/errors';
import { range } from '../../data/lists';
import { createDataView, GETTERS, getByteSize, type NumberType } from '../clouds/columns';
import { getTypeName, type Header, type Message, type Transform } from './messages';

const CDR_HEADER_BYTES = 4;
/** The second byte of the CDR header, for big-endian data. It is 1 more for little-endian data. */
const [PLAIN_CDR, PLAIN_CDR2] = [0, 6];
const TEXT_DECODER = new TextDecoder();

class MessageReader {
  private readonly view: DataView;
  private readonly isLittleEndian: boolean;
  private readonly maxAlignment: number;
  private offset = 0;

  constructor(
    private readonly bytes: Uint8Array,
    readonly isRos1: boolean,
  ) {
    const kind = isRos1 ? 1 : bytes[1];
    if (![PLAIN_CDR, PLAIN_CDR2].includes(kind & ~1)) throw new InputError('has a message that is not plain CDR');
    this.bytes = bytes.subarray(isRos1 ? 0 : CDR_HEADER_BYTES);
    this.view = createDataView(this.bytes);
    this.isLittleEndian = kind % 2 === 1;
    this.maxAlignment = isRos1 ? 1 : kind < PLAIN_CDR2 ? 8 : 4;
  }

  get remainingByteCount(): number {
    return this.bytes.length - this.offset;
  }

  readNumber(type: NumberType): number {
    const size = getByteSize(type);
    this.offset += -this.offset & (Math.min(size, this.maxAlignment) - 1);
    return GETTERS[type](this.view, this.advance(size), this.isLittleEndian);
  }

  /** An object with a number of `type` for each of the space-separated `names`. */
  readFields(type: NumberType, names: string): Record<string, number> {
    return Object.fromEntries(names.split(' ').map((name) => [name, this.readNumber(type)]));
  }

  readBytes(): Uint8Array {
    return this.bytes.subarray(this.advance(this.readNumber('U4')), this.offset);
  }

  readString(): string {
    return TEXT_DECODER.decode(this.readBytes()).replace(/\0$/, '');
  }

  readList<T>(readElement: () => T): T[] {
    const length = this.readNumber('U4');
    const elements: T[] = [];
    while (elements.length < length) elements.push(readElement());
    return elements;
  }

  readHeader(): Header {
    if (this.isRos1) this.readNumber('U4');
    return { stamp: this.readFields('U4', 'sec nanosec'), frame_id: this.readString() };
  }

  /** Returns the offset before the move. */
  private advance(byteCount: number): number {
    if (byteCount > this.remainingByteCount) throw new InputError('has a message that is shorter than its fields');
    this.offset += byteCount;
    return this.offset - byteCount;
  }
}

function readTransform(reader: MessageReader): Transform {
  return { translation: reader.readFields('F8', 'x y z'), rotation: reader.readFields('F8', 'x y z w') } as Transform;
}

const READERS: Record<string, (reader: MessageReader) => Message> = {
  Image: (reader) => ({
    header: reader.readHeader(),
    ...reader.readFields('U4', 'height width'),
    encoding: reader.readString(),
    is_bigendian: reader.readNumber('U1'),
    step: reader.readNumber('U4'),
    data: reader.readBytes(),
    ...(reader.isRos1 && reader.remainingByteCount === 4 && { depth_units: reader.readNumber('F4') }),
  }),
  CompressedImage: (reader) => ({ header: reader.readHeader(), format: reader.readString(), data: reader.readBytes() }),
  PointCloud2: (reader) => ({
    header: reader.readHeader(),
    ...reader.readFields('U4', 'height width'),
    fields: reader.readList(() => ({
      name: reader.readString(),
      offset: reader.readNumber('U4'),
      datatype: reader.readNumber('U1'),
      count: reader.readNumber('U4'),
    })),
    is_bigendian: reader.readNumber('U1'),
    ...reader.readFields('U4', 'point_step row_step'),
    data: reader.readBytes(),
  }),
  CameraInfo: (reader) => ({
    header: reader.readHeader(),
    ...reader.readFields('U4', 'height width'),
    distortion_model: reader.readString(),
    d: reader.readList(() => reader.readNumber('F8')),
    k: range(9).map(() => reader.readNumber('F8')),
    r: range(9).map(() => reader.readNumber('F8')),
    p: range(12).map(() => reader.readNumber('F8')),
    ...reader.readFields('U4', 'binning_x binning_y'),
    roi: reader.readFields('U4', 'x_offset y_offset height width'),
  }),
  TFMessage: (reader) => ({
    transforms: reader.readList(() => ({
      header: reader.readHeader(),
      child_frame_id: reader.readString(),
      transform: readTransform(reader),
    })),
  }),
  Transform: readTransform,
  Float32: (reader) => ({ data: reader.readNumber('F4') }),
};

export function isSupportedSerialization(serialization: string): boolean {
  return serialization === 'ros1' || serialization === 'cdr';
}

/** The message's `data` is a view of `bytes`. `type` is one that `selectTopics` selects, or that RealSense bags add. */
export function deserializeMessage(bytes: Uint8Array, type: string, serialization: string): Message {
  return READERS[getTypeName(type)](new MessageReader(bytes, serialization === 'ros1'));
}
