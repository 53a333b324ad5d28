import { MAX_SET_SIZE } from '../../data/limits';
import { range, splitLike } from '../../data/lists';
import { buildGrid, type Grid } from '../../geometry/grid';
import type { Images } from '../../geometry/images';
import { computeHarrisResponses, findCorners } from '../../geometry/keypoints';
import { estimateNormals } from '../../geometry/normals';
import { findNearestSamples, type Samples, sampleByArea, unprojectImages } from '../../geometry/sampling';
import { gatherRows } from '../../gpu/gather';
import type { Scope } from '../../gpu/scope';
import { DEFAULT_SETTINGS, type Settings } from '../settings';

/** Every 16th pixel of a Kinect frame. */
const GRID_KEYPOINTS = 1200;

/** Frames as sampled clouds. */
export interface SampledSurface extends Samples {
  images: Images;
  pixelPoints: GPUBuffer;
  /** At the normals' radius. */
  grid: Grid;
}

/** A keypoint: its pixel, and the point of the batch that represents it. */
export interface SurfaceKeypoint {
  pixel: number;
  point: number;
}

export async function sampleSurface(scope: Scope, images: Images, settings: Settings): Promise<SampledSurface> {
  const pixelPoints = unprojectImages(scope, images, settings.holeSize);
  const samples = await sampleByArea(scope, images, pixelPoints, settings.sampleSpacing, settings.seed);
  const grid = await buildGrid(scope, samples.batch, settings.regionNormalRadius);
  return { ...samples, images, pixelPoints, grid };
}

/** Each frame's keypoints: at given pixels, on a grid, or at corners of the surface. Those without depth are left out. */
export async function locateKeypoints(
  scope: Scope,
  surface: SampledSurface,
  detector: number[][] | 'grid' | 'harris',
): Promise<SurfaceKeypoint[][]> {
  const { images, grid } = surface;
  if (detector === 'harris') {
    const responses = computeHarrisResponses(scope, grid, estimateNormals(scope, grid));
    const corners = await findCorners(scope, grid, responses, DEFAULT_SETTINGS.keypointThreshold);
    const all = Uint32Array.from(corners.flat());
    const pixels = splitLike(
      await scope.readWords(gatherRows(scope, surface.pixelIndices, 1, all), all.length),
      corners,
    );
    return corners.map((indices, f) => {
      const stride = Math.ceil(indices.length / MAX_SET_SIZE);
      return indices.map((point, k) => ({ point, pixel: pixels[f][k] })).filter((_, i) => i % stride === 0);
    });
  }
  const pixels = detector === 'grid' ? images.frames.map(() => listGridPixels(images)) : detector;
  const points = await findNearestSamples(scope, grid, images, surface.pixelPoints, pixels);
  return points.map((indices, f) =>
    indices.flatMap((point, k) => (point === null ? [] : { point, pixel: pixels[f][k] })),
  );
}

function listGridPixels({ area, args: { width, height } }: Images): number[] {
  const step = Math.ceil(Math.sqrt(area / GRID_KEYPOINTS));
  const listCoordinates = (size: number): number[] => range(Math.floor(size / step)).map((i) => i * step + (step >> 1));
  return listCoordinates(height).flatMap((y) => listCoordinates(width).map((x) => y * width + x));
}
