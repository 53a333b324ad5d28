import { DESCRIPTOR_NAMES, DESCRIPTORS, type DescriptorName } from '../../features/descriptors';
import { DISTANCE_NAMES, DISTANCES, type DistanceName } from '../../matching/distances';
import type { Pyramid } from '../../matching/pyramid';
import type { Variant } from '../method';
import type { Settings } from '../settings';

export type SetMethod = `${DescriptorName}:${DistanceName}`;

export const VARIANTS = DESCRIPTOR_NAMES.flatMap((descriptor) =>
  DISTANCE_NAMES.map(
    (distance): Variant<SetMethod> => ({
      name: `${descriptor}:${distance}`,
      title: `${DESCRIPTORS[descriptor].title} ${distance.toUpperCase()}`,
      summary: DISTANCES[distance].title,
      inPaper: true,
      family: descriptor,
      isPreferred: descriptor === 'pfhrgb' && distance === 'd7',
      components: {
        Descriptor: {
          name: descriptor,
          title: DESCRIPTORS[descriptor].title,
          summary: DESCRIPTORS[descriptor].summary,
        },
        Distance: { name: distance, title: distance.toUpperCase(), summary: DISTANCES[distance].title },
      },
    }),
  ),
);

export function splitMethodName(method: SetMethod): { descriptor: DescriptorName; distance: DistanceName } {
  const [descriptor, distance] = method.split(':') as [DescriptorName, DistanceName];
  return { descriptor, distance };
}

export function listDescriptors(methods: SetMethod[]): DescriptorName[] {
  return [...new Set(methods.map((method) => splitMethodName(method).descriptor))];
}

export function getPyramid(descriptor: DescriptorName, settings: Settings): Pyramid {
  return {
    ceiling: DESCRIPTORS[descriptor].ceiling,
    order: settings.pyramidOrder,
    finestSide: settings.pyramidSide ?? DESCRIPTORS[descriptor].finestSide,
    factor: settings.pyramidFactor,
    normalise: settings.pyramidNormalise,
  };
}
