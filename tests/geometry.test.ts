import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createCloud } from '../src/data/cloud';
import { findValidPixels } from '../src/data/frame';
import { range } from '../src/data/lists';
import { convertToClouds, loadBatch, readVectors } from '../src/geometry/batch';
import { buildGrid } from '../src/geometry/grid';
import { computeHarrisResponses, findCorners, refineCorners, sampleWhereEmpty } from '../src/geometry/keypoints';
import { estimateNormals, estimateSourceNormals } from '../src/geometry/normals';
import { findNearestSamples } from '../src/geometry/sampling';
import {
  computeNormals,
  computeResponses,
  cross,
  dot,
  findMaxima,
  norm,
  refineCorner,
  subtract,
} from './reference/geometry';
import { createRandom, createWavyCloud, splitTriples } from './support/clouds';
import { createTestFrame } from './support/frames';
import { gpu } from './support/gpu';

function analyseCloud(cloud, radius) {
  return gpu.run(async (scope) => {
    const batch = loadBatch(scope, [cloud]);
    const grid = await buildGrid(scope, batch, radius);
    const normals = estimateNormals(scope, grid);
    const responses = computeHarrisResponses(scope, grid, normals);
    const corners = await findCorners(scope, grid, responses, 1e-7);
    return {
      normals: splitTriples((await readVectors(scope, batch, normals))[0]).map((normal) =>
        norm(normal) > 0 ? normal : null,
      ),
      responses: [...(await scope.readFloats(responses, batch.counts[0]))],
      corners: corners[0],
      refined: (await refineCorners(scope, grid, normals, corners))[0],
      samples: (await sampleWhereEmpty(scope, batch, normals, corners))[0],
    };
  });
}

describe('normals and Harris3D', () => {
  it('agree with the plain reference, from a few points to sheets that wrap around the grid’s table', async () => {
    const sheets = fc.record({
      seed: fc.nat(),
      count: fc.integer({ min: 1, max: 700 }),
      radius: fc.constantFrom(0.006, 0.01, 0.02),
    });
    await fc.assert(
      fc.asyncProperty(sheets, async ({ seed, count, radius }) => {
        const cloud = createWavyCloud(seed, count, 0.002 * Math.sqrt(count));
        const points = splitTriples(cloud.positions);
        const actual = await analyseCloud(cloud, radius);

        for (const [i, normal] of computeNormals(points, cloud.viewpoint, radius).entries()) {
          if (normal) expect(norm(subtract(actual.normals[i], normal))).toBeLessThan(2e-3);
          else expect(actual.normals[i]).toBeNull();
        }
        for (const [i, response] of computeResponses(points, actual.normals, radius).entries()) {
          expect(Math.abs(actual.responses[i] - response)).toBeLessThan(1e-6);
        }
        expect(actual.corners).toEqual(findMaxima(points, actual.responses, radius, 1e-7));
        const expectedIndices = actual.corners.map((corner) => refineCorner(points, actual.normals, corner, radius));
        expect(actual.refined).toEqual([...new Set(expectedIndices)].sort((a, b) => a - b));
      }),
    );
  });

  it('of whole frames agree with the plain reference, alone or beside a cloud', async () => {
    const random = createRandom(3);
    const depthAt = (x, y) => (random() < 0.1 ? 0 : 60 + 12 * Math.sin(x / 5) + 2 * y + (x > 25 ? 300 : 0));
    const unmasked = createTestFrame(37, 29, () => 0, depthAt);
    const frames = [
      { ...unmasked, camera: { ...unmasked.camera, fx: 41.3, fy: 47.9, cx: -3.2 } },
      { ...unmasked, depth: unmasked.depth.map((depth) => depth / 12) },
    ];
    const radius = 0.01017;
    const readNormals = (sources) =>
      gpu.run(async (scope) => {
        const batch = loadBatch(scope, sources);
        const getGrid = () => buildGrid(scope, batch, radius);
        return readVectors(scope, batch, await estimateSourceNormals(scope, batch, radius, getGrid));
      });
    const alone = await readNormals(frames);
    expect((await readNormals([createWavyCloud(1, 100, 0.02), ...frames])).slice(1)).toEqual(alone);
    for (const [f, { positions }] of (await gpu.run((scope) => convertToClouds(scope, frames))).entries()) {
      const actual = splitTriples(alone[f]);
      for (const [i, normal] of computeNormals(splitTriples(positions), [0, 0, 0], radius).entries()) {
        // Three pixels of a row lie nearly on a line, in a plane through the camera: their normal is ill-conditioned, and may flip.
        if (normal) expect(Math.abs(dot(actual[i], normal))).toBeGreaterThan(0.999);
        else expect(norm(actual[i])).toBe(0);
      }
    }
  });

  it('give no normal to copies of one point', async () => {
    const { normals, samples } = await analyseCloud(createCloud(new Float32Array(300)), 0.01);
    expect(normals).toEqual(Array(100).fill(null));
    expect(samples).toEqual([]);
  });

  it('spread eight samples over a plane, from its middle and skipping an outlier', async () => {
    const sheet = range(21 * 21).map((i) => [0.003 * (i % 21), 0.003 * Math.floor(i / 21), 0.5]);
    const { corners, samples, normals } = await analyseCloud(createCloud([...sheet.flat(), 5, 5, 5]), 0.01);
    expect(corners).toEqual([]);
    expect(normals[0][2]).toBeCloseTo(-1, 5);
    expect(samples).toHaveLength(8);
    expect(samples).toEqual(expect.arrayContaining([0, 20, 220, 420, 440]));
    expect(samples).not.toContain(441);
  });

  it('find the corner of a box, in a cloud large enough to have its density measured', async () => {
    const faces = [
      [
        [1, 0, 1],
        [-0.5, 0.87, 1],
      ],
      [
        [-0.5, 0.87, 1],
        [-0.5, -0.87, 1],
      ],
      [
        [-0.5, -0.87, 1],
        [1, 0, 1],
      ],
    ];
    const points = faces.flatMap(([u, v]) =>
      range(110 * 110).map((i) =>
        u.map(
          (_, axis) => 0.002 * (u[axis] * (i % 110) + v[axis] * (1 + Math.floor(i / 110))) + (axis === 2 ? 0.5 : 0),
        ),
      ),
    );
    const actual = await analyseCloud(createCloud(points.flat()), 0.01);
    expect(Math.min(...actual.refined.map((i) => norm(subtract(points[i], [0, 0, 0.5]))))).toBeLessThan(0.005);
    const across = cross(...faces[0]);
    expect(Math.abs(dot(actual.normals[55 * 111], across)) / norm(across)).toBeCloseTo(1, 5);
  });
});

