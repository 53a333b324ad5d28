import type { Vec3 } from '../../src/data/cloud';
import { computeSquaredDistance } from '../../src/data/framing';
import { range, sum } from '../../src/data/lists';
import { applyPose, composePoses, computeRotationAngle } from '../../src/data/pose';
import type { Gpu } from '../../src/gpu/gpu';
import type { Engine } from '../../src/index';
import { listVideoShots } from '../../src/simulation/video';
import { hasSet } from '../data';
import { getStamp, type Outcome, renderShot, scoreReport, teachModels } from '../video';
import { readRowFrame, readRows } from './library';
import { checkRequirements, percent, printTable } from './tables';

const TABLE_SET = 'maps/track-table';
/** A pixel of each object in the first frame. The game pad is outside that frame's depth image. */
const TABLE_OBJECTS: Record<string, [number, number]> = { mug: [382, 255], tub: [530, 280] };
/** The tracker's constants were chosen on the variants 0 to 3, so the figures are for others. */
const VARIANTS = [4, 5, 6, 7];

/** `sets` are `table`, and numbers of simulated videos. */
export async function measureTracking(
  engine: Engine,
  gpu: Gpu,
  sets = ['table', ...VARIANTS.map(String)],
): Promise<void> {
  if (sets.includes('table') && hasSet(TABLE_SET)) await measureTable(engine);
  const variants = sets.filter((set) => set !== 'table').map(Number);
  if (variants.length > 0) await measureVideos(engine, gpu, variants);
}

async function measureTable(engine: Engine): Promise<void> {
  const rows = readRows(`${TABLE_SET}/frames.csv`);
  const frames = await Array.fromAsync(rows, (row) => readRowFrame(TABLE_SET, row));
  const cameraPoses = rows.map((row) => range(16).map((i) => Number(row[`m${i >> 2}${i % 4}`])));
  const results: { object: string; idCount: number; missCount: number; origins: (Vec3 | null | undefined)[] }[] = [];
  for (const [object, at] of Object.entries(TABLE_OBJECTS)) {
    const gallery = await engine.openGallery();
    await gallery.enroll({ scan: frames[0], object, at });
    const tracker = await gallery.openTracker();
    const reports = await Array.fromAsync(frames, (frame) => tracker.track(frame));
    await gallery.close();
    // The object's origin in the map, which would stay put if the tracker and the camera poses were both exact.
    const origins = reports.map(({ objects }, i) => {
      const pose = objects.find(({ id }) => id === 1)?.objectPose;
      return pose && applyPose(composePoses(cameraPoses[i], pose), [0, 0, 0]);
    });
    const errors = origins.map((origin) =>
      origin && origins[0] ? 100 * Math.sqrt(computeSquaredDistance(origin, origins[0])) : Infinity,
    );
    console.log(`${object}, centimetres off in each frame: ${errors.map((error) => error.toFixed(1)).join(' ')}`);
    const idCount = new Set(reports.flatMap(({ objects }) => objects.map(({ id }) => id))).size;
    results.push({ object, idCount, missCount: errors.filter((error) => error > 2).length, origins });
  }
  printTable([
    ['track-table', 'ids', 'frames lost or over 2 cm off'],
    ...results.map(({ object, idCount, missCount }) => [object, String(idCount), String(missCount)]),
  ]);
  // The distance between two objects does not depend on the camera poses.
  const changes = results.flatMap((a, i) =>
    results.slice(0, i).flatMap((b) => {
      const distances = a.origins.map((origin, f) =>
        origin && b.origins[f] ? Math.sqrt(computeSquaredDistance(origin, b.origins[f])) : [],
      );
      return distances.flat().map((distance) => Math.abs(distance - distances.flat()[0]));
    }),
  );
  console.log(`The distances between the objects change by at most ${(100 * Math.max(...changes)).toFixed(1)} cm\n`);
  if (results.some(({ idCount, missCount }) => idCount !== 1 || missCount > 1)) process.exitCode = 1;
}

async function measureVideos(engine: Engine, gpu: Gpu, variants: number[]): Promise<void> {
  const isRight = ({ distance, angle }: Outcome): boolean => distance <= 0.01 && angle <= 5;
  const results = [];
  for (const variant of variants) {
    const shots = listVideoShots(variant);
    const models = shots[0].objects.map(({ model }) => model);
    const gallery = await teachModels(engine, gpu, models);
    const tracker = await gallery.openTracker();
    const scores = await Array.fromAsync(shots, async (shot) => {
      const frame = await renderShot(gpu, shot);
      const report = await tracker.track(frame, { stamp: getStamp(shot) });
      const score = scoreReport(shot, frame, report);
      return { ...score, canPose: report.objects.find(({ id }) => id === score.outcomes[4].id)?.objectPose };
    });
    await gallery.close();
    const visible = scores.flatMap(({ outcomes }) => outcomes.filter(({ isVisible }) => isVisible));
    const idCounts = models.map((_, i) => new Set(scores.flatMap(({ outcomes }) => outcomes[i].id ?? [])).size);
    const canPoses = scores.flatMap(({ canPose }) => (canPose ? [canPose] : []));
    results.push({
      variant,
      visible,
      swapCount: sum(idCounts.map((count) => Math.max(0, count - 1))),
      falseCount: sum(scores.map(({ falseCount }) => falseCount)),
      spin:
        variant % 2 === 0 ? Math.max(...canPoses.map((pose) => computeRotationAngle(pose, canPoses[0]))) : undefined,
    });
  }
  printTable([
    [
      'simulated video',
      'visible poses',
      'reported %',
      'within 1 cm and 5° %',
      'changes of id',
      'false reports',
      "still can's spin °",
    ],
    ...results.map(({ variant, visible, swapCount, falseCount, spin }) => [
      String(variant),
      String(visible.length),
      percent(visible.map(({ id }) => id !== undefined)),
      percent(visible.map(isRight)),
      String(swapCount),
      String(falseCount),
      spin,
    ]),
  ]);
  checkRequirements([
    ['Visible poses within 1 cm and 5°', percent(results.flatMap(({ visible }) => visible.map(isRight))), '≥', 95],
    ['Videos with a change of id', percent(results.map(({ swapCount }) => swapCount > 0)), '≤', 0],
  ]);
}
