import { expect, it } from 'vitest';
import { applyPose, composePoses, createTranslation, invertPose } from '../src/data/pose';
import { measureSupport } from '../src/methods/patches/support';
import { ensureTemplates, getTemplates } from '../src/methods/patches/templates';
import { selectObject } from '../src/preprocessing/selection/select-object';
import { CATALOGUE } from '../src/simulation/catalogue';
import { computeCameraPose } from '../src/simulation/kinect';
import { getViewpoint, renderObjects, renderTable } from '../src/simulation/turntable';
import { createTestView } from './support/clouds';
import { gpu } from './support/gpu';

const model = CATALOGUE.find(({ object }) => object === 'tea box');
const shot = { model, turn: 20, elevation: 35 };
/** The table is y = 0 in the simulation's frame. */
const table = { centre: [0, 0, 0], normal: [0, 1, 0] };

async function createTemplate(frame) {
  const view = createTestView(frame, 'box');
  await gpu.run((scope) => ensureTemplates(scope, [view]));
  return getTemplates(view)[0];
}

const scene = await gpu.run((scope) => renderTable(scope, { ...shot, models: [{ model, x: 0, z: 0 }] }));
const template = await createTemplate(selectObject(scene, [scene.width / 2, scene.height / 2]));
const taughtPose = invertPose(composePoses(template.pose, computeCameraPose(getViewpoint(shot))));

it('finds the table under a masked object', () => {
  expect(template.support.height).toBeCloseTo(applyPose(taughtPose, [0, 0, 0])[1], 2.4);
  expect(template.support.normal).toEqual(taughtPose.slice(4, 7).map((value) => expect.closeTo(value, 1.5)));
});

it.each([
  ['moved along the table', createTranslation([0.3, 0, -0.2]), 1],
  ['turned on the table', [0, 0, 1, 0, 0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 0, 1], 1],
  ['raised by 2 cm', createTranslation([0, 0.02, 0]), Math.exp(-1)],
  ['raised by 6 cm', createTranslation([0, 0.06, 0]), 0],
  ['upside down', [-1, 0, 0, 0, 0, -1, 0, model.size[1], 0, 0, 1, 0, 0, 0, 0, 1], 0],
])('scores the support of a pose that is %s', (_, motion, expected) => {
  const wall = { centre: [0, 0, -1], normal: [0, 0, 1] };
  expect(measureSupport(template, composePoses(motion, taughtPose), [wall, table])).toBeCloseTo(expected, 1);
});

it('gives no score for a view that shows no table', async () => {
  const [frame] = await gpu.run((scope) => renderObjects(scope, [shot]));
  const cutOut = await createTemplate({ ...frame, depth: frame.depth.map((depth, i) => (frame.mask[i] ? depth : 0)) });
  expect(measureSupport(cutOut, taughtPose, [table])).toBeUndefined();
});
