import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { pickPoints } from '../src/data/cloud';
import { findIndices, range } from '../src/data/lists';
import { applyPose, composePoses, computeDisplacement, computeRotationAngle, invertPose } from '../src/data/pose';
import { convertToClouds } from '../src/geometry/batch';
import { createCloud, createFrame, openEngine, readFrame } from '../src/node/index';
import { CATALOGUE } from '../src/simulation/catalogue';
import { computeCameraPose } from '../src/simulation/kinect';
import { getViewpoint, renderObjects, renderTable } from '../src/simulation/turntable';
import { device, gpu } from './support/gpu';
import { createRandom } from './support/random';
import { DATA, hasData } from './support/shared';

const engine = await openEngine({ device });
afterAll(engine.close);

const findModel = (name) => CATALOGUE.find(({ object }) => object === name);
const createShot = (model, turn, elevation = 30) => ({ model: findModel(model) ?? model, turn, elevation });
const render = async (...shot) => (await gpu.run((scope) => renderObjects(scope, [createShot(...shot)])))[0];
const getCameraPose = (...shot) => computeCameraPose(getViewpoint(createShot(...shot)));
const renderScene = (turn, things) => {
  const models = things.map(([model, x, z, y]) => ({ model: findModel(model) ?? model, x, y, z }));
  return gpu.run((scope) => renderTable(scope, { turn, elevation: 35, models }));
};
const toCloud = async (frame) => (await gpu.run((scope) => convertToClouds(scope, [frame])))[0];
const listNames = ({ objects }) => objects.flatMap(({ object }) => object ?? []).sort();

async function teach(...shots) {
  const gallery = await engine.openGallery();
  for (const shot of shots) await gallery.enroll({ scan: await render(...shot), object: shot[0].object ?? shot[0] });
  return gallery;
}

