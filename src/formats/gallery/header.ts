import crc32 from 'crc-32';

/** The newest format version. A file has it only if it holds something that needs it. */
export const GALLERY_VERSION = 3;
/** The first version that is a log of changes, and the oldest that is written. */
export const LOG_VERSION = 2;
export const HEADER_BYTES = 32;
const CHECKSUM_OFFSET = 28;
const SIGNATURE = new TextEncoder().encode('CLOUDMATCH\r\n');

export interface GalleryHeader {
  version: number;
  /** Bytes past this offset belong to a write that was not committed. */
  length: number;
  viewCount: number;
}

export interface DecodedHeader extends GalleryHeader {
  /** How many bytes differ from the signature. */
  signatureErrorCount: number;
  /** Release 0.2.0 wrote no checksum. */
  checksum: 'valid' | 'invalid' | 'absent';
}

export const EMPTY_HEADER: GalleryHeader = { version: LOG_VERSION, length: HEADER_BYTES, viewCount: 0 };

export function encodeHeader({ version, length, viewCount }: GalleryHeader): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(HEADER_BYTES);
  const view = new DataView(bytes.buffer);
  bytes.set(SIGNATURE);
  view.setUint32(12, version, true);
  view.setBigUint64(16, BigInt(length), true);
  view.setUint32(24, viewCount, true);
  view.setInt32(CHECKSUM_OFFSET, crc32.buf(bytes.subarray(0, CHECKSUM_OFFSET)), true);
  return bytes;
}

/** Validates nothing. An empty file is an empty gallery, since its first writer creates it before taking the lock. */
export function decodeHeader(start: Uint8Array): DecodedHeader {
  const bytes = new Uint8Array(HEADER_BYTES);
  bytes.set(start.length > 0 ? start : encodeHeader(EMPTY_HEADER));
  const view = new DataView(bytes.buffer);
  const checksum = view.getInt32(CHECKSUM_OFFSET, true);
  const isValid = checksum === crc32.buf(bytes.subarray(0, CHECKSUM_OFFSET));
  return {
    version: view.getUint32(12, true),
    length: Number(view.getBigUint64(16, true)),
    viewCount: view.getUint32(24, true),
    signatureErrorCount: SIGNATURE.filter((byte, index) => bytes[index] !== byte).length,
    checksum: isValid ? 'valid' : checksum === 0 ? 'absent' : 'invalid',
  };
}

/** Tolerates one damaged byte, so that such a file still reaches recovery. */
export function hasGallerySignature(start: Uint8Array): boolean {
  return start.length > 0 && decodeHeader(start).signatureErrorCount <= 1;
}
