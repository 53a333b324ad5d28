import type { Source } from '../../data/source';
import { type Batch, loadBatch } from '../../geometry/batch';
import { buildGrid, type Grid } from '../../geometry/grid';
import {
  computeHarrisResponses,
  findCorners,
  type Keypoints,
  readCentres,
  refineCorners,
  sampleWhereEmpty,
} from '../../geometry/keypoints';
import { estimateSourceNormals, uploadNormals } from '../../geometry/normals';
import type { Scope } from '../../gpu/scope';
import type { Settings } from '../settings';

/** Precomputed results that replace a stage, for each cloud. */
export interface PrecomputedFeatures {
  normals?: Float32Array[];
  keypoints?: number[][];
}

/** A batch with the inputs of its descriptors. */
export interface Surface {
  batch: Batch;
  normals: GPUBuffer;
  responses: GPUBuffer;
  keypoints: Keypoints;
  /** x, y, z of each cloud's keypoints. */
  centres: Float32Array[];
  /** At the descriptors' radius. */
  grid: Grid;
}

export async function analyseSurface(
  scope: Scope,
  sources: Source[],
  settings: Settings,
  useColor: boolean,
  precomputed: PrecomputedFeatures = {},
): Promise<Surface> {
  const batch = loadBatch(scope, sources, useColor);
  const grids = new Map<number, Grid>();
  const getGrid = async (radius: number): Promise<Grid> => {
    const grid = grids.get(radius) ?? (await buildGrid(scope, batch, radius));
    grids.set(radius, grid);
    return grid;
  };

  const normals = precomputed.normals
    ? uploadNormals(scope, batch, precomputed.normals)
    : await estimateSourceNormals(scope, batch, settings.normalRadius, getGrid);
  const keypointGrid = await getGrid(settings.keypointRadius);
  const responses = computeHarrisResponses(scope, keypointGrid, normals);
  let keypoints = precomputed.keypoints?.map((indices, c) => indices.map((index) => batch.starts[c] + index));
  if (!keypoints) {
    keypoints = await findCorners(scope, keypointGrid, responses, settings.keypointThreshold);
    if (settings.refineKeypoints) keypoints = await refineCorners(scope, keypointGrid, normals, keypoints);
    keypoints = await sampleWhereEmpty(scope, batch, normals, keypoints);
  }
  const grid = await getGrid(settings.descriptorRadius);
  return { batch, normals, responses, keypoints, centres: await readCentres(scope, batch, keypoints), grid };
}
