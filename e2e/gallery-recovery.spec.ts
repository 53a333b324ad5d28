import { readFileSync } from 'node:fs';
import { expect } from 'playwright/test';
import { readGallery } from '../tests/support/galleries';
import { readVersion1Dump, restoreDump } from '../tests/support/indexeddb';
import { button, downloadByButton, dropFiles, getGalleryPanel, openEmpty, test, writeTestFile } from './support';

const FIXTURE_PATH = 'tests/fixtures/version-2-edited.gallery';

/** Chromium caches the free space, so this waits until a write fails. */
async function exhaustQuota(page, origin) {
  const session = await page.context().newCDPSession(page);
  await session.send('Storage.overrideQuotaForOrigin', { origin, quotaSize: 1 });
  const tryWrite = () =>
    new Promise((resolve) => {
      const request = indexedDB.open('cloudmatch');
      request.onsuccess = () => {
        const tx = request.result.transaction('learned', 'readwrite');
        tx.objectStore('learned').put({}, 0);
        tx.oncomplete = tx.onabort = () => resolve(tx.error?.name);
        request.result.close();
      };
    });
  await expect.poll(() => page.evaluate(tryWrite)).toBe('QuotaExceededError');
}

test('opens the database of release 0.2.0 whole', async ({ page }) => {
  await page.goto('/icon.svg');
  await page.evaluate(restoreDump, readVersion1Dump());
  await page.goto('/');
  await getGalleryPanel(page).getByRole('combobox').selectOption('My gallery');
  await expect(getGalleryPanel(page)).toContainText('3 objects, 5 views');
  await button(page, 'Gallery actions').click();
  const exportedPath = writeTestFile('exported.gallery', await downloadByButton(page, 'Export as a file'));
  expect((await readGallery(exportedPath)).views).toEqual((await readGallery(FIXTURE_PATH)).views);
});

test('upgrades that database and removes views when the storage is full', async ({ page, baseURL }) => {
  await page.goto('/icon.svg');
  await page.evaluate(restoreDump, readVersion1Dump());
  await exhaustQuota(page, baseURL);
  await page.goto('/');
  await getGalleryPanel(page).getByRole('combobox').selectOption('My gallery');
  await expect(getGalleryPanel(page)).toContainText('5 views');
  await button(page, 'Remove cap').first().click();
  await expect(getGalleryPanel(page)).toContainText(/ [34] views/);
});

test('imports the intact views of a damaged file, and names the others', async ({ page }) => {
  const bytes = readFileSync(FIXTURE_PATH);
  bytes[3] ^= 1;
  bytes[bytes.indexOf('positions')] ^= 1;
  await openEmpty(page);
  await dropFiles(page, 'Add to gallery', [writeTestFile('damaged.gallery', bytes)]);
  await expect(page.getByRole('alert')).toContainText('is damaged at view 1 of 6 (scan, of objects/cap/cap)');
  await expect(getGalleryPanel(page)).toContainText('3 objects, 4 views');
});
