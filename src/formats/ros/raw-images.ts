import { InputError } from '../../data/errors';
import { assertWithinLimit, MAX_PIXELS } from '../../data/limits';
import { swapBytes } from '../../data/lists';
import type { DepthImage, Image } from '../images/image';
import { getBytes, type ImageMessage } from './messages';

/** The offsets of red, green and blue in a pixel, and its sample count. OpenCV's types are in its order. */
const CHANNEL_LAYOUTS: [RegExp, number[]][] = [
  [/^rgb(8|16)$/, [0, 1, 2, 3]],
  [/^(bgr(8|16)|8uc3)$/, [2, 1, 0, 3]],
  [/^rgba(8|16)$/, [0, 1, 2, 4]],
  [/^(bgra(8|16)|8uc4)$/, [2, 1, 0, 4]],
  [/^(mono(8|16)|(8|16)uc1|bayer_[rgb]{4}(8|16))$/, [0, 0, 0, 1]],
];
/** The offset of the first luma byte in a pair of pixels. ROS's `yuv422` is UYVY. */
const LUMA_OFFSETS = new Map(Object.entries({ yuv422: 1, uyvy: 1, yuv422_yuy2: 0, yuyv: 0, yuy2: 0 }));
const DEPTH_ARRAYS = new Map(
  Object.entries({ '16uc1': Uint16Array, mono16: Uint16Array, '32fc1': Float32Array, '64fc1': Float64Array }),
);

export function isDepthEncoding(encoding: string): boolean {
  return DEPTH_ARRAYS.has(encoding.toLowerCase());
}

export function decodeRawDepth(message: ImageMessage): DepthImage {
  const { width, height, encoding } = message;
  const ArrayType = DEPTH_ARRAYS.get(encoding.toLowerCase());
  if (!ArrayType) throw new InputError(`has the encoding ${encoding}, but depth is 16UC1, mono16, 32FC1 or 64FC1`);
  const size = ArrayType.BYTES_PER_ELEMENT;
  const bytes = packRows(message, size * width);
  if (message.is_bigendian) swapBytes(bytes, size);
  const data = new ArrayType(bytes.buffer);
  if (!(data instanceof Uint16Array)) return { width, height, data: new Float32Array(data) };
  for (let i = 0; i < data.length; i++) if (data[i] === 65_535) data[i] = 0;
  return { width, height, data };
}

/** Red, green and blue bytes. Of a 16-bit sample, the high byte is kept. */
export function decodeRawColor(message: ImageMessage): Image<Uint8Array> {
  const { width, height } = message;
  const encoding = message.encoding.toLowerCase();
  const lumaOffset = LUMA_OFFSETS.get(encoding);
  if (lumaOffset !== undefined) return { width, height, data: convertYuv(packRows(message, 2 * width), lumaOffset) };
  const layout = CHANNEL_LAYOUTS.find(([pattern]) => pattern.test(encoding))?.[1];
  if (!layout) throw new InputError(`has the colour encoding ${message.encoding}, which is not supported`);
  const size = encoding.includes('16') ? 2 : 1;
  const highByte = message.is_bigendian ? 0 : size - 1;
  const [red, green, blue] = layout.map((channel) => size * channel + highByte);
  const stride = size * layout[3];
  const bytes = packRows(message, stride * width);
  if (encoding === 'rgb8') return { width, height, data: bytes };
  const data = new Uint8Array(3 * width * height);
  for (let i = 0, offset = 0; i < data.length; i += 3, offset += stride) {
    data[i] = bytes[offset + red];
    data[i + 1] = bytes[offset + green];
    data[i + 2] = bytes[offset + blue];
  }
  return demosaicImage({ width, height, data }, encoding);
}

/** Bilinear interpolation of a mosaic that was read as grey. An image whose `encoding` is not Bayer is returned as it is. */
export function demosaicImage(image: Image<Uint8Array>, encoding: string): Image<Uint8Array> {
  const pattern = /^bayer_([rgb]{4})/.exec(encoding)?.[1];
  if (!pattern) return image;
  const { width, height, data: mosaic } = image;
  const channels = [...pattern].map((letter) => 'rgb'.indexOf(letter));
  const data = new Uint8Array(mosaic.length);
  const [sums, counts] = [new Uint32Array(3), new Uint32Array(3)];
  for (let y = 0, i = 0; y < height; y++) {
    for (let x = 0; x < width; x++, i += 3) {
      for (let row = Math.max(0, y - 1); row <= Math.min(height - 1, y + 1); row++) {
        for (let column = Math.max(0, x - 1); column <= Math.min(width - 1, x + 1); column++) {
          const channel = channels[2 * (row & 1) + (column & 1)];
          sums[channel] += mosaic[3 * (row * width + column)];
          counts[channel]++;
        }
      }
      for (let channel = 0; channel < 3; channel++) {
        data[i + channel] = sums[channel] / counts[channel] + 0.5;
        sums[channel] = counts[channel] = 0;
      }
      data[i + channels[2 * (y & 1) + (x & 1)]] = mosaic[i];
    }
  }
  return { width, height, data };
}

/** A copy of the message's rows without their padding. */
function packRows(message: ImageMessage, rowByteCount: number): Uint8Array<ArrayBuffer> {
  const { width, height } = message;
  if (![width, height].every((side) => Number.isInteger(side) && side > 0))
    throw new InputError(`has an image of ${width} × ${height} pixels`);
  assertWithinLimit(MAX_PIXELS, width * height, 'pixels');
  const bytes = getBytes(message);
  // Some publishers leave `step` at 0, or set it to the width.
  const step = bytes.length === rowByteCount * height ? rowByteCount : message.step;
  if (!(step >= rowByteCount && step * (height - 1) + rowByteCount <= bytes.length))
    throw new InputError(
      `has an image of ${bytes.length} bytes, which do not fit ${width} × ${height} pixels of ${message.encoding} at step ${step}`,
    );
  const packed = new Uint8Array(rowByteCount * height);
  for (let y = 0; y < height; y++) packed.set(bytes.subarray(y * step, y * step + rowByteCount), y * rowByteCount);
  return packed;
}

/** BT.601 with limited range, as in cv_bridge. */
function convertYuv(bytes: Uint8Array, lumaOffset: number): Uint8Array {
  const rgb = new Uint8ClampedArray(1.5 * bytes.length);
  for (let pixel = 0; 2 * pixel < bytes.length; pixel++) {
    const chroma = 4 * (pixel >> 1) + 1 - lumaOffset;
    const y = 1.164 * Math.max(0, bytes[2 * pixel + lumaOffset] - 16);
    const u = bytes[chroma] - 128;
    const v = bytes[chroma + 2] - 128;
    rgb[3 * pixel] = y + 1.596 * v;
    rgb[3 * pixel + 1] = y - 0.813 * v - 0.391 * u;
    rgb[3 * pixel + 2] = y + 2.018 * u;
  }
  return new Uint8Array(rgb.buffer);
}
