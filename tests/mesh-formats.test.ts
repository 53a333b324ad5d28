import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { summariseCloud } from '../src/data/cloud';
import { getVec3 } from '../src/data/framing';
import { range, sum } from '../src/data/lists';
import { computeTriangleAreas, getVertexCloud, summariseMesh } from '../src/data/mesh';
import { readMeshFile } from '../src/formats/meshes/read';
import { sampleSurface } from '../src/geometry/surface-samples';
import { readFromDisk } from '../src/node/disk';
import { inferMeshUnits } from '../src/preprocessing/meshes/units';
import { repairWinding } from '../src/preprocessing/meshes/winding';
import { createBracket } from '../src/simulation/meshes/solids';
import { createDirectory } from './support/directories';
import { encodeColorPng, formatPlyHeader, formatVertexElement, joinBytes } from './support/files';
import {
  BLUE,
  encodeAsciiStl,
  encodeBinaryStl,
  encodeGlb,
  encodeObj,
  encodePly,
  GREEN,
  listGeometry,
  RED,
  readMeshAmong,
  TEXTURE,
  TEXTURED_OBJ,
  YELLOW,
} from './support/meshes';
import { encodeChunk, encodePng } from './support/png';
import { createRandom } from './support/random';
import { DATA, hasData, readJson } from './support/shared';

const BRACKET = listGeometry(createBracket(), 1000);
/** The outline's area times the width, in cubic millimetres. */
const BRACKET_VOLUME = (75 * 12 + 14 * 36 + (16 * 16) / 2) * 32;
const SQUARE = {
  vertices: [
    [0, 0, 0],
    [1, 0, 0],
    [1, 1, 0],
    [0, 1, 0],
  ],
  faces: [
    [0, 1, 2],
    [0, 2, 3],
  ],
};

const readMesh = async (files) => (await readMeshAmong(files)).mesh;
const getBounds = (mesh) => summariseCloud({ ...getVertexCloud(mesh), colors: null });
const closeTo = (values, digits = 2) => values.map((value) => expect.closeTo(value, digits));

function computeVolume(mesh) {
  const { areaVectors } = computeTriangleAreas(mesh);
  return sum(areaVectors.map((value, i) => value * mesh.positions[3 * mesh.indices[i - (i % 3)] + (i % 3)])) / 3;
}

/** The colours near the unit square's top left, top right, bottom left and bottom right. */
async function sampleQuadrants(mesh) {
  const { positions, colors } = await sampleSurface(mesh, 400);
  return [
    [-1, 1],
    [1, 1],
    [-1, -1],
    [1, -1],
  ].map(([x, y]) =>
    getVec3(
      colors,
      range(400).find((i) => Math.hypot(positions[3 * i] - 0.25 * x, positions[3 * i + 1] - 0.25 * y) < 0.1),
    ),
  );
}

