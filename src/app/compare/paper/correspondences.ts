import type { FeatureComparison } from '../../../client';
import { sampleIndices } from '../../../data/lists';
import { type Correspondence, type CorrespondenceGraph, DISPLAY_LIMITS, type KeypointRef } from '../Keypoints';
import type { FeatureExplanation } from '../subject';

/** Joins query keypoints to those of the matches with the nearest descriptors. */
export function createGraph(explanation: FeatureExplanation): CorrespondenceGraph {
  const isDense = explanation.kind === 'words';
  const shown = explanation.sides.map(({ keypoints }) => sampleIndices(keypoints.length, DISPLAY_LIMITS.keypoints));
  const pairs = findCorrespondences(explanation, shown[0]);
  return {
    shown,
    isDense,
    lines: isDense ? pairs.filter((pair) => isDistinct(explanation, pair)).slice(0, DISPLAY_LIMITS.lines) : pairs,
    listCorrespondences: (from) => findNearestKeypoints(explanation, from).map((to) => ({ from, to, isInlier: true })),
  };
}

/** From one keypoint's descriptor to each of a side's. */
export function getDistanceRow({ sides, distances }: FeatureComparison, from: KeypointRef, side: number): Float32Array {
  const count = sides[side].keypoints.length;
  return distances[from.side][side].subarray(from.keypoint * count, (from.keypoint + 1) * count);
}

/** The keypoint with the nearest descriptor on each other side that has any. */
export function findNearestKeypoints(explanation: FeatureComparison, from: KeypointRef): KeypointRef[] {
  return explanation.sides.flatMap((_, side) => {
    const row = getDistanceRow(explanation, from, side);
    return side === from.side || row.length === 0 ? [] : { side, keypoint: row.indexOf(Math.min(...row)) };
  });
}

/** A correspondence is an inlier if each end is the other's nearest. */
function findCorrespondences(explanation: FeatureComparison, keypoints: number[]): Correspondence[] {
  return keypoints.flatMap((keypoint) => {
    const from = { side: 0, keypoint };
    return findNearestKeypoints(explanation, from).map((to) => ({
      from,
      to,
      isInlier: findNearestKeypoints(explanation, to)[0].keypoint === keypoint,
    }));
  });
}

/** Mutual, and clearly nearer than the runner-up. Among an image's many keypoints, the others are mostly noise. */
function isDistinct(explanation: FeatureComparison, { from, to, isInlier }: Correspondence): boolean {
  const [nearest, second] = getDistanceRow(explanation, from, to.side).toSorted();
  return isInlier && !(nearest > 0.75 * second);
}
