import { describe, expect, it } from 'vitest';
import { gatherRows } from '../src/gpu/gather';
import { computePrefixSums } from '../src/gpu/prefix-sums';
import { profileKernels } from '../src/gpu/profile';
import { gpu } from './support/gpu';

const COUNT = 1_000_000;

const sumOnes = () =>
  gpu.run(async (scope) => {
    const values = scope.upload(new Uint32Array(COUNT).fill(1));
    computePrefixSums(scope, values, COUNT);
    return (await scope.readWords(gatherRows(scope, values, 1, Uint32Array.of(COUNT - 1)), 1))[0];
  });

describe('a profile', () => {
  it('lists the kernels of its own work, slowest first, and changes no result', async () => {
    await expect(
      profileKernels(gpu, () => sumOnes().then(() => Promise.reject(new Error('expected failure')))),
    ).rejects.toThrow();
    await sumOnes();
    const { result, kernels } = await profileKernels(gpu, sumOnes);
    expect(result).toBe(COUNT - 1);
    expect(Object.fromEntries(kernels.map(({ kernel, dispatches }) => [kernel, dispatches]))).toEqual({
      'gpu/sum_blocks': 1,
      'gpu/scan_blocks': 1,
      'gpu/gather': 1,
    });
    const times = kernels.map(({ milliseconds }) => milliseconds);
    expect(times).toEqual([...times].sort((a, b) => b - a));
    expect(times[0]).toBeGreaterThan(0);
  });
});
