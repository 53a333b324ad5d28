import { InputError } from '../../data/errors';
import { createMutex } from '../../data/job';
import { assertWithinLimit, MAX_PIXELS } from '../../data/limits';
import { createDataView } from '../clouds/columns';
import type { Image, SampleImage, Size } from './image';

/** The markers from 0xc0 to 0xcf start a frame, except these. */
const TABLE_MARKERS = [0xc4, 0xc8, 0xcc];
/** libjpeg only warns of lost data, and fills it in with grey. Padding between segments loses none. */
const DATA_LOSS = /^(Premature end|Corrupt JPEG data: (?!\d+ extraneous))/;

// libjpeg reports through one log, so decodings must not overlap.
const runExclusive = createMutex();
let message = '';
let initialization: Promise<void> | undefined;

export function isJpeg(bytes: Uint8Array): boolean {
  return bytes[0] === 0xff && bytes[1] === 0xd8;
}

export async function decodeJpeg(bytes: Uint8Array, maxPixels = MAX_PIXELS): Promise<SampleImage> {
  const { width, height, componentCount } = readFrameHeader(bytes);
  assertWithinLimit(maxPixels, width * height, 'pixels');
  try {
    // libjpeg does not convert CMYK to RGB.
    const { data } = await (componentCount === 4
      ? (await import('jpeg-js')).default.decode(bytes, { useTArray: true, maxResolutionInMP: maxPixels / 1e6 })
      : runExclusive(() => decodeWithLibjpeg(bytes)));
    return { width, height, data, channelCount: 4, maxValue: 255, isGrey: componentCount === 1 };
  } catch (error) {
    throw new InputError(`is a truncated, damaged or unsupported JPEG (${(error as Error).message})`);
  }
}

async function decodeWithLibjpeg(bytes: Uint8Array): Promise<Image<Uint8ClampedArray>> {
  const { default: decode, init } = await import('@jsquash/jpeg/decode');
  message = '';
  try {
    initialization ??= init({ printErr: (line: string) => (message = line) } as object);
    await initialization;
    const image = await decode(new Uint8Array(bytes).buffer);
    if (DATA_LOSS.test(message)) throw new Error(message);
    return image;
  } catch (cause) {
    // A fatal error exits without unwinding the instance's stack.
    initialization = undefined;
    throw message ? new Error(message) : cause;
  }
}

function readFrameHeader(bytes: Uint8Array): Size & { componentCount: number } {
  const view = createDataView(bytes);
  for (let offset = 2; offset + 10 <= bytes.length;) {
    const marker = bytes[offset] === 0xff ? bytes[offset + 1] : 0;
    if (marker >> 4 === 0xc && !TABLE_MARKERS.includes(marker))
      return {
        height: view.getUint16(offset + 5),
        width: view.getUint16(offset + 7),
        componentCount: bytes[offset + 9],
      };
    const hasLength = marker >= 0xc0 && marker < 0xff && (marker < 0xd0 || marker > 0xd9);
    offset += hasLength ? 2 + view.getUint16(offset + 2) : 1;
  }
  throw new InputError('is a truncated JPEG');
}
