import { type ReactNode, useMemo, useState } from 'react';
import type { PoseTarget } from '../../../client';
import type { Vec3 } from '../../../data/cloud';
import { computeDisplacement, computeRotationAngle } from '../../../data/pose';
import { formatConfidence, formatLength, formatPercent } from '../../../data/quantities';
import { drawMeshes } from '../../image/draw-meshes';
import { ImageView } from '../../image/ImageView';
import { createImageData } from '../../shell/images';
import { Segmented } from '../../shell/Segmented';
import { useTask } from '../../shell/use-task';
import type { Inspection } from '../../store/state';
import { InspectionBar } from '../InspectionBar';
import { loadTarget, type PoseSet } from './store';

const OVERLAYS = { both: 'Both', truth: 'True', estimate: 'Found', none: 'Neither' };
const TINTS: Record<'truth' | 'estimate', Vec3> = { truth: [0, 220, 160], estimate: [255, 130, 30] };

/** A target's image, with its mesh at the true pose and at the estimated one. */
export function OpenedTarget({ poseSet, inspection }: { poseSet: PoseSet; inspection: Inspection }): ReactNode {
  const index = inspection.queries[inspection.position];
  const target = poseSet.report.outcomes[index];
  const { value: loaded, isPending, retry } = useTask(`${index}`, (job) => loadTarget(poseSet, target, job));
  const [overlay, setOverlay] = useState<keyof typeof OVERLAYS>('both');
  const imageData = useMemo(() => {
    if (!loaded) return undefined;
    const { image, samples } = loaded;
    const poses = { truth: target.truePose, estimate: target.estimatedPose };
    const meshes = (['truth', 'estimate'] as const).flatMap((kind) =>
      poses[kind] && (overlay === 'both' || overlay === kind) ? { samples, pose: poses[kind], tint: TINTS[kind] } : [],
    );
    return drawMeshes(createImageData(image), image.camera, meshes);
  }, [loaded, target, overlay]);
  const title = `Object ${target.objectId} in scene ${target.sceneId}, image ${target.imageId}`;
  return (
    <>
      <InspectionBar inspection={inspection}>{title}</InspectionBar>
      <section className="opened-target" aria-label="Target" aria-busy={isPending}>
        {loaded && imageData ? (
          <ImageView name={title} image={imageData} camera={loaded.image.camera} marks={[]} />
        ) : (
          <div className="empty">
            {!isPending && (
              <button type="button" onClick={retry}>
                Show the target
              </button>
            )}
          </div>
        )}
        <div className="toolbar">
          <Segmented label="Draw the pose" options={OVERLAYS} value={overlay} onChange={setOverlay} />
          <p>
            <i className="dot" style={{ background: `rgb(${TINTS.truth})` }} /> True pose{' '}
            <i className="dot" style={{ background: `rgb(${TINTS.estimate})` }} /> Found pose
          </p>
          <p className="number">{formatErrors(target, loaded?.samples.cloud.origin)}</p>
        </div>
      </section>
    </>
  );
}

/** `centre` is that of the mesh, in its own coordinates. */
function formatErrors({ truePose, estimatedPose, confidence, errors }: PoseTarget, centre?: Vec3): string {
  if (!estimatedPose || !errors) return 'No pose was found for it.';
  return [
    `${formatLength(computeDisplacement(truePose, estimatedPose, centre), 2)} and ${computeRotationAngle(truePose, estimatedPose).toFixed(1)}° apart`,
    `MSSD ${formatPercent(errors.mssd)} of the diameter`,
    `MSPD ${errors.mspd.toFixed(1)} pixels`,
    `Confidence ${formatConfidence(confidence ?? 0)}`,
  ].join(' · ');
}