describe('every format', () => {
  it.each([
    ['a.stl', 'ASCII', () => encodeAsciiStl(BRACKET)],
    [
      'a.STL',
      'upper case, CRLF and a BOM',
      () => `\ufeff${encodeAsciiStl(BRACKET).toUpperCase().replaceAll('\n', '\r\n')}`,
    ],
    [
      'a.stl',
      'on one line, without endsolid',
      () =>
        encodeAsciiStl(BRACKET)
          .replace(/endsolid.*/, '')
          .replaceAll('\n', ' '),
    ],
    ['a.stl', 'binary', () => encodeBinaryStl(BRACKET)],
    ['a', 'binary with a "solid" header', () => encodeBinaryStl(BRACKET, 'solid part')],
    ['a.stl', 'that, and trailing bytes', () => joinBytes(encodeBinaryStl(BRACKET, 'solid part'), '\r\n')],
    ['a.obj', 'plain', () => encodeObj(BRACKET)],
    [
      'a.txt',
      'OBJ with tabs, comments and CR',
      () => encodeObj(BRACKET).replaceAll(' ', '\t').replaceAll('\n', ' # note\r'),
    ],
    ['a.ply', 'ASCII', () => encodePly(BRACKET, { format: 'ascii' })],
    ['a.ply', 'binary', () => encodePly(BRACKET)],
    ['a.glb', 'plain', () => encodeGlb(BRACKET)],
    ['a.glb', 'Draco', () => encodeGlb(BRACKET, { compressed: true })],
  ])('gives the same solid: %s, %s', async (name, _, encode) => {
    const mesh = await readMesh({ [name]: await encode() });
    expect(summariseMesh(mesh)).toMatchObject({ triangles: 24, hasColor: false });
    expect(getBounds(mesh)).toMatchObject({ min: closeTo([0, 0, 0]), max: closeTo([75, 48, 32]) });
    expect(mesh.positions).toHaveLength(3 * 14);
    expect(computeVolume(mesh) / BRACKET_VOLUME).toBeCloseTo(1, 3);
  });

  it.each([
    ['a.stl', encodeAsciiStl],
    ['a.obj', encodeObj],
    ['a.ply', encodePly],
  ])('keeps the precision of %s far from its origin', async (name, encode) => {
    const mesh = await readMesh({ [name]: encode(listGeometry(createBracket(), 1000, [5e9, 0, 0])) });
    expect(mesh.origin).toEqual(closeTo([5e9 + 37.5, 24, 16], 3));
    expect(computeVolume(mesh) / BRACKET_VOLUME).toBeCloseTo(1, 5);
  });

  it.each([
    ['a.STEP', 'ISO-10303-21;\nHEADER;', /is a STEP file.*Export it as STL, OBJ, PLY or GLB/],
    ['a.fbx', 'Kaydara FBX Binary', /FBX format.*Export it as/],
    ['a.stl', '', /is empty/],
    ['a.stl', 'version https://git-lfs.github.com/spec/v1', /Git LFS pointer/],
    ['a.stl', encodeBinaryStl(BRACKET, 'solid').subarray(0, 500), /truncated: it has 8 of 24 triangles/],
    ['a.stl', encodeAsciiStl(BRACKET).slice(0, 500), /is truncated/],
    ['a.obj', Buffer.from(`\ufeff${encodeObj(SQUARE)}`, 'utf16le'), /UTF-16/],
    ['a.obj', 'v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 4', /vertex index outside its 3 vertices/],
    ['a.obj', 'v 0 0 0\nv 1 0\n', /line 2 has 2 of 3 numbers/],
    ['a.obj', 'v 0 0 0\nv 1 0 0\n', /has no faces/],
    ['a.ply', encodePly(BRACKET).subarray(0, -9), /is truncated/],
    [
      'a.ply',
      formatPlyHeader('ascii', formatVertexElement(3), 'element face 10000001\nproperty list uchar int vertex_indices'),
      /the limit is 10,000,000/,
    ],
    ['a.glb', joinBytes('glTF', Uint32Array.of(2, 999, 0)), /truncated: it has 16 of 999 bytes/],
    [
      'a.gltf',
      '{"asset": {"version": "2.0"}, "buffers": [{"uri": "https://example.com/a.bin"}]}',
      /buffer .* was not found/,
    ],
  ])('names the cause for a bad %s (%#)', async (name, contents, cause) => {
    await expect(readMesh({ [name]: contents })).rejects.toThrow(cause);
  });

  it.runIf(hasData)('agrees with the reference reader on real files', async () => {
    const entries = Object.entries(readJson('sensors/expected.json')).filter(([, { triangles }]) => triangles);
    expect(entries.length).toBeGreaterThan(8);
    for (const [path, { triangles, hasColor, extent, area }] of entries) {
      const { mesh, notices } = await readMeshFile(join(DATA, 'sensors', path), readFromDisk);
      const summary = summariseMesh(mesh);
      expect({ ...summary, notices }, path).toMatchObject({
        triangles,
        hasColor,
        extent: closeTo(extent, 4),
        notices: [],
      });
      expect(summary.area / area, path).toBeCloseTo(1, 4);
    }
  });
});

