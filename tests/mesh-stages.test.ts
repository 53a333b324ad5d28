import { afterAll, describe, expect, test } from 'vitest';
import { KEYPOINT_COUNT, Model, PAIR_VECTORS, SAMPLE_COUNT, VIEW_SIDE, View } from '#shaders/meshes/model.wgsl';
import { PEAK_COUNT } from '#shaders/meshes/search/vote.wgsl';
import { Hypothesis } from '#shaders/verification/hypothesis.wgsl';
import { computeSquaredDistance, dot, getVec3 } from '../src/data/framing';
import { range, sampleIndices, sum } from '../src/data/lists';
import {
  applyPose,
  composePoses,
  computeDisplacement,
  computeRotationAngle,
  createTranslation,
  IDENTITY,
} from '../src/data/pose';
import { getModelOrigin } from '../src/methods/patches/meshes/answer';
import { renderMeshImages } from '../src/methods/patches/meshes/hypotheses';
import { MeshIndex } from '../src/methods/patches/meshes/mesh-index';
import { uploadScans } from '../src/methods/patches/templates';
import { createBracket } from '../src/simulation/meshes/solids';
import { claimMeshPoints } from '../src/verification/meshes/claims';
import { selectDistinct } from '../src/verification/meshes/selection';
import { uploadTasks } from '../src/verification/meshes/tasks';
import { verifyPoses } from '../src/verification/meshes/verify';
import { votePoses } from '../src/verification/meshes/voting';
import * as reference from './reference/meshes';
import { gpu } from './support/gpu';
import { createPlainBox, createPose, renderFrame } from './support/mesh-frames';
import { createRandom } from './support/random';

const { subtract, unpackPoint } = reference;
const BOX_SIZE = [0.1, 0.07, 0.04];
const meshes = [createBracket(), createPlainBox(BOX_SIZE)];
const index = new MeshIndex(
  gpu,
  meshes.map((mesh) => ({ descriptions: {}, source: { mesh, kind: 'cloud', origin: mesh.origin } })),
);
afterAll(() => index.release());
const [[bracket, box]] = await gpu.run((scope) => index.getModels(scope));
const words = await gpu.run((scope) => scope.readWords(bracket.models, Model.words));
const readPoint = (start, i) => unpackPoint(words, start, i, bracket.radius);
const readPairs = (keypoint) =>
  Array.from(words.subarray(Model.offsets.pairs + 4 * PAIR_VECTORS * keypoint).subarray(0, 4 * PAIR_VECTORS));
const reach = Math.min(0.6 * bracket.diameter, 0.7 * Math.sqrt(bracket.area));
const computeShare = (items, predicate) => items.filter(predicate).length / items.length;

/** Draws `frame`, and calls `work` with its scope, its image and its scan. */
function withImage(frame, work) {
  return gpu.run((scope) => {
    const [scan] = uploadScans(scope, [frame]);
    return work(scope, renderMeshImages(scope, scan, 'scene')[0], scan);
  });
}

