// No constant of the verifier of taught views was chosen on these frames. Keep it so: they are its one held-out test.
import { globSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { sum } from '../../src/data/lists';
import type { Engine, Frame } from '../../src/index';
import { readFrame } from '../../src/node/index';
import { DATA } from '../data';
import { printTable } from './tables';

const SETS = ['ycbv', 'lm'];

/** An image of a BOP scene. Positions are in millimetres. */
interface Image {
  scene: string;
  id: string;
  targets: { obj_id: number; cam_t_m2c: number[] }[];
}

/** The first image of each scene of several teaches its objects by their masks, and all other images are searched. */
export async function measureHeldOut(engine: Engine): Promise<void> {
  const rows = await Array.fromAsync(SETS, (set) => scoreSet(engine, `${DATA}/models/${set}`));
  const totals = [0, 1, 2].map((column) => sum(rows.map((row) => row[column])));
  printTable([
    ['held out', 'right', 'wrong', 'present', 'names right %', 'things found %'],
    ...[...rows, totals].map(([right, wrong, present], i) => [
      SETS[i] ?? 'all',
      ...[right, wrong, present].map(String),
      (100 * right) / (right + wrong),
      (100 * right) / present,
    ]),
  ]);
}

/** The counts of right names, wrong names and taught things. A name is right within half a diameter of its object. */
async function scoreSet(engine: Engine, directory: string): Promise<number[]> {
  const infos = readJson<{ diameter: number }>(`${directory}/models/models_info.json`);
  const scenes = globSync(`${directory}/test/*/scene_gt.json`)
    .sort()
    .map((path) =>
      Object.entries(readJson<Image['targets']>(path)).map(([id, targets]) => ({ scene: dirname(path), id, targets })),
    );
  const taught = scenes.flatMap((images) => (images.length > 1 ? images[0] : []));
  const gallery = await engine.openGallery();
  for (const image of taught)
    for (const [index, target] of image.targets.entries())
      await gallery.enroll({ scan: await readImage(image, index), object: String(target.obj_id) });
  const taughtIds = new Set(taught.flatMap(({ targets }) => targets.map((target) => target.obj_id)));

  let [right, wrong, present] = [0, 0, 0];
  for (const image of scenes.flat().filter((image) => !taught.includes(image))) {
    const unclaimed = new Set(image.targets.filter((target) => taughtIds.has(target.obj_id)));
    present += unclaimed.size;
    for (const { object, centroid } of (await gallery.detect(await readImage(image))).objects) {
      if (object === null) continue;
      const isNear = (target: Image['targets'][number]): boolean =>
        String(target.obj_id) === object &&
        Math.hypot(...target.cam_t_m2c.map((value, axis) => value - 1000 * centroid[axis])) <
          infos[object].diameter / 2;
      if ([...unclaimed].some((target) => isNear(target) && unclaimed.delete(target))) right++;
      else wrong++;
    }
  }
  await gallery.close();
  return [right, wrong, present];
}

function readImage({ scene, id }: Image, targetIndex?: number): Promise<Frame> {
  const pad = (index: string | number): string => String(index).padStart(6, '0');
  return readFrame({
    color: globSync(`${scene}/rgb/${pad(id)}.*`)[0],
    depth: `${scene}/depth/${pad(id)}.png`,
    camera: `${scene}/scene_camera.json`,
    mask: targetIndex === undefined ? undefined : `${scene}/mask_visib/${pad(id)}_${pad(targetIndex)}.png`,
  });
}

function readJson<Value>(path: string): Record<string, Value> {
  return JSON.parse(readFileSync(path, 'utf8'));
}
