import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import jpeg from 'jpeg-js';
import { expect } from 'playwright/test';
import { summariseCloud } from '../src/data/cloud';
import { parseCloud } from '../src/formats/clouds/parse';
import { decodeColor } from '../src/formats/images/decode';
import { createWavyCloud, formatAsciiPcd } from '../tests/support/clouds';
import { encodePng } from '../tests/support/png';
import { expectAccessible, listPolicyViolations } from './checks';
import {
  button,
  dropFiles,
  getGalleryPanel,
  getRanking,
  listFiles,
  openEmpty,
  SIMULATED_DIRECTORY,
  test,
  writeTestFile,
} from './support';

const queries = (page) => page.getByRole('region', { name: 'Queries' });
const chooseUnits = (scope, units) => scope.getByRole('combobox', { name: 'Units' }).selectOption(units);

test('shows the units that it assumed, changes them, and exports the cloud', async ({ page }) => {
  await openEmpty(page);
  await dropFiles(page, 'Add to gallery', [
    writeTestFile('mug.pcd', formatAsciiPcd(createWavyCloud(1), 1000)),
    writeTestFile('cap.pcd', formatAsciiPcd(createWavyCloud(2))),
  ]);
  const note = (name) => page.getByRole('status').filter({ hasText: `${name}.pcd` });
  await expect(note('mug')).toContainText(/Read in mm, [\d.]+ cm across/);

  await test.step('a view that is no object in other units stays as it was', async () => {
    await chooseUnits(note('mug'), 'm');
    await expect(page.getByText('Opened 1 scene without saving')).toBeVisible();
    await button(page, 'Add uncut').click();
    await expect(page.getByRole('alert')).toContainText('mug.pcd: gives no descriptors');
    await expect(getGalleryPanel(page)).toContainText('2 objects, 2 views');
  });

  await dropFiles(page, 'Recognise', [writeTestFile('query.pcd', formatAsciiPcd(createWavyCloud(1), 1000))]);
  await expect(getRanking(page, 'query').first()).toContainText('mug');
  await chooseUnits(queries(page), 'cm');
  await expect(queries(page)).toContainText('Read in cm');
  await chooseUnits(queries(page), 'mm');
  await expect(queries(page)).toContainText('Read in mm');
  await expect(queries(page).getByTitle('query')).toHaveCount(1);

  for (const format of ['PCD', 'PLY']) {
    const saving = page.waitForEvent('download');
    await button(page, `Export the query as ${format}`).click();
    const { cloud } = parseCloud(readFileSync(await (await saving).path()));
    expect(summariseCloud(cloud).min).toEqual(
      summariseCloud(createWavyCloud(1)).min.map((value) => expect.closeTo(value, 5)),
    );
  }
});

test('asks for a missing camera, and replaces a saved view that is read anew', async ({ page }) => {
  await openEmpty(page, '/#domain=places');
  await dropFiles(page, 'Add to gallery', listFiles(`${SIMULATED_DIRECTORY}/somewhere/living room`));
  await expect(page.getByText('no camera file came with it')).toBeVisible();
  await expect(page.getByRole('alert')).toHaveCount(0);
  await expectAccessible(page, 'a question');
  await button(page, 'kinect2').click();
  await expect(page.getByRole('alert')).toContainText('is for images of 512 × 424');
  await button(page, 'kinect').click();
  await expect(page.getByText('Read with kinect, at 1000 depth units a metre.')).toBeVisible();
  await page.getByRole('combobox', { name: 'Camera' }).selectOption('xtion');
  await expect(page.getByText('Read with xtion')).toBeVisible();
  await expect(getGalleryPanel(page)).toContainText('1 place, 1 view');

  await test.step('a .mat file brings its own camera', async () => {
    await dropFiles(page, 'Recognise', [resolve('tests/fixtures/nyu.mat')]);
    await expect(queries(page)).toContainText('48 points');
  });
});

test('asks whether images are rectified, and decodes the same pixels as Node', async ({ page }) => {
  const size = { width: 64, height: 48 };
  const color = jpeg.encode({ ...size, data: new Uint8Array(4 * 64 * 48).map((_, i) => (i * i) % 251) }).data;
  const encodeGrey = (bitDepth, getSamples) =>
    encodePng({ ...size, colorType: 0, interlaced: true, bitDepth, getSamples });
  await openEmpty(page);
  await dropFiles(page, 'Recognise', [
    writeTestFile('a.color.jpg', color),
    writeTestFile(
      'a.depth.png',
      encodeGrey(16, (x, y) => [700 + Math.round(Math.hypot(x - 32, y - 24))]),
    ),
    writeTestFile(
      'a.mask.png',
      encodeGrey(1, (_, y) => [Number(y < 40)]),
    ),
    writeTestFile('camera.yaml', 'K: [500, 0, 32, 0, 500, 24, 0, 0, 1]\nP: [400, 0, 32, 0, 0, 400, 24, 0, 0, 0, 1, 0]'),
  ]);
  await expect(page.getByText('both raw and rectified images')).toBeVisible();
  await button(page, 'Rectified').click();
  const saving = page.waitForEvent('download');
  await button(page, 'Export the query as PCD').click();
  const { cloud } = parseCloud(readFileSync(await (await saving).path()));
  expect(cloud.colors).toEqual((await decodeColor(color)).data.subarray(0, 3 * 64 * 40));
  expect(cloud.positions[0]).toBeCloseTo((-32 / 400) * 0.74, 5);
  expect(await listPolicyViolations(page)).toEqual([]);
});
