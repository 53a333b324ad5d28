import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'vite';
import { beforeAll, describe, expect, it } from 'vitest';
import { validateViews } from '../src/engine/enrolment';
import { Recognizer } from '../src/engine/recognizer';
import { DEFAULT_SETTINGS as settings } from '../src/methods/settings';
import { createOutdatedKeyFilter, listPaperMethods, parseMethods } from '../src/methods/table';
import { createCapture, createTestView, createWavyCloud, formatAsciiPcd } from './support/clouds';
import { createDirectory } from './support/directories';
import { gpu } from './support/gpu';

describe('a method that is added as one directory and one row', () => {
  const outputDirectory = resolve('.cache/method-table');
  const addRow = {
    name: 'add-row',
    transform: (code, id) =>
      id.endsWith('src/methods/table.ts')
        ? `import { pointCount } from '../../tests/fixtures/point-count/method';\n${code.replace(/(const METHODS = \[[^\]]*)/, '$1, pointCount')}`
        : null,
  };
  beforeAll(() =>
    build({ configFile: 'vite.package.config.ts', plugins: [addRow], build: { outDir: outputDirectory } }),
  );

  const createFiles = () =>
    createDirectory({
      'set/things/small/a.pcd': formatAsciiPcd(createWavyCloud(1, 600)),
      'set/things/small/b.pcd': formatAsciiPcd(createWavyCloud(2, 610)),
      'set/things/large/a.pcd': formatAsciiPcd(createWavyCloud(3, 900)),
      'set/things/large/b.pcd': formatAsciiPcd(createWavyCloud(4, 920)),
      // The shape of a small object, so that only this method takes it for the large one.
      'query.pcd': formatAsciiPcd(createWavyCloud(1, 893)),
    });
  const runNode = (directory, ...args) => {
    const { stdout, stderr, status } = spawnSync(process.execPath, args, { cwd: directory, encoding: 'utf8' });
    expect(status, stderr).toBe(0);
    return JSON.parse(stdout);
  };

  it('enrols, recognises and is evaluated on the command line', () => {
    const directory = createFiles();
    const runCommand = (line) =>
      runNode(
        directory,
        join(outputDirectory, 'cli.js'),
        ...`${line} --method point-count --units m --json`.split(' '),
      );
    runCommand('enroll set --gallery things.gallery');
    expect(readFileSync(join(directory, 'things.gallery')).includes('point-count 1')).toBe(true);
    expect(runCommand('recognize query.pcd --gallery things.gallery').results[0].matches).toMatchObject([
      { object: 'large', distance: 7 },
      { object: 'small', distance: 283 },
    ]);
    expect(runCommand('evaluate objects set --report report').results).toMatchObject([
      { method: 'point-count', object: 100 },
    ]);
    expect(existsSync(join(directory, 'report'))).toBe(true);
  });

  it('recognises through the library', () => {
    const program = `
      const { openEngine, readCloud } = await import(process.argv[1]);
      const engine = await openEngine();
      const gallery = await engine.openGallery();
      const read = (path) => readCloud(path, { units: 'm' });
      for (const object of ['small', 'large']) await gallery.enroll({ object, scan: await read('set/things/' + object + '/a.pcd') });
      console.log(JSON.stringify(await gallery.recognize(await read('query.pcd'), { method: 'point-count', top: 1 })));
      await engine.close();`;
    const report = runNode(createFiles(), '--input-type=module', '--eval', program, join(outputDirectory, 'node.js'));
    expect(report.matches).toMatchObject([{ object: 'large', distance: 7 }]);
  });
});

describe('the table of methods', () => {
  it('gives each domain its default, unless one of its methods is named', () => {
    expect(parseMethods([])).toEqual(['patches', 'landmarks']);
    expect(parseMethods(['surf'])).toEqual(['surf', 'patches']);
    expect(parseMethods(['paper'])).toEqual([...listPaperMethods('objects'), ...listPaperMethods('places')]);
    expect(() => parseMethods(['surf'], 'objects')).toThrow('no method "surf"');
  });

  // Release 0.2.0 stored descriptions under these keys.
  it.each([
    ['pfhrgb 1 color 0.01 0.01 1e-7 true 0.05', { descriptorRadius: 0.04 }, { regionRadius: 0.5 }],
    ['pfhrgb 1 0.7 256 0.1 0.02 12 0 on surf 1 100', { regionRadius: 0.5 }, { descriptorRadius: 0.04 }],
    ['surf 1 100', { surfThreshold: 50 }, { holeSize: 3 }],
  ])('outdates "%s" by %j, but not by %j', (key, relevant, irrelevant) => {
    const isOutdated = (changes) => createOutdatedKeyFilter({ ...settings, ...changes })(key);
    expect([{}, irrelevant, relevant].map(isOutdated)).toEqual([false, false, true]);
  });

  it('refuses a view only if no method can match it', async () => {
    const views = [createTestView(createWavyCloud(1), 'hills'), createTestView(createWavyCloud(4, 3, 1), 'dust')];
    const reasons = await validateViews(gpu, views, { methods: ['patches', 'shotcolor:d4', 'landmarks'], settings });
    expect(reasons).toEqual([undefined, expect.stringContaining('gives no descriptors')]);
  });
});

it('explains a match at the pose that it is given', async () => {
  const recognizer = new Recognizer(gpu, [createTestView(createWavyCloud(1), 'hills')]);
  const [query, options] = [createCapture(createWavyCloud(1)), { method: 'patches', settings, limit: 1 }];
  const [{ matches }] = await recognizer.recognize([query], options);
  const explainMatch = async (match) => (await recognizer.explain(query, [match], options)).pairs[0].fit;
  const fit = await explainMatch(matches[0]);
  const { alignment } = matches[0];
  expect(fit).toMatchObject({ pose: alignment.pose, overlap: alignment.overlap, residual: alignment.residual });
  expect(fit.errors.filter(Number.isFinite).length).toBeGreaterThan(0.9 * fit.errors.length);

  const displaced = { ...alignment, pose: fit.pose.with(11, fit.pose[11] + 0.2) };
  const { pose, errors } = await explainMatch({ ...matches[0], alignment: displaced });
  expect(pose).toEqual(displaced.pose);
  expect(errors.some(Number.isFinite)).toBe(false);
});
