// Installs the package as a user would, from `npm pack` and from the last commit's git URL, and tests each way to use it.
import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempDisposableSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright';
import { build, createServer, preview } from 'vite';
import { devDependencies } from '../package.json';
import { BROWSER_LAUNCH } from './browser';
import { readExamples } from './examples';

const [example] = ['README.md', 'docs/library.md'].flatMap((page) => readExamples(page, 'js'));

const TYPED = `${example.code}
import { createCloud, type ObjectReport } from 'cloudmatch';
export const reports: ObjectReport[] = await gallery.recognize([createCloud({ positions: [0, 0, 1] })]);
// @ts-expect-error
await gallery.recognize(queries.object, { method: 'best' });
// @ts-expect-error
await openEngine({ device: 'gpu' });
`;

const runCommand = (cwd: string, command: string): string =>
  execSync(command, { cwd, encoding: 'utf8', env: { ...process.env, NO_COLOR: '1' }, stdio: ['ignore', 'pipe', 2] });

using directory = mkdtempDisposableSync(join(tmpdir(), 'cloudmatch-'));
runCommand('.', `npm pack --silent --pack-destination "${directory.path}"`);
const [tarball] = readdirSync(directory.path);
await testInstallation('npm pack', join(directory.path, tarball));
await testInstallation('a git URL', `git+${pathToFileURL('.')}`);

async function testInstallation(origin: string, specifier: string): Promise<void> {
  const root = join(directory.path, origin.replaceAll(' ', '-'));
  const reportPassed = (message: string): void => console.log(`From ${origin}: ${message}`);
  mkdirSync(root);
  const files = {
    'package.json': '{"type": "module", "private": true}',
    'main.js': example.code,
    'typed.ts': TYPED,
    'index.html': '<!doctype html><script type="module" src="main.js"></script>',
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(root, name), text);

  runCommand(root, `npm install --no-audit "${specifier}"`);
  for (const name of ['react', 'three']) assert(!existsSync(join(root, 'node_modules', name)), `${name} was installed`);
  const demo = runCommand(root, 'npx --no cloudmatch demo');
  assert.match(demo, /^An object: polka dot mug,.*^A room: kitchen,/ms);
  reportPassed('the demo names an object and a place');

  assert.deepEqual(runCommand(root, 'node main.js').trim().split('\n'), example.printed);
  reportPassed('the example runs in Node');

  runCommand(root, `npm install --no-audit typescript@${devDependencies.typescript}`);
  for (const module of ['nodenext', 'preserve'])
    runCommand(root, `npx --no -- tsc typed.ts --strict --noEmit --target es2022 --module ${module} 1>&2`);
  reportPassed('its types pass a strict check');

  const config = { root, configFile: false, logLevel: 'warn' } as const;
  await build(config);
  for (const name of readdirSync(join(root, 'dist/assets')))
    assert.doesNotMatch(readFileSync(join(root, 'dist/assets', name), 'utf8'), /dawn\.node|node:fs|VK_ICD/);
  for (const server of [await (await createServer(config)).listen(), await preview(config)]) {
    const printed = await readConsole(server.resolvedUrls?.local[0] as string).finally(() => server.close());
    assert.deepEqual(printed, example.printed);
  }
  reportPassed("the example runs in a Vite page, served and built, with none of Node's code");
}

async function readConsole(url: string): Promise<string[]> {
  await using browser = await chromium.launch(BROWSER_LAUNCH);
  const page = await browser.newPage();
  const lines: string[] = [];
  page.on('console', (message) => message.type() === 'log' && lines.push(message.text()));
  await page.goto(url);
  // The module is running already. This waits for its end, and propagates its errors.
  await page.evaluate('import([...document.scripts].at(-1).src).then(() => {})');
  return lines;
}
