// Runs the built command, so `npm run build` comes first.
import { spawnSync } from 'node:child_process';
import { existsSync, linkSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { computeDisplacement, IDENTITY } from '../src/data/pose';
import { encodeNpy, parseNpy } from '../src/formats/npy';
import { convertToClouds } from '../src/geometry/batch';
import { CATALOGUE } from '../src/simulation/catalogue';
import { listRoomShots } from '../src/simulation/demo';
import { encodeFrame, simulateFiles } from '../src/simulation/files';
import { renderObjects } from '../src/simulation/turntable';
import { createWavyCloud, formatAsciiPcd, splitTriples } from './support/clouds';
import { createDirectory } from './support/directories';
import { CLOUDS, encodeColorPng, encodeDepthPng, encodeZip } from './support/files';
import { gpu } from './support/gpu';

function cloudmatch(folder, line, env = {}) {
  const args = [resolve('dist/cli.js'), ...line.split(' '), '--json'];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, {
    cwd: folder,
    encoding: 'utf8',
    env: { ...process.env, ...env },
  });
  return { status, stderr, json: stdout && JSON.parse(stdout) };
}

const [A, B] = [formatAsciiPcd(createWavyCloud(1)), formatAsciiPcd(createWavyCloud(2))];
const BAD = { 'empty.pcd': '', 'cut.pcd': A.slice(0, 900), 'notes.txt': 'hello' };
const CAUSES = [
  /^empty.pcd: is empty$/m,
  /^cut.pcd: is truncated/m,
  /^notes.txt: is not a PCD or PLY point cloud/m,
  /^gone.pcd: no such file/m,
];

