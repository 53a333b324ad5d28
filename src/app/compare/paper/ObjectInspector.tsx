import { Download } from 'lucide-react';
import { type ReactNode, useCallback } from 'react';
import type { DescriptorsExplanation } from '../../../client';
import { DESCRIPTORS, DISTANCES, type DistanceName } from '../../../client';
import { encodeNpy } from '../../../formats/npy';
import { Figure } from '../../shell/Figure';
import { downloadFile } from '../../shell/files';
import type { Size } from '../../shell/use-size';
import type { KeypointRef } from '../Keypoints';
import { findNearestKeypoints } from './correspondences';
import { KeypointHeader } from './KeypointHeader';
import { plotContributions, plotDescriptors, plotStatistics } from './object-plots';

interface SetProps {
  explanation: DescriptorsExplanation;
  distance: DistanceName;
  /** The query's. */
  name: string;
}

export default function ObjectInspector({ picked, ...props }: SetProps & { picked: KeypointRef | null }): ReactNode {
  return picked ? <KeypointPlot explanation={props.explanation} picked={picked} /> : <SetPlots {...props} />;
}

function SetPlots({ explanation, distance, name }: SetProps): ReactNode {
  const drawStatistics = useCallback(
    (size: Size) => plotStatistics(explanation, distance, size),
    [explanation, distance],
  );
  const drawContributions = useCallback(
    (size: Size) => plotContributions(explanation, distance, size),
    [explanation, distance],
  );
  const { title, length } = DESCRIPTORS[explanation.descriptor];
  const { descriptors, keypoints } = explanation.sides[0];
  if (keypoints.length === 0) return <p className="note">This cloud gives no descriptors, so it matches nothing.</p>;
  const save = (): void =>
    downloadFile(`${name}-${explanation.descriptor}.npy`, encodeNpy(descriptors, [keypoints.length, length]));
  return (
    <>
      <header>
        <h2>{title} sets</h2>
        <p className="note">Click a keypoint to inspect it.</p>
        <button type="button" className="quiet" onClick={save}>
          <Download size={14} /> Query’s descriptors
        </button>
      </header>
      <Figure draw={drawStatistics} />
      {DISTANCES[distance].compares && explanation.sides.length > 1 && <Figure draw={drawContributions} />}
    </>
  );
}

function KeypointPlot({
  explanation,
  picked,
}: {
  explanation: DescriptorsExplanation;
  picked: KeypointRef;
}): ReactNode {
  const draw = useCallback(
    (size: Size) => plotDescriptors(explanation, [picked, ...findNearestKeypoints(explanation, picked)], size),
    [explanation, picked],
  );
  return (
    <>
      <KeypointHeader explanation={explanation} picked={picked} />
      <Figure draw={draw} />
    </>
  );
}
