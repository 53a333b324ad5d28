import { readFileSync } from 'node:fs';
import { range, sum } from '../../src/data/lists';
import { computeDisplacement, computeRotationAngle } from '../../src/data/pose';
import type { Engine, Mesh, PoseEvaluation, PoseTarget } from '../../src/index';
import { createMesh, readMesh } from '../../src/node/index';
import { DATA } from '../data';
import { scoreBopResults } from '../peers';
import { checkRequirements, percent, printTable } from './tables';

const SETS = ['ycbv', 'lmo', 'lm'];
const BIN = { container: 'bin', count: 20 } as const;
/** In metres and degrees. */
const BIN_TOLERANCE = { distance: 0.003, angle: 5 };
const MIN_VISIBLE_FRACTION = 0.7;

const getSetPath = (set: string): string => `${DATA}/models/${set}`;
const getModelPath = (set: string, id: number | string): string =>
  `${getSetPath(set)}/models/obj_${String(id).padStart(6, '0')}.ply`;
const computeMeanRecall = (evaluations: PoseEvaluation[]): number => {
  const outcomes = evaluations.flatMap((evaluation) => evaluation.outcomes);
  return sum(outcomes.map(({ recalls }) => recalls.mssd + recalls.mspd)) / 2 / outcomes.length;
};

/** BOP's task on the three sets, with and without the meshes' colours. BOP's own scorer checks ours, if it can run. */
export async function measureMeshPoses(engine: Engine): Promise<void> {
  const evaluateSets = (ignoreMeshColor: boolean) =>
    Array.fromAsync(SETS, (set) => engine.evaluatePoses(getSetPath(set), { ignoreMeshColor }));
  const [colored, plain] = [await evaluateSets(false), await evaluateSets(true)];
  const rows = [...colored, ...plain].map(({ targets, results: [{ mssd, mspd, vsd }], resultsFile }, i) => {
    const set = SETS[i % SETS.length];
    const peer = scoreBopResults(getSetPath(set), resultsFile);
    if (peer && Math.max(Math.abs(peer.mssd - Number(mssd)), Math.abs(peer.mspd - Number(mspd))) > 0.051)
      process.exitCode = 1;
    return [
      i < SETS.length ? set : `${set}, plain meshes`,
      String(targets),
      Number(mssd),
      Number(mspd),
      Number(vsd),
      peer?.mssd,
      peer?.mspd,
    ];
  });
  printTable([['set', 'targets', 'MSSD %', 'MSPD %', 'VSD %', 'MSSD by bop_score.py', 'MSPD by it'], ...rows]);
  checkRequirements([
    ['ycbv: mean of MSSD and MSPD recall', computeMeanRecall(colored.slice(0, 1)), '≥', 88],
    ['lmo and lm together', computeMeanRecall(colored.slice(1)), '≥', 85],
    ['all three, with colour removed from the meshes', computeMeanRecall(plain), '≥', 55],
  ]);
}

/** All of a set's meshes are enrolled. A name is right within half a diameter of an unclaimed target of that object. */
export async function measureMeshDetection(engine: Engine, set = 'ycbv'): Promise<void> {
  const infos: Record<string, { diameter: number }> = JSON.parse(
    readFileSync(`${getSetPath(set)}/models/models_info.json`, 'utf8'),
  );
  const gallery = await engine.openGallery();
  for (const id of Object.keys(infos))
    await gallery.enroll({ scan: await readMesh(getModelPath(set, id), { units: 'mm' }), object: id });
  const { outcomes } = await engine.evaluatePoses(getSetPath(set));
  const names: { frame: string; object: string; confidence: number; isRight: boolean }[] = [];
  for (const [frame, targets] of Map.groupBy(outcomes, ({ sceneId, imageId }) => `${sceneId}/${imageId}`)) {
    const unclaimed = new Set(targets);
    const { objects } = await gallery.detect((await engine.readPoseTarget(getSetPath(set), targets[0])).frame);
    for (const { object, objectPose, confidence } of objects) {
      if (object === null || !objectPose) continue;
      const isNear = ({ objectId, truePose }: PoseTarget): boolean =>
        String(objectId) === object && computeDisplacement(objectPose, truePose) < infos[object].diameter / 2000;
      names.push({
        frame,
        object,
        confidence: 100 * Number(confidence),
        isRight: [...unclaimed].some((target) => isNear(target) && unclaimed.delete(target)),
      });
    }
  }
  await gallery.close();
  const wrong = names.filter(({ isRight }) => !isRight);
  if (wrong.length > 0)
    printTable([
      ['wrong name', 'confidence %', 'frame'],
      ...wrong.map(({ object, confidence, frame }) => [object, confidence, frame]),
    ]);
  const title = `detect in ${set} with ${Object.keys(infos).length} meshes`;
  checkRequirements([
    [`${title}: names right`, percent(names.map(({ isRight }) => isRight)), '≥', 96],
    [`${title}: things found`, (100 * (names.length - wrong.length)) / outcomes.length, '≥', 80],
  ]);
}

