import choosePoses from '#shaders/geometry/alignment/choose_poses.wgsl';
import { Hypothesis } from '#shaders/geometry/alignment/correspondences.wgsl';
import sampleHypotheses from '#shaders/geometry/alignment/sample_hypotheses.wgsl';
import { range } from '../../data/lists';
import type { Pose } from '../../data/pose';
import type { Scope } from '../../gpu/scope';

/** Pair `p` has the `correspondences` from `pairStarts[p]` to `pairStarts[p + 1]`. There are at most `capacity` in all. */
export interface CorrespondenceBuffers {
  correspondences: GPUBuffer;
  pairStarts: GPUBuffer;
  pairCount: number;
  capacity: number;
}

export interface RansacOptions {
  /** For each pair: a multiple of 32. */
  hypotheses: number;
  /** The maximum number of distinct poses for each pair, up to 32. */
  poses: number;
  seed: number;
}

/** `results` is laid out as choose_poses.wgsl describes. */
export interface RansacBuffers extends CorrespondenceBuffers {
  results: GPUBuffer;
  firstFlag: number;
  rankCount: number;
}

export interface Consensus {
  /** Takes the view's points onto the query's. */
  pose: Pose;
  /** The correspondences that agree with it. */
  inliers: number[];
}

/** For each pair, finds the rigid motions that most of its correspondences agree on, best first, without a wait. */
export function recordRansac(
  scope: Scope,
  input: CorrespondenceBuffers,
  { hypotheses, poses, seed }: RansacOptions,
): RansacBuffers {
  const { pairCount, capacity } = input;
  const firstFlag = 16 * poses * pairCount;
  const args = {
    ...input,
    hypotheses: scope.createBuffer(Hypothesis.words * hypotheses * pairCount),
    hypothesisCount: hypotheses,
    results: scope.createBuffer(firstFlag + capacity),
    rankCount: poses,
    firstFlag,
    seed,
  };
  const meanCount = capacity / pairCount;
  scope.dispatch(sampleHypotheses, args, { threads: hypotheses * pairCount, cost: 150 * meanCount });
  for (const rank of range(poses))
    scope.dispatch(
      choosePoses,
      { ...args, rank },
      { groups: pairCount, cost: 10_000 + 30 * meanCount + 3 * hypotheses },
    );
  return args;
}

/** Leaves out the poses that have fewer than three inliers. */
export async function readConsensus(scope: Scope, ransac: RansacBuffers): Promise<Consensus[][]> {
  const { pairCount, rankCount, firstFlag } = ransac;
  const [words, starts] = await Promise.all([
    scope.readWords(ransac.results, firstFlag + ransac.capacity),
    scope.readWords(ransac.pairStarts, pairCount + 1),
  ]);
  const matrices = new Float32Array(words.buffer);
  return range(pairCount).map((p) =>
    range(rankCount)
      .map((rank) => ({
        pose: [...matrices.subarray(16 * (p * rankCount + rank), 16 * (p * rankCount + rank + 1))],
        inliers: range(starts[p + 1] - starts[p]).filter((i) => (words[firstFlag + starts[p] + i] >>> rank) & 1),
      }))
      .filter(({ inliers }) => inliers.length >= 3),
  );
}
