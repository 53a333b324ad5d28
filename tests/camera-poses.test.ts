import 'fake-indexeddb/auto';
import { afterAll, describe, expect, it } from 'vitest';
import { formatDiagnostic } from '../src/data/errors';
import { range } from '../src/data/lists';
import { computeDisplacement, computeRotationAngle, IDENTITY, invertPose } from '../src/data/pose';
import { interpolateTrajectory, parseTrajectory } from '../src/formats/poses/trajectory';
import { createDatabaseStore } from '../src/gallery/database-store';
import { addViews, relabelViews, updateCameraPoses } from '../src/gallery/edits';
import { createMemoryStore } from '../src/gallery/memory-store';
import { createGallery } from '../src/gallery/named-galleries';
import { exportGallery, importGallery } from '../src/gallery/transfer';
import { openEngine } from '../src/node/index';
import { listRoomShots } from '../src/simulation/demo';
import { computeCameraPose } from '../src/simulation/kinect';
import { getRoomViewpoint, renderRooms } from '../src/simulation/room';
import { createFileTree } from './support/files';
import { createPath, openFileStore, VIEWS } from './support/galleries';
import { device, gpu } from './support/gpu';

const POSE = [0, -1, 0, 0.5, 1, 0, 0, -2, 0, 0, 1, 3, 0, 0, 0, 1];
const COLUMNS = range(16).map((i) => `m${i >> 2}${i % 4}`);

async function listPoses(files) {
  const { entries, problems } = await createFileTree(files).listEntries(Object.keys(files), '.');
  return { poses: entries.map(({ cameraPose }) => cameraPose), problems: problems.map((p) => formatDiagnostic(p)) };
}
const expectPose = (pose) => pose.map((value) => expect.closeTo(value, 5));

describe('a table', () => {
  const createTable = (columns, ...rows) => ({
    'frames.csv': [['color', 'depth', 'place', ...columns], ...rows.map((row) => ['c.png', 'd.png', 'hall', ...row])]
      .map((row) => row.join(';'))
      .join('\r\n'),
  });

  it('gives poses in any column order, with decimal commas, and without the last row', async () => {
    const reversed = createTable(COLUMNS.toReversed(), POSE.toReversed(), []);
    expect((await listPoses(reversed)).poses).toEqual([POSE, undefined]);
    const cells = POSE.slice(0, 12).map((value) => String(value).replace('.', ','));
    expect((await listPoses(createTable(COLUMNS.slice(0, 12), cells))).poses).toEqual([POSE]);
  });

  it.each([
    [POSE.with(3, ''), 'line 2 has a camera pose without m03'],
    [POSE.with(3, '1 m'), 'line 2 has "1 m" in m03'],
    [range(16).map((i) => POSE[4 * (i % 4) + (i >> 2)]), 'the camera pose in line 2 must be row-major'],
    [POSE.with(1, -2), 'without scale, shear or reflection'],
  ])('names the cause of an invalid pose: %j', async (cells, message) => {
    expect((await listPoses(createTable(COLUMNS, cells))).problems).toEqual([expect.stringContaining(message)]);
  });
});

describe('pose files', () => {
  it('are read beside 7-Scenes frames, except where tracking was lost', async () => {
    const texts = [`${POSE.map((value) => value.toExponential(7)).join('\t ')}\r\n`, '-inf '.repeat(16), '1 2 3'];
    const files = texts.flatMap((text, i) =>
      ['color.png', 'depth.png', 'pose.txt'].map((part) => [`chess/seq-01/frame-00000${i}.${part}`, text]),
    );
    const { poses, problems } = await listPoses(Object.fromEntries(files));
    expect(poses).toEqual([POSE, undefined, undefined]);
    expect(problems).toEqual([expect.stringMatching(/frame-000002.pose.txt.*16 numbers/)]);
  });

  it('are interpolated at the timestamps of TUM frames, but not across a gap', async () => {
    const images = ['2.125', '3.0'].flatMap((time) =>
      ['rgb', 'depth'].map((role) => `desk/${role}/130503110${time}.png`),
    );
    // Half a turn about z in 0.25 s. The second quaternion is negated, which is the same rotation.
    const [sine, cosine] = [Math.sin(0.49 * Math.PI), Math.cos(0.49 * Math.PI)];
    const samples = ['2.0 0 -2 2 0 0 0 1', `2.25 1 -2 4 0 0 ${-sine} ${-cosine}`, '9.0 0 0 0 0 0 0 1'];
    const { poses, problems } = await listPoses({
      ...Object.fromEntries(images.map((path) => [path, ''])),
      'desk/groundtruth.txt': `\ufeff# timestamp tx ty tz\r\n${samples.map((line) => `130503110${line}`).join('\r\n')}`,
    });
    expect([poses, problems]).toEqual([
      [expectPose([cosine, -sine, 0, 0.5, sine, cosine, 0, -2, ...POSE.slice(8)]), undefined],
      [],
    ]);
  });

  it('give a trajectory’s last pose just after its end, and name a bad line', () => {
    const trajectory = parseTrajectory('5 0 0 0 0 0 0 1');
    expect([5.01, 5.1].map((time) => interpolateTrajectory(trajectory, time))).toEqual([IDENTITY, undefined]);
    expect(() => parseTrajectory('# poses\n5 0 0 0 0 0 1')).toThrow('line 2 is not the 8 numbers');
    expect(() => parseTrajectory('5 0 0 0 1 4 2 3')).toThrow('line 1 has no unit quaternion');
  });
});

it.each([
  ['memory', createMemoryStore],
  ['file', () => openFileStore(createPath())],
  ['IndexedDB', async () => createDatabaseStore(await createGallery('test'))],
])('the %s store keeps a pose through an update, a renaming, an export and a merge', async (_, createStore) => {
  const [store, copy] = [await createStore(), await createStore()];
  const getPoses = async (source) => (await source.listViews()).views.map(({ cameraPose }) => cameraPose);
  await addViews(store, [{ ...VIEWS[1], cameraPose: IDENTITY }]);
  expect(await getPoses(store)).toEqual([IDENTITY]);
  expect(await updateCameraPoses(store, [{ ...VIEWS[1], cameraPose: POSE }])).toBe(1);
  await relabelViews(store, (views) => views, { object: 'lobby' });
  await importGallery(copy, await exportGallery(store));
  expect(await getPoses(copy)).toEqual([POSE]);
});

describe('locate', async () => {
  const engine = await openEngine({ device });
  afterAll(engine.close);
  const shots = listRoomShots([14, 3]);
  const frames = await gpu.run((scope) => renderRooms(scope, shots.slice(0, 4)));
  const poses = shots.map((shot) => invertPose(computeCameraPose(getRoomViewpoint(shot))));

  it('gives a cameraPose once the frame has one, and none for an unknown place', async () => {
    const gallery = await engine.openGallery();
    await gallery.enroll({ scan: frames[0], place: 'hall' });
    expect(await gallery.locate(frames[1])).toMatchObject({ known: true, cameraPose: null });
    expect(await gallery.enroll({ scan: frames[0], place: 'hall', cameraPose: poses[0] })).toEqual({
      views: 1,
      added: 0,
    });
    const { cameraPose } = await gallery.locate(frames[1]);
    expect(computeDisplacement(cameraPose, poses[1])).toBeLessThan(0.02);
    expect(computeRotationAngle(cameraPose, poses[1])).toBeLessThan(1);
    expect(await gallery.locate(frames[3])).toMatchObject({ known: false, cameraPose: null });
    await expect(gallery.enroll({ scan: frames[0], object: 'mug', cameraPose: POSE })).rejects.toThrow('of a place');
  });
});
