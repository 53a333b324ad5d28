import { spawnSync } from 'node:child_process';
import { afterAll, describe, expect, it, onTestFinished } from 'vitest';
import { getStamp, renderShot, scoreReport, teachModels } from '../bench/video';
import { range } from '../src/data/lists';
import { composePoses, computeDisplacement, computeRotationAngle, createTranslation } from '../src/data/pose';
import { connectEngine, serveEngine } from '../src/index';
import { createMesh, openEngine, readFrame } from '../src/node/index';
import { CATALOGUE } from '../src/simulation/catalogue';
import { encodeFrame } from '../src/simulation/files';
import { computeCameraAxes, computeCameraPose } from '../src/simulation/kinect';
import { renderMeshes } from '../src/simulation/meshes/render';
import { createBox, createBracket, createPrism } from '../src/simulation/meshes/solids';
import { computeModelPose, listVideoShots, SYMMETRIC_CAN } from '../src/simulation/video';
import { createDirectory } from './support/directories';
import { device, gpu } from './support/gpu';
import { writeMcap } from './support/recordings';
import { createHeader, createImage, createInfo, createTransforms } from './support/ros-messages';
import { DATA, hasData } from './support/shared';
import { measureTransfers } from './support/waits';

const engine = await openEngine({ device });
afterAll(() => engine.close());

const FORMAT = { width: 288, height: 160, focal: 525 };
const [BOX, MUG] = ['tea box', 'polka dot mug'].map((name) => CATALOGUE.find(({ object }) => object === name));
const [{ occluder, viewpoint }] = listVideoShots(0);
const gallery = await teachModels(engine, gpu, [BOX, MUG, SYMMETRIC_CAN], 4);

/** `objects` are `[model, x, yaw]`. Each `index` has other noise, and is a tenth of a second later. */
async function createShot(index, objects) {
  const position = viewpoint.position.with(0, 1e-5 * index);
  const placed = objects.map(([model, x, yaw = 0]) => ({ model, x, z: 0, yaw }));
  const shot = { time: index / 10, objects: placed, occluder, viewpoint: { ...viewpoint, position } };
  return { shot, frame: await renderShot(gpu, shot, FORMAT), stamp: getStamp(shot) };
}

async function trackShots(tracker, objectLists) {
  return Array.fromAsync(objectLists, async (objects, index) => {
    const { shot, frame, stamp } = await createShot(index, objects);
    const { result: report, waitCount } = await measureTransfers(() => tracker.track(frame, { stamp }));
    return { shot, report, waitCount, ...scoreReport(shot, frame, report) };
  });
}

const listIds = ({ outcomes }) => outcomes.map(({ id }) => id);

it('follows a moving object in one wait a frame, holds a symmetric one still, and finds a new one within a second', async () => {
  const lists = range(10).map((i) => [
    [BOX, -0.15 + 0.004 * i * (i < 5 ? 1 : 2), 10 + 4 * i],
    [SYMMETRIC_CAN, 0.04],
    ...(i > 0 ? [[MUG, 0.14]] : []),
  ]);
  const results = await trackShots(await gallery.openTracker(), lists);
  const [box, can] = listIds(results[0]);
  expect(results.map((result) => listIds(result).slice(0, 2))).toEqual(Array(10).fill([box, can]));
  expect([results[1], results[9]].map((result) => listIds(result)[2])).toEqual([undefined, 3]);
  for (const { outcomes, falseCount } of results)
    expect([falseCount, ...outcomes.slice(0, 2).map(({ distance, angle }) => distance < 0.01 && angle < 5)]).toEqual([
      0,
      true,
      true,
    ]);
  expect(results.filter(({ waitCount }) => waitCount === 1).length).toBeGreaterThanOrEqual(5);
  const poses = results.map(({ report }) => report.objects.find(({ id }) => id === can).objectPose);
  expect(Math.max(...poses.map((pose) => computeRotationAngle(pose, poses[0])))).toBeLessThan(2);
});

