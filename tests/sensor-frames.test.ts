import { spawnSync } from 'node:child_process';
import { join, resolve } from 'node:path';
import { writeArrayBuffer } from 'geotiff';
import { afterAll, describe, expect, test } from 'vitest';
import { convertColorPixel } from '../src/data/frame';
import { concatBytes, range } from '../src/data/lists';
import { IDENTITY, invertPose } from '../src/data/pose';
import { encodeNpy } from '../src/formats/npy';
import { alignDepth } from '../src/geometry/depth-alignment';
import { createFrame, iterateScans, openEngine, readFrame } from '../src/node/index';
import { renderBoardScene } from './reference/depth-alignment';
import { createDirectory } from './support/directories';
import { encodeColorPng, encodeDepthPng } from './support/files';
import { device, gpu } from './support/gpu';
import { createRandom } from './support/random';
import { writeBag } from './support/recordings';
import { createHeader, createImage, createInfo } from './support/ros-messages';
import { DATA, hasData, readJson } from './support/shared';

const engine = await openEngine({ device });
afterAll(() => engine.close());

const CAMERA = { fx: 4, fy: 4, cx: 1, cy: 0.5 };
const toMetres = ({ depth, camera }) => [...depth].map((value) => value / camera.depthScale);

function writeNpy(descr, shape, bytes, isFortran = 'False') {
  const header = `{'descr': '${descr}', 'fortran_order': ${isFortran}, 'shape': (${shape}), }`.padEnd(118);
  return concatBytes([encodeNpy(new Float32Array(), [0]).subarray(0, 10), Buffer.from(header), bytes]);
}

describe('depth', () => {
  const metres = [0.5, 0, 1.25, 2, 0, 3];
  const millimetres = metres.map((value) => 1000 * value);
  const toBytes = (Type, values) => Buffer.from(Type.from(values).buffer);

  test.each([
    ['float metres with NaN and infinity', encodeNpy(Float32Array.of(0.5, Number.NaN, 1.25, 2, 1 / 0, 3), [2, 3])],
    ['doubles with a last axis of 1', encodeNpy(Float64Array.from(metres), [2, 3, 1])],
    ['half floats', writeNpy('<f2', [2, 3], toBytes(Float16Array, metres))],
    ['big-endian integers', writeNpy('>u2', [2, 3], toBytes(Uint16Array, millimetres).swap16())],
    ['column-major integers', writeNpy('<i4', [2, 3], toBytes(Int32Array, [500, 2000, -1, 0, 1250, 3000]), 'True')],
    ['float millimetres, by the camera’s scale', encodeNpy(Float32Array.from(millimetres), [2, 3])],
    ['a TIFF of floats', writeArrayBuffer(Float32Array.from(metres), { width: 3, height: 2 })],
    ['a TIFF of integers', writeArrayBuffer(Uint16Array.from(millimetres), { width: 3, height: 2 })],
  ])('is read from %s, without colour', async (_, depth) => {
    const frame = await readFrame({ depth, camera: { ...CAMERA, depthScale: 1000 } });
    expect([frame.width, frame.colors, toMetres(frame)]).toEqual([3, null, metres]);
  });

  test('in floats that cannot be metres needs a scale', async () => {
    const depth = encodeNpy(Float32Array.from(millimetres), [2, 3]);
    await expect(readFrame({ depth, camera: CAMERA })).rejects.toThrow('too large for metres. Give `depthScale`');
    expect(toMetres(await readFrame({ depth, camera: CAMERA, depthScale: 1000 }))).toEqual(metres);
    expect(toMetres(createFrame({ width: 3, height: 2, depth: Float32Array.from(metres), camera: CAMERA }))).toEqual(
      metres,
    );
  });

  test('of a 3D Scanner App export is paired with its colour and its own camera', async () => {
    const camera = (fx) =>
      JSON.stringify({
        cameraPoseARFrame: IDENTITY,
        intrinsics: [fx, 0, 31.5, 0, fx, 23.5, 0, 0, 1],
        projectionMatrix: [fx / 32, 0, 0, 0, 0, fx / 24],
      });
    const files = range(4).flatMap((i) => [
      [`depth_0000${i}.png`, encodeDepthPng(16, 12, () => 3000 + i)],
      [`conf_0000${i}.png`, encodeColorPng(16, 12, () => 2)],
      [`frame_0000${i}.json`, camera(40 + 4 * i)],
      ...(i % 3 === 0 ? [[`frame_0000${i}.jpg`, encodeColorPng(64, 48, () => 9)]] : []),
    ]);
    const directory = createDirectory({ ...Object.fromEntries(files), 'info.json': '{}', 'export.obj': '' });
    const scans = await Array.fromAsync(iterateScans(await engine.openRecording(directory)));
    expect(scans.map(({ scan }) => [scan.camera.fx, toMetres(scan)[0], scan.colors[0]])).toEqual([
      [10, 3, 9],
      [13, 3.003, 9],
    ]);
    expect(convertColorPixel([63, 4], scans[0].scan)).toEqual([15, 1]);
    expect((await readFrame({ depth: join(directory, 'depth_00001.png') })).camera).toMatchObject({ fx: 11, cx: 7.5 });
  });
});

