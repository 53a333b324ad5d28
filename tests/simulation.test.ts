import { describe, expect, it } from 'vitest';
import { findValidPixels } from '../src/data/frame';
import { sum } from '../src/data/lists';
import { convertToClouds } from '../src/geometry/batch';
import { CATALOGUE } from '../src/simulation/catalogue';
import { listQueryShots, listRoomShots } from '../src/simulation/demo';
import { computeCameraPose } from '../src/simulation/kinect';
import { getRoomViewpoint, renderRooms } from '../src/simulation/room';
import { getViewpoint, renderObjects } from '../src/simulation/turntable';
import { computeMedian, splitTriples } from './support/clouds';
import { gpu } from './support/gpu';

const convertToWorld = (point, pose) =>
  [0, 1, 2].map((axis) => sum(point.map((value, row) => pose[4 * row + axis] * (value - pose[4 * row + 3]))));

describe('the simulated Kinect', () => {
  it('shows at least 12 objects in 5 categories, each whole and with dropouts', async () => {
    expect(CATALOGUE.length).toBeGreaterThanOrEqual(12);
    expect(Map.groupBy(CATALOGUE, (model) => model.category).size).toBe(5);
    for (const frame of await gpu.run((scope) => renderObjects(scope, listQueryShots()))) {
      const pixels = findValidPixels(frame);
      expect(pixels.length).toBeGreaterThan(1500);
      expect(pixels.length).toBeLessThan(sum(frame.mask));
      expect([pixels[0] >= frame.width, pixels.at(-1) < frame.depth.length - frame.width]).toEqual([true, true]);
    }
  });

  it('renders a box at its true pose, in the sensor’s disparity steps', async () => {
    const shot = { model: CATALOGUE.find((model) => model.shape === 'box'), turn: 130, elevation: 40 };
    const [frame, again] = await gpu.run((scope) => renderObjects(scope, [shot, shot]));
    expect(again).toEqual(frame);

    const [cloud] = await gpu.run((scope) => convertToClouds(scope, [frame]));
    const pose = computeCameraPose(getViewpoint(shot));
    const { size } = shot.model;
    const surfaceDistances = splitTriples(cloud.positions).map((point) => {
      const [x, y, z] = convertToWorld(point, pose);
      return Math.abs(Math.max(...[x, y - size[1] / 2, z].map((value, axis) => Math.abs(value) - size[axis] / 2)));
    });
    expect(Math.max(...surfaceDistances)).toBeLessThan(0.003);
    expect(computeMedian(surfaceDistances)).toBeGreaterThan(0.0001);

    const disparities = [...findValidPixels(frame)].map((pixel) => 1092.5 - 351_300 / frame.depth[pixel]);
    expect(Math.max(...disparities.map((value) => Math.abs(value - Math.round(value))))).toBeLessThan(0.35);
  });

  it('renders a room’s far wall at its true pose, and dims only its colours', async () => {
    const [shot] = listRoomShots([10]);
    const [bright, dim] = await gpu.run((scope) => renderRooms(scope, [shot, { ...shot, light: 0.1 }]));
    expect(dim.depth).toEqual(bright.depth);
    expect(sum(dim.colors) / sum(bright.colors)).toBeCloseTo(0.1 ** (1 / 2.2), 1);
    const [cloud] = await gpu.run((scope) => convertToClouds(scope, [bright]));
    const pose = computeCameraPose(getRoomViewpoint(shot));
    const above = splitTriples(cloud.positions)
      .map((point) => convertToWorld(point, pose))
      .filter(([x, y]) => Math.abs(x) < 1 && y > 2);
    expect(computeMedian(above.map(([, , z]) => z))).toBeCloseTo(-2.5, 1);
  });
});
