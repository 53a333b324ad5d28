import * as fc from 'fast-check';
import { parseHTML } from 'linkedom';
import { describe, expect, it } from 'vitest';
import { createCloud, pickPoints } from '../src/data/cloud';
import { range, sum } from '../src/data/lists';
import { applyPose, composePoses, computeDisplacement, computeRotationAngle, invertPose } from '../src/data/pose';
import { evaluateMethods } from '../src/engine/evaluation/evaluation';
import { Recognizer } from '../src/engine/recognizer';
import { describePatches, PAIR_BINS, PATCH_WIDTH, uploadAppearances } from '../src/features/patches';
import { convertToClouds, loadBatch } from '../src/geometry/batch';
import { computeDivergences, readLogLikelihoods, uploadLogarithms, uploadRows } from '../src/matching/divergence';
import {
  findNearestPatches,
  getMatchDistance,
  getMatchRow,
  readPatchMatches,
  uploadPools,
} from '../src/matching/nearest-patches';
import { forEachPatchRow } from '../src/methods/patches/evaluate';
import { explainPatches } from '../src/methods/patches/explain';
import { WEIGHTS } from '../src/methods/patches/ranker';
import { DEFAULT_SETTINGS } from '../src/methods/settings';
import { createReportFiles } from '../src/report/files';
import { CATALOGUE } from '../src/simulation/catalogue';
import { computeCameraPose } from '../src/simulation/kinect';
import { getViewpoint, renderObjects } from '../src/simulation/turntable';
import { createPatchReference } from './reference/patches';
import {
  createCapture,
  createRandom,
  createTestView,
  createWavyCloud,
  splitRows,
  splitTriples,
} from './support/clouds';
import { ADAPTERS, gpu, mockAdapterInfo } from './support/gpu';

const options = { method: 'patches', settings: DEFAULT_SETTINGS, limit: 100 };
const createShot = (name, turn, elevation = 30) => ({
  model: CATALOGUE.find(({ object }) => object === name),
  turn,
  elevation,
});
const renderShots = (...shots) => gpu.run((scope) => renderObjects(scope, shots));
const recognize = (gallery, sources) =>
  new Recognizer(gpu, gallery).recognize(
    sources.map((source) => createCapture(source)),
    options,
  );

