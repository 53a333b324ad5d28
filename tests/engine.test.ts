import { join } from 'node:path';
import { afterAll, describe, expect, it, onTestFinished } from 'vitest';
import { connectEngine, createFrame, InputError, openEngine, readCloud, serveEngine } from '../src/node/index';
import { createWavyCloud, formatAsciiPcd } from './support/clouds';
import { createDirectory } from './support/directories';
import { device } from './support/gpu';

async function connectOverChannel(options) {
  const { port1, port2 } = new MessageChannel();
  serveEngine(port1, (given) => openEngine({ ...given, device }));
  const engine = await connectEngine(port2, options);
  return { ...engine, close: () => engine.close().finally(() => port1.close()) };
}

const localEngine = await openEngine({ device });
const { views, queries } = await localEngine.simulate();
const objectViews = views.filter(({ object }) => object);
const readHill = (seed) => readCloud(Buffer.from(formatAsciiPcd(createWavyCloud(seed))));
const [hillA, hillB] = [await readHill(1), await readHill(2)];

const notices = [];
const remoteEngine = await connectOverChannel({ onDiagnostic: (notice) => notices.push(notice) });
afterAll(() => Promise.all([localEngine.close(), remoteEngine.close()]));

async function createGallery(engine, labelledScans) {
  const gallery = await engine.openGallery();
  onTestFinished(() => gallery.close());
  await gallery.enroll(labelledScans);
  return gallery;
}

const HILL_VIEWS = [
  { scan: hillA, object: 'a' },
  { scan: hillB, object: 'b' },
];

describe.each([
  ['on its own thread', localEngine],
  ['across a port', remoteEngine],
])('an engine %s', (_, engine) => {
  it('stores both views of overlapping enrolments that reuse one argument object', async () => {
    const gallery = await createGallery(engine, []);
    const view = { scan: hillA, object: 'a' };
    const first = gallery.enroll(view);
    Object.assign(view, { scan: hillB, object: 'b' });
    await Promise.all([first, gallery.enroll(view)]);
    expect((await gallery.list()).map(({ object }) => object)).toEqual(['a', 'b']);
  });

  it('uses the scan and the options as they were when a call was made', async () => {
    const gallery = await createGallery(engine, HILL_VIEWS);
    const [scan, options] = [structuredClone(hillA), { top: 1, settings: { normalRadius: 0.01 } }];
    const answer = gallery.recognize(scan, options);
    scan.positions.set(hillB.positions);
    scan.colors.set(hillB.colors);
    options.top = 2;
    options.settings.normalRadius = -1;
    expect((await answer).matches.map(({ object }) => object)).toEqual(['a']);
  });

  it('rejects a queued call as soon as its signal aborts, and never runs it', async () => {
    const gallery = await createGallery(engine, HILL_VIEWS);
    const [controller, order] = [new AbortController(), []];
    const running = gallery.enroll(objectViews.slice(0, 4)).then(() => order.push('running call ended'));
    const queued = gallery.enroll({ scan: hillA, object: 'never' }, { signal: controller.signal });
    controller.abort(new Error('no longer needed'));
    await Promise.all([running, queued.catch(({ message }) => order.push(message))]);
    expect(order).toEqual(['no longer needed', 'running call ended']);
    expect(await gallery.list()).toHaveLength(6);
  });

  it('reports progress, and cancels a running call', async () => {
    const gallery = await createGallery(engine, []);
    const controller = new AbortController();
    const options = { signal: controller.signal, onProgress: () => controller.abort() };
    await expect(gallery.enroll(objectViews, options)).rejects.toMatchObject({ name: 'AbortError' });
    expect(await gallery.list()).toEqual([]);
  });

  it.each([
    [
      'no setting "descriptorRadious"',
      (gallery) => gallery.recognize(hillA, { settings: { descriptorRadious: 0.02 } }),
    ],
    ['no setting "normalradius"', (gallery) => gallery.enroll(HILL_VIEWS, { settings: { normalradius: 0.02 } })],
    ['no setting "radius"', () => engine.describe(hillA, { settings: { radius: 0.02 } })],
    ['no setting "words"', (gallery) => gallery.configure({ words: 10 })],
    ['must be a boolean', (gallery) => gallery.recognize(hillA, { settings: { refineKeypoints: 'false' } })],
    ['no option "metod"', (gallery) => gallery.recognize(hillA, { metod: 'pfhrgb:d7' })],
    ['no option "descriptorRadius"', () => engine.describe(hillA, { descriptorRadius: 0.02 })],
    ['no option "unit"', () => readCloud(Buffer.from(formatAsciiPcd(createWavyCloud(1))), { unit: 'mm' })],
    ['no field of a view "catagory"', (gallery) => gallery.enroll({ scan: hillA, object: 'a', catagory: 'hills' })],
  ])('rejects a misspelt name or a wrong type with: %s', async (message, call) => {
    const error = await call(await createGallery(engine, HILL_VIEWS)).catch((error) => error);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toContain(message);
  });

  it('answers a handle as it answers the scan, until the handle is released', async () => {
    const gallery = await createGallery(engine, HILL_VIEWS);
    const handle = await engine.holdScan(hillB);
    expect(await gallery.recognize(handle)).toEqual(await gallery.recognize(hillB));
    await engine.releaseScans([handle]);
    await expect(gallery.recognize(handle)).rejects.toThrow('has been released');
  });

  it('relabels, removes, exports and merges views', async () => {
    const gallery = await createGallery(engine, HILL_VIEWS);
    const [a, b] = (await gallery.listViews()).views;
    const backup = await gallery.export({ ids: [b.id] });
    const edits = [gallery.relabel([a.id], { object: 'c' }), gallery.remove([b.id])];
    expect((await gallery.recognize(hillB)).matches.map(({ object }) => object)).toEqual(['c']);
    await Promise.all(edits);
    expect(await gallery.merge(backup)).toMatchObject({ added: 1, problems: [] });
    expect((await gallery.recognize(hillB)).matches.map(({ object }) => object)).toEqual(['b', 'c']);
  });

  it('reads a data set, with a problem as data for each file that it cannot read', async () => {
    const directory = createDirectory({
      'a/1.pcd': formatAsciiPcd(createWavyCloud(1)),
      'b/1.pcd': formatAsciiPcd(createWavyCloud(2)),
      'b/2.pcd': 'VERSION 0.7',
    });
    const gallery = await createGallery(engine, []);
    const dataset = await gallery.openDataset([directory]);
    const { scans, problems } = await dataset.read();
    await dataset.close();
    expect(problems).toMatchObject([{ code: 'invalid-input', path: join(directory, 'b/2.pcd') }]);
    await gallery.enroll(scans.map((scan) => ({ scan })));
    expect((await gallery.list()).map(({ object, view }) => `${object}/${view}`)).toEqual(['a/1', 'b/1']);
  });
});