describe('OBJ', () => {
  it('has polygons, negative indices, continued lines and several materials', async () => {
    const mesh = await readMesh({
      'a.obj': [
        'mtllib a.mtl b.mtl\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\nvn 0 0 1',
        'usemtl red\nf -6//1 -5//1 -4//1 \\\n -3//1 -2//1 -1//1',
        'v 0 0 1\nusemtl blue\nf 5 6 -1\nusemtl red\nl 1 2\nf 4 5 -1',
      ].join('\n'),
      'a.mtl': 'newmtl red\nKd 1 0 0',
      'b.mtl': 'newmtl blue\nKd 0 0 1',
    });
    // A fan would cover the concave corner too.
    expect(summariseMesh(mesh)).toMatchObject({ triangles: 6, area: 3 + 1 + 1, hasColor: true });
    expect(mesh.materials).toMatchObject([
      { triangleCount: 5, color: [1, 0, 0] },
      { triangleCount: 1, color: [0, 0, 1] },
    ]);
  });

  it('has vertex colours', async () => {
    const mesh = await readMesh({ 'a.obj': 'v 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 0 1 0 0 0 1\nf 1 2 3' });
    expect([...mesh.colors]).toEqual([RED, GREEN, BLUE].flat());
  });

  it.each([
    ['my texture.png', 'my texture.png'],
    ['"my texture.png"', 'My Texture.PNG'],
    ['maps\\t.png', 'Maps/t.png'],
    ['C:\\Users\\someone\\t.png', 'textures/t.png'],
  ])('finds the texture %s at %s', async (name, path) => {
    const { 'my texture.png': _, ...others } = TEXTURED_OBJ;
    const files = {
      ...others,
      'my materials.mtl': `newmtl a b\r\nKd 0 0 0\r\n\tmap_Kd -s 1 1 1 ${name} \r\n`,
      [path]: TEXTURE,
    };
    for (const { mesh, notices } of [
      await readMeshAmong(files),
      await readMeshFile(join(createDirectory(files), 'square.obj'), readFromDisk),
    ])
      expect([notices, await sampleQuadrants(mesh)]).toEqual([[], [RED, GREEN, BLUE, YELLOW]]);
  });

  it.each([
    ['my texture.png', undefined, 'its texture "my texture.png" was not found'],
    ['my texture.png', TEXTURE.subarray(0, 40), 'its texture "my texture.png" is a truncated PNG'],
    ['my materials.mtl', undefined, 'its material file "my materials.mtl" was not found'],
  ])('is read without colour if %s is unusable', async (path, contents, detail) => {
    const files = Object.entries({ ...TEXTURED_OBJ, [path]: contents }).filter(([, file]) => file);
    const { mesh, notices } = await readMeshAmong(Object.fromEntries(files));
    expect(notices).toMatchObject([
      { code: 'missing-texture', path: 'square.obj', detail: expect.stringContaining(detail) },
    ]);
    expect(summariseMesh(mesh).hasColor).toBe(false);
  });

  it('refuses a texture past the limit before decoding it', async () => {
    const texture = encodePng({
      width: 8193,
      height: 8192,
      colorType: 2,
      bitDepth: 8,
      compressed: encodeChunk('none', []),
    });
    await expect(readMesh({ ...TEXTURED_OBJ, 'my texture.png': texture })).rejects.toThrow(
      /"my texture.png" has .* the limit is 67,108,864/,
    );
  });
});

describe('PLY', () => {
  const FACE = 'element face 1\nproperty list uchar int vertex_indices';
  const formatRows = (getSuffix) =>
    SQUARE.vertices.map((vertex) => `${vertex.join(' ')} ${getSuffix(vertex)}\n`).join('');

  it.each([
    [
      'vertex',
      `property float texture_u\nproperty float texture_v\n${FACE}`,
      `${formatRows(([x, y]) => `${x} ${y}`)}4 0 1 2 3`,
    ],
    ['face', `${FACE}\nproperty list uchar float texcoord`, `${formatRows(() => '')}4 0 1 2 3 8 0 0 1 0 1 1 0 1`],
  ])('has texture coordinates for each %s', async (_, properties, body) => {
    const header = formatPlyHeader('ascii', 'comment TextureFile  My  t.png ', formatVertexElement(4), properties);
    expect(await sampleQuadrants(await readMesh({ 'a.ply': header + body, 'My  t.png': TEXTURE }))).toEqual([
      RED,
      GREEN,
      BLUE,
      YELLOW,
    ]);
  });

  it('has colours for each vertex, or for each face', async () => {
    const colors = [RED, GREEN, BLUE, YELLOW];
    expect([...(await readMesh({ 'a.ply': encodePly(SQUARE, { colors }) })).colors]).toEqual(colors.flat());
    const properties = ['red', 'green', 'blue'].map((name) => `property uchar ${name}`);
    const header = formatPlyHeader('ascii', formatVertexElement(4), FACE.replace('1', '2'), ...properties);
    const mesh = await readMesh({ 'a.ply': `${header}${formatRows(() => '')}3 0 1 2 255 0 0\n3 0 2 3 0 0 255` });
    expect(await sampleQuadrants(mesh)).toMatchObject({ 0: BLUE, 3: RED });
  });
});

