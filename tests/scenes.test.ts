import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createCloud, pickPoints } from '../src/data/cloud';
import { computeQuantile, findIndices, range, sum } from '../src/data/lists';
import { measureScene } from '../src/engine/measure-scene';
import { Recognizer } from '../src/engine/recognizer';
import { convertToClouds, loadBatch, readVectors } from '../src/geometry/batch';
import { filterPoints } from '../src/geometry/filter';
import { findPlanes, readPlanes } from '../src/geometry/planes';
import { splitByConvexity } from '../src/geometry/segments';
import { isScene } from '../src/methods/patches/scenes/split';
import { CATALOGUE } from '../src/simulation/catalogue';
import { renderObjects, renderTable } from '../src/simulation/turntable';
import { dot, findWithinRadius } from './reference/geometry';
import { createRandom, createTestView, splitTriples } from './support/clouds';
import { gpu } from './support/gpu';

const findModel = (name) => CATALOGUE.find(({ object }) => object === name);
const createSheet = (columns, rows, getPoint) =>
  range(columns * rows).flatMap((i) => getPoint(0.005 * (i % columns), 0.005 * Math.floor(i / columns)));
const renderScene = (turn, ...things) =>
  gpu.run((scope) =>
    renderTable(scope, {
      turn,
      elevation: 35,
      models: things.map(([name, x, z, y]) => ({ model: findModel(name), x, y, z })),
    }),
  );
const listNames = ({ detections }) =>
  detections.map(({ matches, verdict }) => (verdict?.known ? matches[0].view.object : null)).sort();

it('finds planes, the largest first and facing the viewpoint', async () => {
  const floor = createSheet(80, 60, (u, v) => [u - 0.2, 0.2, 0.6 + v]);
  const wall = createSheet(50, 40, (u, v) => [u - 0.2, v - 0.05, 1 + 0.5 * u]);
  const [first, second] = await gpu.run((scope) =>
    readPlanes(scope, findPlanes(scope, loadBatch(scope, [createCloud([...wall, ...floor])]))),
  );
  expect(dot(first.normal, [0, -1, 0])).toBeCloseTo(1, 5);
  expect(dot(second.normal, [1, 0, -2]) / Math.sqrt(5)).toBeCloseTo(1, 5);
  expect([first.pointCount / 4800, second.pointCount / 2000]).toEqual([expect.closeTo(1, 1), expect.closeTo(1, 1)]);
});

describe('segmentation', () => {
  /** Returns the point indices of each segment, and checks its counts, centroid and gathered cloud against them. */
  const splitCloud = (cloud, minSize, maxSegments = 900) =>
    gpu.run(async (scope) => {
      const batch = loadBatch(scope, [cloud]);
      const [count] = batch.counts;
      const createOnes = () => scope.upload(new Uint32Array(batch.length + 1).fill(1, 0, count));
      const options = { radius: 0.0125, linkLength: 0.008, minSize, maxSegments };
      const result = splitByConvexity(scope, filterPoints(scope, batch, createOnes()), createOnes(), options);
      const [segments, labels] = await Promise.all([result.readSegments(), scope.readWords(result.labels, count)]);
      const parts = segments.map((_, s) => findIndices(count, (point) => labels[point] === s + 1));
      for (const [s, { voxelCount, pointCount, centroid }] of segments.entries()) {
        expect([voxelCount, pointCount]).toEqual([parts[s].length, parts[s].length]);
        expect(centroid[1]).toBeCloseTo(sum([...parts[s]].map((i) => cloud.positions[3 * i + 1])) / voxelCount, 5);
      }
      const gathered = result.gatherSegments([segments.at(-1), segments[0]], cloud);
      const expected = [parts.at(-1), parts[0]];
      expect(await readVectors(scope, gathered, gathered.buffers.points)).toEqual(
        expected.map((points) => pickPoints(cloud, points).positions),
      );
      return parts;
    });

  it('keeps the largest `maxSegments` segments, in descending order of size', async () => {
    const sizes = range(300).map((i) => 3 * (2 + (i % 7)));
    const strips = sizes.flatMap((size, i) =>
      createSheet(3, size / 3, (u, v) => [u + 0.03 * (i % 20) - 0.3, v + 0.06 * Math.floor(i / 20) - 0.4, 0.5]),
    );
    const parts = await splitCloud(createCloud(strips), 6, 256);
    expect(parts.map(({ length }) => length)).toEqual(sizes.toSorted((a, b) => b - a).slice(0, 256));
  });

  it('splits a concave fold and keeps a convex one whole', async () => {
    const createFold = (sign) =>
      createCloud(createSheet(40, 20, (u, v) => [0.7 * (u - 0.1), v, 0.6 + sign * 0.7 * Math.abs(u - 0.1)]));
    expect((await splitCloud(createFold(1), 60)).map(({ length }) => length)).toEqual([800]);
    expect((await splitCloud(createFold(-1), 60)).map(({ length }) => Math.round(length / 100))).toEqual([4, 4]);
  });

  it('gives the connected components of a flat cloud', async () => {
    const property = fc.asyncProperty(fc.nat(), async (seed) => {
      const random = createRandom(seed);
      const cloud = createCloud(range(900).flatMap(() => [0.2 * random(), 0.2 * random(), 0.5]));
      const points = splitTriples(cloud.positions);
      const parts = await splitCloud(cloud, 1);
      const labels = points.map((point, i) => (findWithinRadius(points, point, 0.0125).length >= 3 ? i : -1));
      const propagateLabel = (i, label) => {
        labels[i] = label;
        for (const j of findWithinRadius(points, points[i], 0.008)) if (labels[j] > label) propagateLabel(j, label);
      };
      for (const i of labels.keys()) if (labels[i] === i) propagateLabel(i, i);
      const expected = Map.groupBy(
        range(900).filter((i) => labels[i] >= 0),
        (i) => labels[i],
      );
      const actual = parts.map((part) => [...part].filter((i) => labels[i] >= 0));
      expect(actual.sort((a, b) => a[0] - b[0])).toEqual([...expected.values()]);
    });
    await fc.assert(property, { numRuns: 3 });
  });
});

