import { sum } from '../data/lists';
import type { Scope } from '../gpu/scope';
import { BlockPair } from './block-pair';
import { computePyramidMatch, type Pyramid } from './pyramid';
import { computeRowDistances, type MatrixRegion, type Metric } from './rows';
import type { SetBlock } from './sets';

/** In the order of a block's statistics. */
export const STATISTICS = ['mean', 'deviation', 'minimum', 'maximum'] as const;

export type Statistic = (typeof STATISTICS)[number];

interface Comparison {
  statistics: Statistic[];
  metric: Metric;
}

export interface Distance {
  title: string;
  /** For a distance between set statistics: which neighbouring ones it compares, and how. */
  compares?: Comparison;
  /** Distances with the same pass share work when they are computed together. */
  pass?: string;
  /** For any other: fills a zeroed target with a row for each query set and a column for each gallery set. */
  compute?(pair: BlockPair, target: MatrixRegion, pyramid?: Pyramid): void;
}

const TABLE = {
  d1: {
    title: 'Hausdorff',
    pass: 'descriptor pairs',
    compute(pair, target) {
      pair.foldDistances('gallery', 'minimum', 'maximum', target);
      pair.foldDistances('queries', 'minimum', 'maximum', target);
    },
  },
  d2: { title: 'Pyramid match', compute: computePyramidMatch },
  d3: createStatisticsDistance('Extremes, L1', 'l1', 'minimum', 'maximum'),
  d4: createStatisticsDistance('Means, L1', 'l1', 'mean'),
  d5: createStatisticsDistance('Means, L2', 'l2', 'mean'),
  d6: createStatisticsDistance('Means and spreads, L1', 'l1', 'mean', 'deviation'),
  d7: createStatisticsDistance('Means and spreads, χ²', 'chiSquared', 'mean', 'deviation'),
  d8: {
    title: 'Average linkage',
    pass: 'descriptor pairs',
    compute: (pair, target) => pair.foldDistances('queries', 'mean', 'mean', target),
  },
} satisfies Record<string, Distance>;

export type DistanceName = keyof typeof TABLE;

export const DISTANCES: Record<DistanceName, Distance> = TABLE;
export const DISTANCE_NAMES = Object.keys(TABLE) as DistanceName[];

/** One matrix for each distance, with a row for each query set and a column for each set of the gallery's blocks. */
export async function computeSetDistances(
  scope: Scope,
  queries: SetBlock,
  gallery: SetBlock[],
  names: DistanceName[],
  pyramid?: Pyramid,
): Promise<GPUBuffer[]> {
  const stride = countSets(gallery);
  const matrices = names.map(() => scope.createBuffer(queries.sizes.length * stride));
  for (const [i, name] of names.entries()) {
    const { compares } = DISTANCES[name];
    if (compares) compareStatistics(scope, queries, gallery, compares, { buffer: matrices[i], start: 0, stride });
  }
  let start = 0;
  for (const block of names.some((name) => DISTANCES[name].compute) ? gallery : []) {
    await scope.runNested((inner) => {
      const pair = new BlockPair(inner, queries, block);
      for (const [i, name] of names.entries())
        DISTANCES[name].compute?.(pair, { buffer: matrices[i], start, stride }, pyramid);
    });
    start += block.sizes.length;
  }
  return matrices;
}

function createStatisticsDistance(title: string, metric: Metric, ...statistics: Statistic[]): Distance {
  return { title, compares: { statistics, metric } };
}

function compareStatistics(
  scope: Scope,
  queries: SetBlock,
  gallery: SetBlock[],
  { statistics, metric }: Comparison,
  target: MatrixRegion,
): void {
  const { width } = queries;
  const first = width * STATISTICS.indexOf(statistics[0]);
  const layout = { width: STATISTICS.length * width, first, end: first + width * statistics.length };
  const a = { buffer: queries.statistics, count: queries.sizes.length };
  let start = 0;
  for (const [buffer, blocks] of Map.groupBy(gallery, (block) => block.statistics)) {
    computeRowDistances(scope, metric, a, { buffer, count: countSets(blocks) }, layout, { ...target, start });
    start += countSets(blocks);
  }
}

function countSets(blocks: SetBlock[]): number {
  return sum(blocks.map((block) => block.sizes.length));
}
