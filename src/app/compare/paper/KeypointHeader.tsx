import type { ReactNode } from 'react';
import type { FeatureComparison } from '../../../client';
import { formatLength } from '../../../data/quantities';
import { formatCount } from '../../../report/plurals';
import type { KeypointRef } from '../Keypoints';
import { findNearestKeypoints, getDistanceRow } from './correspondences';
import { createSupportTest } from './layers';

export function KeypointHeader({
  explanation,
  picked,
}: {
  explanation: FeatureComparison;
  picked: KeypointRef;
}): ReactNode {
  const { sides, radius, metric } = explanation;
  const details = sides[picked.side];
  const isInSupport = createSupportTest(details, picked.keypoint, radius);
  let neighbourCount = 0;
  for (let point = 0; point < details.cloud.positions.length / 3; point++) neighbourCount += Number(isInSupport(point));
  const distances = findNearestKeypoints(explanation, picked).map(({ side, keypoint }) =>
    getDistanceRow(explanation, picked, side)[keypoint].toPrecision(3),
  );
  return (
    <header>
      <h2>Keypoint {picked.keypoint + 1}</h2>
      <p className="note">
        {`${formatCount(neighbourCount, 'neighbour')} within ${formatLength(radius)}. `}
        {distances.length > 0 && `Shown with its nearest partner, at ${metric} distance ${distances.join(' and ')}.`}
      </p>
    </header>
  );
}
