import { GpuError } from '../data/errors';
import { createMutex } from '../data/job';
import { sum } from '../data/lists';
import { type Arguments, BindGroupCache } from './bind-groups';
import { BufferPool } from './buffer-pool';
import type { Kernel, Launch } from './kernel';
import { KernelProfiler } from './kernel-profiler';
import { type Pipeline, PipelineCache } from './pipelines';
import { type ReadRequest, readBuffers } from './readback';
import { formatSliceLabel, type SliceSummary } from './slice-label';
import { UploadCache } from './upload-cache';

/** Windows resets a GPU that is busy for two seconds. Short slices also make a cancel take effect quickly. */
const SLICE_MS = 100;
/** Firefox reports finished work only every 100 ms. Slices grow with that latency, so that it does not dominate. */
const MAX_REPORT_LATENCY_MS = 100;
const FIRST_SLICE_OPERATIONS = 2e9;
const DEFAULT_COST = 100;
const MAX_GROUPS = 65_535;
/** A query set holds 4,096 timestamps. */
const MAX_DISPATCHES = 2048;
const ERROR_FILTERS: GPUErrorFilter[] = ['internal', 'validation', 'out-of-memory'];

interface Dispatch {
  kernel: Kernel;
  args: Arguments;
  compiled: Promise<Pipeline>;
  firstGroup: number;
  groups: number;
  groupCost: number;
}

/** Holds recorded dispatches, and submits them in slices sized from the device's measured speed. */
export class Queue {
  signal: AbortSignal | undefined;
  readonly bufferPool: BufferPool;
  readonly uploads: UploadCache;
  readonly pipelines: PipelineCache;
  private readonly bindGroups: BindGroupCache;
  private recorded: Dispatch[] = [];
  private readRequests: ReadRequest[] = [];
  private readResults = Promise.resolve<ArrayBuffer[]>([]);
  private sliceOperations = FIRST_SLICE_OPERATIONS;
  private reportLatencyMs = 0;
  private readonly runExclusive = createMutex();
  private profiler: KernelProfiler | undefined;
  private lossMessage: string | undefined;

  constructor(readonly device: GPUDevice) {
    this.pipelines = new PipelineCache(device);
    this.bindGroups = new BindGroupCache(device);
    this.bufferPool = new BufferPool(device);
    this.uploads = new UploadCache(device);
    void device.lost.then((info) => {
      this.lossMessage = `The GPU device was lost: ${info.message}`;
    });
  }

  record(kernel: Kernel, args: Arguments, launch: Launch): void {
    const groups = 'groups' in launch ? launch.groups : Math.ceil(launch.threads / kernel.workgroupSize);
    const groupCost = kernel.workgroupSize * Math.max(launch.cost ?? 0, DEFAULT_COST);
    if (!(groups > 0)) return;
    const compiled = this.pipelines.get(kernel, launch.constants);
    this.recorded.push({ kernel, args, compiled, firstGroup: 0, groups, groupCost });
  }

  /** Reads that are requested together share one submission and one wait. */
  async read(request: ReadRequest): Promise<ArrayBuffer> {
    const index = this.readRequests.push(request) - 1;
    if (index === 0) this.readResults = this.readBatch(this.readRequests);
    return (await this.readResults)[index];
  }

  /** Submits all recorded dispatches. Only the last slice may still be running on return. */
  flush(): Promise<void> {
    // Serialised, or a second read could overtake a slice that waits for its shaders.
    return this.runExclusive(() => this.submitSlices());
  }

  /** Times the kernels from here on, if the device can. */
  startProfiler(): KernelProfiler | undefined {
    if (this.device.features.has('timestamp-query')) this.profiler = new KernelProfiler(this.device);
    return this.profiler;
  }

  stopProfiler(): void {
    this.profiler = undefined;
  }

  discard(): void {
    this.recorded = [];
  }

  /** Destroys the buffers that are kept between runs. */
  releaseBuffers(): void {
    this.bufferPool.clear();
    this.uploads.clear();
  }

  watchForErrors(): void {
    for (const filter of ERROR_FILTERS) this.device.pushErrorScope(filter);
  }

