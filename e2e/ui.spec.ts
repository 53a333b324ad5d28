// What only `cloudmatch ui` and `npm start` do. The tests that are tagged @ui in other files run through it as well.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'playwright/test';
import { createServer } from 'vite';
import { expectAccessible, listPolicyViolations } from './checks';
import { startUi } from './server';
import { dropFiles, expectDrawn, getGalleryPanel, getVerdict, SIMULATED_DIRECTORY, writeTestFile } from './support';

const DEMO_VERDICT = /^polka dot mugConfidence \d+%/;

test('with an empty gallery file, the demo is matched without a click and is not stored', async ({ page }) => {
  const path = writeTestFile('empty.gallery', '');
  await using server = await startUi('--gallery', path);
  await page.goto(server.url);
  expect(await page.evaluate(async () => (await navigator.gpu?.requestAdapter()) ?? null)).toBeNull();
  await expect(getVerdict(page)).toHaveText(DEMO_VERDICT);
  await expectDrawn(page);
  expect(await listPolicyViolations(page)).toEqual([]);
  expect(readFileSync(path)).toHaveLength(0);
});

test('says that the server has stopped, and carries on when it is back', async ({ page }) => {
  const path = test.info().outputPath('missing.gallery');
  await using first = await startUi('--gallery', path);
  await page.goto(first.url);
  await expect(getVerdict(page)).toHaveText(DEMO_VERDICT);
  expect(existsSync(path)).toBe(false);
  await dropFiles(page, 'Add to gallery', [join(SIMULATED_DIRECTORY, 'gallery')]);
  await expect(getGalleryPanel(page)).toContainText('3 views. Kept in the gallery file.');
  await dropFiles(page, 'Recognise', [join(SIMULATED_DIRECTORY, 'query')]);
  await expect(getVerdict(page)).toContainText('pear');

  await first.stop();
  const { port } = new URL(first.url);
  await expect(page.getByRole('alert')).toContainText(`cloudmatch ui --port ${port} --gallery missing.gallery`);
  await expectAccessible(page, 'a stopped server');

  await using _second = await startUi('--gallery', path, '--port', port);
  await expect(page.getByRole('alert')).toBeHidden();
  await expect(getGalleryPanel(page)).toContainText('3 views.');
  await expect(getVerdict(page)).toContainText('pear');
  await expect.poll(() => page.evaluate(() => indexedDB.databases())).toEqual([]);
});

test('a page of another origin cannot open the engine’s socket', async ({ page }) => {
  await using server = await startUi();
  const openSocket = (url) =>
    new Promise((resolve) => {
      const socket = new WebSocket(url);
      socket.onopen = socket.onerror = ({ type }) => resolve(type);
    });
  // A text file has no security policy, and under another name it is of another origin.
  await page.goto(`${server.url}licences.txt`);
  expect(await page.evaluate(openSocket, `${server.url}engine`)).toBe('open');
  await page.goto(`${server.url.replace('127.0.0.1', 'localhost')}licences.txt`);
  expect(await page.evaluate(openSocket, `${server.url}engine`)).toBe('error');
});

test('the development server of npm start answers for a browser without an adapter', async ({ page }) => {
  const server = await (await createServer({ logLevel: 'error', server: { port: 0, watch: null } })).listen();
  await page.goto(server.resolvedUrls.local[0]);
  await expect(getVerdict(page))
    .toHaveText(DEMO_VERDICT)
    .finally(() => server.close());
});
