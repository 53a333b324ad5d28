import * as fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { GpuError } from '../src/data/errors';
import { range, sum } from '../src/data/lists';
import { gatherRows } from '../src/gpu/gather';
import { Gpu } from '../src/gpu/gpu';
import { computePrefixSums } from '../src/gpu/prefix-sums';
import { sortKeys } from '../src/gpu/sort';
import { openNodeAdapter } from '../src/node/adapter';
import { createRandom } from './support/clouds';
import { gpu } from './support/gpu';
import { measureTransfers } from './support/waits';

describe('prefix sums', () => {
  it.each([1, 63, 64, 65, 4096, 4097, 100_000, 2 ** 20 + 1])('are exclusive, for %i values', async (count) => {
    const random = createRandom(count);
    const values = new Uint32Array(count).map(() => 9 * random());
    const sums = await gpu.run((scope) => {
      const buffer = scope.upload(values);
      computePrefixSums(scope, buffer, count);
      return scope.readWords(buffer, count);
    });
    expect(sums.findIndex((value, i) => value !== (i === 0 ? 0 : sums[i - 1] + values[i - 1]))).toBe(-1);
  });
});

it('sorts keys stably, and leaves out those without a bucket', () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.array(fc.nat(3), { minLength: 4, maxLength: 4 }), { maxLength: 300, size: 'max' }),
      async (keys) => {
        const expected = range(keys.length)
          .filter((i) => keys[i][0] > 0)
          .sort((a, b) => keys[a].join('') - keys[b].join(''));
        const [indices, starts] = await gpu.run((scope) => {
          const { sortedIndices, bucketStarts } = sortKeys(
            scope,
            scope.upload(Uint32Array.from(keys.flat())),
            keys.length,
            3,
          );
          return Promise.all([scope.readWords(sortedIndices, expected.length), scope.readWords(bucketStarts, 4)]);
        });
        expect([...indices]).toEqual(expected);
        expect([...starts]).toEqual(range(4).map((bucket) => expected.filter((i) => keys[i][0] <= bucket).length));
      },
    ),
  ));

describe('reading back', () => {
  const readPrefixSums = (scope, values) => {
    const buffer = scope.upload(Uint32Array.from(values));
    computePrefixSums(scope, buffer, values.length);
    return scope.readWords(buffer, values.length);
  };

  it('waits once for reads that are requested together', async () => {
    const { result, ...transfers } = await measureTransfers(() =>
      gpu.run((scope) =>
        Promise.all([
          readPrefixSums(scope, [1, 2, 3]),
          scope.readFloats(scope.upload(Float32Array.of(0.5)), 1),
          scope.readWords(scope.createBuffer(0), 0),
          Promise.resolve().then(() => readPrefixSums(scope, [4, 5])),
        ]),
      ),
    );
    expect(result.map((values) => [...values])).toEqual([[0, 1, 3], [0.5], [], [0, 4]]);
    expect(transfers).toEqual({ waitCount: 1, uploadedBytes: 24, readBytes: 24 });
  });

  it('waits again for each read that follows another', async () => {
    const { waitCount } = await measureTransfers(() =>
      gpu.run(async (scope) => readPrefixSums(scope, await readPrefixSums(scope, [1, 2, 3]))),
    );
    expect(waitCount).toBe(2);
  });

  it('rejects every read of a batch after a GPU error', async () => {
    const reads = await gpu.run((scope) =>
      Promise.allSettled([readPrefixSums(scope, [1]), scope.readWords(scope.createBuffer(4), 4096)]),
    );
    expect(reads.map(({ reason }) => reason)).toEqual([expect.any(GpuError), expect.any(GpuError)]);
  });
});

