import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { relabelViews } from '../src/gallery/edits';
import * as browser from '../src/index';
import { createFileStore } from '../src/node/gallery-store';
import * as node from '../src/node/index';
import { encodeFrame } from '../src/simulation/files';
import { createWavyCloud, formatAsciiPcd } from './support/clouds';
import { createDirectory } from './support/directories';
import { device } from './support/gpu';

const { createCloud, createFrame, InputError, openEngine, readCloud, readFrame } = node;

const notices = [];
const engine = await openEngine({ device, onNotice: (line) => notices.push(line) });
afterAll(engine.close);
const { views, queries } = await engine.simulate();
const gallery = await engine.openGallery();
await gallery.enroll(views);

const hill = (seed, scale) => readCloud(Buffer.from(formatAsciiPcd(createWavyCloud(seed), scale)));
const nameIn = ({ known, matches: [first] }) => known && (first.object ?? first.place);

it('has the same names in Node and in the browser', () => {
  expect(Object.keys(node).sort()).toEqual(Object.keys(browser).sort());
});

describe('a gallery', () => {
  it('answers overlapping calls in their order, with plain data', async () => {
    const [object, scene, place, batch] = await Promise.all([
      gallery.recognize(queries.object, { top: 2 }),
      gallery.detect(queries.scene),
      gallery.locate(queries.place),
      gallery.recognize([queries.object, views[4].scan]),
    ]);
    expect([object, place, ...batch].map(nameIn)).toEqual([
      'polka dot mug',
      'kitchen',
      'polka dot mug',
      views[4].object,
    ]);
    expect([object, batch[0]].map(({ matches }) => matches.length)).toEqual([2, 5]);
    expect(scene.objects.map(({ object }) => object).sort()).toEqual(['lime soda can', 'polka dot mug', 'tea box']);
    expect(JSON.parse(JSON.stringify([object, scene, place]))).toEqual([object, scene, place]);
  });

  it('gives the same answers from its bytes, and from a file of them', async () => {
    const bytes = await gallery.toBytes();
    const expected = await gallery.recognize(queries.object);
    for (const source of [bytes, join(createDirectory({ g: bytes }), 'g')]) {
      const copy = await engine.openGallery(source);
      expect(await copy.list()).toEqual(await gallery.list());
      expect(await copy.recognize(queries.object)).toEqual(expected);
    }
  });

  it.each(['memory', 'a file'])('in %s finds what was enrolled between two questions', async (home) => {
    const path = home === 'memory' ? undefined : join(createDirectory(), 'new/g');
    const own = await engine.openGallery(path);
    const [a, b] = [await hill(1), await hill(2)];
    const calls = await Promise.all([
      own.enroll({ scan: a, object: 'a' }),
      own.recognize(b),
      own.enroll([a, b].map((scan, i) => ({ scan, object: 'ab'[i] }))),
      own.recognize(b),
    ]);
    expect(calls).toMatchObject([
      { views: 1, added: 1 },
      { matches: [{ object: 'a', view: 'view 1' }] },
      { views: 2, added: 1 },
      { known: true, matches: [{ object: 'b' }, { object: 'a' }] },
    ]);
    if (path) expect(await (await engine.openGallery(path)).list()).toHaveLength(2);
  });

  it('in a file follows what another program does to it', async () => {
    const path = join(createDirectory(), 'g');
    const [own, scan] = [await engine.openGallery(path), await hill(1)];
    await own.enroll({ scan, object: 'old' });
    expect(nameIn(await own.recognize(scan))).toBe('old');
    await relabelViews(createFileStore(path), (all) => all, { object: 'new' });
    expect(nameIn(await own.recognize(scan))).toBe('new');
  });

  it('infers units and says so, unless they are given', async () => {
    const own = await engine.openGallery();
    await own.enroll({ scan: await hill(1), object: 'a' });
    const scan = await hill(1, 1000);
    notices.length = 0;
    expect(await own.recognize({ ...scan, units: 'mm' })).toMatchObject({ known: true, units: 'mm' });
    expect(notices).toEqual([]);
    expect(await own.recognize(scan)).toMatchObject({ known: true, units: 'mm' });
    expect(notices).toEqual([expect.stringMatching(/^cloud: read in mm .* `units` overrides that$/)]);
  });

  it('enrols nothing if one view is bad, or if it is cancelled', async () => {
    const path = join(createDirectory(), 'g');
    const own = await engine.openGallery(path);
    const good = { scan: await hill(1), object: 'a' };
    const bad = [
      [{ scan: createCloud({ positions: [0, 0, 1] }), object: 'dot' }, 'dot, view 2: '],
      [{ scan: good.scan, place: 'hall' }, 'is a cloud'],
      [{ scan: good.scan, object: ' ' }, 'not blank'],
      [{ scan: good.scan }, 'an object or a place'],
      [{ scan: 'a.pcd', object: 'a' }, 'from readCloud'],
    ];
    for (const [view, cause] of bad) await expect(own.enroll([good, view])).rejects.toThrow(cause);
    const cancel = new AbortController();
    const job = { signal: cancel.signal, onProgress: () => cancel.abort() };
    await expect(own.enroll(good, job)).rejects.toMatchObject({ name: 'AbortError' });
    expect(existsSync(path)).toBe(false);
    expect(await own.enroll(good)).toEqual({ views: 1, added: 1 });
  });

  it('refuses a file that is no gallery, and leaves it be', async () => {
    const path = join(createDirectory({ g: 'hello' }), 'g');
    for (const source of [path, readFileSync(path)])
      await expect(engine.openGallery(source)).rejects.toThrow('is not a Cloudmatch gallery');
    expect(readFileSync(path, 'utf8')).toBe('hello');
  });
});