it('reports a loss once, gives the same ids to twins that return, and recovers from a jump without a search', async () => {
  const createTwins = (shift) => [
    [BOX, shift - 0.11],
    [BOX, shift + 0.07],
  ];
  const lists = [createTwins(0), createTwins(0.06), [[MUG, -0.05]], [[MUG, -0.05]], createTwins(-0.01)];
  const results = await trackShots(await gallery.openTracker({ objects: ['tea box'] }), lists);
  const ids = listIds(results[0]);
  expect(results.map(listIds)).toEqual([ids, ids, [undefined], [undefined], ids]);
  expect(results.map(({ report }) => [report.objects.length, report.lost])).toEqual([
    [2, []],
    [2, []],
    [0, [1, 2]],
    [0, []],
    [2, []],
  ]);
  expect(results[1].waitCount).toBe(2);
});

it('follows an object that turns until its only taught side is gone', async () => {
  const single = await teachModels(engine, gpu, [BOX], 1);
  const results = await trackShots(
    await single.openTracker(),
    range(13).map((i) => [[BOX, 0, 10 * i]]),
  );
  expect(results.flatMap(listIds)).toEqual(Array(13).fill(1));
  const { shot, report } = results.at(-1);
  const truth = computeModelPose(shot.objects[0], shot.viewpoint);
  expect(computeRotationAngle(report.objects[0].objectPose, truth)).toBeLessThan(5);
  expect(computeDisplacement(report.objects[0].objectPose, truth)).toBeLessThan(0.01);
});

it('follows a mesh that jumps, leaves and returns, and holds a symmetric one still', async () => {
  const outline = range(48).flatMap((i) => [0.03 * Math.cos((i * Math.PI) / 24), 0.03 * Math.sin((i * Math.PI) / 24)]);
  const meshes = { bracket: createBracket(), cylinder: createPrism(outline, [-0.05, 0.05]) };
  const parts = await engine.openGallery();
  for (const [object, { positions, origin, indices }] of Object.entries(meshes)) {
    const scan = createMesh({ positions: positions.map((value, i) => value + origin[i % 3]), indices, units: 'm' });
    await parts.enroll({ scan, object });
  }
  const table = createBox([-0.5, -0.02, -0.5], [0.5, 0, 0.5], [150, 120, 90]);
  const axes = computeCameraAxes(25, 40);
  const tracker = await parts.openTracker({ searchInterval: 0.38 });
  const frames = await Array.fromAsync([0, 0.005, 0.012, 0.04, 5, 0.01], async (x, index) => {
    const camera = { axes, position: axes[2].map((value) => (1e-5 * index - 0.65) * value) };
    const cameraPose = computeCameraPose(camera);
    const [pose, cylinderPose] = [
      [x, 0, 0],
      [-0.14, 0.03, 0],
    ].map((shift) => composePoses(cameraPose, createTranslation(shift)));
    const placed = [
      { mesh: meshes.bracket, pose },
      { mesh: meshes.cylinder, pose: cylinderPose },
    ];
    const scene = { parts: placed, fixtures: [{ mesh: table, pose: cameraPose }] };
    const { objects } = await tracker.track((await gpu.run((scope) => renderMeshes(scope, scene, camera))).frame);
    const [bracket, cylinder] = Object.keys(meshes).map((name) => objects.find(({ object }) => object === name));
    if (bracket) expect(computeDisplacement(bracket.objectPose, pose, meshes.bracket.origin)).toBeLessThan(0.003);
    return { bracket, cylinder };
  });
  const { id } = frames[0].bracket;
  expect(frames.map(({ bracket }) => bracket?.id)).toEqual([id, id, id, id, undefined, id]);
  for (const { cylinder } of frames)
    expect(computeRotationAngle(cylinder.objectPose, frames[0].cylinder.objectPose)).toBeLessThan(2);
});

it("gives a recording's results in the robot's frame, where an object holds still under a fast wrist camera", async () => {
  const messages = await Array.fromAsync(range(3), async (index) => {
    // The camera's x axis is the table's, so moving the object left shows what moving the camera right would.
    const [time, travel] = [100 + index / 10, 0.12 * index];
    const { frame } = await createShot(index, [[MUG, 0.12 - travel]]);
    return [
      ['/tf', 'TFMessage', createTransforms(time, 'base', 'camera', [1 + travel, 0, 0])],
      ['/camera/depth/camera_info', 'CameraInfo', createInfo(time, 'camera', FORMAT.focal, frame)],
      ['/camera/color/image_raw', 'Image', createImage(createHeader(time), 'rgb8', frame.colors, frame)],
      ['/camera/depth/image_raw', 'Image', createImage(createHeader(time), '16UC1', frame.depth, frame)],
    ].map(([topic, type, message]) => ({ topic, type, time, message }));
  });
  const path = `${createDirectory({ 'run.mcap': writeMcap(messages.flat()) })}/run.mcap`;
  const reports = [];
  await gallery.track(path, { targetFrame: 'base', onFrame: (report) => reports.push(report) });
  expect(reports).toMatchObject(
    range(3).map((frame) => ({
      frame,
      stamp: { sec: 100, nanosec: 1e8 * frame },
      frameId: 'base',
      objects: [{ id: 1 }],
    })),
  );
  for (const { objects } of reports) expect(objects[0].objectPose[3]).toBeCloseTo(1.12, 2);
});

