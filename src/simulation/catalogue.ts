import { DOTS, RIBBON, ROUNDEL, STREAKS, STRIPES } from '#shaders/simulation/paint.wgsl';
import * as shapes from '#shaders/simulation/shapes.wgsl';
import type { Vec3 } from '../data/cloud';
import type { Label } from '../data/view';

export const SHAPES = {
  mug: shapes.MUG,
  can: shapes.CAN,
  box: shapes.BOX,
  apple: shapes.APPLE,
  pear: shapes.PEAR,
  bottle: shapes.BOTTLE,
};
export const PATTERNS = { stripes: STRIPES, dots: DOTS, ribbon: RIBBON, roundel: ROUNDEL, streaks: STREAKS };

export interface Model extends Label {
  shape: keyof typeof SHAPES;
  pattern: keyof typeof PATTERNS;
  /** Width, height and depth in metres. */
  size: Readonly<Vec3>;
  /** Base, accent and trim, as 0xRRGGBB. */
  colors: Vec3;
}

const MUG = { category: 'mug', shape: 'mug', size: [0.082, 0.092, 0.082] } as const;
const CAN = { category: 'can', shape: 'can', size: [0.066, 0.115, 0.066], pattern: 'ribbon' } as const;
const BOX = { category: 'box', shape: 'box', size: [0.09, 0.125, 0.04], pattern: 'roundel' } as const;
const APPLE = { category: 'fruit', shape: 'apple', size: [0.08, 0.074, 0.08], pattern: 'streaks' } as const;
const BOTTLE = { category: 'bottle', shape: 'bottle', size: [0.066, 0.155, 0.042] } as const;

/** The first two of each category look similar. */
export const CATALOGUE: readonly Model[] = [
  { ...MUG, object: 'navy striped mug', pattern: 'stripes', colors: [0xf6f1e7, 0x23488f, 0xf6f1e7] },
  { ...MUG, object: 'teal striped mug', pattern: 'stripes', colors: [0xf6f1e7, 0x14787e, 0xf6f1e7] },
  { ...MUG, object: 'polka dot mug', pattern: 'dots', colors: [0xe4502e, 0xfff4e0, 0xfff4e0] },
  { ...CAN, object: 'cola can', colors: [0xd41f2c, 0xffffff, 0x30181a] },
  { ...CAN, object: 'cherry cola can', colors: [0xb0184a, 0xffffff, 0xf9b5cf] },
  { ...CAN, object: 'lime soda can', colors: [0x25a04b, 0xfbe948, 0x0f4f8c] },
  { ...BOX, object: 'corn flakes box', colors: [0xfbc42b, 0xd6302a, 0xfff8e6] },
  { ...BOX, object: 'honey flakes box', colors: [0xf7a425, 0x96401c, 0xfff8e6] },
  { ...BOX, object: 'tea box', size: [0.1, 0.07, 0.055], colors: [0x3b3a8c, 0xe3b94e, 0x1f1d4d] },
  { ...APPLE, object: 'red apple', colors: [0xbd1c25, 0xe8883a, 0xf3cf8a] },
  { ...APPLE, object: 'gala apple', colors: [0xd33f2a, 0xf2cd55, 0xf3cf8a] },
  { ...APPLE, object: 'pear', shape: 'pear', size: [0.068, 0.098, 0.068], colors: [0xa5bf3a, 0xe3cf52, 0x7a5c26] },
  { ...BOTTLE, object: 'shampoo bottle', pattern: 'ribbon', colors: [0x35b6d6, 0xffffff, 0x15548f] },
  { ...BOTTLE, object: 'conditioner bottle', pattern: 'ribbon', colors: [0x6cc7cf, 0xffffff, 0x7d4bb0] },
  { ...BOTTLE, object: 'lotion bottle', pattern: 'dots', colors: [0xf7c9cf, 0xb83a6b, 0xffffff] },
];
