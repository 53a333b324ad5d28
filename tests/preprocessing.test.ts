import { describe, expect, it, onTestFinished } from 'vitest';
import { createCloud } from '../src/data/cloud';
import { range } from '../src/data/lists';
import { countPoints } from '../src/data/source';
import { parseCloud } from '../src/formats/clouds/parse';
import { openEngine } from '../src/node/index';
import { normalizeViews } from '../src/preprocessing/normalize';
import { createRandom, splitTriples } from './support/clouds';
import { device, gpu } from './support/gpu';
import { hasData, readData } from './support/shared';

/** The near side of a ball 0.7 m before the sensor, as points `spacing` apart in the image. */
function createBall(radius = 0.04, spacing = 0.0013) {
  const steps = range(Math.ceil((2 * radius) / spacing)).map((i) => i * spacing - radius);
  return steps.flatMap((x) =>
    steps.filter((y) => Math.hypot(x, y) < radius).map((y) => [x, y, 0.7 - Math.sqrt(radius ** 2 - x * x - y * y)]),
  );
}

const scalePoints = (points, scale) => points.map((point) => point.map((value) => value * scale));
const getAbsolutePoints = ({ positions, origin }) =>
  splitTriples(positions).map((point) => point.map((value, axis) => value + origin[axis]));
const getSensorPosition = ({ viewpoint, origin }) => viewpoint.map((value, axis) => value + origin[axis]);
const createTestCloud = (points, sensor) => createCloud(points.flat(), null, sensor);
const normalizeClouds = (clouds, options, fields = {}) =>
  normalizeViews(
    gpu,
    clouds.map((source, i) => ({ source, domain: 'objects', entry: { files: { cloud: `${i}.pcd` } }, ...fields })),
    options,
  );
const normalizeCloud = async (cloud, options, fields) => (await normalizeClouds([cloud], options, fields)).views[0];

it('leaves a Kinect view as it is', async () => {
  const cloud = createTestCloud([...createBall(), [3, 3, 3]]);
  const view = await normalizeCloud(cloud);
  expect(view.source).toBe(cloud);
  expect(view).toMatchObject({ units: 'm', size: expect.closeTo(0.08, 1) });
});

it('drops 0 0 0 and duplicates', async () => {
  const points = scalePoints(createBall(), 1000);
  const { source } = await normalizeCloud(createTestCloud([...points.map(() => [0, 0, 0]), ...points, ...points]));
  expect(source.positions).toHaveLength(3 * points.length);
  expect((await normalizeClouds([createTestCloud([[0, 0, 0]])])).problems).toEqual([
    { code: 'invalid-input', path: '0.pcd', detail: 'holds no points but 0 0 0' },
  ]);
});

