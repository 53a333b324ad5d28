import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { decode } from 'fast-png';
import { test as base, expect } from 'playwright/test';
import { startUi } from './server';

export const SIMULATED_DIRECTORY = resolve('.cache/e2e');
export const listFiles = (directory) => readdirSync(directory).map((name) => join(directory, name));

/** Fails a test whose page throws or asks anything of another site. */
export const test = base.extend({
  /** In the project `ui`, each test has a server and a gallery file of its own. */
  baseURL: async ({ baseURL }, use, { project }) => {
    if (project.name !== 'ui') return use(baseURL);
    await using server = await startUi('--gallery', test.info().outputPath('served.gallery'));
    await use(new URL(server.url).origin);
  },
  page: async ({ page, baseURL }, use) => {
    const errors = [];
    page.on('pageerror', (error) => errors.push(error.message));
    page.on('request', (request) => !request.url().includes(baseURL) && errors.push(request.url()));
    await use(page);
    expect(errors).toEqual([]);
  },
});

/** Opens the page without waiting for its demo. */
export async function openEmpty(page, address = '/') {
  // The page cancels by itself, on this load only. By the time of a click from here, the demo may have loaded.
  await page.addInitScript((key) => {
    if (location.protocol === 'about:' || sessionStorage.getItem(key)) return;
    sessionStorage.setItem(key, 'used');
    new MutationObserver((_, observer) => {
      const cancelButton = document.querySelector('.task button');
      if (cancelButton) observer.disconnect();
      cancelButton?.click();
    }).observe(document, { childList: true, subtree: true });
  }, crypto.randomUUID());
  await page.goto(address);
  await expect(page.getByRole('button', { name: 'Load the simulated demo' })).toBeVisible();
}

/** Drags real files and directories onto a zone, as the desktop would. */
export async function dropFiles(page, zone, files) {
  const browser = await page.context().newCDPSession(page);
  const drag = (type, x, y) =>
    browser.send('Input.dispatchDragEvent', { type, x, y, data: { items: [], files, dragOperationsMask: 1 } });
  await drag('dragEnter', 700, 400);
  await drag('dragOver', 700, 400);
  const { x, y, width } = await page.getByRole('region', { name: `Drop zone: ${zone}` }).boundingBox();
  for (const type of ['dragOver', 'dragOver', 'drop']) await drag(type, x + width / 2, y + 100);
}

/** Writes a file for the running test, and returns its path. */
export function writeTestFile(name, contents) {
  writeFileSync(test.info().outputPath(name), contents);
  return test.info().outputPath(name);
}

/** What a click on a button saves. */
export async function downloadByButton(page, name) {
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, name).click()]);
  return readFileSync(await download.path());
}

export const getVerdict = (page) => page.getByRole('region', { name: 'Verdict' });
export const button = (within, name) => within.getByRole('button', { name, exact: true });
export const getGalleryPanel = (page) => page.getByRole('region', { name: 'Gallery', exact: true });
export const getRanking = (page, query) =>
  page.getByRole('list', { name: `Matches for ${query}` }).getByRole('listitem');

/** For each pane of the viewer, how many pixels change when a layer is hidden. */
export async function countLayerPixels(page, selector, panes = 2) {
  // The page's security policy forbids the style element that Playwright would add.
  const restyle = (rules) =>
    page.evaluate((text) => {
      document.adoptedStyleSheets = [new CSSStyleSheet()];
      document.adoptedStyleSheets[0].replaceSync(text);
    }, rules);
  const takeScreenshot = async (style) => {
    await restyle(`.notices { display: none } ${style}`);
    const image = decode(await page.locator('.viewer').screenshot());
    await restyle('');
    return image;
  };
  const [whole, without] = [
    await takeScreenshot(''),
    await takeScreenshot(`.viewer ${selector} { visibility: hidden }`),
  ];
  const counts = Array(panes).fill(0);
  for (let pixel = 0; pixel < whole.width * whole.height; pixel++) {
    const differs = [0, 1, 2].some(
      (c) => Math.abs(whole.data[whole.channels * pixel + c] - without.data[whole.channels * pixel + c]) > 12,
    );
    if (differs) counts[Math.floor(((pixel % whole.width) * panes) / whole.width)]++;
  }
  return counts;
}

export async function expectDrawn(page, panes = 2) {
  for (const [layer, minimum] of Object.entries({ canvas: 5000, circle: 200, line: 100 })) {
    await expect
      .poll(async () => Math.min(...(await countLayerPixels(page, layer, panes))), layer)
      .toBeGreaterThan(minimum);
  }
}

/** How many pixels of a 2D canvas have red, green and blue bytes that satisfy `predicate`. */
export async function countCanvasPixels(canvas, predicate) {
  const url = await canvas.evaluate((element) => element.toDataURL());
  const { data, channels } = decode(Uint8Array.fromBase64(url.split(',')[1]));
  let count = 0;
  for (let i = 0; i < data.length; i += channels) count += Number(predicate(data.subarray(i, i + 3)));
  return count;
}
