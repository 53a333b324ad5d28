/** The device time of one kernel, over all its dispatches. Its name is its path under `shaders/`. */
export interface KernelTime {
  kernel: string;
  dispatches: number;
  milliseconds: number;
}

const TIMESTAMP_BYTES = 8;

/** Adds up each kernel's time from timestamp queries. */
export class KernelProfiler {
  private readonly totals = new Map<string, KernelTime>();
  private readonly readings: Promise<unknown>[] = [];

  constructor(private readonly device: GPUDevice) {}

  /** Submits each of `kernels` in a pass of its own, which `encode` fills, since only a whole pass can be timed. */
  submit(kernels: string[], encode: (pass: GPUComputePassEncoder, index: number) => void): void {
    const { device } = this;
    const count = 2 * kernels.length;
    const size = TIMESTAMP_BYTES * count;
    const querySet = device.createQuerySet({ type: 'timestamp', count });
    const resolved = device.createBuffer({ size, usage: GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC });
    const staging = device.createBuffer({ size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
    const encoder = device.createCommandEncoder();
    for (const i of kernels.keys()) {
      const timestampWrites = { querySet, beginningOfPassWriteIndex: 2 * i, endOfPassWriteIndex: 2 * i + 1 };
      const pass = encoder.beginComputePass({ timestampWrites });
      encode(pass, i);
      pass.end();
    }
    encoder.resolveQuerySet(querySet, 0, count, resolved, 0);
    encoder.copyBufferToBuffer(resolved, 0, staging, 0, size);
    device.queue.submit([encoder.finish()]);
    // A failed reading means a failed run, which reports the cause itself.
    const reading = staging.mapAsync(GPUMapMode.READ).then(() => this.addTimes(kernels, staging.getMappedRange()));
    this.readings.push(
      Promise.allSettled([reading]).then(() => {
        for (const resource of [querySet, resolved, staging]) resource.destroy();
      }),
    );
  }

  /** Slowest first. */
  async read(): Promise<KernelTime[]> {
    await Promise.all(this.readings);
    return [...this.totals.values()].sort((a, b) => b.milliseconds - a.milliseconds);
  }

  private addTimes(kernels: string[], bytes: ArrayBuffer): void {
    const nanoseconds = new BigInt64Array(bytes);
    for (const [i, kernel] of kernels.entries()) {
      const total = this.totals.get(kernel) ?? { kernel, dispatches: 0, milliseconds: 0 };
      total.dispatches++;
      // A device may reset its counter within a pass.
      total.milliseconds += Math.max(0, Number(nanoseconds[2 * i + 1] - nanoseconds[2 * i])) / 1e6;
      this.totals.set(kernel, total);
    }
  }
}