describe('units', () => {
  it.each([
    ['mm', 1000],
    ['cm', 100],
  ])('are found to be %s', async (units, scale) => {
    const view = await normalizeCloud(createTestCloud(scalePoints(createBall(), scale)));
    expect(view.units).toBe(units);
    expect(getAbsolutePoints(view.source)[0]).toEqual(createBall()[0].map((value) => expect.closeTo(value, 6)));
  });

  // Without a sensor, this is a ball of 30 cm, or a fine scan of one of 3 cm.
  const ambiguous = createTestCloud(scalePoints(createBall(0.15, 0.002), 100).map(([x, y, z]) => [x, y, z - 60]));

  it('are asked for where two fit', async () => {
    const { views, questions, problems } = await normalizeClouds([ambiguous]);
    expect([views, problems]).toMatchObject([[], [{ code: 'ambiguous-input', path: '0.pcd', option: 'units' }]]);
    expect(questions[0].candidates.map(({ value }) => value).sort()).toEqual(['cm', 'mm']);
  });

  it('follow the sizes of known objects, or of the clouds of the same batch', async () => {
    expect((await normalizeCloud(ambiguous, { gallery: [{ source: createTestCloud(createBall(0.12)) }] })).units).toBe(
      'cm',
    );
    expect(
      (await normalizeClouds([ambiguous, createTestCloud(createBall(0.012, 0.001))])).views.map(({ units }) => units),
    ).toEqual(['mm', 'm']);
  });

  const createGrid = (count, point) =>
    range(count * count).map((i) => point((i % count) / count, Math.floor(i / count) / count));
  const getRingPoint = (u, v) => [Math.cos, Math.sin].map((turn) => turn(2 * Math.PI * u) / (0.03 + 0.4 * v));

  it.each([
    ['a lidar’s sweep', createGrid(80, (u, v) => [...getRingPoint(u, v), -1.7]), false],
    ['terrain in a map’s grid', createGrid(80, (u, v) => [5e5 + 150 * u, 54e5 + 150 * v, 300 + u * v]), false],
    ['a floor that was thinned to 5 cm', createGrid(100, (u, v) => [5 * u - 2, 5 * v - 2, 0]), true],
  ])('are metres for %s', async (_, points, scene) => {
    expect((await normalizeCloud(createTestCloud(points), { scene })).units).toBe('m');
  });

  it('are not those in which a room would be an object that fills the view', async () => {
    const wall = createTestCloud(createGrid(500, (u, v) => [480 * u - 240, 480 * v - 240, 400]));
    expect((await normalizeClouds([wall])).views.map(({ units }) => units)).not.toContain('mm');
  });

  it.each([
    ['m', [6, 5, 2.6], 3000, 0.5],
    ['m', [4, 3, 2.4], 20_000, 0],
    ['m', [18, 12, 4], 5000, 0.3],
    ['cm', [600, 500, 260], 3000, 0.5],
  ])('may be %s for a room of %j with %i points, whatever the gallery holds', async (units, sides, count, offset) => {
    const random = createRandom(3);
    const room = range(count).map((i) =>
      sides.map((side, axis) => side * ((axis === i % 3 ? i % 2 : random()) - offset)),
    );
    for (const options of [{}, { scene: true }, { gallery: [{ source: createTestCloud(createBall()) }] }]) {
      const { views, questions } = await normalizeClouds([createTestCloud(room)], options);
      expect(views[0] ? [views[0].units] : questions[0].candidates.map(({ value }) => value)).toContain(units);
    }
  });

  it('are not inferred once given', async () => {
    expect((await normalizeCloud(ambiguous, {}, { units: 'm' })).size).toBeGreaterThan(20);
  });
});

describe('a cloud of two objects', () => {
  const createPair = (offset) =>
    createTestCloud([...createBall(), ...createBall(0.035).map(([x, y, z]) => [x + offset, y, z])]);

  it('has its true diameter as its size', async () => {
    expect((await normalizeCloud(createPair(1))).size).toBeCloseTo(1.075, 2);
  });

  it('is refused as one object, reported as a query, and detected as two', async () => {
    const notices = [];
    const engine = await openEngine({ device, onNotice: (line) => notices.push(line) });
    onTestFinished(() => engine.close());
    const gallery = await engine.openGallery();
    await expect(gallery.enroll({ scan: createPair(0.3), object: 'ball' })).rejects.toThrow(/two things.* 2\d cm/);
    await gallery.enroll({ scan: createTestCloud(createBall()), object: 'ball' });
    await gallery.recognize(createPair(0.3));
    expect(notices).toContainEqual(expect.stringContaining('two things'));
    const { objects } = await gallery.detect(createPair(0.3));
    expect(objects.map(({ centroid }) => centroid[0])).toEqual([expect.closeTo(0), expect.closeTo(0.3)]);
  });

  it('differs from an object that an occluder splits, or that has some background', async () => {
    const background = createBall(0.012).map(([x, y, z]) => [x + 0.05, y, z + 1]);
    for (const cloud of [createPair(0.18), createTestCloud([...createBall(), ...background])])
      expect((await normalizeCloud(cloud)).objectGap).toBeUndefined();
  });
});

it('removes a colour that every point shares', async () => {
  const createColoredBall = (getColor) =>
    createCloud(createBall().flat(), Uint8Array.from(createBall().flatMap(getColor)));
  expect((await normalizeCloud(createColoredBall(() => [0, 0, 255]))).source.colors).toBeNull();
  expect((await normalizeCloud(createColoredBall((_, i) => [0, i % 2, 255]))).source.colors).not.toBeNull();
});

