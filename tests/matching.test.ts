import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { range } from '../src/data/lists';
import { DISTANCE_NAMES } from '../src/matching/distances';
import { forEachRow } from '../src/matching/matrices';
import { rankGroups, uploadGroups } from '../src/matching/ranking';
import { getPyramid } from '../src/methods/set-distances/variants';
import { resolveSettings } from '../src/methods/settings';
import { referenceDistances } from './reference/distances';
import { createRandom } from './support/clouds';
import { gpu } from './support/gpu';

const PYRAMID = getPyramid('pfhrgb', resolveSettings());

async function computeMatrices(queries, gallery, length, distances, pyramid = PYRAMID) {
  const [a, b] = [queries, gallery].map((sets) => sets.map((set) => Float32Array.from(set.flat())));
  const matrices = distances.map(() => []);
  await forEachRow(gpu, { queries: a, gallery: b, length, distances, pyramid }, (query, rows) => {
    for (const [d, row] of rows.entries()) matrices[d][query] = [...row];
  });
  return matrices;
}

async function expectAgreement(queries, gallery, length, distances, pyramid = PYRAMID, floor = 1e-6) {
  const matrices = await computeMatrices(queries, gallery, length, distances, pyramid);
  for (const [d, name] of distances.entries()) {
    const errors = queries.flatMap((a, q) =>
      gallery.map((b, g) => {
        const expected = referenceDistances[name](a, b, pyramid);
        return Math.abs(matrices[d][q][g] - expected) / (1e-5 * Math.abs(expected) + floor);
      }),
    );
    expect(
      errors.reduce((a, b) => Math.max(a, b)),
      name,
    ).toBeLessThan(1);
  }
}

/** Rows in clusters of several widths, so that a pyramid matches them at many levels. Every third bin is zero throughout. */
function createSets(random, sizes, length, ceiling) {
  const value = (bin, cluster, spread) => ((37 * bin + 29 * cluster) % 80) / 100 + spread * random();
  const row = () => {
    const [cluster, spread] = [Math.floor(2 * random()), [0, 0.002, 0.02, 0.2][Math.floor(4 * random())]];
    return range(length).map((bin) =>
      bin % 3 === 1 ? 0 : Math.fround(Math.round(100 * ceiling * value(bin, cluster, spread)) / 100),
    );
  };
  return sizes.map((size) => range(size).map(row));
}

const sizes = fc.array(fc.integer({ min: 1, max: 12 }), { minLength: 1, maxLength: 10 });

describe('set distances', () => {
  it('all agree with float64, with sets of one, unequal sizes and all-zero bins', async () => {
    await fc.assert(
      fc.asyncProperty(
        fc.nat(),
        sizes,
        sizes,
        fc.constantFrom(1, 3, 8, 13, 250),
        async (seed, aSizes, bSizes, length) => {
          const random = createRandom(seed);
          const [queries, gallery] = [
            createSets(random, [1, ...aSizes], length, 1),
            createSets(random, [...bSizes, 1], length, 1),
          ];
          await expectAgreement(queries, [...gallery, queries[1], [Array(length).fill(0)]], length, DISTANCE_NAMES);
        },
      ),
    );
  });

  it('D2 agrees for both descriptors under any parameters', async () => {
    const settings = fc.record({
      pyramidOrder: fc.constantFrom(2, 3),
      pyramidSide: fc.constantFrom(null, 0.3, 1, 40, 1e6),
      pyramidFactor: fc.constantFrom(2, 4, 8),
      pyramidNormalise: fc.boolean(),
    });
    await fc.assert(
      fc.asyncProperty(
        fc.nat(),
        sizes,
        fc.constantFrom('pfhrgb', 'shotcolor'),
        settings,
        async (seed, setSizes, descriptor, overrides) => {
          const pyramid = getPyramid(descriptor, resolveSettings(overrides));
          const sets = createSets(createRandom(seed), [1, ...setSizes], 5, pyramid.ceiling);
          await expectAgreement(sets, sets, 5, ['d2'], pyramid, pyramid.normalise ? 5e-7 : 0);
        },
      ),
      { numRuns: 40 },
    );
  });

  it('span several blocks of queries and of gallery', async () => {
    const random = createRandom(1);
    const [many, few] = [
      createSets(
        random,
        range(2200).map((i) => 1 + (i % 3)),
        3,
        1,
      ),
      createSets(random, [2, 5], 3, 1),
    ];
    await expectAgreement(few, many, 3, DISTANCE_NAMES);
    await expectAgreement(many, few, 3, DISTANCE_NAMES);
  });

  it('span several buffers of statistics, for a single query', async () => {
    const [count, length] = [6300, 1344];
    const gallery = range(count).map((set) => new Float32Array(length).fill(set));
    let distances = null;
    await forEachRow(gpu, { queries: [gallery[1]], gallery, length, distances: ['d4'] }, (_, [row]) => {
      distances = [...row];
    });
    expect(distances).toEqual(range(count).map((set) => length * Math.abs(set - 1)));
  });

  it('put an empty set infinitely far away', async () => {
    const [matrix] = await computeMatrices([[], [[1, 2]]], [[[1, 5]], [], [[0, 2]]], 2, ['d4']);
    expect(matrix).toEqual([
      [Infinity, Infinity, Infinity],
      [3, Infinity, 1],
    ]);
  });
});

it('ranks the best column of each group, with ties going to the lower one', async () => {
  const cells = fc.array(fc.record({ distance: fc.integer({ min: -3, max: 6 }), group: fc.nat(50) }), {
    minLength: 1,
    size: 'large',
  });
  await fc.assert(
    fc.asyncProperty(cells, fc.integer({ min: 1, max: 60 }), async (columns, limit) => {
      const rows = [columns.map(({ distance }) => distance), columns.map(({ distance }) => 6 - distance)];
      const groups = [...Map.groupBy(columns.keys(), (column) => columns[column].group).values()];
      const ranked = await gpu.run((scope) =>
        rankGroups(scope, scope.upload(Float32Array.from(rows.flat())), 2, uploadGroups(scope, groups), limit),
      );
      const expected = rows.map((row) => {
        const sorted = [...row.keys()].sort((a, b) => row[a] - row[b]);
        const firsts = [...Map.groupBy(sorted, (column) => columns[column].group).values()].map(([column]) => column);
        return firsts.slice(0, limit).map((column) => ({ column, distance: row[column] }));
      });
      expect(ranked).toEqual(expected);
    }),
  );
});
