import { IMAGE_DESCRIPTORS, SHAPE_DESCRIPTOR_NAMES } from '../../features/place-descriptors';
import { readDescription } from '../codec';
import type { Method } from '../method';
import { createImageCodec, createShapeCodec } from './codecs';
import { getChannels, VARIANTS, type WordsMethod } from './variants';

/** The place paper's methods: histograms of image words and of shape words, and three ways to fuse them. */
export const bagOfWords = {
  domain: 'places',
  variants: VARIANTS,
  noDescriptorsReason: 'gives no descriptors. It is too dark or plain for SURF, or lacks depth around its keypoints',
  async describe(gpu, captures, { methods, settings, ...job }) {
    const { ensureFramesDescribed } = await import('./describe');
    const codecs = await ensureFramesDescribed(gpu, captures, methods.flatMap(getChannels), settings, job);
    return captures.map((capture) => codecs.some((codec) => readDescription(capture, codec).keypoints.length > 0));
  },
  isOutdatedKey(key, settings) {
    if (!Object.hasOwn(IMAGE_DESCRIPTORS, key.split(' ')[0]) && !key.includes(' on ')) return false;
    const shapeCodecs = SHAPE_DESCRIPTOR_NAMES.flatMap((shape) =>
      (['surf', settings.shapeKeypoints] as const).map((on) => createShapeCodec({ shape, on }, settings)),
    );
    return ![createImageCodec(settings), ...shapeCodecs].some(({ keys }) => keys.includes(key));
  },
  createIndex: async (gpu, gallery) => new (await import('./matcher')).BagOfWordsMatcher(gpu, gallery),
} satisfies Method<WordsMethod>;
