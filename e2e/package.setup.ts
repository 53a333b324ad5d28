// Packs what `npm run build` has built, so that comes first.
import { execSync } from 'node:child_process';
import { existsSync, globSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'playwright/test';
import { INSTALL_DIRECTORY } from './server';

test('the packed tarball installs outside the checkout, with every package that it imports', () => {
  rmSync(INSTALL_DIRECTORY, { recursive: true, force: true });
  mkdirSync(INSTALL_DIRECTORY);
  execSync(`npm pack --silent --ignore-scripts --pack-destination "${INSTALL_DIRECTORY}"`);
  const [tarball] = readdirSync(INSTALL_DIRECTORY);
  writeFileSync(join(INSTALL_DIRECTORY, 'package.json'), '{"private": true}');
  execSync(`npm install --no-audit --prefer-offline ./${tarball}`, { cwd: INSTALL_DIRECTORY });

  // A module that is loaded on demand would fail only when it is first used.
  const imported = globSync('dist/**/*.js').flatMap((path) =>
    [...readFileSync(path, 'utf8').matchAll(/(?:^import .*from |\bimport\()"((?:@[\w.-]+\/)?[\w-][\w.-]*)["/]/gm)].map(
      ([, name]) => name,
    ),
  );
  expect(imported).toContain('webgpu');
  expect(imported.filter((name) => !existsSync(join(INSTALL_DIRECTORY, 'node_modules', name)))).toEqual([]);
});
