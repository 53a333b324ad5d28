import { InputError } from '../../data/errors';
import { assertWithinLimit, MAX_PIXELS } from '../../data/limits';
import { createDataView } from '../clouds/columns';
import type { Image } from '../images/image';

const HEADER_BYTES = 8;

/** Wilson's RVL after a width and a height: runs of zeros, and differences, as variable-length groups of 3 bits. */
export function decodeRvl(bytes: Uint8Array): Image<Uint16Array> {
  const createError = (): InputError => new InputError('has a damaged RVL depth image');
  if (bytes.length < HEADER_BYTES) throw createError();
  const [width, height] = [0, 4].map((offset) => createDataView(bytes).getUint32(offset, true));
  assertWithinLimit(MAX_PIXELS, width * height, 'pixels');
  if (width * height === 0) throw createError();
  const cursor = { nibble: 2 * HEADER_BYTES };
  const readValue = (): number => {
    for (let value = 0, shift = 0; shift < 30; shift += 3) {
      // Nibbles are taken from the high end of little-endian 32-bit words.
      const offset = (cursor.nibble >> 1) ^ 3;
      if (offset >= bytes.length) break;
      const nibble = bytes[offset] >> (cursor.nibble++ & 1 ? 0 : 4);
      value |= (nibble & 7) << shift;
      if (!(nibble & 8)) return value;
    }
    throw createError();
  };

  const data = new Uint16Array(width * height);
  for (let pixel = 0, depth = 0; pixel < data.length;) {
    pixel += readValue();
    const end = pixel + readValue();
    if (end > data.length) throw createError();
    while (pixel < end) {
      const zigzag = readValue();
      depth += (zigzag >> 1) ^ -(zigzag & 1);
      data[pixel++] = depth;
    }
  }
  return { width, height, data };
}