  /** WebGPU reports errors asynchronously and continues with zeros, which must never be returned as a result. */
  async throwAnyError(): Promise<void> {
    const errors = await Promise.all(ERROR_FILTERS.map(() => this.device.popErrorScope()));
    const cause = this.lossMessage ?? errors.find((error) => error)?.message;
    if (!cause) return;
    // These buffers may be the allocations that failed.
    this.bindGroups.clear();
    this.releaseBuffers();
    throw new GpuError(cause);
  }

  private async readBatch(requests: ReadRequest[]): Promise<ArrayBuffer[]> {
    try {
      // A read that joins the batch late may have recorded further dispatches.
      do await this.flush();
      while (this.recorded.length > 0);
    } finally {
      this.readRequests = [];
    }
    const results = readBuffers(this.device, this.bufferPool, requests);
    const errorCheck = this.throwAnyError();
    this.watchForErrors();
    await Promise.allSettled([errorCheck, results]);
    // A GPU error is the cause of a failed read, so it is thrown first.
    await errorCheck;
    return results;
  }

  private async submitSlices(): Promise<void> {
    while (this.recorded.length > 0) {
      this.signal?.throwIfAborted();
      const slice = this.takeSlice();
      this.submit(slice, await Promise.all(slice.map(({ compiled }) => compiled)));
      if (this.recorded.length === 0) return;
      const speedup = await this.waitForSlice();
      // A slice that ended at MAX_DISPATCHES does not show that the device could do more operations.
      if (speedup < 1 || slice.length < MAX_DISPATCHES) this.sliceOperations *= speedup;
    }
  }

  /** Returns the factor by which the slice should have been larger. */
  private async waitForSlice(): Promise<number> {
    const getTargetMs = (): number => SLICE_MS + 2 * this.reportLatencyMs;
    const elapsedMs = await this.measureWait();
    // The device is idle now, so a second wait takes only as long as the report.
    if (elapsedMs > getTargetMs() && this.reportLatencyMs < MAX_REPORT_LATENCY_MS)
      this.reportLatencyMs = Math.min(MAX_REPORT_LATENCY_MS, await this.measureWait());
    // Bounded, since a driver may finish compiling a shader in its first slice.
    return Math.min(2, Math.max(0.5, getTargetMs() / elapsedMs));
  }

  private async measureWait(): Promise<number> {
    const start = performance.now();
    await this.device.queue.onSubmittedWorkDone();
    return performance.now() - start;
  }

  private takeSlice(): Dispatch[] {
    const slice: Dispatch[] = [];
    let budget = this.sliceOperations;
    while (this.recorded.length > 0 && budget > 0 && slice.length < MAX_DISPATCHES) {
      const next = this.recorded[0];
      const groups = Math.min(next.groups, MAX_GROUPS, Math.ceil(budget / next.groupCost));
      slice.push({ ...next, groups });
      budget -= groups * next.groupCost;
      next.firstGroup += groups;
      next.groups -= groups;
      if (next.groups === 0) this.recorded.shift();
    }
    return slice;
  }

  private submit(slice: Dispatch[], pipelines: Pipeline[]): void {
    const { device } = this;
    const bindGroups = this.bindGroups.bindSlice(slice, pipelines);
    const encode = (pass: GPUComputePassEncoder, index: number): void => {
      pass.setPipeline(pipelines[index].pipeline);
      pass.setBindGroup(0, bindGroups[index]);
      pass.dispatchWorkgroups(slice[index].groups);
    };
    if (this.profiler) {
      this.bufferPool.submitClears();
      this.profiler.submit(
        slice.map(({ kernel }) => kernel.name),
        encode,
      );
    } else {
      const encoder = device.createCommandEncoder();
      this.bufferPool.encodeClears(encoder);
      const pass = encoder.beginComputePass();
      for (const index of slice.keys()) encode(pass, index);
      pass.end();
      device.queue.submit([encoder.finish({ label: formatSliceLabel(summarizeSlice(slice)) })]);
    }
  }
}

function summarizeSlice(slice: Dispatch[]): SliceSummary {
  return {
    stage: `${slice[0].kernel.name}..${slice[slice.length - 1].kernel.name}`,
    operations: sum(slice.map(({ groups, groupCost }) => groups * groupCost)),
  };
}