describe('detection', async () => {
  const names = ['corn flakes box', 'tea box', 'polka dot mug', 'lime soda can', 'red apple', 'cola can'];
  const shots = names.flatMap((name) => [5, 40].map((turn) => ({ model: findModel(name), turn, elevation: 30 })));
  const frames = await gpu.run((scope) => renderObjects(scope, shots));
  const recognizer = new Recognizer(
    gpu,
    frames.map((frame, i) => createTestView(frame, shots[i].model.object)),
  );

  it('names stacked, touching and repeated objects, and no unknown one', async () => {
    const scene = await renderScene(
      20,
      ['tea box', 0, 0],
      ['red apple', 0, 0, 0.07],
      ['lime soda can', 0.085, -0.01],
      ['lime soda can', -0.2, 0.05],
      ['polka dot mug', 0.2, 0],
      ['pear', -0.12, 0.1],
    );
    const found = measureScene({ source: scene }, await recognizer.detect(scene));
    expect(listNames(found)).toEqual(['lime soda can', 'lime soda can', null, 'polka dot mug', 'red apple', 'tea box']);

    const points = splitTriples((await gpu.run((scope) => convertToClouds(scope, [scene])))[0].positions);
    for (const [d, { centroid, points: count }] of found.detections.entries()) {
      const members = points.filter((_, i) => found.labels[i] === d);
      expect(members).toHaveLength(count);
      expect(centroid[0]).toBeCloseTo(members.reduce((total, [x]) => total + x, 0) / count, 5);
    }
  });

  it('merges the three pieces of an occluded box', async () => {
    const [cloud] = await gpu.run((scope) => convertToClouds(scope, [frames[0]]));
    const heights = splitTriples(cloud.positions).map(([, y]) => y);
    const cuts = [1 / 3, 2 / 3].map((fraction) => computeQuantile(heights, fraction));
    const scene = pickPoints(
      cloud,
      findIndices(heights.length, (i) => cuts.every((y) => Math.abs(heights[i] - y) > 0.008)),
    );
    expect((await new Recognizer(gpu, []).detect(scene)).detections).toHaveLength(3);
    expect(listNames(await recognizer.detect(scene))).toEqual(['corn flakes box']);
  });

  it('finds nothing in a frame without depth, or in one point', async () => {
    for (const source of [{ ...frames[0], depth: frames[0].depth.map(() => 0) }, createCloud([0, 0, 1])])
      expect((await recognizer.detect(source)).detections).toEqual([]);
  });

  it('learns an object from its segments in a scene, and merges them in the next', async () => {
    const scene = await renderScene(10, ['shampoo bottle', 0, 0], ['pear', 0.15, 0]);
    const { detections, labels } = measureScene({ source: scene }, await new Recognizer(gpu, []).detect(scene));
    const [cloud] = await gpu.run((scope) => convertToClouds(scope, [scene]));
    const enrolled = createTestView(
      pickPoints(
        cloud,
        Uint32Array.from(labels.keys()).filter((i) => detections[labels[i]]?.centroid[0] < 0.05),
      ),
      'bottle',
    );
    const later = await renderScene(25, ['cola can', 0, 0], ['shampoo bottle', -0.14, 0.03]);
    expect(listNames(await new Recognizer(gpu, [enrolled]).detect(later))).toEqual(['bottle', null]);
  });

  it('distinguishes a scene from a cut-out object, and detects that object too', async () => {
    const sources = [
      await renderScene(0, ['pear', 0, 0]),
      { ...frames[8], mask: null },
      ...frames,
      createCloud([0, 0, 1]),
    ];
    const verdicts = [];
    for (const source of sources) verdicts.push(await gpu.run((scope) => isScene(scope, source)));
    expect(verdicts).toEqual(sources.map((_, i) => i < 2));
    expect(listNames(await recognizer.detect(frames[1]))).toEqual(['corn flakes box']);
  });
});
