// Firefox has a WebGPU of its own (wgpu and naga). Playwright drives only its own build of it, so Puppeteer does here.
import { mkdirSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { test as base, expect } from 'playwright/test';
import { launch } from 'puppeteer-core';
import { build, preview } from 'vite';
import { findFirefox, findLavapipe } from '../tools/browser';
import { loadShader, readShaderSources } from '../tools/shaders';

const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern
  page: async ({}, use) => {
    await using browser = await launch({
      browser: 'firefox',
      executablePath: findFirefox(),
      extraPrefsFirefox: { 'dom.webgpu.enabled': true, 'gfx.webgpu.ignore-blocklist': true },
      env: { ...process.env, VK_ICD_FILENAMES: findLavapipe(), MOZ_CRASHREPORTER_DISABLE: '1' },
      defaultViewport: { width: 1440, height: 900 },
      protocolTimeout: test.info().timeout,
    });
    const page = await browser.newPage();
    const errors = [];
    page.on('pageerror', (error) => errors.push(error.message));
    await use(page);
    expect(errors).toEqual([]);
  },
});

test('every kernel compiles, with its Boolean constants off and on', async ({ page, baseURL }) => {
  const sources = readShaderSources();
  const shaders = await Promise.all(Object.keys(sources).map((path) => loadShader(sources, path)));
  const pipelines = shaders.flatMap(({ kernel, overrideNames }) => {
    if (!kernel) return [];
    const flags = overrideNames.filter((name) => kernel.code.includes(`override ${name}: bool`));
    return (flags.length > 0 ? [0, 1] : [1]).map((value) => ({
      ...kernel,
      constants: Object.fromEntries(overrideNames.map((name) => [name, flags.includes(name) ? value : 1])),
    }));
  });
  expect(pipelines.length).toBeGreaterThan(50);

  // WebGPU needs a secure origin, and this address starts no work of its own.
  await page.goto(`${baseURL}/licences.txt`);
  const device = await page.evaluateHandle(async () => (await navigator.gpu.requestAdapter()).requestDevice());
  const compile = async (device, { code, constants }) => {
    const module = device.createShaderModule({ code });
    const { messages } = await module.getCompilationInfo();
    if (messages.length > 0) throw new Error(messages[0].message);
    await device.createComputePipelineAsync({ layout: 'auto', compute: { module, constants } });
  };
  // A step for each kernel names the one that fails, even if it crashes the browser.
  for (const pipeline of pipelines) await test.step(pipeline.name, () => device.evaluate(compile, pipeline));
});

test('the built library names the demo’s object, the things on its table, and its room', async ({ page }) => {
  const root = test.info().outputPath('program');
  mkdirSync(root);
  writeFileSync(`${root}/index.html`, '<!doctype html><script type="module" src="main.js"></script>');
  writeFileSync(`${root}/main.js`, "import * as library from 'cloudmatch'; globalThis.cloudmatch = library;");
  const config = {
    root,
    configFile: false,
    resolve: { alias: { cloudmatch: resolve('dist/index.js') } },
    logLevel: 'error',
    preview: { port: 0 },
  };
  await build(config);
  const server = await preview(config);
  await using _server = { [Symbol.asyncDispose]: () => server.close() };

  await page.goto(server.resolvedUrls.local[0]);
  const names = await page.evaluate(async () => {
    const engine = await globalThis.cloudmatch.openEngine();
    const { views, queries } = await engine.simulate();
    const gallery = await engine.openGallery();
    await gallery.enroll(views);
    const recognize = async (method) => (await gallery.recognize(queries.object, { method })).matches[0].object;
    const locate = async (method) => (await gallery.locate(queries.place, { method })).matches[0].place;
    return {
      objects: [await recognize(), await recognize('pfhrgb:d7')],
      things: (await gallery.detect(queries.scene)).objects.map(({ object }) => object).toSorted(),
      places: [await locate(), await locate('scene-spin')],
    };
  });
  expect(names).toEqual({
    objects: ['polka dot mug', 'polka dot mug'],
    things: ['lime soda can', 'polka dot mug', 'tea box'],
    places: ['kitchen', 'kitchen'],
  });
});

test('the page opens on the demo’s verdict', async ({ page, baseURL }) => {
  await page.goto(baseURL);
  const readVerdict = () => page.evaluate(() => document.querySelector('[aria-label="Verdict"]')?.textContent ?? '');
  await expect.poll(readVerdict).toMatch(/^polka dot mugConfidence 9\d%$/);
});
