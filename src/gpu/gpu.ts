import { GpuError } from '../data/errors';
import { createMutex } from '../data/job';
import { Queue } from './queue';
import { Scope } from './scope';

/** A run that loses this many devices is assumed to cause the losses. */
const MAX_LOSS_COUNT = 3;
/** A lost device may fail a call shortly before it reports its loss. */
const LOSS_TIMEOUT_MS = 50;

/** Opens a replacement for a device that was lost for `reason`. */
export type DeviceFactory = (reason: string) => Promise<GPUDevice>;

/** Buffers that outlast a run, until they are freed. */
export interface Resident<T> {
  /** Call it inside a run. It builds the buffers if this device does not hold them yet. */
  get(): Promise<T>;
  free(): void;
}

/** The engine's handle on a device. Runs are serialised, so an error or a cancel ends only the run that it belongs to. */
export class Gpu {
  private queue: Queue;
  private readonly runExclusive = createMutex();

  constructor(
    device: GPUDevice,
    private readonly reopen?: DeviceFactory,
  ) {
    this.queue = new Queue(device);
  }

  /**
   * Calls `work` with a scope, and submits what it records. `work` must not wait for another run. If the device is lost, it
   * starts again on a new one, so it must be idempotent.
   */
  run<T>(work: (scope: Scope) => T | Promise<T>, signal?: AbortSignal): Promise<T> {
    return this.runExclusive(async () => {
      for (let lossCount = 1; ; lossCount++) {
        signal?.throwIfAborted();
        try {
          return await this.runOnce(work, signal);
        } catch (error) {
          const loss = this.reopen && !signal?.aborted && (await this.waitForLoss());
          if (!loss) throw error;
          if (lossCount === MAX_LOSS_COUNT)
            throw new GpuError(`The GPU device was lost ${lossCount} times on the same work: ${loss.message}`);
          this.queue = new Queue(await this.reopen(loss.message));
        }
      }
    });
  }

  createResident<T>(build: (scope: Scope) => T | Promise<T>): Resident<T> {
    let cached: { queue: Queue; scope: Scope; value: T } | undefined;
    const free = (): void => {
      cached?.scope.free();
      cached = undefined;
    };
    const get = async (): Promise<T> => {
      const { queue } = this;
      if (cached?.queue === queue) return cached.value;
      free();
      const scope = new Scope(queue, true);
      try {
        const value = await build(scope);
        // Reading runs what was recorded and reports its errors, so incomplete buffers are never cached.
        await scope.readWords(scope.createBuffer(1), 1);
        cached = { queue, scope, value };
        return value;
      } catch (error) {
        scope.free();
        throw error;
      }
    };
    return { get, free };
  }

  /** Destroys the buffers that are kept between runs. */
  release(): void {
    this.queue.releaseBuffers();
  }

  private async runOnce<T>(work: (scope: Scope) => T | Promise<T>, signal?: AbortSignal): Promise<T> {
    const { queue } = this;
    queue.signal = signal;
    queue.watchForErrors();
    try {
      return await new Scope(queue).runNested(work);
    } finally {
      queue.discard();
      await queue.throwAnyError();
    }
  }

  private waitForLoss(): Promise<GPUDeviceLostInfo | undefined> {
    const timeout = new Promise<undefined>((resolve) => setTimeout(resolve, LOSS_TIMEOUT_MS));
    return Promise.race([this.queue.device.lost, timeout]);
  }
}
