// Against the outputs of PCL 1.13 on eight real Kinect clouds.
import { describe, expect, it } from 'vitest';
import { range, sum } from '../src/data/lists';
import { DESCRIPTOR_NAMES, DESCRIPTORS } from '../src/features/descriptors';
import { parsePcd } from '../src/formats/clouds/pcd';
import { parseNpy } from '../src/formats/npy';
import { forEachRow } from '../src/matching/matrices';
import { extractFeatures } from '../src/methods/set-distances/features';
import { getPyramid } from '../src/methods/set-distances/variants';
import { DEFAULT_SETTINGS } from '../src/methods/settings';
import { dot } from './reference/geometry';
import { computeMedian, computeRelativeL1, splitRows, splitTriples } from './support/clouds';
import { gpu } from './support/gpu';
import { hasData, readData, readJson } from './support/shared';

const golden = hasData ? readJson('golden/pcl/distances.json') : { clouds: [] };
const cases = golden.clouds.map((name, i) => ({
  cloud: parsePcd(readData(golden.files[i])).cloud,
  read: (file) => parseNpy(readData(`golden/pcl/${name}/${file}.npy`)).values,
}));

/** PFHRGB is the exact counts, scaled so that each half sums to 100. */
function readDescriptors(read, descriptor) {
  if (descriptor === 'shotcolor') return splitRows(read('shotcolor'), 1344);
  return splitRows(read('pfhrgb-counts'), 250).map((counts) => counts.map((count) => (200 * count) / sum(counts)));
}
const isDefined = (row) => !row.some(Number.isNaN);
const computeFraction = (flags) => flags.filter(Boolean).length / flags.length;

describe.runIf(hasData)('PCL', () => {
  it('has 99% of its normals within 1° of ours, and 90% of its unrefined keypoints among ours', async ({
    annotate,
  }) => {
    const [close, found] = [[], []];
    for (const { cloud, read } of cases) {
      const settings = { ...DEFAULT_SETTINGS, refineKeypoints: false };
      const actual = await extractFeatures(gpu, cloud, { descriptor: 'shotcolor', settings });
      const normals = splitTriples(actual.normals);
      const agree = (expected, i) =>
        isDefined(expected) ? dot(expected, normals[i]) > Math.cos(Math.PI / 180) : !isDefined(normals[i]);
      close.push(...splitTriples(read('normals')).map(agree));
      const responses = read('harris-response');
      found.push(
        ...[...read('unrefined-indices')].filter((i) => responses[i] > 1e-6).map((i) => actual.keypoints.includes(i)),
      );
    }
    await annotate(
      `normals ${computeFraction(close)} of ${close.length}, keypoints ${computeFraction(found)} of ${found.length}`,
    );
    expect(computeFraction(close)).toBeGreaterThan(0.99);
    expect(computeFraction(found)).toBeGreaterThan(0.9);
  });

  it.for([
    ['pfhrgb', 0.001],
    ['shotcolor', 0.03],
  ])('gives our %s a median error under %f', async ([descriptor, limit], { annotate }) => {
    const errors = [];
    for (const { cloud, read } of cases) {
      const given = { normals: Float32Array.from(read('normals')), keypoints: [...read('keypoint-indices')] };
      const { descriptors } = await extractFeatures(gpu, cloud, { descriptor, settings: DEFAULT_SETTINGS, ...given });
      const actual = splitRows(descriptors, DESCRIPTORS[descriptor].length);
      for (const [k, row] of readDescriptors(read, descriptor).entries()) {
        if (isDefined(row)) errors.push(isDefined(actual[k]) ? computeRelativeL1(actual[k], row) : 1);
      }
    }
    await annotate(`median ${computeMedian(errors)} of ${errors.length}`);
    expect(computeMedian(errors)).toBeLessThan(limit);
  });

  it.for(DESCRIPTOR_NAMES)('has set distances between its %s within 1e-4 of ours', async (descriptor, { annotate }) => {
    const sets = cases.map(({ read }) => Float32Array.from(readDescriptors(read, descriptor).filter(isDefined).flat()));
    const distances = Object.keys(golden[descriptor]).map((name) => name.toLowerCase());
    const job = { queries: sets, gallery: sets, length: DESCRIPTORS[descriptor].length, distances };
    const errors = [];
    await forEachRow(gpu, { ...job, pyramid: getPyramid(descriptor, DEFAULT_SETTINGS) }, (query, rows) => {
      for (const [d, matrix] of Object.values(golden[descriptor]).entries()) {
        errors.push(...range(8).map((g) => Math.abs(rows[d][g] - matrix[query][g]) / (matrix[query][g] || 1e-9)));
      }
    });
    await annotate(`largest ${Math.max(...errors)}`);
    expect(errors).toHaveLength(7 * 64);
    expect(Math.max(...errors)).toBeLessThan(1e-4);
  });
});
