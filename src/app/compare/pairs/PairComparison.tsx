import { lazy, type ReactNode, Suspense, useMemo, useState } from 'react';
import type { PairsExplanation } from '../../../client';
import { formatPercent } from '../../../data/quantities';
import { formatCount } from '../../../report/plurals';
import { MediumPicker } from '../../shell/MediumPicker';
import { useShortcuts } from '../../shell/shortcuts';
import { CloudView } from '../../viewer/CloudView';
import { Captions } from '../Captions';
import { type KeypointRef, Keypoints } from '../Keypoints';
import { type KeypointImage, Pictures } from '../Pictures';
import { createPaneProjector, getLayout, getSideColor, listRoles } from '../sides';
import type { Subject } from '../subject';
import { createGraph } from './graph';
import { PosePanel } from './PosePanel';
import { createOverlayPane, createScales, createSidePanes } from './panes';

type Medium = 'images' | 'clouds' | 'overlay' | 'evidence';

const EvidenceView = lazy(() => import('../evidence/EvidenceView'));

interface PairProps {
  subject: Subject;
  explanation: PairsExplanation;
}

/** Why a default method accepts or rejects a match: keypoints, correspondences, and the pose. */
export default function PairComparison({ subject, explanation }: PairProps): ReactNode {
  const [pair] = explanation.pairs;
  return (
    <section className="comparison of-pairs" aria-label="Comparison">
      <PairViewer subject={subject} explanation={explanation} />
      {pair ? (
        <PosePanel subject={subject} alignment={pair.fit} isSought />
      ) : (
        // It keeps its size, since resizing a canvas waits for a busy GPU.
        <div className="pose">
          <p className="note">The pose appears here once there is a match.</p>
        </div>
      )}
    </section>
  );
}

function PairViewer({ subject, explanation }: PairProps): ReactNode {
  const { query, pairs } = explanation;
  const media: Partial<Record<Medium, string>> = {
    ...(query.image && { images: 'Images' }),
    clouds: query.image ? '3D' : 'Matches',
    ...(pairs[0]?.fit && { overlay: 'Overlay' }),
    ...(pairs[0] && !query.image && { evidence: 'Evidence' }),
  };
  const [requestedMedium, setRequestedMedium] = useState<Medium>('images');
  const medium = requestedMedium in media ? requestedMedium : (Object.keys(media)[0] as Medium);
  const [colourings, setColourings] = useState({ images: 'rgb', clouds: 'rgb', overlay: 'error', evidence: 'rgb' });
  const colouring = colourings[medium];
  const [pick, setPick] = useState<{ keypoint: KeypointRef; of: PairsExplanation } | null>(null);
  useShortcuts({ clear: () => setPick(null) });

  const graph = useMemo(() => createGraph(explanation), [explanation]);
  const scales = useMemo(() => createScales(explanation), [explanation]);
  const panes = useMemo(
    () =>
      medium === 'overlay'
        ? [createOverlayPane(explanation.pairs[0], colouring)]
        : createSidePanes(explanation, colouring),
    [explanation, medium, colouring],
  );
  const keypoints = {
    graph,
    roles: listRoles(subject),
    picked: pick?.of === explanation ? pick.keypoint : null,
    onPick: (keypoint: KeypointRef | null) => setPick(keypoint && { keypoint, of: explanation }),
  };
  const sides = [query, ...pairs.map(({ view }) => view)];
  const captions = <Captions subject={subject} details={formatDetails(explanation)} />;
  return (
    <div className="comparison-viewer">
      <MediumPicker media={media} value={medium} onChange={setRequestedMedium} />
      {medium === 'evidence' ? (
        <Suspense>
          <EvidenceView subject={subject} />
        </Suspense>
      ) : medium === 'images' ? (
        <Pictures
          {...keypoints}
          sides={sides.map(({ image }, side) => ({ image, pixels: graph.pixels[side] }) as KeypointImage)}
        >
          {captions}
        </Pictures>
      ) : (
        <CloudView
          name={subject.query.name}
          resetKey={`${subject.query.id} ${medium}`}
          panes={panes}
          scales={scales}
          colouring={colouring}
          onColouring={(next) => setColourings({ ...colourings, [medium]: next })}
          onPick={(point) => point ?? setPick(null)}
          renderOverlay={(project, size) => {
            const inPane = createPaneProjector(getLayout(sides.length), project, size);
            const locate = ({ side, keypoint }: KeypointRef) => {
              const point = graph.points[side][keypoint];
              return point && inPane(side, point);
            };
            return medium === 'clouds' && <Keypoints {...keypoints} locate={locate} />;
          }}
        >
          {medium === 'clouds' ? captions : <OverlayCaption subject={subject} tinted={colouring === 'error'} />}
        </CloudView>
      )}
    </div>
  );
}

function formatDetails({ pairs }: PairsExplanation): string[] {
  const overlap = pairs[0]?.fit?.overlap;
  return [
    overlap === undefined ? '' : `${formatPercent(overlap)} explained`,
    ...pairs.map(({ correspondences: links, fit }) => {
      const inlierCount = links.filter(({ inlier }) => inlier).length;
      return fit ? `${inlierCount} of ${formatCount(links.length, 'link')} agree` : 'no pose';
    }),
  ];
}

function OverlayCaption({ subject, tinted }: { subject: Subject; tinted: boolean }): ReactNode {
  const [{ item, role }] = subject.matches;
  return (
    <div className="captions plate">
      <figure aria-label="Overlay">
        <small>{role}, moved onto the query</small>
        <strong>{item.object}</strong>
        {tinted && (
          <small>
            <i className="dot" style={{ background: getSideColor(1) }} />
            The match <i className="dot unexplained" />
            Unexplained
          </small>
        )}
      </figure>
    </div>
  );
}
