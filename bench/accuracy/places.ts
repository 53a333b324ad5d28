import type { Frame } from '../../src/data/frame';
import { sum } from '../../src/data/lists';
import type { View } from '../../src/data/view';
import { type EvaluationOptions, evaluateMethods } from '../../src/engine/evaluation/evaluation';
import { Recognizer } from '../../src/engine/recognizer';
import type { LoadedView } from '../../src/formats/datasets/entry';
import type { Gpu } from '../../src/gpu/gpu';
import { DEFAULT_SETTINGS, resolveSettings, type Settings } from '../../src/methods/settings';
import { listPaperMethods, type PlaceMethod } from '../../src/methods/table';
import { listRoomShots } from '../../src/simulation/demo';
import { type RoomShot, renderRooms } from '../../src/simulation/room';
import { loadViews, readEntries } from '../data';
import { checkShortfalls, printTable, readBaselines } from './tables';

const MIN_DECISION_RATE = 70;
const LIGHTING_METHODS: PlaceMethod[] = ['surf', 'spin', 'scene-spin', 'decision-spin'];
/** The default, and eight times as many points of each region. */
const SAMPLINGS: Partial<Settings>[] = [{}, { regionSamples: 2000 }];
/** Several seeds show how much is noise, on the set that is small enough. */
const SEEDS = { walkthroughs: [0, 1, 2, 3], rooms: [0] };

export const loadFrames = async (set: string): Promise<LoadedView[]> => loadViews(await readEntries(set, 'frames'));

async function measureRates(gpu: Gpu, gallery: View[], queries: View[], options: EvaluationOptions): Promise<number[]> {
  return (await evaluateMethods(gpu, gallery, queries, options)).rows.map((row) => row.object.percent);
}

export async function measurePlaces(gpu: Gpu): Promise<void> {
  const baselines = readBaselines<Record<string, Record<string, number>>>('places');
  const methods = listPaperMethods('places');
  for (const set of ['walkthroughs', 'rooms']) {
    const rates = await measureRates(gpu, await loadFrames(set), [], { methods, settings: DEFAULT_SETTINGS });
    printTable([
      [set, 'rate %', 'baseline %'],
      ...methods.map((method, m) => [method, rates[m], baselines[set][method]]),
    ]);
    if (set === 'rooms')
      checkShortfalls(
        methods.map((method, m) => baselines[set][method] - rates[m]),
        { mean: 2, worst: 5 },
      );
    else if (methods.some((method, m) => method.startsWith('decision') && rates[m] < MIN_DECISION_RATE))
      process.exitCode = 1;
  }
}

/** Queries in less light, against a gallery in full light. */
export async function measureDarkness(gpu: Gpu): Promise<void> {
  const printComparison = async (
    title: string,
    gallery: View[],
    levels: number[],
    createQueries: (level: number) => Promise<View[]>,
    leaveOneOut: boolean,
  ): Promise<void> => {
    const options = {
      methods: LIGHTING_METHODS,
      settings: DEFAULT_SETTINGS,
      recognizer: new Recognizer(gpu, gallery),
      leaveOneOut,
    };
    const gridOptions = {
      ...options,
      methods: LIGHTING_METHODS.slice(1, 3),
      settings: resolveSettings({ shapeKeypoints: 'grid' }),
    };
    const table: (string | number)[][] = [
      [title, ...options.methods, ...gridOptions.methods.map((method) => `${method} on a grid`)],
    ];
    for (const level of levels) {
      const queries = await createQueries(level);
      table.push([
        `× ${level}`,
        ...(await measureRates(gpu, gallery, queries, options)),
        ...(await measureRates(gpu, gallery, queries, gridOptions)),
      ]);
    }
    printTable(table);
  };

  const renderViews = async (shots: RoomShot[]): Promise<View[]> =>
    (await gpu.run((scope) => renderRooms(scope, shots))).map((source, i) => {
      const { name } = shots[i].room;
      return { domain: 'places', name, object: name, category: name, source, descriptions: {} };
    });
  const turns = [-36, -28, -8, 0, 8, 28, 36];
  await printComparison(
    'simulated lamp',
    await renderViews(listRoomShots([18, -18])),
    [1, 0.1, 0.01],
    (light) => renderViews(listRoomShots(turns, light)),
    false,
  );

  const rooms = await loadFrames('rooms');
  const darkenView = (view: View, level: number): View => {
    const frame = view.source as Frame;
    return {
      ...view,
      source: { ...frame, colors: frame.colors?.map((value) => value * level + 0.5) ?? null },
      descriptions: {},
    };
  };
  await printComparison(
    'rooms, colour bytes',
    rooms,
    [1, 0.4, 0.15],
    async (level) => rooms.map((view) => (level === 1 ? view : darkenView(view, level))),
    true,
  );
}

export async function measureSampling(gpu: Gpu): Promise<void> {
  const methods: PlaceMethod[] = ['d2', 'spin', 'scene-d2', 'scene-spin'];
  for (const [set, seeds] of Object.entries(SEEDS)) {
    const frames = await loadFrames(set);
    const table: (string | number)[][] = [[`${set}, mean of ${seeds.length}`, ...methods]];
    for (const sampling of SAMPLINGS) {
      const runs: number[][] = [];
      for (const seed of seeds)
        runs.push(await measureRates(gpu, frames, [], { methods, settings: resolveSettings({ ...sampling, seed }) }));
      table.push([
        Object.entries(sampling).flat().join(' ') || 'default',
        ...methods.map((_, m) => sum(runs.map((rates) => rates[m])) / runs.length),
      ]);
    }
    printTable(table);
  }
}