it.each(['normalRadius', 'descriptorRadius'])('gives the point spacing if %s is below it', async (option) => {
  const engine = await openEngine({ device });
  onTestFinished(() => engine.close());
  const error = await engine
    .describe(createTestCloud(createBall()), { settings: { [option]: 1e-4 } })
    .catch((error) => error);
  expect(error.message).toMatch(new RegExp(`within 0.1 mm.*spacing is 1.\\d mm.*${option}`));
});

describe('the viewpoint', () => {
  it('stays at the origin for a near table with a far background', async () => {
    const rays = range(100 * 75).map((i) => [((i % 100) - 50) / 82, (Math.floor(i / 100) - 37) / 82, 1]);
    const cloud = createTestCloud(
      rays.map((ray) => ray.map((value) => value * (ray[1] < -0.3 ? 2 : 0.6 - 0.3 * ray[1]))),
    );
    expect(getSensorPosition((await normalizeCloud(cloud, { scene: true })).source)).toEqual([0, 0, 0]);
  });

  it.each([
    ['far off', ([x, y, z]) => [z + 100, x, y], 0],
    ['to the origin', ([x, y, z]) => [x, z - 0.67, y], 1],
    ['so that the origin sees it from the side', ([x, y, z]) => [x + 1, y, z - 0.67], 2],
  ])('is found again for a view that was moved %s', async (_, move, axis) => {
    const { source } = await normalizeCloud(createTestCloud(createBall().map(move)));
    expect(getSensorPosition(source)[axis] - move([0, 0, 0.67])[axis]).toBeLessThan(-0.9);
  });

  it('is kept where the file gives it', async () => {
    const { source } = await normalizeCloud(
      createTestCloud(
        createBall().map(([x, y, z]) => [x + 100, y, z]),
        [100, 0, 5],
      ),
    );
    expect(getSensorPosition(source)).toEqual([100, 0, 5]);
  });

  it('lies within a scan of all sides, whose normals face away from it', async () => {
    const { source } = await normalizeCloud(
      createTestCloud(
        createBall().flatMap(([x, y, z]) => [
          [x, y, z],
          [x, y, 1.4 - z],
        ]),
      ),
    );
    expect(source.outward).toBe(true);
    expect(Math.hypot(...getSensorPosition(source).map((value, axis) => value - [0, 0, 0.7][axis]))).toBeLessThan(
      0.025,
    );
  });
});

it('thins a dense, noisy scan in millimetres to about a Kinect’s spacing, on the same surface', async () => {
  const random = createRandom(1);
  const dense = createBall(0.04, 0.0002).map(([x, y, z]) => [x, y, z + 0.0005 * (random() - 0.5)]);
  const { source, thinnedFrom, units } = await normalizeCloud(createTestCloud(scalePoints(dense, 1000)));
  expect([thinnedFrom, units]).toEqual([dense.length, 'mm']);
  expect(countPoints(source) / createBall().length).toSatisfy((ratio) => ratio > 0.7 && ratio < 2.5);
  const errors = getAbsolutePoints(source).map(([x, y, z]) => Math.abs(Math.hypot(x, y, z - 0.7) - 0.04));
  expect(Math.max(...errors)).toBeLessThan(0.0005);
});

it.runIf(hasData).each([
  ['turntable/clouds/apple_1_1_1.pcd', false],
  ['tabletop/clouds/learn0_1.pcd', false],
  ['tabletop/clouds/learn32_2.pcd', false],
  ['faults/milk/scene.pcd', true],
  ['samples/test39.pcd', true],
  ['formats/pcl-office1.pcd', true],
])('leaves %s as it is, and knows it in millimetres', async (path, scene) => {
  const { cloud } = parseCloud(readData(path));
  const millimetres = createCloud(cloud.positions.map((value, i) => 1000 * (value + cloud.origin[i % 3])));
  expect((await normalizeCloud(cloud, { scene })).source).toBe(cloud);
  expect((await normalizeCloud(millimetres, { scene })).units).toBe('mm');
});
