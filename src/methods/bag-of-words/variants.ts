import { SHAPE_DESCRIPTOR_NAMES, SHAPE_DESCRIPTORS, type ShapeDescriptorName } from '../../features/place-descriptors';
import type { Variant } from '../method';
import { DEFAULT_SETTINGS, type Settings } from '../settings';

export const FUSIONS = {
  point: {
    title: 'Point',
    summary: 'Joins the two descriptors at each keypoint, before clustering',
    weight: 'pointWeight',
  },
  scene: { title: 'Scene', summary: 'Joins the two histograms of words', weight: 'sceneWeight' },
  decision: { title: 'Decision', summary: 'Joins the two rankings', weight: 'decisionWeight' },
} as const;

export type Fusion = keyof typeof FUSIONS;
export type WordsMethod = 'surf' | ShapeDescriptorName | `${Fusion}-${ShapeDescriptorName}`;

/** One bag of words: of the image descriptor, of a shape descriptor, or of both concatenated at each keypoint. */
export type Channel = { kind: 'image' } | { kind: 'shape' | 'point'; shape: ShapeDescriptorName };

/** The shape descriptors of the paper's Table 4. */
const PAPER_SHAPES: ShapeDescriptorName[] = ['d2', 'spin'];

const NAMES: WordsMethod[] = [
  'surf',
  ...SHAPE_DESCRIPTOR_NAMES,
  ...(Object.keys(FUSIONS) as Fusion[]).flatMap((fusion) =>
    SHAPE_DESCRIPTOR_NAMES.map((shape) => `${fusion}-${shape}` as const),
  ),
];

export const VARIANTS = NAMES.map((name): Variant<WordsMethod> => {
  const { fusion, shape } = splitPlaceMethodName(name);
  const title = shape ? SHAPE_DESCRIPTORS[shape].title : 'SURF';
  return {
    name,
    title: fusion ? `${FUSIONS[fusion].title} fusion, ${title}` : title,
    summary: fusion ? FUSIONS[fusion].summary : 'One bag of words',
    inPaper: !shape || PAPER_SHAPES.includes(shape),
    family: 'places',
    baselines: ['surf', getShapeDescriptor(name)],
    isOrdinal: fusion === 'decision',
    isPreferred: name === 'scene-spin',
    components: {
      ...(shape && { 'Shape descriptor': { name: shape, title } }),
      ...(fusion && {
        Fusion: { name: fusion, title: `${FUSIONS[fusion].title} fusion`, summary: FUSIONS[fusion].summary },
      }),
    },
    weight: fusion &&
      shape && { setting: FUSIONS[fusion].weight, defaultValue: getPointWeight(shape, DEFAULT_SETTINGS) },
  };
});

export function splitPlaceMethodName(method: WordsMethod): { fusion?: Fusion; shape?: ShapeDescriptorName } {
  if (method === 'surf') return {};
  const [shape, fusion] = method.split('-').reverse() as [ShapeDescriptorName, Fusion?];
  return { fusion, shape };
}

/** The shape descriptor to show beside `method`, which is the spin image if it has none. */
export function getShapeDescriptor(method: WordsMethod): ShapeDescriptorName {
  return splitPlaceMethodName(method).shape ?? 'spin';
}

export function getPointWeight(shape: ShapeDescriptorName, settings: Settings): number {
  return settings.pointWeight ?? SHAPE_DESCRIPTORS[shape].pointWeight ?? 1;
}

/** The image channel comes first. */
export function getChannels(method: WordsMethod): Channel[] {
  const { fusion, shape } = splitPlaceMethodName(method);
  if (!shape) return [{ kind: 'image' }];
  if (fusion === 'point') return [{ kind: 'point', shape }];
  return fusion ? [{ kind: 'image' }, { kind: 'shape', shape }] : [{ kind: 'shape', shape }];
}
