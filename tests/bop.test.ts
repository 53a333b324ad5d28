import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { range } from '../src/data/lists';
import { composePoses, createTranslation, IDENTITY } from '../src/data/pose';
import { BROWSER_HOST } from '../src/engine/host';
import { computeTargetRecalls, computeVertexErrors } from '../src/engine/poses/errors';
import { openPoseSet } from '../src/engine/poses/pose-set';
import { listSymmetries } from '../src/formats/bop/annotations';
import { buildMesh } from '../src/formats/meshes/build';
import { openEngine } from '../src/node/index';
import { encodeFrame } from '../src/simulation/files';
import { createBracket } from '../src/simulation/meshes/solids';
import { computeSurfaceDiscrepancy } from '../src/verification/surface-discrepancy';
import { createDirectory } from './support/directories';
import { encodeColorPng, encodeDepthPng, encodeZip } from './support/files';
import { device, gpu } from './support/gpu';
import { encodePly, listGeometry, toDroppedFiles } from './support/meshes';

const engine = await openEngine({ device });
afterAll(engine.close);

/** A square of 10 cm, which at 1 m covers exactly 50 × 50 pixels of `CAMERA`. */
const mesh = buildMesh({
  coordinates: Float64Array.of(-0.05, -0.05, 0, 0.05, -0.05, 0, 0.05, 0.05, 0, -0.05, 0.05, 0),
  vertexIndices: Int32Array.of(0, 1, 2, 0, 2, 3),
});
const CAMERA = { fx: 500, fy: 500, cx: 159.5, cy: 119.5, depthScale: 10_000 };
const moveTo = (x, z = 1) => createTranslation([x, 0, z]);
const rotateAboutZ = (angle) => [
  Math.cos(angle),
  -Math.sin(angle),
  0,
  0,
  Math.sin(angle),
  Math.cos(angle),
  ...IDENTITY.slice(6),
];

describe('MSSD and MSPD', () => {
  const measure = (estimate, info = {}) => {
    const symmetries = listSymmetries({ symmetries_discrete: [], symmetries_continuous: [], ...info });
    return computeVertexErrors(
      { mesh, diameter: 0.2, symmetries },
      { camera: CAMERA, width: 320 },
      moveTo(0),
      estimate,
    );
  };

  it('are in diameters, and in pixels at a width of 640', () => {
    expect(measure(moveTo(0.01))).toEqual({ mssd: expect.closeTo(0.05, 6), mspd: expect.closeTo(10, 4) });
    // At twice the distance, a corner is half as far from the centre.
    expect(measure(moveTo(0, 2))).toEqual({ mssd: 5, mspd: expect.closeTo(25 * Math.SQRT2, 4) });
  });

  it('take the best symmetry, whose translation is in millimetres', () => {
    const flipped = composePoses(moveTo(0.02), rotateAboutZ(Math.PI));
    expect(measure(flipped).mssd).toBeCloseTo(Math.hypot(0.12, 0.1) / 0.2, 6);
    expect(measure(flipped, { symmetries_discrete: [rotateAboutZ(Math.PI).with(3, 20)] }).mssd).toBeCloseTo(0, 6);
    const turned = composePoses(moveTo(0.01), rotateAboutZ(1), moveTo(-0.01, 0));
    expect(measure(turned, { symmetries_continuous: [{ axis: [0, 0, 1], offset: [10, 0, 0] }] }).mssd).toBeLessThan(
      0.005,
    );
    expect(measure(turned, { symmetries_continuous: [{ axis: [0, 0, 1], offset: [0, 0, 0] }] }).mssd).toBeGreaterThan(
      0.04,
    );
  });

  it('match each target once, the best estimate first', () => {
    const toErrors = (mssd) => ({ mssd, mspd: 100 * mssd, vsd: range(10).map((k) => (k < 5 ? 1 : mssd)) });
    const errors = [
      [0.12, 0.9],
      [0.01, 0.32],
    ].map((row) => row.map(toErrors));
    // Under 0.12, the second estimate takes the first target. From 0.32, it takes the second.
    expect(computeTargetRecalls(errors, 2)).toEqual([
      { mssd: 1, mspd: 1, vsd: 0.5 },
      { mssd: 0.4, mspd: 0.4, vsd: 0.2 },
    ]);
  });
});

