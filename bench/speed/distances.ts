import { readFileSync, writeFileSync } from 'node:fs';
import { computeOffsets, range } from '../../src/data/lists';
import { DESCRIPTORS } from '../../src/features/descriptors';
import { encodeNpy, parseNpy } from '../../src/formats/npy';
import { forEachRow, type MatrixJob } from '../../src/matching/matrices';
import { getPyramid } from '../../src/methods/set-distances/variants';
import { DEFAULT_SETTINGS } from '../../src/methods/settings';
import { timeScipy } from '../peers';
import { type Timing, timeRepeatedly } from '../timing';
import type { Context } from './context';

const { length } = DESCRIPTORS.pfhrgb;

/** D1 and D8 at the size of the paper's study, on sets of 12 to 28 descriptors. Neither side's time depends on the values. */
export async function timeDistances({ gpu, temporaryDirectory }: Context): Promise<Timing[]> {
  const createSets = (count: number, phase: number): Float32Array[] =>
    range(count).map((s) =>
      new Float32Array(length * (12 + ((7 * s) % 17))).map((_, i) => Math.sin(phase * (s + 1) * i) ** 2),
    );
  const pyramid = getPyramid('pfhrgb', DEFAULT_SETTINGS);
  const job: MatrixJob = {
    queries: createSets(475, 1.1),
    gallery: createSets(946, 2.3),
    length,
    distances: ['d1', 'd8'],
    pyramid,
  };
  const actual: Float32Array[][] = [];
  const times = await timeRepeatedly(() =>
    forEachRow(gpu, job, (query, rows) => {
      actual[query] = rows;
    }),
  );

  for (const side of ['queries', 'gallery'] as const) {
    const starts = Int32Array.from(computeOffsets(job[side].map((set) => set.length / length)));
    const rows = concatFloats(job[side]);
    writeFileSync(`${temporaryDirectory}/${side}.npy`, encodeNpy(rows, [rows.length / length, length]));
    writeFileSync(`${temporaryDirectory}/${side}-starts.npy`, encodeNpy(starts, [starts.length]));
  }
  const peerSeconds = timeScipy(temporaryDirectory);
  if (peerSeconds !== null) {
    const expected = parseNpy(readFileSync(`${temporaryDirectory}/distances.npy`)).values;
    const agrees = concatFloats(actual.flat()).every((value, i) => Math.abs(value - expected[i]) <= 1e-4 * expected[i]);
    if (!agrees) throw new Error('The distances differ from those of SciPy by more than a relative 1e-4');
  }
  return [{ job: 'D1 and D8, 475 × 946 sets', through: 'engine', ...times, peer: 'SciPy', peerSeconds }];
}

function concatFloats(parts: Float32Array[]): Float32Array {
  const starts = computeOffsets(parts.map((part) => part.length));
  const result = new Float32Array(starts[parts.length]);
  for (const [i, part] of parts.entries()) result.set(part, starts[i]);
  return result;
}
