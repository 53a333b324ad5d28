import { LENGTH as SHOTCOLOR_LENGTH } from '#shaders/features/shotcolor/histograms.wgsl';
import type { DescriptorStage } from './stage';

export interface Descriptor {
  title: string;
  summary: string;
  length: number;
  /** How many values describe shape. The rest describe colour. */
  shapeLength: number;
  /** No value exceeds this. */
  ceiling: number;
  /** The paper's finest cell for the pyramid match. */
  finestSide: number;
  /** Increment it whenever the values change, which invalidates cached descriptors. */
  revision: number;
  /** It imports its kernels on first use, which keeps them off the page's first screen. */
  describe: DescriptorStage;
}

export const DESCRIPTORS = {
  pfhrgb: {
    title: 'PFHRGB',
    summary: 'Angles and colour ratios of all point pairs near a keypoint',
    length: 250,
    shapeLength: 125,
    ceiling: 100,
    finestSide: 1 / 250,
    revision: 1,
    describe: async (scope, input) => (await import('./pfhrgb/pfhrgb')).describePfhrgb(scope, input),
  },
  shotcolor: {
    title: 'SHOTCOLOR',
    summary: 'Normals and colour differences in 32 volumes around a keypoint',
    length: SHOTCOLOR_LENGTH,
    shapeLength: 352,
    ceiling: 1,
    finestSide: 1e-4,
    revision: 1,
    describe: async (scope, input) => (await import('./shotcolor')).describeShotcolor(scope, input),
  },
} satisfies Record<string, Descriptor>;

export type DescriptorName = keyof typeof DESCRIPTORS;

export const DESCRIPTOR_NAMES = Object.keys(DESCRIPTORS) as DescriptorName[];
