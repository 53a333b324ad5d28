import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { range } from '../src/data/lists';
import { computeWordHistograms, createBag, learnVocabulary } from '../src/matching/bag-of-words';
import { refineCentres, seedCentres } from '../src/matching/kmeans';
import { findNearestCentre, runLloyd } from './reference/places';
import { createRandom, splitRows } from './support/clouds';
import { gpu } from './support/gpu';

const createRandomRows = (seed, count, length) => {
  const random = createRandom(seed);
  return range(count).map(() => range(length).map(() => Math.fround(random())));
};

function uploadPoints(scope, rows, blockSize) {
  const blocks = range(Math.ceil(rows.length / blockSize)).map((b) => rows.slice(b * blockSize, (b + 1) * blockSize));
  return {
    blocks: blocks.map((block) => ({ buffer: scope.upload(Float32Array.from(block.flat())), count: block.length })),
    width: rows[0].length,
  };
}

describe('k-means', () => {
  it('starts from distinct rows, whatever the blocks, and moves them as Lloyd’s plain iteration does', async () => {
    await fc.assert(
      fc.asyncProperty(
        fc.nat(1000),
        fc.integer({ min: 20, max: 700 }),
        fc.integer({ min: 1, max: 20 }),
        async (seed, count, words) => {
          const rows = createRandomRows(seed, count, 8);
          const [start, inOneBlock, end] = await gpu.run(async (scope) => {
            const readRows = async ({ buffer }) => splitRows(await scope.readFloats(buffer, 8 * words), 8);
            const points = uploadPoints(scope, rows, 300);
            const centres = seedCentres(scope, points, words, seed);
            const initial = [
              await readRows(centres),
              await readRows(seedCentres(scope, uploadPoints(scope, rows, count), words, seed)),
            ];
            await refineCentres(scope, points, centres, 5);
            return [...initial, await readRows(centres)];
          });
          expect(inOneBlock).toEqual(start);
          expect(new Set(start.map(String)).size).toBe(words);
          expect(rows).toEqual(expect.arrayContaining(start));
          expect(end.flat()).toEqual(
            runLloyd(rows, start, 5)
              .flat()
              .map((value) => expect.closeTo(value, 5)),
          );
        },
      ),
    );
  });

  it('samples each centre with a probability proportional to its squared distance', async () => {
    const rows = [0, 1, 3].map((x) => [x, 0, 0, 0]);
    const samples = await gpu.run(async (scope) => {
      const points = uploadPoints(scope, rows, 3);
      const pairs = [];
      for (const seed of range(600)) pairs.push(await scope.readFloats(seedCentres(scope, points, 2, seed).buffer, 8));
      return pairs;
    });
    const getFraction = (first, second) =>
      samples.filter((pair) => pair[0] === first && pair[4] === second).length / samples.length;
    const expected = [
      [0, 1, 1 / 10],
      [0, 3, 9 / 10],
      [1, 0, 1 / 5],
      [1, 3, 4 / 5],
      [3, 0, 9 / 13],
      [3, 1, 4 / 13],
    ];
    for (const [first, second, probability] of expected)
      expect(Math.abs(getFraction(first, second) - probability / 3)).toBeLessThan(0.05);
  });

  it('clusters over two million descriptors', async () => {
    const random = createRandom(1);
    const values = new Float32Array(4 * 2_200_000).map(
      (_, i) => (i % 4 === 0 ? 10 * (Math.floor(i / 4) % 3) : 0) + random(),
    );
    const bags = [createBag(values, 4)];
    const vocabulary = await learnVocabulary(gpu, bags, { length: 4, words: 3, sampleSize: 1e8, seed: 0 });
    const centres = splitRows(vocabulary.centres, 4).toSorted((a, b) => a[0] - b[0]);
    expect(centres.flat()).toEqual(
      [0.5, 10.5, 20.5].flatMap((x) => [x, 0.5, 0.5, 0.5]).map((value) => expect.closeTo(value, 2)),
    );
  });
});

it('counts each bag’s nearest words, and leaves an empty bag at zero', async () => {
  const sets = [createRandomRows(1, 90, 6), [], createRandomRows(2, 7, 6)];
  const bags = sets.map((rows) => createBag(Float32Array.from(rows.flat()), 6));
  const vocabulary = await learnVocabulary(gpu, bags, { length: 6, words: 5, sampleSize: 50, seed: 3 });
  const centres = splitRows(vocabulary.centres, 8).map((centre) => centre.slice(0, 6));
  const expected = sets.map((rows) =>
    range(5).map((word) => rows.filter((row) => findNearestCentre(row, centres) === word).length / (rows.length || 1)),
  );
  expect((await computeWordHistograms(gpu, bags, vocabulary)).flatMap((histogram) => [...histogram])).toEqual(
    expected.flat().map((fraction) => expect.closeTo(fraction, 6)),
  );
});
