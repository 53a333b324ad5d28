import { InputError } from '../../data/errors';
import { createDataView } from '../clouds/columns';
import { decodeRvl } from '../compression/rvl';
import { decodeColor, decodeDepth } from '../images/decode';
import type { DepthImage, Image } from '../images/image';
import { isPng } from '../images/png';
import { type CompressedImageMessage, getBytes, type ImageMessage } from './messages';
import { decodeRawColor, decodeRawDepth, demosaicImage } from './raw-images';

export type AnyImageMessage = ImageMessage | CompressedImageMessage;

/** `compressedDepth` starts with a format code, and the two floats of its inverse-depth quantization. */
const DEPTH_HEADER_BYTES = 12;

/** The encoding of the pixels. A compressed format such as `jpeg` does not state one. */
export function getEncoding(message: AnyImageMessage): string | undefined {
  return 'format' in message ? /^(\w+);/.exec(message.format)?.[1] : message.encoding;
}

export async function decodeColorMessage(message: AnyImageMessage): Promise<Image<Uint8Array>> {
  if (!('format' in message)) return decodeRawColor(message);
  const image = await decodeColor(getBytes(message));
  const { data } = image;
  // OpenCV's encoder took these pixels for BGR.
  if (message.format.includes('compressed rgb'))
    for (let i = 0; i < data.length; i += 3) [data[i], data[i + 2]] = [data[i + 2], data[i]];
  return demosaicImage(image, message.format);
}

export async function decodeDepthMessage(message: AnyImageMessage): Promise<DepthImage> {
  if (!('format' in message)) return decodeRawDepth(message);
  const bytes = getBytes(message);
  const hasHeader = message.format.includes('compressedDepth') || isPng(bytes.subarray(DEPTH_HEADER_BYTES));
  if (!hasHeader || isPng(bytes)) return decodeDepth(bytes);
  if (bytes.length <= DEPTH_HEADER_BYTES) throw new InputError('has a compressedDepth message without pixels');
  const body = bytes.subarray(DEPTH_HEADER_BYTES);
  const image = /rvl/.test(message.format) ? decodeRvl(body) : await decodeDepth(body);
  if (getEncoding(message) !== '32FC1') return image;
  const [scale, offset] = [4, 8].map((start) => createDataView(bytes).getFloat32(start, true));
  return { ...image, data: new Float32Array(image.data).map((value) => value && scale / (value - offset)) };
}
