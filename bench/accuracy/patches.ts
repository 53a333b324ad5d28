import type { View } from '../../src/data/view';
import type { LoadedView } from '../../src/formats/datasets/entry';
import type { Gpu } from '../../src/gpu/gpu';
import { forEachPatchRow } from '../../src/methods/patches/evaluate';
import { WEIGHTS, type Weights } from '../../src/methods/patches/ranker';
import { loadViews, readEntries } from '../data';
import { percent, printTable, requireAtLeast } from './tables';

const REQUIRED = { turntable: 89, tabletop: 91 };
const ZERO_WEIGHTS = { patches: 0, colorPatches: 0, larger: 0, smaller: 0, pairs: 0, colors: 0 };
const COST_TERMS: [string, keyof Weights][] = [
  ['Nearest patches', 'patches'],
  ['+ nearest patches by colour alone', 'colorPatches'],
  ['+ a cost for being larger than the object', 'larger'],
  ['+ a slight one for being smaller', 'smaller'],
  ['+ the histogram of pairs', 'pairs'],
  ['+ the histogram of colours', 'colors'],
];

async function loadSplits(set: string): Promise<LoadedView[][]> {
  const views = await loadViews(await readEntries(set, 'objects'));
  return ['gallery', 'query'].map((split) => views.filter(({ entry }) => entry.split === split));
}

/** The accuracy of the patch ranker, before verification, and what each of its cost terms adds. */
export async function measurePatches(gpu: Gpu): Promise<void> {
  const titles = [...COST_TERMS.map(([title]) => title), 'All, one view an object'];
  const table: (string | number)[][] = ['object %', ...titles].map((title) => [title]);
  for (const [set, required] of Object.entries(REQUIRED)) {
    const [gallery, queries] = await loadSplits(set);
    const measureAccuracy = async (views: View[], weights: Weights): Promise<number> => {
      const correct: boolean[] = [];
      await forEachPatchRow(gpu, views, queries, { leaveOneOut: false, weights }, (q, row) => {
        correct[q] = views[row.indexOf(Math.min(...row))].object === queries[q].object;
      });
      return percent(correct);
    };
    const weights = { ...ZERO_WEIGHTS };
    const column: number[] = [];
    for (const [, name] of COST_TERMS) {
      // Alone, the patches carry the weight that they later share.
      Object.assign(weights, name === 'patches' ? { patches: 1 } : { patches: WEIGHTS.patches, [name]: WEIGHTS[name] });
      column.push(await measureAccuracy(gallery, weights));
    }
    requireAtLeast(required, column[column.length - 1]);
    const firstViews = [...Map.groupBy(gallery, ({ object }) => object).values()].map(([first]) => first);
    column.push(await measureAccuracy(firstViews, WEIGHTS));
    for (const [row, cell] of [set, ...column].entries()) table[row].push(cell);
  }
  printTable(table);
}