describe('two cameras', () => {
  test.each([1, 2, 3, 4])('are aligned as the colour camera would have measured (seed %i)', async (seed) => {
    const random = createRandom(seed);
    const sample = (radius) => radius * (2 * random() - 1);
    const createView = (width, height, fx) => {
      const distortion = [0.1 + sample(0.1), sample(0.02), sample(0.002), sample(0.002), 0, 0.1];
      return { width, height, lens: { fx, fy: fx, cx: width / 2 + sample(3), cy: height / 2 + sample(3), distortion } };
    };
    const [depthView, colorView] = [
      createView(121, 90, 70),
      createView(40 * (seed + 1), 30 * (seed + 1), 40 * (seed + 1)),
    ];
    const [sine, cosine] = [Math.sin, Math.cos].map((getRatio) => getRatio(0.05));
    const depthToColor = [
      cosine,
      0,
      sine,
      seed % 2 ? 0.05 : -0.05,
      0,
      1,
      0,
      sample(0.01),
      -sine,
      0,
      cosine,
      sample(0.01),
      0,
      0,
      0,
      1,
    ];
    const depth = Uint16Array.from(renderBoardScene(depthView, IDENTITY), Math.round);
    const frame = { ...depthView, kind: 'frame', depth, mask: null, camera: { ...depthView.lens, depthScale: 1000 } };
    const aligned = await gpu.run((scope) => alignDepth(scope, frame, { ...colorView, colors: null, depthToColor }));

    const expected = renderBoardScene(colorView, invertPose(depthToColor));
    const drawn = range(expected.length).filter((pixel) => aligned.depth[pixel] > 0);
    const wrong = drawn.filter((pixel) => Math.abs(aligned.depth[pixel] - expected[pixel]) > 1.5);
    // The wall shows only within a depth pixel of the board's edge, which the depth image does not locate more finely.
    const margin = Math.ceil(colorView.lens.fx / 70) + 1;
    const isNearEdge = (pixel) =>
      [-1, 1, -colorView.width, colorView.width].some((step) => expected[pixel + margin * step] > 1000);
    expect(wrong.filter((pixel) => !(expected[pixel] < 1000 && isNearEdge(pixel)))).toEqual([]);
    expect(drawn.length / expected.length).toBeGreaterThan(0.93);
    // What only the colour camera sees stays empty.
    expect(drawn.length / expected.length).toBeLessThan(0.99);
  });

  const camera = { width: 32, height: 24, fx: 20, fy: 20, cx: 15.5, cy: 11.5, depthScale: 1000 };
  const colorCamera = { width: 48, height: 24, fx: 40, fy: 40, cx: 23.5, cy: 11.5 };
  const depthToColor = {
    rotation: [
      [1, 0, 0],
      [0, 1, 0],
      [0, 0, 1],
    ],
    translation: [0, 0, 0.01],
  };
  const images = { color: encodeColorPng(48, 24), depth: encodeDepthPng(32, 24, () => 1000) };

  test('of a camera file give a cloud in the colour camera’s frame, inside a mask of the colour image', async () => {
    const mask = encodeColorPng(48, 24, (i) => (i < 48 * 12 ? 255 : 0));
    const frame = await readFrame({ ...images, mask, camera: { camera, colorCamera, depthToColor } });
    const { positions } = await engine.getCloud(frame);
    expect([positions.length / 3, positions[0], positions[2]]).toEqual([
      48 * 12,
      expect.closeTo((-23.5 / 40) * 1.01),
      expect.closeTo(1.01, 4),
    ]);
  });

  test('leave depth as it is if it has the colour camera’s size, or has no colour', async () => {
    const rig = { camera, colorCamera, depthToColor };
    const aligned = await readFrame({ ...images, depth: encodeDepthPng(48, 24, () => 1000), camera: rig });
    expect([aligned.colorView, aligned.camera.fx]).toEqual([undefined, 40]);
    expect((await readFrame({ depth: images.depth, camera: rig })).camera.fx).toBe(20);
  });

  test.each([
    [{ camera, colorCamera }, 'no depthToColor'],
    [{ camera: { ...camera, fx: null }, colorCamera, depthToColor }, 'in both camera and colorCamera'],
    [{ depth: camera, color: colorCamera }, 'no depthToColor'],
    [{ camera, colorCamera, depthToColor: { ...depthToColor, translation: [32, 0, 0] } }, 'must be in metres'],
    [{ camera, colorCamera, depthToColor: { ...depthToColor, rotation: [1, 2] } }, 'depthToColor must be'],
  ])('are refused where they cannot be aligned: %#', (rig, message) =>
    expect(readFrame({ ...images, camera: rig })).rejects.toThrow(message),
  );
});

function runCommand(cwd, line, input) {
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    [resolve('dist/cli.js'), ...line.split(' '), '--json'],
    { cwd, input, encoding: 'utf8' },
  );
  return { status, stderr, json: stdout && JSON.parse(stdout) };
}