describe('the command line', () => {
  it.runIf(process.platform !== 'win32')('can be run as a program straight after a build', () => {
    expect(spawnSync('dist/cli.js', ['--help'], { encoding: 'utf8' }).stdout).toContain('Usage: cloudmatch');
  });

  it('inspects a cloud without a GPU', () => {
    const { json, stderr } = cloudmatch(createDirectory({ 'a.pcd': A }), 'inspect a.pcd', {
      VK_ICD_FILENAMES: 'none.json',
    });
    expect(json).toMatchObject({ points: 600, width: 600, height: 1, hasColor: true });
    expect(stderr).toBe('');
  });

  it('converts a cloud, but never onto itself', () => {
    const folder = createDirectory({ 'a.csv': CLOUDS['CSV with names'], 'a.pcd': A });
    expect(cloudmatch(folder, 'convert a.csv --units mm --out b.ply').json).toEqual({ points: 2 });
    expect(cloudmatch(folder, 'inspect b.ply').json.max).toEqual([1, 2, 4].map((mm) => expect.closeTo(mm / 1000, 6)));
    symlinkSync(folder, join(folder, 'here'), 'junction');
    linkSync(join(folder, 'a.pcd'), join(folder, 'hard.pcd'));
    for (const output of ['./a.pcd', 'here/a.pcd', 'hard.pcd'])
      expect(cloudmatch(folder, `convert a.pcd --out ${output}`).status).toBe(2);
    expect(readFileSync(join(folder, 'a.pcd'), 'utf8')).toBe(A);
  });

  it.each(['0.8 0.2 -0.4 0.4', '0 0.6 0.8 0'])('converts the sensor orientation %s to PLY and back', (quaternion) => {
    const directory = createDirectory({ 'a.pcd': A.replace('POINTS', `VIEWPOINT 1 2 3 ${quaternion}\nPOINTS`) });
    cloudmatch(directory, 'convert a.pcd --out b.ply');
    cloudmatch(directory, 'convert b.ply --out c.pcd');
    const [, viewpoint] = readFileSync(join(directory, 'c.pcd'), 'latin1').match(/VIEWPOINT (.*)/);
    expect(viewpoint.split(' ').map(Number)).toEqual(
      `1 2 3 ${quaternion}`.split(' ').map((value) => expect.closeTo(Number(value), 5)),
    );
  });

  it('asks whether images are rectified, and takes either answer', () => {
    const directory = createDirectory({
      'c.png': encodeColorPng(40, 30),
      'd.png': encodeDepthPng(40, 30, () => 1000),
      'k.yaml': 'K: [50, 0, 20, 0, 50, 15, 0, 0, 1]\nP: [40, 0, 20, 0, 0, 40, 15, 0, 0, 0, 1, 0]',
    });
    const inspect = (flag) => cloudmatch(directory, `inspect --color c.png --depth d.png --camera k.yaml${flag}`);
    expect(inspect('')).toMatchObject({ status: 2, stderr: expect.stringContaining('--rectified or --no-rectified') });
    expect([inspect(' --rectified').json.fx, inspect(' --no-rectified').json.fx]).toEqual([40, 50]);
  });

  it('asks for an unclear depth scale, and takes the answer', () => {
    const folder = createDirectory({
      'c.png': encodeColorPng(4, 3),
      'd.png': encodeDepthPng(4, 3, () => 4000),
      'camera.json': '{"fx": 5, "fy": 5, "cx": 2, "cy": 1}',
    });
    const line = 'inspect --color c.png --depth d.png';
    expect(cloudmatch(folder, line)).toMatchObject({ status: 2, stderr: expect.stringContaining('--depth-scale') });
    expect(cloudmatch(folder, `${line} --depth-scale 5000`).json).toMatchObject({ points: 12, medianDepth: 0.8 });
  });

  it('enrols from a zip archive, and says which units it assumed', async () => {
    const folder = createDirectory({
      'set.zip': await encodeZip({ 'mug/1.pcd': A, 'cap/1.pcd': formatAsciiPcd(createWavyCloud(2), 1000) }),
    });
    expect(cloudmatch(folder, 'enroll set.zip --gallery g')).toMatchObject({
      status: 0,
      json: { views: 2 },
      stderr: expect.stringMatching(/^set.zip\/cap\/1.pcd: read in mm \([\d.]+ cm across\)/m),
    });
  });

  it('describes given keypoints in order, with NaN rows where there is no value', () => {
    const folder = createDirectory({ 'a.pcd': A, 'k.npy': encodeNpy(Int32Array.of(9, 5, 9), [3]) });
    expect(cloudmatch(folder, 'describe a.pcd --descriptor shotcolor --out out --keypoints k.npy').json).toEqual({
      keypoints: 3,
    });
    const [normals, keypoints, descriptors] = ['normals', 'keypoints', 'descriptors'].map((name) =>
      parseNpy(readFileSync(join(folder, `out/${name}.npy`))),
    );
    expect([normals.shape, keypoints.shape, descriptors.shape]).toEqual([
      [600, 3],
      [3, 3],
      [3, 1344],
    ]);
    expect(splitTriples(keypoints.values)[0]).toEqual(splitTriples(createWavyCloud(1).positions)[9]);
    expect([0, 1, 2].map((row) => Number.isNaN(descriptors.values[1344 * row]))).toEqual([false, true, false]);
    expect(normals.values[15]).toBeNaN();
  });

  it('enrols and recognises the good files, names each bad one, and exits with 2', () => {
    const folder = createDirectory({
      'set/mug/red/front.pcd': A,
      'b.pcd': B,
      'mm.pcd': formatAsciiPcd(createWavyCloud(2), 1000),
      ...BAD,
    });
    expect(cloudmatch(folder, 'enroll set/mug/red/front.pcd --gallery g')).toMatchObject({
      status: 0,
      json: { views: 1 },
    });
    const enrolled = cloudmatch(folder, 'enroll empty.pcd b.pcd cut.pcd notes.txt gone.pcd --gallery g --object cap');
    const recognised = cloudmatch(
      folder,
      'recognize b.pcd empty.pcd cut.pcd mm.pcd notes.txt gone.pcd set/mug/red/front.pcd --gallery g',
    );
    for (const { status, stderr } of [enrolled, recognised]) {
      expect(status).toBe(2);
      for (const cause of CAUSES) expect(stderr).toMatch(cause);
    }
    expect(enrolled.json.views).toBe(2);
    expect(recognised.stderr).toMatch(/^mm.pcd: read in mm/m);
    expect(recognised.json.results).toMatchObject([
      {
        file: 'b.pcd',
        known: true,
        matches: [{ object: 'cap', view: 'b' }, { object: 'red' }],
      },
      { file: 'mm.pcd', matches: [{ object: 'cap' }, { object: 'red' }] },
      {
        file: 'set/mug/red/front.pcd',
        matches: [{ object: 'red', category: 'mug', view: 'front' }, { object: 'cap' }],
      },
    ]);
    // Poses are refined in a depth image with pixels of 2.5 mm, so each corner of the cloud is within half a pixel.
    const { pose } = recognised.json.results[0].matches[0];
    for (const x of [-0.03, 0.03])
      for (const y of [-0.03, 0.03]) expect(computeDisplacement(pose, IDENTITY, [x, y, 0.5])).toBeLessThan(0.00125);
    expect(
      cloudmatch(folder, 'recognize mm.pcd --units mm --gallery g --method shotcolor:d1').json.results,
    ).toMatchObject([{ known: null, confidence: null, matches: [{ object: 'cap', pose: null }, { object: 'red' }] }]);
  });

  it('makes no gallery of nothing', () => {
    const folder = createDirectory(BAD);
    expect(cloudmatch(folder, 'enroll empty.pcd --gallery g')).toMatchObject({ status: 2, json: { views: 0 } });
    expect(existsSync(join(folder, 'g'))).toBe(false);
  });

  it.each([
    'inspect',
    'inspect a.pcd --colour x',
    'recognize a.pcd --gallery a.pcd',
    'evaluate objects a.pcd --method best',
    'describe a.pcd --out o --normal-radius 1cm',
  ])('answers "%s" with one line and status 2', (line) => {
    expect(cloudmatch(createDirectory({ 'a.pcd': A }), line)).toEqual({
      status: 2,
      json: '',
      stderr: expect.stringMatching(/^.+\n$/),
    });
  });

  it.runIf(process.platform === 'linux')('tries no driver but the one that the user has set', () => {
    const { status, stderr } = cloudmatch(createDirectory({ 'a.pcd': A }), 'describe a.pcd --out o', {
      VK_DRIVER_FILES: 'mine.json',
    });
    expect(status).toBe(1);
    expect(stderr).toContain('VK_DRIVER_FILES (mine.json) gave no usable adapter');
  });
});

