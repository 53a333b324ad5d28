import { createCloud } from '../../data/cloud';
import { InputError } from '../../data/errors';
import type { Frame } from '../../data/frame';
import { assertWithinLimit, MAX_POINTS, MAX_UNTHINNED_POINTS } from '../../data/limits';
import { concatBytes, range } from '../../data/lists';
import type { Source } from '../../data/source';
import {
  type Column,
  createDataView,
  getByteSize,
  type NumberType,
  readColors,
  readCoordinates,
  requirePoints,
  USED_FIELDS,
} from '../clouds/columns';
import { MAX_READING, quantizeDepth } from '../depth';
import type { Size } from '../images/image';
import { getBytes, type PointCloudMessage } from './messages';

/** By `PointField.datatype`, from 1. */
const FIELD_TYPES: NumberType[] = ['I1', 'U1', 'I2', 'U2', 'I4', 'U4', 'F4', 'F8'];
/** In pixels. A driver's unprojection leaves only rounding errors. */
const MAX_REPROJECTION_ERROR = 0.05;

/** An organised cloud that a pinhole camera made is returned as that camera's frame, and any other as a cloud. */
export function decodePointCloud(message: PointCloudMessage): Source {
  const { width, height } = message;
  const count = width * height;
  assertWithinLimit(MAX_POINTS, count, 'points');
  const columns = createColumns(message);
  const coordinates = readCoordinates(columns, count);
  const colors = readColors(columns, count);
  // Drivers mark a missing reading with NaN, or with the origin.
  for (let i = 0; i < coordinates.length; i += 3)
    if (coordinates[i] === 0 && coordinates[i + 1] === 0 && coordinates[i + 2] === 0) coordinates[i + 2] = Number.NaN;
  const frame = count <= MAX_UNTHINNED_POINTS && convertToFrame(coordinates, colors, message);
  return frame || createCloud(coordinates, colors);
}

function createColumns(message: PointCloudMessage): Column[] {
  const { width, height, point_step: stride, row_step: rowStep } = message;
  const fields = message.fields
    .map(({ name, offset, datatype }) => ({ name: name.toLowerCase(), type: FIELD_TYPES[datatype - 1], start: offset }))
    .filter(({ name }) => USED_FIELDS.includes(name));
  requirePoints(fields, width * height);
  const invalid = fields.find(({ type, start }) => !type || !(start >= 0 && start + getByteSize(type) <= stride));
  if (invalid) throw new InputError(`has a field ${invalid.name} of an unknown type, or beyond point_step ${stride}`);
  let bytes = getBytes(message);
  const rowByteCount = stride * width;
  if (!(rowByteCount * height <= bytes.length))
    throw new InputError(`has a cloud of ${bytes.length} bytes, too few for ${width} × ${height} points of ${stride}`);
  if (rowStep > rowByteCount && rowStep * (height - 1) + rowByteCount <= bytes.length)
    bytes = concatBytes(range(height).map((row) => bytes.subarray(row * rowStep, row * rowStep + rowByteCount)));
  const view = createDataView(bytes);
  return fields.map((field) => ({ ...field, view, stride, bigEndian: Boolean(message.is_bigendian) }));
}

function convertToFrame(points: Float32Array | Float64Array, colors: Uint8Array | null, size: Size): Frame | undefined {
  const { width, height } = size;
  if (width < 2 || height < 2) return undefined;
  const metres = new Float32Array(width * height);
  const pixels = new Uint32Array(metres.length);
  let count = 0;
  for (let i = 0; i < metres.length; i++) {
    if (!Number.isFinite(points[3 * i] + points[3 * i + 1] + points[3 * i + 2])) continue;
    metres[i] = points[3 * i + 2];
    pixels[count++] = i;
  }
  const valid = pixels.subarray(0, count);
  const horizontal = fitAxis(points, valid, 0, width);
  const vertical = horizontal && fitAxis(points, valid, 1, width);
  if (!horizontal || !vertical) return undefined;
  const { depth, depthScale } = quantizeDepth(metres, 1);
  if (valid.some((pixel) => depth[pixel] === 0 || depth[pixel] === MAX_READING)) return undefined;
  const camera = { fx: horizontal.focal, fy: vertical.focal, cx: horizontal.centre, cy: vertical.centre, depthScale };
  return { kind: 'frame', width, height, colors, depth, mask: null, camera };
}

/** Fits the column (`axis` 0) or row (1) of `pixels` to their rays by least squares. Undefined unless all fit. */
function fitAxis(
  points: ArrayLike<number>,
  pixels: Uint32Array,
  axis: number,
  width: number,
): { focal: number; centre: number } | undefined {
  const getRay = (pixel: number): number => points[3 * pixel + axis] / points[3 * pixel + 2];
  const getCoordinate = (pixel: number): number => (axis === 0 ? pixel % width : Math.floor(pixel / width));
  let [raySum, coordinateSum, squareSum, productSum] = [0, 0, 0, 0];
  for (const pixel of pixels) {
    const ray = getRay(pixel);
    raySum += ray;
    coordinateSum += getCoordinate(pixel);
    squareSum += ray * ray;
    productSum += ray * getCoordinate(pixel);
  }
  const focal = (pixels.length * productSum - raySum * coordinateSum) / (pixels.length * squareSum - raySum ** 2);
  const centre = (coordinateSum - focal * raySum) / pixels.length;
  const isExact = (pixel: number): boolean =>
    Math.abs(focal * getRay(pixel) + centre - getCoordinate(pixel)) <= MAX_REPROJECTION_ERROR;
  return focal > 0 && pixels.every(isExact) ? { focal, centre } : undefined;
}
