// Dawn waits for work and for shaders by polling in a tight loop, which takes a whole core from a software adapter.
import { setTimeout } from 'node:timers/promises';
import { DurationModel } from './duration-model';

/** The cost of one wake-up and poll. */
const POLL_MS = 0.05;
const SLEEP_MS = { min: 0.05, max: 4 };

/** Starts each wait only when its work may have finished, and sleeps between the polls. */
export function throttlePolling(device: GPUDevice): void {
  const { queue } = device;
  const throttle = createThrottle();
  const durations = new DurationModel();
  let submitted: { labels: string[]; startTime: number } | undefined;
  let waitCount = 0;
  let pollingStart: Promise<unknown> = Promise.resolve();

  const submit = queue.submit.bind(queue);
  queue.submit = (commands) => {
    submit(commands);
    submitted ??= { labels: [], startTime: performance.now() };
    submitted.labels.push(...Array.from(commands, ({ label }) => label));
  };

  const waitForWork = async <T>(startPolling: () => Promise<T>): Promise<T> => {
    const { labels, startTime } = submitted ?? { labels: [], startTime: performance.now() };
    submitted = undefined;
    const { minMs, record } = durations.predict(labels);
    const delayMs = startTime + minMs - performance.now();
    // Overlapping waits share the polling of the first.
    if (waitCount++ === 0 && delayMs > 1) pollingStart = setTimeout(delayMs);
    try {
      await pollingStart;
      const { result, sleepCount } = await throttle(startPolling(), startTime);
      // Work that had finished before the first sleep took an unknown, shorter time.
      record(sleepCount > 0 ? performance.now() - startTime : minMs / 2);
      return result;
    } finally {
      waitCount--;
    }
  };

  const onSubmittedWorkDone = queue.onSubmittedWorkDone.bind(queue);
  queue.onSubmittedWorkDone = () => waitForWork(onSubmittedWorkDone);
  const createBuffer = device.createBuffer.bind(device);
  device.createBuffer = (descriptor) => {
    const buffer = createBuffer(descriptor);
    if (descriptor.usage & GPUBufferUsage.MAP_READ)
      buffer.mapAsync = (...args) => waitForWork(() => GPUBuffer.prototype.mapAsync.apply(buffer, args));
    return buffer;
  };
  const compile = device.createComputePipelineAsync.bind(device);
  device.createComputePipelineAsync = async (descriptor) =>
    (await throttle(compile(descriptor), performance.now())).result;
}

/** Returns a function that sleeps between Dawn's polls until `promise` settles. Its work began at `startTime`. */
function createThrottle(): <T>(promise: Promise<T>, startTime: number) => Promise<{ result: T; sleepCount: number }> {
  const waitBuffer = new Int32Array(new SharedArrayBuffer(4));
  let [pendingCount, sleepCount, latestStartTime, isScheduled] = [0, 0, 0, false];
  const sleepOnce = (): void => {
    isScheduled = pendingCount > 0;
    if (!isScheduled) return;
    // This duration minimizes the sum of latency and polling cost.
    const optimalMs = Math.sqrt(2 * POLL_MS * (performance.now() - latestStartTime));
    Atomics.wait(waitBuffer, 0, 0, Math.min(SLEEP_MS.max, Math.max(SLEEP_MS.min, optimalMs)));
    sleepCount++;
    setImmediate(sleepOnce);
  };
  return async (promise, startTime) => {
    const firstCount = sleepCount;
    pendingCount++;
    latestStartTime = startTime;
    if (!isScheduled) setImmediate(sleepOnce);
    isScheduled = true;
    try {
      return { result: await promise, sleepCount: sleepCount - firstCount };
    } finally {
      pendingCount--;
    }
  };
}
