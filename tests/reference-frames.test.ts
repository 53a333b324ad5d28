import { describe, expect, it, onTestFinished } from 'vitest';
import { createCloud } from '../src/data/cloud';
import { dot, getVec3, normalizeVec3 } from '../src/data/framing';
import { range } from '../src/data/lists';
import { applyPose, composePoses, createTranslation, IDENTITY, invertPose } from '../src/data/pose';
import { detectInParts } from '../src/engine/detect-parts';
import { parseCloud } from '../src/formats/clouds/parse';
import { convertToClouds } from '../src/geometry/batch';
import { openEngine } from '../src/node/index';
import { normalizeViews } from '../src/preprocessing/normalize';
import { MAX_PART_COUNT } from '../src/preprocessing/scene-parts';
import { createTableShot } from '../src/simulation/demo';
import { computeCameraPose } from '../src/simulation/kinect';
import { getViewpoint, renderObjects, renderTable } from '../src/simulation/turntable';
import { device, gpu } from './support/gpu';
import { createRandom } from './support/random';
import { createRandomPose, createRoom, mergeClouds, resampleCloud, sampleBoxes } from './support/scans';
import { hasData, readData } from './support/shared';

const subtract = (a, b) => a.map((value, axis) => value - b[axis]);
const getSensor = ({ viewpoint, origin }) => viewpoint.map((value, axis) => value + origin[axis]);
const getPoint = (cloud, i) => getSensor({ ...cloud, viewpoint: getVec3(cloud.positions, i) });

async function normalizeCloud(source, scene = false) {
  const view = { source, domain: 'objects', units: 'm', entry: { files: { cloud: 'scan.pcd' } } };
  return (await normalizeViews(gpu, [view], { scene })).views[0];
}

/** In degrees, at the middle point of `source`, between its viewpoint and the camera that `pose` moved. */
function computeViewpointError(source, pose) {
  const target = getPoint(source, Math.floor(source.positions.length / 6));
  const directions = [getSensor(source), applyPose(pose, [0, 0, 0])].map((position) =>
    normalizeVec3(subtract(position, target)),
  );
  return (Math.acos(Math.min(1, dot(...directions))) * 180) / Math.PI;
}

/** The lower half of a sphere, 0.8 m from a camera that looks down by `elevation` radians, with 1.5 mm of depth noise. */
function renderBowl(elevation, random) {
  const [centre, up] = [
    [0, 0, 0.8],
    [0, -Math.cos(elevation), -Math.sin(elevation)],
  ];
  const points = range(120 * 120).flatMap((i) => {
    const ray = normalizeVec3([((i % 120) - 60) / 525, (Math.floor(i / 120) - 60) / 525, 1]);
    const halfChord = Math.sqrt(dot(ray, centre) ** 2 - dot(centre, centre) + 0.08 ** 2);
    const depth = [-halfChord, halfChord]
      .map((offset) => dot(ray, centre) + offset)
      .find((depth) => depth * dot(ray, up) < dot(centre, up));
    const noise = 0.003 * (random() - 0.5);
    return depth ? ray.map((value) => value * (depth + noise)) : [];
  });
  return createCloud(points);
}

describe('a moved cut-out view', () => {
  it.each([
    ['exact', 2 ** 30],
    ['rounded to 0.1 mm', 1e4],
  ])('of a bowl gets its sensor back, with coordinates that are %s', async (_, scale) => {
    const random = createRandom(1);
    for (const [elevation, maxOffset] of [
      [0.5, 1],
      [0.8, 0.2],
      [1.1, 1000],
      [1.5, 1],
    ]) {
      const pose = createRandomPose(random, maxOffset);
      const moved = mergeClouds([renderBowl(elevation, random), pose]);
      const { source } = await normalizeCloud({
        ...moved,
        positions: moved.positions.map((value) => Math.round(value * scale) / scale),
      });
      expect(source.outward).toBeUndefined();
      expect(computeViewpointError(source, pose)).toBeLessThan(5);
    }
  });

  it('does not take an origin behind the bowl for its sensor', async () => {
    const pose = createTranslation([0, 0, -1.7]);
    const { source } = await normalizeCloud(mergeClouds([renderBowl(1.5, createRandom(2)), pose]));
    expect(computeViewpointError(source, pose)).toBeLessThan(2);
  });

  it('is outward if it was merged from views of all sides', async () => {
    const { model } = createTableShot(0, ['red apple', 0, 0]).models[0];
    const shots = [0, 120, 240].map((turn) => ({ model, turn, elevation: 10 }));
    const clouds = await gpu.run(async (scope) => convertToClouds(scope, await renderObjects(scope, shots)));
    const posed = clouds.map((cloud, i) => [cloud, invertPose(computeCameraPose(getViewpoint(shots[i])))]);
    expect((await normalizeCloud(mergeClouds(...posed))).source.outward).toBe(true);
  });

  it
    .runIf(hasData)
    .each([
      'teach/elsewhere/clouds/bowl_2_1_1.pcd',
      'teach/elsewhere/clouds/coffee_mug_6_1_67.pcd',
      'turntable/clouds/cap_1_2_41.pcd',
      'tabletop/clouds/learn37_3.pcd',
      'willow/clouds/001.324.25_0.pcd',
      'hots/clouds/bowl-table_8_4.pcd',
    ])('%s gets its sensor back', async (path) => {
    const { cloud } = parseCloud(readData(path));
    for (const seed of [1, 2, 3]) {
      const pose = createRandomPose(createRandom(seed), 2);
      expect(computeViewpointError((await normalizeCloud(mergeClouds([cloud, pose]))).source, pose)).toBeLessThan(5);
    }
  });
});

