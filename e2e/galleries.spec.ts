import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect } from 'playwright/test';
import { createCloud } from '../src/data/cloud';
import { addFingerprints } from '../src/data/gallery';
import { range } from '../src/data/lists';
import { encodeGalleryBlob } from '../src/formats/gallery/blob';
import { createRandom, createTestView, createWavyCloud, formatAsciiPcd } from '../tests/support/clouds';
import { readGallery } from '../tests/support/galleries';
import { expectAccessible } from './checks';
import { button, dropFiles, getGalleryPanel, getRanking, openEmpty, test, writeTestFile } from './support';

const writeCloudFile = (name, seed) => writeTestFile(`${name}.pcd`, formatAsciiPcd(createWavyCloud(seed)));

/** A gallery file of `count` objects, each 24 kB of noise that no browser can compress. */
async function writeGalleryFile(name, count) {
  const noise = (i) => createCloud(Float32Array.from({ length: 6000 }, createRandom(i)));
  const views = await addFingerprints(range(count).map((i) => createTestView(noise(i), `${name} ${i}`)));
  const blob = await encodeGalleryBlob(views.map((each, index) => ({ change: 'add', viewId: index + 1, view: each })));
  return writeTestFile(`${name}.gallery`, Buffer.from(await blob.arrayBuffer()));
}

async function chooseAction(page, action) {
  await button(page, 'Gallery actions').click();
  await button(page, action).click();
}

async function submitName(page, name) {
  await page.getByRole('dialog').getByLabel('Name', { exact: true }).fill(name);
  await page.keyboard.press('Enter');
}

async function exportFile(page) {
  const saving = page.waitForEvent('download');
  await chooseAction(page, 'Export as a file');
  return (await saving).path();
}

test('keeps galleries across a reload, edits them with undo, and shares them as files', async ({ page }) => {
  await openEmpty(page, '/#method=shotcolor:d7');
  const files = [writeCloudFile('mug', 1), writeCloudFile('cap', 2)];
  await dropFiles(page, 'Add to gallery', files);
  await expect(page.getByText('Saved 2 views.')).toBeVisible();
  await dropFiles(page, 'Add to gallery', files);
  await expect(page.getByText('The gallery held 2 views already.')).toBeVisible();

  await page.reload();
  await expect(getGalleryPanel(page)).toContainText('2 objects, 2 views');
  await dropFiles(page, 'Recognise', [files[0]]);
  await expect(getRanking(page, 'mug').locator('strong')).toHaveText(['mug', 'cap']);

  await test.step('a lost device is replaced, and the ranking goes on', async () => {
    await page.workers()[0].evaluate(() => {
      const { createCommandEncoder } = GPUDevice.prototype;
      GPUDevice.prototype.createCommandEncoder = function () {
        GPUDevice.prototype.createCommandEncoder = createCommandEncoder;
        this.destroy();
        return this.createCommandEncoder();
      };
    });
    await button(page, 'D4').click();
    await expect(page.getByText('The GPU device was lost')).toBeVisible();
    await expect(page.getByText('SHOTCOLOR D4')).toBeVisible();
    await expect(getRanking(page, 'mug').locator('strong')).toHaveText(['mug', 'cap']);
    await expect(page.getByRole('alert')).toHaveCount(0);
  });

  await test.step('a relabelling and a removal reach the ranking', async () => {
    await button(page, 'Relabel mug').press('Enter');
    await expectAccessible(page, 'relabelling');
    await submitName(page, '<i>cup</i>');
    await expect(getRanking(page, 'mug').locator('strong')).toHaveText(['<i>cup</i>', 'cap']);
    await button(page, 'Remove cap').click();
    await expect(getRanking(page, 'mug')).toHaveCount(1);
    await button(page, 'Undo').last().click();
    await expect(getRanking(page, 'mug')).toHaveCount(2);
  });

  await test.step('the file holds the settings, and descriptions of those alone', async () => {
    await button(page, 'Settings').click();
    await page.getByLabel('Descriptor radius').fill('0.02');
    await page.getByLabel('Descriptor radius').press('Enter');
    await page.keyboard.press('Escape');
    await expect(async () => {
      const { views, settings } = await readGallery(await exportFile(page));
      expect(settings).toEqual({ descriptorRadius: 0.02 });
      expect(views.map(({ object, descriptions }) => [object, ...Object.keys(descriptions)])).toEqual([
        ['<i>cup</i>', expect.stringMatching(/ 0.02$/)],
        ['cap', expect.stringMatching(/ 0.02$/)],
      ]);
    }).toPass();
  });

  await test.step('another gallery merges files, and refuses a newer one', async () => {
    const file = readFileSync(await exportFile(page));
    await chooseAction(page, 'New gallery');
    await submitName(page, 'Second');
    await expect(getRanking(page, 'mug')).toHaveCount(0);
    const older = resolve('tests/fixtures/version-1.gallery');
    await dropFiles(page, 'Add to gallery', [
      writeTestFile('own', file),
      older,
      writeTestFile('newer', Buffer.from(file).fill(9, 12, 13)),
    ]);
    await expect(page.getByRole('alert')).toContainText('newer: has format version 9');
    await expect(getGalleryPanel(page)).toContainText('3 objects, 3 views');
    await button(page, 'Gallery actions').click();
    await expectAccessible(page, 'the gallery’s menu');
    await button(page, 'Delete gallery').click();
    await expect(getGalleryPanel(page)).toContainText('2 objects, 2 views');
    await button(page, 'Undo').last().click();
    await expect(getGalleryPanel(page)).toContainText('3 objects, 3 views');
  });
});

