import { type ReactNode, useMemo } from 'react';
import type { ScanImage } from '../../client';
import { getVec3 } from '../../data/framing';
import { drawMeshes, type PlacedMesh } from '../image/draw-meshes';
import { ImageView, type Mark } from '../image/ImageView';
import { createOutlinePath, projectPoint } from '../image/paths';
import { createImageData } from '../shell/images';
import { clearPart, pickSegment } from '../store/scenes';
import { type SceneResult, useDomainState } from '../store/state';
import { listSegmentStyles } from './segments';

/** Among more, those without a name have no label. */
const MAX_LABELLED_SEGMENTS = 12;

/** A scene's colour image, with the box and the outline of each object. */
export default function SceneImage(props: { scene: SceneResult; image: ScanImage; meshes: PlacedMesh[] }): ReactNode {
  const { scene, image, meshes } = props;
  const picked = useDomainState((domainState) => domainState.part?.segments);
  const pixelLabels = useMemo(() => computePixelLabels(scene, image), [scene, image]);
  const marks = useMemo(() => createMarks(scene, pixelLabels, image.width), [scene, pixelLabels, image]);
  const imageData = useMemo(() => drawMeshes(createImageData(image), image.camera, meshes), [image, meshes]);
  return (
    <ImageView
      name={`${scene.query.name}, with its objects marked`}
      image={imageData}
      camera={image.camera}
      marks={marks.map((mark, segment) => ({ ...mark, isSelected: picked?.includes(segment) }))}
      onPick={([x, y], { shiftKey }) => {
        const segment = pixelLabels[y * image.width + x];
        if (segment >= 0) void pickSegment(scene, segment, shiftKey);
        else if (!shiftKey) clearPart(scene);
      }}
    />
  );
}

/** For each pixel, an index into the scene's segments, or −1. */
function computePixelLabels({ cloud, labels }: SceneResult, { width, height, camera }: ScanImage): Int32Array {
  const pixelLabels = new Int32Array(width * height).fill(-1);
  for (let point = 0; point < labels.length; point++) {
    if (labels[point] < 0) continue;
    const [x, y] = projectPoint(camera, getVec3(cloud.positions, point));
    pixelLabels[Math.round(y) * width + Math.round(x)] = labels[point];
  }
  return pixelLabels;
}

function createMarks(scene: SceneResult, pixelLabels: Int32Array, width: number): Mark[] {
  return listSegmentStyles(scene).map(({ name, title, color }, segment): Mark => {
    const { box, pixels } = scene.report.objects[segment];
    const rectangle = pixels ?? [0, 0, 0, 0];
    return {
      key: segment,
      label: scene.segments.length > MAX_LABELLED_SEGMENTS ? name : title,
      color,
      pixels: rectangle,
      box,
      outline: createOutlinePath(pixelLabels, width, segment, rectangle),
      isUnknown: !name,
      onSelect: ({ shiftKey }) => pickSegment(scene, segment, shiftKey),
    };
  });
}