describe('names', async () => {
  const gallery = await teach(['corn flakes box', 15], ['tea box', 15], ['polka dot mug', 15], ['lime soda can', 15]);

  it('come with their evidence, and an unknown thing with the test that it failed', async () => {
    const { objects } = await gallery.detect(
      await renderScene(5, [
        ['tea box', 0, 0],
        ['cola can', 0.15, 0],
      ]),
    );
    const [named, unknown] = ['tea box', null].map((name) => objects.find(({ object }) => object === name));
    expect([named.evidence.confirmed > 0.8, named.evidence.print > 0.6, named.visibleFraction > 0.9]).toEqual([
      true,
      true,
      true,
    ]);
    expect(unknown.reasons.join()).toMatch(/fails the (colour|print|depth|outline) test/);
    expect(unknown.confidence).toBeLessThan(0.5);
  });

  it('are given to boxes that stand flush, each with its own points', async () => {
    const tall = 'corn flakes box';
    const { objects } = await gallery.detect(
      await renderScene(5, [
        [tall, 0, 0],
        ['tea box', 0.095, -0.0075],
        [tall, -0.09, 0],
      ]),
    );
    const named = objects.filter(({ object }) => object).sort((a, b) => a.centroid[0] - b.centroid[0]);
    expect(named.map(({ object }) => object)).toEqual(['corn flakes box', 'corn flakes box', 'tea box']);
    expect(named[1].centroid[0] - named[0].centroid[0]).toBeCloseTo(0.09, 1.5);
    expect(computeDisplacement(named[1].objectPose, named[0].objectPose)).toBeCloseTo(0.09, 1.5);
  });

  it('are given to each of six equal cans', async () => {
    const cans = range(6).map((i) => ['lime soda can', 0.12 * (i % 3) - 0.12 + 0.05 * (i > 2), i > 2 ? 0.12 : -0.1]);
    expect(listNames(await gallery.detect(await renderScene(10, cans)))).toEqual(cans.map(([name]) => name));
  });

  it('are given to a thing 2.2 m away', async () => {
    const cloud = await toCloud(
      await renderScene(5, [
        ['corn flakes box', 0, 0],
        ['pear', 0.15, 0],
      ]),
    );
    const sparse = pickPoints(
      cloud,
      findIndices(cloud.positions.length / 3, (i) => i % 7 === 0),
    );
    const far = createCloud({
      positions: sparse.positions.map((value, i) => (i % 3 === 2 ? value + 1.4 : value)),
      colors: sparse.colors,
      units: 'm',
    });
    expect(listNames(await gallery.detect(far))).toEqual(['corn flakes box']);
  });

  it('are given among more than 64 segments', async () => {
    const { positions, colors } = await toCloud(await render('lime soda can', 15));
    const random = createRandom(1);
    const tiles = range(100).flatMap((tile) => {
      const [left, top, depth] = [0.1 * (tile % 10) - 0.5, 0.1 * Math.floor(tile / 10) - 0.5, 1 + 0.3 * random()];
      const [slopeX, slopeY] = [random() - 0.5, random() - 0.5];
      return range(400).flatMap((i) => {
        const [x, y] = [0.003 * (i % 20), 0.003 * Math.floor(i / 20)];
        return [left + x, top + y, depth + slopeX * x + slopeY * y];
      });
    });
    const scene = createCloud({
      positions: [...positions, ...tiles],
      colors: Uint8Array.from([...colors, ...tiles.map(() => 120)]),
      units: 'm',
    });
    const report = await gallery.detect(scene);
    expect([listNames(report), report.objects.length > 64]).toEqual([['lime soda can'], true]);
  });

  it('are refused to a copy of a third of the size, and to a sister product of another hue', async () => {
    const { positions, colors } = await toCloud(await render('corn flakes box', 15));
    const small = createCloud({ positions: positions.map((value) => value / 3), colors, units: 'm' });
    expect((await gallery.recognize(small)).known).toBe(false);
    const sister = { ...findModel('corn flakes box'), colors: [0xd4d42b, 0xd6702a, 0xfff8e6] };
    const [{ object, reasons }] = (await gallery.detect(await renderScene(15, [[sister, 0, 0]]))).objects;
    expect([object, reasons.join()]).toEqual([null, expect.stringMatching(/corn flakes box, fails the colour test/)]);
  });

  it('outlast a mislabelled view, a duplicate and a colourless view', async () => {
    const faulty = await teach(
      ['corn flakes box', 15],
      ['tea box', 15],
      ['polka dot mug', 15],
      ['cola can', 15],
      ['cherry cola can', 15],
    );
    const { positions } = await toCloud(await render('pear', 0));
    await faulty.enroll([
      { scan: await render('tea box', 15), object: 'polka dot mug' },
      { scan: await render('corn flakes box', 15), object: 'second box' },
      { scan: createCloud({ positions, units: 'm' }), object: 'pear' },
    ]);
    const names = ['polka dot mug', 'cola can', 'cherry cola can'];
    const answers = await faulty.recognize(
      await Array.fromAsync([...names, 'corn flakes box'], (name) => render(name, 28)),
    );
    const summaries = answers.map(({ known, usedColor, matches }) => [known, usedColor, matches[0].object]);
    expect(summaries.slice(0, 3)).toEqual(names.map((name) => [true, true, name]));
    // Two names fit equally well.
    expect(answers[3].confidence).toBeCloseTo(0.5, 1);
  });

  it('are given to a sheet that lies flat on a table', async () => {
    const [width, height, camera] = [320, 240, { fx: 300, fy: 300, cx: 160, cy: 120, depthScale: 1000 }];
    const createScene = (left, top, angle, hasMask) => {
      const coordinates = range(width * height).map((pixel) => {
        const [x, y] = [(pixel % width) - left, Math.floor(pixel / width) - top];
        const [u, v] = [x * Math.cos(angle) + y * Math.sin(angle), y * Math.cos(angle) - x * Math.sin(angle)];
        return u >= 0 && u < 60 && v >= 0 && v < 80 ? [u, v] : null;
      });
      const getColor = ([u, v]) => [
        60 + 50 * Math.sin(0.004 * u * v),
        120 + 80 * Math.sin(0.3 * v + 0.002 * u * u),
        200,
      ];
      const colors = Uint8Array.from(coordinates.flatMap((uv) => (uv ? getColor(uv) : [170, 140, 100])));
      const mask = hasMask ? Uint8Array.from(coordinates, (uv) => Number(uv !== null)) : undefined;
      return createFrame({ width, height, camera, colors, mask, depth: new Uint16Array(width * height).fill(800) });
    };
    const flat = await engine.openGallery();
    await flat.enroll({ scan: createScene(130, 80, 0, true), object: 'leaflet' });
    const { objects } = await flat.detect(createScene(220, 60, 1, false));
    expect(objects.map(({ object, points }) => [object, Math.round(points / 1000)])).toEqual([['leaflet', 5]]);
  });
});