const SHOT = createTableShot(
  20,
  ['corn flakes box', 0, 0],
  ['polka dot mug', -0.16, 0.05],
  ['lime soda can', 0.15, 0.04],
);
const frame = await gpu.run((scope) => renderTable(scope, SHOT));
const [table] = await gpu.run((scope) => convertToClouds(scope, [frame]));
/** From the camera's frame to one with z up, in which the middle of the table lies at `position`. */
const createRobotPose = (position) =>
  composePoses(
    createTranslation(position),
    [0, 0, -1, 0, -1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1],
    invertPose(computeCameraPose(getViewpoint({ ...SHOT, ...SHOT.models[0] }))),
  );

describe.each([
  ['raw', table, 2],
  ['resampled', resampleCloud(table, createRandom(1)), 20],
])('a %s view of a table', (_, cloud, maxError) => {
  it('keeps an origin that is its sensor', async () => {
    const { source, parts } = await normalizeCloud(cloud, true);
    expect([source === cloud, parts]).toEqual([true, undefined]);
  });

  it.each([
    ['on the floor in front of it', createRobotPose([0.9, 0, 0.75])],
    ['on the floor under it', createRobotPose([0, 0, 0.75])],
    ['above its far side', createRobotPose([-0.8, 0, -0.6])],
    ['10 km away', createRandomPose(createRandom(4), 1e4)],
  ])('is seen from its sensor if its origin is %s', async (_, pose) => {
    const { source } = await normalizeCloud(mergeClouds([cloud, pose]), true);
    expect(computeViewpointError(source, pose)).toBeLessThan(maxError);
  });
});

