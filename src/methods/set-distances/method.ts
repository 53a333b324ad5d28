import { MAX_SET_SIZE } from '../../data/limits';
import { hasColor } from '../../data/view';
import { DESCRIPTOR_NAMES, type DescriptorName } from '../../features/descriptors';
import { readDescription } from '../codec';
import type { Method } from '../method';
import { createCodec } from './codecs';
import { listDescriptors, type SetMethod, VARIANTS } from './variants';

/** The object paper's methods: a distance between two sets of local descriptors. */
export const setDistances = {
  domain: 'objects',
  variants: VARIANTS,
  noDescriptorsReason: `gives no descriptors. Its points lie over a centimetre apart, or it has over ${MAX_SET_SIZE} keypoints (cut the object out of its scene)`,
  async describe(gpu, captures, { methods, settings, ...job }) {
    const { ensureDescribed } = await import('./describe');
    const descriptors = listDescriptors(methods);
    for (const [useColor, group] of Map.groupBy(captures, hasColor))
      await ensureDescribed(gpu, group, descriptors, { settings, useColor }, job);
    return captures.map((capture) =>
      descriptors.some((descriptor) => {
        const codec = createCodec({ descriptor, settings, useColor: hasColor(capture) });
        return readDescription(capture, codec).keypoints.length > 0;
      }),
    );
  },
  isOutdatedKey(key, settings) {
    // The bag-of-words method stores the same descriptors for places, under keys without a colour mode.
    const [descriptor, , colorMode] = key.split(' ') as [DescriptorName, string, string];
    if (!DESCRIPTOR_NAMES.includes(descriptor) || !['color', 'shape'].includes(colorMode)) return false;
    return !createCodec({ descriptor, settings, useColor: colorMode === 'color' }).keys.includes(key);
  },
  createIndex: async (gpu, gallery) => new (await import('./matcher')).SetMatcher(gpu, gallery),
} satisfies Method<SetMethod>;
