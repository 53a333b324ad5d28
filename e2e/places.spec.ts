import { expect } from 'playwright/test';
import { expectAccessible } from './checks';
import {
  button,
  countLayerPixels,
  dropFiles,
  expectDrawn,
  getRanking,
  getVerdict,
  openEmpty,
  SIMULATED_DIRECTORY,
  test,
} from './support';

const openPlaces = (page) => openEmpty(page, '/#domain=places');

test('learns a place from one frame, overlays a later one, and calls another place unknown', async ({ page }) => {
  await openPlaces(page);
  await dropFiles(page, 'Recognise', [`${SIMULATED_DIRECTORY}/lounge`]);
  await page.getByLabel('Name this place').fill('lounge');
  await page.keyboard.press('Enter');
  await expect(page.getByText('Saved 1 view.')).toBeVisible();
  await dropFiles(page, 'Recognise', [`${SIMULATED_DIRECTORY}/elsewhere`]);
  await expect(getVerdict(page)).toContainText(/^Unknown.*landmarks/);

  await dropFiles(page, 'Recognise', [`${SIMULATED_DIRECTORY}/somewhere`]);
  await expect(getVerdict(page)).toContainText(/^loungeConfidence/);
  await expect(page.getByRole('region', { name: 'Pose' })).toContainText(/Rotation1[34]\.\d°/);
  await expect(page.locator('.overlay line.inlier')).toHaveCount(24);
  expect(Math.min(...(await countLayerPixels(page, '.picture')))).toBeGreaterThan(50_000);
  await button(page, 'Overlay').click();
  await expect(page.locator('.legend')).toHaveText('no error4 cm or more');
});

test('locates a frame by the paper’s fusion, and re-ranks when a weight moves', async ({ page }) => {
  await openEmpty(page, '/#domain=places&method=scene-spin');
  await dropFiles(page, 'Add to gallery', [`${SIMULATED_DIRECTORY}/rooms`]);
  await expect(page.getByRole('region', { name: 'Gallery' })).toContainText('4 places, 4 views');
  await dropFiles(page, 'Recognise', [`${SIMULATED_DIRECTORY}/somewhere`]);
  const fused = getRanking(page, 'turn 0, light 50%').locator('strong');
  await expect(fused.first()).toHaveText('living room');
  await expect(page.getByRole('figure', { name: 'Best match' })).toContainText('living room');
  await expect(page.locator('svg[aria-label="SURF words"]')).toBeVisible();
  expect(Math.min(...(await countLayerPixels(page, '.picture')))).toBeGreaterThan(50_000);
  await expectAccessible(page, 'places');

  const [byShape, byImage] = await Promise.all(
    ['shape', 'image'].map((kind) =>
      page
        .getByRole('list', { name: `By ${kind} alone` })
        .locator('strong')
        .allTextContents(),
    ),
  );
  expect(byShape).not.toEqual(byImage);
  await page.getByRole('slider').press('End');
  await expect(fused).toHaveText(byImage);
  await page.getByRole('slider').press('Home');
  await expect(fused).toHaveText(byShape);

  await page.getByRole('button', { name: '3D' }).click();
  await expectDrawn(page);
  await page.getByRole('button', { name: 'Keypoint 1 of the query' }).press('Enter');
  await expect(page.locator('svg[aria-label="Spin image"] rect')).toHaveCount(200);
  await expect(page.locator('svg[aria-label="Shape distribution"]')).toBeVisible();
});

test('evaluates places, and plots a sweep', async ({ page }) => {
  await openPlaces(page);
  await dropFiles(page, 'Evaluate', [`${SIMULATED_DIRECTORY}/two-rooms`]);
  await expect(page.getByRole('heading', { name: '4 views of 2 places, each against all the others' })).toBeVisible();
  await expect(page.getByRole('table').locator('tbody tr')).toHaveCount(10);
  await page.getByRole('button', { name: 'Run this sweep' }).click();
  await expect(page.getByRole('region', { name: 'Sweeps' }).locator('path[data-pick]')).toHaveCount(2);
  await expectAccessible(page, 'an evaluation of places');
  await page.locator('rect', { hasText: 'kitchen taken for kitchen' }).click();
  await expect(page.getByRole('figure', { name: 'Right match' })).toContainText('kitchen');
});