describe('a fused room', () => {
  const createBox = ([x, y, z]) => [
    [x - 0.05, y - 0.04, z],
    [x + 0.05, y + 0.04, z + 0.15],
  ];

  it('has parts that show each thing from above its support, with all of its detail', async () => {
    const random = createRandom(5);
    const positions = [
      [2, -1, 0],
      [-0.9, 1.85, 1.22],
      [0.5, 0, 0.75],
    ];
    const things = positions.map((position) => sampleBoxes([createBox(position)], 0.002, random));
    const desk = sampleBoxes(
      [
        [
          [0, -0.4, 0.72],
          [1.2, 0.4, 0.75],
        ],
      ],
      0.008,
      random,
    );
    const pose = createRandomPose(random, 50);
    const room = mergeClouds(...[...things, desk, createRoom(random)].map((cloud) => [cloud, pose]));
    const { source, parts } = await normalizeCloud(room, true);
    expect(source.positions.length / 3).toBeGreaterThan(1e6);
    expect(parts.length).toBeLessThanOrEqual(9);
    const thingCount = things[0].positions.length / 3;
    for (const [i, position] of positions.entries()) {
      const views = parts
        .map(({ points, viewpoint }) => ({
          points: points.filter((point) => Math.floor(point / thingCount) === i),
          direction: subtract(applyPose(invertPose(pose), getSensor({ ...source, viewpoint })), position),
        }))
        .filter(({ points }) => points.length > 0);
      expect(new Set(views.flatMap(({ points }) => [...points])).size / thingCount).toBeGreaterThan(0.6);
      expect(views[0].points.length / thingCount).toSatisfy((fraction) => fraction > 0.3 && fraction < 0.8);
      expect(normalizeVec3(views[0].direction)[2]).toSatisfy((sine) => sine > 0.1 && sine < 0.95);
    }
  });

  it('has at most `MAX_PART_COUNT` parts', async () => {
    const random = createRandom(6);
    const things = sampleBoxes(
      range(20).map((i) => createBox([1.2 * i, 0, 0])),
      0.006,
      random,
    );
    const floor = sampleBoxes(
      [
        [
          [-0.5, -0.4, 0],
          [24, 0.4, 0],
        ],
      ],
      0.015,
      random,
    );
    const { parts } = await normalizeCloud(
      { ...mergeClouds([things, IDENTITY], [floor, IDENTITY]), viewpoint: [0, 0, 1] },
      true,
    );
    expect(new Set(parts.map(({ centre }) => Math.round(centre[0] / 0.6))).size).toBe(MAX_PART_COUNT);
  });

  it('gives the names and positions of a frame, once for each of two tables', async () => {
    const engine = await openEngine({ device });
    onTestFinished(() => engine.close());
    const gallery = await engine.openGallery();
    const shots = SHOT.models.map(({ model }) => ({ model, turn: 20, elevation: 35 }));
    const views = await gpu.run((scope) => renderObjects(scope, shots));
    await gallery.enroll(views.map((scan, i) => ({ scan, object: shots[i].model.object })));
    const poses = [createRobotPose([0, -1, 0.75]), createRobotPose([1.8, 0.8, 0.4])];
    const random = createRandom(7);
    const room = mergeClouds(
      [table, poses[0]],
      [resampleCloud(table, random), poses[1]],
      [createRoom(random, 0.02), IDENTITY],
    );
    const expected = (await gallery.detect(frame)).objects.filter(({ object }) => object);
    const { objects, labels } = await gallery.detect(room, { detailed: true });
    expect([expected.length, objects.filter(({ object }) => object).length]).toEqual([3, 6]);
    expect(labels).toHaveLength(room.positions.length / 3);
    for (const { object, centroid, pose: viewPose } of expected)
      for (const pose of poses) {
        const isNear = (a, b, tolerance = 0.02) => Math.hypot(...subtract(a, applyPose(pose, b))) < tolerance;
        const index = objects.findIndex((other) => other.object === object && isNear(other.centroid, centroid));
        expect(labels.filter((label) => label === index).length).toBe(objects[index].points);
        expect(isNear(getPoint(room, labels.indexOf(index)), centroid, 0.12)).toBe(true);
        expect(isNear(applyPose(objects[index].pose, [0, 0, 0.8]), applyPose(viewPose, [0, 0, 0.8]))).toBe(true);
      }
  });
});

it('merges the detections of one thing in several parts, and drops those outside their part’s radius', async () => {
  const source = createCloud(range(40).flatMap((i) => [0.01 * i, 0, 0]));
  const createPart = (start, end, radius) => ({
    points: Uint32Array.from(range(end).slice(start)),
    viewpoint: [0, 0, 1],
    centre: [0, 0, 0],
    radius,
  });
  const createAnswer = (confidence) => ({
    matches: [],
    verdict: { known: confidence >= 0.5, confidence, reasons: [] },
  });
  const scenes = [
    { detections: [0.6, 0.1].map(createAnswer), labels: Int32Array.from(range(20), (i) => (i < 10 ? 0 : 1)) },
    {
      detections: [0.9, 0.8].map(createAnswer),
      labels: Int32Array.from(range(38), (i) => (i < 8 ? 0 : i < 30 ? -1 : 1)),
    },
  ];
  const parts = [createPart(0, 20, 1), createPart(2, 40, 0.3)];
  const planes = [
    [[0, 0, 1, 0]],
    [
      [0, 0, 1, 0.005],
      [0, 0, 1, 0.5],
    ],
  ];
  const detect = async () => ({ ...scenes.shift(), planes: planes.shift() });
  const { detections, labels, ...merged } = await detectInParts({ source, parts }, detect);
  expect(merged.planes.map((plane) => plane[3])).toEqual([0, 0.5]);
  expect(detections.map(({ verdict }) => verdict.confidence)).toEqual([0.9, 0.1]);
  expect([...labels]).toEqual(range(40).map((i) => (i < 10 ? 0 : i < 20 ? 1 : -1)));
});
