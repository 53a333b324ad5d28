import type { Images } from '../geometry/images';
import type { Scope } from '../gpu/scope';
import { DESCRIPTOR_NAMES, DESCRIPTORS, type Descriptor, type DescriptorName } from './descriptors';
import type { Regions } from './regions';
import { type DescriptorRows, SURF_LENGTH } from './stage';
import type { ImageFeatures } from './surf/surf';

// The tables of the descriptors that places are recognised by.

export interface ImageDescriptor {
  title: string;
  length: number;
  /** Increment it whenever the values change, which invalidates cached descriptors. */
  revision: number;
  extract(scope: Scope, images: Images, threshold: number): Promise<ImageFeatures>;
}

export interface ShapeDescriptor {
  title: string;
  length: number;
  revision: number;
  describe(regions: Regions): Promise<DescriptorRows>;
  /** The paper's weight on the image descriptor when the two are fused point by point. */
  pointWeight?: number;
}

const createSurfDescriptor = (title: string, upright: boolean): ImageDescriptor => ({
  title,
  length: SURF_LENGTH,
  revision: 1,
  extract: async (scope, images, threshold) =>
    (await import('./surf/surf')).extractSurf(scope, images, { threshold, upright }),
});

export const IMAGE_DESCRIPTORS = {
  surf: createSurfDescriptor('SURF', false),
  'upright-surf': createSurfDescriptor('Upright SURF', true),
};

const adaptToRegions = (descriptor: Descriptor): ShapeDescriptor => ({
  ...descriptor,
  describe: async (regions) => descriptor.describe(regions.scope, await regions.prepareDescriptorInput()),
});

const SHAPES = {
  d2: {
    title: 'D2',
    length: 16,
    revision: 1,
    pointWeight: 2,
    describe: (regions) => regions.computeShapeDistributions(),
  },
  spin: { title: 'Spin', length: 100, revision: 1, pointWeight: 4, describe: (regions) => regions.computeSpinImages() },
  ...(Object.fromEntries(DESCRIPTOR_NAMES.map((name) => [name, adaptToRegions(DESCRIPTORS[name])])) as Record<
    DescriptorName,
    ShapeDescriptor
  >),
} satisfies Record<string, ShapeDescriptor>;

export type ImageDescriptorName = keyof typeof IMAGE_DESCRIPTORS;
export type ShapeDescriptorName = keyof typeof SHAPES;

export const SHAPE_DESCRIPTORS: Record<ShapeDescriptorName, ShapeDescriptor> = SHAPES;
export const SHAPE_DESCRIPTOR_NAMES = Object.keys(SHAPES) as ShapeDescriptorName[];