describe('patches', () => {
  const cloud = createWavyCloud(3, 700, 0.12);
  const describeClouds = (clouds) =>
    gpu.run((scope) => describePatches(scope, loadBatch(scope, clouds)).readAppearances());

  it('agree with the reference', async () => {
    const [, { keypoints, patches }] = await describeClouds([createWavyCloud(1), cloud]);
    expect(keypoints.length).toBeGreaterThan(480);
    const computeExpected = createPatchReference(cloud);
    for (const k of [0, 100, 479]) {
      const expected = computeExpected(keypoints[k]).map((value) => expect.closeTo(value, 2));
      expect(splitRows(patches, PATCH_WIDTH)[k]).toEqual(expected);
    }
  });

  it('have histograms that distinguish a plane from a sphere, and grey from red', async () => {
    const createDisc = (getDepth, color) => {
      const points = range(400).map((i) => [0.002 * Math.sqrt(i), 2.4 * i]);
      const positions = points.flatMap(([r, angle]) => [r * Math.cos(angle), r * Math.sin(angle), getDepth(r)]);
      return createCloud(positions, Uint8Array.from(points.flatMap(() => color)));
    };
    const clouds = [
      createDisc(() => 0.6, [119, 119, 119]),
      createDisc((r) => 0.6 - Math.sqrt(0.05 ** 2 - r * r), [200, 60, 60]),
    ];
    const [plane, sphere] = (await describeClouds(clouds)).map(({ pairs, colors }) => [...pairs, ...colors]);
    const computeMean = (bins, getBinValue) => sum(bins.map((weight, bin) => weight * getBinValue(bin)));
    const computeConvexity = (values) => computeMean(values.slice(0, PAIR_BINS), (bin) => (bin % 10) / 3 - 1);
    const computeLab = (values) =>
      [
        (bin) => 20 * Math.floor(bin / 240),
        (bin) => 10 * (Math.floor(bin / 16) % 15) - 60,
        (bin) => 10 * (bin % 16) - 60,
      ].map((getBinValue) => computeMean(values.slice(PAIR_BINS), getBinValue));
    expect(computeConvexity(plane)).toBeCloseTo(0, 2);
    // On a sphere it is the distance over the radius, and two points of this cap lie about 3.8 cm apart.
    expect(computeConvexity(sphere)).toBeCloseTo(0.038 / 0.05, 1);
    expect(computeLab(plane)).toEqual([50, 0, 0].map((value) => expect.closeTo(value, 0)));
    expect(computeLab(sphere)).toEqual([46.8, 55.1, 32.3].map((value) => expect.closeTo(value, 0)));
  });

  it.each(Object.keys(ADAPTERS))('find their nearest in a pool as on %s, with and without colour', async (adapter) => {
    mockAdapterInfo(adapter);
    const sizes = fc.tuple(fc.integer({ min: 1, max: 140 }), fc.integer({ min: 1, max: 600 }));
    const property = fc.asyncProperty(fc.nat(), sizes, fc.boolean(), async (seed, counts, useColor) => {
      const random = createRandom(seed);
      const [query, pool] = counts.map((count) => Float32Array.from(range(count * PATCH_WIDTH), random));
      const [{ matches, cost }] = await gpu.run((scope) => {
        const queries = uploadAppearances(
          scope,
          [query.subarray(PATCH_WIDTH), query].map((patches) => ({ patches, pairs: [], colors: [] })),
        );
        return readPatchMatches(
          scope,
          findNearestPatches(scope, queries, [{ query: 1, pool: uploadPools(scope, [query, pool])[1], useColor }]),
        );
      });
      const distances = range(counts[0]).map((i) => getMatchDistance(matches[i]));
      expect(cost).toBeCloseTo(sum(distances.map((distance) => Math.log(Math.hypot(distance, 0.03)))) / counts[0], 3);
      const others = splitRows(pool, PATCH_WIDTH);
      for (const [i, values] of splitRows(query, PATCH_WIDTH).entries()) {
        const expectedDistances = others.map((other) =>
          Math.hypot(...values.map((value, k) => value - other[k]).slice(useColor ? 4 : 40)),
        );
        expect(distances[i] / Math.min(...expectedDistances)).toBeCloseTo(1, 3);
        expect(expectedDistances[getMatchRow(matches[i])] / Math.min(...expectedDistances)).toBeCloseTo(1, 3);
      }
    });
    await fc.assert(property, { numRuns: 7, examples: [[1, [140, 600], true]] });
  });

  it('are ranked with divergences that are small for a subset of the bins and large for a superset', async () => {
    const [whole, part] = [Float32Array.of(0.5, 0.5, 0, 0), Float32Array.of(1, 0, 0, 0)];
    const likelihoods = await gpu.run((scope) =>
      readLogLikelihoods(scope, uploadRows(scope, [whole, part]), uploadLogarithms(scope, [whole, part]), 4),
    );
    const rows = [whole, part].map((query, q) => computeDivergences(query, likelihoods[q]));
    const expected = [0, 0.5 * Math.log(0.505 ** 2 / (1.005 * 0.005)), Math.log(1.005 / 0.505), 0];
    expect(rows.flatMap((row) => [...row])).toEqual(expected.map((value) => expect.closeTo(value, 5)));
  });
});