test('two tabs write at once, and each shows all that was saved', async ({ page, context }) => {
  const other = await context.newPage();
  await openEmpty(page);
  await openEmpty(other);
  const [shared, left, right] = await Promise.all(
    ['shared', 'left', 'right'].map((name) => writeGalleryFile(name, 70)),
  );
  await Promise.all([
    dropFiles(page, 'Add to gallery', [shared, left]),
    dropFiles(other, 'Add to gallery', [shared, right]),
  ]);
  for (const tab of [page, other]) await expect(getGalleryPanel(tab)).toContainText('210 objects, 210 views');

  await test.step('only the rows in sight exist', async () => {
    await getGalleryPanel(page).getByRole('listitem').first().hover();
    await page.mouse.wheel(0, 100_000);
    await expect(getGalleryPanel(page).locator('[aria-posinset="210"] img')).toHaveAttribute('src', /^blob:/);
    expect(await getGalleryPanel(page).getByRole('listitem').count()).toBeLessThan(40);
  });

  await test.step('a rename dialog keeps to its gallery when the other tab deletes that', async () => {
    await chooseAction(page, 'Rename gallery');
    await chooseAction(other, 'Delete gallery');
    await expect(page.getByText('has been deleted. My gallery is open instead.')).toBeVisible();
    await submitName(page, 'Renamed');
    await expect(page.getByRole('alert')).toHaveText('The gallery has been deleted');
    await expect(getGalleryPanel(page).getByRole('option')).toHaveText(['My gallery']);
  });
});

test('a full quota keeps the views that were saved, and says what was not', async ({ page, baseURL }) => {
  const browser = await page.context().newCDPSession(page);
  await browser.send('Storage.overrideQuotaForOrigin', { origin: baseURL, quotaSize: 6e6 });
  await openEmpty(page);
  await dropFiles(page, 'Add to gallery', [await writeGalleryFile('many', 400)]);
  await expect(page.getByRole('alert')).toContainText('of 400 views were not saved. The browser’s storage is full');
  const kept = 400 - Number.parseInt(await page.getByRole('alert').textContent(), 10);
  await expect(page.getByText(`Saved ${kept} views.`)).toBeVisible();
  await page.reload();
  expect((await readGallery(await exportFile(page))).views).toHaveLength(kept);

  await test.step('space can be freed even when none is left', async () => {
    await browser.send('Storage.overrideQuotaForOrigin', { origin: baseURL, quotaSize: 1 });
    await page.reload();
    await button(page, 'Remove many 0').click();
    await expect(getGalleryPanel(page)).toContainText(`${kept - 1} views`);
  });
});

test('a tab that is closed in mid-write leaves whole views', async ({ page, context }) => {
  await openEmpty(page);
  // Stalls the second transaction between a view's listing and its source.
  await page.workers()[0].evaluate(() => {
    const { add } = IDBObjectStore.prototype;
    let sources = 0;
    IDBObjectStore.prototype.add = function (...args) {
      if (this.name !== 'sources' || ++sources < 40) return add.apply(this, args);
      console.log('stalled');
      for (;;);
    };
  });
  const file = await writeGalleryFile('many', 64);
  const stalled = page.waitForEvent('console', (message) => message.text() === 'stalled');
  await dropFiles(page, 'Add to gallery', [file]);
  await stalled;
  await expect(page.getByText('Saved')).toHaveCount(0);
  await page.close();

  const next = await context.newPage();
  await next.goto('/');
  await expect(getGalleryPanel(next)).toContainText('32 objects, 32 views');
  await dropFiles(next, 'Add to gallery', [file]);
  await expect(next.getByText('Saved 32 views.')).toBeVisible();
  expect((await readGallery(await exportFile(next))).views).toEqual((await readGallery(file)).views);
});
