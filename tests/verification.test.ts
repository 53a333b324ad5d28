import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Template as TemplateLayout, TemplatePoint } from '#shaders/verification/templates.wgsl';
import { createCloud, pickPoints } from '../src/data/cloud';
import { range } from '../src/data/lists';
import {
  applyPose,
  composePoses,
  computeDisplacement,
  computeRotationAngle,
  createTranslation,
  invertPose,
} from '../src/data/pose';
import { findHypotheses } from '../src/methods/patches/hypotheses';
import { mergeLabels } from '../src/methods/patches/scenes/labels';
import { ensureTemplates, getTemplates, renderScan, uploadScans } from '../src/methods/patches/templates';
import { CATALOGUE } from '../src/simulation/catalogue';
import { renderObjects, renderTable } from '../src/simulation/turntable';
import { computeLogOdds, toProbability } from '../src/verification/score';
import { dot } from './reference/geometry';
import { computeAppearance, measureTemplate } from './reference/verification';
import { createTestView } from './support/clouds';
import { ADAPTERS, gpu, mockAdapterInfo } from './support/gpu';
import { createRandom } from './support/random';

const findModel = (name) => CATALOGUE.find(({ object }) => object === name);

/** Gives a range image's camera, its words, and the pixel that a position in its frame falls on. */
const readRangeImage = (source) =>
  gpu.run(async (scope) => {
    const [{ camera, args }] = renderScan(scope, uploadScans(scope, [source])[0], 'scene');
    const words = await scope.readWords(args.surfels, 4 * camera.width * camera.height);
    const [floats, signed, unsigned] = [Float32Array, Int8Array, Uint8Array].map((Type) => new Type(words.buffer));
    const getSurfel = (position) => {
      const [x, y] = [camera.width, camera.height].map((size, axis) =>
        Math.round(
          Math.min(size - 1, Math.max(0, camera.centre[axis] + (camera.focal * position[axis]) / position[2])),
        ),
      );
      const word = 4 * (y * camera.width + x);
      const readBytes = (bytes, offset, scale) => range(3).map((i) => bytes[4 * (word + offset) + i] / scale);
      return {
        depth: floats[word],
        normal: readBytes(signed, 1, 127),
        appearance: readBytes(signed, 2, 63.5),
        color: readBytes(unsigned, 3, 255),
        isFilled: words[word + 3] !== 0,
      };
    };
    return { camera, words, getSurfel };
  });

const search = (source, views, kind) =>
  gpu.run(async (scope) => {
    await ensureTemplates(scope, views);
    const task = { scan: uploadScans(scope, [source])[0], views, kind, getNoveltyScore: () => undefined };
    return (await findHypotheses(scope, task)).hypotheses;
  });

