import type { Arguments } from './bind-groups';
import type { Kernel, Launch, Signature } from './kernel';
import type { Queue } from './queue';
import { countBytes } from './upload-cache';

type Words = Float32Array | Uint32Array;

/** An empty list still needs a binding as large as one element of any of our structs. */
const MIN_BYTES = 256;

/** Owns buffers, and records the commands that use them. */
export class Scope {
  private readonly buffers: GPUBuffer[] = [];

  /** The buffers of a resident scope bypass the pool, which rounds sizes up. */
  constructor(
    readonly queue: Queue,
    private readonly isResident = false,
  ) {}

  /** A zeroed buffer of 32-bit words. */
  createBuffer(words: number): GPUBuffer {
    return this.acquireBuffer(4 * words, 0);
  }

  upload(data: Words): GPUBuffer {
    const buffer = this.acquireBuffer(data.byteLength, data.byteLength);
    this.write(buffer, data);
    return buffer;
  }

  /** Uploads bytes or half words as they lie in memory. A zero word follows, so that a kernel may read a value that straddles two. */
  uploadBytes({ buffer: memory, byteOffset, byteLength }: Uint8Array | Uint16Array): GPUBuffer {
    const wholeLength = byteLength - (byteLength % 4);
    const tail = new Uint32Array(2);
    new Uint8Array(tail.buffer).set(new Uint8Array(memory, byteOffset + wholeLength, byteLength - wholeLength));
    const buffer = this.acquireBuffer(wholeLength + tail.byteLength, wholeLength + tail.byteLength);
    this.queue.device.queue.writeBuffer(buffer, 0, memory, byteOffset, wholeLength);
    this.write(buffer, tail, wholeLength / 4);
    return buffer;
  }

  /** A buffer that holds `parts` one after another. They must never change, since each is uploaded only once. */
  uploadImmutable(parts: Float32Array[]): GPUBuffer {
    const buffer = this.acquireBuffer(countBytes(parts), Infinity);
    this.queue.uploads.concatenate(parts, buffer);
    return buffer;
  }

  /** Takes effect at once, so before any dispatch that is recorded but not yet submitted. */
  write(buffer: GPUBuffer, data: Words, start = 0): void {
    this.queue.bufferPool.prepareWrite(buffer, 4 * start, 4 * start + data.byteLength);
    this.queue.device.queue.writeBuffer(buffer, 4 * start, data.buffer, data.byteOffset, data.byteLength);
  }

  dispatch<K extends Kernel>(kernel: K, args: Signature<K>['args'], launch: Launch<Signature<K>['constants']>): void {
    this.queue.record(kernel, args as Arguments, launch as Launch);
  }

  /** Starts compiling a kernel that a later wait will need. */
  precompile(kernel: Kernel, constants?: Record<string, number>): void {
    void this.queue.pipelines.get(kernel, constants);
  }

  async readFloats(buffer: GPUBuffer, length: number, start = 0): Promise<Float32Array> {
    return new Float32Array(await this.queue.read({ buffer, byteOffset: 4 * start, byteLength: 4 * length }));
  }

  /** Runs all recorded dispatches, then copies `length` words from `start` back. Reads in one `Promise.all` cost one wait. */
  async readWords(buffer: GPUBuffer, length: number, start = 0): Promise<Uint32Array> {
    return new Uint32Array(await this.queue.read({ buffer, byteOffset: 4 * start, byteLength: 4 * length }));
  }

  /** Runs `work` in a scope of its own, whose buffers are freed when it ends. */
  async runNested<T>(work: (scope: Scope) => T | Promise<T>): Promise<T> {
    const inner = new Scope(this.queue);
    try {
      const result = await work(inner);
      await this.queue.flush();
      for (const buffer of inner.buffers.splice(0).reverse()) this.queue.bufferPool.release(buffer);
      return result;
    } finally {
      inner.free();
    }
  }

  free(): void {
    for (const buffer of this.buffers.splice(0)) this.queue.bufferPool.destroy(buffer);
  }

  private acquireBuffer(bytes: number, zeroFrom: number): GPUBuffer {
    const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
    const [{ device, bufferPool }, size] = [this.queue, Math.max(MIN_BYTES, bytes)];
    const buffer = this.isResident ? device.createBuffer({ size, usage }) : bufferPool.acquire(size, usage, zeroFrom);
    this.buffers.push(buffer);
    return buffer;
  }
}
