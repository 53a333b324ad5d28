import aggregate from '#shaders/matching/signatures/aggregate.wgsl';
import assign from '#shaders/matching/signatures/assign.wgsl';
import { Entry, VOCABULARY_COUNT } from '#shaders/matching/signatures/entry.wgsl';
import { computeOffsets, findIndices, range } from '../data/lists';
import type { RowSets } from '../features/landmarks/row-sets';
import type { Scope } from '../gpu/scope';
import { SORT_KEY_WORDS, sortKeys } from '../gpu/sort';
import { findNearestRows, type SetPair } from './nearest-rows';

/**
 * An entry for each word that a frame uses: the normalised sum of the residuals of the frame's rows. This is the
 * aggregated selective match kernel of Tolias, Avrithis and Jégou (2013).
 */
export type Signature = Uint32Array;

/** For each frame, an entry for each of the `wordCount` words of all vocabularies, and each vocabulary's entry count. */
export interface DenseSignatures {
  entries: GPUBuffer;
  entryCounts: GPUBuffer;
  wordCount: number;
  frameCount: number;
}

/** Each of `vocabularies` is one set of words. Frame f has set `inputs[k].indices[f]` of rows for vocabulary k. */
export function computeSignatures(
  scope: Scope,
  vocabularies: RowSets[],
  inputs: { sets: RowSets; indices: number[] }[],
): DenseSignatures {
  const firstWords = computeOffsets(vocabularies.map(({ capacity }) => capacity));
  const [frameCount, wordCount] = [inputs[0].indices.length, firstWords[VOCABULARY_COUNT]];
  const entries = scope.createBuffer(Entry.words * wordCount * frameCount);
  const signatures = { entries, entryCounts: scope.createBuffer(VOCABULARY_COUNT * frameCount), wordCount, frameCount };
  for (const [vocabulary, words] of vocabularies.entries()) {
    const { sets, indices } = inputs[vocabulary];
    const pairs = indices.map((set): SetPair => [set, 0]);
    const search = findNearestRows(scope, sets, words, pairs);
    const args = {
      ...signatures,
      ...sets,
      ...search,
      vocabulary,
      vocabularySize: words.capacity,
      firstWord: firstWords[vocabulary],
      centres: words.rows,
      bucketCount: words.capacity * indices.length,
      keys: scope.createBuffer(SORT_KEY_WORDS * search.keyCount),
    };
    scope.dispatch(assign, args, { threads: search.keyCount });
    const sorted = sortKeys(scope, args.keys, search.keyCount, args.bucketCount);
    scope.dispatch(aggregate, { ...args, ...sorted }, { threads: args.bucketCount, cost: 3000 });
  }
  return signatures;
}

/** Returns each frame's signature in each vocabulary. */
export async function readSignatures(scope: Scope, signatures: DenseSignatures): Promise<Signature[][]> {
  const { wordCount, frameCount } = signatures;
  const [entries, counts] = await Promise.all([
    scope.readWords(signatures.entries, Entry.words * wordCount * frameCount),
    readEntryCounts(scope, signatures),
  ]);
  const present = findIndices(wordCount * frameCount, (e) => entries[Entry.words * e + Entry.offsets.isPresent] > 0);
  for (const [i, e] of present.entries()) entries.copyWithin(Entry.words * i, Entry.words * e, Entry.words * (e + 1));
  let end = 0;
  return counts.map((frameCounts) =>
    frameCounts.map((count) => {
      end += Entry.words * count;
      return entries.slice(end - Entry.words * count, end);
    }),
  );
}

export async function readEntryCounts(scope: Scope, { entryCounts, frameCount }: DenseSignatures): Promise<number[][]> {
  const counts = await scope.readWords(entryCounts, VOCABULARY_COUNT * frameCount);
  return range(frameCount).map((f) => [...counts.subarray(VOCABULARY_COUNT * f, VOCABULARY_COUNT * (f + 1))]);
}

/** The inverse of `readSignatures`. */
export function uploadSignatures(scope: Scope, frames: Signature[][], wordCount: number): DenseSignatures {
  const entries = new Uint32Array(Entry.words * wordCount * frames.length);
  for (const [f, signatures] of frames.entries()) {
    for (const signature of signatures) {
      for (let start = 0; start < signature.length; start += Entry.words) {
        const target = Entry.words * (wordCount * f + signature[start + Entry.offsets.word]);
        entries.set(signature.subarray(start, start + Entry.words), target);
        entries[target + Entry.offsets.isPresent] = 1;
      }
    }
  }
  const entryCounts = scope.upload(Uint32Array.from(frames.flat(), countEntries));
  return { entries: scope.upload(entries), entryCounts, wordCount, frameCount: frames.length };
}

export function countEntries(signature: Signature): number {
  return signature.length / Entry.words;
}
