// Fits the verifier's four models, scores each source with weights fitted without it, and leaves out each term in turn.
import { sum } from '../../../src/data/lists';
import type { Gpu } from '../../../src/gpu/gpu';
import { suppressNonMaxima } from '../../../src/methods/patches/scenes/suppression';
import type { ScanKind } from '../../../src/verification/range-image';
import type { Model } from '../../../src/verification/score';
import { MODELS } from '../../../src/verification/weights';
import { printTable } from '../tables';
import { fitModel, rescore } from './fit';
import { collectCutOutTrials, collectSceneTrials, type Sample, type Trial } from './samples';

/** For each model, its sources. A number takes every so many of a source's frames. */
const SOURCES: Record<ScanKind, Record<'color' | 'shape', Record<string, number>>> = {
  scene: {
    color: { washington: 1, shelf: 1, household: 1, elsewhere: 1, tabletop: 1, rooms: 11 },
    shape: { washington: 1, household: 3, elsewhere: 3, tabletop: 2 },
  },
  cutOut: { color: { turntable: 1, tabletop: 1, hots: 1 }, shape: { willow: 1, tabletop: 1 } },
};

/** `names` are such as `scene.color`. */
export async function measureVerifier(gpu: Gpu, names = ['scene.color', 'cutOut.color']): Promise<void> {
  for (const name of names) {
    const [kind, mode] = name.split('.') as [ScanKind, 'color' | 'shape'];
    const collect = kind === 'scene' ? collectSceneTrials : collectCutOutTrials;
    const sources = Object.entries(SOURCES[kind][mode]);
    const trials = await Array.fromAsync(sources, ([source, step]) => collect(gpu, source, mode === 'color', step));
    reportModel(trials.flat(), kind, MODELS[kind][mode]);
  }
}

function reportModel(trials: Trial[], kind: ScanKind, shipped: Model): void {
  const round = (_: string, value: unknown): unknown => (typeof value === 'number' ? Number(value.toFixed(2)) : value);
  console.log(`Fitted on all sources: ${JSON.stringify(fitModel(trials, kind, shipped), round)}\n`);
  const sources = [...Map.groupBy(trials, ({ source }) => source)];
  const scoreLeftOut = (start: Model): number[][] =>
    sources.map(([source, own]) =>
      countOutcomes(
        own,
        kind,
        fitModel(
          trials.filter((trial) => trial.source !== source),
          kind,
          start,
        ),
      ),
    );
  const header = kind === 'scene' ? ['right', 'wrong', 'present'] : ['first', 'named', 'others named', 'queries'];
  const leftOut = scoreLeftOut(shipped);
  printTable([
    ['shipped weights', ...header, 'source left out', ...header],
    ...sources.map(([source, own], s) => [
      source,
      ...countOutcomes(own, kind, shipped).map(String),
      '',
      ...leftOut[s].map(String),
    ]),
  ]);
  const variants = Object.keys(shipped.weights).map((name): [string, Model] => {
    const weights = Object.fromEntries(Object.entries(shipped.weights).filter(([other]) => other !== name));
    return [`without ${name}`, { ...shipped, weights }];
  });
  if (shipped.hue) variants.push(['without hue', { ...shipped, hue: undefined }]);
  const addUp = (rows: number[][]): string[] => header.map((_, column) => String(sum(rows.map((row) => row[column]))));
  printTable([
    ['each source left out', ...header],
    ['all terms', ...addUp(leftOut)],
    ...variants.map(([title, start]) => [title, ...addUp(scoreLeftOut(start))]),
  ]);
}

/** For cut-outs: queries whose object comes first; those also named; those that another object would claim in its absence. */
function countOutcomes(trials: Trial[], kind: ScanKind, model: Model): number[] {
  const rows = trials.map((trial) => {
    const samples = rescore(trial, model);
    if (kind === 'cutOut') {
      const isFirst = samples[0]?.truth === 0;
      return [isFirst, isFirst && samples[0].logOdds > 0, samples.some((s) => s.truth < 0 && s.logOdds > 0), true].map(
        Number,
      );
    }
    const named = suppressNonMaxima(samples, 0).map(({ hypothesis }) => hypothesis as Sample);
    const scored = named.filter(({ truth, isUnscored }) => truth >= 0 || !isUnscored);
    const right = new Set(scored.filter(({ truth }) => truth >= 0).map(({ truth }) => truth)).size;
    return [right, scored.length - right, trial.presentCount];
  });
  return rows[0].map((_, column) => sum(rows.map((row) => row[column])));
}
