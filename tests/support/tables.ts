import { findValidPixels, unprojectPixels } from '../../src/data/frame';
import { applyPose, invertPose } from '../../src/data/pose';
import { CATALOGUE } from '../../src/simulation/catalogue';
import { computeCameraPose } from '../../src/simulation/kinect';
import { getViewpoint, renderTable } from '../../src/simulation/turntable';
import { gpu } from './gpu';

/** Renders `[name or model, x, z, y]` placements on a table. `worldPoints` has each pixel's point, with y up. */
export async function renderPlacements(placements, { turn = 20, elevation = 40, format = undefined } = {}) {
  const models = placements.map(([model, x, z, y]) => {
    return { model: CATALOGUE.find(({ object }) => object === model) ?? model, x, y, z };
  });
  const frame = await gpu.run((scope) => renderTable(scope, { turn, elevation, models }, format));
  const cameraPose = computeCameraPose(getViewpoint({ turn, elevation, ...models[0] }));
  const [pixels, toWorld] = [findValidPixels(frame), invertPose(cameraPose)];
  const positions = unprojectPixels(frame, pixels);
  const worldPoints = new Map(
    Array.from(pixels, (pixel, i) => [pixel, applyPose(toWorld, positions.subarray(3 * i, 3 * i + 3))]),
  );
  return { frame, cameraPose, worldPoints };
}
