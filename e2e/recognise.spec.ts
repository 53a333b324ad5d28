import { gzipSync } from 'node:zlib';
import { expect } from 'playwright/test';
import { computeRotationAngle, IDENTITY } from '../src/data/pose';
import { createWavyCloud, formatAsciiPcd } from '../tests/support/clouds';
import { DATA, hasData } from '../tests/support/shared';
import { expectAccessible } from './checks';
import {
  button,
  countLayerPixels,
  downloadByButton,
  dropFiles,
  expectDrawn,
  getGalleryPanel,
  getRanking,
  getVerdict,
  openEmpty,
  SIMULATED_DIRECTORY,
  test,
  writeTestFile,
} from './support';

const FIRST_SCREEN_BYTES = 400_000;

test('opens on a simulated query, with its verdict and its pose', async ({ page, context }) => {
  const scripts = new Set();
  context.on('request', (request) => request.url().endsWith('.js') && scripts.add(request.url()));
  await page.goto('/');
  const match = page.getByRole('figure', { name: 'Best match' });
  await expect(match).toContainText('polka dot mug');
  await expect(match).toContainText('Simulated');
  await expect(getVerdict(page)).toHaveText(/^polka dot mugConfidence 9\d%$/);
  await expectDrawn(page);

  await test.step('the interface, the worker and the 3D view need little script', async () => {
    expect([...scripts].join()).toContain('/worker-');
    let bytes = 0;
    for (const url of scripts) bytes += gzipSync(await (await fetch(url)).arrayBuffer()).length;
    console.log(`The first screen and its match load ${Math.round(bytes / 1000)} kB of gzipped script.`);
    expect(bytes).toBeLessThan(FIRST_SCREEN_BYTES);
  });

  await test.step('both clouds turn together', async () => {
    const getPositions = () =>
      Promise.all(
        ['the query', 'Best match'].map((side) =>
          page.getByRole('button', { name: `Keypoint 1 of ${side}` }).getAttribute('cx'),
        ),
      );
    const before = await getPositions();
    await page.mouse.move(300, 200);
    await page.mouse.down();
    await page.mouse.move(350, 200);
    await page.mouse.up();
    await expect.poll(async () => (await getPositions()).map((place, i) => place !== before[i])).toEqual([true, true]);
    await page.getByRole('button', { name: 'Fit' }).click();
  });

  await test.step('a keypoint shows its own link', async () => {
    await button(page, 'Keypoint 3 of the query').press('Enter');
    await expect(page.locator('.overlay line')).toHaveCount(1);
  });

  await test.step('the overlay is coloured by error, and its pose can be saved', async () => {
    await button(page, 'Overlay').click();
    await expect(page.locator('.legend')).toHaveText('no error5 mm or more');
    await expect.poll(async () => (await countLayerPixels(page, 'canvas', 1))[0]).toBeGreaterThan(20_000);
    await expectAccessible(page, 'an overlay');
    const { pose, overlap } = JSON.parse(await downloadByButton(page, 'Export the pose as JSON'));
    // The camera is 12° farther round, and 7° higher.
    expect(Math.abs(computeRotationAngle(pose, IDENTITY) - Math.hypot(12, 7))).toBeLessThan(2);
    await expect(page.getByRole('region', { name: 'Pose' })).toContainText(`Overlap${Math.round(100 * overlap)}%`);
    expect(`${await downloadByButton(page, 'Export the pose as TXT')}`.trim().split(/\s/).map(Number)).toEqual(pose);
  });

  await test.step('the table is a scene, and leaving one of its objects for another query is no error', async () => {
    await page.getByTitle('Simulated table').click();
    await page.getByRole('list', { name: 'Things in the scene' }).getByRole('button', { name: 'tea box' }).click();
    await expect(getVerdict(page)).toContainText('tea box');
    await page.getByTitle('Simulated cherry cola can').click();
    await expect(match).toContainText('cherry cola can');
    await expect(page.getByRole('alert')).toHaveCount(0);
  });

  await test.step('a new object is unknown until it is named, which stores nothing of the demo', async () => {
    await page.getByTitle('Simulated pear').click();
    await expect(getVerdict(page)).toContainText(/^Unknown.*nearest object/);
    await expect(getRanking(page, 'turn 32, tilt 32')).toHaveCount(14);
    await page.getByLabel('Name this object').fill('my pear');
    await page.keyboard.press('Enter');
    await expect(getVerdict(page)).toContainText('my pear');
    await expect(getGalleryPanel(page)).toContainText('15 objects, 15 views. Your own will replace them.');
  });

  await test.step('Results marks the demo’s answers, and offers to continue after Stop', async () => {
    await button(page, 'Results').click();
    await page.getByRole('button', { name: /open queries/ }).click();
    await button(page, 'Stop').dispatchEvent('click');
    await expect(button(page, 'Continue')).toBeVisible();
    await expect(page.getByRole('heading', { name: /answered/ })).toContainText('Simulated gallery');
  });
});

