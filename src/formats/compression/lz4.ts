import { InputError } from '../../data/errors';
import { createDataView } from '../clouds/columns';

const MAGIC = 0x184d2204;
const FLAGS = { dictionary: 1, contentChecksum: 4, contentSize: 8, blockChecksum: 16 };
const MAX_RATIO = 255;
const MIN_MATCH_LENGTH = 4;
/** Below this, a loop is faster than a call that copies. */
const MIN_BULK_LENGTH = 32;
const PRIMES = [2654435761, 2246822519, 3266489917, 668265263, 374761393];

/** Decodes an LZ4 frame of at most `maxSize` bytes. A truncated frame gives the bytes before the cut. */
export function decompressLz4(input: Uint8Array, maxSize: number): Uint8Array {
  const view = createDataView(input);
  if (input.length < 7) return new Uint8Array();
  const flags = input[4];
  if (view.getUint32(0, true) !== MAGIC || flags & FLAGS.dictionary) throw createError();
  const output = new Uint8Array(Math.min(maxSize, MAX_RATIO * input.length));
  let size = 0;
  for (let offset = flags & FLAGS.contentSize ? 15 : 7; offset + 4 <= input.length;) {
    const header = view.getUint32(offset, true);
    offset += 4;
    if (header === 0) {
      const hasChecksum = flags & FLAGS.contentChecksum && offset + 4 <= input.length;
      if (hasChecksum && view.getInt32(offset, true) !== computeXxh32(output.subarray(0, size))) throw createError();
      break;
    }
    const block = input.subarray(offset, offset + (header & 0x7fffffff));
    const isStored = header >>> 31 === 1;
    size = isStored ? copyLiterals(block, 0, block.length, output, size) : decodeBlock(block, output, size);
    offset += block.length + (flags & FLAGS.blockChecksum ? 4 : 0);
  }
  return output.subarray(0, size);
}

/** Appends to `output` at `start`, and returns the new size. */
function decodeBlock(block: Uint8Array, output: Uint8Array, start: number): number {
  // Not a variable that a closure advances: V8 14.6 compiles that wrongly inside a loop.
  const cursor = { block, offset: 0 };
  let size = start;
  while (cursor.offset < block.length) {
    const token = block[cursor.offset++];
    const literalCount = Math.min(readLength(cursor, token >> 4), block.length - cursor.offset);
    size = copyLiterals(block, cursor.offset, literalCount, output, size);
    cursor.offset += literalCount + 2;
    if (cursor.offset > block.length) break;
    const distance = block[cursor.offset - 2] | (block[cursor.offset - 1] << 8);
    const end = size + readLength(cursor, token & 15) + MIN_MATCH_LENGTH;
    if (distance === 0 || distance > size || end > output.length) throw createError();
    for (; size < end; size++) output[size] = output[size - distance];
  }
  return size;
}

/** A nibble of 15 is continued by bytes, up to the first below 255. */
function readLength(cursor: { block: Uint8Array; offset: number }, nibble: number): number {
  let length = nibble;
  for (let byte = nibble === 15 ? 255 : 0; byte === 255 && cursor.offset < cursor.block.length; length += byte)
    byte = cursor.block[cursor.offset++];
  return length;
}

function copyLiterals(input: Uint8Array, offset: number, count: number, output: Uint8Array, size: number): number {
  if (size + count > output.length) throw createError();
  if (count >= MIN_BULK_LENGTH) output.set(input.subarray(offset, offset + count), size);
  else for (let i = 0; i < count; i++) output[size + i] = input[offset + i];
  return size + count;
}

/** xxHash32 with seed 0, as a signed integer. */
function computeXxh32(bytes: Uint8Array): number {
  const [p1, p2, p3, p4, p5] = PRIMES.map((prime) => prime | 0);
  const view = createDataView(bytes);
  const rotate = (value: number, bits: number): number => (value << bits) | (value >>> (32 - bits));
  const mix = (state: number, input: number, bits: number, prime: number): number =>
    Math.imul(rotate((state + input) | 0, bits), prime);
  const lanes = Int32Array.of(p1 + p2, p2, 0, -p1);
  let offset = 0;
  for (const end = bytes.length - (bytes.length % 16); offset < end; offset += 4) {
    const lane = (offset >> 2) & 3;
    lanes[lane] = mix(lanes[lane], Math.imul(view.getInt32(offset, true), p2), 13, p1);
  }
  const merged = [1, 7, 12, 18].reduce((total, bits, lane) => total + rotate(lanes[lane], bits), 0);
  let hash = ((offset > 0 ? merged : p5) + bytes.length) | 0;
  for (; offset + 4 <= bytes.length; offset += 4) hash = mix(hash, Math.imul(view.getInt32(offset, true), p3), 17, p4);
  for (; offset < bytes.length; offset++) hash = mix(hash, Math.imul(bytes[offset], p5), 11, p1);
  hash = Math.imul(hash ^ (hash >>> 15), p2);
  hash = Math.imul(hash ^ (hash >>> 13), p3);
  return hash ^ (hash >>> 16);
}

function createError(): InputError {
  return new InputError('has damaged LZ4 data');
}
