// Needs the built package as well as the site, so `npm run build` comes first.
import { execFileSync } from 'node:child_process';
import { globSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'playwright/test';
import { button, downloadByButton, dropFiles, openEmpty, SIMULATED_DIRECTORY, test } from './support';

const inFixtures = (path) => join(SIMULATED_DIRECTORY, path);
const CASES = [
  { command: 'recognize', domain: 'objects', gallery: 'gallery', query: 'query', expected: 'pear' },
  { command: 'detect', domain: 'objects', gallery: 'gallery', query: 'first-table', expected: 'pear' },
  { command: 'locate', domain: 'places', gallery: 'rooms', query: 'somewhere', expected: 'living room' },
];

function findFrameFiles(directory) {
  const find = (role) => globSync(`${directory}/**/*.${role}.png`)[0];
  return { color: find('color'), depth: find('depth'), mask: find('mask'), camera: join(directory, 'camera.json') };
}

function answerByCommandLine({ command, gallery, query }) {
  const run = (...args) => {
    const common = ['--gallery', test.info().outputPath('hosts.gallery'), '--json'];
    return JSON.parse(execFileSync('node', ['dist/cli.js', ...args, ...common], { stdio: 'pipe' }));
  };
  run('enroll', inFixtures(gallery));
  const files = Object.entries(findFrameFiles(inFixtures(query))).filter(([, path]) => path);
  const answer = run(command, ...files.flatMap(([role, path]) => [`--${role}`, path]));
  const { file, ...report } = answer.results?.[0] ?? answer;
  return report;
}

function answerByLibrary({ command, gallery, query }) {
  const program = `
    import { openEngine, readFrame } from 'cloudmatch';
    const engine = await openEngine();
    const gallery = await engine.openGallery();
    const { scans } = await (await engine.openDataset([${JSON.stringify(inFixtures(gallery))}])).read();
    await gallery.enroll(scans.map((scan) => ({ scan })));
    const frame = await readFrame(${JSON.stringify(findFrameFiles(inFixtures(query)))});
    console.log(JSON.stringify(await gallery.${command}(frame)));
    await engine.close();`;
  return JSON.parse(execFileSync('node', ['--input-type=module', '--eval', program], { stdio: 'pipe' }));
}

async function answerByPage(page, { domain, gallery, query }) {
  await openEmpty(page, `/#domain=${domain}`);
  await dropFiles(page, 'Add to gallery', [inFixtures(gallery)]);
  await expect(page.getByText(/^Saved \d views/)).toBeVisible();
  await button(page, 'Results').click();
  // A drag that begins before the tab has loaded ends when the tab replaces the element under it.
  await page.getByRole('heading', { name: /^Drop a folder of queries/ }).waitFor();
  await dropFiles(page, 'Answer all', [inFixtures(query)]);
  await expect(page.getByRole('heading', { name: /^1 answered/ })).toBeVisible();
  const { file, answer, label, right, ...report } = JSON.parse(await downloadByButton(page, 'Export JSON')).results[0];
  return report;
}

/** The browser and Node may use different adapters, which round differently. Everything but numbers must be equal. */
function allowRounding(value, key) {
  // It compares poses that fit about equally well, which amplifies the rounding.
  if (key === 'poseConfidence' && value !== null) return expect.closeTo(value, 0.7);
  if (typeof value === 'number') return expect.closeTo(value, value > 100 ? -2 : 1.5);
  if (Array.isArray(value)) return value.map((element) => allowRounding(element));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, allowRounding(field, name)]));
}

for (const testCase of CASES) {
  test(`the page, the command line and the library give the same answer to ${testCase.command} @ui`, async ({
    page,
  }) => {
    const answer = answerByLibrary(testCase);
    const names = answer.objects?.map(({ object }) => object) ?? [answer.matches[0].object ?? answer.matches[0].place];
    expect(names).toContain(testCase.expected);
    expect(answerByCommandLine(testCase)).toEqual(answer);
    expect(await answerByPage(page, testCase)).toEqual(allowRounding(answer));
  });
}
