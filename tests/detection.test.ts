// The last tests run the built command, so `npm run build` comes first.
import { spawnSync } from 'node:child_process';
import { linkSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { decode } from 'fast-png';
import { afterAll, describe, expect, it } from 'vitest';
import { findValidPixels, unprojectPixels } from '../src/data/frame';
import { cross, dot } from '../src/data/framing';
import { range } from '../src/data/lists';
import { applyPose, createTranslation, IDENTITY } from '../src/data/pose';
import { fitBox } from '../src/geometry/box';
import { createCloud, createFrame, openEngine } from '../src/node/index';
import { encodeFrame } from '../src/simulation/files';
import { createDirectory } from './support/directories';
import { device } from './support/gpu';
import { renderPlacements } from './support/tables';

const engine = await openEngine({ device });
afterAll(engine.close);
const PLACEMENTS = [
  ['tea box', 0, 0],
  ['polka dot mug', -0.18, 0.03],
  ['pear', 0.17, 0.02],
];
const { frame, cameraPose } = await renderPlacements(PLACEMENTS);
const BOX_PIXEL = [200, 130];
const MUG_PIXEL = [85, 105];
const gallery = await engine.openGallery();
await gallery.enroll([
  { scan: frame, object: 'box', at: BOX_PIXEL },
  { scan: frame, object: 'mug', at: MUG_PIXEL },
]);

const listNames = ({ objects }) => objects.flatMap(({ object }) => object ?? []).sort();
const findThing = ({ objects }, name) => objects.find(({ object }) => object === name);
const getDirection = (axis) => range(3).map((row) => cameraPose[4 * row + axis]);
const expectNear = (actual, expected, tolerance) =>
  expect(Math.max(...expected.map((value, i) => Math.abs(value - actual[i]))), `${actual}`).toBeLessThan(tolerance);
const createCrop = (centre, halfSide) =>
  [-halfSide, halfSide].flatMap((offset) => centre.map((value) => value + offset));

/** Expects each thing's `points` and `pixels` to be those of its label in a PNG. */
function expectLabelsToMatch(png, { objects }, { width, height }) {
  const image = decode(png);
  expect([image.width, image.height, image.channels]).toEqual([width, height, 1]);
  const pixelsByLabel = Map.groupBy(image.data.keys(), (pixel) => image.data[pixel]);
  expect(pixelsByLabel.size).toBe(objects.length + 1);
  for (const [i, { points, pixels }] of objects.entries()) {
    const members = pixelsByLabel.get(i + 1);
    const columns = [...new Set(members.map((pixel) => pixel % width))];
    const [left, right] = [Math.min(...columns), Math.max(...columns)];
    const [top, bottom] = [members[0], members.at(-1)].map((pixel) => Math.floor(pixel / width));
    expect([points, pixels]).toEqual([members.length, [left, top, right - left + 1, bottom - top + 1]]);
  }
}

describe('detect', async () => {
  const report = await gallery.detect(frame, { labels: true, picture: true });

  it('gives the table as a plane that faces the camera', () => {
    const up = getDirection(1);
    expectNear(report.planes[0], [...up, -dot(up, applyPose(cameraPose, [0, 0, 0]))], 0.01);
  });

  it('gives a box its true centre, axes and size, and an unknown thing a box too', () => {
    const { center, axes, size } = findThing(report, 'box').box;
    expectNear(center, applyPose(cameraPose, [0, 0.035, 0]), 0.005);
    expectNear(size, [0.1, 0.07, 0.055], 0.008);
    expectNear(axes.flat(), range(3).flatMap(getDirection), 0.06);
    expectNear(cross(axes[0], axes[1]), axes[2], 1e-5);
    expectNear(findThing(report, null).box.center, applyPose(cameraPose, [0.17, 0.05, 0.02]), 0.02);
  });

  it('lists the largest thing first, and gives images that agree with the answer', () => {
    const counts = report.objects.map(({ points }) => points);
    expect(counts).toEqual(counts.toSorted((a, b) => b - a));
    expectLabelsToMatch(report.images.labels, report, frame);
    const picture = decode(report.images.picture).data;
    const getColors = (pixel) =>
      [picture, frame.colors].map((data) => [...data.subarray(3 * pixel, 3 * pixel + 3)].join());
    expect(new Set(getColors(frame.depth.length - 1)).size).toBe(1);
    expect(new Set(getColors(BOX_PIXEL[1] * frame.width + BOX_PIXEL[0])).size).toBe(2);
  });

  it('looks only inside a crop, of a frame or a cloud, and labels the whole scan', async () => {
    const crop = createCrop(findThing(report, 'mug').centroid, 0.09);
    const positions = unprojectPixels(frame, findValidPixels(frame));
    for (const scan of [frame, createCloud({ positions, colors: (await engine.getCloud(frame)).colors })]) {
      const { objects, labels } = await gallery.detect(scan, { crop, detailed: true });
      expect(objects.map(({ object }) => object)).toEqual(['mug']);
      expect(labels).toHaveLength(positions.length / 3);
      const first = labels.indexOf(0);
      expectNear(positions.subarray(3 * first), objects[0].centroid, 0.09);
      expect(objects[0].pixels === null).toBe(scan.kind === 'cloud');
    }
    expect(await gallery.detect(frame, { crop: createCrop([5, 5, 5], 1) })).toEqual({ objects: [], planes: [] });
  });

  it('looks only for the given objects', async () => {
    expect(listNames(report)).toEqual(['box', 'mug']);
    expect(listNames(await gallery.detect(frame, { object: 'mug' }))).toEqual(['mug']);
  });

  it('counts the points of a dense frame and a dense cloud before thinning', async () => {
    const format = { width: 820, height: 660, focal: 1575 };
    const { frame: dense } = await renderPlacements(PLACEMENTS.slice(0, 1), { format });
    const fromFrame = await gallery.detect(dense, { labels: true });
    expectLabelsToMatch(fromFrame.images.labels, fromFrame, dense);
    const cloud = await engine.holdScan({ ...(await engine.getCloud(dense)), units: 'm' }, { scene: true });
    expect(cloud.pointCount).toBeLessThan(cloud.thinnedFrom);
    for (const { objects } of [fromFrame, await gallery.detect(cloud)])
      expect(objects[0].points / findThing(report, 'box').points / 3 ** 2).toBeCloseTo(1, 0.6);
  });

  it.each([
    [{ object: ['mug', 'jug'] }, 'holds no object "jug". Its objects are box, mug'],
    [{ object: [] }, 'object must be a name'],
    [{ crop: [0, 0, 0, 1, 1] }, 'crop must be six numbers'],
    [{ crop: [0, 0, 0, 1, 0, 1] }, 'crop has no volume'],
    [{ labels: 'labels.jpg' }, 'ends in .png'],
  ])('rejects %j', async (options, message) => {
    await expect(gallery.detect(frame, options)).rejects.toThrow(message);
  });
});

it('gives the first match of recognize a box, and the pixels of a frame that it thins', async () => {
  const format = { width: 400, height: 400, focal: 1575 };
  const { frame: dense, worldPoints } = await renderPlacements(PLACEMENTS.slice(0, 1), { format });
  const mask = new Uint8Array(dense.depth.length).map((_, pixel) => worldPoints.get(pixel)?.[1] > 0.008);
  const { matches } = await gallery.recognize(createFrame({ ...dense, mask }));
  expect(matches[0].pixels[1]).toBe(Math.floor(mask.indexOf(1) / format.width));
  expectNear(matches[0].box.size, [0.1, 0.062, 0.055], 0.01);
  expect(matches[1]).not.toHaveProperty('box');
});

it('tilts the box of a thing that leans on its support', () => {
  const points = range(900).map((i) => [(i % 30) / 145, Math.floor(i / 30) / 145, -Math.floor(i / 30) / 290]);
  const { size } = fitBox(
    Float32Array.from(points.flat()),
    [
      [1, 0, 0],
      [0, 1, 0],
      [0, 0, 1],
    ],
    [[0, 1, 0, 0]],
  );
  expectNear(size, [0.2, Math.hypot(0.2, 0.1), 0], 0.005);
});

it.each([
  [{ at: [1] }, 'at must be two numbers'],
  [{ at: BOX_PIXEL, scan: createCloud({ positions: [0, 0, 1] }) }, 'is a cloud'],
  [{ at: BOX_PIXEL, object: undefined, place: 'kitchen' }, 'A place is a whole frame'],
  [{ objectPose: IDENTITY.slice(4) }, 'must be the 16 numbers'],
  [{ objectPose: IDENTITY.with(12, 0.5) }, 'must be row-major'],
  [{ objectPose: IDENTITY.with(0, -1) }, 'without scale, shear or reflection'],
])('rejects the enrolment %#', async (fields, message) => {
  await expect(gallery.enroll({ scan: frame, object: 'other', ...fields })).rejects.toThrow(message);
});

describe('the command line and serve', () => {
  const objectPose = createTranslation([0.01, 0.02, 0.8]);
  const { color, depth } = encodeFrame(frame);
  const files = { 'c.png': color, 'd.png': depth, 'camera.json': JSON.stringify(frame.camera) };
  const runCommand = (cwd, line, input) =>
    spawnSync(process.execPath, [resolve('dist/cli.js'), ...line.split(' '), '--gallery', 'g.gallery', '--json'], {
      cwd,
      input,
      encoding: 'utf8',
    });
  const readObjectPoses = async (directory) =>
    (await (await engine.openGallery(join(directory, 'g.gallery'))).listViews()).views.map((view) => view.objectPose);

  it('teach at a pixel with a pose, and write images, but not over an input', async () => {
    const poseText = range(4).map((row) => objectPose.slice(4 * row, 4 * row + 4).join(' '));
    const directory = createDirectory({ ...files, 'pose.txt': `# 4 rows\n${poseText.join('\n')}\n` });
    const input = '--color c.png --depth d.png';
    expect(runCommand(directory, `enroll ${input} --at ${MUG_PIXEL} --object mug --object-pose pose.txt`).status).toBe(
      0,
    );
    expect(await readObjectPoses(directory)).toEqual([objectPose]);

    const { stdout } = runCommand(
      directory,
      `detect ${input} --object mug --crop -1,-1,0,-0.08,1,2 --labels out/l.png`,
    );
    expect(JSON.parse(stdout).objects.map(({ object }) => object)).toEqual(['mug']);
    expectLabelsToMatch(readFileSync(join(directory, 'out/l.png')), JSON.parse(stdout), frame);

    linkSync(join(directory, 'd.png'), join(directory, 'link.png'));
    const { status, stderr } = runCommand(directory, `detect ${input} --picture link.png`);
    expect([status, stderr]).toEqual([2, expect.stringContaining('link.png: is an input too')]);
    expect(new Uint8Array(readFileSync(join(directory, 'd.png')))).toEqual(depth);
  });

  it('take the same names in requests', async () => {
    const directory = createDirectory(files);
    const requests = [
      { command: 'enroll', object: 'box', at: BOX_PIXEL, objectPose },
      { command: 'detect', object: ['box'], crop: [-0.1, -1, 0, 0.1, 1, 2], labels: 'l.png', picture: 'p.png' },
      { command: 'detect', labels: 'd.png' },
      { command: 'detect', labels: 'same.png', picture: './same.png' },
    ].map((request) => JSON.stringify({ ...request, color: 'c.png', depth: 'd.png' }));
    const lines = runCommand(directory, 'serve', requests.join('\n')).stdout.trim().split('\n');
    const [, report, ...rejections] = lines.map((line) => JSON.parse(line));
    expect(await readObjectPoses(directory)).toEqual([objectPose]);
    expect(report.objects.map(({ object }) => object)).toEqual(['box']);
    expectLabelsToMatch(readFileSync(join(directory, 'l.png')), report, frame);
    expect(decode(readFileSync(join(directory, 'p.png'))).width).toBe(frame.width);
    expect(rejections.map(({ error }) => error)).toEqual([
      'd.png: is an input too, so it is not overwritten',
      './same.png: is given for two outputs',
    ]);
  });
});

it('takes a depth of 1 for a missing reading', async () => {
  const createWithHoles = (code) => ({
    ...frame,
    depth: frame.depth.map((depth, pixel) => (depth === 0 || pixel < 40 * frame.width ? code : depth)),
  });
  const expected = await gallery.detect(createWithHoles(0));
  expect(listNames(expected)).toEqual(['box', 'mug']);
  expect(await gallery.detect(createWithHoles(1))).toEqual(expected);
});