describe('a model', () => {
  const { positions, indices } = meshes[0];
  const triangles = range(indices.length / 3).map((t) =>
    range(3).map((k) => subtract(getVec3(positions, indices[3 * t + k]), bracket.centre)),
  );
  const isHit = (origin, direction) =>
    triangles.some((triangle) => reference.intersectTriangle(origin, direction, triangle) < Infinity);
  const move = (position, direction, distance) => position.map((value, axis) => value + distance * direction[axis]);

  test.each([3, 47, 90, 128, 195])('has the visible points, the rim and the area that rays find in view %i', (view) => {
    const direction = reference.getViewDirection(view, VIEW_SIDE);
    const start = Model.offsets.views + View.words * view;
    const points = range(words[start]).map((i) => readPoint(start + View.offsets.points, i));
    const rim = range(words[start + 1]).map((i) => readPoint(start + View.offsets.rim, i));
    expect(computeShare(points, ({ position }) => !isHit(move(position, direction, 0.003), direction))).toBeGreaterThan(
      0.95,
    );
    const isCovered = (position) => isHit(move(position, direction, -1), direction);
    expect(rim.length).toBeGreaterThan(60);
    expect(
      computeShare(
        rim,
        ({ position, outward }) =>
          !isCovered(move(position, outward, 0.003)) && isCovered(move(position, outward, -0.002)),
      ),
    ).toBeGreaterThan(0.95);
    const random = createRandom(view);
    const ball = range(8000).map(() => range(3).map(() => 0.12 * random() - 0.06));
    // Rays through a ball are denser near its centre, so each counts by the inverse length of its chord.
    const inside = ball.filter((point) => Math.hypot(...point) < 0.06);
    const computeChord = (point) => 2 * Math.sqrt(0.06 ** 2 - dot(point, point) + dot(point, direction) ** 2);
    const area = (sum(inside.filter(isCovered).map((point) => 1 / computeChord(point))) * 0.12 ** 3) / ball.length;
    expect(new Float32Array(words.buffer)[start + View.offsets.area] / area).toBeCloseTo(1.05, 0.6);
  });

  test('has keypoints near every sample', () => {
    const keypoints = range(KEYPOINT_COUNT).map((i) => readPoint(Model.offsets.keypoints, i).position);
    const gaps = range(300).map((i) => {
      const { position } = readPoint(Model.offsets.samples, i);
      return Math.min(...keypoints.map((keypoint) => computeSquaredDistance(keypoint, position)));
    });
    expect(Math.max(...gaps)).toBeLessThan((1.5 ** 2 * bracket.area) / KEYPOINT_COUNT);
  });

  test('has pairs that its samples form with its keypoints', () => {
    const samples = range(SAMPLE_COUNT).map((i) => readPoint(Model.offsets.samples, i));
    for (const k of [0, 100, 400]) {
      const keypoint = readPoint(Model.offsets.keypoints, k);
      const features = samples.map((sample) => reference.computePairFeature(keypoint, sample, reach));
      const possible = new Set(
        features.map((feature) => 32 * (reference.getFeatureIndex(feature) + 1) + (Math.round(feature.turn) % 32)),
      );
      expect(computeShare(readPairs(k), (pair) => possible.has(pair))).toBeGreaterThan(0.9);
    }
  });

  test('has the half turns of a box as symmetries, and none of a bracket', () => {
    expect(bracket.symmetries).toEqual([IDENTITY]);
    const halfTurns = range(3).map((axis) => createPose([0, 0, 0], IDENTITY.slice(4 * axis, 4 * axis + 3), Math.PI));
    expect(box.symmetries).toHaveLength(4);
    for (const turn of halfTurns)
      expect(Math.min(...box.symmetries.map((pose) => computeRotationAngle(pose, turn)))).toBeLessThan(0.5);
  });
});

test('each peak has the votes that a plain count gives, and no keypoint of its share has more', async () => {
  const pose = createPose([-0.03, -0.02, 0.5], [1, 2, 0.3], 0.9);
  const frame = await renderFrame([{ mesh: meshes[0], pose }]);
  frame.depth = frame.depth.map((value) => (value < 8000 ? value : 0));
  const [camera, rows, surfels] = await withImage(frame, (scope, image) => {
    const { peaks, groupSize } = votePoses(scope, image, [bracket], uploadTasks(scope, image, [bracket]), false);
    const { width, height } = image.camera;
    return Promise.all([
      image.camera,
      scope.readFloats(peaks, Hypothesis.words * PEAK_COUNT * groupSize),
      scope.readFloats(image.args.surfels, 4 * width * height),
    ]);
  });
  const readPixel = (pixel) => {
    const [x, y] = pixel.map(Math.round);
    const first = 4 * (y * camera.width + x);
    const depth = x >= 0 && x < camera.width ? (surfels[first] ?? 0) : 0;
    const position = [(x - camera.centre[0]) / camera.focal, (y - camera.centre[1]) / camera.focal, 1].map(
      (value) => value * depth,
    );
    return {
      x,
      y,
      position,
      normal: depth ? Array.from(new Int8Array(surfels.buffer, 4 * first + 4, 3), (value) => value / 127) : [],
    };
  };
  const project = ([x, y, z]) => [x, y].map((value, axis) => camera.centre[axis] + (camera.focal * value) / z);
  const peaks = range(rows.length / Hypothesis.words).map((i) =>
    Array.from(rows.subarray(Hypothesis.words * i, Hypothesis.words * (i + 1))),
  );
  for (const p of sampleIndices(peaks.length, 5)) {
    const keypoints = range(KEYPOINT_COUNT).filter((k) => k % PEAK_COUNT === p % PEAK_COUNT);
    // The peak's pose puts its keypoint exactly on the reference pixel.
    const placed = keypoints.map((k) => applyPose(peaks[p], readPoint(Model.offsets.keypoints, k).position));
    const errors = placed.map((position) => computeSquaredDistance(position, readPixel(project(position)).position));
    const winner = errors.indexOf(Math.min(...errors));
    const origin = readPixel(project(placed[winner]));
    const step = (reach * camera.focal) / (12 * origin.position[2]);
    const features = range(24 * 24)
      .map((i) => readPixel([origin.x + step * ((i % 24) - 11.5), origin.y + step * (Math.floor(i / 24) - 11.5)]))
      .filter(({ position }) => position[2] > 0)
      .map((other) => reference.computePairFeature(origin, other, reach));
    const counts = keypoints.map(reference.countVotes(features, readPairs));
    expect(Math.abs(peaks[p][Hypothesis.offsets.score] / 128 - counts[winner])).toBeLessThanOrEqual(1);
    expect(counts[winner]).toBeGreaterThanOrEqual(Math.max(...counts) - 1);
  }
  const truth = composePoses(pose, createTranslation(getModelOrigin(bracket)));
  expect(
    computeShare(peaks, (peak) => computeRotationAngle(peak, truth) < 20 && computeDisplacement(peak, truth) < 0.015),
  ).toBeGreaterThan(0.2);
});