describe('a run', () => {
  const ROW_COUNT = 4_500_000;

  it('covers a dispatch of over 65,535 workgroups', async () => {
    const indices = new Uint32Array(ROW_COUNT).map((_, i) => i % 3);
    const rows = Uint32Array.of(1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0);
    const gathered = await gpu.run((scope) =>
      scope.readWords(gatherRows(scope, scope.upload(rows), 4, indices), 4 * ROW_COUNT),
    );
    expect(indices.findIndex((index, i) => gathered[4 * i] !== index + 1)).toBe(-1);
  });

  it('fails on a GPU error instead of reading zeros, and leaves the next run unaffected', async () => {
    let read = false;
    const failing = gpu.run(async (scope) => {
      await scope.readWords(scope.createBuffer(4), 4096);
      read = true;
    });
    const valid = gpu.run((scope) => scope.readWords(scope.upload(Uint32Array.of(7)), 1));
    await expect(failing).rejects.toThrow(GpuError);
    expect(read).toBe(false);
    expect([...(await valid)]).toEqual([7]);
  });

  it('frees its buffers when it throws', async () => {
    let leaked = null;
    const failing = gpu.run((scope) => {
      leaked = scope.upload(Uint32Array.of(1));
      throw new Error('expected failure');
    });
    await expect(failing).rejects.toThrow('expected failure');
    await expect(gpu.run((scope) => scope.readWords(leaked, 1))).rejects.toThrow(/destroyed/);
  });

  it('gets zeroed buffers, also where it reuses those of an earlier run', async () => {
    const words = 1_200_000;
    const used = await gpu.run((scope) => [0, 1].map(() => scope.upload(new Uint32Array(words).fill(7))));
    const [reused, zeroed, shorter] = await gpu.run(async (scope) => {
      const buffers = [scope.createBuffer(words), scope.upload(new Uint32Array(words - 5).fill(1))];
      return [buffers, await scope.readWords(buffers[0], words), await scope.readWords(buffers[1], words)];
    });
    expect(reused.filter((buffer) => used.includes(buffer))).toHaveLength(2);
    expect([sum(zeroed), sum(shorter)]).toEqual([0, words - 5]);
  });

  it('concatenates immutable arrays in any order, and uploads each once', async () => {
    const parts = [Float32Array.of(1, 2), Float32Array.of(3), Float32Array.of(4, 5, 6).subarray(1)];
    const concatenate = (order) =>
      gpu.run(async (scope) => [...(await scope.readFloats(scope.uploadImmutable(order.map((i) => parts[i])), 5))]);
    expect(await concatenate([0, 1, 2])).toEqual([1, 2, 3, 5, 6]);
    using writeBuffer = vi.spyOn(GPUQueue.prototype, 'writeBuffer');
    expect(await concatenate([2, 1, 0])).toEqual([5, 6, 3, 1, 2]);
    expect(writeBuffer).not.toHaveBeenCalled();
  });

  it('concatenates more immutable arrays than it keeps', async () => {
    const parts = range(5).map((i) => new Float32Array(2 ** 21).fill(i + 1));
    const readFirsts = () =>
      gpu.run(async (scope) => [
        ...(await scope.readFloats(
          gatherRows(
            scope,
            scope.uploadImmutable(parts),
            1,
            Uint32Array.from(range(5), (i) => i * 2 ** 21),
          ),
          5,
        )),
      ]);
    expect([await readFirsts(), await readFirsts()]).toEqual(Array(2).fill([1, 2, 3, 4, 5]));
  });

  it('pools at most 128 MiB for later runs', async () => {
    const allocateBuffers = () => gpu.run((scope) => range(20).map(() => scope.createBuffer(2 ** 22)));
    const [first, second] = [await allocateBuffers(), await allocateBuffers()];
    expect(second.filter((buffer) => first.includes(buffer))).toHaveLength(8);
  });

  it('stops when it is cancelled', async () => {
    const controller = new AbortController();
    const cancelled = gpu.run((scope) => {
      const buffer = scope.createBuffer(1000);
      computePrefixSums(scope, buffer, 1000);
      controller.abort();
      return scope.readWords(buffer, 1);
    }, controller.signal);
    await expect(cancelled).rejects.toMatchObject({ name: 'AbortError' });
  });

  it('fails on a lost device', async () => {
    const { device } = await openNodeAdapter();
    const run = new Gpu(device).run((scope) => {
      const buffer = scope.upload(Uint32Array.of(1));
      device.destroy();
      return scope.readWords(buffer, 1);
    });
    await expect(run).rejects.toThrow(GpuError);
  });
});
