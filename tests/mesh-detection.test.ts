import { afterAll, describe, expect, test } from 'vitest';
import { findValidPixels, unprojectPixels } from '../src/data/frame';
import { range } from '../src/data/lists';
import { composePoses, computeDisplacement, computeRotationAngle, createTranslation } from '../src/data/pose';
import { createCloud, createMesh, openEngine } from '../src/node/index';
import { createBox, createBracket, createPrism } from '../src/simulation/meshes/solids';
import { device } from './support/gpu';
import { createPlainBox, createPose, renderFrame } from './support/mesh-frames';
import { createRandom } from './support/random';
import { measureTransfers } from './support/waits';

const engine = await openEngine({ device });
afterAll(() => engine.close());

const CENTRE = createBracket().origin;
const isSamePose = (a, b, centre = CENTRE) =>
  computeDisplacement(a, b, centre) < 0.003 && computeRotationAngle(a, b) < 5;

/** A mesh as a user gives it, with each coordinate passed through `convert`. */
function toInput({ positions, origin, indices, colors }, units = 'm', convert = (value) => value) {
  const coordinates = Array.from(positions, (value, i) => convert(value + origin[i % 3]));
  return createMesh({ positions: coordinates, indices, colors: colors ?? undefined, units });
}

async function enrollMeshes(meshes) {
  const gallery = await engine.openGallery();
  await gallery.enroll(Object.entries(meshes).map(([object, scan]) => ({ object, scan })));
  return gallery;
}

const listNamed = ({ objects }) => objects.filter(({ object }) => object);

describe('three brackets on a table', async () => {
  const { frame, meshes, objects } = await engine.simulateScene([], { count: 3, seed: 101 });
  const gallery = await enrollMeshes({ bracket: meshes[0], box: toInput(createPlainBox([0.1, 0.07, 0.04])) });
  const scene = await gallery.detect(frame, { detailed: true });
  const pixels = findValidPixels(frame);
  const maskThing = (thing) => {
    const mask = new Uint8Array(frame.depth.length);
    for (const [point, pixel] of pixels.entries()) mask[pixel] = Number(scene.labels[point] === thing);
    return { ...frame, mask };
  };
  const expectAll = (report, centre = CENTRE, convert = (pose) => pose) => {
    expect(listNamed(report).map(({ object }) => object)).toEqual(Array(3).fill('bracket'));
    for (const { objectPose } of objects)
      expect(
        listNamed(report).filter((found) => isSamePose(found.objectPose, convert(objectPose), centre)),
      ).toHaveLength(1);
  };

  test('detect finds each, and does not name the absent box', () => {
    expectAll(scene);
    for (const { pose, objectPose, visibleFraction, evidence } of listNamed(scene)) {
      const truth = objects.find((object) => isSamePose(object.objectPose, objectPose));
      expect(pose).toEqual(objectPose);
      expect(Math.abs(visibleFraction - truth.visibleFraction)).toBeLessThan(0.15);
      expect(evidence.confirmed).toBeGreaterThan(0.5 * visibleFraction);
    }
  });

  test('a warm detect of two meshes waits three times, and gives the same answer', async () => {
    const { result, waitCount } = await measureTransfers(() => gallery.detect(frame, { detailed: true }));
    expect(waitCount).toBe(3);
    expect(result).toEqual(scene);
  });

  test('detect finds each in a shuffled cloud without colour', async () => {
    const random = createRandom(1);
    const shuffled = Uint32Array.from(
      [...pixels].map((pixel) => [random(), pixel]).sort((a, b) => a[0] - b[0]),
      ([, pixel]) => pixel,
    );
    expectAll(await gallery.detect(createCloud({ positions: unprojectPixels(frame, shuffled), units: 'm' })));
  });

  test('a mesh in millimetres that is moved by 1 m is placed where the original is', async () => {
    const moved = await enrollMeshes({ bracket: toInput(createBracket(), 'mm', (value) => 1000 * (value + 1)) });
    const found = listNamed(await moved.detect(frame)).map(({ objectPose }) =>
      composePoses(objectPose, createTranslation([1, 1, 1])),
    );
    for (const { objectPose } of listNamed(scene))
      expect(Math.min(...found.map((pose) => computeDisplacement(pose, objectPose, CENTRE)))).toBeLessThan(0.002);
  });

  test('recognize names a cut-out, and a gallery without its mesh does not', async () => {
    const thing = scene.objects.findIndex(({ object }) => object);
    const { known, matches } = await gallery.recognize(maskThing(thing));
    expect(known).toBe(true);
    expect(matches.map(({ object }) => object)).toEqual(['bracket', 'box']);
    expect(isSamePose(matches[0].objectPose, scene.objects[thing].objectPose)).toBe(true);
    const boxes = await enrollMeshes({ box: toInput(createPlainBox([0.1, 0.07, 0.04])) });
    expect((await boxes.recognize(maskThing(thing))).known).toBe(false);
  });

  test('a thing that is both taught and a mesh is listed once', async () => {
    const both = await enrollMeshes({ bracket: meshes[0] });
    await both.enroll({ object: 'bracket', scan: maskThing(scene.objects.findIndex(({ object }) => object)) });
    expectAll(await both.detect(frame));
  });

  test('instanceCounts gives so many poses of each mesh, present or not', async () => {
    const report = await gallery.detect(frame, { instanceCounts: { bracket: 2, box: 1 } });
    expect(
      listNamed(report)
        .map(({ object, confidence }) => [object, confidence > 0.5])
        .sort(),
    ).toEqual([
      ['box', false],
      ['bracket', true],
      ['bracket', true],
    ]);
    await expect(gallery.detect(frame, { instanceCounts: { nut: 1 } })).rejects.toThrow('"nut", which is not a mesh');
    await expect(gallery.detect(frame, { instanceCounts: { box: 0.5 } })).rejects.toThrow('must be an integer');
  });
});

