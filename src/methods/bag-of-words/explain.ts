import { createCloudFromPixels } from '../../data/frame';
import { pickRows } from '../../data/lists';
import type { Capture, Description } from '../../data/view';
import { IMAGE_DESCRIPTORS, SHAPE_DESCRIPTORS, type ShapeDescriptorName } from '../../features/place-descriptors';
import { readVectors } from '../../geometry/batch';
import { buildGrid } from '../../geometry/grid';
import { loadImages } from '../../geometry/images';
import { computeHarrisResponses } from '../../geometry/keypoints';
import { estimateNormals } from '../../geometry/normals';
import type { Gpu } from '../../gpu/gpu';
import type { Scope } from '../../gpu/scope';
import { readAllDistances } from '../../matching/matrices';
import { readDescription } from '../codec';
import type { FeatureComparison, PlaceFeatureDetails } from '../explanation';
import { readFeatureDetails } from '../feature-details';
import { getFrame } from '../frames';
import type { MethodOptions } from '../method';
import type { Settings } from '../settings';
import { createImageCodec, createShapeCodec } from './codecs';
import { ensureFramesDescribed } from './describe';
import { locateKeypoints, sampleSurface } from './surface';

/** More would hide the picture. */
const MAX_KEYPOINTS = 200;

export async function explainPlaces(
  gpu: Gpu,
  captures: Capture[],
  options: MethodOptions,
): Promise<FeatureComparison<PlaceFeatureDetails>> {
  const { settings, signal } = options;
  await ensureFramesDescribed(
    gpu,
    captures,
    [
      { kind: 'point', shape: 'spin' },
      { kind: 'point', shape: 'd2' },
    ],
    settings,
    options,
  );
  return gpu.run(async (scope) => {
    const sides: PlaceFeatureDetails[] = [];
    for (const capture of captures)
      sides.push(await scope.runNested((inner) => readFrameDetails(inner, capture, settings)));
    const { length } = IMAGE_DESCRIPTORS[settings.imageDescriptor];
    const distances = await readAllDistances(
      scope,
      'l2',
      sides.map(({ descriptors }) => descriptors),
      length,
    );
    return { sides, distances, metric: 'L2', radius: settings.regionRadius };
  }, signal);
}

async function readFrameDetails(scope: Scope, capture: Capture, settings: Settings): Promise<PlaceFeatureDetails> {
  const frame = getFrame(capture);
  const surface = await sampleSurface(scope, loadImages(scope, [frame]), settings);
  const { batch } = surface;
  const normals = estimateNormals(scope, surface.grid);
  const [positions] = await readVectors(scope, batch, batch.buffers.points);
  const cloud = createCloudFromPixels(frame, await scope.readWords(surface.pixelIndices, batch.counts[0]), positions);

  const image = readDescription(capture, createImageCodec(settings));
  const keypoints = (await locateKeypoints(scope, surface, [[...new Set(image.keypoints)]]))[0].slice(0, MAX_KEYPOINTS);
  const pixels = keypoints.map(({ pixel }) => pixel);
  const [details] = await readFeatureDetails(scope, [cloud], {
    grid: await buildGrid(scope, batch, settings.regionRadius),
    normals,
    responses: computeHarrisResponses(scope, surface.grid, normals),
    keypoints: [keypoints.map(({ point }) => point)],
  });
  const findRows = ({ keypoints }: Description): number[] => pixels.map((pixel) => keypoints.indexOf(pixel));
  const pickShapeRows = (shape: ShapeDescriptorName): (Float32Array | null)[] => {
    const description = readDescription(capture, createShapeCodec({ shape, on: 'surf' }, settings));
    return findRows(description).map((row) =>
      row < 0 ? null : pickRows(description.descriptors, SHAPE_DESCRIPTORS[shape].length, [row]),
    );
  };
  return {
    ...details,
    image: { width: frame.width, height: frame.height, colors: frame.colors },
    pixels,
    descriptors: pickRows(image.descriptors, IMAGE_DESCRIPTORS[settings.imageDescriptor].length, findRows(image)),
    spins: pickShapeRows('spin'),
    distributions: pickShapeRows('d2'),
  };
}
