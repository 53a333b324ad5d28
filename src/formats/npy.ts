import { InputError } from '../data/errors';
import { swapBytes, viewAsBytes } from '../data/lists';

const MAGIC = [0x93, ...new TextEncoder().encode('NUMPY')];
const ARRAY_TYPES = {
  f2: Float16Array,
  f4: Float32Array,
  f8: Float64Array,
  i2: Int16Array,
  i4: Int32Array,
  i8: BigInt64Array,
  u1: Uint8Array,
  b1: Uint8Array,
  u2: Uint16Array,
  u4: Uint32Array,
  u8: BigUint64Array,
};

export interface NpyArray {
  shape: number[];
  /** Row by row. */
  values: Float64Array;
}

export function encodeNpy(values: Float32Array | Float64Array | Int32Array, shape: number[]): Uint8Array<ArrayBuffer> {
  const type = Object.entries(ARRAY_TYPES).find(([, array]) => values instanceof array)?.[0];
  const dictionary = `{'descr': '<${type}', 'fortran_order': False, 'shape': (${shape.join(', ')},), }`;
  const header = new TextEncoder().encode(`${dictionary.padEnd(117)}\n`);
  const bytes = new Uint8Array(128 + values.byteLength);
  bytes.set([...MAGIC, 1, 0, header.length, 0, ...header]);
  bytes.set(viewAsBytes(values), 128);
  return bytes;
}

export function isNpy(bytes: Uint8Array): boolean {
  return bytes.length >= 12 && MAGIC.every((byte, i) => bytes[i] === byte);
}

/** Reads numbers in one or two dimensions. */
export function parseNpy(bytes: Uint8Array): NpyArray {
  const { shape, readValues } = parseNpyArray(bytes);
  if (shape.length > 2) throw new InputError('has more than two dimensions');
  return { shape, values: readValues() };
}

/** `type` is a letter and a byte count, such as `f4`. The values are read with the last index running fastest. */
export function parseNpyArray(bytes: Uint8Array): { shape: number[]; type: string; readValues(): Float64Array } {
  if (!isNpy(bytes)) throw new InputError('is not a NumPy .npy file');
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const start = bytes[6] === 1 ? 10 + view.getUint16(8, true) : 12 + view.getUint32(8, true);
  const header = new TextDecoder().decode(bytes.subarray(10, start));
  const [, byteOrder, type] = header.match(/'descr':\s*'([<>|])(f[248]|[iu][248]|[ub]1)'/) ?? [];
  if (!type) throw new InputError('does not hold integers or floats');
  const shape = (header.match(/'shape':\s*\(([^)]*)\)/)?.[1].match(/\d+/g) ?? []).map(Number);
  const ArrayType = ARRAY_TYPES[type as keyof typeof ARRAY_TYPES];
  const size = ArrayType.BYTES_PER_ELEMENT;
  const end = start + shape.reduce((a, b) => a * b, size);
  if (!(end <= bytes.length)) throw new InputError('is truncated');

  const getColumnMajorIndex = (index: number): number => {
    let [remainder, transposed] = [index, 0];
    for (let axis = shape.length - 1; axis >= 0; remainder = Math.floor(remainder / shape[axis--]))
      transposed = transposed * shape[axis] + (remainder % shape[axis]);
    return transposed;
  };
  const readValues = (): Float64Array => {
    const data = new Uint8Array(bytes.subarray(start, end));
    const array = new ArrayType((byteOrder === '>' ? swapBytes(data, size) : data).buffer);
    const isBigInt = array instanceof BigInt64Array || array instanceof BigUint64Array;
    const stored = isBigInt ? Float64Array.from(array, Number) : new Float64Array(array);
    return /'fortran_order':\s*True/.test(header) ? stored.map((_, i) => stored[getColumnMajorIndex(i)]) : stored;
  };
  return { shape, type, readValues };
}
