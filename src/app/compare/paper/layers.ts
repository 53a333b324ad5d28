import type { FeatureDetails } from '../../../client';
import { sampleIndices } from '../../../data/lists';
import type { Layer, Scale } from '../../viewer/layers';
import type { KeypointRef } from '../Keypoints';
import type { FeatureExplanation } from '../subject';
import { findNearestKeypoints, getDistanceRow } from './correspondences';

/** Similarity blends so many keypoints that a side costs about this many terms, within limits. */
const SIMILARITY = { terms: 4e6, fewest: 24 };
/** A place's points are a random sample, which leaves gaps between dots of the usual size. */
const PLACE_DOT_SIZE = 2.6;

/** A layer for each side. With `highlightSupport`, the supports of the picked keypoint and its partners stand out. */
export function createLayers(
  explanation: FeatureExplanation,
  picked: KeypointRef | null,
  highlightSupport: boolean,
): Layer[] {
  const focused = picked && highlightSupport ? [picked, ...findNearestKeypoints(explanation, picked)] : [];
  return explanation.sides.map((details, side) => {
    const { cloud, normals, responses } = details;
    const focus = focused.find((each) => each.side === side);
    return {
      cloud,
      normals,
      scalars: {
        harris: (point) => Math.log10(Math.max(1e-12, responses[point])),
        ...(picked && { similarity: createInterpolator(details, getDistanceRow(explanation, picked, side)) }),
      },
      highlights: focus && createSupportTest(details, focus.keypoint, explanation.radius),
      dotSize: explanation.kind === 'words' ? PLACE_DOT_SIZE : undefined,
    };
  });
}

export function createScales(explanation: FeatureExplanation, picked: KeypointRef | null): Record<string, Scale> {
  const distances = picked
    ? explanation.sides.flatMap((_, side) => [...getDistanceRow(explanation, picked, side)])
    : [];
  const farthest = Math.max(1e-9, ...distances);
  return {
    harris: { title: 'Harris', domain: [-6, -1.5], ends: ['flat, 10⁻⁶', 'corner, 0.03'] },
    similarity: {
      title: 'Similarity',
      domain: [farthest, 0],
      ends: [`${explanation.metric} distance ${farthest.toPrecision(3)}`, 'the same'],
      hint: 'Click a keypoint to compare the others with it.',
    },
  };
}

/** Tells whether a point is in a keypoint's support. */
export function createSupportTest(
  { cloud, keypoints }: FeatureDetails,
  keypoint: number,
  radius: number,
): (point: number) => boolean {
  return (point) => computeSquaredDistance(cloud.positions, point, keypoints[keypoint]) < radius ** 2;
}

/** Only keypoints have descriptors, so a point takes a blend of the values of those near it. */
function createInterpolator(
  { cloud: { positions }, keypoints }: FeatureDetails,
  values: Float32Array,
): (point: number) => number {
  const blended = sampleIndices(
    keypoints.length,
    Math.ceil(Math.max(SIMILARITY.fewest, SIMILARITY.terms / (positions.length / 3))),
  );
  return (point) => {
    let [total, weights] = [0, 0];
    for (const keypoint of blended) {
      const weight = 1 / (computeSquaredDistance(positions, point, keypoints[keypoint]) + 1e-6) ** 2;
      total += weight * values[keypoint];
      weights += weight;
    }
    return total / weights;
  };
}

function computeSquaredDistance(positions: Float32Array, a: number, b: number): number {
  let total = 0;
  for (let axis = 0; axis < 3; axis++) total += (positions[3 * a + axis] - positions[3 * b + axis]) ** 2;
  return total;
}
