import { type Cloud, createVec3, type Vec3 } from '../../src/data/cloud';
import { computeSquaredDistance, cross, dot, normalizeVec3 } from '../../src/data/framing';
import { applyPose, IDENTITY, type Pose } from '../../src/data/pose';
import type { Engine } from '../../src/index';
import { createCloud } from '../../src/node/index';
import { findSceneStructure } from '../../src/preprocessing/supports';
import { createRandom } from '../../tests/support/random';
import { createRoom, mergeClouds, resampleCloud } from '../../tests/support/scans';
import { takeEveryNth } from '../data';
import { createGallery, readRowFrame, readRows, readSplits } from './library';
import { checkRequirements, percent, printTable } from './tables';

/** In metres, between centroids. */
const TOLERANCE = 0.05;
const TABLE_HEIGHT = 0.75;
const REQUIRED = 85;

/** The percentage of the names given in every `step`th frame that are also given in its cloud, in other frames of reference. */
export async function measureReferenceFrames(engine: Engine, step: number): Promise<void> {
  const [views] = await readSplits(engine, 'tabletop/objects.csv');
  const gallery = await createGallery(engine, views);
  const detectNames = async (scan: Parameters<typeof gallery.detect>[0]) =>
    (await gallery.detect(scan)).objects.filter(({ object }) => object !== null);
  const random = createRandom(1);
  const room = createRoom(random);
  const results = new Map<string, { isKept: boolean[]; addedCount: number }>();
  const rows = [...Map.groupBy(readRows('tabletop/scenes.csv'), ({ color }) => color).values()];
  for (const [row] of takeEveryNth(rows, step)) {
    const frame = await readRowFrame('tabletop', row);
    const expected = await detectNames(frame);
    const cloud = await engine.getCloud(frame);
    const pose = computeRobotPose(cloud);
    const resampled = resampleCloud(cloud, random);
    const variants = {
      'in a robot’s frame': mergeClouds([cloud, pose]),
      'in a robot’s frame, resampled': mergeClouds([resampled, pose]),
      'in a fused room': mergeClouds([cloud, pose], [room, IDENTITY]),
      'in a fused room, resampled': mergeClouds([resampled, pose], [room, IDENTITY]),
    };
    for (const [title, { positions, colors, origin }] of Object.entries(variants)) {
      const scan = createCloud({
        positions: positions.map((value, i) => value + origin[i % 3]),
        colors: colors ?? undefined,
      });
      const unmatched = new Set(await detectNames(scan));
      const result = results.getOrInsert(title, { isKept: [], addedCount: 0 });
      for (const { object, centroid } of expected) {
        const moved = applyPose(pose, centroid);
        const found = unmatched
          .values()
          .find((other) => other.object === object && computeSquaredDistance(other.centroid, moved) < TOLERANCE ** 2);
        result.isKept.push(found !== undefined && unmatched.delete(found));
      }
      result.addedCount += unmatched.size;
    }
  }
  await gallery.close();
  printTable([
    ['table scenes', 'names in frames', 'other names'],
    ...[...results].map(([title, { isKept, addedCount }]) => [title, `${isKept.length}`, `${addedCount}`]),
  ]);
  checkRequirements([...results].map(([title, { isKept }]) => [`same names ${title}`, percent(isKept), '≥', REQUIRED]));
}

/** From the camera's frame to one with z up, x forward, and its origin on the floor below the camera. */
function computeRobotPose({ positions }: Cloud): Pose {
  const { normal, centre } = findSceneStructure(positions).supports.reduce((a, b) =>
    b.voxels.length > a.voxels.length ? b : a,
  );
  const up: Vec3 = createVec3((axis) => -Math.sign(dot(normal, centre)) * normal[axis]);
  const left = normalizeVec3(cross(up, [0, 0, 1]));
  return [...cross(left, up), 0, ...left, 0, ...up, TABLE_HEIGHT - dot(up, centre), 0, 0, 0, 1];
}
