import { useMemo } from 'react';
import type { MeshSamples } from '../../client';
import { createVec3 } from '../../data/cloud';
import { dot, getVec3 } from '../../data/framing';
import type { PlacedMesh } from '../image/draw-meshes';
import { useTask } from '../shell/use-task';
import { getGallery } from '../store/engine';
import type { ScanItem, SceneResult } from '../store/state';
import type { Layer } from '../viewer/layers';
import { listSegmentStyles } from './segments';

/** The brightness of a surface that the sensor sees edge-on. */
const AMBIENT_LIGHT = 0.45;

/** The samples are spread less evenly than pixels, so their dots must overlap more. */
const DOT_SIZE = 1.7;
const NO_MESHES: never[] = [];

const samplesByView = new WeakMap<ScanItem, MeshSamples | null>();

/** Null if `view`, one of `gallery`, is not a mesh. */
export async function loadMeshSamples(gallery: ScanItem[], view: ScanItem): Promise<MeshSamples | null> {
  if (!view.triangleCount) return null;
  if (!samplesByView.has(view)) samplesByView.set(view, await (await getGallery(gallery)).sampleMesh(view.id));
  return samplesByView.get(view) ?? null;
}

/** The meshes that were found in a scene, each at its pose. Empty until they have loaded. */
export function usePlacedMeshes(scene: SceneResult): (PlacedMesh & { segment: number })[] {
  const matches = useMemo(
    () => scene.segments.map(({ ranking }) => (ranking.verdict?.known ? ranking.lists[0][0] : undefined)),
    [scene],
  );
  const { value: loaded } = useTask(matches.map((match) => match?.item.id).join(), () =>
    Array.fromAsync(matches, (match) => match && loadMeshSamples(scene.gallery, match.item)),
  );
  const styles = useMemo(() => listSegmentStyles(scene), [scene]);
  return useMemo(() => {
    const meshes = matches.flatMap((match, segment) => {
      const [samples, pose] = [loaded?.[segment], match?.alignment?.pose];
      return samples && pose ? { samples, pose, segment, tint: styles[segment].tint } : [];
    });
    // The same array, so that a scene without meshes is not drawn twice.
    return meshes.length > 0 ? meshes : NO_MESHES;
  }, [matches, loaded, styles]);
}

/** In its tint, lit along the scan's z axis. */
export function createMeshLayer({ samples: { cloud, normals }, pose, tint }: PlacedMesh): Layer {
  const light = createVec3((axis) => pose[8 + axis]);
  const getColor: Layer['getColor'] = (point) => {
    const brightness = AMBIENT_LIGHT + (1 - AMBIENT_LIGHT) * Math.abs(dot(light, getVec3(normals, point)));
    return createVec3((channel) => brightness * tint[channel]);
  };
  return { cloud, pose, getColor, dotSize: DOT_SIZE };
}
