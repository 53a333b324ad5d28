import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { computeOffsets, range, sum } from '../src/data/lists';
import { applyPose, composePoses, computeDisplacement, computeRotationAngle, invertPose } from '../src/data/pose';
import { validateViews } from '../src/engine/enrolment';
import { evaluateMethods } from '../src/engine/evaluation/evaluation';
import { Recognizer } from '../src/engine/recognizer';
import { uploadColorHistograms } from '../src/features/landmarks/color-histogram';
import { downsampleFrames } from '../src/features/landmarks/downsample';
import { allocateLandmarkSlots, writeLandmarks } from '../src/features/landmarks/landmarks';
import { uploadRowSets } from '../src/features/landmarks/row-sets';
import { loadImages } from '../src/geometry/images';
import { findCorrespondences } from '../src/matching/correspondences';
import { compareGlobalDescriptors, uploadGlobalDescriptors } from '../src/matching/global-descriptors';
import { findNearestRows } from '../src/matching/nearest-rows';
import { computeSignatures, readSignatures, uploadSignatures } from '../src/matching/signatures';
import { DEFAULT_SETTINGS as settings } from '../src/methods/settings';
import { parseMethods } from '../src/methods/table';
import { listRoomShots } from '../src/simulation/demo';
import { computeCameraPose } from '../src/simulation/kinect';
import { getRoomViewpoint, renderRooms } from '../src/simulation/room';
import { computeEuclidean } from './reference/places';
import { createCapture, createRandom, createTestView, splitRows } from './support/clouds';
import { createTestFrame } from './support/frames';
import { ADAPTERS, gpu, mockAdapterInfo } from './support/gpu';

describe('the matching of landmarks', () => {
  const createRows = (random, count, length) => Float32Array.from(range(count * length), () => random() / 4);
  const findNearest = (rows, row) => {
    const distances = rows.map((other) => computeEuclidean(row, other));
    return distances.indexOf(Math.min(...distances));
  };

  it.each(Object.keys(ADAPTERS))('finds the nearest row of a set of any size, as on %s', (adapter) => {
    mockAdapterInfo(adapter);
    return fc.assert(
      fc.asyncProperty(fc.nat(), fc.nat(140), fc.constantFrom(1, 40, 600), async (seed, queryCount, searchedCount) => {
        const random = createRandom(seed);
        const sets = [searchedCount, queryCount, 0].map((count) => createRows(random, count, 72));
        const keys = await gpu.run((scope) => {
          const uploaded = uploadRowSets(scope, sets, 72);
          const { nearest, keyCount } = findNearestRows(scope, uploaded, uploaded, [
            [1, 0],
            [1, 2],
          ]);
          return scope.readWords(nearest, keyCount);
        });
        const [searched, queries] = sets.map((rows) => splitRows(rows, 72));
        expect(queries.map((row, i) => computeEuclidean(row, searched[~keys[i] & 4095]))).toEqual(
          queries.map((row) => expect.closeTo(computeEuclidean(row, searched[findNearest(searched, row)]), 4)),
        );
        expect(keys.subarray(queryCount).some(Boolean)).toBe(false);
      }),
      { numRuns: 21, examples: [[1, 140, 600]] },
    );
  });

  it('keeps the most similar one-to-one correspondences that have depth', async () => {
    const random = createRandom(2);
    const frames = [90, 60, 0].map((count) => ({
      rows: createRows(random, count, 72),
      positions: Float32Array.from(range(count).flatMap((i) => [random(), random(), i % 7 === 0 ? 0 : 2])),
    }));
    const pairs = [
      [0, 1],
      [0, 2],
      [1, 0],
    ];
    const options = { maxCount: 22, baseTolerance: 0.01, toleranceSlope: 0.02 };
    const [starts, indices, values] = await gpu.run((scope) => {
      const slots = allocateLandmarkSlots(scope, frames.length);
      for (const [slot, landmarks] of frames.entries()) writeLandmarks(scope, slots, slot, landmarks);
      const found = findCorrespondences(scope, slots, pairs, options);
      return Promise.all([
        scope.readWords(found.pairStarts, 4),
        scope.readWords(found.landmarkIndices, 2 * found.capacity),
        scope.readFloats(found.correspondences, 7),
      ]);
    });

    const expected = pairs.map((pair) => {
      const [queries, views] = pair.map((f) => splitRows(frames[f].rows, 72));
      const sorted = range(views.length && queries.length)
        .map((q) => [q, findNearest(views, queries[q])])
        .sort(([q, v], [r, w]) => computeEuclidean(queries[q], views[v]) - computeEuclidean(queries[r], views[w]));
      const unique = [...Map.groupBy(sorted, ([, v]) => v).values()].map(([best]) => best);
      return unique.filter((ends) => ends.every((i) => i % 7 > 0)).slice(0, options.maxCount);
    });
    expect(expected[0]).toHaveLength(options.maxCount);
    expect(starts).toEqual(computeOffsets(expected.map(({ length }) => length)));
    expect([...indices.subarray(0, 2 * starts[3])]).toEqual(expected.flat(2));
    const [query, view] = expected[0][0].map((i, f) => splitRows(frames[f].positions, 3)[i]);
    expect([...values]).toEqual([...view, expect.closeTo(0.05, 6), ...query]);
  });

  it('compares frames by the selective match kernel, and by their colour histograms', async () => {
    const random = createRandom(3);
    const lengths = [72, 20];
    const vocabularies = [createRows(random, 30, 72), createRows(random, 9, 20)];
    const frames = [50, 80, 0, 20].map((count) => lengths.map((length) => createRows(random, count, length)));
    const histograms = frames.map((_, f) => ({ bins: Uint32Array.of(f, 9), values: Float32Array.of(0.6, 0.8) }));
    const [computed, uploaded] = await gpu.run(async (scope) => {
      const dense = computeSignatures(
        scope,
        lengths.map((length, k) => uploadRowSets(scope, [vocabularies[k]], length)),
        lengths.map((length, k) => ({
          sets: uploadRowSets(scope, frames.map((sets) => sets[k]).toReversed(), length),
          indices: [3, 2, 1, 0],
        })),
      );
      const sparse = await readSignatures(scope, dense);
      const index = uploadGlobalDescriptors(
        scope,
        sparse.map((signatures, f) => ({ signatures, histogram: histograms[f] })),
      );
      return Promise.all(
        [dense, uploadSignatures(scope, sparse, dense.wordCount)].map((signatures) =>
          compareGlobalDescriptors(scope, signatures, uploadColorHistograms(scope, histograms), [index]),
        ),
      );
    });
    expect(uploaded).toEqual(computed);

    for (const [k, part] of ['landmarks', 'denseColors'].entries()) {
      const words = splitRows(vocabularies[k], lengths[k]);
      const directions = frames.map((sets) => {
        const totals = new Map();
        for (const row of splitRows(sets[k], lengths[k])) {
          const word = findNearest(words, row);
          totals.set(
            word,
            row.map((value, i) => value - words[word][i] + (totals.get(word)?.[i] ?? 0)),
          );
        }
        return new Map([...totals].map(([word, total]) => [word, total.map((value) => value / Math.hypot(...total))]));
      });
      const computeKernel = (a, b) =>
        sum([...a].map(([word, row]) => Math.max(0, sum(row.map((x, i) => x * (b.get(word)?.[i] ?? 0)))) ** 3)) /
        Math.sqrt(a.size * b.size || 1);
      expect([...computed[1][part]]).toEqual(
        directions.map((other) => expect.closeTo(computeKernel(directions[1], other), 1.7)),
      );
    }
    expect([...computed[1].histograms]).toEqual([0.64, 1, 0.64, 0.64].map((value) => expect.closeTo(value, 5)));
  });
});

