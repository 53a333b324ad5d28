// Writers of recordings. A message is `{topic, type, time, message}`, with `message` from ros-messages.ts.
import { DatabaseSync } from 'node:sqlite';
import { crc32, zstdCompressSync } from 'node:zlib';
import { createColor, createDepth, createInfo, createTransforms, SIZE } from './ros-messages';

const TYPES = {
  Image: 'sensor_msgs',
  CameraInfo: 'sensor_msgs',
  PointCloud2: 'sensor_msgs',
  TFMessage: 'tf2_msgs',
  Transform: 'geometry_msgs',
};
const BYTE_FIELDS = ['is_bigendian', 'datatype', 'is_dense', 'do_rectify'];
const FLOAT_FIELDS = ['d', 'k', 'r', 'p', 'x', 'y', 'z', 'w'];

const u16 = (value) => Buffer.from(Uint16Array.of(value).buffer);
const u32 = (value) => Buffer.from(Uint32Array.of(value).buffer);
const u64 = (value) => Buffer.from(BigUint64Array.of(BigInt(Math.round(value))).buffer);
const join = (...parts) => Buffer.concat(parts.flat().map((part) => Buffer.from(part)));
const sized = (...parts) => join(u32(join(...parts).length), ...parts);
const getFullType = (type, infix = '') => `${TYPES[type] ?? 'std_msgs'}/${infix}${type}`;

/** Fields are written in the order of the object's keys. `serialization` is `ros1`, `cdr` or `cdr-be`. */
export function serializeMessage(message, serialization) {
  const [isRos1, isBigEndian] = [serialization === 'ros1', serialization === 'cdr-be'];
  const parts = [];
  let size = 0;
  const append = (bytes) => {
    parts.push(bytes);
    size += bytes.length;
  };
  const appendNumber = (bytes) => {
    if (!isRos1) append(Buffer.alloc(-size & (bytes.length - 1)));
    append(isBigEndian ? bytes.reverse() : bytes);
  };
  const write = (value, name) => {
    if (typeof value === 'string') return write(Buffer.from(isRos1 ? value : `${value}\0`));
    if (typeof value === 'number') {
      const Type = BYTE_FIELDS.includes(name) ? Uint8Array : FLOAT_FIELDS.includes(name) ? Float64Array : Uint32Array;
      return appendNumber(Buffer.from(Type.of(value).buffer));
    }
    if ((name === 'header' && isRos1) || ('length' in value && !['k', 'r', 'p'].includes(name)))
      write(value.length ?? 0);
    if (value instanceof Uint8Array) return append(value);
    for (const [key, member] of Object.entries(value)) write(member, Array.isArray(value) ? name : key);
  };
  write(message);
  return join(isRos1 ? '' : Uint8Array.of(0, isBigEndian ? 0 : 1, 0, 0), ...parts);
}

/** A camera at 10 Hz that moves along x at 1 m/s. In frame `i`, the depth is `1000 + i` and the colour `i`. */
export function createRecordedMessages(frameCount, size = SIZE) {
  const frames = Array.from({ length: frameCount }, (_, i) => {
    const time = 100 + i / 10;
    return [
      ['/tf', 'TFMessage', createTransforms(time + 0.03, 'base', 'wrist', [i / 10 + 0.03, 0, 0])],
      ['/camera/depth/camera_info', 'CameraInfo', createInfo(time, 'camera', size.width, size)],
      ['/camera/color/image_raw', 'Image', createColor(time + 0.02, i, 'camera', size)],
      ['/camera/depth/image_raw', 'Image', createDepth(time, 1000 + i, 'camera', size)],
    ].map(([topic, type, message]) => ({ topic, type, time: time + 0.03, message }));
  });
  const message = createTransforms(0, 'wrist', 'camera', [0, 0, 0.1]);
  return [{ topic: '/tf_static', type: 'TFMessage', time: 100, message }, ...frames.flat()];
}

/** Each chunk's messages, with their channel ids and whether they are their topic's first. */
function splitIntoChunks(messages, chunkLength) {
  const topics = [...new Set(messages.map(({ topic }) => topic))];
  const seen = new Set();
  const numbered = messages.map((entry) => ({
    ...entry,
    id: topics.indexOf(entry.topic) + 1,
    isFirst: !seen.has(entry.topic) && Boolean(seen.add(entry.topic)),
  }));
  const chunks = [...Map.groupBy(numbered, (_, i) => Math.floor(i / chunkLength)).values()];
  return { chunks, firsts: numbered.filter(({ isFirst }) => isFirst) };
}

