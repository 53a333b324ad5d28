import { sum } from '../data/lists';

/** The templates of about 300 views. */
const MAX_BYTES = 2 ** 25;

interface Arena {
  buffer: GPUBuffer;
  offsets: WeakMap<Float32Array, number>;
  usedBytes: number;
}

/** Keeps copies of immutable arrays on the device, so that each is uploaded once and not for every query. */
export class UploadCache {
  private arena: Arena | undefined;

  constructor(private readonly device: GPUDevice) {}

  /** Copies `parts` into `target`, one after another. Like a write, it takes effect before what is only recorded. */
  concatenate(parts: Float32Array[], target: GPUBuffer): void {
    const arena = this.reserve(parts);
    // Parts that lie side by side share a copy.
    const ranges: { start: number; end: number }[] = [];
    for (const part of parts) {
      const start = arena.offsets.getOrInsertComputed(part, () => this.append(arena, part));
      const last = ranges.at(-1);
      if (last?.end === start) last.end += part.byteLength;
      else ranges.push({ start, end: start + part.byteLength });
    }
    const encoder = this.device.createCommandEncoder();
    let offset = 0;
    for (const { start, end } of ranges) {
      encoder.copyBufferToBuffer(arena.buffer, start, target, offset, end - start);
      offset += end - start;
    }
    this.device.queue.submit([encoder.finish()]);
  }

  clear(): void {
    this.arena?.buffer.destroy();
    this.arena = undefined;
  }

  /** An arena with room for `parts`. A full one is replaced by an empty one, of twice the size up to `MAX_BYTES`. */
  private reserve(parts: Float32Array[]): Arena {
    const { arena } = this;
    const missing = parts.filter((part) => !arena?.offsets.has(part));
    if (arena && arena.usedBytes + countBytes(missing) <= arena.buffer.size) return arena;
    const neededBytes = countBytes(parts);
    const size = Math.max(neededBytes, Math.min(MAX_BYTES, 2 * Math.max(neededBytes, arena?.buffer.size ?? 0)));
    this.clear();
    const buffer = this.device.createBuffer({ size, usage: GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST });
    this.arena = { buffer, offsets: new WeakMap(), usedBytes: 0 };
    return this.arena;
  }

  /** Returns the offset of `part`. */
  private append(arena: Arena, part: Float32Array): number {
    this.device.queue.writeBuffer(arena.buffer, arena.usedBytes, part.buffer, part.byteOffset, part.byteLength);
    arena.usedBytes += part.byteLength;
    return arena.usedBytes - part.byteLength;
  }
}

export function countBytes(parts: Float32Array[]): number {
  return sum(parts.map(({ byteLength }) => byteLength));
}