describe('landmarks', async () => {
  const shots = listRoomShots([8, -6]);
  const frames = await gpu.run((scope) => renderRooms(scope, shots));
  const views = frames.map((frame, i) => ({ ...createTestView(frame, shots[i].room.name), domain: 'places' }));
  const [first, second] = shots.map((shot) => computeCameraPose(getRoomViewpoint(shot)));
  const expectedPose = composePoses(second, invertPose(first));
  const expectPose = (pose, expected) => {
    expect(computeRotationAngle(pose, expected)).toBeLessThan(1);
    expect(computeDisplacement(pose, expected)).toBeLessThan(0.04);
  };
  const singleView = new Recognizer(gpu, [views[0]]);
  const options = { method: 'landmarks', settings, limit: 10 };
  const locate = async (recognizer, query) => (await recognizer.recognize([query], options))[0];
  const alterFrame = (changes) => createCapture({ ...frames[1], ...changes });

  it('are the default, and not one of the paper’s methods', () => {
    expect(parseMethods([], 'places')).toEqual(['landmarks']);
    expect(parseMethods(['paper'], 'places')).not.toContain('landmarks');
  });

  it('estimate the up direction', async () => {
    const up = await gpu.run((scope) =>
      scope.readFloats(downsampleFrames(scope, loadImages(scope, [frames[0]])).args.upDirections, 3),
    );
    expect(computeEuclidean([...up], invertPose(first).slice(4, 7))).toBeLessThan(0.03);
  });

  it('find a nearby view in a gallery of one frame, with its pose, and call other rooms unknown', async () => {
    const { matches, verdict } = await locate(singleView, views[1]);
    expect(verdict).toMatchObject({ known: true, reasons: [] });
    expectPose(matches[0].alignment.pose, expectedPose);
    for (const otherRoom of [views[2], views[4], views[6]]) {
      const other = await locate(singleView, otherRoom);
      expect(other.verdict.known).toBe(false);
      expect(other.verdict.reasons).toContain('No enrolled frame looks much like it');
      expect(other.matches).toMatchObject([{ view: { object: views[0].object }, alignment: undefined }]);
    }
  });

  it('tolerate dim, coloured light', async () => {
    const { matches, verdict } = await locate(
      singleView,
      alterFrame({ colors: frames[1].colors.map((value, i) => value * [0.2, 0.3, 0.5][i % 3]) }),
    );
    expect(verdict.known).toBe(true);
    expectPose(matches[0].alignment.pose, expectedPose);
  });

  it('find a frame that was shot upside down', async () => {
    const { width, height, colors, depth, camera } = frames[1];
    const turned = alterFrame({
      colors: colors.map((_, i) => colors[colors.length - 3 - i + 2 * (i % 3)]),
      depth: depth.toReversed(),
      camera: { ...camera, cx: width - 1 - camera.cx, cy: height - 1 - camera.cy },
    });
    const { matches, verdict } = await locate(singleView, turned);
    expect(verdict.known).toBe(true);
    expectPose(
      matches[0].alignment.pose,
      composePoses([-1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1], expectedPose),
    );
  });

  it('do not take one bare wall for another', async () => {
    const createWall = (grey, x) =>
      createTestFrame(200, 150, (column, row) => (Math.hypot(column - x, row - 70) < 8 ? 20 : grey));
    const recognizer = new Recognizer(gpu, [createTestView(createWall(200, 50), 'wall'), views[0], views[2]]);
    const { matches, verdict } = await locate(recognizer, createCapture(createWall(120, 130)));
    expect(matches[0].view.object).toBe('wall');
    expect(verdict.known).toBe(false);
    expect(verdict.reasons).toContain('The image is too dark or plain to give many landmarks');
  });

  it('explain a match as they found it', async () => {
    const { matches } = await locate(singleView, views[1]);
    const [{ query, view, correspondences, fit }] = (await singleView.explain(views[1], matches, options)).pairs;
    expect(fit).toMatchObject(matches[0].alignment);
    expect(fit.errors.filter(Number.isFinite).length / (query.cloud.positions.length / 3)).toBeGreaterThan(
      0.8 * fit.overlap,
    );
    const inliers = correspondences.filter(({ inlier }) => inlier);
    expect(inliers.length).toBeGreaterThan(30);
    for (const correspondence of inliers) {
      const moved = applyPose(expectedPose, [
        ...view.positions.subarray(3 * correspondence.view, 3 * correspondence.view + 3),
      ]);
      expect(
        computeEuclidean(moved, [...query.positions.subarray(3 * correspondence.query, 3 * correspondence.query + 3)]),
      ).toBeLessThan(0.25);
    }
  });

  it('never compare a frame with itself in an evaluation', async () => {
    const { rows } = await evaluateMethods(gpu, views.slice(0, 5), [], { methods: ['landmarks'], settings });
    expect(rows[0].outcomes.slice(0, 4).map(({ nearest }) => nearest)).toEqual([1, 0, 3, 2]);
    // The fifth is the only view of its place, so Unknown is its right answer.
    expect(rows[0].outcomes[4].isRefused).toBe(true);
    expect(rows[0].object.percent).toBe(100);
  });

  it('are stored under the keys of release 0.2.0, so that its caches stay valid', async () => {
    const [learned, enrolled] = [{}, { ...views[0], descriptions: {} }];
    await locate(new Recognizer(gpu, [enrolled], learned), views[2]);
    const listKeys = (record) =>
      Object.keys(record)
        .map((key) => key.replace(/^landmarks 2 | \d+$/g, ''))
        .sort();
    expect(listKeys(enrolled.descriptions)).toEqual([
      'palette',
      'surface',
      'swatch words',
      'swatches',
      'turned',
      'turned positions',
      'upright',
      'upright positions',
      'words',
    ]);
    expect(listKeys(learned)).toEqual(['frames behind the words', 'swatch words', 'words']);
  });

  it('keep their words until the gallery has doubled', async () => {
    const learned = {};
    const learnWords = async (count) => {
      const gallery = [views[0], views[2], views[4], views[6]].slice(0, count);
      const { matches } = await locate(new Recognizer(gpu, gallery, learned), views[2 * count - 1]);
      expect(matches[0].view).toBe(gallery[count - 1]);
      return Object.values(learned).at(-1);
    };
    const early = await learnWords(2);
    expect(await learnWords(3)).toBe(early);
    expect(await learnWords(4)).not.toBe(early);
  });

  it('handle black, tiny and depthless frames', async () => {
    const black = { ...views[1], ...alterFrame({ colors: new Uint8Array(frames[1].colors.length) }) };
    const tiny = {
      ...createTestView(
        createTestFrame(5, 2, () => 9),
        'tiny',
      ),
      domain: 'places',
    };
    const refusals = await validateViews(gpu, [black, tiny, views[1]], {
      methods: ['landmarks'],
      settings,
    });
    expect(refusals.map(Boolean)).toEqual([true, true, false]);
    expect(await locate(singleView, black)).toEqual({ matches: [], verdict: null, usedColor: true });
    expect((await locate(new Recognizer(gpu, [black, tiny]), views[1])).verdict.known).toBe(false);
    const { matches, verdict } = await locate(
      singleView,
      alterFrame({ depth: new Uint16Array(frames[1].depth.length) }),
    );
    expect(matches).toMatchObject([{ alignment: undefined }]);
    expect(verdict.reasons).toContain('Most of its landmarks have no depth');
  });
});