it('unprojects the masked readings of frames, among clouds', async () => {
  const frame = {
    kind: 'frame',
    width: 3,
    height: 2,
    colors: Uint8Array.from(range(18)),
    depth: Uint16Array.of(5000, 0, 10_000, 2500, 5000, 5000),
    mask: Uint8Array.of(1, 1, 1, 1, 0, 0),
    camera: { fx: 2, fy: 4, cx: 1, cy: 0.5, depthScale: 5000 },
  };
  const cloud = createWavyCloud(1, 40);
  const [first, same, last] = await gpu.run((scope) =>
    convertToClouds(scope, [frame, cloud, { ...frame, mask: null }]),
  );
  expect([...first.positions]).toEqual(
    [-0.5, -0.125, 1, 1, -0.25, 2, -0.25, 0.0625, 0.5].map((value) => expect.closeTo(value, 6)),
  );
  expect([...first.colors]).toEqual([0, 1, 2, 6, 7, 8, 9, 10, 11]);
  expect(same).toBe(cloud);
  const words = await gpu.run((scope) =>
    scope.readWords(loadBatch(scope, [{ ...frame, mask: null }]).buffers.points, 20),
  );
  expect([...words.filter((_, i) => i % 4 === 3)]).toEqual([0, 2, 3, 4, 5].map((pixel) => 0x020100 + 0x030303 * pixel));
  expect(last.positions).toHaveLength(15);
});

it('unprojects the valid pixels of a frame of any width into points, in row order', () =>
  fc.assert(
    fc.asyncProperty(fc.nat(), fc.integer({ min: 1, max: 200 }), fc.boolean(), async (seed, width, masked) => {
      const random = createRandom(seed);
      const unmasked = createTestFrame(
        width,
        5,
        () => 0,
        (_, y) => (y === 2 || random() < 0.3 ? 0 : 65_535 * random()),
      );
      const frame = { ...unmasked, mask: masked ? new Uint8Array(5 * width).map(() => random() < 0.6) : null };
      const [{ positions }] = await gpu.run((scope) => convertToClouds(scope, [frame]));
      const { fx, fy, cx, cy } = frame.camera;
      const expected = [...findValidPixels(frame)].flatMap((pixel) =>
        [((pixel % width) - cx) / fx, (Math.floor(pixel / width) - cy) / fy, 1].map(
          (slope) => (slope * frame.depth[pixel]) / 1000,
        ),
      );
      expect([...positions]).toEqual(expected.map((value) => expect.closeTo(value, 4)));
    }),
  ));

it('finds the nearest point within a radius, with ties going to the lower index', () =>
  fc.assert(
    fc.asyncProperty(fc.nat(), fc.integer({ min: 1, max: 900 }), async (seed, count) => {
      const random = createRandom(seed);
      // On a lattice, distances are exact and ties are common.
      const samplePoints = (length) =>
        range(length).map(() => range(3).map((axis) => Math.floor(40 * random()) / 64 + (axis === 2 ? 0.125 : -0.25)));
      const [points, queries] = [samplePoints(count), samplePoints(200)];
      const found = await gpu.run(async (scope) => {
        const grid = await buildGrid(
          scope,
          loadBatch(scope, [createWavyCloud(1, 20), createCloud(points.flat())]),
          0.07,
        );
        const pixelPoints = scope.upload(Float32Array.from(queries.flatMap((query) => [...query, 0])));
        return (await findNearestSamples(scope, grid, { area: 0 }, pixelPoints, [[], range(200)]))[1];
      });
      const expected = queries.map((query) => {
        const squares = points.map((point) => dot(subtract(point, query), subtract(point, query)));
        return Math.min(...squares) < 0.07 ** 2 ? 32 + squares.indexOf(Math.min(...squares)) : null;
      });
      expect(found).toEqual(expected);
    }),
  ));
