import { vi } from 'vitest';
import './gpu';

/**
 * Runs `work`, and counts what it costs on every device of this process: `waitCount` (spans in which a `mapAsync` is
 * pending), `uploadedBytes` (storage buffers only) and `readBytes`. Also returns the `result` of `work`.
 */
export async function measureTransfers(work) {
  const totals = { waitCount: 0, uploadedBytes: 0, readBytes: 0 };
  const { mapAsync, getMappedRange } = GPUBuffer.prototype;
  const { writeBuffer } = GPUQueue.prototype;
  let pendingCount = 0;
  using _mapping = vi.spyOn(GPUBuffer.prototype, 'mapAsync').mockImplementation(function (...args) {
    if (pendingCount++ === 0) totals.waitCount++;
    return mapAsync.apply(this, args).finally(() => pendingCount--);
  });
  using _reading = vi.spyOn(GPUBuffer.prototype, 'getMappedRange').mockImplementation(function (...args) {
    const range = getMappedRange.apply(this, args);
    totals.readBytes += range.byteLength;
    return range;
  });
  using _writing = vi.spyOn(GPUQueue.prototype, 'writeBuffer').mockImplementation(function (...args) {
    const [buffer, , data, , byteLength = data.byteLength] = args;
    if (buffer.usage & GPUBufferUsage.STORAGE) totals.uploadedBytes += byteLength;
    return writeBuffer.apply(this, args);
  });
  return { result: await work(), ...totals };
}
