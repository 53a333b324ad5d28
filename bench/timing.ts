import { timeRuns } from '../src/engine/benchmark/benchmark';

export { measureSeconds } from '../src/engine/benchmark/benchmark';

/** A row of the table. Times are in seconds. */
export interface Timing {
  job: string;
  /** The engine or the library in the benchmark's process, the command line as a whole process, or the page. */
  through: string;
  first?: number;
  warm?: number;
  /** The peak resident memory, and the peak total size of GPU buffers. */
  peakBytes?: number;
  bufferBytes?: number;
  peer?: string;
  /** Null if the peer is not installed. */
  peerSeconds?: number | null;
  /** Whether the peer did only a part of the job, so that the speed-up is a lower bound. */
  peerDidPart?: boolean;
  required?: { speedup: number } | { seconds: number };
  note?: string;
}

const SAMPLING_MS = 10;

const buffers = { bytes: 0, peak: 0 };

/** Makes `timeRepeatedly` report the peak total size of this device's buffers. */
export function trackBufferMemory(device: GPUDevice): void {
  const create = device.createBuffer.bind(device);
  device.createBuffer = (descriptor) => {
    const buffer = create(descriptor);
    const destroy = buffer.destroy.bind(buffer);
    buffers.bytes += descriptor.size;
    buffers.peak = Math.max(buffers.peak, buffers.bytes);
    buffer.destroy = () => {
      buffers.bytes -= descriptor.size;
      return destroy();
    };
    return buffer;
  };
}

export async function timeRepeatedly(
  work: () => unknown,
): Promise<Required<Pick<Timing, 'first' | 'warm' | 'peakBytes' | 'bufferBytes'>>> {
  let peakBytes = 0;
  const sampleMemory = (): void => {
    peakBytes = Math.max(peakBytes, process.memoryUsage.rss());
  };
  const sampler = setInterval(sampleMemory, SAMPLING_MS);
  buffers.peak = buffers.bytes;
  const times = await timeRuns(work).finally(() => clearInterval(sampler));
  sampleMemory();
  return { ...times, peakBytes, bufferBytes: buffers.peak };
}
