import type { EvaluationRow } from '../../src/engine/evaluation/evaluation';
import { evaluateMethods } from '../../src/engine/evaluation/evaluation';
import type { Gpu } from '../../src/gpu/gpu';
import { type SetMethod, splitMethodName, VARIANTS } from '../../src/methods/set-distances/variants';
import { resolveSettings, type Settings } from '../../src/methods/settings';
import { loadViews, readEntries } from '../data';
import { checkShortfalls, printTable, readBaselines } from './tables';

type Baselines = Record<string, Record<string, Record<string, { object: number } | undefined>>>;

/** One change from the paper's parameters at a time. */
const PYRAMID_SWEEP: Partial<Settings>[] = [
  {},
  ...[0, 1, 2, 4].map((pyramidOrder) => ({ pyramidOrder })),
  ...[0.003, 0.005, 1, 1.2, 1.4, 1.7, 100, 1000].map((pyramidSide) => ({ pyramidSide })),
  ...[4, 8].map((pyramidFactor) => ({ pyramidFactor })),
  { pyramidNormalise: false },
];

export async function measureObjects(gpu: Gpu): Promise<void> {
  const baselines = readBaselines<Baselines>('objects');
  for (const set of ['turntable', 'tabletop']) {
    const views = await loadViews(await readEntries(set, 'objects'));
    const [gallery, queries] = ['gallery', 'query'].map((split) => views.filter(({ entry }) => entry.split === split));
    const computeRows = async (
      methods: SetMethod[],
      settings?: Partial<Settings>,
    ): Promise<EvaluationRow<SetMethod>[]> =>
      (await evaluateMethods(gpu, gallery, queries, { methods, settings: resolveSettings(settings) })).rows;

    const shortfalls: number[] = [];
    const table = (await computeRows(VARIANTS.map(({ name }) => name))).map(({ method, category, object }) => {
      const { descriptor, distance } = splitMethodName(method);
      const pcl = baselines[set][descriptor][distance.toUpperCase()]?.object;
      if (pcl !== undefined) shortfalls.push(pcl - object.percent);
      return [method, category.percent, object.percent, pcl];
    });
    printTable([[set, 'category %', 'object %', 'PCL object %'], ...table]);
    checkShortfalls(shortfalls, { mean: 2, worst: 10 });

    const sweep: (string | number)[][] = [[`D2 on ${set}`, 'pfhrgb object %', 'shotcolor object %']];
    for (const settings of PYRAMID_SWEEP) {
      const rows = await computeRows(['pfhrgb:d2', 'shotcolor:d2'], settings);
      sweep.push([
        Object.entries(settings).flat().join(' ') || "the paper's",
        ...rows.map((row) => row.object.percent),
      ]);
    }
    printTable(sweep);
  }
}
