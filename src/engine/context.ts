import { deserializeError, formatDiagnostic, type Notice, type Problem } from '../data/errors';
import { createMutex, type Job } from '../data/job';
import { Gpu } from '../gpu/gpu';
import type { BatchOptions, EngineOptions } from './api';
import type { Host } from './host';
import { copyOptions } from './options';
import { ScanRegistry } from './scan-registry';

export type Mutex = ReturnType<typeof createMutex>;

/** What the calls of one engine share: the device, the held scans and the queue. */
export class EngineContext {
  readonly scans = new ScanRegistry();
  readonly queue = createMutex();
  /** Called when the engine closes. Each open gallery and data set has one. */
  readonly disposers = new Set<() => void>();
  adapter = { name: "the caller's device", software: false };
  private readonly pendingCalls = new Set<Promise<unknown>>();
  private gpu: Promise<Gpu> | undefined;
  private ownDevice: GPUDevice | undefined;
  private closing: Promise<void> | undefined;

  constructor(
    readonly host: Host,
    readonly options: EngineOptions,
  ) {}

  notify(notice: Notice): void {
    this.options.onNotice?.(formatDiagnostic(notice));
    this.options.onDiagnostic?.(notice);
  }

  /** Opens the device on first use, and another whenever that one is lost. */
  getGpu(): Promise<Gpu> {
    const { device } = this.options;
    const reopen = (reason: string): Promise<GPUDevice> => {
      this.notify({ code: 'device-lost', detail: `The GPU device was lost (${reason}). Resuming on a new one` });
      return this.openDevice();
    };
    this.gpu ??= device ? Promise.resolve(new Gpu(device)) : this.openDevice().then((own) => new Gpu(own, reopen));
    return this.gpu;
  }

  /**
   * Runs `work` with a validated copy of `given`: at once, or in `queue`. A call that is still queued rejects as soon
   * as its signal aborts.
   */
  call<Options extends object, T>(
    given: Options | undefined,
    work: (options: Options) => T | Promise<T>,
    queue?: Mutex,
  ): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.closing) throw new Error('The engine is closed');
      const options = copyOptions(given);
      const { signal } = options as Job;
      signal?.throwIfAborted();
      const onAbort = (): void => reject(signal?.reason);
      signal?.addEventListener('abort', onAbort);
      const start = async (): Promise<T> => {
        signal?.removeEventListener('abort', onAbort);
        signal?.throwIfAborted();
        return work(options);
      };
      const pending = (queue ? queue(start) : start()).then(resolve, reject);
      this.pendingCalls.add(pending);
      void pending.then(() => this.pendingCalls.delete(pending));
    });
  }

  close(): Promise<void> {
    this.closing ??= Promise.all(this.pendingCalls).then(async () => {
      for (const dispose of this.disposers) dispose();
      this.scans.clear();
      (await this.gpu?.catch(() => undefined))?.release();
      this.ownDevice?.destroy();
    });
    return this.closing;
  }

  private async openDevice(): Promise<GPUDevice> {
    const { device, name, software } = await this.host.openAdapter();
    const detail = `No GPU in use: running on the CPU, with the software driver ${name}`;
    if (software) this.notify({ code: 'software-adapter', detail });
    this.adapter = { name, software };
    this.ownDevice = device;
    return device;
  }
}

/** Passes each problem to `onProblem`. Without that, throws the first, with all of them in its message. */
export function reportProblems(problems: Problem[], { onProblem }: BatchOptions): void {
  if (onProblem) for (const problem of problems) onProblem(problem);
  else if (problems.length > 0) {
    const message = problems.map((problem) => formatDiagnostic(problem)).join('\n');
    throw Object.assign(deserializeError(problems[0]), { message });
  }
}
