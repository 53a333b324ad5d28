import { readFileSync } from 'node:fs';
import Papa from 'papaparse';
import type { Frame } from '../../src/data/frame';
import { computeQuantile } from '../../src/data/lists';
import {
  applyPose,
  composePoses,
  computeDisplacement,
  computeRotationAngle,
  invertPose,
  type Pose,
} from '../../src/data/pose';
import { Recognizer } from '../../src/engine/recognizer';
import { getMainPath } from '../../src/formats/datasets/entry';
import type { Gpu } from '../../src/gpu/gpu';
import { getFrame } from '../../src/methods/frames';
import { DEFAULT_SETTINGS } from '../../src/methods/settings';
import { DATA } from '../data';
import { loadFrames } from './places';
import { percent, printTable, requireAtLeast } from './tables';

/** The others' true poses are too rough. */
const PLACES = ['tum-office', '7scenes-kitchen', 'hololens-lounge'];
const MIN_OVERLAP = 30;
const TOLERANCE = { degrees: 5, metres: 0.1 };
const MIN_RATE = 85;

/** Each frame in turn is a gallery of one, and each frame that overlaps it is a query. */
export async function measurePlacePoses(gpu: Gpu): Promise<void> {
  const csv = readFileSync(`${DATA}/walkthroughs/poses.csv`, 'utf8');
  const rows = Papa.parse<Record<string, string>>(csv, { header: true, skipEmptyLines: true }).data;
  const views = await loadFrames('walkthroughs');
  const posed = rows.flatMap((row) => {
    const view = views.find(({ entry }) => getMainPath(entry).endsWith(row.color));
    return view && PLACES.includes(view.object) ? { view, toWorld: parsePose(row) } : [];
  });

  const errors: (typeof TOLERANCE)[] = [];
  for (const { view, toWorld } of posed) {
    const recognizer = new Recognizer(gpu, [view]);
    for (const query of posed.filter((other) => other.view !== view && other.view.object === view.object)) {
      const truth = composePoses(invertPose(query.toWorld), toWorld);
      const [a, b] = [view, query.view].map(getFrame);
      if (Math.min(computeVisiblePercent(a, b, truth), computeVisiblePercent(b, a, invertPose(truth))) < MIN_OVERLAP)
        continue;
      const [{ matches }] = await recognizer.recognize([query.view], {
        method: 'landmarks',
        settings: DEFAULT_SETTINGS,
        limit: 1,
      });
      const pose = matches[0].alignment?.pose;
      errors.push({
        degrees: pose ? computeRotationAngle(pose, truth) : Infinity,
        metres: pose ? computeDisplacement(pose, truth) : Infinity,
      });
    }
    recognizer.release();
  }
  const rate = percent(errors.map(({ degrees, metres }) => degrees <= TOLERANCE.degrees && metres <= TOLERANCE.metres));
  const medians = [errors.map(({ degrees }) => degrees), errors.map(({ metres }) => 100 * metres)].map((values) =>
    computeQuantile(values, 0.5),
  );
  printTable([
    ['pairs, both ways', 'within 5° and 10 cm %', 'median °', 'median cm'],
    [String(errors.length), rate, ...medians],
  ]);
  requireAtLeast(MIN_RATE, rate);
}

function parsePose(row: Record<string, string>): Pose {
  const [tx, ty, tz, x, y, z, w] = ['tx', 'ty', 'tz', 'qx', 'qy', 'qz', 'qw'].map((name) => Number(row[name]));
  return [
    [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w), tx],
    [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w), ty],
    [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y), tz],
    [0, 0, 0, 1],
  ].flat();
}

/** How many percent of one frame's points another sees, at their depth to within 10 cm. */
function computeVisiblePercent(from: Frame, to: Frame, pose: Pose): number {
  const pixels = [...from.depth.keys()].filter((pixel) => pixel % 13 === 0 && from.depth[pixel] > 0);
  const isVisible = (pixel: number): boolean => {
    const { fx, fy, cx, cy, depthScale } = from.camera;
    const depth = from.depth[pixel] / depthScale;
    const [column, row] = [pixel % from.width, Math.floor(pixel / from.width)];
    const [x, y, z] = applyPose(pose, [((column - cx) / fx) * depth, ((row - cy) / fy) * depth, depth]);
    const [u, v] = [(to.camera.fx * x) / z + to.camera.cx, (to.camera.fy * y) / z + to.camera.cy].map(Math.round);
    return z > 0 && u >= 0 && u < to.width && Math.abs(to.depth[v * to.width + u] / to.camera.depthScale - z) < 0.1;
  };
  return percent(pixels.map(isVisible));
}