describe('scans', () => {
  const frame = queries.object;
  const files = encodeFrame(frame);

  it('are the same from bytes, blobs, paths and arrays', async () => {
    const folder = createDirectory({ ...files, 'camera.json': JSON.stringify(frame.camera) });
    const each = (turn) => Object.fromEntries(Object.entries(files).map(([role, bytes]) => [role, turn(bytes, role)]));
    const rgba = new Uint8ClampedArray(4 * frame.depth.length).map((_, i) => frame.colors[i - (i >> 2)]);
    for (const made of [
      await readFrame({ ...files, camera: frame.camera }),
      await browser.readFrame({ ...each((bytes) => new Blob([bytes])), camera: frame.camera }),
      await readFrame(each((_, role) => join(folder, role))),
      createFrame({ ...frame, colors: rgba }),
    ]) {
      expect(made.camera).toEqual(frame.camera);
      for (const part of ['colors', 'depth'])
        expect(Buffer.from(made[part]).equals(Buffer.from(frame[part]))).toBe(true);
      expect(made.mask.every((inside, i) => !inside === !frame.mask[i])).toBe(true);
    }
  });

  it('do not change when their arrays are filled again', () => {
    const [positions, colors, depth] = [Float32Array.of(0.5, 0, 0), Buffer.from([1, 2, 3]), Uint16Array.of(900)];
    const made = [
      createCloud({ positions, colors }),
      createFrame({ width: 1, height: 1, colors, depth, camera: frame.camera }),
    ];
    for (const array of [positions, colors, depth]) array.fill(7);
    expect([made[0].positions[0], made[1].depth[0], ...made.map(({ colors }) => colors[0])]).toEqual([0.5, 900, 1, 1]);
  });

  it.each([
    [
      'one flat array',
      () =>
        createCloud({
          positions: [
            [1, 2, 3],
            [1, 2, 3],
            [1, 2, 3],
          ],
        }),
    ],
    ['must be a Uint8Array', () => createCloud({ positions: [1, 2, 3], colors: Float32Array.of(1, 0, 0) })],
    ['units must be', () => createCloud({ positions: [1, 2, 3], units: 'ft' })],
    ['must be a Uint16Array', () => createFrame({ ...frame, depth: Int32Array.from(frame.depth) })],
    ['depthScale', () => createFrame({ ...frame, camera: { fx: 1, fy: 1, cx: 0, cy: 0 } })],
    ['Give `camera`', () => readFrame(files)],
    ['a.pcd: is a path, which a browser', () => browser.readCloud('a.pcd')],
    ['cloud: must be bytes', () => readCloud(undefined)],
  ])('that are bad are refused with "%s"', async (cause, make) => {
    const error = await (async () => make())().catch((error) => error);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toContain(cause);
  });
});

describe('an engine', () => {
  it('describes a cloud in metres', async () => {
    const options = { descriptor: 'shotcolor', keypoints: [9] };
    const inMetres = await engine.describe(await hill(1), options);
    const scaled = await engine.describe({ ...(await hill(1, 1000)), units: 'mm' }, options);
    expect([...scaled.keypoints]).toEqual(
      [...createWavyCloud(1).positions.slice(27, 30)].map((x) => expect.closeTo(x, 5)),
    );
    expect([inMetres.descriptorLength, inMetres.descriptors.length, inMetres.normals.length]).toEqual([
      1344, 1344, 1800,
    ]);
  });

  it('finishes its calls before it closes, refuses later ones, and spares a device that it was lent', async () => {
    const own = await openEngine({ device });
    const [closed, open] = [await own.openGallery(), await own.openGallery()];
    await closed.close();
    await expect(closed.list()).rejects.toThrow('gallery is closed');
    const pending = open.enroll(views[0]);
    await own.close();
    expect(await pending).toEqual({ views: 1, added: 1 });
    await expect(open.list()).rejects.toThrow('engine is closed');
    expect(nameIn(await gallery.recognize(queries.object))).toBe('polka dot mug');
  });

  it('replaces a device that is lost', async () => {
    const told = [];
    const own = await openEngine({ onNotice: (line) => told.push(line) });
    onTestFinished(() => vi.restoreAllMocks() && own.close());
    const { createCommandEncoder } = GPUDevice.prototype;
    vi.spyOn(GPUDevice.prototype, 'createCommandEncoder').mockImplementationOnce(function () {
      this.destroy();
      return createCommandEncoder.call(this);
    });
    const options = { descriptor: 'shotcolor', keypoints: [9] };
    expect(await own.describe(await hill(1), options)).toEqual(await engine.describe(await hill(1), options));
    expect(told).toContainEqual(expect.stringContaining('Resuming on a new one'));
  });
});
