import type { Gpu } from './gpu';
import type { KernelTime } from './kernel-profiler';

export interface Profile<T> {
  result: T;
  /** Slowest first. Null where the device has no timestamp queries. */
  kernels: KernelTime[] | null;
}

/** Runs `work`, and times every kernel that `gpu` runs meanwhile. Call it outside a run, and one at a time. */
export async function profileKernels<T>(gpu: Gpu, work: () => Promise<T>): Promise<Profile<T>> {
  const queue = await gpu.run((scope) => scope.queue);
  const profiler = queue.startProfiler();
  try {
    return { result: await work(), kernels: (await profiler?.read()) ?? null };
  } finally {
    queue.stopProfiler();
  }
}