describe('VSD', () => {
  const repeat = (value) => range(10).map(() => value);
  /** The square's columns are 135 to 184. */
  const occludeLeftHalf = (depth) => (column) => (column < 160 ? depth : 1);

  it.each([
    ['the true pose', moveTo(0), () => 1, repeat(0)],
    ['a shift of 10 columns', moveTo(0.02), () => 1, repeat(20 / 60)],
    ['that, where the sensor has no depth', moveTo(0.02), () => 0, repeat(20 / 60)],
    ['that, with the left half occluded', moveTo(0.02), occludeLeftHalf(0.98), repeat(10 / 35)],
    ['that, with an occluder under 15 mm in front', moveTo(0.02), occludeLeftHalf(0.99), repeat(20 / 60)],
    // It covers 48 × 48 pixels, and counts as visible behind the scene wherever the true pose is.
    ['35 mm too far', moveTo(0, 1.035), () => 1, range(10).map((k) => (k < 3 ? 1 : 1 - 48 ** 2 / 50 ** 2))],
    ['no overlap', moveTo(0.2), () => 1, repeat(1)],
    ['nothing visible', moveTo(0), () => 0.5, repeat(1)],
  ])('of %s', async (_, estimate, getDepth, expected) => {
    const depth = new Uint16Array(320 * 240).map((_, i) => Math.round(10_000 * getDepth(i % 320)));
    const frame = { width: 320, height: 240, depth, camera: CAMERA };
    const errors = await gpu.run((scope) =>
      computeSurfaceDiscrepancy(scope, frame, { mesh, diameter: 0.2 }, [moveTo(0), estimate]),
    );
    expect(errors).toEqual(expected.map((value) => expect.closeTo(value, 6)));
  });

  it('measures along the ray', async () => {
    // 45° off the axis, 9 mm of depth are 12.7 mm of distance, which exceeds the first tolerance.
    const frame = { width: 320, height: 240, depth: new Uint16Array(320 * 240), camera: { ...CAMERA, cx: -340.5 } };
    const poses = [moveTo(1), moveTo(1.009, 1.009)];
    const errors = await gpu.run((scope) => computeSurfaceDiscrepancy(scope, frame, { mesh, diameter: 0.2 }, poses));
    expect(errors.slice(0, 2)).toEqual([1, 0]);
  });
});

const formatTruth = (objectId, pose) => ({
  obj_id: objectId,
  cam_R_m2c: [0, 4, 8].flatMap((start) => pose.slice(start, start + 3)),
  cam_t_m2c: [3, 7, 11].map((i) => 1000 * pose[i]),
});
const MODELS = {
  'models/obj_000007.ply': encodePly(listGeometry(createBracket(), 1000)),
  'models/models_info.json': JSON.stringify({ 7: { diameter: 94.6 } }),
};

