import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { formatDiagnostic } from '../src/data/errors';
import { computeMedianDepth } from '../src/data/frame';
import { loadEntries } from '../src/formats/datasets/load';
import { findCameraFile } from '../src/node/disk';
import { createDirectory } from './support/directories';
import { CLOUDS, createFileTree, encodeColorPng, encodeDepthPng, encodeZip } from './support/files';

async function loadFiles(files, options = {}) {
  const tree = createFileTree(files);
  const listing = await tree.listEntries(Object.keys(files), '.');
  const loaded = await loadEntries(listing.entries, tree.read, options);
  return { ...loaded, problems: [...listing.problems, ...loaded.problems].map((problem) => formatDiagnostic(problem)) };
}

const LENS = '{"fx": 50, "fy": 50, "cx": 19.5, "cy": 14.5}';
const COLOR = encodeColorPng(40, 30);
/** Depth that rises evenly from `near` to `far` metres. */
const encodeSlope = (near, far, encode) => encodeDepthPng(40, 30, (i) => encode(near + ((far - near) * i) / 1199));
const createScaler = (scale) => (metres) => Math.round(metres * scale);
const toDisparity = (metres) => Math.round(1092.5 - 351.3 / metres);
const createKinectQuantizer = (scale) => (metres) => createScaler(scale)(351.3 / (1092.5 - toDisparity(metres)));
const createFrameFiles = (depth, name = 'a') => ({
  [`room/${name}.color.png`]: COLOR,
  [`room/${name}.depth.png`]: depth,
  'room/camera.json': LENS,
});

describe('a depth scale that no camera file gives', () => {
  it.each([
    ['millimetres that are too near for 5000', encodeSlope(0.8, 3.2, createScaler(1000)), 2],
    ['whole millimetres at 10,000 a metre', encodeSlope(0.8, 1.6, (metres) => 10 * createScaler(1000)(metres)), 1.2],
    ...[4000, 8000, 10_000].map((scale) => [
      `a Kinect's steps at ${scale} a metre`,
      encodeSlope(0.6, 1.8, createKinectQuantizer(scale)),
      1.2,
    ]),
    ["a Kinect's steps in millimetres", encodeSlope(2.5, 5.5, createKinectQuantizer(1000)), 4],
    ["a Kinect's steps at 5000 a metre", encodeSlope(0.5, 1.1, createKinectQuantizer(5000)), 0.8],
    [
      "a RealSense's steps in millimetres",
      encodeSlope(1, 6, (metres) => createScaler(1000)(1584 / Math.round(1584 / metres))),
      3.5,
    ],
    [
      'rotated bits',
      encodeSlope(1, 9, (metres) => (createScaler(1000)(metres) << 3) | (createScaler(1000)(metres) >> 13)),
      5,
    ],
    ['raw disparity', encodeSlope(1, 3, (metres) => (metres > 2.999 ? 2047 : toDisparity(metres))), 2],
  ])('is found from %s', async (_, depth, median) => {
    const { views } = await loadFiles(createFrameFiles(depth));
    expect(computeMedianDepth(views[0].source)).toBeCloseTo(median, 1);
    expect(views[0].calibration).toMatchObject({ camera: 'room/camera.json', basis: 'readings' });
  });

  const ambiguous = createFrameFiles(encodeSlope(3, 5, createScaler(1000)));

  it('is asked for where two are plausible', async () => {
    const { views, problems, questions } = await loadFiles(ambiguous);
    expect([views, problems]).toEqual([[], [expect.stringContaining('4.0 m at 1000 or 0.80 m at 5000')]]);
    expect(questions).toMatchObject([
      {
        path: 'room/a.color.png',
        option: 'depthScale',
        candidates: [{ value: 1000 }, { value: 5000 }, { value: 10_000 }],
      },
    ]);
    expect((await loadFiles(ambiguous, { depthScale: 5000 })).views[0].calibration).toMatchObject({
      depthScale: 5000,
      basis: 'given',
    });
  });

  it.each([
    ['too far for millimetres', encodeSlope(1, 3, createScaler(5000))],
    ['of a close-range sensor', encodeSlope(0.1, 0.8, createScaler(10_000))],
  ])('is asked for where continuous depth is %s', async (_, depth) => {
    expect((await loadFiles(createFrameFiles(depth))).questions).toMatchObject([{ option: 'depthScale' }]);
  });

  it('is taken from the other frames of the directory', async () => {
    const { views } = await loadFiles({
      ...ambiguous,
      ...createFrameFiles(encodeSlope(1, 3, createKinectQuantizer(5000)), 'b'),
    });
    expect(views.map(({ name, source }) => [name, source.camera.depthScale])).toEqual([
      ['a', 5000],
      ['b', 5000],
    ]);
  });
});

