import { InputError } from '../../data/errors';
import { decodeArrayDepth, decodeArraySamples, isArrayImage } from './arrays';
import type { DepthImage, Image, SampleImage } from './image';
import { decodeJpeg, isJpeg } from './jpeg';
import { hasMultipleLabels } from './labels';
import { decodeNetpbm, isNetpbm } from './netpbm';
import { decodePng, isPng } from './png';

/** Any PNG, JPEG, PGM, PPM, TIFF or NumPy array, as red, green and blue bytes. */
export async function decodeColor(bytes: Uint8Array, maxPixels?: number): Promise<Image<Uint8Array>> {
  const { width, height, data, channelCount, maxValue, isGrey } = await decodeImage(bytes, maxPixels);
  if (maxValue > 255 && isGrey) throw new InputError('is 16-bit grey, like depth. Are colour and depth swapped?');
  const rgb = new Uint8Array(3 * width * height);
  const scale = 255 / maxValue;
  const step = channelCount > 1 ? 1 : 0;
  for (let i = 0, offset = 0; i < rgb.length; i += 3, offset += channelCount) {
    for (let c = 0; c < 3; c++) rgb[i + c] = data[offset + step * c] * scale + 0.5;
  }
  return { width, height, data: rgb };
}

/** A 16-bit grey PNG or PGM, a TIFF or a NumPy array. Some sensors write 65535 for a missing reading, which becomes 0. */
export async function decodeDepth(bytes: Uint8Array): Promise<DepthImage> {
  if (isArrayImage(bytes)) return decodeArrayDepth(bytes);
  const { width, height, data, channelCount, maxValue, isGrey } = await decodeImage(bytes);
  const depth = new Uint16Array(width * height);
  let hasColor = false;
  for (let pixel = 0, offset = 0; pixel < depth.length; pixel++, offset += channelCount) {
    depth[pixel] = data[offset] === 65_535 ? 0 : data[offset];
    if (!isGrey) hasColor ||= data[offset] !== data[offset + 1] || data[offset] !== data[offset + 2];
  }
  if (maxValue > 255 && !hasColor) return { width, height, data: depth };
  const kind = hasColor ? 'a colour picture' : 'an 8-bit picture';
  throw new InputError(`is ${kind}, so it holds no depth in real units: save depth as a 16-bit grey PNG`);
}

/** Non-zero for each pixel that is neither black nor transparent. */
export async function decodeMask(bytes: Uint8Array): Promise<Image<Uint8Array> & { hasMultipleObjects: boolean }> {
  const { width, height, data, channelCount, maxValue } = await decodeImage(bytes);
  // JPEG's noise would make most of the background non-zero.
  const threshold = isJpeg(bytes) ? 127 : 0;
  const getBrightness = (pixel: number): number => {
    const offset = channelCount * pixel;
    if (channelCount === 4 && data[offset + 3] < maxValue / 2) return 0;
    return channelCount > 1 ? Math.max(data[offset], data[offset + 1], data[offset + 2]) : data[offset];
  };
  const mask = new Uint8Array(width * height).map((_, pixel) => Number(getBrightness(pixel) > threshold));
  if (!mask.includes(0) && mask.some((_, pixel) => getBrightness(pixel) !== getBrightness(0)))
    throw new InputError('has nothing black or transparent, so it does not show what lies outside the object');
  return { width, height, data: mask, hasMultipleObjects: !isJpeg(bytes) && hasMultipleLabels(data, channelCount) };
}

function decodeImage(bytes: Uint8Array, maxPixels?: number): SampleImage | Promise<SampleImage> {
  if (bytes.length === 0) throw new InputError('is empty');
  if (isNetpbm(bytes)) return decodeNetpbm(bytes);
  if (isPng(bytes)) return decodePng(bytes, maxPixels);
  if (isJpeg(bytes)) return decodeJpeg(bytes, maxPixels);
  if (isArrayImage(bytes)) return decodeArraySamples(bytes);
  throw new InputError('is not a PNG, JPEG, PGM or PPM image, a TIFF or a NumPy array');
}
