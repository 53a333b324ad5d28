import { ArrowLeft, Crop, ScanSearch } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import type { Bounds } from '../../client';
import { createVec3, type Vec3 } from '../../data/cloud';
import { formatCount } from '../../report/plurals';
import { Comparison } from '../compare/Comparison';
import { PosePanel } from '../compare/pairs/PosePanel';
import { isBestMatch, type Subject } from '../compare/subject';
import type { PlacedMesh } from '../image/draw-meshes';
import { SimulatedBadge } from '../shell/Thumbnail';
import { useBackToClose } from '../shell/use-back-to-close';
import { clearPart, extractPart, pickSegment, setCrop } from '../store/scenes';
import { isDefaultMethod, type ScenePart, type SceneResult, useDomainState } from '../store/state';
import { CloudView } from '../viewer/CloudView';
import type { Box, Layer, Pane } from '../viewer/layers';
import type { OnPick } from '../viewer/use-picks';
import { CropPanel } from './CropPanel';
import { centreBounds, createInitialCrop, createInsideTest } from './crop';
import { createMeshLayer, usePlacedMeshes } from './meshes';
import { SceneMedia } from './SceneMedia';
import { listSegmentStyles } from './segments';

/** How much of a point's colour is its segment's. */
const TINT = 0.22;
/** Among more, those without a name show only their numbers. */
const MANY_SEGMENTS = 12;
/** Beside the part that is picked, the rest fades towards grey. */
const FADE = 0.55;
const GREY: Vec3 = [150, 150, 150];

/** A scene with its segments, or the part that is picked beside its match. `subject` is of that part. */
export default function SceneView({ scene, subject }: { scene: SceneResult; subject: Subject | null }): ReactNode {
  const part = useDomainState((domainState) => domainState.part);
  const [comparing, setComparing] = useState(false);
  const crop = useDomainState((domainState) => domainState.crop);
  const [colouring, setColouring] = useState('rgb');
  const meshes = usePlacedMeshes(scene);
  const panes = useMemo(() => [createPane(scene, part, crop, meshes)], [scene, part, crop, meshes]);
  const { query, labels } = scene;
  const match = subject?.matches[0];
  useBackToClose(() => setComparing(false), comparing && subject !== null);
  if (comparing && subject) {
    return (
      <div className="part">
        <button type="button" onClick={() => setComparing(false)}>
          <ArrowLeft size={15} /> Back to the scene
        </button>
        <Comparison subject={subject} />
      </div>
    );
  }

  const onPick: OnPick = (picked, { shiftKey }) => {
    if (crop) return picked && setCrop(centreBounds(crop, picked.position));
    const segment = picked ? (meshes[picked.layer - 1]?.segment ?? labels[picked.point]) : -1;
    if (segment >= 0) void pickSegment(scene, segment, shiftKey);
    else if (!shiftKey) clearPart(scene);
  };
  const cropButton = (
    <button
      type="button"
      className="crop-tool"
      aria-pressed={crop !== null}
      onClick={() =>
        setCrop(crop ? null : createInitialCrop(scene.bounds, (scene.segments[part?.segments[0] ?? 0] ?? scene).bounds))
      }
    >
      <Crop size={14} /> Crop box
    </button>
  );
  return (
    <section className="comparison of-pairs" aria-label="Scene">
      <SceneMedia scene={scene} subject={subject} meshes={meshes} isCropping={crop !== null}>
        <CloudView
          name={query.name}
          resetKey={query.id}
          panes={panes}
          colouring={colouring}
          onColouring={setColouring}
          onPick={onPick}
          onSelect={(selection) => (selection ? extractPart(scene, selection.flags) : clearPart(scene))}
          selected={part?.flags ?? null}
          tools={cropButton}
        >
          <div className="captions plate">
            <figure aria-label="Query">
              <small>
                Scene <SimulatedBadge when={query.simulated} />
              </small>
              <strong>{query.simulated ? query.object : query.name}</strong>
              <small>{`${formatCount(query.pointCount, 'point')} · ${formatCount(scene.segments.length, 'segment')}`}</small>
            </figure>
          </div>
        </CloudView>
      </SceneMedia>
      {crop && <CropPanel scene={scene} crop={crop} />}
      {!crop && match && (
        <PosePanel
          subject={subject}
          alignment={match.alignment}
          isSought={isDefaultMethod(subject.method) && isBestMatch(subject)}
        >
          <button type="button" onClick={() => setComparing(true)}>
            <ScanSearch size={14} /> Show the match
          </button>
        </PosePanel>
      )}
      {!crop && !match && (
        <div className="pose">
          <div>
            <h2>{part ? 'Name it to teach it' : 'Click a thing to see its match, or to name it'}</h2>
            <p className="note">
              Shift + click joins the segments of one object. The crop box, or Shift + drag, cuts out what has no
              segment.
            </p>
          </div>
        </div>
      )}
    </section>
  );
}

function createPane(scene: SceneResult, part: ScenePart | null, crop: Bounds | null, meshes: PlacedMesh[]): Pane {
  const { cloud, anchor, labels, segments } = scene;
  if (crop) {
    const boxes = [{ ...crop, label: 'Crop box', color: '#56b4e9', selected: true }];
    return { layers: [{ cloud, highlights: createInsideTest(crop, cloud) }], boxes, anchor };
  }
  const styles = listSegmentStyles(scene);
  const getColor: Layer['getColor'] = (point) => {
    const tint = styles[labels[point]]?.tint;
    const [towards, fraction] = part ? [GREY, part.flags[point] ? 0 : FADE] : [tint ?? GREY, tint ? TINT : 0];
    return createVec3((channel) => {
      const original = cloud.colors?.[3 * point + channel] ?? (part?.flags[point] ? 255 : GREY[channel]);
      return original + fraction * (towards[channel] - original);
    });
  };
  const boxes = segments.map(
    ({ bounds }, s): Box => ({
      ...bounds,
      label: styles[s].name ?? (segments.length > MANY_SEGMENTS ? `${s + 1}` : styles[s].title),
      color: styles[s].color,
      selected: part?.segments.includes(s),
      dashed: !styles[s].name && scene.gallery.length > 0,
      onSelect: ({ shiftKey }) => pickSegment(scene, s, shiftKey),
    }),
  );
  return { layers: [{ cloud, getColor }, ...meshes.map(createMeshLayer)], boxes, anchor };
}
