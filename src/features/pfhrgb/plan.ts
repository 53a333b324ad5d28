import { BUNDLE, CLASSES } from '#shaders/features/pfhrgb/bundle.wgsl';
import { range } from '../../data/lists';

/** A task's 16-bit counters gain up to 2,048 with each target chunk. */
const MAX_TARGETS = 31;

/** Groups one cloud's keypoints, given as x, y, z, into bundles of near neighbours. */
export function bundleKeypoints(centres: Float32Array): number[][] {
  const getCoordinate = (k: number, axis: number): number => centres[3 * k + axis];
  const splitKeypoints = (keypoints: number[]): number[][] => {
    if (keypoints.length <= BUNDLE) return keypoints.length > 0 ? [keypoints] : [];
    const extents = range(3).map((axis) => {
      const values = keypoints.map((k) => getCoordinate(k, axis));
      return Math.max(...values) - Math.min(...values);
    });
    const longest = extents.indexOf(Math.max(...extents));
    keypoints.sort((a, b) => getCoordinate(a, longest) - getCoordinate(b, longest));
    const half = BUNDLE * Math.round(keypoints.length / (2 * BUNDLE));
    return [...splitKeypoints(keypoints.slice(0, half)), ...splitKeypoints(keypoints.slice(half))];
  };
  return splitKeypoints(range(centres.length / 3));
}

/**
 * Appends the tasks (see count_pairs.wgsl) that count every pair of a bundle's points with a keypoint in common.
 * Class `c` fills chunks `firstChunks[c]` up to `firstChunks[c + 1]`. Returns how many chunk pairs they cover.
 */
export function planTasks(tasks: number[], bundle: number, firstChunks: Uint32Array): number {
  const countChunks = (c: number): number => firstChunks[c + 1] - firstChunks[c];
  let chunkPairs = 0;
  for (let a = 1; a < CLASSES; a++) {
    for (let b = a; b < CLASSES; b++) {
      if ((a & b) === 0) continue;
      // Every task ends in a sum over its threads, so few long tasks are faster than many short ones.
      const [sources, targets] = countChunks(a) <= countChunks(b) ? [a, b] : [b, a];
      const end = firstChunks[targets + 1];
      for (let source = firstChunks[sources]; source < firstChunks[sources + 1]; source++) {
        const begin = a === b ? source : firstChunks[targets];
        for (let first = begin; first < end; first += MAX_TARGETS) {
          tasks.push(source, first, Math.min(end, first + MAX_TARGETS), CLASSES * bundle + (a & b));
        }
        chunkPairs += end - begin;
      }
    }
  }
  return chunkPairs;
}