describe('a range image', () => {
  const camera = { fx: 500, fy: -480, cx: 70, cy: 65, depthScale: 10_000 };
  const [width, height] = [160, 120];
  const normal = [0.36, -0.48, -0.8];
  const getPoint = (x, y) => {
    const ray = [(x - camera.cx) / camera.fx, (y - camera.cy) / camera.fy, 1];
    return ray.map((value) => (value * -0.5) / dot(ray, normal));
  };
  const isInHole = (x, y) => Math.hypot(x - 110, y - 60) < 22 || Math.hypot(x - 40, y - 60) < 3;
  const pixels = range(width * height).map((pixel) => [pixel % width, Math.floor(pixel / width)]);
  const frame = {
    ...{ kind: 'frame', width, height, camera, mask: null },
    depth: Uint16Array.from(pixels, ([x, y]) => (isInHole(x, y) ? 0 : Math.round(10_000 * getPoint(x, y)[2]))),
    colors: Uint8Array.from(pixels.flatMap(([x, y]) => [x + 50, 2 * y, 40])),
  };

  it('holds the depth, normal and colour of a slanted plane, and fills a small hole', async () => {
    const { getSurfel } = await readRangeImage(frame);
    for (const [x, y] of [
      [20, 20],
      [70, 100],
      [150, 30],
      [40, 60],
    ]) {
      const surfel = getSurfel(getPoint(x, y));
      expect(Math.abs(surfel.depth - getPoint(x, y)[2])).toBeLessThan(0.002);
      expect(dot(surfel.normal, normal)).toBeGreaterThan(0.99);
      expect(surfel.color).toEqual([x + 50, 2 * y, 40].map((value) => expect.closeTo(value / 255, 1.5)));
      expect(surfel.appearance).toEqual(computeAppearance(surfel.color).map((value) => expect.closeTo(value, 1.4)));
    }
  });

  it('keeps the colour of a large hole in the depth, and invents no depth for it', async () => {
    const surfel = (await readRangeImage(frame)).getSurfel(getPoint(110, 60));
    expect([surfel.depth, surfel.color[0]]).toEqual([0, expect.closeTo(160 / 255, 1.5)]);
  });

  it('shows the nearer of two sheets', async () => {
    const createSheet = (z) =>
      range(6400).flatMap((i) => [0.001 * (i % 80) - 0.04, 0.001 * Math.floor(i / 80) - 0.04, z]);
    const colors = Uint8Array.from(range(12_800).flatMap((i) => (i < 6400 ? [0, 0, 255] : [255, 0, 0])));
    const { getSurfel } = await readRangeImage(createCloud([...createSheet(0.55), ...createSheet(0.5)], colors));
    expect(getSurfel([0, 0, 1])).toMatchObject({ depth: expect.closeTo(0.5, 3), color: [1, 0, 0] });
  });
});

it('measures a partly hidden box as the reference does', async () => {
  const model = findModel('corn flakes box');
  const [taught] = await gpu.run((scope) => renderObjects(scope, [{ model, turn: 20, elevation: 30 }]));
  const models = [
    { model, x: 0, z: 0 },
    { model: findModel('pear'), x: 0.035, z: 0.07 },
  ];
  const scene = await gpu.run((scope) => renderTable(scope, { turn: 5, elevation: 25, models }));
  // The same light on both sides leaves white balance out of the comparison.
  const darker = { ...scene, colors: scene.colors.map((value) => 0.8 * value) };
  const enrolled = createTestView(taught, 'box');
  await gpu.run((scope) => ensureTemplates(scope, [enrolled]));
  const [{ words, pointCount }] = getTemplates(enrolled);
  words.fill(0, TemplateLayout.offsets.whites, TemplateLayout.offsets.points);
  const [best] = await search(darker, [enrolled], 'scene');

  const templatePoints = Array.from({ length: pointCount }, (_, i) => {
    const start = TemplateLayout.offsets.points + TemplatePoint.words * i;
    const read = (name) => [...words.subarray(start + TemplatePoint.offsets[name]).subarray(0, 3)];
    return {
      ...{ position: read('position'), normal: read('normal'), appearance: read('appearance') },
      color: [...new Uint8Array(words.buffer, 4 * (start + TemplatePoint.offsets.color), 3)].map(
        (value) => value / 255,
      ),
      neighbours: [...new Uint16Array(words.buffer, 4 * (start + TemplatePoint.offsets.neighbours), 16)],
    };
  });
  const expected = measureTemplate(templatePoints, best.pose, (await readRangeImage(darker)).getSurfel);
  expect([expected.hidden > 0.1, expected.confirmed > 0.5, expected.printCorrelation > 0.5]).toEqual([
    true,
    true,
    true,
  ]);
  for (const [name, value] of Object.entries(expected)) expect(best[name], name).toBeCloseTo(value, 1.4);
});

