import { range } from '../../../data/lists';

/** A named thing takes a whole segment if it covers this share of it, and the segment is not too large for it. */
const MIN_COVERED = 0.2;
/** The rest of a segment is an unknown thing if named things cover less than this share. */
const MAX_COVERED = 0.6;

export interface Labelling {
  /** For each point: a claim's index, or `claimCount` plus an index into `unknownSegments`, or −1. */
  labels: Int32Array;
  unknownSegments: number[];
  /** For each claim, the share of its points that its view covers. */
  overlaps: number[];
}

/**
 * Merges the two labels that `claimPoints` gives each point. A view covers only the sides that it showed, so a claim also
 * takes the rest of the segments for which `canAbsorb` holds. The labels overwrite `pairs`.
 */
export function mergeLabels(
  pairs: Uint32Array,
  segmentCount: number,
  claimCount: number,
  canAbsorb: (segment: number, claim: number) => boolean,
): Labelling {
  const counts = countValues(pairs, 256 * (claimCount + 1));
  const countShared = (segment: number, claim: number): number => counts[256 * (claim + 1) + segment + 1];
  const table = new Int32Array(counts.length).map((_, pair) => (pair >> 8) - 1);
  const covered = range(claimCount).map((claim) =>
    counts.subarray(256 * (claim + 1), 256 * (claim + 2)).reduce((a, b) => a + b),
  );
  const sizes = [...covered];
  const unknownSegments: number[] = [];
  for (const segment of range(segmentCount)) {
    const shares = range(claimCount).map((claim) => countShared(segment, claim));
    const rest = countShared(segment, -1);
    const total = shares.reduce((a, b) => a + b, rest);
    const claim = shares.indexOf(Math.max(...shares));
    if (shares[claim] > MIN_COVERED * total && canAbsorb(segment, claim)) {
      table[segment + 1] = claim;
      sizes[claim] += rest;
    } else if (rest > (1 - MAX_COVERED) * total) table[segment + 1] = claimCount + unknownSegments.push(segment) - 1;
  }
  const overlaps = covered.map((count, claim) => count / Math.max(1, sizes[claim]));
  return { labels: replaceValues(pairs, table), unknownSegments, overlaps };
}

// The loops over all points have functions of their own, which the JIT optimises whole.
function countValues(values: Uint32Array, limit: number): Uint32Array {
  const counts = new Uint32Array(limit);
  for (let i = 0, { length } = values; i < length; i++) counts[values[i]]++;
  return counts;
}

function replaceValues(keys: Uint32Array, table: Int32Array): Int32Array {
  const values = new Int32Array(keys.buffer, keys.byteOffset, keys.length);
  for (let i = 0, { length } = values; i < length; i++) values[i] = table[values[i]];
  return values;
}
