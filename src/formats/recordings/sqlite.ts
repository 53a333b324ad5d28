// Reads the tables of an SQLite file page by page. Unlike SQLite itself, it runs on a `Blob` of any size in a worker, and
// reads what remains of a truncated file.
import { InputError } from '../../data/errors';
import { assertWithinLimit, MAX_CHUNK_BYTES } from '../../data/limits';
import type { RangedFile } from '../archives/archive';
import { createDataView } from '../clouds/columns';

export const SQLITE_MAGIC = 'SQLite format 3\0';
const FILE_HEADER_BYTES = 100;
const PAGE_TYPES = { interior: 5, leaf: 13 };
/** The byte counts of the serial types below those of blobs and text. */
const VALUE_SIZES = [0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0];
const MAX_TREE_DEPTH = 20;
const MAX_PAGES_PER_READ = 64;
const TEXT_DECODER = new TextDecoder();

type Value = number | string | Uint8Array | null;

export interface Row {
  id: number;
  /** The columns that lie in the row's own page. */
  leadingValues: Value[];
  /** All columns, or undefined if some of the row's pages are missing. */
  readValues(): Value[] | undefined;
}

export class SqliteFile {
  readonly isTruncated: boolean;
  private readonly pageSize: number;
  private readonly usableSize: number;

  constructor(private readonly file: RangedFile) {
    const header = createDataView(file.read(0, FILE_HEADER_BYTES));
    if (header.byteLength < FILE_HEADER_BYTES) throw new InputError('is truncated within its header');
    this.pageSize = header.getUint16(16) === 1 ? 65_536 : header.getUint16(16);
    this.usableSize = this.pageSize - header.getUint8(20);
    if (this.usableSize < 480) throw new InputError(`is a damaged SQLite file: its page size is ${this.pageSize}`);
    this.isTruncated = file.size < header.getUint32(28) * this.pageSize;
  }

  /** The rows of a table in the order of their ids, or undefined if there is no such table. */
  readTable(name: string): Iterable<Row> | undefined {
    for (const row of this.readTree(1)) {
      const [type, tableName, , rootPage] = row.readValues() ?? [];
      if (type === 'table' && tableName === name) return this.readTree(Number(rootPage));
    }
  }

  /** `depth` and `budget` bound the work in a damaged tree. */
  private *readTree(
    pageNumber: number,
    depth = 0,
    budget = { pageCount: this.file.size / this.pageSize },
  ): Generator<Row> {
    if (depth > MAX_TREE_DEPTH) throw createPageError(pageNumber);
    const page = this.readPages(pageNumber, 1);
    if (page.length < this.pageSize && this.isTruncated) return;
    const start = pageNumber === 1 ? FILE_HEADER_BYTES : 0;
    const isLeaf = page[start] === PAGE_TYPES.leaf;
    if (page.length < this.pageSize || --budget.pageCount < 0 || (!isLeaf && page[start] !== PAGE_TYPES.interior))
      throw createPageError(pageNumber);
    const view = createDataView(page);
    const [cellCount, pointers] = [view.getUint16(start + 3), start + (isLeaf ? 8 : 12)];
    if (pointers + 2 * cellCount > page.length) throw createPageError(pageNumber);
    for (let i = 0; i < cellCount; i++) {
      const cell = page.subarray(view.getUint16(pointers + 2 * i));
      if (cell.length < 4) throw createPageError(pageNumber);
      if (isLeaf) yield this.parseRow(cell, pageNumber);
      else yield* this.readTree(createDataView(cell).getUint32(0), depth + 1, budget);
    }
    if (!isLeaf) yield* this.readTree(view.getUint32(start + 8), depth + 1, budget);
  }

  private parseRow(cell: Uint8Array, pageNumber: number): Row {
    const [size, idOffset] = readVarint(cell, 0);
    const [id, start] = readVarint(cell, idOffset);
    // How much of a payload stays in its leaf is fixed by the file format.
    const [maxLocal, minLocal] = [this.usableSize - 35, Math.floor(((this.usableSize - 12) * 32) / 255) - 23];
    const remainder = minLocal + ((size - minLocal) % (this.usableSize - 4));
    const end = start + (size <= maxLocal ? size : remainder <= maxLocal ? remainder : minLocal);
    if (end + (size <= maxLocal ? 0 : 4) > cell.length) throw createPageError(pageNumber);
    const local = cell.subarray(start, end);
    const readValues = (): Value[] | undefined => {
      const payload = size <= maxLocal ? local : this.readOverflow(local, size, createDataView(cell).getUint32(end));
      return payload && parseValues(payload);
    };
    return { id, leadingValues: parseValues(local), readValues };
  }

  /** Overflow pages are mostly consecutive, so many are read at once. */
  private readOverflow(local: Uint8Array, size: number, firstPage: number): Uint8Array | undefined {
    if (size > this.file.size) return undefined;
    assertWithinLimit(MAX_CHUNK_BYTES, size, 'bytes in one row');
    const payload = new Uint8Array(size);
    payload.set(local);
    const capacity = this.usableSize - 4;
    let [pages, pagesStart]: [Uint8Array, number] = [new Uint8Array(), 0];
    for (let offset = local.length, pageNumber = firstPage; offset < size; offset += capacity) {
      if (pageNumber < pagesStart || (pageNumber - pagesStart) * this.pageSize >= pages.length)
        [pages, pagesStart] = [
          this.readPages(pageNumber, Math.min(MAX_PAGES_PER_READ, Math.ceil((size - offset) / capacity))),
          pageNumber,
        ];
      const page = pages.subarray((pageNumber - pagesStart) * this.pageSize);
      const length = Math.min(capacity, size - offset);
      if (page.length < 4 + length) return undefined;
      payload.set(page.subarray(4, 4 + length), offset);
      pageNumber = createDataView(page).getUint32(0);
    }
    return payload;
  }

  private readPages(first: number, count: number): Uint8Array {
    const start = (first - 1) * this.pageSize;
    return start >= 0 && start < this.file.size ? this.file.read(start, count * this.pageSize) : new Uint8Array();
  }
}

/** The values of a record, as far as they lie in `bytes`. Floats are not needed, and are null. */
function parseValues(bytes: Uint8Array): Value[] {
  const values: Value[] = [];
  const [headerEnd, firstType] = readVarint(bytes, 0);
  for (let position = firstType, offset = headerEnd; position < Math.min(headerEnd, bytes.length);) {
    const [type, next] = readVarint(bytes, position);
    const size = VALUE_SIZES[type] ?? Math.floor((type - 12) / 2);
    if (offset + size > bytes.length) break;
    const data = bytes.subarray(offset, offset + size);
    if (type >= 12) values.push(type % 2 === 0 ? data : TEXT_DECODER.decode(data));
    else if (type === 8 || type === 9) values.push(type - 8);
    else
      values.push(
        type >= 1 && type <= 6 ? data.reduce((value, byte) => 256 * value + byte, data[0] > 127 ? -1 : 0) : null,
      );
    [position, offset] = [next, offset + size];
  }
  return values;
}

/** The value, and the offset after it. */
function readVarint(bytes: Uint8Array, start: number): [number, number] {
  let value = 0;
  for (let offset = start; offset < start + 8; offset++) {
    value = 128 * value + (bytes[offset] & 127);
    if (!(bytes[offset] & 128)) return [value, offset + 1];
  }
  return [256 * value + (bytes[start + 8] ?? 0), start + 9];
}

function createPageError(pageNumber: number): InputError {
  return new InputError(`is a damaged SQLite file: page ${pageNumber} is not valid`);
}
