import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeEach, describe, expect, it } from 'vitest';
import { UNITS } from '../src/data/cloud';
import { projectRay } from '../src/data/frame';
import { computeSquaredDistance, getVec3 } from '../src/data/framing';
import { range } from '../src/data/lists';
import { computeExtent } from '../src/data/mesh';
import { applyPose } from '../src/data/pose';
import { decodeHeader } from '../src/formats/gallery/header';
import { sampleSurface } from '../src/geometry/surface-samples';
import * as browser from '../src/index';
import { createMesh, openEngine, readCloud, readMesh } from '../src/node/index';
import { createBox, createBracket } from '../src/simulation/meshes/solids';
import { createDirectory } from './support/directories';
import { encodeZip } from './support/files';
import { createPath, readViews } from './support/galleries';
import { device } from './support/gpu';
import {
  encodeBinaryStl,
  encodeObj,
  encodePly,
  listGeometry,
  TEXTURE,
  TEXTURED_OBJ,
  toDroppedFiles,
} from './support/meshes';

const notices = [];
const options = { device, onDiagnostic: (notice) => notices.push(notice) };
const [engine, pageEngine] = await Promise.all([openEngine(options), browser.openEngine(options)]);
afterAll(() => Promise.all([engine.close(), pageEngine.close()]));
beforeEach(() => void notices.splice(0));

const BRACKET = listGeometry(createBracket(), 1000);
const STL = encodeBinaryStl(BRACKET);
const SMALL_OBJ = { ...TEXTURED_OBJ, 'square.obj': TEXTURED_OBJ['square.obj'].replace(/(?<=^v .*)1/gm, '0.1') };

async function enrollFiles(owner, inputs, datasetOptions = {}) {
  const gallery = await owner.openGallery();
  const dataset = await gallery.openDataset(inputs, { enrolling: true, ...datasetOptions });
  const { scans, problems, questions } = await dataset.read();
  await gallery.enroll(scans.map((scan) => ({ scan })));
  const { views } = await gallery.listViews();
  const summary = views.map(({ category, object, triangleCount }) => [category, object, triangleCount]);
  return { gallery, summary, questions, problems: [...dataset.problems, ...problems] };
}

/** A bump as a depth camera at the origin would triangulate it, moved by `offset`. */
function createDepthMesh(offset = [0, 0, 0]) {
  const side = 50;
  const vertices = range(side * side).map((i) => {
    const [x, y] = [(i % side) / side - 0.5, Math.floor(i / side) / side - 0.5];
    const z = 0.7 - 0.03 * Math.exp(-12 * (x * x + y * y));
    return [0.15 * x * z, 0.15 * y * z, z].map((value, axis) => value + offset[axis]);
  });
  const cells = range(side * (side - 1)).filter((i) => i % side < side - 1);
  return { vertices, faces: cells.map((i) => [i, i + side, i + side + 1, i + 1]) };
}

