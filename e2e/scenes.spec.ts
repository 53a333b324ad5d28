import { basename, resolve } from 'node:path';
import { expect } from 'playwright/test';
import { createWavyCloud, formatAsciiPcd } from '../tests/support/clouds';
import { DATA, hasData } from '../tests/support/shared';
import { expectAccessible, expectFitsPhone } from './checks';
import {
  button,
  dropFiles,
  getGalleryPanel,
  getVerdict,
  openEmpty,
  SIMULATED_DIRECTORY,
  test,
  writeTestFile,
} from './support';

const getObjectRows = (page) => page.getByRole('list', { name: 'Things in the scene' }).getByRole('button');
const names = (page) => getObjectRows(page).locator('strong');

async function submitName(page, text) {
  await page.getByLabel('Name this object').fill(text);
  await page.keyboard.press('Enter');
}

test('learns an object from a scene, and finds it in the next @ui', async ({ page }) => {
  await openEmpty(page);
  await dropFiles(page, 'Add to gallery', [`${SIMULATED_DIRECTORY}/first-table`]);
  await expect(page.getByText('Opened 1 scene without saving')).toBeVisible();
  await expect(names(page)).toHaveText(['Segment 1', 'Segment 2', 'Segment 3']);
  await expect(getGalleryPanel(page).getByRole('listitem')).toHaveCount(0);

  await test.step('the bottle and its cap are joined by keyboard, and named', async () => {
    await getObjectRows(page).first().press('Enter');
    await getObjectRows(page).last().press('Shift+Enter');
    await expect(getObjectRows(page).and(page.locator('[aria-pressed="true"]'))).toHaveCount(2);
    await submitName(page, '<b>bottle');
    await expect(names(page)).toHaveText(['<b>bottle', 'Unknown 2']);
    await expect(getVerdict(page)).toContainText('<b>bottle');
    await expectAccessible(page, 'a scene');
    await expectFitsPhone(page, 'a scene');
  });

  await page.reload();
  await expect(getGalleryPanel(page)).toContainText('1 object, 1 view');
  await dropFiles(page, 'Recognise', [`${SIMULATED_DIRECTORY}/second-table`]);
  await expect(names(page)).toHaveText(['<b>bottle', /^Unknown/]);

  await test.step('a click on the thing shows its pose, and then its match', async () => {
    const { x, y, width, height } = await page.locator('.box:not(.faint) path').boundingBox();
    await page.mouse.click(x + width / 2, y + height / 2);
    await expect(page.getByRole('region', { name: 'Pose' })).toContainText(/Overlap\d\d+%/);
    await button(page, 'Show the match').click();
    await expect(page.getByRole('figure', { name: 'Best match' })).toContainText('<b>bottle');
    await button(page, 'Back to the scene').click();
  });

  await test.step('the crop box cuts out points to name', async () => {
    await getObjectRows(page).last().click();
    await expect(getVerdict(page)).toContainText('Unknown');
    await button(page, 'Crop box').click();
    const slide = async (face, metres) => {
      const slider = page.getByRole('slider', { name: face });
      await slider.fill(`${Number((Number(await slider.inputValue()) + metres).toFixed(3))}`);
    };
    for (const face of ['Left', 'Bottom', 'Back']) await slide(face, 0.054);
    for (const face of ['Right', 'Front']) await slide(face, -0.054);
    await button(page, 'Cut out').click();
    await expect(getObjectRows(page).and(page.locator('[aria-pressed="true"]'))).toHaveCount(0);
    await submitName(page, 'can');
    await expect(names(page)).toContainText(['can']);
  });

  await test.step('one click says that it is no scene', async () => {
    await button(page, 'One object').click();
    await expect(getObjectRows(page)).toHaveCount(0);
    await expect(getVerdict(page)).toContainText(/^UnknownIt is .* times the size of the largest/);
  });
});

test('downloads the real samples only when asked, and keeps them out of the stored gallery', async ({
  page,
  baseURL,
}) => {
  await openEmpty(page);
  await dropFiles(page, 'Add to gallery', [writeTestFile('mine.pcd', formatAsciiPcd(createWavyCloud(1)))]);
  await expect(getGalleryPanel(page)).toContainText('1 object, 1 view');
  // The worker asks this server instead of the real one.
  await page.workers()[0].evaluate((home) => {
    const real = fetch;
    self.fetch = (url, options) => real(`${home}/samples/${url.split('/').pop()}`, options);
  }, baseURL);
  const offer = page.getByRole('button', { name: 'Try real samples' });
  await page.context().route(`${baseURL}/samples/*`, (route) => route.abort());
  await offer.click();
  await expect(page.getByRole('alert')).toContainText('could not be downloaded. Are you offline?');
  await expect(getGalleryPanel(page)).toContainText('1 object, 1 view');
  if (!hasData) return;

  await page
    .context()
    .route(`${baseURL}/samples/*`, (route) =>
      route.fulfill({ path: `${DATA}/samples/${basename(route.request().url())}` }),
    );
  await offer.click();
  await expect(getGalleryPanel(page)).toContainText(/Richtsfeld.*model-labelled/);
  await expect(names(page)).toContainText(['cookie_tin']);
  await button(page, 'Back to my gallery').click();
  await expect(getGalleryPanel(page)).toContainText('1 object, 1 view');
});

if (hasData) {
  test('opens a real frame whose mask labels several things as a scene', async ({ page }) => {
    await openEmpty(page);
    const images = ['color', 'depth', 'mask'].map((role) => `scenes/learn15.${role}.png`);
    const files = [...images, 'camera.json'].map((file) => resolve(DATA, 'tabletop', file));
    await dropFiles(page, 'Add to gallery', files);
    await expect(getObjectRows(page)).toHaveCount(3);
    await expect(getGalleryPanel(page).getByRole('listitem')).toHaveCount(0);
    await dropFiles(page, 'Evaluate', files);
    await expect(page.getByText('has a mask that labels several things')).toBeVisible();
  });
}