describe('a BOP set', () => {
  const createScene = (directory, changes = {}) =>
    Object.fromEntries(
      Object.entries({
        'depth/000004.png': encodeDepthPng(4, 3, () => 5000),
        'rgb/000004.png': encodeColorPng(4, 3),
        'scene_camera.json': `\ufeff${JSON.stringify({ 4: { cam_K: [5, 0, 2, 0, 6, 1, 0, 0, 1], depth_scale: 0.1 } })}`,
        'scene_gt.json': JSON.stringify({ 4: [1, 2, 3].map((z) => formatTruth(7, moveTo(0, z))) }),
        'scene_gt_info.json': JSON.stringify({ 4: [0.5, 0.05, 0.9].map((visib_fract) => ({ visib_fract })) }),
        ...changes,
      }).flatMap(([path, contents]) => (contents ? [[`${directory}/000002/${path}`, contents]] : [])),
    );
  const openSet = (files) => openPoseSet(BROWSER_HOST, toDroppedFiles({ ...MODELS, ...files }));
  const listDistances = async (files) => (await openSet(files)).images[0].truths.map(({ pose }) => pose[11]);
  const formatTargets = (...rows) => ({
    'test_targets_bop19.json': JSON.stringify(rows.map((row) => ({ scene_id: 2, im_id: 4, ...row }))),
  });

  it('has the targets of its file, or else those that are a tenth visible', async () => {
    expect(await listDistances(createScene('test'))).toEqual([3, 1]);
    expect(await listDistances(createScene('test', { 'scene_gt_info.json': null }))).toEqual([1, 2, 3]);
    const files = {
      ...createScene('test_primesense'),
      ...formatTargets({ obj_id: 7, inst_count: 1 }, { im_id: 5, obj_id: 7 }),
    };
    expect(await listDistances(files)).toEqual([3]);
    expect(await openSet(files)).toMatchObject({ absentCount: 1 });
  });

  it('is scored on the split that has true poses', async () => {
    const withheld = {
      ...createScene('test', { 'scene_gt.json': null }),
      ...formatTargets({ obj_id: 7, inst_count: 3 }),
    };
    expect((await openSet(withheld)).images).toMatchObject([{ truths: null, instanceCounts: new Map([[7, 3]]) }]);
    expect(await listDistances({ ...withheld, ...createScene('val') })).toEqual([3, 1]);
  });

  it.each([{}, { 'rgb/000004.png': null }])(
    'has frames without colour if its images are grey or absent (%#)',
    async (changes) => {
      const set = await openSet({ 'test.zip': await encodeZip(createScene('test', changes)) });
      expect(await set.readFrame(set.images[0])).toMatchObject({
        colors: null,
        camera: { fx: 5, fy: 6, cx: 2, cy: 1, depthScale: 10_000 },
      });
    },
  );

  it.each([
    [
      { 'scene_camera.json': '{"4": {"cam_K": [1]}}' },
      /scene_camera.json: does not follow the BOP format at "4.cam_K"/,
    ],
    [{ 'scene_camera.json': '{}' }, /has no camera for image 4/],
    [{ 'scene_gt.json': '{"4": [' }, /scene_gt.json: is not valid JSON/],
    [{ 'depth/000004.png': null }, /has no scene with depth images/],
  ])('names what is wrong with it (%#)', async (changes, cause) => {
    await expect(openSet(createScene('test', changes))).rejects.toThrow(cause);
  });
});

it('finds and scores the targets of a simulated set, without using their poses', async () => {
  const { frame, objects } = await engine.simulateScene([], { count: 2, seed: 4 });
  const { fx, fy, cx, cy } = frame.camera;
  const { color, depth } = encodeFrame(frame);
  const camera = { cam_K: [fx, 0, cx, 0, fy, cy, 0, 0, 1], depth_scale: 1 };
  // The second true pose is 20 cm off, and the second image is damaged.
  const truths = objects.map(({ objectPose }, i) => formatTruth(7, composePoses(moveTo(0.2 * i, 0), objectPose)));
  const root = createDirectory({
    ...MODELS,
    'test/000001/rgb/000000.png': color,
    'test/000001/depth/000000.png': depth,
    'test/000001/depth/000001.png': depth.subarray(0, 100),
    'test/000001/scene_camera.json': JSON.stringify({ 0: camera, 1: camera }),
    'test/000001/scene_gt.json': JSON.stringify({ 0: truths, 1: truths }),
  });
  const problems = [];
  const { targets, results, outcomes, resultsFile } = await engine.evaluatePoses(root, {
    onProblem: (problem) => problems.push(problem),
  });
  expect(problems).toMatchObject([{ path: join(root, 'test/000001/depth/000001.png') }]);
  expect({ targets, results }).toMatchObject({
    targets: 4,
    results: [{ mssd: 25, mspd: 25, vsd: expect.closeTo(23, -0.7) }],
  });
  expect(outcomes.map(({ estimatedPose }) => estimatedPose !== null)).toEqual([true, true, false, false]);

  const [header, ...rows] = resultsFile.trim().split('\n');
  expect(header).toBe('scene_id,im_id,obj_id,score,R,t,time');
  const translations = rows.map((row) => row.split(',')[5].split(' ').map(Number));
  expect(translations).toContainEqual(truths[0].cam_t_m2c.map((value) => expect.closeTo(value, -0.7)));
  expect(rows.map((row) => row.split(',').slice(0, 3).join())).toEqual(['1,0,7', '1,0,7']);
  expect((await engine.readPoseTarget(root, outcomes[1])).frame.depth).toEqual(frame.depth);
});
