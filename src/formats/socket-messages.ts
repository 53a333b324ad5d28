// Structured messages over a WebSocket. Each is one CBOR frame, followed by a frame for each Blob in it.
import { Encoder, Tag } from 'cbor-x';
import { InputError } from '../data/errors';
import { MAX_FILE_BYTES } from '../data/limits';
import { sum } from '../data/lists';
import { BufferedFile } from './blob-range';

/** Stands for a Blob, and holds its index. The number is outside the ranges that IANA has assigned. */
const BLOB_TAG = 0x636d_0001;

const cbor = new Encoder({ useRecords: false, mapsAsObjects: true, tagUint8Array: true, variableMapSize: true });

type Frame = Uint8Array<ArrayBuffer>;

/** Throws an `InputError` if the Blobs in `message` are too large together, or one cannot be read. */
export async function encodeMessage(message: unknown): Promise<Frame[]> {
  const blobs: Partial<File>[] = [];
  const body = mapLeaves(message, (leaf) => (leaf instanceof Blob ? new Tag(blobs.push(leaf) - 1, BLOB_TAG) : leaf));
  const byteCount = sum(blobs.map(({ size = 0 }) => size));
  if (byteCount > MAX_FILE_BYTES) {
    const detail = `The files hold ${(byteCount / 1e9).toFixed(1)} GB, and cloudmatch ui takes ${MAX_FILE_BYTES / 1e9} GB at a time. The other commands read any amount from the disk`;
    throw new InputError(detail, { code: 'limit-exceeded' });
  }
  // The encoder reuses its buffer.
  const head = new Uint8Array(cbor.encode({ body, fileNames: blobs.map(({ name = '' }) => name) }));
  return [head, ...(await Array.fromAsync(blobs as File[], readFile))];
}

/** Returns a function that takes the frames in order. It throws at a frame that `encodeMessage` did not make. */
export function createMessageDecoder(onMessage: (message: unknown) => void): (frame: ArrayBuffer) => void {
  let pending: { body: unknown; fileNames: string[]; files: File[] } | undefined;
  return (frame) => {
    const bytes = new Uint8Array(frame);
    if (pending) pending.files.push(new BufferedFile(bytes, pending.fileNames[pending.files.length]));
    else pending = { ...cbor.decode(bytes), files: [] };
    const { body, fileNames, files } = pending as NonNullable<typeof pending>;
    if (files.length < fileNames.length) return;
    pending = undefined;
    onMessage(mapLeaves(body, (leaf) => (leaf instanceof Tag ? files[leaf.value] : leaf)));
  };
}

function readFile(file: File): Promise<Frame> {
  return file.bytes().catch((error) => {
    throw new InputError(`could not be read (${error.message})`, { path: file.name });
  });
}

/** Copies arrays and plain objects, and applies `transform` to all other values. */
function mapLeaves(value: unknown, transform: (leaf: unknown) => unknown): unknown {
  if (Array.isArray(value)) return value.map((element) => mapLeaves(element, transform));
  if (!value || Object.getPrototypeOf(value) !== Object.prototype) return transform(value);
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, mapLeaves(field, transform)]));
}
