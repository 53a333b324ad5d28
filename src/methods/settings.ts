import { InputError } from '../data/errors';
import type { Domain } from '../data/view';
import type { ImageDescriptorName } from '../features/place-descriptors';

/** The papers' values, where they give one. Null selects the descriptor's own default. */
export const DEFAULT_SETTINGS = {
  normalRadius: 0.01,
  keypointRadius: 0.01,
  keypointThreshold: 1e-7,
  refineKeypoints: true,
  descriptorRadius: 0.05,
  pyramidOrder: 3,
  pyramidSide: null as number | null,
  pyramidFactor: 2,
  pyramidNormalise: true,

  imageDescriptor: 'surf' as ImageDescriptorName,
  surfThreshold: 100,
  shapeKeypoints: 'surf' as 'surf' | 'harris' | 'grid',
  regionRadius: 0.7,
  regionSamples: 256,
  regionNormalRadius: 0.1,
  sampleSpacing: 0.02,
  holeSize: 12,
  imageWords: 100,
  shapeWords: 50,
  pointWords: 100,
  trainingSample: 50_000,
  seed: 0,
  pointWeight: null as number | null,
  sceneWeight: 4,
  decisionWeight: 20,
};

export type Settings = typeof DEFAULT_SETTINGS;
export type SettingName = keyof Settings;

export interface Setting {
  title: string;
  help: string;
  /** The values allowed. A setting with neither is boolean. */
  range?: [number, number];
  choices?: (number | string)[];
  isInteger?: boolean;
}

const RADIUS: Partial<Setting> = { range: [1e-4, 10] };
const WORDS: Partial<Setting> = { range: [1, 8192], isInteger: true };
const WEIGHT: Partial<Setting> = { range: [0, 1000] };

const OBJECT_SETTINGS = {
  normalRadius: { title: 'Normal radius', help: 'Metres around a point that give its normal', ...RADIUS },
  keypointRadius: { title: 'Keypoint radius', help: 'Metres over which Harris3D looks for a corner', ...RADIUS },
  keypointThreshold: {
    title: 'Keypoint threshold',
    help: 'The weakest Harris3D response that counts',
    range: [0, 1],
  },
  refineKeypoints: { title: 'Refine keypoints', help: 'Move each keypoint to where nearby tangent planes meet' },
  descriptorRadius: {
    title: 'Descriptor radius',
    help: 'Metres around a keypoint that its descriptor covers',
    ...RADIUS,
  },
  pyramidOrder: {
    title: 'Pyramid decimals',
    help: 'D2: decimal places that values are rounded to',
    choices: [0, 1, 2, 3, 4],
  },
  pyramidSide: {
    title: 'Pyramid finest side',
    help: 'D2: side of the finest cells, in units of the last decimal',
    range: [1e-6, 1e6],
  },
  pyramidFactor: {
    title: 'Pyramid growth',
    help: 'D2: how much the cells grow from level to level',
    choices: [2, 4, 8, 16],
  },
  pyramidNormalise: {
    title: 'Normalise pyramid',
    help: 'D2: divide by the sets’ sizes, so that large sets are not favoured',
  },
} satisfies Record<string, Setting>;

const PLACE_SETTINGS = {
  imageDescriptor: {
    title: 'Image descriptor',
    help: 'Upright suits a camera that is held level',
    choices: ['surf', 'upright-surf'] satisfies ImageDescriptorName[],
  },
  surfThreshold: { title: 'SURF threshold', help: 'The weakest Hessian response that counts', range: [0, 1e6] },
  shapeKeypoints: {
    title: 'Shape keypoints',
    help: 'Where shape is described, other than in point fusion',
    choices: ['surf', 'harris', 'grid'],
  },
  regionRadius: {
    title: 'Region radius',
    help: 'Metres around a keypoint that its shape descriptor covers',
    ...RADIUS,
  },
  regionSamples: {
    title: 'Region samples',
    help: 'Spin images and distributions use so many points of a region',
    range: [2, 2000],
    isInteger: true,
  },
  regionNormalRadius: {
    title: 'Region normal radius',
    help: 'Metres that give a normal, and a Harris3D corner',
    ...RADIUS,
  },
  sampleSpacing: {
    title: 'Sample spacing',
    help: 'One point is kept in each cube of so many metres; 0 keeps all',
    range: [0, 1],
  },
  holeSize: {
    title: 'Hole size',
    help: 'Holes in depth up to so many pixels wide are filled',
    range: [0, 100],
    isInteger: true,
  },
  imageWords: { title: 'Image words', help: 'The size of the image descriptors’ vocabulary', ...WORDS },
  shapeWords: { title: 'Shape words', help: 'The size of the shape descriptors’ vocabulary', ...WORDS },
  pointWords: { title: 'Point-fusion words', help: 'The size of the joined descriptors’ vocabulary', ...WORDS },
  trainingSample: {
    title: 'Training sample',
    help: 'A vocabulary is learned from at most so many descriptors',
    range: [1, 1e8],
    isInteger: true,
  },
  seed: { title: 'Seed', help: 'Of all sampling, and of k-means++', range: [0, 2 ** 31], isInteger: true },
  pointWeight: {
    title: 'Point-fusion weight',
    help: 'Of the image descriptor, the shape descriptor’s being 1',
    ...WEIGHT,
  },
  sceneWeight: {
    title: 'Scene-fusion weight',
    help: 'Of the image histogram, the shape histogram’s being 1',
    ...WEIGHT,
  },
  decisionWeight: {
    title: 'Decision-fusion weight',
    help: 'Of the rank by image, the rank by shape’s being 1',
    ...WEIGHT,
  },
} satisfies Record<string, Setting>;

export const SETTINGS: Record<SettingName, Setting> = { ...OBJECT_SETTINGS, ...PLACE_SETTINGS };

export const SETTING_NAMES = {
  objects: Object.keys(OBJECT_SETTINGS),
  places: Object.keys(PLACE_SETTINGS),
} as Record<Domain, SettingName[]>;

export function resolveSettings(overrides: Partial<Settings> = {}): Settings {
  const entries = (Object.keys(SETTINGS) as SettingName[]).map((name) => {
    const value = overrides[name] ?? DEFAULT_SETTINGS[name];
    const { title, range, choices, isInteger } = SETTINGS[name];
    const number = isInteger && !Number.isInteger(value) ? Number.NaN : Number(value);
    if (value !== null && range && !(number >= range[0] && number <= range[1])) {
      throw new InputError(`${title} must be a ${isInteger ? 'whole ' : ''}number from ${range[0]} to ${range[1]}`);
    }
    if (choices && !choices.includes(value as number))
      throw new InputError(`${title} must be one of ${choices.join(', ')}`);
    return [name, value];
  });
  return Object.fromEntries(entries);
}