describe('poses', () => {
  it('share one frame between two overlapping views, at the centre of the first view’s box', async () => {
    const gallery = await teach(['polka dot mug', 10], ['polka dot mug', 45]);
    const turns = [10, 2, 52];
    const matches = (
      await gallery.recognize(await Array.fromAsync(turns, (turn) => render('polka dot mug', turn)))
    ).map(({ matches }) => matches[0]);
    expect(new Set(matches.map(({ view }) => view)).size).toBe(2);
    expect(applyPose(matches[0].objectPose, [0, 0, 0])).toEqual(
      matches[0].box.center.map((value) => expect.closeTo(value, 2.5)),
    );
    const [first, ...others] = matches.map(({ objectPose }, i) =>
      composePoses(invertPose(getCameraPose('polka dot mug', turns[i])), objectPose),
    );
    for (const pose of others) {
      expect(computeRotationAngle(pose, first)).toBeLessThan(5);
      expect(computeDisplacement(pose, first)).toBeLessThan(0.005);
    }
    for (const match of matches) expect([match.poseConfidence > 0.5, match.alternativePoses]).toEqual([true, []]);
  });

  it('have no frame, and a reason, for a view that overlaps no other', async () => {
    const gallery = await teach(['tea box', 10]);
    await gallery.enroll({ scan: await render('corn flakes box', 10), object: 'tea box', view: 'back' });
    const { known, matches } = await gallery.recognize(await render('corn flakes box', 18));
    expect([known, matches[0].pose.length]).toEqual([true, 16]);
    expect(matches[0]).toMatchObject({
      objectPose: null,
      poseConfidence: 0,
      poseReason: expect.stringContaining('back'),
    });
  });

  it('are not confident, and list their alternatives, for a plain body of revolution', async () => {
    const plain = { ...findModel('cola can'), object: 'plain can', colors: [0x2050c0, 0x2050c0, 0x2050c0] };
    const { known, matches } = await (await teach([plain, 0])).recognize(await render(plain, 20, 40));
    expect([known, matches[0].poseConfidence < 0.5, matches[0].alternativePoses.length > 0]).toEqual([
      true,
      true,
      true,
    ]);
    for (const pose of matches[0].alternativePoses)
      expect(computeRotationAngle(pose, matches[0].objectPose)).toBeGreaterThan(10);
  });
});

it.skipIf(!hasData)('finds the things on a real shelf, and names no reflection', async () => {
  const readShelfFrame = (name, object) => {
    const stem = join(DATA, 'teach/shelf/frames', name);
    return readFrame({
      color: `${stem}.color.jpg`,
      depth: `${stem}.depth.png`,
      mask: object && `${stem}.${object}.mask.png`,
    });
  };
  const gallery = await engine.openGallery();
  const taught = { joke_book: '000005', tissue_box: '000007', chenille_stems: '000007', bunny_book: '000009' };
  for (const [object, name] of Object.entries(taught))
    await gallery.enroll({ scan: await readShelfFrame(name, object), object });
  const names = listNames(await gallery.detect(await readShelfFrame('000008')));
  expect(names).toEqual([...new Set(names)]);
  expect(names).toEqual(expect.arrayContaining(['bunny_book', 'chenille_stems', 'tissue_box']));
});

it('names a box once, though different views fit its two visible sides', async () => {
  const box = 'corn flakes box';
  const gallery = await engine.openGallery();
  for (const turn of [0, 90, 180])
    await gallery.enroll({ scan: await render(box, turn, 10), object: box, objectPose: getCameraPose(box, turn, 10) });
  for (const turn of [45, 135]) {
    const scene = await gallery.detect(await renderScene(turn, [[box, 0, 0]]));
    expect(scene.objects.map(({ object }) => object)).toEqual([box]);
  }
});
