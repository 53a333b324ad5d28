import CRC32 from 'crc-32';
import { InputError } from '../../data/errors';
import { assertWithinLimit, MAX_PIXELS } from '../../data/limits';
import { concatBytes } from '../../data/lists';
import { createDataView } from '../clouds/columns';
import type { SampleImage } from './image';

const SIGNATURE = Uint8Array.fromHex('89504e470d0a1a0a');
const SAMPLE_COUNTS: Record<number, number> = { 0: 1, 2: 3, 3: 1, 4: 2, 6: 4 };
/** The other chunks do not affect the samples, and some hold compressed data of any size. */
const PIXEL_CHUNK_TYPES = ['IHDR', 'PLTE', 'tRNS', 'IDAT', 'IEND'];

interface Chunk {
  type: string;
  /** With its length, type and checksum. */
  bytes: Uint8Array<ArrayBuffer>;
}

export function isPng(bytes: Uint8Array): boolean {
  return SIGNATURE.every((byte, i) => bytes[i] === byte);
}

/** Validates the file first, since the decoder accepts surplus data, and leaks memory when it fails. */
export async function decodePng(bytes: Uint8Array, maxPixels = MAX_PIXELS): Promise<SampleImage> {
  const chunks = readChunks(bytes).filter(({ type }) => PIXEL_CHUNK_TYPES.includes(type));
  if (chunks[0].type !== 'IHDR' || chunks[0].bytes.length !== 25) throw new InputError('is a PNG without a header');
  const header = createDataView(chunks[0].bytes.subarray(8));
  const [width, height] = [header.getUint32(0), header.getUint32(4)];
  const [bitDepth, colorType] = [header.getUint8(8), header.getUint8(9)];
  assertWithinLimit(maxPixels, width * height, 'pixels');
  try {
    await validateInflatedSize(chunks, (width * height * bitDepth * SAMPLE_COUNTS[colorType]) / 8, height);
    const file = concatBytes([SIGNATURE, ...chunks.map((chunk) => chunk.bytes)]).buffer;
    const { default: decode } = await import('@jsquash/png/decode');
    const { data } = await (bitDepth === 16 ? decode(file, { bitDepth }) : decode(file));
    return {
      width,
      height,
      data,
      channelCount: 4,
      maxValue: bitDepth === 16 ? 65_535 : 255,
      isGrey: colorType % 4 === 0,
    };
  } catch (error) {
    throw error instanceof InputError ? error : new InputError(`is a damaged PNG (${(error as Error).message})`);
  }
}

function readChunks(file: Uint8Array): Chunk[] {
  const view = createDataView(file);
  const chunks: Chunk[] = [];
  for (let start = SIGNATURE.length; chunks.at(-1)?.type !== 'IEND';) {
    const end = start + 12 + (start + 4 <= file.length ? view.getUint32(start) : 0);
    if (end > file.length) throw new InputError('is a truncated PNG');
    if (CRC32.buf(file.subarray(start + 4, end - 4)) !== view.getInt32(end - 4))
      throw new InputError(`is a damaged PNG: the chunk at byte ${start} has a wrong checksum`);
    const bytes = file.subarray(start, end) as Chunk['bytes'];
    chunks.push({ type: String.fromCharCode(...bytes.subarray(4, 8)), bytes });
    start = end;
  }
  return chunks;
}

/** Each row adds a filter byte and may pad a byte, and interlacing makes up to twice as many rows. */
async function validateInflatedSize(chunks: Chunk[], sampleByteCount: number, rowCount: number): Promise<void> {
  const { readable, writable } = new DecompressionStream('deflate');
  const writer = writable.getWriter();
  const data = concatBytes(chunks.flatMap(({ type, bytes }) => (type === 'IDAT' ? bytes.subarray(8, -4) : [])));
  // The reader reports any error of the writer.
  Promise.allSettled([writer.write(data), writer.close()]);
  const reader = readable.getReader();
  let size = 0;
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    size += part.value.length;
    if (size <= sampleByteCount + 4 * (rowCount + 4)) continue;
    await reader.cancel();
    throw new InputError('is a damaged PNG: it inflates to more pixels than its header states');
  }
  if (size < sampleByteCount + rowCount) throw new InputError('is a truncated PNG');
}