describe('simulated frames', async () => {
  const { queries } = await engine.simulate();
  const removeColor = (frame) => ({ ...frame, colors: null });

  test('without colour are enrolled, stored, recognised and detected, but are no place', async () => {
    const taught = await engine.openGallery();
    const [x, y, width, height] = (await taught.detect(queries.scene, { allowEmpty: true })).objects[0].pixels;
    await taught.enroll({ scan: removeColor(queries.scene), object: 'thing', at: [x + width / 2, y + height / 2] });
    await taught.enroll({ scan: removeColor(queries.object), object: 'mug' });
    const gallery = await engine.openGallery(await taught.toBytes());
    expect(await gallery.recognize(removeColor(queries.object))).toMatchObject({
      usedColor: false,
      matches: { 0: { object: 'mug' } },
    });
    const { objects, images } = await gallery.detect(removeColor(queries.scene), { picture: true });
    expect(objects.map(({ object }) => object)).toContain('thing');
    expect(images.picture.length).toBeGreaterThan(1000);
    await expect(gallery.enroll({ scan: removeColor(queries.place), place: 'hall' })).rejects.toThrow(
      'has no colour image',
    );
  });

  test('in a bag are taken by the commands', () => {
    const messages = [queries.place, queries.scene].flatMap(({ width, height, colors, depth, camera }, i) =>
      [
        ['/depth/camera_info', 'CameraInfo', createInfo(1 + i, 'camera', camera.fx, { width, height })],
        ['/depth/image', 'Image', createImage(createHeader(1 + i), '16UC1', depth, { width, height })],
        ['/color/image', 'Image', createImage(createHeader(1 + i), 'rgb8', colors, { width, height })],
      ].map(([topic, type, message]) => ({ topic, type, time: 1 + i, message })),
    );
    const second = { ...messages[1], topic: '/wrist/depth/image' };
    const directory = createDirectory({ 'run.bag': writeBag(messages), 'two.bag': writeBag([...messages, second]) });
    const run = (line) => runCommand(directory, line);
    const { points } = run('inspect run.bag --frame 1').json;
    expect(run('convert run.bag --frame 1 --out a.pcd').json).toEqual({ points });
    expect(run('inspect two.bag')).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/depth\/image, \/wrist.*Give --topic/),
    });
    expect(run('inspect two.bag --topic /wrist/depth/image').json.frames).toBe(1);
    expect(run('detect run.bag --frame 2 --gallery g')).toMatchObject({ status: 2 });
    expect(run('enroll run.bag --place hall --gallery g').json).toEqual({ views: 2, added: 2 });
    expect(run('locate run.bag --gallery g').json.matches[0]).toMatchObject({ place: 'hall', view: 'run 0' });
    const input = JSON.stringify({ command: 'locate', recording: 'run.bag', frame: 1 });
    expect(runCommand(directory, 'serve --gallery g', input).json.matches[0].view).toBe('run 1');
  });
});

describe.runIf(hasData)('real sensors', () => {
  const expected = hasData ? readJson('sensors/expected.json') : {};
  const readable = Object.entries(expected).flatMap(([path, entry]) => {
    const [first = entry] = Object.values({ ...entry.depth, ...entry.clouds });
    return first.frames ? [[path, first]] : [];
  });

  test.each(readable)(
    '%s agrees with its reference reader',
    (path, { frames, validPixels, points, medianDepth, camera }) => {
      const { json } = runCommand(join(DATA, 'sensors'), `inspect ${path}`);
      expect(json).toMatchObject({ frames, points: validPixels ?? points });
      if (medianDepth) expect(json.medianDepth).toBeCloseTo(medianDepth, 4);
      for (const name of camera ? ['fx', 'fy', 'cx', 'cy'] : []) expect(json[name]).toBeCloseTo(camera[name], 4);
    },
  );

  test.each([
    ['ros2/no-depth-talker.mcap', 'has no depth images or point clouds'],
    ['ros2/no-depth-velodyne-packets.db3', 'velodyne_msgs/msg/VelodyneScan'],
    ['iphone/stray-layout/odometry.csv', 'is a trajectory'],
  ])('%s is refused', (path, cause) => {
    expect(runCommand(join(DATA, 'sensors'), `inspect ${path}`)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(cause),
    });
  });

  test.each([
    ['frames/azure-unaligned', 'azure', 0.99],
    ['frames/d435-unaligned', 'd435', 0.98],
    ['ros1/d435-unaligned-lz4.bag', 'd435', 0.98],
  ])('%s is aligned as its maker aligns it', async (path, sensor, minFraction) => {
    const { scan } = await (await engine.openRecording(join(DATA, 'sensors', path))).read();
    const vendor = await readFrame({
      depth: join(DATA, `sensors/vendor/${sensor}-unaligned-depth-in-color.png`),
      camera: scan.camera,
    });
    const agreeing = scan.depth.filter(
      (value, i) => value > 0 && Math.abs(value - vendor.depth[i]) <= 0.01 * vendor.depth[i],
    );
    expect(agreeing.length / scan.depth.filter(Boolean).length).toBeGreaterThan(minFraction);
    expect(agreeing.length / vendor.depth.filter(Boolean).length).toBeGreaterThan(0.96);
  });
});
