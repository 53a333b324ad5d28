import type { Capture } from '../../data/view';
import { IMAGE_DESCRIPTORS, SHAPE_DESCRIPTORS } from '../../features/place-descriptors';
import { type Bag, createBag, sampleTrainingRows } from '../../matching/bag-of-words';
import { computeSpread, fusePoints } from '../../matching/fusion';
import { readDescription } from '../codec';
import type { Settings } from '../settings';
import { createImageCodec, createShapeCodec, getShapeConfig } from './codecs';
import { type Channel, getPointWeight } from './variants';

/** Reads a described capture's rows in one channel. Each row has `length` values. */
export interface BagReader {
  readBag: (capture: Capture) => Bag;
  length: number;
}

/** Point fusion scales each descriptor by its spread over `gallery`. */
export function createBagReader(gallery: readonly Capture[], channel: Channel, settings: Settings): BagReader {
  const image = { codec: createImageCodec(settings), length: IMAGE_DESCRIPTORS[settings.imageDescriptor].length };
  const createReader = ({ codec, length }: typeof image): BagReader => ({
    readBag: (capture) => createBag(readDescription(capture, codec).descriptors, length),
    length,
  });
  if (channel.kind === 'image') return createReader(image);
  const shape = {
    codec: createShapeCodec(getShapeConfig(channel, settings), settings),
    length: SHAPE_DESCRIPTORS[channel.shape].length,
  };
  if (channel.kind === 'shape') return createReader(shape);

  const [imageSpread, shapeSpread] = [image, shape].map((part) =>
    computeSpread(sampleTrainingRows(gallery.map(createReader(part).readBag), settings.trainingSample), part.length),
  );
  const imageScale = getPointWeight(channel.shape, settings) / imageSpread;
  return {
    readBag: (capture) =>
      fusePoints(
        { ...image, description: readDescription(capture, image.codec), scale: imageScale },
        { ...shape, description: readDescription(capture, shape.codec), scale: 1 / shapeSpread },
      ),
    length: image.length + shape.length,
  };
}

/** Equal for all `settings` that give `channel` the same vocabulary. */
export function getChannelKey(channel: Channel, settings: Settings): string {
  const { kind } = channel;
  const { keys } =
    kind === 'image' ? createImageCodec(settings) : createShapeCodec(getShapeConfig(channel, settings), settings);
  const weight = kind === 'point' ? getPointWeight(channel.shape, settings) : '';
  return [kind, keys, weight, settings[`${kind}Words`], settings.trainingSample, settings.seed].join(' ');
}
