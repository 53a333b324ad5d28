import type { PairSide, PairsExplanation } from '../../../client';
import type { Vec3 } from '../../../data/cloud';
import { range, sampleIndices } from '../../../data/lists';
import { getPointPosition } from '../../viewer/transforms';
import { type Correspondence, type CorrespondenceGraph, DISPLAY_LIMITS, type KeypointRef } from '../Keypoints';

/** Only the most similar outlier correspondences are drawn. */
const MAX_OUTLIER_LINES = 8;

export interface PairGraph extends CorrespondenceGraph {
  /** For each side, its keypoints' pixels, and their positions in 3D where they have depth. */
  pixels: number[][];
  points: (Vec3 | null)[][];
}

/** The matched keypoints. A correspondence is an inlier if it agrees with the pose. */
export function createGraph({ pairs }: PairsExplanation): PairGraph {
  const pixels: number[][] = range(1 + pairs.length).map(() => []);
  const points: PairGraph['points'] = pixels.map(() => []);
  const add = (side: number, { cloud, positions, pixels: pairPixels }: PairSide, index: number): KeypointRef => {
    const hasDepth = !pairPixels || positions[3 * index + 2] > 0;
    const frame = pairPixels ? { ...cloud, origin: [0, 0, 0] as Vec3 } : cloud;
    pixels[side].push(pairPixels?.[index] ?? 0);
    points[side].push(hasDepth ? getPointPosition({ cloud: { ...frame, positions } }, index) : null);
    return { side, keypoint: points[side].length - 1 };
  };
  const links = pairs.map((pair, p) =>
    pair.correspondences.slice(0, DISPLAY_LIMITS.keypoints).map(
      (link): Correspondence => ({
        from: add(0, pair.query, link.query),
        to: add(p + 1, pair.view, link.view),
        isInlier: link.inlier,
      }),
    ),
  );
  const lines = links.flatMap((pairPixels, p) => {
    const inliers = pairs[p].fit ? pairPixels.filter((link) => link.isInlier) : [];
    return inliers.length > 0
      ? sampleIndices(inliers.length, DISPLAY_LIMITS.lines).map((i) => inliers[i])
      : pairPixels.slice(0, MAX_OUTLIER_LINES);
  });
  const listCorrespondences = ({ side, keypoint }: KeypointRef): Correspondence[] =>
    links.flat().filter(({ from, to }) => [from, to].some((end) => end.side === side && end.keypoint === keypoint));
  return {
    shown: points.map(({ length }) => range(length)),
    lines,
    listCorrespondences: listCorrespondences,
    isDense: true,
    pixels,
    points,
  };
}
