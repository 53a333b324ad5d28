import { computeOffsets, range } from '../data/lists';
import type { Gpu } from '../gpu/gpu';
import type { Scope } from '../gpu/scope';
import { findNearestWords, getBlockRowCount, refineCentres, seedCentres } from './kmeans';
import type { Rows } from './rows';
import { getPaddedWidth } from './sets';

const MAX_ITERATIONS = 100;

/** One frame's descriptors. They are given row by row, so that fused ones need never be stored. */
export interface Bag {
  count: number;
  write(row: number, target: Float32Array, offset: number): void;
}

export interface Vocabulary {
  /** Padded rows. */
  centres: Float32Array;
  width: number;
}

export interface TrainingOptions {
  length: number;
  words: number;
  /** The maximum number of descriptors that are clustered. */
  sampleSize: number;
  seed: number;
  /** For thousands of words: runs this many iterations from evenly spaced rows, instead of k-means++ to convergence. */
  roughIterations?: number;
}

export function createBag(descriptors: Float32Array, length: number): Bag {
  return {
    count: descriptors.length / length,
    write: (row, target, offset) => target.set(descriptors.subarray(row * length, (row + 1) * length), offset),
  };
}

/** At most `size` rows of all the bags, evenly spread. */
export function sampleTrainingRows(bags: Bag[], size: number): Bag {
  const starts = computeOffsets(bags.map(({ count }) => count));
  const total = starts[bags.length];
  const count = Math.min(size, total);
  const rowBags = new Uint32Array(total);
  for (const b of bags.keys()) rowBags.fill(b, starts[b], starts[b + 1]);
  return {
    count,
    write(row, target, offset) {
      const index = Math.floor((row * total) / count);
      bags[rowBags[index]].write(index - starts[rowBags[index]], target, offset);
    },
  };
}

export function learnVocabulary(
  gpu: Gpu,
  bags: Bag[],
  training: TrainingOptions,
  signal?: AbortSignal,
): Promise<Vocabulary> {
  const sample = sampleTrainingRows(bags, training.sampleSize);
  const width = getPaddedWidth(training.length);
  const words = Math.max(1, Math.min(training.words, sample.count));
  return gpu.run(async (scope) => {
    const points = { blocks: createBlockUploaders(sample, width, words).map((upload) => upload(scope)), width };
    const { seed, roughIterations } = training;
    const centres = roughIterations
      ? uploadRows(scope, sampleTrainingRows([sample], words), width, 0, words)
      : seedCentres(scope, points, words, seed);
    if (sample.count > 0) await refineCentres(scope, points, centres, roughIterations ?? MAX_ITERATIONS);
    return { centres: await scope.readFloats(centres.buffer, words * width), width };
  }, signal);
}

/** How often each word is the nearest, summing to 1. An empty bag gives zeros. */
export async function computeWordHistograms(
  gpu: Gpu,
  bags: Bag[],
  { centres, width }: Vocabulary,
  signal?: AbortSignal,
): Promise<Float32Array[]> {
  const wordCount = centres.length / width;
  const allRows = sampleTrainingRows(bags, Number.POSITIVE_INFINITY);
  const words = new Uint32Array(allRows.count);
  let rowOffset = 0;
  for (const upload of createBlockUploaders(allRows, width, wordCount)) {
    const found = await gpu.run(
      (scope) => findNearestWords(scope, upload(scope), width, { buffer: scope.upload(centres), count: wordCount }),
      signal,
    );
    words.set(found, rowOffset);
    rowOffset += found.length;
  }
  const starts = computeOffsets(bags.map(({ count }) => count));
  return bags.map(({ count }, b) => {
    const histogram = new Float32Array(wordCount);
    for (const word of words.subarray(starts[b], starts[b + 1])) histogram[word]++;
    return histogram.map((votes) => votes / Math.max(1, count));
  });
}

function createBlockUploaders(bag: Bag, width: number, wordCount: number): ((scope: Scope) => Rows)[] {
  const size = getBlockRowCount(width, wordCount);
  return range(Math.ceil(bag.count / size)).map(
    (b) => (scope) => uploadRows(scope, bag, width, b * size, Math.min(size, bag.count - b * size)),
  );
}

function uploadRows(scope: Scope, bag: Bag, width: number, first: number, count: number): Rows {
  const values = new Float32Array(count * width);
  for (let row = 0; row < Math.min(count, bag.count); row++) bag.write(first + row, values, row * width);
  return { buffer: scope.upload(values), count };
}
