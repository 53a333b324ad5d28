import { InputError } from './errors';

export const MAX_POINTS = 50_000_000;
/** A cloud of this size, and a PFHRGB neighbourhood that holds all of it, fit WebGPU's default binding size. */
export const MAX_UNTHINNED_POINTS = 4_000_000;
export const MAX_TRIANGLES = 10_000_000;
export const MAX_TEXTURE_PIXELS = 8192 * 8192;
export const MAX_TEXTURES = 256;
/** Of a mesh's texture files together. With its triangles, they fit one record of a gallery file. */
export const MAX_TEXTURE_BYTES = 500_000_000;
export const MAX_PIXELS = 4096 * 4096;
/** Of a file that is read whole, as all but archives are. */
export const MAX_FILE_BYTES = 2_000_000_000;
/** Of the part of a recording that is held at once: a chunk, or a message. */
export const MAX_CHUNK_BYTES = 1_000_000_000;
export const MAX_TABLE_BYTES = 100_000_000;
export const MAX_CAMERA_BYTES = 1_000_000;
export const MAX_UNPACKED_BYTES = 200_000_000_000;
export const MAX_ARCHIVE_FILES = 2_000_000;
/** One cloud's SHOTCOLOR descriptors must fit one binding. */
export const MAX_KEYPOINTS = 24_000;
/** The descriptors of one view or query. An object has tens; only an unsegmented scene approaches it. */
export const MAX_SET_SIZE = 4096;
/** Views whose sizes help to infer units. A fixed count keeps the cost of enrolment independent of the gallery's size. */
export const SIZE_REFERENCE_VIEW_COUNT = 32;

export function assertWithinLimit(limit: number, count: number, unit: string): void {
  if (count > limit) {
    const detail = `has ${count.toLocaleString('en')} ${unit}; the limit is ${limit.toLocaleString('en')}`;
    throw new InputError(detail, { code: 'limit-exceeded' });
  }
}
