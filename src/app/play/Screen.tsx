import { lazy, type ReactNode, Suspense, useMemo } from 'react';
import type { ScanImage } from '../../client';
import { drawMeshes } from '../image/draw-meshes';
import { ImageView, type Mark } from '../image/ImageView';
import { projectPoint } from '../image/paths';
import { createImageData } from '../shell/images';
import type { FrameResult } from './frames';
import type { Player } from './store';

const DepthScreen = lazy(() => import('./DepthScreen'));

/** The frame displayed, with a labelled box round each object in it. */
export function Screen({ player: { shown, anchor, source, isInterrupted } }: { player: Player }): ReactNode {
  if (!shown) {
    const activity = Number.isFinite(source.frameCount) ? 'Recognising' : 'Waiting for';
    return (
      <p className="empty">{isInterrupted ? 'Stopped. Press play to continue.' : `${activity} the first frame…`}</p>
    );
  }
  const { result, position } = shown;
  const name = source.getName(position);
  if (result?.cloud && anchor) {
    return (
      <Suspense fallback={<div />}>
        <DepthScreen name={name} cloud={result.cloud} anchor={anchor} result={result} />
      </Suspense>
    );
  }
  if (result?.image) return <ImageScreen name={name} image={result.image} result={result} />;
  return <p className="empty">{name} could not be read. See the notice, or step on.</p>;
}

function ImageScreen({ name, image, result }: { name: string; image: ScanImage; result: FrameResult }): ReactNode {
  const { objects, meshes } = result;
  const { camera } = image;
  const imageData = useMemo(() => drawMeshes(createImageData(image), image.camera, meshes), [image, meshes]);
  const marks = objects.flatMap(({ id, label, tint, pixels, box, trail }, index): Mark | [] => {
    if (!pixels) return [];
    const path = trail.map((centroid, i) => `${i === 0 ? 'M' : 'L'}${projectPoint(camera, centroid)}`).join('');
    return {
      key: id ?? index,
      label,
      color: label ? `rgb(${tint})` : '#ffffff',
      pixels,
      box,
      trail: path,
      isUnknown: !label,
    };
  });
  return <ImageView name={name} image={imageData} camera={camera} marks={marks} />;
}
