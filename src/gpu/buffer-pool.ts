/** More than a batch of four frames needs. */
const MAX_POOL_BYTES = 2 ** 27;
const MAX_POOLED_COUNT = 2048;
const MIN_BYTES = 256;
const STEPS_PER_DOUBLING = 4;

interface PooledBuffer {
  buffer: GPUBuffer;
  size: number;
  /** The idle buffers of its size and usage. */
  stack: PooledBuffer[];
}

/**
 * Keeps buffers for reuse, since a new one costs a driver call and page faults. A job that releases its buffers in reverse
 * order gets the same ones each time, so its bind groups can be reused too.
 */
export class BufferPool {
  private readonly stacks = new Map<number, PooledBuffer[]>();
  private readonly records = new WeakMap<GPUBuffer, PooledBuffer>();
  /** Oldest first. */
  private readonly idle = new Set<PooledBuffer>();
  private idleBytes = 0;
  /** The offset from which each reused buffer has yet to be zeroed. */
  private readonly pendingClears = new Map<GPUBuffer, number>();

  constructor(private readonly device: GPUDevice) {}

  /** A buffer of at least `minSize` bytes. After `encodeClears`, it is zero from `zeroFrom` on. */
  acquire(minSize: number, usage: GPUBufferUsageFlags, zeroFrom: number): GPUBuffer {
    if (minSize > MAX_POOL_BYTES) return this.device.createBuffer({ size: minSize, usage });
    const step = 2 ** (31 - Math.clz32(Math.max(MIN_BYTES, minSize))) / STEPS_PER_DOUBLING;
    const size = step * Math.ceil(Math.max(MIN_BYTES, minSize) / step);
    const stack = this.stacks.getOrInsertComputed(size * 2 ** 16 + usage, () => []);
    const reused = stack.pop();
    if (!reused) {
      const buffer = this.device.createBuffer({ size, usage });
      this.records.set(buffer, { buffer, size, stack });
      return buffer;
    }
    this.idle.delete(reused);
    this.idleBytes -= size;
    if (zeroFrom < size) this.pendingClears.set(reused.buffer, zeroFrom);
    return reused.buffer;
  }

  /** Must precede the commands of every submission. */
  encodeClears(encoder: GPUCommandEncoder): void {
    for (const [buffer, offset] of this.pendingClears) encoder.clearBuffer(buffer, offset);
    this.pendingClears.clear();
  }

  /** Must precede a write to the bytes `start` to `end` of `buffer`, which a pending clear would erase. */
  prepareWrite(buffer: GPUBuffer, start: number, end: number): void {
    const offset = this.pendingClears.get(buffer) ?? Infinity;
    if (end <= offset) return;
    if (start <= offset) this.pendingClears.set(buffer, end);
    else this.submitClears();
  }

  submitClears(): void {
    if (this.pendingClears.size === 0) return;
    const encoder = this.device.createCommandEncoder();
    this.encodeClears(encoder);
    this.device.queue.submit([encoder.finish()]);
  }

  /** All commands that use `buffer` must have been submitted. */
  release(buffer: GPUBuffer): void {
    const record = this.records.get(buffer);
    if (!record) return void buffer.destroy();
    this.pendingClears.delete(buffer);
    record.stack.push(record);
    this.idle.add(record);
    this.idleBytes += record.size;
    while (this.idleBytes > MAX_POOL_BYTES || this.idle.size > MAX_POOLED_COUNT) this.evictOldest();
  }

  /** For a buffer that is in use. */
  destroy(buffer: GPUBuffer): void {
    this.pendingClears.delete(buffer);
    buffer.destroy();
  }

  clear(): void {
    while (this.idle.size > 0) this.evictOldest();
  }

  private evictOldest(): void {
    const [oldest] = this.idle;
    this.idle.delete(oldest);
    this.idleBytes -= oldest.size;
    oldest.stack.splice(oldest.stack.indexOf(oldest), 1);
    oldest.buffer.destroy();
  }
}
