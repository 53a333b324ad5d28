import type { Vec3 } from '../../data/cloud';
import { InputError } from '../../data/errors';
import { assertWithinLimit, MAX_POINTS } from '../../data/limits';
import { computeOffsets } from '../../data/lists';
import {
  type CloudFile,
  type Column,
  createCloudFromColumns,
  createDataView,
  createTruncationError,
  GETTERS,
  getByteSize,
  type NumberType,
  PACKED_COLOR,
  requirePoints,
  USED_FIELDS,
} from './columns';
import { convertToQuaternion } from './orientation';
import { type Element, type PlyHeader, parsePlyHeader } from './ply-header';
import { RowBuffer } from './rows';
import { Scanner } from './scanner';

/** Receives a list property: its length in each item, and the values of all items. */
type ListColumn = Record<'lengths' | 'values', { push(value: number): void }>;

/** Reads the file's next element, returns the columns of its used fields, and appends to `lists` by property name. */
type ElementReader = (element: Element, usedNames: string[], lists?: Record<string, ListColumn>) => Column[];

/** PCL keeps the sensor's position, and the rows of its rotation matrix, in these properties of an element `camera`. */
export const CAMERA_PROPERTIES = ['view_p', 'x_axis', 'y_axis', 'z_axis'].flatMap((name) =>
  [...'xyz'].map((axis) => name + axis),
);

export function parsePly(bytes: Uint8Array): CloudFile {
  const header = parsePlyHeader(bytes);
  const { elements } = header;
  const vertex = elements.find(({ name }) => name === 'vertex');
  if (!vertex) throw new InputError('has no vertex element');
  assertWithinLimit(MAX_POINTS, vertex.count, 'points');
  requirePoints(vertex.properties, vertex.count);
  const camera = elements.find(({ name, count }) => name === 'camera' && count > 0);

  const readElement = createElementReader(bytes, header);
  const columns = new Map<Element | undefined, Column[]>();
  const last = elements.findLastIndex((element) => element === vertex || element === camera);
  for (const element of elements.slice(0, last + 1))
    columns.set(element, readElement(element, element === camera ? CAMERA_PROPERTIES : USED_FIELDS));
  const values = CAMERA_PROPERTIES.map((name) =>
    readFirstValue(columns.get(camera)?.find((column) => column.name === name)),
  );
  const [sensor, rotation] = [values.slice(0, 3), values.slice(3)].map((part) =>
    part.every(Number.isFinite) ? part : undefined,
  );
  const cloud = createCloudFromColumns(columns.get(vertex) as Column[], vertex.count, sensor as Vec3 | undefined);
  return { cloud, width: vertex.count, height: 1, orientation: rotation && convertToQuaternion(rotation) };
}

export function createElementReader(bytes: Uint8Array, { encoding, length }: PlyHeader): ElementReader {
  const readElement =
    encoding === 'ascii'
      ? createAsciiReader(bytes, length)
      : createBinaryReader(bytes, length, encoding === 'binary_big_endian');
  return (element, ...selection) => (element.properties.length > 0 ? readElement(element, ...selection) : []);
}

/** For each property, the one of `lists` that receives it. */
function selectLists(properties: Element['properties'], lists: Record<string, ListColumn>): (ListColumn | undefined)[] {
  const unused = new Set(Object.values(lists));
  return properties.map(
    ({ name }) =>
      Object.entries(lists).find(([listName, list]) => name === `${listName} list` && unused.delete(list))?.[1],
  );
}

function readFirstValue(column?: Column): number {
  return column ? GETTERS[column.storedAs ?? column.type](column.view, column.start, !column.bigEndian) : Number.NaN;
}

function createAsciiReader(bytes: Uint8Array, start: number): ElementReader {
  const scanner = new Scanner(bytes, start);
  return ({ name, count, properties }, usedNames, lists = {}) => {
    const targets = selectLists(properties, lists);
    const rows = new RowBuffer(properties, Math.min(count, scanner.countMaxLines(properties.length)), usedNames);
    let item = 0;
    // Some writers spread an item over several lines.
    const advanceCell = (): void => {
      while (!scanner.nextCell()) if (!scanner.nextLine()) throw createTruncationError(item, count, getItemUnit(name));
    };
    for (; item < count; item++) {
      scanner.nextLine();
      for (let p = 0; p < properties.length; p++) {
        advanceCell();
        if (properties[p].lengthType) {
          const length = Math.max(0, Math.ceil(scanner.readNumber()));
          targets[p]?.lengths.push(length);
          for (let i = 0; i < length; i++) {
            advanceCell();
            targets[p]?.values.push(scanner.readNumber());
          }
        } else rows.scanCell(item, p, scanner);
      }
      if (scanner.nextCell())
        throw new InputError(`its line ${scanner.line} does not fit its header's ${name} element`);
    }
    return rows.columns;
  };
}

function createBinaryReader(bytes: Uint8Array, start: number, bigEndian: boolean): ElementReader {
  const view = createDataView(bytes);
  let offset = start;
  return ({ name, count, properties }, usedNames, lists = {}) => {
    const targets = selectLists(properties, lists);
    const offsets = computeOffsets(properties.map(({ type, lengthType = type }) => getByteSize(lengthType)));
    const stride = offsets[properties.length];
    const availableCount = Math.floor((bytes.length - offset) / stride);
    if (availableCount < count) throw createTruncationError(availableCount, count, getItemUnit(name));
    if (!properties.some(({ lengthType }) => lengthType)) {
      const columns = properties.map((field, p) => ({ ...field, view, start: offset + offsets[p], stride, bigEndian }));
      offset += count * stride;
      return columns;
    }

    const rows = new RowBuffer(properties, count, usedNames);
    let item = 0;
    const skipBytes = (size: number): void => {
      offset += size;
      if (!(size >= 0 && offset <= bytes.length)) throw createTruncationError(item, count, getItemUnit(name));
    };
    const readValue = (type: NumberType): number => {
      skipBytes(getByteSize(type));
      return GETTERS[type](view, offset - getByteSize(type), !bigEndian);
    };
    for (; item < count; item++) {
      for (let p = 0; p < properties.length; p++) {
        const { name, type, lengthType } = properties[p];
        if (lengthType) {
          const [length, size, first] = [Math.floor(readValue(lengthType)), getByteSize(type), offset];
          const [target, get] = [targets[p], GETTERS[type]];
          skipBytes(length * size);
          target?.lengths.push(length);
          for (let i = 0; target && i < length; i++) target.values.push(get(view, first + i * size, !bigEndian));
        } else rows.setValue(item, p, readValue(type === 'F4' && PACKED_COLOR.includes(name) ? 'U4' : type));
      }
    }
    return rows.columns;
  };
}

function getItemUnit(element: string): string {
  return element === 'vertex' ? 'points' : `${element} items`;
}