describe('enrolling', () => {
  it('names a mesh by its file if it is given by itself, and else by its table or directory', async () => {
    const root = createDirectory({
      'parts/angles/a.stl': STL,
      'parts/angles/b.ply': encodePly(BRACKET),
      'list.csv': 'cloud,object\nparts/angles/a.stl,angle',
    });
    const enrollPaths = async (...paths) =>
      (
        await enrollFiles(
          engine,
          paths.map((path) => join(root, path)),
        )
      ).summary;
    expect(await enrollPaths('parts/angles/a.stl', 'parts/angles/b.ply')).toEqual([
      ['a', 'a', 24],
      ['b', 'b', 24],
    ]);
    expect(notices).toMatchObject([
      { code: 'inferred-units', detail: 'read in mm (7.5 cm across), as were 1 other file' },
    ]);
    expect(await enrollPaths('list.csv')).toEqual([['angle', 'angle', 24]]);
    expect((await enrollPaths('parts'))[0]).toEqual(['parts', 'angles', 24]);
  });

  it("keeps a sensor's export as a view, but not a distant solid with an open side", async () => {
    const open = listGeometry(createBox([-0.04, -0.04, 1], [0.04, 0.04, 1.1], [0, 0, 0]));
    const root = createDirectory({
      'mug/seen.ply': encodePly(createDepthMesh()),
      'mug/seen.obj': encodeObj(createDepthMesh()),
      'mug/centred.ply': encodePly(createDepthMesh([0, 0, -0.69])),
      'mug/open.ply': encodePly({ ...open, faces: range(50).flatMap(() => open.faces.slice(2)) }),
    });
    const dataset = await engine.openDataset(
      ['seen.ply', 'seen.obj', 'centred.ply', 'open.ply'].map((name) => join(root, 'mug', name)),
      { meshes: true },
    );
    const { scans } = await dataset.read();
    expect(scans.map(({ object, triangleCount }) => [object, triangleCount])).toEqual([
      ...range(3).map(() => ['mug', undefined]),
      ['open', 500],
    ]);
  });

  it('takes a PLY file with invalid faces as a view, with a notice', async () => {
    const sheet = createDepthMesh();
    const root = createDirectory({ 'mug/a.ply': encodePly({ ...sheet, faces: [...sheet.faces, [0, 1, 2500]] }) });
    const { summary, problems } = await enrollFiles(engine, [join(root, 'mug/a.ply')]);
    expect([summary, problems]).toEqual([[[expect.any(String), 'mug', undefined]], []]);
    expect(notices).toContainEqual(expect.objectContaining({ code: 'invalid-faces' }));
    await expect(readMesh(join(root, 'mug/a.ply'))).rejects.toThrow('a vertex index outside its 2500 vertices');
  });

  it('asks for unclear units, and takes inches', async () => {
    const files = toDroppedFiles({ 'a.stl': encodeBinaryStl(listGeometry(createBracket(), 1 / 0.0254)) });
    expect((await enrollFiles(pageEngine, files)).questions).toMatchObject([
      { path: 'a.stl', option: 'units', candidates: [{ value: 'cm' }, { value: 'in' }] },
    ]);
    const { gallery } = await enrollFiles(pageEngine, files, { overrides: { units: 'in' } });
    const { mesh } = await pageEngine.getCloud((await gallery.holdViews('objects'))[0]);
    expect(computeExtent(mesh)[0]).toBeCloseTo(0.075, 6);
  });

  it.each([
    ['dropped files', async () => ({ ...SMALL_OBJ, 'normal map.png': TEXTURE })],
    ['an archive', async () => ({ 'square.zip': await encodeZip(SMALL_OBJ) })],
  ])('takes side files from %s', async (_, getFiles) => {
    const { gallery, summary, problems } = await enrollFiles(pageEngine, toDroppedFiles(await getFiles()), {
      scene: 'auto',
    });
    expect([summary, problems]).toEqual([[['square', 'square', 2]], []]);
    const { mesh, colors } = await pageEngine.getCloud((await gallery.holdViews('objects'))[0]);
    expect([mesh.materials[0].texture, new Set(colors)]).toEqual([TEXTURE, new Set([0, 255])]);
  });

  it('in the library takes files, bytes and arrays, and reports a missing texture', async () => {
    const gallery = await engine.openGallery();
    const { 'square.obj': obj, ...files } = Object.fromEntries(
      Object.entries(SMALL_OBJ).map(([name, file]) => [name, Buffer.from(file)]),
    );
    await gallery.enroll([
      { scan: await readMesh(join(createDirectory({ 'my part.stl': STL }), 'my part.stl'), { units: 'mm' }) },
      { scan: await readMesh(obj, { files, units: 'm' }), object: 'textured' },
      { scan: await readMesh(obj, { units: 'm' }), object: 'plain' },
      {
        scan: createMesh({ positions: BRACKET.vertices.flat(), indices: BRACKET.faces.flat(), units: 'mm' }),
        object: 'arrays',
      },
    ]);
    expect((await gallery.list()).map(({ object }) => object)).toEqual(['my part', 'textured', 'plain', 'arrays']);
    expect(notices).toMatchObject([{ code: 'missing-texture', detail: expect.stringContaining('my materials.mtl') }]);
    await expect(
      gallery.enroll({ scan: createMesh({ positions: [0, 0, 0], indices: [0, 0, 0] }), object: 'a' }),
    ).rejects.toThrow('area of 0');
    expect(await readCloud(STL)).toMatchObject({ positions: { length: 3 * 14 } });
    expect(await readCloud(STL)).not.toHaveProperty('mesh');
  });
});

