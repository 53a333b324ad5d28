import type { Job } from '../../data/job';
import { range } from '../../data/lists';
import type { Capture, Description } from '../../data/view';
import { loadDescriptions } from '../../data/view-loader';
import {
  type ColorHistogram,
  computeColorHistograms,
  readColorHistogram,
} from '../../features/landmarks/color-histogram';
import { DENSE_COLOR_LENGTH, describeDenseColors } from '../../features/landmarks/dense-colors';
import {
  allocateLandmarkSlots,
  describeLandmarks,
  detectLandmarks,
  LANDMARK_LENGTH,
  type Landmarks,
  readLandmarks,
  type SurfOrientation,
} from '../../features/landmarks/landmarks';
import { readRowSet } from '../../features/landmarks/row-sets';
import { allocateSurfaceSlots, describeSurfaces, readSurface } from '../../features/landmarks/surfaces';
import type { Gpu } from '../../gpu/gpu';
import { type Codec, readDescription, writeDescription } from '../codec';
import { describeInBatches } from '../frames';

/** Raise the number whenever the values change, so that galleries recompute theirs. */
export const REVISION = 'landmarks 2';

/** The lengths of the rows that `getWordRows` returns. */
export const WORD_ROW_LENGTHS = [LANDMARK_LENGTH, DENSE_COLOR_LENGTH];

export interface FrameColors {
  denseColors: Description;
  histogram: ColorHistogram;
}

/** A frame without landmarks is black or blank, so its colours carry no information. */
const NO_COLORS: FrameColors = {
  denseColors: { keypoints: new Uint32Array(), descriptors: new Float32Array() },
  histogram: { bins: new Uint32Array(), values: new Float32Array() },
};

export const HISTOGRAM_CODEC: Codec<ColorHistogram> = {
  keys: [`${REVISION} palette`],
  encode: ({ bins, values }) => [{ keypoints: bins, descriptors: values }],
  decode: ([{ keypoints: bins, descriptors: values }]) => ({ bins, values }),
};

export const COLOR_CODEC: Codec<FrameColors> = {
  keys: [`${REVISION} swatches`, ...HISTOGRAM_CODEC.keys],
  encode: ({ denseColors, histogram }) => [denseColors, ...HISTOGRAM_CODEC.encode(histogram)],
  decode: ([denseColors, histogram]) => ({ denseColors, histogram: HISTOGRAM_CODEC.decode([histogram]) }),
};

/** The words of surface.wgsl's `Surface`. */
export const SURFACE_CODEC: Codec<Uint32Array> = {
  keys: [`${REVISION} surface`],
  encode: (keypoints) => [{ keypoints, descriptors: new Float32Array() }],
  decode: ([{ keypoints }]) => keypoints,
};

export const LANDMARK_CODECS = { upright: createLandmarkCodec('upright'), turned: createLandmarkCodec('turned') };

function createLandmarkCodec(orientation: SurfOrientation): Codec<Landmarks> {
  return {
    keys: [`${REVISION} ${orientation}`, `${REVISION} ${orientation} positions`],
    encode: ({ pixels, rows, positions }) =>
      [rows, positions].map((descriptors) => ({ keypoints: pixels, descriptors })),
    decode: ([{ keypoints: pixels, descriptors: rows }, { descriptors: positions }]) => ({ pixels, rows, positions }),
  };
}

/** Stores in each capture its upright landmarks and its colours, unless it has them. One that gets them also gets its surface. */
export async function ensureLandmarks(gpu: Gpu, captures: readonly Capture[], job: Job): Promise<void> {
  const keys = [...LANDMARK_CODECS.upright.keys, ...COLOR_CODEC.keys];
  await loadDescriptions(captures, keys);
  await describeInBatches(gpu, captures, [{ keys }], job, async (scope, images, batch) => {
    const [output, surfaces] = [allocateLandmarkSlots(scope, batch.length), allocateSurfaceSlots(scope, batch.length)];
    const detection = detectLandmarks(scope, images);
    describeLandmarks(scope, detection, 'upright', output, range(batch.length));
    describeSurfaces(scope, detection, surfaces, range(batch.length));
    const [denseColors, histograms] = [describeDenseColors(scope, detection), computeColorHistograms(scope, detection)];
    const storeFrame = async (capture: Capture, f: number): Promise<void> => {
      const [landmarks, surface, descriptors, histogram] = await Promise.all([
        readLandmarks(scope, output, f),
        readSurface(scope, surfaces, f),
        readRowSet(scope, denseColors, f),
        readColorHistogram(scope, histograms, f),
      ]);
      const colors = { denseColors: { keypoints: denseColors.pixels[f], descriptors }, histogram };
      writeDescription(capture, LANDMARK_CODECS.upright, landmarks);
      writeDescription(capture, SURFACE_CODEC, surface);
      writeDescription(capture, COLOR_CODEC, landmarks.pixels.length > 0 ? colors : NO_COLORS);
    };
    await Promise.all(batch.map(storeFrame));
  });
}

export function getLandmarks(capture: Capture, orientation: SurfOrientation): Landmarks {
  return readDescription(capture, LANDMARK_CODECS[orientation]);
}

export function hasLandmarks(capture: Capture): boolean {
  return getLandmarks(capture, 'upright').pixels.length > 0;
}

/** The rows that are quantised to words, for each vocabulary: upright landmarks, and dense colour descriptors. */
export function getWordRows(capture: Capture): Float32Array[] {
  return [getLandmarks(capture, 'upright').rows, readDescription(capture, COLOR_CODEC).denseColors.descriptors];
}