/** Simulated bins of the simulator's bracket, and of two real parts without symmetries or colour. */
export async function measureBins(engine: Engine, seedCount = 10): Promise<void> {
  const readPlainMesh = async (path: string, units: Mesh['units']): Promise<Mesh[]> => {
    const { positions, indices } = (await readMesh(path)).mesh;
    return [createMesh({ positions, indices, units })];
  };
  const parts = {
    bracket: [],
    'gripper finger': await readPlainMesh(`${DATA}/sensors/meshes/stl-metres/robotiq_arg2f_140_outer_finger.stl`, 'm'),
    'LINEMOD ape': await readPlainMesh(getModelPath('lm', 1), 'mm'),
  };
  const rows = await Array.fromAsync(Object.entries(parts), async ([name, meshes]) => ({
    name,
    ...(await searchBins(engine, meshes, seedCount)),
  }));
  printTable([
    ['simulated bins of 20', 'over 70% visible', 'within 3 mm and 5° %', 'named', 'false'],
    ...rows.map(({ name, found, namedCount, falseCount }) => [
      name,
      String(found.length),
      percent(found),
      String(namedCount),
      String(falseCount),
    ]),
  ]);
  checkRequirements([
    ['simulated bins: parts found', percent(rows.flatMap(({ found }) => found)), '≥', 85],
    [
      'simulated bins: false names',
      (100 * sum(rows.map((row) => row.falseCount))) / sum(rows.map((row) => row.namedCount)),
      '≤',
      0,
    ],
  ]);
}

/** A name is false unless it claims a part, however hidden, within four times the tolerance. */
async function searchBins(engine: Engine, meshes: Mesh[], seedCount: number) {
  const gallery = await engine.openGallery();
  const result = { found: [] as boolean[], namedCount: 0, falseCount: 0 };
  for (const index of range(seedCount)) {
    const scene = await engine.simulateScene(meshes, { ...BIN, seed: index + 1 });
    const [scan] = scene.meshes;
    if (index === 0) await gallery.enroll({ scan, object: 'part' });
    const poses = (await gallery.detect(scene.frame)).objects.flatMap(({ objectPose }) =>
      objectPose ? [objectPose] : [],
    );
    const isWithin = (a: number[], b: number[], factor: number): boolean =>
      computeDisplacement(a, b, scan.mesh.origin) <= factor * BIN_TOLERANCE.distance &&
      computeRotationAngle(a, b) <= factor * BIN_TOLERANCE.angle;
    const visible = scene.objects.filter(({ visibleFraction }) => visibleFraction > MIN_VISIBLE_FRACTION);
    result.found.push(...visible.map(({ objectPose }) => poses.some((pose) => isWithin(pose, objectPose, 1))));
    result.namedCount += poses.length;
    result.falseCount +=
      poses.length -
      scene.objects.filter(({ objectPose }) => poses.some((pose) => isWithin(pose, objectPose, 4))).length;
  }
  await gallery.close();
  return result;
}
