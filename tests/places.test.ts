import { describe, expect, it } from 'vitest';
import { range, sum } from '../src/data/lists';
import { evaluateMethods } from '../src/engine/evaluation/evaluation';
import { sweepParameter } from '../src/engine/evaluation/sweeps';
import { Recognizer } from '../src/engine/recognizer';
import { computeWordHistograms, createBag, learnVocabulary } from '../src/matching/bag-of-words';
import { createImageCodec, createShapeCodec } from '../src/methods/bag-of-words/codecs';
import { ensureFramesDescribed } from '../src/methods/bag-of-words/describe';
import { resolveSettings } from '../src/methods/settings';
import { listPaperMethods } from '../src/methods/table';
import { listRoomShots } from '../src/simulation/demo';
import { renderRooms } from '../src/simulation/room';
import { computeEuclidean } from './reference/places';
import { createCapture, createTestView, splitRows } from './support/clouds';
import { createTestFrame } from './support/frames';
import { gpu } from './support/gpu';

const shots = [...listRoomShots([14, -14]), ...listRoomShots([3], 0.5)];
const frames = await gpu.run((scope) => renderRooms(scope, shots));
const views = frames.map((frame, i) => ({ ...createTestView(frame, shots[i].room.name), domain: 'places' }));
const [gallery, queries] = [views.slice(0, 8), views.slice(8)];
const settings = resolveSettings({ imageWords: 30, shapeWords: 20, pointWords: 30, trainingSample: 1e6 });
const options = { settings };
const recognizer = new Recognizer(gpu, gallery);
const computeDistances = async (method, changes = {}) => {
  const job = { methods: [method], settings: { ...settings, ...changes }, leaveOneOut: false };
  const rows = [];
  await (await recognizer.getIndex(method)).evaluate([queries[0]], job, (_method, _query, row) => rows.push([...row]));
  return rows[0];
};
const findMatches = async (recognizer, query, method, { settings }) =>
  (await recognizer.recognize([query], { method, settings, limit: 10 }))[0].matches;
const expectNear = (values) => values.map((value) => expect.closeTo(value, 5));

describe('places', () => {
  it('are found in dimmer light by SURF and by every fusion', async () => {
    const { rows } = await evaluateMethods(gpu, gallery, queries, {
      methods: listPaperMethods('places'),
      settings,
      recognizer,
    });
    expect(rows).toHaveLength(9);
    for (const { method, object } of rows)
      expect(object.percent, method).toBeGreaterThanOrEqual(['d2', 'spin'].includes(method) ? 50 : 100);
    const matches = await findMatches(recognizer, queries[1], 'decision-spin', options);
    expect([matches.length, matches[0].view.object]).toEqual([4, 'kitchen']);
  });

  it.each([
    ['scene-spin', { shapeKeypoints: 'harris' }],
    ['decision-d2', { shapeKeypoints: 'grid', imageDescriptor: 'upright-surf' }],
    ['point-shotcolor', { regionRadius: 0.2, sampleSpacing: 0.05 }],
    ['scene-pfhrgb', { regionRadius: 0.2, sampleSpacing: 0.05 }],
  ])('are found by %s with %j', async (method, changes) => {
    const other = new Recognizer(gpu, [gallery[0], gallery[2]]);
    const [best] = await findMatches(other, queries[1], method, { settings: { ...settings, ...changes } });
    expect(best.view.object).toBe('kitchen');
  });

  it('keep the SURF descriptor of a keypoint that has no depth', async () => {
    const half = createCapture({
      ...frames[0],
      depth: frames[0].depth.map((depth, pixel) => (pixel % 400 < 200 ? depth : 0)),
    });
    await ensureFramesDescribed(gpu, [half, views[0]], [{ kind: 'shape', shape: 'spin' }], settings);
    expect(half.descriptions[createImageCodec(settings).keys[0]]).toEqual(
      views[0].descriptions[createImageCodec(settings).keys[0]],
    );
    const { keypoints } = half.descriptions[createShapeCodec({ shape: 'spin', on: 'surf' }, settings).keys[0]];
    expect(Math.max(...keypoints.map((pixel) => pixel % 400))).toBeLessThan(200);
    expect(keypoints.length).toBeGreaterThan(100);
  });

  it('give no match for a black frame, unless shape sits on a grid', async () => {
    const black = createCapture({ ...frames[2], colors: new Uint8Array(frames[2].colors.length) });
    expect(await findMatches(recognizer, black, 'scene-spin', options)).toEqual([]);
    const [best] = await findMatches(recognizer, black, 'spin', { settings: { ...settings, shapeKeypoints: 'grid' } });
    expect(best).toEqual({ view: gallery[2], distance: 0 });
    const fused = await findMatches(recognizer, black, 'decision-spin', {
      settings: { ...settings, shapeKeypoints: 'grid' },
    });
    expect(fused[0].view).toBe(gallery[2]);
  });

  it('take frames of any size in one gallery, also ones without depth', async () => {
    const odd = [
      createTestFrame(5, 3, () => 9),
      createTestFrame(
        90,
        70,
        (x, y) => 255 * ((x >> 3) % 2) * ((y >> 3) % 2),
        () => 0,
      ),
    ];
    const mixed = new Recognizer(gpu, [...odd.map((frame) => createTestView(frame, 'odd')), gallery[0], gallery[2]]);
    const matches = await findMatches(mixed, queries[0], 'scene-spin', options);
    expect(matches.map((match) => match.view.object)).toEqual(['living room', 'kitchen', 'odd']);
  });

  it('sweep a weight as separate evaluations would', async () => {
    const { points } = await sweepParameter(gpu, gallery, [], 'weights', options);
    const { rows } = await evaluateMethods(gpu, gallery, [], {
      methods: ['scene-d2'],
      settings: { ...settings, sceneWeight: 1 },
      recognizer,
    });
    expect(points).toHaveLength(8);
    expect(points[0]).toEqual({ method: 'scene-d2', value: 1, rate: rows[0].object.percent });
    expect(rows[0].outcomes.every(({ nearest }, query) => nearest !== query)).toBe(true);
  });
});

