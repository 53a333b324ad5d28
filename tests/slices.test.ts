import { describe, expect, it, vi } from 'vitest';
import { sum } from '../src/data/lists';
import { Queue } from '../src/gpu/queue';
import './support/gpu';

const KERNEL = { name: 'test', code: '', workgroupSize: 1, parameters: [] };
const GROUP_COST = 1e6;

/** A queue on a simulated device and clock. The device reports finished work every `reportPeriodMs`. */
function createQueue({ groupMs, reportPeriodMs }) {
  const state = { now: 0, sliceDurations: [] };
  let [recordedMs, finishTime] = [0, 0];
  const ignore = () => undefined;
  const pass = {
    setPipeline: ignore,
    setBindGroup: ignore,
    end: ignore,
    dispatchWorkgroups: (groupCount) => (recordedMs += groupCount * groupMs),
  };
  const device = {
    lost: new Promise(ignore),
    createShaderModule: ignore,
    createBindGroup: ignore,
    createBuffer: (descriptor) => descriptor,
    createComputePipelineAsync: async () => ({ getBindGroupLayout: ignore }),
    createCommandEncoder: () => ({ beginComputePass: () => pass, finish: ignore }),
    queue: {
      writeBuffer: ignore,
      submit() {
        finishTime = Math.max(finishTime, state.now) + recordedMs;
        expect(state.sliceDurations.push(recordedMs), 'slice count').toBeLessThan(1000);
        recordedMs = 0;
      },
      async onSubmittedWorkDone() {
        // A timer fires a little late, never early.
        state.now += 1.01 * reportPeriodMs * (1 + Math.floor(Math.max(0, finishTime - state.now) / reportPeriodMs));
      },
    },
  };
  const queue = new Queue(device);
  const flush = async () => {
    using _clock = vi.spyOn(performance, 'now').mockImplementation(() => state.now);
    await queue.flush();
    return state;
  };
  return { queue, flush };
}

describe.each([
  { reportPeriodMs: 0.1, maxSliceMs: 110 },
  { reportPeriodMs: 100, maxSliceMs: 330 },
])('with work reported every $reportPeriodMs ms', ({ reportPeriodMs, maxSliceMs }) => {
  it.each([0.001, 0.05, 1])('slices stay short and keep the device busy, at %f ms a workgroup', async (groupMs) => {
    const { queue, flush } = createQueue({ groupMs, reportPeriodMs });
    queue.record(KERNEL, {}, { groups: 20_000 / groupMs, cost: GROUP_COST });
    const { now, sliceDurations } = await flush();
    expect(sum(sliceDurations)).toBeCloseTo(20_000);
    expect(Math.max(...sliceDurations.slice(10))).toBeLessThan(maxSliceMs);
    expect(now).toBeLessThan(1.4 * 20_000);
  });

  it('many tiny dispatches do not enlarge the slices of a long one', async () => {
    const { queue, flush } = createQueue({ groupMs: 0.01, reportPeriodMs });
    for (let i = 0; i < 40_000; i++) queue.record(KERNEL, {}, { groups: 1 });
    queue.record(KERNEL, {}, { groups: 1_000_000, cost: GROUP_COST });
    expect(Math.max(...(await flush()).sliceDurations)).toBeLessThan(maxSliceMs);
  });
});
