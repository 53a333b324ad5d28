// TIFF and NumPy files hold arrays of any number type, which decides what they can be.
import { InputError } from '../../data/errors';
import { assertWithinLimit, MAX_PIXELS } from '../../data/limits';
import { isNpy, parseNpyArray } from '../npy';
import type { DepthImage, SampleImage } from './image';
import { decodeTiff, isTiff } from './tiff';

interface ArrayImage extends Pick<SampleImage, 'width' | 'height' | 'data'> {
  channelCount: number;
  isFloat: boolean;
  sampleByteCount: number;
}

export function isArrayImage(bytes: Uint8Array): boolean {
  return isTiff(bytes) || isNpy(bytes);
}

/** Integers that do not fit 16 bits are no reading. */
export async function decodeArrayDepth(bytes: Uint8Array): Promise<DepthImage> {
  const { width, height, data, channelCount, isFloat, sampleByteCount } = await decodeArray(bytes);
  if (channelCount !== 1) throw new InputError(`has ${channelCount} channels, but depth has one`);
  if (sampleByteCount === 1) throw new InputError('has 8-bit values, so it holds no depth in real units');
  const values = new Float32Array(data);
  return { width, height, data: isFloat ? values : new Uint16Array(values.map((v) => (v > 0 && v < 65_535 ? v : 0))) };
}

export async function decodeArraySamples(bytes: Uint8Array): Promise<SampleImage> {
  const { channelCount, isFloat, sampleByteCount, ...image } = await decodeArray(bytes);
  if (isFloat) throw new InputError('holds floats, like depth. Are colour and depth swapped?');
  if (channelCount !== 1 && channelCount !== 3 && channelCount !== 4)
    throw new InputError(`has ${channelCount} channels, but an image has 1, 3 or 4`);
  return { ...image, channelCount, maxValue: sampleByteCount === 2 ? 65_535 : 255, isGrey: channelCount === 1 };
}

async function decodeArray(bytes: Uint8Array): Promise<ArrayImage> {
  if (isTiff(bytes)) {
    const { width, height, data } = await decodeTiff(bytes);
    const isFloat = data instanceof Float32Array || data instanceof Float64Array;
    const sampleByteCount = (data as Uint8Array).BYTES_PER_ELEMENT;
    return { width, height, data, channelCount: data.length / (width * height), isFloat, sampleByteCount };
  }
  const { shape, type, readValues } = parseNpyArray(bytes);
  const [height, width, channelCount = 1, ...others] = shape.filter((length) => length !== 1);
  if (!(width * height * channelCount > 0) || others.length > 0 || channelCount > 4)
    throw new InputError(`has the shape (${shape.join(', ')}), but an image has rows, columns and up to 4 channels`);
  assertWithinLimit(MAX_PIXELS, width * height, 'pixels');
  return {
    width,
    height,
    data: readValues(),
    channelCount,
    isFloat: type[0] === 'f',
    sampleByteCount: Number(type[1]),
  };
}