describe('GLB', () => {
  it('applies nested transforms, and keeps a mirrored instance facing outwards', async () => {
    const edit = ({ document, scene, node }) => {
      const mirrored = document.createNode().setMesh(node.getMesh()).setScale([-1, 1, 1]);
      const parent = document.createNode().setTranslation([1e7, 0, 0]).setScale([2, 2, 2]);
      // A quarter turn about z.
      scene.addChild(parent.setRotation([0, 0, Math.SQRT1_2, Math.SQRT1_2]).addChild(node).addChild(mirrored));
    };
    const mesh = await readMesh({ 'a.glb': await encodeGlb(BRACKET, { edit }) });
    expect(getBounds(mesh)).toMatchObject({ min: closeTo([1e7 - 96, -150, 0]), max: closeTo([1e7, 150, 64]) });
    expect(computeVolume(mesh) / BRACKET_VOLUME).toBeCloseTo(2 * 2 ** 3, 3);
  });

  it('has textures whose v runs downwards, and linear colours', async () => {
    const addTexture = ({ document, primitive, createAccessor }) =>
      primitive
        .setAttribute('TEXCOORD_0', createAccessor('VEC2', Float32Array.of(0, 1, 1, 1, 1, 0, 0, 0)))
        .setMaterial(
          document
            .createMaterial()
            .setBaseColorTexture(document.createTexture().setImage(TEXTURE).setMimeType('image/png')),
        );
    expect(await sampleQuadrants(await readMesh({ 'a.glb': await encodeGlb(SQUARE, { edit: addTexture }) }))).toEqual([
      RED,
      GREEN,
      BLUE,
      YELLOW,
    ]);
    const addColors = ({ primitive, createAccessor }) =>
      primitive.setAttribute('COLOR_0', createAccessor('VEC3', new Float32Array(12).fill(0.2159)));
    expect((await readMesh({ 'a.glb': await encodeGlb(SQUARE, { edit: addColors }) })).colors[0]).toBe(128);
  });

  it.each([
    ['strips', 5, [0, 1, 3, 2]],
    ['fans', 6, [0, 1, 2, 3]],
  ])('has %s', async (_, mode, indices) => {
    const edit = ({ primitive }) => primitive.setMode(mode);
    const mesh = await readMesh({ 'a.glb': await encodeGlb({ ...SQUARE, faces: [indices] }, { edit }) });
    expect([...computeTriangleAreas(mesh).areaVectors].map((value) => value + 0)).toEqual([0, 0, 0.5, 0, 0, 0.5]);
  });
});

it('averages a texture that is finer than the samples', async () => {
  const stripes = encodeColorPng(512, 512, (i) => 255 * ((i >> 1) % 2));
  const { colors } = await sampleSurface(await readMesh({ ...TEXTURED_OBJ, 'my texture.png': stripes }), 4000);
  expect(sum([...colors].map((value) => Math.abs(value - 127.5))) / colors.length).toBeLessThan(45);
});

describe('winding', () => {
  const random = createRandom(3);
  it.each([
    ['inside out', BRACKET.faces.map((face) => face.toReversed())],
    ['at random', BRACKET.faces.map((face) => (random() < 0.5 ? face.toReversed() : face))],
  ])('is repaired in a solid that is wound %s, with or without a hole', async (_, faces) => {
    const repair = async (kept) =>
      repairWinding(await readMesh({ 'a.stl': encodeBinaryStl({ ...BRACKET, faces: kept }) }));
    expect(computeVolume(await repair(faces)) / BRACKET_VOLUME).toBeCloseTo(1, 4);
    expect(computeVolume(await repair(faces.slice(1))) / BRACKET_VOLUME).toBeGreaterThan(0.9);
  });

  it('is kept in a sheet', async () => {
    const mesh = await readMesh({ 'a.obj': encodeObj(SQUARE) });
    expect(repairWinding(mesh).indices).toEqual(mesh.indices);
  });
});

describe('units', () => {
  it.each([
    [0.004, 'm'],
    [0.215, 'm'],
    [0.816, 'm'],
    [75, 'mm'],
    [1800, 'mm'],
  ])('of a mesh %f long are %s', (length, units) => {
    expect(inferMeshUnits(length)).toBe(units);
  });

  it.each([
    [1.35, ['m', 'in']],
    [4.9, ['cm', 'in']],
    [20, ['mm', 'cm', 'in']],
  ])('of a mesh %f long are asked for', (length, units) => {
    const candidates = units.map((value) => expect.objectContaining({ value }));
    expect(() => inferMeshUnits(length)).toThrow(
      expect.objectContaining({ diagnostic: expect.objectContaining({ option: 'units', candidates }) }),
    );
  });

  it('of glTF are metres, unless no object is that large', () => {
    expect([1.65, 215].map((length) => inferMeshUnits(length, 'm'))).toEqual(['m', 'mm']);
    expect(() => inferMeshUnits(8, 'm')).toThrow('8 m across in m or 8 cm across in cm');
  });
});
