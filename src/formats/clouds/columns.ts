import { type Cloud, createCloud, type Vec3 } from '../../data/cloud';
import { InputError } from '../../data/errors';
import type { Quaternion } from './orientation';

export const NUMBER_TYPES = ['F4', 'F8', 'U1', 'U2', 'U4', 'U8', 'I1', 'I2', 'I4', 'I8'] as const;
/** Float, unsigned or signed integer, and the size in bytes. */
export type NumberType = (typeof NUMBER_TYPES)[number];

/** A cloud in its file's own units, with the grid size that the file states. */
export interface CloudFile {
  cloud: Cloud;
  width: number;
  height: number;
  /** Of the sensor, if the file states it. */
  orientation?: Quaternion;
}

export interface Field {
  /** In lower case. */
  name: string;
  type: NumberType;
}

/** The memory layout of one field of every point. */
export interface Column extends Field {
  view: DataView;
  start: number;
  stride: number;
  bigEndian?: boolean;
  /** Set if it differs from `type`, as for values that were read from text. */
  storedAs?: NumberType;
}

const AXES = [['x'], ['y'], ['z']];
const CHANNELS = ['red', 'green', 'blue'].map((name) => [name, name[0], `${name[0]}f`, `diffuse_${name}`]);
/** A Gaussian splat's colour is 0.5 plus these times the constant spherical harmonic. */
const HARMONICS = [['f_dc_0'], ['f_dc_1'], ['f_dc_2']];
const CONSTANT_HARMONIC = 0.5 / Math.sqrt(Math.PI);
export const PACKED_COLOR = ['rgb', 'rgba'];
/** The fields that a cloud is made of. */
export const USED_FIELDS = [AXES, CHANNELS, HARMONICS, PACKED_COLOR].flat(2);

export function getByteSize(type: NumberType): number {
  return Number(type[1]);
}

export function createDataView({ buffer, byteOffset, byteLength }: ArrayBufferView): DataView {
  return new DataView(buffer, byteOffset, byteLength);
}

export const GETTERS: Record<NumberType, (view: DataView, offset: number, littleEndian: boolean) => number> = {
  F4: (view, offset, littleEndian) => view.getFloat32(offset, littleEndian),
  F8: (view, offset, littleEndian) => view.getFloat64(offset, littleEndian),
  U1: (view, offset) => view.getUint8(offset),
  U2: (view, offset, littleEndian) => view.getUint16(offset, littleEndian),
  U4: (view, offset, littleEndian) => view.getUint32(offset, littleEndian),
  U8: (view, offset, littleEndian) => Number(view.getBigUint64(offset, littleEndian)),
  I1: (view, offset) => view.getInt8(offset),
  I2: (view, offset, littleEndian) => view.getInt16(offset, littleEndian),
  I4: (view, offset, littleEndian) => view.getInt32(offset, littleEndian),
  I8: (view, offset, littleEndian) => Number(view.getBigInt64(offset, littleEndian)),
};

/** Refuses a header that cannot give a cloud, before its data is read. */
export function requirePoints(fields: Field[], count: number): void {
  if (!findFields(fields, AXES)) throw new InputError('has no x, y and z fields');
  if (count === 0) throw new InputError('holds no points');
}

export function createCloudFromColumns(columns: Column[], count: number, sensor?: Vec3): Cloud {
  const cloud = createCloud(readCoordinates(columns, count), readColors(columns, count), sensor);
  if (cloud.positions.length === 0) throw new InputError('holds no finite points');
  return cloud;
}

export function readCoordinates(columns: Column[], count: number): Float32Array | Float64Array {
  const axes = findFields(columns, AXES) ?? [];
  const isFloat32 = axes.every(({ type, storedAs = type }) => storedAs === 'F4');
  return interleaveColumns(axes, new (isFloat32 ? Float32Array : Float64Array)(3 * count));
}

export function createTruncationError(found: number, expected: number, unit: string): InputError {
  return new InputError(`is truncated: it has ${found} of ${expected} ${unit}`);
}

/** A field for each list of names, or null if one is missing. */
function findFields<F extends Field>(fields: F[], names: string[][]): F[] | null {
  const found = names.flatMap((synonyms) => fields.find(({ name }) => synonyms.includes(name)) ?? []);
  return found.length === names.length ? found : null;
}

export function interleaveColumns<Values extends Float32Array | Float64Array>(columns: Column[], rows: Values): Values {
  for (const [first, { view, start, stride, bigEndian, type, storedAs = type }] of columns.entries()) {
    const get = GETTERS[storedAs];
    const littleEndian = !bigEndian;
    // Nearly all coordinates are floats, and a call through the table would take most of their time.
    for (let i = first, offset = start; i < rows.length; i += columns.length, offset += stride)
      rows[i] = storedAs === 'F4' ? view.getFloat32(offset, littleEndian) : get(view, offset, littleEndian);
  }
  return rows;
}

export function readColors(columns: Column[], count: number): Uint8Array | null {
  const [packed, channels, harmonics] = [[PACKED_COLOR], CHANNELS, HARMONICS].map((names) =>
    findFields(columns, names),
  );
  if (packed) return unpackColors(packed[0], count);
  if (channels) return scaleColors(channels, count);
  if (!harmonics) return null;
  const values = interleaveColumns(harmonics, new Float32Array(3 * count));
  return new Uint8Array(new Uint8ClampedArray(values.map((value) => 255 * (0.5 + CONSTANT_HARMONIC * value))).buffer);
}

/** The bits are the colour, even where the type is a float. */
function unpackColors({ view, start, stride, bigEndian, type, storedAs = type }: Column, count: number): Uint8Array {
  const get = GETTERS[storedAs === 'F4' ? 'U4' : storedAs];
  const colors = new Uint8Array(3 * count);
  for (let i = 0; i < count; i++) {
    const packed = get(view, start + i * stride, !bigEndian);
    colors[3 * i] = packed >>> 16;
    colors[3 * i + 1] = packed >>> 8;
    colors[3 * i + 2] = packed;
  }
  return colors;
}

/** Floats run up to 1, 255 or 65,535, and wide integers to either of the last two. Computed colours may exceed the range. */
function scaleColors(channels: Column[], count: number): Uint8Array {
  const values = interleaveColumns(channels, new Float32Array(3 * count));
  const areFloats = channels[0].type[0] === 'F';
  let maxValue = 0;
  for (let i = 0; i < values.length; i++) if (values[i] > maxValue) maxValue = values[i];
  const areFractions = areFloats && (maxValue <= 1 || (maxValue < 8 && !values.every(Number.isInteger)));
  const scale = areFractions ? 255 : maxValue < (areFloats ? 512 : 256) ? 1 : 255 / 65_535;
  // Some writers declare their bytes as signed, so only floats are clamped.
  const colors = new (areFloats ? Uint8ClampedArray : Uint8Array)(values.length);
  for (let i = 0; i < values.length; i++) colors[i] = Math.round(values[i] * scale);
  return new Uint8Array(colors.buffer);
}