describe('a gallery of one view', async () => {
  const [enrolled, nearby] = [createShot('corn flakes box', 25), createShot('corn flakes box', 45, 38)];
  const [box, ...queries] = await renderShots(
    enrolled,
    nearby,
    createShot('polka dot mug', 20),
    createShot('tea box', 25),
    createShot('pear', 0),
  );

  it('finds a nearby view with its pose, and reports other objects as unknown', async () => {
    const [same, ...others] = await recognize([createTestView(box, 'box')], queries);
    expect(same.verdict).toMatchObject({ known: true, reasons: [] });
    const [toView, toQuery] = [enrolled, nearby].map((each) => computeCameraPose(getViewpoint(each)));
    const [{ pose, overlap }, expectedPose] = [same.matches[0].alignment, composePoses(toQuery, invertPose(toView))];
    expect(computeRotationAngle(pose, expectedPose)).toBeLessThan(3);
    expect(computeDisplacement(pose, expectedPose, applyPose(toView, [0, 0.06, 0]))).toBeLessThan(0.005);
    expect(overlap).toBeGreaterThan(0.7);
    for (const { verdict, matches } of others) {
      expect(verdict.known).toBe(false);
      expect(verdict.reasons).not.toEqual([]);
      expect(matches).toHaveLength(1);
    }
  });

  it('gives a query the same answer from its stored description', async () => {
    const [recognizer, query] = [new Recognizer(gpu, [createTestView(box, 'box')]), createCapture(queries[0])];
    const [described] = await recognizer.recognize([query], options);
    expect(query.descriptions).not.toEqual({});
    const [stored] = await recognizer.recognize([query], options);
    expect([stored.verdict, stored.matches[0].alignment]).toEqual([described.verdict, described.matches[0].alignment]);
  });

  it('gives the pose between the clouds’ own coordinates', async () => {
    const [cloud] = await gpu.run((scope) => convertToClouds(scope, [box]));
    const [{ matches }] = await recognize(
      [createTestView({ ...cloud, origin: [0, 7, 0] }, 'box')],
      [{ ...cloud, origin: [100, 0, 0] }],
    );
    expect(applyPose(matches[0].alignment.pose, [0, 7, 0.8])).toEqual([100, 0, 0.8].map((x) => expect.closeTo(x, 2.5)));
  });

  it('shows which patches agree, and which points the match leaves unexplained', async () => {
    const [cloud] = await gpu.run((scope) => convertToClouds(scope, [box]));
    const half = pickPoints(cloud, Uint32Array.from(range(cloud.positions.length / 6)));
    const { correspondences, fit } = await explainPatches(
      gpu,
      [createCapture({ ...cloud, origin: [3, 0, 0] }), createCapture(half)],
      true,
    );
    expect(fit.errors).toHaveLength(cloud.positions.length / 3);
    expect([fit.errors[500] < 0.002, fit.errors.at(-500)]).toEqual([true, Number.POSITIVE_INFINITY]);
    expect([correspondences[0].inlier, correspondences.at(-1).inlier]).toEqual([true, false]);
  });

  it('ignores outliers, though each occupies a voxel', async () => {
    const [cloud] = await gpu.run((scope) => convertToClouds(scope, [box]));
    const random = createRandom(1);
    const outliers = range(3 * 400).map(() => 4 * random());
    const colors = Uint8Array.from([...cloud.colors, ...outliers]);
    const [{ verdict }] = await recognize(
      [createTestView(box, 'box')],
      [createCloud([...cloud.positions, ...outliers], colors)],
    );
    expect(verdict.known).toBe(true);
  });

  it('gives reasons for an unknown query', async () => {
    const [cloud] = await gpu.run((scope) => convertToClouds(scope, [box]));
    const near = splitTriples(cloud.positions).filter(([x, y]) => Math.hypot(x, y) < 0.012);
    const huge = { ...cloud, positions: cloud.positions.map((value) => 2 * value) };
    const [tiny, oversized, singlePoint] = await recognize(
      [createTestView(box, 'box')],
      [createCloud(near.flat()), huge, createCloud([0, 0, 1])],
    );
    expect(tiny.verdict.reasons.join()).toMatch(/too few points.*times the size of the smallest.*no colour/);
    expect(oversized.verdict.reasons.join()).toMatch(/times the size of the largest/);
    expect(singlePoint).toMatchObject({ matches: [], verdict: null });
  });
});

