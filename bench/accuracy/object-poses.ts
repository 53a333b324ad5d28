import { computeQuantile, range } from '../../src/data/lists';
import {
  composePoses,
  computeDisplacement,
  computeRotationAngle,
  createTranslation,
  invertPose,
  type Pose,
} from '../../src/data/pose';
import type { Gpu } from '../../src/gpu/gpu';
import type { Engine, Frame, Gallery } from '../../src/index';
import { CATALOGUE, type Model } from '../../src/simulation/catalogue';
import { computeCameraPose } from '../../src/simulation/kinect';
import { getViewpoint, type PlacedModel, renderObjects, renderTable, type Shot } from '../../src/simulation/turntable';
import { type Row, readRowFrame, readRows } from './library';
import { checkRequirements, percent, printTable, type Requirement } from './tables';

const TOLERANCE = { metres: 0.015, degrees: 10 };
const MIN_POSE_CONFIDENCE = 0.5;
/** A named thing further than this from the true position, in metres, is a wrong name and not a wrong pose. */
const MAX_NAME_DISTANCE = 0.08;

/** Pixels of the first frame. The game pad is mostly outside it. */
const TRACK_TABLE_PIXELS: Record<string, [number, number]> = { mug: [388, 254], tub: [530, 285] };

/** In degrees. From each of these sides, a mug's handle is visible. */
const TAUGHT_TURNS = [0, 60, 120, 180];
const SCENE_ANGLES = [
  { turn: -20, elevation: 35 },
  { turn: 35, elevation: 45 },
  { turn: 100, elevation: 50 },
  { turn: 160, elevation: 30 },
];
/** x and z on the table, in metres. */
const POSITIONS = [
  [0, 0],
  [-0.15, 0.09],
  [0.16, 0.08],
  [-0.13, -0.12],
  [0.14, -0.13],
];

interface Outcome {
  object: string;
  isConfident: boolean;
  metres: number;
  degrees: number;
}

export async function measureObjectPoses(engine: Engine, gpu: Gpu, sets = ['simulated', 'track-table']): Promise<void> {
  const requirements: Requirement[] = [];
  for (const set of sets) {
    const outcomes = await (set === 'simulated' ? detectInSimulation(engine, gpu) : detectOnTrackTable(engine));
    printOutcomes(set, outcomes);
    const results = outcomes.filter(({ isConfident }) => isConfident).map(isAccurate);
    requirements.push([`${set}: confident poses within 1.5 cm and 10°`, percent(results), '≥', 95]);
    if (set !== 'simulated') continue;
    const asymmetric = CATALOGUE.filter(isAsymmetric).map(({ object }) => object);
    const named = outcomes.filter(({ object }) => asymmetric.includes(object));
    const rate = percent(named.map((outcome) => outcome.isConfident && isAccurate(outcome)));
    requirements.push([`${set}: asymmetric things with such a pose`, rate, '≥', 85]);
  }
  checkRequirements(requirements);
}

/** A handle or a wavy ribbon differs from every side. The other models repeat after half a turn, or any turn. */
function isAsymmetric({ shape, pattern }: Model): boolean {
  return shape === 'mug' || pattern === 'ribbon';
}

function isAccurate({ metres, degrees }: Outcome): boolean {
  return metres <= TOLERANCE.metres && degrees <= TOLERANCE.degrees;
}