describe('the preset of a sensor', () => {
  const loadAsKinect = (depth) => loadFiles(createFrameFiles(depth), { camera: 'kinect' });

  it('gives millimetres where the readings allow them', async () => {
    const { views } = await loadAsKinect(encodeSlope(3, 5, createScaler(1000)));
    expect(views[0].calibration).toMatchObject({ depthScale: 1000, basis: 'camera' });
  });

  it('does not make a room five times too large, nor take disparity for depth', async () => {
    expect((await loadAsKinect(encodeSlope(1, 3, createScaler(5000)))).questions).toMatchObject([
      { option: 'depthScale' },
    ]);
    const { views } = await loadAsKinect(encodeSlope(1, 3, (metres) => (metres > 2.999 ? 2047 : toDisparity(metres))));
    expect(computeMedianDepth(views[0].source)).toBeCloseTo(2, 1);
  });
});

it.each([
  ['frame00#', 'depth00#'],
  ['colorImage#', 'depthImage#'],
  ['#_color', '#_aligned_depth'],
  ['rgb_images/#', 'depth_maps/#'],
  ['rgb_images/#', 'depth_images/#'],
])('pairs %s with %s', async (color, depth) => {
  const path = (name, n) => `room/${name.replace('#', n)}.png`;
  const createPair = (n) => ({ [path(color, n)]: COLOR, [path(depth, n)]: encodeSlope(1, 2, createScaler(1000)) });
  const { views, problems } = await loadFiles({ ...createPair(1), ...createPair(2), 'room/camera.json': LENS });
  expect([views.map(({ entry }) => entry.files.depth), problems]).toEqual([[path(depth, 1), path(depth, 2)], []]);
});

it('finds the camera of a single frame in the directory above', () => {
  const directory = createDirectory({ 'camera.json': LENS });
  expect(findCameraFile(`${directory}/depth/1.png`)).toBe(`${directory}/camera.json`);
  expect(findCameraFile(`${directory}/other/depth/1.png`)).toBeUndefined();
});

describe('images of different sizes', () => {
  const files = (color) => ({ ...createFrameFiles(encodeSlope(1, 2, createScaler(1000))), 'room/a.color.png': color });

  it('are scaled to the depth image, and so is a camera that was calibrated on the colour', async () => {
    const camera = '{"fx": 100, "fy": 100, "cx": 39.5, "cy": 29.5}';
    const { views } = await loadFiles({
      ...files(encodeColorPng(80, 60, (i) => 10 * (i % 4))),
      'room/camera.json': camera,
    });
    expect(views[0].source).toMatchObject({ width: 40, height: 30, camera: JSON.parse(LENS) });
    expect([...views[0].source.colors.subarray(0, 6)]).toEqual([5, 5, 5, 25, 25, 25]);
  });

  it('are refused where their shapes differ', async () => {
    expect((await loadFiles(files(encodeColorPng(64, 36)))).problems).toEqual([
      expect.stringContaining('64 × 36, but its depth image is 40 × 30'),
    ]);
  });
});

