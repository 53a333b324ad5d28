import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import * as fc from 'fast-check';
import { afterAll, expect, it, onTestFinished, vi } from 'vitest';
import { applyPose } from '../src/data/pose';
import { createDetectionsMessage } from '../src/engine/live/detections';
import { convertToMatrix } from '../src/formats/clouds/orientation';
import { openEngine } from '../src/node/index';
import { createTableShot } from '../src/simulation/demo';
import { renderObjects, renderTable } from '../src/simulation/turntable';
import { createPath } from './support/galleries';
import { device, gpu } from './support/gpu';
import {
  createColor,
  createDepth,
  createHeader,
  createImage,
  createInfo,
  createTransforms,
} from './support/ros-messages';
import { startRosbridge } from './support/rosbridge';

const notices = [];
const engine = await openEngine({ device, onDiagnostic: ({ code }) => notices.push(code) });
afterAll(() => engine.close());

const [DEPTH, COLOR, INFO] = [
  'aligned_depth_to_color/image_raw',
  'color/image_raw',
  'aligned_depth_to_color/camera_info',
].map((name) => `/camera/${name}`);
const TYPES = {
  [DEPTH]: 'sensor_msgs/msg/Image',
  [COLOR]: 'sensor_msgs/msg/Image',
  [INFO]: 'sensor_msgs/msg/CameraInfo',
  '/tf': 'tf2_msgs/msg/TFMessage',
  '/rosout': 'rcl_interfaces/msg/Log',
};
const waitUntil = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 10 });

function publishWall(bridge, time) {
  bridge.publish(INFO, createInfo(time));
  bridge.publish(COLOR, createColor(time));
  bridge.publish(DEPTH, createDepth(time, 1000 + time));
}

async function openLive(bridge, options) {
  const live = await engine.openLive(bridge.url, options);
  onTestFinished(() => live.close());
  return live;
}

it('reads only the newest frame, and continues after bad messages and a dropped connection', async () => {
  const bridge = await startRosbridge(TYPES);
  const live = await openLive(bridge);
  await waitUntil(() => bridge.isSubscribed('/tf'));
  for (const time of [1, 2, 3]) publishWall(bridge, time);
  await delay(100);
  const { scan, ...header } = await live.read();
  expect(header).toEqual({ stamp: { sec: 3, nanosec: 0 }, frameId: 'camera' });
  expect((await engine.getCloud(scan)).positions[2]).toBeCloseTo(1.003, 5);

  for (const data of ['{', 'null', Uint8Array.of(255, 255)]) bridge.sendRaw(data);
  bridge.publish(COLOR, createColor(4));
  bridge.publish(DEPTH, { ...createDepth(4), data: new Uint8Array(3) });
  const reading = live.read();
  await waitUntil(() => notices.includes('skipped-frame'));
  bridge.dropConnections();
  await waitUntil(() => bridge.isSubscribed('/tf'));
  publishWall(bridge, 5);
  expect((await reading).stamp.sec).toBe(5);
  expect(notices).toEqual(['invalid-message', 'skipped-frame', 'connection-lost', 'reconnected']);
  expect(bridge.received.map(({ topic }) => topic)).not.toContain('/rosout');
});

it('takes named topics as JSON fragments from a bridge without rosapi', async () => {
  const bridge = await startRosbridge(TYPES, { hasRosapi: false, hasCbor: false, fragmentSize: 500 });
  await expect(engine.openLive(bridge.url)).rejects.toThrow(/rosapi.*Give `topic`/);
  const timer = setInterval(() => publishWall(bridge, performance.now() / 1000), 30);
  onTestFinished(() => clearInterval(timer));
  const { scan } = await (await openLive(bridge, { topic: [COLOR, DEPTH] })).read();
  expect((await engine.getImage(scan)).colors).toEqual(createColor(0).data);
  expect(bridge.errors).toEqual([]);
});

it('waits for a transform that is published after its frame, and interpolates it', async () => {
  const bridge = await startRosbridge(TYPES);
  const live = await openLive(bridge, { targetFrame: 'base' });
  await waitUntil(() => bridge.isSubscribed('/tf'));
  bridge.publish('/tf', createTransforms(1, 'base', 'camera', [1, 0, 0]));
  publishWall(bridge, 2);
  const reading = live.read();
  await delay(50);
  bridge.publish('/tf', createTransforms(3, 'base', 'camera', [2, 0, 0]));
  const { target } = await reading;
  expect([target.frameId, ...applyPose(target.pose, [0, 0, 0])]).toEqual(['base', 1.5, 0, 0]);
});

