import { GpuError } from '../data/errors';
import { packByWeight, sum } from '../data/lists';
import type { BufferPool } from './buffer-pool';

/** Reads share a staging buffer up to this size. */
const MAX_STAGING_BYTES = 2 ** 24;

export interface ReadRequest {
  buffer: GPUBuffer;
  byteOffset: number;
  byteLength: number;
}

/** Copies a range of each buffer to the host, in one submission and one wait. */
export async function readBuffers(
  device: GPUDevice,
  pool: BufferPool,
  requests: ReadRequest[],
): Promise<ArrayBuffer[]> {
  const encoder = device.createCommandEncoder();
  pool.encodeClears(encoder);
  const packs = packByWeight(requests, ({ byteLength }) => byteLength, MAX_STAGING_BYTES).map((pack) => {
    const size = sum(pack.map(({ byteLength }) => byteLength));
    const staging = pool.acquire(size, GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST, Infinity);
    let end = 0;
    const ranges = pack.map(({ buffer, byteOffset, byteLength }) => {
      encoder.copyBufferToBuffer(buffer, byteOffset, staging, end, byteLength);
      end += byteLength;
      return [end - byteLength, end];
    });
    return { staging, size, ranges };
  });
  device.queue.submit([encoder.finish()]);
  try {
    await Promise.all(packs.map(({ staging }) => staging.mapAsync(GPUMapMode.READ)));
  } catch (error) {
    for (const { staging } of packs) staging.destroy();
    throw new GpuError(`Reading a GPU buffer failed: ${(error as Error).message}`);
  }
  return packs.flatMap(({ staging, size, ranges }) => {
    const mapped = staging.getMappedRange(0, size);
    const results = ranges.map(([start, end]) => mapped.slice(start, end));
    staging.unmap();
    pool.release(staging);
    return results;
  });
}
