import { describe, expect, it } from 'vitest';
import { createCloud } from '../src/data/cloud';
import { range } from '../src/data/lists';
import { Recognizer } from '../src/engine/recognizer';
import { ensureDescribed } from '../src/methods/set-distances/describe';
import { DEFAULT_SETTINGS, resolveSettings } from '../src/methods/settings';
import { listPaperMethods, parseMethods } from '../src/methods/table';
import { createCapture, createTestView, createWavyCloud } from './support/clouds';
import { gpu } from './support/gpu';

const options = { method: 'pfhrgb:d7', settings: DEFAULT_SETTINGS, limit: 10 };
const gallery = [
  createTestView(createWavyCloud(1), 'a', 'a1'),
  createTestView(createWavyCloud(2), 'a', 'a2'),
  createTestView(createWavyCloud(3), 'b'),
  createTestView(createWavyCloud(4), 'c'),
];
const listViewNames = ({ matches }) => matches.map((match) => match.view.name);

describe('recognition', () => {
  it('lists the best view of each object, in the order of the queries', async () => {
    const queries = [
      createCapture(createWavyCloud(2)),
      createCapture(createCloud([0, 0, 1])),
      createCapture(createWavyCloud(4)),
    ];
    const results = await new Recognizer(gpu, gallery).recognize(queries, options);
    expect(listViewNames(results[0]).toSorted()).toEqual(['a2', 'b', 'c']);
    expect(results.map((result) => listViewNames(result)[0])).toEqual(['a2', undefined, 'c']);
    expect(results[0].matches[0].distance).toBe(0);
  });

  it.each(['pfhrgb:d1', 'shotcolor:d7'])('by %s ranks stored descriptors as it does fresh ones', async (method) => {
    const recognizer = new Recognizer(gpu, gallery);
    const query = createCapture(createWavyCloud(9));
    const fresh = await recognizer.recognize([query], { ...options, method });
    await ensureDescribed(gpu, [query], [method.split(':')[0]], { settings: DEFAULT_SETTINGS, useColor: true });
    expect(await recognizer.recognize([query], { ...options, method })).toEqual(fresh);
  });

  it('answers for a ball, and for a plane that has no corner at all', async () => {
    const createBall = (radius) =>
      createCloud(
        range(900).flatMap((i) => {
          const [rim, angle] = [Math.sqrt(i / 1000), 2.39996 * i];
          return [
            radius * rim * Math.cos(angle),
            radius * rim * Math.sin(angle),
            0.6 - radius * Math.sqrt(1 - rim ** 2),
          ];
        }),
      );
    const createPlane = (step) =>
      createCloud(range(900).flatMap((i) => [step * (i % 30), step * Math.floor(i / 30), 0.6]));
    const recognizer = new Recognizer(gpu, [
      createTestView(createPlane(0.002), 'plane'),
      createTestView(createBall(0.03), 'ball'),
    ]);
    const results = await recognizer.recognize(
      [createCapture(createBall(0.031)), createCapture(createPlane(0.0021))],
      options,
    );
    expect(results.map((result) => listViewNames(result)[0])).toEqual(['ball', 'plane']);
  });

  it('matches a cloud without colour by its shape, not with a black object', async () => {
    const black = { ...createWavyCloud(7), colors: new Uint8Array(1800) };
    const queries = [createCapture({ ...createWavyCloud(3), colors: null }), createCapture(createWavyCloud(3))];
    const results = await new Recognizer(gpu, [...gallery, createTestView(black, 'black')]).recognize(queries, options);
    expect(results.map(({ usedColor, matches }) => [usedColor, matches[0].view.name, matches[0].distance])).toEqual([
      [false, 'b', 0],
      [true, 'b', 0],
    ]);
  });

  it('describes the gallery again for other settings', async () => {
    const recognizer = new Recognizer(gpu, gallery);
    const [standard] = await recognizer.recognize([createCapture(createWavyCloud(3))], options);
    const [small] = await recognizer.recognize([createCapture(createWavyCloud(3))], {
      ...options,
      settings: resolveSettings({ descriptorRadius: 0.02 }),
    });
    expect(small.matches[0].distance).toBe(0);
    expect(small.matches[1].distance).not.toBe(standard.matches[1].distance);
  });

  it('can be cancelled, and then used again', async () => {
    const controller = new AbortController();
    const recognizer = new Recognizer(gpu, [createTestView(createWavyCloud(1), 'a')]);
    const job = { signal: controller.signal, onProgress: () => controller.abort() };
    await expect(
      recognizer.recognize([createCapture(createWavyCloud(1))], { ...options, ...job }),
    ).rejects.toMatchObject({
      name: 'AbortError',
    });
    expect(listViewNames((await recognizer.recognize([createCapture(createWavyCloud(1))], options))[0])).toEqual(['a']);
  });
});

it('parses method names and rejects invalid settings', () => {
  expect(parseMethods([' PFHRGB:D3', 'pfhrgb:d3'], 'objects')).toEqual(['pfhrgb:d3']);
  expect(parseMethods(['paper'], 'objects')).toEqual(listPaperMethods('objects'));
  expect(() => parseMethods(['pfhrgb:d9'], 'objects')).toThrow('no method "pfhrgb:d9"');
  expect(() => resolveSettings({ normalRadius: Number.NaN })).toThrow('Normal radius');
  expect(() => resolveSettings({ pyramidFactor: 3 })).toThrow('one of 2, 4, 8, 16');
});
