import { InputError } from '../../data/errors';

/** The longest back-reference takes 3 bytes and yields 264. */
const MAX_RATIO = 88;

/** Unpacks LZF, as PCL writes it, to exactly `size` bytes. */
export function unpackLzf(packed: Uint8Array, size: number): Uint8Array {
  const createError = (): InputError => new InputError('its compressed data is damaged');
  if (size > MAX_RATIO * packed.length) throw createError();
  const bytes = new Uint8Array(size);
  let inputOffset = 0;
  let outputOffset = 0;
  while (inputOffset < packed.length) {
    const control = packed[inputOffset++];
    if (control < 32) {
      const end = inputOffset + control + 1;
      if (end > packed.length || outputOffset + control + 1 > size) throw createError();
      while (inputOffset < end) bytes[outputOffset++] = packed[inputOffset++];
    } else {
      const end = outputOffset + 2 + (control >> 5) + (control >> 5 === 7 ? packed[inputOffset++] : 0);
      let sourceOffset = outputOffset - ((control & 31) << 8) - packed[inputOffset++] - 1;
      if (inputOffset > packed.length || sourceOffset < 0 || end > size) throw createError();
      while (outputOffset < end) bytes[outputOffset++] = bytes[sourceOffset++];
    }
  }
  if (outputOffset !== size) throw createError();
  return bytes;
}
