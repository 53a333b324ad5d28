import { VOXEL_SIDE } from '../../../features/patches';
import type { Scope } from '../../../gpu/scope';
import { createMeshImage } from '../../../verification/meshes/images';
import { searchMeshes } from '../../../verification/meshes/search';
import type { MeshImage } from '../../../verification/meshes/tasks';
import type { MeshHypothesis } from '../../../verification/meshes/verify';
import type { ScanKind, UploadedScan } from '../../../verification/range-image';
import type { SegmentedScene } from '../scenes/split';
import { renderScan } from '../templates';
import type { GalleryModel } from './mesh-index';

export type GalleryHypothesis = MeshHypothesis<GalleryModel>;

/** One image, or six of a scan of all sides. Without `scene`, nothing counts as a table. */
export function renderMeshImages(
  scope: Scope,
  scan: UploadedScan,
  kind: ScanKind,
  scene?: SegmentedScene,
): MeshImage[] {
  const surroundings = {
    supports: (scene?.planes ?? [])
      .filter(({ isSupport }) => isSupport)
      .map((plane) => ({ ...plane, area: plane.pointCount * VOXEL_SIDE ** 2 })),
    segmentAreas: scene?.segments.map(({ voxelCount }) => voxelCount * VOXEL_SIDE ** 2) ?? [],
  };
  return renderScan(scope, scan, kind).map((image) => createMeshImage(scope, image, surroundings));
}

/** Searches each image for each model, in one wait. The best hypothesis comes first. */
export async function findMeshHypotheses(
  scope: Scope,
  images: MeshImage[],
  groups: GalleryModel[][],
  minLocationCount?: number,
): Promise<GalleryHypothesis[]> {
  const searches = images.flatMap((image) =>
    groups.map((models) => searchMeshes(scope, image, models, minLocationCount)),
  );
  return (await Promise.all(searches)).flat().sort((a, b) => b.logOdds - a.logOdds);
}
