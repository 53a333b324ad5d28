import type { Cloud } from '../data/cloud';
import type { ColorFrame } from '../data/frame';
import type { Alignment } from '../data/pose';
import type { DescriptorName } from '../features/descriptors';
import type { Statistic } from '../matching/distances';
import type { FeatureDetails } from './feature-details';

/** Why a query is as far from its matches as it is. A host selects its viewer by `kind`. */
export type Explanation = PairsExplanation | DescriptorsExplanation | WordsExplanation;

type Image = Pick<ColorFrame, 'width' | 'height' | 'colors'>;

export interface PairsExplanation {
  kind: 'pairs';
  query: PairSide;
  /** One per match. */
  pairs: PairExplanation[];
}

export interface PairSide {
  cloud: Cloud;
  /** x, y, z of each keypoint, in the coordinates of `cloud.positions`. z is 0 for a pixel without depth. */
  positions: Float32Array;
  /** For a place: its image, and the pixel of each keypoint. */
  image?: Image;
  pixels?: Uint32Array;
}

export interface PairExplanation {
  query: PairSide;
  view: PairSide;
  /** Keypoint correspondences, the most similar first. Inliers agree on one rigid motion. */
  correspondences: { query: number; view: number; inlier: boolean }[];
  /** `errors` holds each query point's distance from the view's surface: Infinity where the view does not cover it. */
  fit: (Alignment & { errors?: Float32Array }) | null;
}

/** Side 0 is the query, and the matches follow. */
export interface FeatureComparison<Side extends FeatureDetails = FeatureDetails> {
  sides: Side[];
  /** `distances[a][b]` holds the distance from each descriptor of side `a` (rows) to each of side `b`. */
  distances: Float32Array[][];
  metric: 'L1' | 'L2';
  /** The radius of a keypoint's support, in metres. */
  radius: number;
}

export interface ObjectFeatureDetails extends FeatureDetails {
  descriptors: Float32Array;
  statistics: Record<Statistic, Float32Array>;
}

export interface DescriptorsExplanation extends FeatureComparison<ObjectFeatureDetails> {
  kind: 'descriptors';
  descriptor: DescriptorName;
}

/** Its keypoints are the strongest image keypoints that have depth. */
export interface PlaceFeatureDetails extends FeatureDetails {
  image: Image;
  /** For each keypoint: its pixel, its image descriptor, and its shape descriptors where it has them. */
  pixels: number[];
  descriptors: Float32Array;
  spins: (Float32Array | null)[];
  distributions: (Float32Array | null)[];
}

export interface WordsExplanation extends FeatureComparison<PlaceFeatureDetails> {
  kind: 'words';
  shapeTitle: string;
  /** Each side's histogram of image words, then each side's of shape words. Empty if the gallery is. */
  histograms: Float32Array[][];
}
