import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, it } from 'vitest';
import { createDirectory } from './support/directories';

it('makes the linter reject each kind of forbidden import, and no other', () => {
  const forbidden = {
    'src/gpu/later-layer.ts': "export * from '../geometry/grid';",
    'src/geometry/nested/later-shader.ts': "import '#shaders/matching/top_k.wgsl';",
    'src/formats/node-module.ts': "import 'node:fs/promises';",
    'src/app/node-host.ts': "await import('../node/adapter');",
    'src/cli/page-library.ts': "import 'three';",
    'src/data/cycle-a.ts': "export type { B } from './cycle-b';\nexport type A = 1;",
    'src/data/cycle-b.ts': "export type { A } from './cycle-a';\nexport type B = 1;",
  };
  const allowed = {
    'src/cli/earlier-layer.ts': "import '../gpu/gpu';\nimport 'node:fs';",
    'src/matching/earlier-shader.ts': "import '#shaders/gpu/reduce.wgsl';",
  };
  const configuration = ['biome.json', 'tools/layers.jsonc', '.gitignore'].map((path) => [
    path,
    readFileSync(path, 'utf8'),
  ]);
  const cwd = createDirectory({ ...forbidden, ...allowed, ...Object.fromEntries(configuration), 'package.json': '{}' });
  const { stdout } = spawnSync(resolve('node_modules/.bin/biome'), ['lint', '--reporter=github'], {
    cwd,
    encoding: 'utf8',
  });
  expect(stdout.match(/src\/[^,]+\.ts/g).toSorted()).toEqual(Object.keys(forbidden).toSorted());
});