test('selectDistinct keeps what a plain selection keeps', async () => {
  const random = createRandom(3);
  const diameters = [0.1, 0.3];
  const groups = diameters.map(() =>
    range(96).map(() => ({
      pose: createPose([0.1 * random(), 0.01 * random(), 0], [0, 0, 1], 0.6 * Math.floor(3 * random())),
      score: Math.fround(Math.max(0, random() - 0.1)),
    })),
  );
  const rows = await gpu.run((scope) => {
    const starts = scope.upload(
      Float32Array.from(groups.flat().flatMap(({ pose, score }) => [...pose, score, 0, 0, 0])),
    );
    return scope.readFloats(
      selectDistinct(scope, starts, { diameters, groupSize: 96, keptCount: 16, locationPenalty: 0.8 }),
      Hypothesis.words * 32,
    );
  });
  for (const [g, group] of groups.entries()) {
    const expected = reference.selectDistinct(group, diameters[g], 16, 0.8).map((i) => group[i].score);
    expect(
      range(16)
        .map((i) => rows[Hypothesis.words * (16 * g + i) + Hypothesis.offsets.score])
        .filter(Boolean),
    ).toEqual(expected);
  }
});

describe('a box of which a board hides a part', async () => {
  const pose = createPose([0, 0, 0.5], [1, 1, 0.2], 0.8);
  const board = { mesh: createPlainBox([0.05, 0.2, 0.002]), pose: createTranslation([0.038, 0, 0.4]) };
  const [alone, frame] = [
    await renderFrame([{ mesh: meshes[1], pose }]),
    await renderFrame([{ mesh: meshes[1], pose }, board]),
  ];
  const truth = composePoses(pose, createTranslation(box.centre));
  const start = composePoses(
    createPose([0.003, -0.003, 0.503], [1, 0, 1], 0.08),
    createTranslation([0, 0, -0.5]),
    truth,
  );
  const [found, owners] = await withImage(frame, async (scope, image, scan) => {
    const [found] = await verifyPoses(scope, image, [{ model: box, pose: start }]);
    return [found, await claimMeshPoints(scope, scan, [found])];
  });
  const covered = range(frame.depth.length).filter((pixel) => alone.depth[pixel] < 8000);
  const isVisible = (pixel) => frame.depth[pixel] === alone.depth[pixel];

  test('ICP finds its pose within about a pixel', () => {
    expect(computeDisplacement(found.pose, truth)).toBeLessThan(0.002);
    expect(computeRotationAngle(found.pose, truth)).toBeLessThan(1);
  });

  test('the comparison has the shares of its pixels', () => {
    const { confirmed, hidden, contradicted } = found.comparison;
    expect(computeShare(covered, isVisible)).toBeLessThan(0.8);
    expect(Math.abs(confirmed - computeShare(covered, isVisible))).toBeLessThan(0.07);
    expect(Math.abs(1 - hidden - computeShare(covered, isVisible))).toBeLessThan(0.05);
    expect(contradicted).toBeLessThan(0.05);
  });

  test('it claims its visible pixels, and no others', () => {
    expect(range(owners.length).filter((pixel) => owners[pixel] === 1)).toEqual(covered.filter(isVisible));
  });
});

test('the noise scale grows with the root of the noise', async () => {
  const scales = await Array.fromAsync([0.001, 0.004], async (amplitude) => {
    const random = createRandom(1);
    const frame = await renderFrame([], () => amplitude * (2 * random() - 1));
    return (await withImage(frame, (scope, image) => scope.readFloats(image.noiseScale, 1)))[0];
  });
  expect(scales[1] / scales[0]).toBeCloseTo(2, 0.5);
});
