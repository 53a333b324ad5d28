import { describe, expect, it } from 'vitest';
import { formatTimings } from '../bench/speed/table';
import { BENCHMARK_JOBS, SCALES, simulateBenchmarkData } from '../src/engine/benchmark/benchmark';
import { gpu } from './support/gpu';

describe('the simulated benchmark', async () => {
  const data = await simulateBenchmarkData(gpu);
  const runOnce = async (name) => {
    const { title, run, release } = await BENCHMARK_JOBS[name](gpu, data, SCALES.software / 4, {});
    return { title, result: await run().finally(release) };
  };

  it('describes its clouds again in every run', async () => {
    expect((await runOnce('batch')).title).toBe('4 clouds to PFHRGB');
    expect((await runOnce('study')).result.rows).toHaveLength(16);
    expect(data.objects.flatMap(({ descriptions }) => Object.keys(descriptions))).toEqual([]);
  });

  it('times jobs that find something', async () => {
    expect((await runOnce('scene')).result.detections).toHaveLength(5);
    expect((await runOnce('place')).result[0].matches[0].view.object).toBe(data.rooms[0].object);
    expect((await runOnce('ranking')).result[0].matches).toHaveLength(5);
  });
});

it('reports in its table which targets are met, missed or not known', () => {
  const row = { job: 'j', through: 'engine', first: 9, warm: 2, peer: 'P', required: { speedup: 5 } };
  const table = formatTimings([
    { ...row, peerSeconds: 10 },
    { ...row, peerSeconds: 9.8 },
    { ...row, peerSeconds: 9, peerDidPart: true },
    { ...row, peerSeconds: null },
    { ...row, warm: 0.034, required: { seconds: 0.033 } },
  ]);
  expect(table.split('\n').map((line) => line.split(/ *\| */).slice(-4, -1))).toEqual([
    ['Its time', 'Speed-up', 'Required'],
    Array(3).fill(expect.stringMatching(/^-+$/)),
    ['10 s', '5.0×', '5×: met'],
    ['9.8 s', '4.9×', '5×: missed'],
    ['9 s', 'over 4.5×', '5×: see --full'],
    ['absent', '', '5×'],
    ['', '', '33 ms: missed'],
  ]);
});
