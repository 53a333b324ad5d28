import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createCloud } from '../src/data/cloud';
import { range } from '../src/data/lists';
import { DESCRIPTOR_NAMES, DESCRIPTORS } from '../src/features/descriptors';
import { ensureDescribed } from '../src/methods/set-distances/describe';
import { extractFeatures } from '../src/methods/set-distances/features';
import { DEFAULT_SETTINGS } from '../src/methods/settings';
import { computePfhrgb, computeShotcolor } from './reference/descriptors';
import { computeRelativeL1, createCapture, createWavyCloud, splitRows, splitTriples } from './support/clouds';
import { ADAPTERS, gpu, mockAdapterInfo } from './support/gpu';

async function computeWithReference(cloud, descriptor, radius, overrides) {
  const settings = { ...DEFAULT_SETTINGS, descriptorRadius: radius };
  const features = await extractFeatures(gpu, cloud, { descriptor, settings, ...overrides });
  const normals = splitTriples(features.normals).map((normal) => (Number.isNaN(normal[0]) ? null : normal));
  const plain = { points: splitTriples(cloud.positions), colors: splitTriples(cloud.colors), normals };
  return splitRows(features.descriptors, DESCRIPTORS[descriptor].length).map((actual, k) => ({
    actual,
    expected: { pfhrgb: computePfhrgb, shotcolor: computeShotcolor }[descriptor](plain, features.keypoints[k], radius),
  }));
}

function expectAgreement(pairs, tolerance) {
  for (const { actual, expected } of pairs) {
    if (expected) expect(computeRelativeL1(actual, expected)).toBeLessThan(tolerance);
    else expect(actual.every(Number.isNaN)).toBe(true);
  }
}

const createSensorNormals = (count) => Float32Array.from(range(count).flatMap(() => [0, 0, -1]));

describe.each(DESCRIPTOR_NAMES)('%s', (descriptor) => {
  it('agrees with the plain reference at any keypoints, outliers and duplicates included', async () => {
    const keypoints = fc.array(fc.nat(249), { minLength: 1, maxLength: 9 });
    await fc.assert(
      fc.asyncProperty(fc.nat(), keypoints, fc.constantFrom(0.008, 0.015, 0.025), async (seed, chosen, radius) => {
        const pairs = await computeWithReference(createWavyCloud(seed, 250, 0.04), descriptor, radius, {
          keypoints: [...chosen, 5, chosen[0]],
        });
        expect(pairs).toHaveLength(chosen.length + 2);
        expectAgreement(pairs, 1e-3);
      }),
      { numRuns: 10 },
    );
  });

  it('is unchanged by a rigid motion of the cloud and its sensor, 100 m away', async () => {
    const cloud = createWavyCloud(3);
    const transformPoint = ([x, y, z]) => [0.6 * x - 0.8 * z + 100, y - 3, 0.8 * x + 0.6 * z];
    const moved = createCloud(
      splitTriples(cloud.positions).flatMap(transformPoint),
      cloud.colors,
      transformPoint(cloud.viewpoint),
    );
    const options = { descriptor, settings: DEFAULT_SETTINGS };
    const [before, after] = [await extractFeatures(gpu, cloud, options), await extractFeatures(gpu, moved, options)];
    expect(before.keypoints.length).toBeGreaterThan(3);
    expect(after.keypoints).toEqual(before.keypoints);
    expect(computeRelativeL1([...after.descriptors], [...before.descriptors])).toBeLessThan(2e-3);
  });

  it('gives a cloud the same bits alone and in any batch', async () => {
    const clouds = [createWavyCloud(1, 900), createWavyCloud(2, 33), createCloud([0, 0, 1]), createWavyCloud(4, 500)];
    const describeAll = async (sources) => {
      const captures = sources.map((source) => createCapture(source));
      await ensureDescribed(gpu, captures, [descriptor], { settings: DEFAULT_SETTINGS, useColor: true });
      return captures.map(({ descriptions }) => Object.values(descriptions)[0]);
    };
    const together = await describeAll(clouds);
    expect(together.map(({ keypoints }) => keypoints.length > 0)).toEqual([true, expect.anything(), false, true]);
    expect((await describeAll(clouds.toReversed())).toReversed()).toEqual(together);
    expect(await describeAll([clouds[3]])).toEqual([together[3]]);
  });
});

describe('PFHRGB', () => {
  it('bins every pair of colour bytes as the ratio does', async () => {
    const colors = Uint8Array.from(range(256).flatMap((byte) => [byte, (byte * 77) % 256, 255 - byte]));
    const cloud = createCloud(
      range(256).flatMap((i) => [i * 1e-4, 0, 0.5]),
      colors,
    );
    const [{ actual, expected }] = await computeWithReference(cloud, 'pfhrgb', 0.05, {
      keypoints: [0],
      normals: createSensorNormals(256),
    });
    const convertToCounts = (row) => row.slice(125).map((value) => Math.round((value * 256 * 255) / 100));
    expect(convertToCounts(actual)).toEqual(convertToCounts(expected));
  });

  it('puts duplicates, and offsets along the normal, in bin 62', async () => {
    const cloud = createCloud([0, 0, 0.5, 0, 0, 0.5, 0, 0, 0.515625], new Uint8Array(9));
    const [{ actual }] = await computeWithReference(cloud, 'pfhrgb', 0.05, {
      keypoints: [0],
      normals: createSensorNormals(3),
    });
    expect([actual[62], actual[249]]).toEqual([expect.closeTo(100, 4), expect.closeTo(100, 4)]);
  });

  it.each(Object.keys(ADAPTERS))('agrees with the plain reference under the constants for %s', async (adapter) => {
    mockAdapterInfo(adapter);
    expectAgreement(
      await computeWithReference(createWavyCloud(4, 400, 0.05), 'pfhrgb', 0.025, { keypoints: [3, 90, 91, 250, 399] }),
      1e-3,
    );
  });

  it('counts every pair of a neighbourhood that takes several tasks a chunk', async () => {
    const count = 8400;
    const cloud = createCloud(range(count).flatMap((i) => [(i % 100) * 2e-4, Math.floor(i / 100) * 2e-4, 0.5]));
    const options = {
      descriptor: 'pfhrgb',
      settings: DEFAULT_SETTINGS,
      keypoints: [0],
      normals: createSensorNormals(count),
    };
    const { descriptors } = await extractFeatures(gpu, cloud, options);
    expect([descriptors[62], descriptors[249]]).toEqual([expect.closeTo(100, 4), expect.closeTo(100, 4)]);
  });
});
