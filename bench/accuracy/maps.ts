import type { Vec3 } from '../../src/data/cloud';
import { computeQuantile, range } from '../../src/data/lists';
import { computeDisplacement, computeRotationAngle, IDENTITY, invertPose, type Pose } from '../../src/data/pose';
import type { View } from '../../src/data/view';
import { Recognizer } from '../../src/engine/recognizer';
import type { Gpu } from '../../src/gpu/gpu';
import { DEFAULT_SETTINGS } from '../../src/methods/settings';
import { ROOMS } from '../../src/simulation/furniture';
import { computeCameraAxes, computeCameraPose } from '../../src/simulation/kinect';
import { renderRooms } from '../../src/simulation/room';
import { createRandom } from '../../tests/support/random';
import { loadViews, readEntries, takeEveryNth } from '../data';
import { loadFrames } from './places';
import { printTable, requireAtLeast } from './tables';

const REAL_MAPS = ['kitchen', 'tum-office'];
/** Of the 60 queries of the real maps. */
const REQUIRED = { within5: 42, within10: 55 };
/** A known pose is wrong beyond this many centimetres or degrees. */
const WRONG = 25;
const SPARSE_STEP = 10;
const SIMULATED_COUNTS = { gallery: 8, queries: 12 };

interface PosedMap {
  gallery: View[];
  queries: View[];
}

/** The error of a known answer in centimetres and degrees, or undefined for an unknown one. */
type PoseError = [centimetres: number, degrees: number] | undefined;

/**
 * Camera poses in maps. `real` locates each map's queries, and the other map's. `sparse` keeps every tenth frame of each
 * map, in five ways. `rooms` has only queries of other rooms. `simulated` has random viewpoints in the simulated rooms.
 */
export async function measureMaps(gpu: Gpu, parts = ['real', 'sparse', 'rooms', 'simulated']): Promise<void> {
  const rows: [title: string, errors: PoseError[]][] = [];
  const maps = parts.includes('real') || parts.includes('sparse') ? await Array.fromAsync(REAL_MAPS, loadMap) : [];
  if (parts.includes('real')) {
    for (const [m, { gallery, queries }] of maps.entries()) {
      const errors = await locateQueries(gpu, { gallery, queries: [...queries, ...maps[1 - m].queries] });
      rows.push(
        [REAL_MAPS[m], errors.slice(0, queries.length)],
        ['  the other map’s queries', errors.slice(queries.length)],
      );
    }
    const errors = rows.flatMap((row) => row[1]);
    requireAtLeast(REQUIRED.within5, countWithin(errors, 5));
    requireAtLeast(REQUIRED.within10, countWithin(errors, 10));
  }
  for (const [m, { gallery, queries }] of parts.includes('sparse') ? maps.entries() : []) {
    const subsets = range(SPARSE_STEP / 2).map((i) => gallery.filter((_, v) => v % SPARSE_STEP === 2 * i));
    const errors = await Array.fromAsync(subsets, (subset) => locateQueries(gpu, { gallery: subset, queries }));
    rows.push([`${REAL_MAPS[m]}, sparse`, errors.flat()]);
  }
  if (parts.includes('rooms'))
    rows.push(['rooms that are not enrolled', await locateQueries(gpu, await loadOtherRooms())]);
  if (parts.includes('simulated')) rows.push(['simulated rooms', await locateQueries(gpu, await simulateMap(gpu))]);

  const countWrong = (errors: PoseError[]): number => errors.filter(Boolean).length - countWithin(errors, WRONG);
  printTable([
    ['map', 'queries', 'known', '≤ 5 cm, 5°', '≤ 10 cm, 10°', 'known and wrong', 'median cm', 'median °'],
    ...rows.map(([title, errors]) => {
      const known = errors.filter((error) => error !== undefined);
      const counts = [errors.length, known.length, countWithin(errors, 5), countWithin(errors, 10), countWrong(errors)];
      const medians = [0, 1].map((i) =>
        computeQuantile(
          known.map((error) => error[i]),
          0.5,
        ),
      );
      return [title, ...counts.map(String), ...medians];
    }),
  ]);
  if (rows.some(([, errors]) => countWrong(errors) > 0)) process.exitCode = 1;
}

async function loadMap(name: string): Promise<PosedMap> {
  const { gallery = [], query: queries = [] } = Object.groupBy(
    await loadFrames(`maps/${name}`),
    ({ entry }) => entry.split ?? 'gallery',
  );
  return { gallery, queries };
}

/** Every other room is a map of its first frame, and the first frame of each remaining room is a query. */
async function loadOtherRooms(): Promise<PosedMap> {
  const rooms = [...Map.groupBy(await readEntries('rooms', 'frames'), ({ object }) => object).values()];
  const frames = await loadViews(rooms.map(([first]) => ({ ...first, cameraPose: IDENTITY })));
  return { gallery: takeEveryNth(frames, 2), queries: takeEveryNth(frames.slice(1), 2) };
}

/** All simulated rooms in one gallery, each a map of its own. */
async function simulateMap(gpu: Gpu): Promise<PosedMap> {
  const random = createRandom(1);
  const sample = (min: number, max: number): number => min + (max - min) * random();
  const [gallery, queries] = await Array.fromAsync(
    [SIMULATED_COUNTS.gallery, SIMULATED_COUNTS.queries],
    async (count) => {
      const shots = ROOMS.flatMap((room) =>
        range(count).map((i) => {
          const axes = computeCameraAxes(sample(i, i + 1) * (140 / count) - 70, sample(0, 30));
          const viewpoint = { axes, position: [sample(-1, 1), sample(1.1, 1.7), sample(-0.5, 1.2)] as Vec3 };
          return { room, turn: 0, light: sample(0.6, 1), viewpoint };
        }),
      );
      const frames = await gpu.run((scope) => renderRooms(scope, shots));
      return shots.map(({ room: { name: object }, viewpoint }, i): View => {
        const cameraPose = invertPose(computeCameraPose(viewpoint));
        return {
          domain: 'places',
          name: String(i),
          object,
          category: object,
          source: frames[i],
          descriptions: {},
          cameraPose,
        };
      });
    },
  );
  return { gallery, queries };
}

async function locateQueries(gpu: Gpu, { gallery, queries }: PosedMap): Promise<PoseError[]> {
  const recognizer = new Recognizer(gpu, gallery);
  const answers = await recognizer.recognize(
    queries.map((query) => ({ ...query, cameraPose: undefined })),
    { method: 'landmarks', settings: DEFAULT_SETTINGS, limit: 1 },
  );
  recognizer.release();
  return answers.map(({ verdict, matches, cameraPose }, q): PoseError => {
    if (!verdict?.known) return undefined;
    if (!cameraPose || matches[0].view.object !== queries[q].object) return [Infinity, Infinity];
    const truth = queries[q].cameraPose as Pose;
    return [100 * computeDisplacement(cameraPose, truth), computeRotationAngle(cameraPose, truth)];
  });
}

function countWithin(errors: PoseError[], limit: number): number {
  return errors.filter((error) => error?.every((value) => value <= limit)).length;
}