/** Without `isClosed`, it is as a recorder leaves it when it is killed. */
export function writeBag(messages, { chunkLength = 5, isClosed = true } = {}) {
  const writeFields = (fields) => sized(Object.entries(fields).map(([name, value]) => sized(`${name}=`, value)));
  const writeRecord = (op, fields, body = '') => join(writeFields({ op: Uint8Array.of(op), ...fields }), sized(body));
  const writeConnection = ({ id, topic, type }) =>
    writeRecord(7, { conn: u32(id), topic }, writeFields({ type: getFullType(type) }).subarray(4));
  const { chunks, firsts } = splitIntoChunks(messages, chunkLength);
  const body = chunks.flatMap((chunk) => {
    const records = join(
      chunk.flatMap((entry) => {
        const fields = { conn: u32(entry.id), time: join(u32(entry.time), u32((entry.time % 1) * 1e9)) };
        return [
          entry.isFirst ? writeConnection(entry) : '',
          writeRecord(2, fields, serializeMessage(entry.message, 'ros1')),
        ];
      }),
    );
    if (!isClosed && chunk === chunks.at(-1)) return [writeRecord(5, { compression: 'none', size: u32(0) }), records];
    const indexes = [...Map.groupBy(chunk, ({ id }) => id)].map(([id, { length }]) =>
      writeRecord(4, { conn: u32(id), count: u32(length) }, Buffer.alloc(12 * length)),
    );
    return [writeRecord(5, { compression: 'none', size: u32(records.length) }, records), ...indexes];
  });
  const header = writeRecord(3, { index_pos: u64(isClosed ? 1 : 0), chunk_count: u32(isClosed ? chunks.length : 0) });
  const summary = [...firsts.map(writeConnection), ...chunks.map(() => writeRecord(6, {}))];
  return join('#ROSBAG V2.0\n', header, body, isClosed ? summary : []);
}

/** With `compression` null, messages lie outside chunks. Its LZ4 frames have stored blocks. */
export function writeMcap(
  messages,
  { compression = 'zstd', serialization = 'cdr', isIndexed = true, chunkLength = 5 } = {},
) {
  const writeRecord = (opcode, ...fields) => join(Uint8Array.of(opcode), u64(join(...fields).length), ...fields);
  const writeChannel = ({ id, topic, type }) => [
    writeRecord(3, u16(id), sized(getFullType(type, serialization === 'ros1' ? '' : 'msg/')), sized(''), sized('')),
    writeRecord(4, u16(id), u16(id), sized(topic), sized(serialization.replace('-be', '')), sized('')),
  ];
  const compress = (bytes) => {
    if (compression !== 'lz4') return compression ? zstdCompressSync(bytes) : bytes;
    return join(Uint8Array.fromHex('04224d18607073'), u32(2 ** 31 + bytes.length), bytes, u32(0));
  };
  const { chunks, firsts } = splitIntoChunks(messages, chunkLength);
  const body = chunks.flatMap((chunk) => {
    const records = join(
      chunk.flatMap((entry) => [
        ...(entry.isFirst ? writeChannel(entry) : []),
        writeRecord(
          5,
          u16(entry.id),
          u32(0),
          u64(entry.time * 1e9),
          u64(0),
          serializeMessage(entry.message, serialization),
        ),
      ]),
    );
    if (compression === null) return [records];
    const data = compress(records);
    const indexes = [...Map.groupBy(chunk, ({ id }) => id)].map(([id, { length }]) =>
      writeRecord(7, u16(id), sized(Buffer.alloc(16 * length))),
    );
    const fields = [
      u64(0),
      u64(0),
      u64(records.length),
      u32(crc32(records)),
      sized(compression),
      u64(data.length),
      data,
    ];
    return [writeRecord(6, ...fields), ...(isIndexed ? indexes : [])];
  });
  const magic = Uint8Array.fromHex('894d434150300d0a');
  const summary = isIndexed ? firsts.flatMap(writeChannel) : [];
  return join(
    magic,
    writeRecord(1, sized(''), sized('')),
    body,
    writeRecord(15, u32(0)),
    summary,
    writeRecord(2, Buffer.alloc(20)),
    magic,
  );
}

/** `isCompressed` compresses each message, as rosbag2 can. */
export function writeDb3(messages, { pageSize = 4096, isCompressed = false } = {}) {
  using database = new DatabaseSync(':memory:');
  database.exec(`PRAGMA page_size = ${pageSize};
    CREATE TABLE topics(id INTEGER PRIMARY KEY, name TEXT, type TEXT, serialization_format TEXT);
    CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id INTEGER, timestamp INTEGER, data BLOB);
    CREATE INDEX timestamp_idx ON messages (timestamp ASC)`);
  for (const { id, isFirst, topic, type, time, message } of splitIntoChunks(messages, 1).chunks.flat()) {
    if (isFirst)
      database.prepare("INSERT INTO topics VALUES (?, ?, ?, 'cdr')").run(id, topic, getFullType(type, 'msg/'));
    const bytes = serializeMessage(message, 'cdr');
    const data = isCompressed ? zstdCompressSync(bytes) : bytes;
    database.prepare('INSERT INTO messages VALUES (NULL, ?, ?, ?)').run(id, BigInt(Math.round(time * 1e9)), data);
  }
  return database.serialize();
}
