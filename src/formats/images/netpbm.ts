import { InputError } from '../../data/errors';
import { assertWithinLimit, MAX_PIXELS } from '../../data/limits';
import { Scanner } from '../clouds/scanner';
import { NO_DISPARITY } from '../depth';
import type { SampleImage } from './image';

const SEPARATOR = String.raw`(?:\s|#[^\n]*\n)+`;
const HEADER = new RegExp(String.raw`^P([2356])${SEPARATOR}(\d+)${SEPARATOR}(\d+)${SEPARATOR}(\d+)(\r\n|\s)`);

export function isNetpbm(bytes: Uint8Array): boolean {
  return /^P[2356]\s/.test(String.fromCharCode(...bytes.subarray(0, 3)));
}

/** PGM or PPM, binary or plain. */
export function decodeNetpbm(bytes: Uint8Array): SampleImage {
  const header = String.fromCharCode(...bytes.subarray(0, 4096)).match(HEADER);
  const [kind, width, height, maxValue] = header?.slice(1).map(Number) ?? [];
  if (!header || !(width * height > 0 && maxValue > 0 && maxValue < 65_536))
    throw new InputError('has a damaged PGM or PPM header');
  assertWithinLimit(MAX_PIXELS, width * height, 'pixels');
  const isGrey = kind % 3 !== 0;
  const channelCount = isGrey ? 1 : 3;
  const count = width * height * channelCount;
  const byteCount = kind > 3 && maxValue > 255 ? 2 * count : count;
  // One whitespace byte ends the header, so the second byte of a CRLF may be the first of the data.
  const start = header[0].length - Number(header[5] === '\r\n' && bytes.length - header[0].length < byteCount);
  const body = bytes.subarray(start);
  if (body.length < byteCount)
    throw new InputError(`is truncated: it has ${body.length} of ${byteCount} bytes of pixels`);
  const data = kind <= 3 ? readTextSamples(body, count) : maxValue > 255 ? readWordSamples(body, count, isGrey) : body;
  return { width, height, channelCount, data, maxValue, isGrey };
}

/** Binary PPM of 8 bits, or PGM of 16. */
export function encodeNetpbm(width: number, height: number, samples: Uint8Array | Uint16Array): Uint8Array {
  const is16Bit = samples instanceof Uint16Array;
  const header = new TextEncoder().encode(`${is16Bit ? 'P5' : 'P6'} ${width} ${height} ${is16Bit ? 65_535 : 255}\n`);
  const bytes = new Uint8Array(header.length + samples.byteLength);
  const body = new DataView(bytes.buffer, header.length);
  bytes.set(header);
  if (is16Bit) for (let i = 0; i < samples.length; i++) body.setUint16(2 * i, samples[i]);
  else bytes.set(samples, header.length);
  return bytes;
}

function readTextSamples(body: Uint8Array, count: number): Uint16Array {
  const scanner = new Scanner(body);
  return new Uint16Array(count).map((_, i) => {
    while (!scanner.nextCell()) {
      if (!scanner.nextLine()) throw new InputError(`is truncated: it has ${i} of ${count} values`);
    }
    return scanner.readNumber();
  });
}

/** The standard is big-endian, but Kinect recorders write a PGM from memory as it is. */
function readWordSamples(body: Uint8Array, count: number, isGrey: boolean): Uint16Array {
  const readWords = (high: number): Uint16Array =>
    new Uint16Array(count).map((_, i) => (body[2 * i + high] << 8) | body[2 * i + 1 - high]);
  const littleEndian = isGrey && readWords(1);
  return littleEndian && isKinectDump(littleEndian) ? littleEndian : readWords(0);
}

/**
 * Whether `values` are 11-bit disparities with the Kinect's mark for no reading, or a continuous range of up to 14 bits.
 * With their bytes swapped, either would be scattered over the whole 16-bit range.
 */
function isKinectDump(values: Uint16Array): boolean {
  const maxValue = values.reduce((max, value) => (value > max && value < 65_535 ? value : max), 0);
  if (maxValue === NO_DISPARITY) return true;
  return maxValue > 255 && maxValue < 2 ** 14 && new Set(Uint8Array.from(values)).size > 128;
}