describe('the pose search', () => {
  /** A curved sheet of 12 cm with a smooth random print, sampled anew at each call. */
  const createSheet = (seed, pose, sampleSeed) => {
    const [random, sample] = [createRandom(seed), createRandom(sampleSeed)];
    const waves = range(9).map(() => range(3).map(() => 400 * random() - 200));
    const points = range(12_000).map(() => [0.12 * sample() - 0.06, 0.09 * sample() - 0.045]);
    const getColor = (x, y, channel) =>
      waves
        .slice(3 * channel, 3 * channel + 3)
        .reduce((total, [a, b, c]) => total + 35 * Math.sin(a * x + b * y + c), 128);
    return createCloud(
      points.flatMap(([x, y]) => applyPose(pose, [x, y, 2 * x * x])),
      Uint8Array.from(points.flatMap(([x, y]) => range(3).map((channel) => getColor(x, y, channel)))),
    );
  };
  const rotate = (axis, angle) => {
    const [a, b, pose] = [(axis + 1) % 3, (axis + 2) % 3, createTranslation([0, 0, 0])];
    [pose[5 * a], pose[4 * a + b], pose[4 * b + a], pose[5 * b]] = [
      Math.cos(angle),
      -Math.sin(angle),
      Math.sin(angle),
      Math.cos(angle),
    ];
    return pose;
  };
  const taughtPose = createTranslation([0, 0, 0.6]);

  it.each(Object.keys(ADAPTERS))(
    'recovers any roll and a tilt of up to 35°, within 2 mm and 2°, as on %s',
    async (adapter) => {
      mockAdapterInfo(adapter);
      const between = (min, max) => fc.integer({ min, max }).map((value) => value / 100);
      const property = fc.asyncProperty(
        fc.nat(),
        between(-314, 314),
        between(-60, 60),
        between(50, 95),
        async (seed, roll, tilt, depth) => {
          const pose = composePoses(createTranslation([0.05, -0.03, depth]), rotate(0, tilt), rotate(2, roll));
          const [best] = await search(
            createSheet(seed, pose, 1),
            [createTestView(createSheet(seed, taughtPose, 2), 'sheet')],
            'cutOut',
          );
          const expected = composePoses(pose, invertPose(taughtPose));
          expect(computeRotationAngle(best.viewPose, expected)).toBeLessThan(2);
          expect(computeDisplacement(best.viewPose, expected, [0, 0, 0.6])).toBeLessThan(0.002);
        },
      );
      await fc.assert(property, { numRuns: 8 });
    },
  );

  it('finds no print in common between two sheets of one shape', async () => {
    const [same, other] = await Array.fromAsync([1, 2], async (seed) => {
      return (
        await search(
          createSheet(seed, taughtPose, 1),
          [createTestView(createSheet(1, taughtPose, 2), 'sheet')],
          'cutOut',
        )
      )[0];
    });
    expect([same.printCorrelation > 0.8, other.printCorrelation < 0.5, other.confirmed > 0.3]).toEqual([
      true,
      true,
      true,
    ]);
  });

  it('finds nothing in a single point, and with a single point', async () => {
    const sheet = createSheet(1, taughtPose, 1);
    const point = pickPoints(sheet, Uint32Array.of(0));
    expect(await search(point, [createTestView(sheet, 'sheet')], 'cutOut')).toEqual([]);
    expect(await search(sheet, [createTestView(point, 'point')], 'scene')).toEqual([]);
  });
});

it('multiplies the two logistic factors of a model', () => {
  const model = { bias: -1, weights: { print: 4 }, hue: { bias: 3, weight: -10 } };
  expect(toProbability(computeLogOdds({ print: 0.5, hue: 0.1 }, model))).toBeCloseTo(0.7311 * 0.8808, 3);
});

it('gives a claim the rest of a segment that fits, and leaves the rest of another unknown', () => {
  const repeat = (count, segment, claim) => Array(count).fill(((claim + 1) << 8) | (segment + 1));
  const pairs = [
    repeat(5, 0, 0),
    repeat(5, 0, -1),
    repeat(4, 1, 1),
    repeat(6, 1, -1),
    repeat(2, -1, 1),
    repeat(3, -1, -1),
  ];
  const { labels, unknownSegments, overlaps } = mergeLabels(
    Uint32Array.from(pairs.flat()),
    2,
    2,
    (segment) => segment === 0,
  );
  expect([...labels]).toEqual([0, 0, 1, 2, 1, -1].flatMap((label, run) => pairs[run].map(() => label)));
  expect([unknownSegments, overlaps]).toEqual([[1], [0.5, 1]]);
});