describe('fusion', () => {
  const all = [...gallery, queries[0]];

  it('of scenes is the distance between the weighted, joined histograms', async () => {
    const actual = await computeDistances('scene-spin');
    const matches = all.slice(1).map((view) => ({ view, distance: 0 }));
    const [image, shape] = (await recognizer.explain(all[0], matches, { method: 'scene-spin', settings })).histograms;
    const joined = all.map((_, i) => [...image[i].map((frequency) => 4 * frequency), ...shape[i]]);
    expect(actual).toEqual(expectNear(gallery.map((_, i) => computeEuclidean(joined[i], joined[8]))));
  });

  it('of decisions orders views by equation 2', async () => {
    const computeRanks = (distances) =>
      distances.map((distance) => distances.filter((other) => other < distance).length);
    const [byImage, byShape] = [
      computeRanks(await computeDistances('surf')),
      computeRanks(await computeDistances('d2')),
    ];
    for (const decisionWeight of [20, 1, 0.25]) {
      const scores = range(8).map((i) => decisionWeight * (1 - byImage[i] / 8) + (1 - byShape[i] / 8));
      const actual = await computeDistances('decision-d2', { decisionWeight });
      expect(range(8).sort((a, b) => actual[a] - actual[b])).toEqual(
        range(8).sort((a, b) => scores[b] - scores[a] || byImage[a] - byImage[b]),
      );
    }
  });

  it('of points clusters descriptors that are scaled by equation 1 and joined', async () => {
    const actual = await computeDistances('point-d2');
    const parts = [
      [createImageCodec(settings).keys[0], 64, 2],
      [createShapeCodec({ shape: 'd2', on: 'surf' }, settings).keys[0], 16, 1],
    ].map(([key, length, weight]) => {
      const training = gallery.flatMap(({ descriptions }) => splitRows(descriptions[key].descriptors, length));
      const mean = range(length).map((i) => sum(training.map((row) => row[i])) / training.length);
      const spread = Math.sqrt(sum(training.map((row) => computeEuclidean(row, mean) ** 2)) / training.length);
      return ({ descriptions }) =>
        splitRows(descriptions[key].descriptors, length).map((row, k) => ({
          pixel: descriptions[key].keypoints[k],
          row: row.map((value) => (weight * value) / spread),
        }));
    });
    const bags = all.map((frame) => {
      const [images, shapes] = parts.map((part) => part(frame));
      const rows = images.flatMap(({ pixel, row }) =>
        shapes.filter((shape) => shape.pixel === pixel).map((shape) => [...row, ...shape.row]),
      );
      return createBag(Float32Array.from(rows.flat()), 80);
    });
    const vocabulary = await learnVocabulary(gpu, bags.slice(0, 8), {
      length: 80,
      words: 30,
      sampleSize: 1e6,
      seed: 0,
    });
    const histograms = (await computeWordHistograms(gpu, bags, vocabulary)).map((histogram) => [...histogram]);
    expect(actual).toEqual(expectNear(gallery.map((_, i) => computeEuclidean(histograms[i], histograms[8]))));
  });
});
