import type { View } from '../../src/data/view';
import { LabelOutlierDetector } from '../../src/engine/map/label-outliers';
import { Recognizer } from '../../src/engine/recognizer';
import type { Gpu } from '../../src/gpu/gpu';
import { DEFAULT_SETTINGS } from '../../src/methods/settings';
import type { MethodName } from '../../src/methods/table';
import { loadViews, readEntries } from '../data';
import { printTable } from './tables';

/** Gives each view in turn another's label, and counts how often the map then flags it. */
export async function measureMap(gpu: Gpu): Promise<void> {
  const table: (string | number)[][] = [['map', 'views', 'planted labels found %', 'flagged as labelled']];
  for (const set of ['turntable', 'tabletop']) {
    const views = await loadViews(await readEntries(set, 'objects'));
    for (const method of ['patches', 'pfhrgb:d7'] as const)
      table.push([`${set}, ${method}`, ...(await scoreOutliers(gpu, views, method))]);
  }
  const frames = await loadViews(await readEntries('walkthroughs', 'frames'));
  table.push(['walkthroughs, landmarks', ...(await scoreOutliers(gpu, frames, 'landmarks'))]);
  printTable(table);
}

async function scoreOutliers(gpu: Gpu, views: View[], method: MethodName): Promise<[string, number, string]> {
  const rows: Float32Array[] = [];
  const recognizer = new Recognizer(gpu, views);
  await recognizer.computeViewDistances(views, { method, settings: DEFAULT_SETTINGS }, (view, row) => {
    rows[view] = row;
  });
  recognizer.release();
  const listOutliers = (labels: View[]): number[] => {
    const detector = new LabelOutlierDetector(labels);
    for (const [view, row] of rows.entries()) detector.record(view, row);
    return detector.list().map(({ view }) => view);
  };
  const found = views.filter((view, v) => {
    const others = views.filter(({ object }) => object !== view.object);
    // A prime stride spreads the wrong labels over the other objects.
    return listOutliers(views.with(v, others[(101 * v) % others.length])).includes(v);
  });
  return [`${views.length}`, (100 * found.length) / views.length, `${listOutliers(views).length}`];
}
