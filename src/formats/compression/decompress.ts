import { Decompress } from 'fzstd';
import { InputError } from '../../data/errors';
import { concatBytes } from '../../data/lists';
import { decompressBzip2 } from './bzip2';
import { decompressLz4 } from './lz4';

/** `compression` is as bags and MCAP files name it. Truncated data gives a prefix, and more than `maxSize` an error. */
export function decompress(bytes: Uint8Array, compression: string, maxSize: number): Uint8Array {
  if (compression === '' || compression === 'none') return bytes;
  if (compression === 'lz4') return decompressLz4(bytes, maxSize);
  if (compression === 'bz2') return decompressBzip2(bytes, maxSize);
  if (compression === 'zstd') return decompressZstd(bytes, maxSize);
  throw new InputError(`has the compression "${compression}", which is not lz4, bz2 or zstd`);
}

function decompressZstd(bytes: Uint8Array, maxSize: number): Uint8Array {
  const blocks: Uint8Array[] = [];
  let size = 0;
  try {
    new Decompress((block) => {
      size += block.length;
      if (size > maxSize) throw new Error(`more than ${maxSize} bytes`);
      blocks.push(block);
    }).push(bytes);
  } catch (error) {
    throw new InputError(`has damaged zstd data (${(error as Error).message})`);
  }
  return concatBytes(blocks);
}