describe('a symmetric mesh', () => {
  const sides = range(48).map((i) => [0.03 * Math.cos((i * Math.PI) / 24), 0.03 * Math.sin((i * Math.PI) / 24)]);
  const cylinder = createPrism(sides.flat(), [-0.05, 0.05]);

  test.each([
    ['box', createPlainBox([0.1, 0.07, 0.04]), 3],
    ['cylinder', cylinder, 15],
  ])('as a %s gets one pose whatever the noise, and lists the others', async (name, mesh, minCount) => {
    const gallery = await enrollMeshes({ [name]: toInput(mesh) });
    const truth = createPose([0.01, 0, 0.5], [1, 0.6, 0.2], 2.1);
    const found = await Array.fromAsync([1, 2, 3], async (seed) => {
      const random = createRandom(seed);
      return listNamed(
        await gallery.detect(await renderFrame([{ mesh, pose: truth }], () => 0.002 * (random() - 0.5))),
      )[0];
    });
    for (const { objectPose, alternativePoses, poseConfidence } of found) {
      expect(isSamePose(objectPose, found[0].objectPose, [0, 0, 0])).toBe(true);
      expect(alternativePoses.length).toBeGreaterThanOrEqual(minCount);
      expect(poseConfidence).toBeLessThan(0.5);
      const tips = [objectPose, ...alternativePoses].map((pose) => computeDisplacement(pose, truth, [0, 0, 0.05]));
      expect(tips.every((distance) => distance < 0.003 || distance > 0.097)).toBe(true);
    }
  });

  test('is told apart by its colours', async () => {
    const box = createBox([-0.05, -0.035, -0.02], [0.05, 0.035, 0.02], [0, 0, 0]);
    const mesh = toInput({ ...box, colors: box.colors.map((_, i) => (box.positions[i] > 0 ? 220 : 30)) });
    const { frame, objects } = await engine.simulateScene([mesh], { seed: 102 });
    const [found] = listNamed(await (await enrollMeshes({ box: mesh })).detect(frame));
    expect(isSamePose(found.objectPose, objects[0].objectPose, [0, 0, 0])).toBe(true);
    expect(found.alternativePoses).toEqual([]);
    expect(found.poseConfidence).toBeGreaterThan(0.9);
  });
});