describe('a tracker', async () => {
  const { frame } = await createShot(0, [[BOX, 0, 0]]);

  it('crosses a port, and is unchanged by a call that fails or a report that is edited', async () => {
    const { port1, port2 } = new MessageChannel();
    onTestFinished(() => port1.close());
    serveEngine(port1, async () => ({ openGallery: async () => gallery }));
    const remote = await (await (await connectEngine(port2)).openGallery()).openTracker();
    const local = await gallery.openTracker();
    const aborting = new AbortController();
    const aborted = local.track(frame, { signal: aborting.signal, onProgress: () => aborting.abort() });
    await expect(aborted).rejects.toThrow(/abort/);
    await expect(local.track(frame, { stamp: 1.5 })).rejects.toThrow('stamp must be');
    await expect(local.track(frame, { target: { frameId: 'base', pose: [1] } })).rejects.toThrow('target.pose must be');
    for (const _ of range(2)) {
      const report = await local.track(frame);
      expect(await remote.track(frame)).toEqual(report);
      report.objects[0].objectPose.fill(0);
    }
  });

  it('follows a cloud, and loses an object that is removed from the gallery', async () => {
    const copy = await engine.openGallery(await gallery.toBytes());
    const [tracker, cloud] = [await copy.openTracker(), await engine.getCloud(frame)];
    await tracker.track(cloud);
    expect((await tracker.track(cloud)).objects).toMatchObject([{ id: 1, object: 'tea box', pixels: null }]);
    await copy.remove((await copy.listViews()).views.filter(({ object }) => object === 'tea box').map(({ id }) => id));
    expect(await tracker.track(cloud)).toMatchObject({ objects: [], lost: [1] });
  });

  it('runs on a directory of frames from the command line, past a damaged one', async () => {
    const { color, depth } = encodeFrame(frame);
    const files = { 'g.gallery': await gallery.toBytes(), 'run/camera.json': JSON.stringify(frame.camera) };
    for (const index of [8, 9, 10])
      Object.assign(files, { [`run/${index}.color.png`]: color, [`run/${index}.depth.png`]: depth });
    const directory = createDirectory({ ...files, 'run/9.depth.png': depth.subarray(0, 99) });
    const runTrack = (...options) =>
      spawnSync(
        process.execPath,
        ['dist/cli.js', 'track', `${directory}/run`, `--gallery=${directory}/g.gallery`, ...options],
        { encoding: 'utf8' },
      );
    const { stdout, stderr, status } = runTrack('--json');
    const objects = [{ id: 1, object: 'tea box' }];
    expect(stdout.trim().split('\n').map(JSON.parse)).toMatchObject(
      [0, 2].map((frame) => ({ frame, frameId: null, objects, lost: [], place: null })),
    );
    expect([status, stderr]).toEqual([2, expect.stringContaining('9.depth.png')]);
    expect(runTrack('--target-frame', 'base').stderr).toContain('There is no transform to base');
    expect(runTrack('--publish', '/a').stderr).toContain('Only a live source');
  });
});

it.runIf(hasData)('keeps one id for a mug in real frames whose colour is not registered', async () => {
  const directory = `${DATA}/maps/track-table`;
  const scan = await readFrame({
    color: `${directory}/frames/0340.color.jpg`,
    depth: `${directory}/frames/0340.depth.png`,
  });
  const table = await engine.openGallery();
  await table.enroll({ scan, object: 'mug', at: [382, 255] });
  const ids = [];
  await table.track(directory, { onFrame: ({ objects }) => ids.push(objects.map(({ id }) => id)) });
  expect(ids).toEqual(Array(18).fill([1]));
});
