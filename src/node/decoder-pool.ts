import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { join } from 'pathe';
import { deserializeError } from '../data/errors';
import type { Entry } from '../formats/datasets/entry';
import { type Decoders, INLINE_DECODERS } from '../formats/datasets/frame-files';

/** Starting and warming up a thread costs as much as decoding 24 Kinect frames. */
const FRAMES_PER_THREAD = 48;
/** With more, the thread that reads the files is the bottleneck. */
const MAX_THREADS = 8;

/** Runs `operation` with a pool of decoder threads, if `entries` has enough frames to amortize their start. */
export async function withDecoders<T>(entries: Entry[], operation: (decoders: Decoders) => Promise<T>): Promise<T> {
  // Masked frames are mostly small crops, which are quicker to decode than to send.
  const frameCount = entries.filter(({ files }) => 'color' in files && !files.mask).length;
  const maxWorkers = Math.min(MAX_THREADS, availableParallelism(), Math.floor(frameCount / FRAMES_PER_THREAD));
  if (maxWorkers < 2) return operation(INLINE_DECODERS);

  const { default: workerpool } = await import('workerpool');
  const script = join(createRequire(import.meta.url).resolve('cloudmatch/package.json'), '../dist/decoder.js');
  const pool = workerpool.pool(script, { maxWorkers, workerType: 'thread' });
  const createPooledDecoder = (name: string) => async (bytes: Uint8Array) => {
    const { image, failure } = await pool.exec(name, [bytes]);
    if (failure) throw deserializeError(failure);
    return image;
  };
  try {
    return await operation({
      concurrency: 2 * maxWorkers,
      decodeColor: createPooledDecoder('decodeColor'),
      decodeDepth: createPooledDecoder('decodeDepth'),
    });
  } finally {
    await pool.terminate(true);
  }
}