describe('a gallery of simulated objects', async () => {
  const gallery = await remoteEngine.openGallery();
  await gallery.enroll(objectViews);

  it('gives the same answer across a port', async () => {
    const localGallery = await localEngine.openGallery(await gallery.toBytes());
    expect(await gallery.recognize(queries.object)).toEqual(await localGallery.recognize(queries.object));
  });

  it('explains a detected object at the pose of its answer', async () => {
    const { objects, labels, layout } = await gallery.detect(queries.scene, { layout: true });
    expect(objects.map(({ object }) => object).sort()).toEqual(['lime soda can', 'polka dot mug', 'tea box']);
    for (const [index, { pose, points, ranking, pixels }] of objects.entries()) {
      const { scan } = layout.segments[index];
      const { pairs } = await gallery.explain(scan, ranking.matches.slice(0, 1));
      expect(pairs[0].fit.pose).toEqual(pose);
      expect([scan.pointCount, labels.filter((label) => label === index).length]).toEqual([points, points]);
      expect(pixels[2] * pixels[3]).toBeGreaterThanOrEqual(points);
    }
  });

  it('detects the same things with and without a mask that labels several', async () => {
    const mask = new Uint8Array(queries.scene.depth.length).fill(1, 0, queries.scene.depth.length / 2);
    const masked = { ...createFrame({ ...queries.scene, mask }), hasMultipleObjects: true };
    expect(await gallery.detect(masked)).toEqual(await gallery.detect(queries.scene));
    await expect(gallery.recognize(masked)).rejects.toThrow('labels several things');
  });

  it('evaluates labelled queries', async () => {
    const labelled = ['polka dot mug', 'pear'].map((object) => {
      const { category } = objectViews.find((view) => view.object === object);
      return { scan: queries.object, object, category };
    });
    const { rows } = await gallery.evaluate(labelled);
    expect(rows).toMatchObject([{ method: 'patches', object: { percent: 50 } }]);
  });

  it('evaluates held views against each other, also after they are removed', async () => {
    const copy = await remoteEngine.openGallery(await gallery.toBytes());
    const handles = await copy.holdViews('objects');
    await copy.remove((await copy.listViews()).views.map(({ id }) => id));
    const held = await remoteEngine.openViews(handles.map((scan) => ({ scan })));
    const [evaluation, expected] = [await held.evaluate(), await gallery.evaluate()];
    expect(evaluation.queries).toHaveLength(objectViews.length);
    expect(evaluation.rows[0].outcomes).toEqual(expected.rows[0].outcomes);
  });

  it('projects a view onto its own point of the map', async () => {
    const map = await gallery.computeMap();
    const point = await gallery.projectOntoMap(objectViews[5].scan, map);
    const distances = map.points.map(([x, y]) => Math.hypot(x - point[0], y - point[1]));
    expect(distances.indexOf(Math.min(...distances))).toBe(5);
  });
});

it('passes on notices and errors as data, with the option that they are about', async () => {
  const gallery = await createGallery(remoteEngine, HILL_VIEWS);
  await gallery.recognize(await readCloud(new File([formatAsciiPcd(createWavyCloud(1), 1000)], 'scan.pcd')));
  expect(notices.at(-1)).toMatchObject({ code: 'inferred-units', path: 'scan.pcd', option: 'units' });
  const error = await gallery.locate(queries.place).catch((error) => error);
  expect(error.diagnostic).toEqual({ code: 'invalid-input', path: 'gallery', detail: 'holds no places' });
});

it('marks the table among the demo’s queries as a scene', async () => {
  const demo = await localEngine.loadExample('demo', 'objects');
  expect(demo.queries.filter(({ scene }) => scene).map(({ object }) => object)).toEqual(['table']);
});