describe('a gallery with a mesh', () => {
  it('has format version 3 only while it holds one, and survives export, merge and edits', async () => {
    const path = createPath();
    writeFileSync(path, readFileSync('tests/fixtures/version-2.gallery'));
    const getVersion = () => decodeHeader(readFileSync(path).subarray(0, 32)).version;
    const gallery = await engine.openGallery(path);
    await gallery.merge(readFileSync('tests/fixtures/version-3.gallery'));
    expect(getVersion()).toBe(3);
    const { views } = await gallery.listViews();
    await gallery.remove([views[0].id]);
    await gallery.relabel([views[2].id], { object: 'tile' });

    const copy = createPath();
    writeFileSync(copy, await gallery.toBytes());
    const { object, triangleCount, source } = (await readViews(copy))[1];
    expect([object, triangleCount, decodeHeader(readFileSync(copy).subarray(0, 32)).version]).toEqual(['tile', 2, 3]);
    expect(source.mesh).toEqual((await readMesh(join(createDirectory(SMALL_OBJ), 'square.obj'))).mesh);
    expect((await gallery.drawThumbnail(views[2].id)).rgba.some(Boolean)).toBe(true);
    await gallery.remove([views[2].id]);
    expect(getVersion()).toBe(2);
  });

  it("serves the papers' methods, evaluation and the map", async () => {
    const { views, queries } = await engine.simulate();
    const taught = views.filter(({ object }) => ['polka dot mug', 'tea box'].includes(object));
    const gallery = await engine.openGallery();
    await gallery.enroll([{ scan: await readMesh(STL), object: 'bracket' }, ...taught]);
    for (const method of ['patches', 'shotcolor:d7']) {
      const { matches } = await gallery.recognize(queries.object, { method });
      expect(matches[0].object, method).toBe('polka dot mug');
    }
    const { rows } = await gallery.evaluate([
      { scan: queries.object, object: 'polka dot mug', category: taught[0].category },
    ]);
    expect(rows[0].object.percent).toBe(100);
    expect((await gallery.evaluate()).queries).toHaveLength(1 + taught.length);
    expect((await gallery.computeMap()).points.filter(Boolean)).toHaveLength(1 + taught.length);
  });
});

it('places a mesh alike, wherever its origin is and whatever its units are', async () => {
  const { frame, meshes, objects } = await engine.simulateScene([], { seed: 2 });
  const { vertices } = listGeometry(meshes[0].mesh);
  const locateVertices = async (units, offset) => {
    const geometry = listGeometry(
      meshes[0].mesh,
      1 / UNITS[units],
      offset.map((value) => value / UNITS[units]),
    );
    const gallery = await engine.openGallery();
    await gallery.enroll({ scan: await readMesh(Buffer.from(encodeObj(geometry)), { units }), object: 'bracket' });
    const { objectPose } = (await gallery.detect(frame)).objects.find(({ object }) => object);
    return vertices.map((vertex) =>
      applyPose(
        objectPose,
        vertex.map((value, axis) => value + offset[axis]),
      ),
    );
  };
  const measureGap = (a, b) => Math.max(...a.map((point, i) => Math.sqrt(computeSquaredDistance(point, b[i]))));
  const original = await locateVertices('m', [0, 0, 0]);
  expect(
    measureGap(
      original,
      vertices.map((vertex) => applyPose(objects[0].objectPose, vertex)),
    ),
  ).toBeLessThan(0.003);
  for (const [units, offset] of [
    ['mm', [1, 0, 0]],
    ['in', [0, 0, 0]],
    ['cm', [4e5, -5e6, 100]],
  ])
    expect(measureGap(await locateVertices(units, offset), original), units).toBeLessThan(0.002);
});

it('simulates the same bin for the same seed, with depth at the true poses', async () => {
  const sceneOptions = { container: 'bin', count: 20, seed: 100 };
  const { frame, meshes, objects } = await engine.simulateScene([], sceneOptions);
  expect((await engine.simulateScene([], sceneOptions)).frame).toEqual(frame);
  const { positions } = await sampleSurface(meshes[0].mesh, 200);
  const measureGaps = ({ objectPose }) =>
    range(200).flatMap((i) => {
      const [x, y, z] = applyPose(
        objectPose,
        getVec3(positions, i).map((value, axis) => value + meshes[0].origin[axis]),
      );
      const [column, row] = projectRay(frame.camera, x / z, y / z).map(Math.round);
      return frame.depth[row * frame.width + column] ? frame.depth[row * frame.width + column] / 1000 - z : [];
    });
  // The sensor sees through no part except at its edges, and a part's visible samples grow with its visible fraction.
  expect(objects.flatMap(measureGaps).filter((gap) => gap > 0.005).length).toBeLessThan(0.03 * 20 * 200);
  const countVisible = (object) => measureGaps(object).filter((gap) => Math.abs(gap) < 0.003).length;
  const sorted = objects.toSorted((a, b) => a.visibleFraction - b.visibleFraction);
  expect([sorted[0].visibleFraction < 0.4, sorted[19].visibleFraction]).toEqual([true, 1]);
  expect(countVisible(sorted[19])).toBeGreaterThan(Math.max(50, 2 * countVisible(sorted[0])));
});
