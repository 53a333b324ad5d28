import { InputError } from '../../data/errors';
import { assertWithinLimit, MAX_TRIANGLES } from '../../data/limits';
import { createDataView, createTruncationError } from '../clouds/columns';
import { Scanner } from '../clouds/scanner';
import type { Polygons } from './build';
import { NumberList } from './number-list';
import { weldVertices } from './weld';

const HEADER_BYTES = 84;
const TRIANGLE_BYTES = 50;

/** Whether the size is the one that a binary header states. A binary file may start with "solid" too. */
export function hasBinaryStlSize(bytes: Uint8Array): boolean {
  return bytes.length > HEADER_BYTES && bytes.length === HEADER_BYTES + TRIANGLE_BYTES * readTriangleCount(bytes);
}

function readTriangleCount(bytes: Uint8Array): number {
  return createDataView(bytes).getUint32(HEADER_BYTES - 4, true);
}

export function parseBinaryStl(bytes: Uint8Array): Polygons {
  if (bytes.length < HEADER_BYTES) throw new InputError('is truncated: it is shorter than the header of a binary STL');
  const availableCount = Math.floor((bytes.length - HEADER_BYTES) / TRIANGLE_BYTES);
  // A streaming writer leaves the count at 0.
  const count = readTriangleCount(bytes) || availableCount;
  if (count > availableCount) throw createTruncationError(availableCount, count, 'triangles');
  assertWithinLimit(MAX_TRIANGLES, count, 'triangles');
  const view = createDataView(bytes);
  const coordinates = new Float32Array(9 * count);
  for (let triangle = 0, offset = HEADER_BYTES + 12; triangle < count; triangle++, offset += TRIANGLE_BYTES)
    for (let i = 0; i < 9; i++) coordinates[9 * triangle + i] = view.getFloat32(offset + 4 * i, true);
  return { coordinates, vertexIndices: weldVertices(coordinates) };
}

/** Reads every solid of the file. Some writers omit the last `endsolid`, so a file may end with any whole facet. */
export function parseAsciiStl(bytes: Uint8Array): Polygons {
  const scanner = new Scanner(bytes);
  const coordinates = new NumberList(Float64Array);
  const polygonSizes = new NumberList(Int32Array);
  const advanceCell = (): boolean => scanner.nextCell() || (scanner.nextLine() && scanner.nextCell());
  let [cornerCount, isComplete] = [0, true];
  while (advanceCell()) {
    isComplete = scanner.isKeyword('endfacet');
    if (scanner.isKeyword('vertex')) {
      for (let axis = 0; axis < 3 && advanceCell(); axis++) coordinates.push(scanner.readNumber());
      cornerCount++;
    } else if (scanner.isKeyword('endloop')) {
      if (cornerCount < 3) throw new InputError(`its line ${scanner.line} ends a facet of ${cornerCount} vertices`);
      polygonSizes.push(cornerCount);
      assertWithinLimit(MAX_TRIANGLES, polygonSizes.length, 'triangles or more');
      cornerCount = 0;
    } else if (scanner.isKeyword('solid') || scanner.isKeyword('endsolid') || scanner.isKeyword('end')) {
      isComplete = cornerCount === 0;
      // The name may contain keywords, and a facet may follow it on the same line.
      while (scanner.nextCell() && !scanner.isKeyword('facet'));
    }
  }
  if (cornerCount > 0 || !isComplete)
    throw new InputError(`is truncated or no STL file: it has no endsolid line after ${polygonSizes.length} triangles`);
  const values = coordinates.toArray();
  return { coordinates: values, vertexIndices: weldVertices(values), polygonSizes: polygonSizes.toArray() };
}