describe('a gallery of similar objects', async () => {
  const names = CATALOGUE.map(({ object }) => object);
  const gallery = (await renderShots(...names.map((name) => createShot(name, 20, 25)))).map((frame, i) =>
    createTestView(frame, names[i]),
  );
  const queries = await renderShots(...names.map((name) => createShot(name, 34, 33)));

  it('distinguishes them, with equal distances in any batch', async () => {
    const answers = await recognize(gallery, queries);
    expect(answers.map(({ matches }) => matches[0].view.object)).toEqual(names);
    expect(answers.filter(({ verdict }) => verdict.known).length).toBeGreaterThanOrEqual(14);
    const [alone] = await recognize(gallery, [queries[7]]);
    expect(alone.matches.map(({ distance }) => distance)).toEqual(answers[7].matches.map(({ distance }) => distance));
  });

  it('distinguishes their shapes without colour', async () => {
    const clouds = await gpu.run((scope) => convertToClouds(scope, queries));
    const answers = await recognize(
      gallery,
      clouds.map((cloud) => ({ ...cloud, colors: null })),
    );
    const getShape = (name) => CATALOGUE[names.indexOf(name)].shape;
    expect(answers.map(({ matches }) => getShape(matches[0].view.object))).toEqual(names.map(getShape));
  });

  it('compares by shape alone only the object whose view has no colour', async () => {
    const [cloud] = await gpu.run((scope) => convertToClouds(scope, [gallery[4].source]));
    const mixed = gallery.with(4, createTestView({ ...cloud, colors: null }, names[4]));
    const labelled = queries.map((frame, i) => createTestView(frame, names[i]));
    const [coloredRows, mixedRows] = await Array.fromAsync([gallery, mixed], async (views) => {
      const rows = [];
      await forEachPatchRow(gpu, views, labelled, { leaveOneOut: false, weights: WEIGHTS }, (_, row) =>
        rows.push([...row]),
      );
      return rows;
    });
    expect(mixedRows.map((row) => row.toSpliced(4, 1))).toEqual(coloredRows.map((row) => row.toSpliced(4, 1)));
    expect(mixedRows[4].indexOf(Math.min(...mixedRows[4]))).toBe(4);
  });

  it('excludes the query in leave-one-out evaluation, and plots the result', async () => {
    const views = [...gallery.slice(2, 5), createTestView(queries[2], names[2])];
    const evaluation = await evaluateMethods(gpu, views, [], {
      methods: ['patches'],
      settings: DEFAULT_SETTINGS,
      detailed: true,
    });
    expect(evaluation.rows[0].outcomes.map(({ nearest }) => nearest)).toEqual([3, 2, 1, 0]);
    const plots = createReportFiles(evaluation, [], parseHTML('<html></html>').document).filter(({ name }) =>
      name.startsWith('curves-'),
    );
    expect(plots.map(({ contents }) => contents().includes('>patches<'))).toEqual([true, true]);
  });
});

it('lists every object of a gallery that is longer than the shortlist', async () => {
  const gallery = range(40).map((i) => createTestView(createWavyCloud(i, 300), `hill ${i}`));
  const [{ matches }] = await recognize(gallery, [createWavyCloud(37, 300)]);
  const distances = matches.map(({ distance }) => distance);
  expect(matches[0].view.object).toBe('hill 37');
  expect(distances).toEqual(distances.toSorted((a, b) => a - b));
  expect(distances).toHaveLength(40);
});

it('keeps an object’s frames until its views change', async () => {
  const frames = await renderShots(...[10, 35, 60].map((turn) => createShot('polka dot mug', turn)));
  const views = frames.map((frame, i) => createTestView(frame, 'mug', `view ${i}`));
  const learned = {};
  const getPoseConfidence = async (gallery) => {
    const [{ matches }] = await new Recognizer(gpu, gallery, learned).recognize([createCapture(frames[0])], options);
    return matches[0].alignment.object.poseConfidence;
  };
  expect(await getPoseConfidence(views.slice(0, 2))).toBeGreaterThan(0.5);
  // A stored confidence that registration would not give shows whether it is used.
  Object.values(learned)[0][0] = 0.125;
  expect(await getPoseConfidence(views.slice(0, 2))).toBe(0.125);
  expect(await getPoseConfidence(views)).toBeGreaterThan(0.5);
  expect(Object.keys(learned)).toHaveLength(1);
});