it('names the cause of a wrong address, topic or option, and ends a read on abort or close', async () => {
  const bridge = await startRosbridge(TYPES);
  await expect(engine.openLive(bridge.url, { topic: '/depth' })).rejects.toThrow(
    `has no topic /depth. Its image and cloud topics are: ${DEPTH}`,
  );
  await expect(engine.openLive(bridge.url, { publish: 'a b' })).rejects.toThrow("must be a ROS topic's name");
  await expect(engine.openLive(bridge.url.replace('ws', 'http'))).rejects.toThrow('must start with ws://');
  const live = await openLive(bridge);
  await expect(live.read({ signal: AbortSignal.timeout(10) })).rejects.toThrow(/timeout/);
  await Promise.all([expect(live.read()).rejects.toThrow('is closed'), live.close()]);
  await bridge.stop();
  await expect(engine.openLive(bridge.url)).rejects.toThrow(`${bridge.url}: accepts no WebSocket connection`);
});

it('writes any rotation as its quaternion, and spells a message for ROS 1', () => {
  const quaternions = fc
    .array(fc.integer({ min: -3, max: 3 }), { minLength: 4, maxLength: 4 })
    .filter((q) => q.some(Boolean));
  const property = fc.property(quaternions, (quaternion) => {
    const matrix = convertToMatrix(quaternion);
    const axes = [0, 1, 2].map((column) => [0, 3, 6].map((row) => matrix[row + column]));
    const objects = [{ id: 4, confidence: 0.9, objectPose: null, box: { center: [1, 2, 3], axes, size: [4, 5, 6] } }];
    const message = createDetectionsMessage({ stamp: { sec: 7, nanosec: 8 }, frameId: 'a', objects }, 1);
    expect(message).toMatchObject({ header: { stamp: { secs: 7, nsecs: 8 } }, detections: [{ results: [{ id: 4 }] }] });
    const { w, x, y, z } = message.detections[0].bbox.center.orientation;
    expect(convertToMatrix([w, x, y, z])).toEqual(matrix.map((value) => expect.closeTo(value, 9)));
  });
  fc.assert(property, { seed: 1 });
});

it('prints and publishes each frame from the command line, through a dropped connection, until SIGINT', async () => {
  const shot = createTableShot(10, ['polka dot mug', 0, 0]);
  const [frame, [view]] = await gpu.run((scope) =>
    Promise.all([renderTable(scope, shot), renderObjects(scope, [{ ...shot, ...shot.models[0] }])]),
  );
  const path = createPath();
  await (await engine.openGallery(path)).enroll({ scan: view, object: 'mug' });
  const bridge = await startRosbridge(TYPES);
  const options = `--json --gallery ${path} --target-frame base --publish /things`.split(' ');
  const child = spawn(process.execPath, ['dist/cli.js', 'track', bridge.url, ...options]);
  onTestFinished(() => void child.kill());
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const reports = [];
  for (const time of [1, 1.1]) {
    await waitUntil(() => bridge.isSubscribed('/tf'));
    bridge.publish('/tf', createTransforms(time, 'base', 'camera', [10, 0, 0]));
    bridge.publish(INFO, createInfo(time, 'camera', frame.camera.fx, frame));
    bridge.publish(COLOR, createImage(createHeader(time), 'rgb8', frame.colors, frame));
    bridge.publish(DEPTH, createImage(createHeader(time), '16UC1', frame.depth, frame));
    reports.push(JSON.parse((await lines.next()).value));
    await waitUntil(() => bridge.published.length === reports.length);
    bridge.dropConnections();
  }
  child.kill('SIGINT');
  expect(await once(child, 'close')).toEqual([0, null]);

  const header = createHeader(1.1, 'base');
  expect(reports[1]).toMatchObject({ frame: 1, stamp: header.stamp, frameId: 'base', lost: [], place: null });
  const [{ id, objectPose, confidence, box }] = reports[1].objects;
  expect([id, objectPose[3]]).toEqual([1, expect.closeTo(10, 1)]);
  const createPose = ([x, y, z]) => ({
    position: { x, y, z },
    orientation: { x: expect.any(Number), y: expect.any(Number), z: expect.any(Number), w: expect.any(Number) },
  });
  const pose = { pose: createPose(applyPose(objectPose, [0, 0, 0])), covariance: Array(36).fill(0) };
  const bbox = { center: createPose(box.center), size: { x: box.size[0], y: box.size[1], z: box.size[2] } };
  const results = [{ hypothesis: { class_id: 'mug', score: confidence }, pose }];
  expect(bridge.published[1].msg).toEqual({ header, detections: [{ header, results, bbox, id: '1' }] });
  expect(bridge.received).toContainEqual({ op: 'advertise', topic: '/things', type: 'vision_msgs/Detection3DArray' });
  expect(bridge.errors).toEqual([]);
});
