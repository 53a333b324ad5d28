import { InputError } from '../../data/errors';
import { assertWithinLimit, MAX_PIXELS } from '../../data/limits';
import type { Image } from './image';

const MAX_SAMPLES_PER_PIXEL = 4;

/** Classic TIFF or BigTIFF, in either byte order. */
export function isTiff(bytes: Uint8Array): boolean {
  return ['49492a00', '4d4d002a', '49492b00', '4d4d002b'].includes(bytes.subarray(0, 4).toHex());
}

/** The interleaved samples of the first image, in an array of their own type. */
export async function decodeTiff(bytes: Uint8Array): Promise<Image<ArrayLike<number>>> {
  const { fromArrayBuffer } = await import('geotiff');
  try {
    const image = await (await fromArrayBuffer(new Uint8Array(bytes).buffer)).getImage();
    const [width, height] = [image.getWidth(), image.getHeight()];
    assertWithinLimit(MAX_PIXELS, Math.max(width * height, image.getTileWidth() * image.getTileHeight()), 'pixels');
    assertWithinLimit(MAX_SAMPLES_PER_PIXEL, image.getSamplesPerPixel(), 'channels');
    if (!(width * height > 0)) throw new InputError('is a TIFF without pixels');
    return { width, height, data: await image.readRasters({ interleave: true }) };
  } catch (error) {
    throw error instanceof InputError ? error : new InputError(`is a damaged or unsupported TIFF (${String(error)})`);
  }
}
