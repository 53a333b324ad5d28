import { InputError } from '../../data/errors';
import { assertWithinLimit, MAX_FILE_BYTES } from '../../data/limits';
import { computeOffsets, range } from '../../data/lists';
import {
  type CloudFile,
  type Column,
  createCloudFromColumns,
  createDataView,
  createTruncationError,
  getByteSize,
  requirePoints,
} from './columns';
import { unpackLzf } from './lzf';
import { type PcdHeader, parsePcdHeader } from './pcd-header';
import { RowBuffer } from './rows';
import { Scanner } from './scanner';

export function parsePcd(bytes: Uint8Array): CloudFile {
  const header = parsePcdHeader(bytes);
  const { fields, points, sensor, orientation, width, height } = header;
  requirePoints(fields, points);
  const columns =
    header.encoding === 'ascii'
      ? readAsciiColumns(header, bytes)
      : getBinaryColumns(header, bytes.subarray(header.length));
  return { cloud: createCloudFromColumns(columns, points, sensor), width, height, orientation };
}

export function getBinaryColumns({ fields, points, encoding }: PcdHeader, body: Uint8Array): Column[] {
  const compressed = encoding === 'binary_compressed';
  const widths = fields.map(({ type, count }) => getByteSize(type) * count);
  const offsets = computeOffsets(widths);
  const rowSize = offsets[fields.length];
  const data = compressed ? unpackBody(body, points * rowSize) : body;
  if (data.length < points * rowSize) throw createTruncationError(data.length, points * rowSize, 'bytes of point data');
  // Compressed files store field after field; plain ones, point after point.
  return fields.map((field, f) => ({
    ...field,
    view: createDataView(data),
    start: compressed ? points * offsets[f] : offsets[f],
    stride: compressed ? widths[f] : rowSize,
  }));
}

function unpackBody(body: Uint8Array, size: number): Uint8Array {
  if (body.length < 8) throw new InputError('is truncated: no point data follows its header');
  const view = createDataView(body);
  const packedSize = view.getUint32(0, true);
  if (body.length - 8 < packedSize) throw createTruncationError(body.length - 8, packedSize, 'bytes of point data');
  if (view.getUint32(4, true) !== size) throw new InputError('its compressed data does not match its header');
  assertWithinLimit(MAX_FILE_BYTES, size, 'bytes when unpacked');
  return unpackLzf(body.subarray(8, 8 + packedSize), size);
}

function readAsciiColumns({ fields, points, length }: PcdHeader, bytes: Uint8Array): Column[] {
  const cells = fields.flatMap(({ name, type, count }) => range(count).map(() => ({ name, type })));
  const scanner = new Scanner(bytes, length);
  const rows = new RowBuffer(cells, Math.min(points, scanner.countMaxLines(cells.length)));
  let count = 0;
  while (scanner.nextLine()) {
    const cellCount = rows.scanLine(count++, scanner);
    if (cellCount === cells.length) continue;
    const { line } = scanner;
    if (cellCount < cells.length && !scanner.nextLine()) throw createTruncationError(count - 1, points, 'points');
    throw new InputError(`its line ${line} has ${cellCount} values, not ${cells.length}`);
  }
  if (count < points) throw createTruncationError(count, points, 'points');
  if (count > points) throw new InputError(`has ${count} points, but its header says ${points}`);
  return rows.columns;
}
