import { lazy, type ReactNode, Suspense, useState } from 'react';
import type { Subject } from '../compare/subject';
import type { PlacedMesh } from '../image/draw-meshes';
import { MediumPicker } from '../shell/MediumPicker';
import { useTask } from '../shell/use-task';
import { engine } from '../store/engine';
import type { SceneResult } from '../store/state';
import { SaveMenu } from './SaveMenu';

const SceneImage = lazy(() => import('./SceneImage'));
const EvidenceView = lazy(() => import('../compare/evidence/EvidenceView'));

type Medium = 'cloud' | 'image' | 'evidence';

interface SceneMediaProps {
  scene: SceneResult;
  /** Of the part that is picked. */
  subject: Subject | null;
  meshes: PlacedMesh[];
  /** Only the 3D view shows the crop box. */
  isCropping: boolean;
  /** The 3D view. */
  children: ReactNode;
}

/** Shows a scene in 3D, as its colour image, or by the evidence for the part that is picked. */
export function SceneMedia({ scene, subject, meshes, isCropping, children }: SceneMediaProps): ReactNode {
  const { id } = scene.query;
  const { value: image } = useTask(`${id}`, () => engine.getImage({ id }));
  const [requestedMedium, setRequestedMedium] = useState<Medium>('cloud');
  const media: Partial<Record<Medium, string>> = {
    cloud: '3D',
    ...(!isCropping && image && { image: 'Image' }),
    ...(!isCropping && subject?.verdict && { evidence: 'Evidence' }),
  };
  const medium = requestedMedium in media ? requestedMedium : 'cloud';
  return (
    <div className="comparison-viewer">
      <div className="media-bar">
        <MediumPicker media={media} value={medium} onChange={setRequestedMedium} />
        <SaveMenu scene={scene} hasImage={Boolean(image)} />
      </div>
      <Suspense>
        {medium === 'cloud' && children}
        {medium === 'image' && image && <SceneImage scene={scene} image={image} meshes={meshes} />}
        {medium === 'evidence' && subject && <EvidenceView subject={{ ...subject, scene: scene.query }} />}
      </Suspense>
    </div>
  );
}
