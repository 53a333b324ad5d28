import type { Description } from '../../data/view';
import { DESCRIPTORS, type DescriptorName } from '../../features/descriptors';
import { type Codec, createKeypointCodec } from '../codec';
import type { Settings } from '../settings';

/** The parameters that determine a description. */
export interface DescriptorConfig {
  descriptor: DescriptorName;
  settings: Settings;
  useColor: boolean;
}

export function createCodec({ descriptor, settings: s, useColor }: DescriptorConfig): Codec<Description> {
  const geometry = [s.normalRadius, s.keypointRadius, s.keypointThreshold, s.refineKeypoints, s.descriptorRadius];
  const colorMode = useColor ? 'color' : 'shape';
  return createKeypointCodec([descriptor, DESCRIPTORS[descriptor].revision, colorMode, ...geometry].join(' '));
}