test('recognises dropped frames, and looks inside the paper’s methods', async ({ page }) => {
  await openEmpty(page);
  await dropFiles(page, 'Add to gallery', [`${SIMULATED_DIRECTORY}/gallery`]);
  await expect(getGalleryPanel(page)).toContainText('3 objects, 3 views');
  await dropFiles(page, 'Recognise', [`${SIMULATED_DIRECTORY}/stranger`]);
  await expect(getVerdict(page)).toContainText('Unknown');
  await dropFiles(page, 'Recognise', [`${SIMULATED_DIRECTORY}/query`]);
  await expect(getVerdict(page)).toContainText(/^pearConfidence/);

  const matches = getRanking(page, 'turn 25, tilt 30');
  await button(page, 'Paper’s').click();
  await expect(getVerdict(page)).toContainText(/^pearThe nearest/);
  await expect(page.locator('svg[aria-label="Adds to the distance"]')).toBeVisible();
  await expectDrawn(page);
  expect(`${await downloadByButton(page, 'Query’s descriptors')}`).toMatch(/^.NUMPY.*'shape': \(\d+, 250/s);

  await test.step('a keypoint shows its support and its descriptor', async () => {
    await button(page, 'Keypoint 1 of the query').press('Enter');
    await expect(page.getByText(/neighbours within 5 cm. Shown with its nearest partner/)).toBeVisible();
    await expect(page.locator('svg[aria-label="Value"]')).toBeVisible();
    await expect(page.locator('.overlay line')).toHaveCount(1);
  });

  await test.step('each colouring gives another picture', async () => {
    const pictures = new Set();
    for (const name of ['Colour', 'Depth', 'Normals', 'Harris', 'Similarity']) {
      await button(page, name).click();
      pictures.add((await page.screenshot({ clip: { x: 260, y: 180, width: 800, height: 360 } })).toString('base64'));
    }
    expect(pictures.size).toBe(5);
  });

  const before = await matches.first().textContent();
  await button(page, 'SHOTCOLOR').click();
  await button(page, 'D4').click();
  await expect(page.getByText('SHOTCOLOR D4')).toBeVisible();
  expect(await matches.first().textContent()).not.toBe(before);
  await matches.nth(2).click();
  await expect(page.getByRole('figure', { name: 'Match 3' })).toBeVisible();

  await button(page, 'Remove pear').click();
  await expect(matches).toHaveCount(2);
  const withDefaults = await matches.first().textContent();
  await button(page, 'Settings').click();
  await page.getByLabel('Descriptor radius').fill('0.02');
  await page.getByLabel('Descriptor radius').press('Enter');
  await expect(matches.first()).not.toHaveText(withDefaults);
});

if (hasData) {
  test('recognises a real Kinect cloud', async ({ page }) => {
    const clouds = (...names) => names.map((name) => `${DATA}/turntable/clouds/${name}.pcd`);
    await openEmpty(page);
    await dropFiles(
      page,
      'Add to gallery',
      clouds('apple_1_1_41', 'ball_1_1_41', 'banana_1_1_121', 'camera_1_1_41', 'camera_1_4_41'),
    );
    await expect(page.getByRole('region', { name: 'Gallery' })).toContainText('4 objects, 5 views');
    await dropFiles(page, 'Recognise', clouds('banana_1_2_121'));
    await expect(getRanking(page, 'banana_1_2_121').first()).toContainText('banana_1');
    await expect(page.getByRole('figure', { name: 'Best match' })).toContainText('banana_1');
    await expectDrawn(page);
  });
}

test('names each bad file of a drop, and loads the others', async ({ page }) => {
  const good = formatAsciiPcd(createWavyCloud(1));
  const files = { 'empty.pcd': '', 'cut.pcd': good.slice(0, 900), 'notes.txt': 'hello', '<b>good<b>.pcd': good };
  await openEmpty(page);
  await dropFiles(
    page,
    'Recognise',
    Object.entries(files).map(([name, contents]) => writeTestFile(name, contents)),
  );
  await expect(page.getByRole('alert').getByRole('listitem')).toHaveText([
    /^cut.pcd: is truncated/,
    'empty.pcd: is empty',
    /^notes.txt: is not a PCD/,
  ]);
  await expect(page.getByRole('figure', { name: 'Query' })).toContainText('<b>good<b>');
});

test('says what to do in a browser without WebGPU', async ({ playwright, launchOptions, baseURL }) => {
  const browser = await playwright.chromium.launch({
    ...launchOptions,
    args: ['--disable-gpu', '--disable-features=WebGPUService'],
  });
  const page = await browser.newPage();
  await page.goto(baseURL);
  await expect(page.getByRole('heading', { name: 'Cloudmatch needs WebGPU' })).toBeVisible();
  await expect(page.getByText('npx cloudmatch ui')).toBeVisible();
  await browser.close();
});
