import type { Job } from '../../data/job';
import { computeOffsets, pickRows } from '../../data/lists';
import type { Capture, Description } from '../../data/view';
import { IMAGE_DESCRIPTORS, SHAPE_DESCRIPTORS } from '../../features/place-descriptors';
import { Regions } from '../../features/regions';
import { getPixelIndex } from '../../features/surf/keypoints';
import type { Images } from '../../geometry/images';
import type { Gpu } from '../../gpu/gpu';
import type { Scope } from '../../gpu/scope';
import { readRows } from '../../matching/sets';
import { type Codec, hasDescription, readDescription, writeDescription } from '../codec';
import { describeInBatches } from '../frames';
import type { Settings } from '../settings';
import { createImageCodec, createShapeCodec, getShapeConfig, type ShapeConfig } from './codecs';
import { locateKeypoints, type SurfaceKeypoint, sampleSurface } from './surface';
import type { Channel } from './variants';

/**
 * Stores in each capture its image description and the shape descriptions that `channels` need, and returns their
 * codecs. Keypoints are pixel indices.
 */
export async function ensureFramesDescribed(
  gpu: Gpu,
  captures: readonly Capture[],
  channels: Channel[],
  settings: Settings,
  job: Job = {},
): Promise<Codec<Description>[]> {
  const imageCodec = createImageCodec(settings);
  const configs = channels.flatMap((channel) => (channel.kind === 'image' ? [] : getShapeConfig(channel, settings)));
  const shapes = [...new Map(configs.map((config) => [`${config.shape} ${config.on}`, config])).values()];
  const codecs = [imageCodec, ...shapes.map((config) => createShapeCodec(config, settings))];
  await describeInBatches(gpu, captures, codecs, job, async (scope, images, batch) => {
    const isMissing = (codec: Codec<Description>): boolean => batch.some((capture) => !hasDescription(capture, codec));
    if (isMissing(imageCodec)) await scope.runNested((inner) => describeImages(inner, images, batch, settings));
    const missing = shapes.filter((config) => isMissing(createShapeCodec(config, settings)));
    if (missing.length > 0) await describeShapes(scope, images, batch, missing, settings);
  });
  return codecs;
}

async function describeImages(scope: Scope, images: Images, batch: Capture[], settings: Settings): Promise<void> {
  const { extract, length } = IMAGE_DESCRIPTORS[settings.imageDescriptor];
  const { keypoints, rows } = await extract(scope, images, settings.surfThreshold);
  const values = await readRows(scope, rows, keypoints.flat().length, length);
  const starts = computeOffsets(keypoints.map((list) => length * list.length));
  for (const [f, list] of keypoints.entries()) {
    writeDescription(batch[f], createImageCodec(settings), {
      keypoints: new Uint32Array(list.map((keypoint) => getPixelIndex(keypoint, images.args.width))),
      descriptors: values.slice(starts[f], starts[f + 1]),
    });
  }
}

async function describeShapes(
  scope: Scope,
  images: Images,
  batch: Capture[],
  configs: ShapeConfig[],
  settings: Settings,
): Promise<void> {
  const surface = await sampleSurface(scope, images, settings);
  const imagePixels = batch.map((frame) => [...new Set(readDescription(frame, createImageCodec(settings)).keypoints)]);
  for (const [on, group] of Map.groupBy(configs, (config) => config.on)) {
    const keypoints = await locateKeypoints(scope, surface, on === 'surf' ? imagePixels : on);
    // Keypoints that fall on one sample share its descriptor. In index order, neighbours in the list take similar time.
    const points = keypoints.map((list) => [...new Set(list.map(({ point }) => point))].sort((a, b) => a - b));
    const rowByPoint = new Map(points.flat().map((point, row) => [point, row]));
    const getRow = ({ point }: SurfaceKeypoint): number => rowByPoint.get(point) as number;
    const regions = new Regions(scope, surface.grid, points, {
      radius: settings.regionRadius,
      capacity: settings.regionSamples,
      seed: settings.seed,
    });
    for (const config of group) {
      const { describe, length } = SHAPE_DESCRIPTORS[config.shape];
      const { rows, described } = await describe(regions);
      const values = await readRows(scope, rows, rowByPoint.size, length);
      for (const [f, capture] of batch.entries()) {
        const kept = keypoints[f].filter((keypoint) => described[getRow(keypoint)]);
        writeDescription(capture, createShapeCodec(config, settings), {
          keypoints: Uint32Array.from(kept, ({ pixel }) => pixel),
          descriptors: pickRows(values, length, kept.map(getRow)),
        });
      }
    }
  }
}