/** The whole catalogue is taught with its true frames, and each model appears in one scene for each camera angle. */
async function detectInSimulation(engine: Engine, gpu: Gpu): Promise<Outcome[]> {
  const getTruePose = (shot: Shot, { model, x, z }: PlacedModel): Pose =>
    composePoses(computeCameraPose(getViewpoint(shot)), createTranslation([x, model.size[1] / 2, z]));
  const shots = CATALOGUE.flatMap((model) => TAUGHT_TURNS.map((turn) => ({ model, turn, elevation: 35 })));
  const frames = await gpu.run((scope) => renderObjects(scope, shots));
  const gallery = await engine.openGallery();
  await gallery.enroll(
    shots.map((shot, i) => {
      return { scan: frames[i], object: shot.model.object, objectPose: getTruePose(shot, { ...shot, x: 0, z: 0 }) };
    }),
  );
  const outcomes: Outcome[] = [];
  const groupCount = CATALOGUE.length / POSITIONS.length;
  for (const [shift, angles] of SCENE_ANGLES.entries()) {
    for (const group of range(groupCount)) {
      const things = POSITIONS.map(([x, z], i) => {
        return { model: CATALOGUE[(groupCount * (i + shift) + group) % CATALOGUE.length], x, z };
      });
      const frame = await gpu.run((scope) => renderTable(scope, { ...angles, models: things }));
      const getTruth = (object: string): Pose | undefined => {
        const thing = things.find(({ model }) => model.object === object);
        return thing && getTruePose({ ...angles, model: things[0].model }, thing);
      };
      outcomes.push(...(await scorePoses(gallery, frame, getTruth)));
    }
  }
  await gallery.close();
  return outcomes;
}

/** The things stand still, so the cameras' poses carry each object's frame from the first frame into the others. */
async function detectOnTrackTable(engine: Engine): Promise<Outcome[]> {
  const set = 'maps/track-table';
  const [first, ...rows] = readRows(`${set}/frames.csv`);
  const getCameraPose = (row: Row): Pose => range(16).map((i) => Number(row[`m${i >> 2}${i % 4}`]));
  const scan = await readRowFrame(set, first);
  const gallery = await engine.openGallery();
  await gallery.enroll(Object.entries(TRACK_TABLE_PIXELS).map(([object, at]) => ({ scan, object, at })));
  const outcomes = await Array.fromAsync(rows, async (row) => {
    const motion = composePoses(invertPose(getCameraPose(row)), getCameraPose(first));
    return scorePoses(gallery, await readRowFrame(set, row), (_, poseInView) => composePoses(motion, poseInView));
  });
  await gallery.close();
  return outcomes.flat();
}

/** An outcome for each rightly named thing. `getTruth` also receives the object's frame in the matched view. */
async function scorePoses(
  gallery: Gallery,
  frame: Frame,
  getTruth: (object: string, poseInView: Pose) => Pose | undefined,
): Promise<Outcome[]> {
  return (await gallery.detect(frame)).objects.flatMap((thing) => {
    const { object, centroid, pose, objectPose, poseConfidence } = thing;
    if (object === null) return [];
    if (!pose || !objectPose) return { object, isConfident: false, metres: Infinity, degrees: Infinity };
    const truth = getTruth(object, composePoses(invertPose(pose), objectPose));
    if (!truth || computeDisplacement(truth, createTranslation(centroid)) > MAX_NAME_DISTANCE) return [];
    const isConfident = (poseConfidence ?? 0) >= MIN_POSE_CONFIDENCE;
    const [metres, degrees] = [computeDisplacement(objectPose, truth), computeRotationAngle(objectPose, truth)];
    return { object, isConfident, metres, degrees };
  });
}

function printOutcomes(set: string, outcomes: Outcome[]): void {
  const groups = [...Map.groupBy(outcomes, ({ object }) => object), ['all', outcomes] as const];
  printTable([
    [set, 'named', 'accurate', 'confident', 'both', 'median mm', 'median °'],
    ...groups.map(([object, named]) => {
      const confident = named.filter(({ isConfident }) => isConfident);
      const lists = [named, named.filter(isAccurate), confident, confident.filter(isAccurate)];
      const errors = [named.map(({ metres }) => 1000 * metres), named.map(({ degrees }) => degrees)];
      const medians = errors.map((values) => (values[0] === undefined ? undefined : computeQuantile(values, 0.5)));
      return [object, ...lists.map(({ length }) => String(length)), ...medians];
    }),
  ]);
}
