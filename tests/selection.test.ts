import { join } from 'node:path';
import Papa from 'papaparse';
import { describe, expect, it } from 'vitest';
import { findValidPixels, projectRay, unprojectPixels } from '../src/data/frame';
import { sum } from '../src/data/lists';
import { applyPose } from '../src/data/pose';
import { convertToClouds } from '../src/geometry/batch';
import { readFrame } from '../src/node/index';
import { selectObject } from '../src/preprocessing/selection/select-object';
import { gpu } from './support/gpu';
import { DATA, hasData, readData } from './support/shared';
import { renderPlacements } from './support/tables';

/** The intersection over union with the expected pixels, among those with depth. */
function computeIou({ mask, depth }, isExpected) {
  const pixels = [...depth.keys()].filter((pixel) => depth[pixel] > 0 && (mask[pixel] || isExpected(pixel)));
  return pixels.filter((pixel) => mask[pixel] && isExpected(pixel)).length / pixels.length;
}

// The apple lies on the box, and the can touches it.
const { frame, cameraPose, worldPoints } = await renderPlacements([
  ['tea box', 0, 0],
  ['red apple', 0, 0, 0.07],
  ['lime soda can', 0.084, 0],
  ['polka dot mug', -0.2, 0],
]);

function getPixel(worldPoint) {
  const [x, y, z] = applyPose(cameraPose, worldPoint);
  return projectRay(frame.camera, x / z, y / z).map(Math.round);
}

const inRegion = (isInside) => (pixel) => worldPoints.has(pixel) && isInside(...worldPoints.get(pixel));
const isMug = inRegion((x, y) => x < -0.1 && y > 0.005);
const isBox = inRegion((x, y) => Math.abs(x) < 0.052 && y > 0.005 && y < 0.074);
const isSheet = inRegion((x, y, z) => x > -0.1 && x < 0.05 && z > 0.08 && z < 0.17 && y < 0.005);

describe('selecting the thing at a pixel', () => {
  it.each([
    ['the outside of a mug', [-0.19, 0.04, 0.04], isMug],
    ['the inside of a mug', [-0.21, 0.075, -0.035], isMug],
    ['the front of a box that touches others', [0, 0.03, 0.0275], isBox],
    ['a can beside a box', [0.095, 0.06, 0.03], inRegion((x, y) => x > 0.052 && y > 0.005)],
    ['an apple on a box', [0.01, 0.125, 0.03], inRegion((x, y) => Math.abs(x) < 0.046 && y > 0.074)],
  ])('takes the whole thing from %s', (_, worldPoint, isExpected) => {
    const selected = selectObject(frame, getPixel(worldPoint));
    expect(computeIou(selected, isExpected)).toBeGreaterThan(0.85);
    expect(selected.depth).toBe(frame.depth);
  });

  it('takes a pixel without depth, and a frame with sparse depth', () => {
    const [x, y] = getPixel([0, 0.03, 0.0275]);
    const depth = frame.depth.map((reading, pixel) => {
      const [column, row] = [pixel % frame.width, Math.floor(pixel / frame.width)];
      return Math.hypot(column - x, row - y) < 8 || column % 4 === 0 || row % 4 === 0 ? 0 : reading;
    });
    expect(computeIou(selectObject({ ...frame, depth }, [x, y]), isBox)).toBeGreaterThan(0.85);
  });

  it('takes a sheet without thickness by its colour', () => {
    const colors = frame.colors.map((value, i) => (isSheet(Math.floor(i / 3)) ? [40, 60, 160][i % 3] : value));
    expect(computeIou(selectObject({ ...frame, colors }, getPixel([0, 0, 0.12])), isSheet)).toBeGreaterThan(0.85);
  });

  it('leaves out a dimmer mirror image below a thing, but not a part of another hue', () => {
    // A board in rows 60 to 139 continues down to row 199, with no other depth in the frame.
    const getRow = (pixel) => Math.floor(pixel / frame.width);
    const depth = frame.depth.map(
      (_, i) => (Math.abs((i % frame.width) - 200) < 40 && Math.abs(getRow(i) - 129.5) < 70) * 800,
    );
    const selectBoard = (lowerColor) => {
      const colors = frame.colors.map((_, i) => (getRow(i / 3) < 140 ? [60, 150, 190] : lowerColor)[i % 3]);
      return selectObject({ ...frame, depth, colors }, [200, 100]);
    };
    expect(computeIou(selectBoard([35, 75, 95]), (pixel) => getRow(pixel) < 140)).toBeGreaterThan(0.9);
    expect(computeIou(selectBoard([150, 30, 30]), () => true)).toBeGreaterThan(0.95);
  });

  it('rejects the bare table, a pixel far from any depth, and one outside the frame', () => {
    expect(() => selectObject(frame, getPixel([0, 0, 0.14]))).toThrow('nothing there stands out');
    const depth = frame.depth.map((reading, pixel) => (pixel % frame.width < 120 ? 0 : reading));
    expect(() => selectObject({ ...frame, depth }, [10, 100])).toThrow('it has no depth');
    expect(() => selectObject(frame, [frame.width, 0])).toThrow('has no pixel 400,0');
  });

  it.skipIf(!hasData).each([
    ['washington', ['bowl_pale', 'mug_red', 'box_bran', 'cap_black'], 0.9],
    ['household', ['keyboard', 'book_blue', 'cup_black'], 0.8],
    ['shelf', ['joke_book', 'chenille_stems', 'tissue_box'], 0.65],
  ])('agrees with the masks of teach/%s', async (set, objects, minIou) => {
    const rows = Papa.parse(readData(`teach/${set}/teach.csv`).toString(), { header: true }).data;
    for (const name of objects) {
      const row = rows.find(({ object }) => object === name);
      const [color, depth, mask] = [row.color, row.depth, row.mask].map((path) => join(DATA, 'teach', set, path));
      const expected = await readFrame({ color, depth, mask });
      const pixels = [...findValidPixels(expected)];
      const at = [pixels.map((pixel) => pixel % expected.width), pixels.map((pixel) => pixel / expected.width)].map(
        (values) => Math.round(sum(values) / values.length),
      );
      const selected = selectObject({ ...expected, mask: null }, at);
      expect(
        computeIou(selected, (pixel) => expected.mask[pixel]),
        name,
      ).toBeGreaterThan(minIou);
    }
  });
});

it('unprojects distorted pixels on the host as on the GPU', async () => {
  const distorted = { ...frame, camera: { ...frame.camera, distortion: [-0.3, 0.1, 0.002, -0.003] } };
  const [{ positions }] = await gpu.run((scope) => convertToClouds(scope, [distorted]));
  const errors = unprojectPixels(distorted, findValidPixels(distorted)).map((value, i) =>
    Math.abs(value - positions[i]),
  );
  expect(errors.reduce((a, b) => Math.max(a, b))).toBeLessThan(1e-4);
});
