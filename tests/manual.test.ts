// Runs the manual's examples and the commands that it promises on the built package, so `npm run build` comes first.
import { spawnSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { simulate } from '../src/engine/simulate';
import { simulateScene } from '../src/engine/simulate-scene';
import { convertToClouds } from '../src/geometry/batch';
import { createTableShot } from '../src/simulation/demo';
import { encodeFrame } from '../src/simulation/files';
import { renderTable } from '../src/simulation/turntable';
import { readExamples } from '../tools/examples';
import { formatAsciiPcd } from './support/clouds';
import { createDirectory } from './support/directories';
import { gpu } from './support/gpu';
import { encodeBinaryStl, listGeometry } from './support/meshes';

const { views, queries } = await simulate(gpu);
const [mug] = await gpu.run((scope) => convertToClouds(scope, [queries.object]));
const FILES = { 'mug.pcd': formatAsciiPcd(mug) };
for (const { scan, object, place, view } of views) {
  const directory = place ? `my-rooms/${place}` : `my-objects/${object}`;
  for (const [role, bytes] of Object.entries(encodeFrame(scan))) FILES[`${directory}/${view}.${role}.png`] = bytes;
  FILES[`${directory}/camera.json`] = JSON.stringify(scan.camera);
}
const bin = await simulateScene(gpu, [], { container: 'bin', count: 3, seed: 3 });
FILES['bracket.stl'] = encodeBinaryStl(listGeometry(bin.meshes[0].mesh, 1000));
const taught = await gpu.run((scope) => renderTable(scope, createTableShot(25, ['polka dot mug', 0, 0])));
for (const [directory, frame] of Object.entries({
  taught,
  table: queries.scene,
  room: queries.place,
  bin: bin.frame,
})) {
  const { color, depth } = encodeFrame(frame);
  Object.assign(FILES, {
    [`${directory}/c.png`]: color,
    [`${directory}/d.png`]: depth,
    [`${directory}/camera.json`]: JSON.stringify(frame.camera),
  });
}

/** Runs programs in a directory that has the manual's files, and the package installed. */
function project() {
  const cwd = createDirectory(FILES);
  const bin = join(cwd, 'node_modules/.bin');
  mkdirSync(bin, { recursive: true });
  symlinkSync(resolve('.'), join(cwd, 'node_modules/cloudmatch'));
  symlinkSync(resolve('dist/cli.js'), join(bin, 'cloudmatch'));
  const env = { ...process.env, PATH: bin + delimiter + process.env.PATH, NO_COLOR: '1', FORCE_COLOR: undefined };
  return (line, input) => {
    const { status, stdout, stderr } = spawnSync(line, { cwd, env, input, shell: true, encoding: 'utf8' });
    expect(status, stderr).toBe(0);
    return stdout.trimEnd();
  };
}

describe('the examples', () => {
  const scripts = ['docs/library.md', 'docs/meshes.md', 'docs/tracking.md', 'README.md'].flatMap((page) =>
    readExamples(page, 'js'),
  );

  it.each([...new Map(scripts.map((script) => [script.code, script])).values()])(
    'of the library print $printed',
    ({ code, printed }) => expect(project()('node --input-type=module', code).split('\n')).toEqual(printed),
  );

  it('of the command line name the mug, the things on the table and the room', () => {
    const [{ code }, ...others] = readExamples('docs/command-line.md', 'sh');
    expect(others).toEqual([]);
    const run = project();
    const [, recognised, detected, located] = code
      .trim()
      .split('\n')
      .map((line) => run(line));
    expect(recognised).toMatch(/^mug.pcd: polka dot mug, confidence \d+%/);
    expect(detected.match(/^[a-z ]+?(?= +\d)/gm).sort()).toEqual(['lime soda can', 'polka dot mug', 'tea box']);
    expect(located).toMatch(/^room\/c.png: kitchen, confidence \d+%/);
  });

  it('of the guide run in turn', () => {
    const script = readExamples('docs/guide.md', 'sh').map(({ code }) => code);
    expect(project()(['set -e\n', ...script].join(''))).toMatch(
      /^mug +9\d .*mug.pcd: polka dot mug.*tea box.*c.png: kitchen/ms,
    );
  });

  it('of meshes find each bracket', () => {
    const run = project();
    const lines = readExamples('docs/meshes.md', 'sh')[0].code.trim().split('\n');
    const [inspected, enrolled, detected] = lines.map((line) => run(line));
    expect(inspected).toMatch(/^triangles +24$/m);
    expect(enrolled).toContain('bracket/bracket');
    expect(JSON.parse(detected).objects.filter(({ object }) => object === 'bracket')).toHaveLength(3);
  });

  it('of the README are among those', () => {
    const tested = readExamples('docs/guide.md', 'sh')
      .map(({ code }) => code)
      .join('');
    const asked = readExamples('README.md', 'sh').flatMap(
      ({ code }) => code.match(/cloudmatch (recognize|detect|locate).*/g) ?? [],
    );
    expect(asked.map((line) => tested.includes(line))).toEqual([true, true, true]);
  });

  it.runIf(spawnSync('python3', ['--version']).status === 0)('in Python talk to a server', () => {
    const [{ code, printed }] = readExamples('docs/command-line.md', 'python');
    expect([project()('python3', code)]).toEqual(printed);
  });
});

it('recognises an object and a place in the demo', () => {
  const output = project()('cloudmatch demo');
  expect(output).toMatch(/^An object: polka dot mug, confidence/m);
  expect(output.match(/^ +bracket, confidence \d+%, [0-2]\.\d mm and [0-4]\.\d°/gm)).toHaveLength(3);
  expect(output).toMatch(/^A room: kitchen, confidence/m);
});

it('serves the answers of the single commands, and carries on after bad requests', () => {
  const run = project();
  const [table, room] = ['table', 'room'].map((name) => ({ color: `${name}/c.png`, depth: `${name}/d.png` }));
  const requests = [
    { command: 'enroll', cloud: 'mug.pcd', object: 'mug' },
    { command: 'enroll', ...room, place: 'kitchen', camera: queries.place.camera },
    { command: 'recognize', cloud: 'gone.pcd' },
    { command: 'recognize', cloud: 'mug.pcd', unit: 'mm' },
    { command: 'fly' },
    { command: 'recognize', cloud: 'mug.pcd' },
    { command: 'locate', ...room },
    { command: 'detect', ...table },
  ].map((request, id) => JSON.stringify({ id, ...request }));
  const answers = run('cloudmatch serve --gallery g', ['{oops', '', ...requests].join('\r\n'))
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(answers).toMatchObject([
    { id: null, error: expect.stringContaining('JSON') },
    { id: 0, views: 1, added: 1 },
    { id: 1, views: 2, added: 1 },
    { id: 2, error: expect.stringContaining('gone.pcd: no such file') },
    { id: 3, error: expect.stringContaining('"unit"') },
    { id: 4, error: expect.stringContaining('command: should be recognize') },
    { id: 5, known: true, matches: [{ object: 'mug', view: 'mug' }] },
    { id: 6, known: true, matches: [{ place: 'kitchen' }] },
    { id: 7 },
  ]);

  const { objects } = JSON.parse(run('cloudmatch detect --color table/c.png --depth table/d.png --gallery g --json'));
  expect(answers.at(-1).objects).toEqual(objects);
  expect(objects.map(({ object }) => object).sort()).toEqual(['mug', null, null]);
  const { centroid, pose } = objects.find(({ object }) => object);
  expect([centroid[0], pose.length]).toEqual([expect.closeTo(-0.15, 1), 16]);
});

it.each(['--help', 'inspect mug.pcd'])('loads neither Dawn nor a shader for %s', (line) => {
  const hook = `export async function load(url, context, next) {
    const loaded = await next(url, context);
    if (url.includes('/webgpu/') || /@compute/.test(Buffer.from(loaded.source ?? ''))) throw new Error('Loaded ' + url);
    return loaded;
  }`;
  const directory = createDirectory({
    'hook.mjs': hook,
    'watch.mjs': "(await import('node:module')).register('./hook.mjs', import.meta.url);",
  });
  const watched = `node --import ${join(directory, 'watch.mjs')} ${resolve('dist/cli.js')}`;
  expect(project()(`${watched} ${line}`)).toMatch(/^(Usage|points)/);
});