describe('public data sets', () => {
  const depth = encodeSlope(3, 5, createScaler(1000));
  const summarize = ({ views, problems }) => [
    ...views.map(({ object, name, source }) => `${object}: ${name}, ${source.camera.depthScale}`),
    ...problems,
  ];

  it('pairs TUM’s images by time, in order, and skips those without a match', async () => {
    const loaded = await loadFiles({
      ...Object.fromEntries(['2.9', '2.15', '2.5'].map((time) => [`desk/rgb/130503110${time}.png`, COLOR])),
      ...Object.fromEntries(['2.16', '2.168', '2.89'].map((time) => [`desk/depth/130503110${time}.png`, depth])),
      'desk/rgb.txt': '',
    });
    expect(summarize(loaded)).toEqual(['desk: 1305031102.15, 5000', 'desk: 1305031102.9, 5000']);
    expect(loaded.views[0].entry.files.depth).toBe('desk/depth/1305031102.16.png');
  });

  it('takes the sequences of 7-Scenes for one place, from a zip archive too', async () => {
    const parts = { 'color.png': COLOR, 'depth.png': depth, 'pose.txt': '' };
    const createSequence = (directory) =>
      Object.fromEntries(Object.entries(parts).map(([part, file]) => [`${directory}/frame-000000.${part}`, file]));
    const files = { ...createSequence('chess/seq-01'), ...createSequence('chess/seq-02'), 'chess/chess.png': COLOR };
    const downloaded = {
      'chess/seq-01.zip': await encodeZip(createSequence('seq-01')),
      'chess/seq-02.zip': await encodeZip(createSequence('seq-02')),
      'chess/chess.png': COLOR,
    };
    for (const dropped of [files, downloaded, { 'all.zip': await encodeZip(files) }])
      expect(summarize(await loadFiles(dropped))).toEqual([
        'chess: seq-01 frame-000000, 1000',
        'chess: seq-02 frame-000000, 1000',
      ]);
  });

  it('names an object after its archive, and names an archive that is damaged or too large', async () => {
    const zip = Buffer.from(await encodeZip({ 'front.csv': CLOUDS['CSV with names'], '__MACOSX/._front.csv': 'x' }));
    const bomb = Buffer.from(zip);
    bomb.writeUInt32LE(4e9, bomb.indexOf('PK\x01\x02') + 24);
    const { views, problems } = await loadFiles({ 'mug.zip': zip, 'cut.zip': zip.subarray(0, 99), 'bomb.zip': bomb });
    expect(views).toMatchObject([{ object: 'mug', name: 'front' }]);
    expect(problems.sort()).toEqual([
      expect.stringMatching(/^bomb.zip.*the limit is/),
      expect.stringMatching(/^cut.zip: cannot be unzipped/),
    ]);
  });

  it('reads NYU’s labelled file, frame by frame', async () => {
    const mat = readFileSync('tests/fixtures/nyu.mat');
    const loaded = await loadFiles({ 'nyu.mat': mat, 'cut.mat': mat.subarray(0, 3000), 'other.mat': 'MATLAB 5.0' });
    expect(summarize(loaded).slice(0, 3)).toEqual([
      'kitchen_0002: 00002, 1000',
      'office_0001: 00001, 1000',
      'office_0001: 00003, 1000',
    ]);
    const { width, height, colors, depth } = loaded.views[2].source;
    const pixel = 4 * width + 7;
    expect([width, height, depth[pixel], ...colors.subarray(3 * pixel, 3 * pixel + 3)]).toEqual([8, 6, 3740, 2, 7, 4]);
    expect(loaded.problems).toEqual(['cut', 'other'].map((name) => expect.stringMatching(`^${name}.mat: .*NYU`)));
  });
});

it('asks for a camera where a frame has none, and takes a preset', async () => {
  const files = { 'room/1.jpg': COLOR, 'room/1.png': encodeSlope(1, 2, createScaler(1000)) };
  expect((await loadFiles(files)).questions).toMatchObject([{ option: 'camera' }]);
  expect((await loadFiles(files, { camera: 'tum' })).views[0].source.camera).toMatchObject({
    fx: 525 / 16,
    depthScale: 5000,
  });
});
