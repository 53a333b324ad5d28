import { lazy, type ReactNode, Suspense, useState } from 'react';
import { type DistanceName, VARIANTS } from '../../../client';
import type { KeypointRef } from '../Keypoints';
import type { FeatureExplanation, Subject } from '../subject';
import { ComparisonViewer } from './ComparisonViewer';

const ObjectInspector = lazy(() => import('./ObjectInspector'));
const PlaceInspector = lazy(() => import('./PlaceInspector'));

/** The viewer, with the plots that say why the distance is what it is. */
export default function PaperComparison({
  subject,
  explanation,
}: {
  subject: Subject;
  explanation: FeatureExplanation;
}): ReactNode {
  const [pick, setPick] = useState<{ keypoint: KeypointRef; of: FeatureExplanation } | null>(null);
  const picked = pick?.of === explanation ? pick.keypoint : null;
  return (
    <section className="comparison" aria-label="Comparison">
      <ComparisonViewer
        subject={subject}
        explanation={explanation}
        picked={picked}
        onPick={(keypoint) => setPick(keypoint && { keypoint, of: explanation })}
      />
      <div className="inspector">
        <Suspense>
          {explanation.kind === 'words' ? (
            <PlaceInspector explanation={explanation} picked={picked} />
          ) : (
            <ObjectInspector
              explanation={explanation}
              distance={VARIANTS[subject.method].components?.Distance.name as DistanceName}
              name={subject.query.name}
              picked={picked}
            />
          )}
        </Suspense>
      </div>
    </section>
  );
}
