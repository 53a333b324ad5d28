import { type ReactNode, useMemo, useState } from 'react';
import type { Size } from '../../shell/use-size';
import { CloudView } from '../../viewer/CloudView';
import type { Pixel, Project } from '../../viewer/layers';
import { getPointPosition } from '../../viewer/transforms';
import type { KeypointRef } from '../Keypoints';
import { Keypoints, type KeypointsProps } from '../Keypoints';
import { createPaneProjector, getLayout } from '../sides';
import type { FeatureExplanation, Subject } from '../subject';
import { findNearestKeypoints } from './correspondences';
import { createLayers, createScales } from './layers';
import { Support } from './Support';

/** The sides of a comparison in 3D. */
export function Clouds({
  query,
  explanation,
  children,
  ...props
}: KeypointsProps & { query: Subject['query']; explanation: FeatureExplanation; children: ReactNode }): ReactNode {
  const { picked } = props;
  const { sides, radius } = explanation;
  const layout = getLayout(sides.length);
  const [colouring, setColouring] = useState('rgb');
  const highlightSupport = colouring !== 'similarity';
  const scales = useMemo(() => createScales(explanation, picked), [explanation, picked]);
  const panes = useMemo(() => {
    const layers = createLayers(explanation, picked, highlightSupport);
    return layout.map((side) => ({ layers: [layers[side]] }));
  }, [explanation, picked, highlightSupport, layout]);

  const renderOverlay = (project: Project, size: Size): ReactNode => {
    const inPane = createPaneProjector(layout, project, size);
    const locate = ({ side, keypoint }: KeypointRef): Pixel | null =>
      inPane(side, getPointPosition(sides[side], sides[side].keypoints[keypoint]));
    const focused = picked && highlightSupport ? [picked, ...findNearestKeypoints(explanation, picked)] : [];
    return (
      <>
        {focused.map(({ side, keypoint }) => (
          <Support
            key={side}
            details={sides[side]}
            keypoint={keypoint}
            radius={radius}
            pane={layout.indexOf(side)}
            project={project}
          />
        ))}
        <Keypoints {...props} locate={locate} />
      </>
    );
  };
  return (
    <CloudView
      name={query.name}
      resetKey={query.id}
      panes={panes}
      scales={scales}
      colouring={colouring}
      onColouring={setColouring}
      onPick={(point) => point ?? props.onPick(null)}
      renderOverlay={renderOverlay}
    >
      {children}
    </CloudView>
  );
}
