import type { Engine } from '../../src/index';
import { createGallery, type Row, readRowFrame, readRows, readSplits } from './library';
import { checkRequirements, printTable } from './tables';

/** In metres, between centroids. */
const TOLERANCE = 0.05;

/** A detection is correct if it names an object whose centroid lies near, and that no other detection has taken. */
export async function measureScenes(engine: Engine): Promise<void> {
  const truths = readRows('tabletop/scenes.csv');
  const [views] = await readSplits(engine, 'tabletop/objects.csv');
  const gallery = await createGallery(engine, views);
  let [named, correct] = [0, 0];
  for (const sceneTruths of Map.groupBy(truths, ({ color }) => color).values()) {
    const unmatched = new Set(sceneTruths);
    for (const { object, centroid } of (await gallery.detect(await readRowFrame('tabletop', sceneTruths[0]))).objects) {
      if (object === null) continue;
      named++;
      const computeDistance = ({ x, y, z }: Row): number =>
        Math.hypot(...[x, y, z].map((value, axis) => Number(value) - centroid[axis]));
      const found = [...unmatched].find((truth) => truth.object === object && computeDistance(truth) < TOLERANCE);
      if (found && unmatched.delete(found)) correct++;
    }
  }
  await gallery.close();
  const enrolled = truths.filter(({ object }) => object).length;
  printTable([
    ['scenes', 'precision %', 'recall %'],
    ['tabletop', (100 * correct) / named, (100 * correct) / enrolled],
  ]);
  checkRequirements([['tabletop scenes: F1', (200 * correct) / (named + enrolled), '≥', 86]]);
}