it('enrols places, locates a frame and evaluates, in a gallery that holds an object too', async () => {
  const simulated = await simulateFiles(gpu, listRoomShots([8, -8, 0]).slice(0, 6));
  const files = [...simulated].map(([path, bytes]) => [
    path.includes('turn 0') ? path.replace(/.*?(\w+)\/turn 0.*%/, '$1') : `home/${path}`,
    bytes,
  ]);
  const folder = createDirectory({ ...Object.fromEntries(files), 'a.pcd': A });
  const frame = (name) => `--color ${name}.color.png --depth ${name}.depth.png --camera home/camera.json`;
  expect(cloudmatch(folder, 'enroll home a.pcd --gallery new/g').json).toEqual({ views: 5, added: 5 });
  expect(cloudmatch(folder, `locate ${frame('kitchen')} --gallery new/g --method decision-d2`).json).toMatchObject({
    known: null,
    matches: [{ place: 'kitchen', pose: null }, { place: 'living room' }],
  });
  cloudmatch(folder, `enroll ${frame('room')} --place lounge --gallery new/g`);
  expect(cloudmatch(folder, `locate ${frame('room')} --gallery new/g`).json.matches[0]).toMatchObject({
    place: 'lounge',
    pose: IDENTITY.map((value) => expect.closeTo(value, 2)),
  });
  expect(cloudmatch(folder, 'recognize a.pcd --gallery new/g').json.results[0].matches).toHaveLength(1);

  const { json } = cloudmatch(folder, 'evaluate places home --method paper --sweep --report report');
  expect(json.results).toHaveLength(9);
  expect(json.results[0]).toMatchObject({ method: 'surf', rate: 100 });
  expect(json.sweeps.map(({ parameter, points }) => [parameter, points.length])).toEqual([
    ['vocabulary', 18],
    ['region', 10],
    ['weights', 8],
  ]);
  expect(readdirSync(join(folder, 'report'))).toEqual(expect.arrayContaining(['sweep-region.svg', 'top-k-places.svg']));
});

describe('the Washington data set, simulated', async () => {
  const views = ['red apple', 'pear'].flatMap((object) =>
    Object.entries({ 1: 30, 2: 45, 4: 60 }).map(([video, elevation]) => {
      const name = `${object.replace(' ', '_')}_1`;
      return {
        path: `rgbd-dataset/${name.slice(0, -2)}/${name}/${name}_${video}`,
        shot: { model: CATALOGUE.find((model) => model.object === object), turn: 0, elevation },
      };
    }),
  );
  const frames = await gpu.run((scope) =>
    renderObjects(
      scope,
      views.map(({ shot }) => shot),
    ),
  );
  const clouds = await gpu.run((scope) => convertToClouds(scope, frames));
  const layouts = {
    'PCD files': (i) => ({ '.pcd': formatAsciiPcd(clouds[i]) }),
    crops: (i) => {
      const { color, depth, mask } = encodeFrame(frames[i]);
      return { '_crop.png': color, '_depthcrop.png': depth, '_maskcrop.png': mask, '_loc.txt': '249,169\n' };
    },
  };

  it.each(Object.entries(layouts))('as %s is evaluated by the paper’s protocol', (_, filesOf) => {
    // Frame 2 is unreadable, which goes unnoticed only if it is skipped.
    const files = views.flatMap(({ path }, i) =>
      Object.entries(filesOf(i)).flatMap(([suffix, contents]) => [
        [`${path}_1${suffix}`, contents],
        [`${path}_2${suffix}`, ''],
      ]),
    );
    const folder = createDirectory(Object.fromEntries(files));
    const { status, json } = cloudmatch(
      folder,
      'evaluate objects rgbd-dataset --protocol paper --method paper --report report',
    );
    expect(status).toBe(0);
    expect(json).toMatchObject({ queries: 2, gallery: 4, leaveOneOut: false });
    expect(json.results).toHaveLength(16);
    expect(json.results[6]).toMatchObject({
      method: 'pfhrgb:d7',
      category: 100,
      object: 100,
      seconds: expect.any(Number),
    });
    expect(readFileSync(join(folder, 'report/queries.csv'), 'utf8')).toContain('pear_1_2_1,pear,pear_1');
    expect(readdirSync(join(folder, 'report'))).toEqual(
      expect.arrayContaining(['results.csv', 'curves-pfhrgb-threshold.svg', 'shotcolor-d2-distances.npy']),
    );
  });
});
