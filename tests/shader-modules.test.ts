import { spawnSync } from 'node:child_process';
import { mkdtempDisposableSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { loadShader } from '../tools/shaders';

const SOURCES = {
  'sizes.wgsl': 'const WIDTH = 3u; struct Cell { position: vec3f } var<uniform> scale: f32;',
  'main.wgsl': `import package::sizes::{Cell, scale, WIDTH};
    const AREA = WIDTH * HEIGHT;
    const HEIGHT = u32(2);
    struct Tile { count: u32, cells: array<Cell, AREA>, weight: f32 }
    override DOUBLED: bool;
    // var<storage> commentedOut: array<u32>;
    var<storage, read_write> tiles: array<array<Tile, 2>>;
    var<workgroup> total: f32;
    @compute @workgroup_size(AREA) fn main() { total = scale; tiles[0][0].weight = f32(DOUBLED) * total; }`,
};

it('reflects constants, layouts and parameters, in any order of declaration', async () => {
  const { kernel, exports, overrideNames } = await loadShader(SOURCES, 'main.wgsl');
  expect(exports).toEqual({ AREA: 6, HEIGHT: 2, Tile: { words: 32, offsets: { count: 0, cells: 4, weight: 28 } } });
  expect(overrideNames).toEqual(['DOUBLED']);
  expect(kernel.workgroupSize).toBe(6);
  expect(kernel.parameters).toEqual([
    { name: 'tiles', type: 'buffer' },
    { name: 'scale', type: 'f32' },
  ]);
  expect((await loadShader(SOURCES, 'sizes.wgsl')).kernel).toBeUndefined();
});

it('names the file that declares an unsupported uniform', async () => {
  const source = 'var<uniform> size: vec2u; @compute @workgroup_size(1) fn main() { _ = size; }';
  await expect(loadShader({ 'main.wgsl': source }, 'main.wgsl')).rejects.toThrow(/main.wgsl.*size must be f32 or u32/);
});

it('fails the type check for a misspelt name, a wrong type or a missing constant', () => {
  spawnSync(process.execPath, ['tools/write-shader-types.ts']);
  using directory = mkdtempDisposableSync('.cache/types-');
  const valid = 'rows: buffer, cellTable: buffer, cells: buffer, count: 1, scale: 1, largestValue: 1';
  const lines = [
    "import cells from '#shaders/matching/pyramid_cells.wgsl'; import fold from '#shaders/matching/fold_sets.wgsl';",
    "import { Point } from '#shaders/geometry/batch.wgsl'; import type { Scope } from '../../src/gpu/scope';",
    'declare const scope: Scope, buffer: GPUBuffer, anyArguments: never;',
    `scope.dispatch(cells, { ${valid} }, { threads: Point.offsets.color });`,
    'scope.dispatch(fold, anyArguments, { threads: 1, constants: { FOLD: 0 } });',
    `scope.dispatch(cells, { ${valid.replace('count', 'cuont')} }, { threads: 1 });`,
    `scope.dispatch(cells, { ${valid.replace('scale: 1', 'scale: buffer')} }, { threads: 1 });`,
    'scope.dispatch(fold, anyArguments, { threads: 1 });',
    'scope.dispatch(fold, anyArguments, { threads: 1, constants: { FOLDS: 0 } });',
    'scope.createBuffer(Point.offsets.colour);',
  ];
  const config = { extends: '../../tsconfig.json', include: ['calls.ts', '../shaders.d.ts'] };
  writeFileSync(join(directory.path, 'calls.ts'), lines.join('\n'));
  writeFileSync(join(directory.path, 'tsconfig.json'), JSON.stringify(config));
  const { stdout } = spawnSync('npx', ['tsc', '--pretty', 'false', '-p', directory.path], { encoding: 'utf8' });
  expect(stdout.match(/(?<=calls\.ts\()\d+/g)).toEqual(['6', '7', '8', '9', '10']);
});
