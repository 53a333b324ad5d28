import { type ReactNode, useMemo, useState } from 'react';
import { formatCount } from '../../../report/plurals';
import { Segmented } from '../../shell/Segmented';
import { useShortcuts } from '../../shell/shortcuts';
import { Captions } from '../Captions';
import type { KeypointsProps } from '../Keypoints';
import { Pictures } from '../Pictures';
import { listRoles } from '../sides';
import type { FeatureExplanation, Subject } from '../subject';
import { Clouds } from './Clouds';
import { createGraph } from './correspondences';

/** A query beside its matches: objects as clouds, and places as images or as clouds. */
export function ComparisonViewer({
  subject,
  explanation,
  ...picking
}: Pick<KeypointsProps, 'picked' | 'onPick'> & { subject: Subject; explanation: FeatureExplanation }): ReactNode {
  const graph = useMemo(() => createGraph(explanation), [explanation]);
  const props = { ...picking, graph, roles: listRoles(subject) };
  const [medium, setMedium] = useState<'images' | 'clouds'>('images');
  useShortcuts({ clear: () => props.onPick(null) });
  const details = explanation.sides.map(
    ({ keypoints }) =>
      `${explanation.kind === 'words' ? 'strongest ' : ''}${formatCount(keypoints.length, 'keypoint')}`,
  );
  const captions = <Captions subject={subject} details={details} />;
  return (
    <div className="comparison-viewer">
      {explanation.kind === 'words' && (
        <Segmented label="Show" options={{ images: 'Images', clouds: '3D' }} value={medium} onChange={setMedium} />
      )}
      {explanation.kind === 'words' && medium === 'images' ? (
        <Pictures {...props} sides={explanation.sides}>
          {captions}
        </Pictures>
      ) : (
        <Clouds {...props} query={subject.query} explanation={explanation}>
          {captions}
        </Clouds>
      )}
    </div>
  );
}
