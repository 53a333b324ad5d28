import type { Job } from '../../data/job';
import type { View } from '../../data/view';
import type { Gpu } from '../../gpu/gpu';
import type { Settings } from '../../methods/settings';
import type { PlaceMethod } from '../../methods/table';
import { Recognizer } from '../recognizer';
import { evaluateMethods } from './evaluation';

interface Parameter {
  title: string;
  values: number[];
  methods: PlaceMethod[];
  getSettings: (value: number) => Partial<Settings>;
  /** Each value gives the views descriptions of its own. */
  changesDescriptions?: boolean;
}

/** The paper's Figure 6, Figure 7 and Table 3. */
export const PARAMETERS = {
  vocabulary: {
    title: 'Words in the vocabulary',
    values: [10, 25, 50, 100, 200, 400],
    methods: ['surf', 'd2', 'spin'],
    getSettings: (words) => ({ imageWords: words, shapeWords: words }),
  },
  region: {
    title: 'Region radius in metres',
    values: [0.1, 0.3, 0.5, 0.7, 1],
    methods: ['d2', 'spin'],
    getSettings: (regionRadius) => ({ regionRadius }),
    changesDescriptions: true,
  },
  weights: {
    title: 'Weight of the image histogram',
    values: [1, 2, 4, 8],
    methods: ['scene-d2', 'scene-spin'],
    getSettings: (sceneWeight) => ({ sceneWeight }),
  },
} satisfies Record<string, Parameter>;

export type ParameterName = keyof typeof PARAMETERS;

export interface ParameterSweep {
  parameter: ParameterName;
  points: { method: PlaceMethod; value: number; rate: number }[];
}

/** The recognition rate at each value of one parameter, the other settings staying as they are. */
export async function sweepParameter(
  gpu: Gpu,
  gallery: readonly View[],
  queries: readonly View[],
  parameter: ParameterName,
  {
    settings,
    signal,
    onProgress,
    recognizer = new Recognizer(gpu, gallery),
  }: Job & { settings: Settings; recognizer?: Recognizer },
): Promise<ParameterSweep> {
  const { values, methods, getSettings, changesDescriptions }: Parameter = PARAMETERS[parameter];
  // Copies keep the descriptions of each value off the caller's views.
  const copyViews = (views: readonly View[]): View[] =>
    views.map((view) => ({ ...view, descriptions: { ...view.descriptions } }));
  const points: ParameterSweep['points'] = [];
  for (const [done, value] of values.entries()) {
    onProgress?.({ stage: `Sweeping the ${parameter}`, done, total: values.length });
    const options = { methods, settings: { ...settings, ...getSettings(value) }, signal };
    const { rows } = await (changesDescriptions
      ? evaluateMethods(gpu, copyViews(gallery), copyViews(queries), options)
      : evaluateMethods(gpu, gallery, queries, { ...options, recognizer }));
    points.push(...rows.map(({ method, object }) => ({ method, value, rate: object.percent })));
  }
  return { parameter, points };
}
