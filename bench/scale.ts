// `npm run scale -- [views…]`: the time and memory that galleries of 1,000 and 10,000 simulated views take.
import { spawnSync } from 'node:child_process';
import { mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { chromium } from 'playwright';
import { preview } from 'vite';
import type { Cloud } from '../src/data/cloud';
import { addFingerprints } from '../src/data/gallery';
import { range } from '../src/data/lists';
import type { View } from '../src/data/view';
import { encodePcd } from '../src/formats/clouds/encode';
import { addViews } from '../src/gallery/edits';
import { convertToClouds } from '../src/geometry/batch';
import { Gpu } from '../src/gpu/gpu';
import { ensurePatches } from '../src/methods/patches/describe';
import { openNodeAdapter } from '../src/node/adapter';
import { createFileStore } from '../src/node/gallery-store';
import { listGalleryShots } from '../src/simulation/demo';
import { renderObjects } from '../src/simulation/turntable';
import { BROWSER_LAUNCH } from '../tools/browser';
import { measureSeconds } from './timing';

const OUTPUT_DIRECTORY = resolve('.cache/scale');
const QUERY = `${OUTPUT_DIRECTORY}/query.pcd`;
const VIEWS_PER_OBJECT = 5;
const REPORT_MEMORY = "data:text/javascript,process.on('exit',()=>console.log(process.resourceUsage().maxRSS))";

type Figures = Record<string, number>;

async function simulateModels(): Promise<(View & { source: Cloud })[]> {
  const { device } = await openNodeAdapter();
  const gpu = new Gpu(device);
  const shots = listGalleryShots(1);
  const clouds = await gpu.run(async (scope) => convertToClouds(scope, await renderObjects(scope, shots)));
  const views = clouds.map((source, i) => {
    const { object, category } = shots[i].model;
    return { domain: 'objects' as const, name: object, object, category, source, descriptions: {} };
  });
  await ensurePatches(gpu, views);
  device.destroy();
  return views;
}

/** A copy at another origin is another source with the same descriptors. */
async function writeGallery(path: string, models: (View & { source: Cloud })[], count: number): Promise<void> {
  const views = range(count).map((i): View => {
    const object = Math.floor(i / VIEWS_PER_OBJECT);
    const model = models[object % models.length];
    return { ...model, object: `${model.object} ${object}`, source: { ...model.source, origin: [i, 0, 0] } };
  });
  await addViews(createFileStore(path, { create: true }), await addFingerprints(views));
}

async function measureCommands(gallery: string): Promise<Figures> {
  const figures: Figures = { 'file, MB': statSync(gallery).size / 1e6 };
  const commands = {
    list: ['gallery', 'list'],
    recognize: ['recognize', QUERY],
    enroll: ['enroll', QUERY, '--object', 'new'],
  };
  for (const [name, args] of Object.entries(commands)) {
    figures[`${name}, s`] = await measureSeconds(() => {
      const nodeArgs = ['--import', REPORT_MEMORY, 'dist/cli.js', ...args, '--gallery', gallery];
      const { status, stdout, stderr } = spawnSync(process.execPath, nodeArgs, { encoding: 'utf8' });
      if (status !== 0) throw new Error(stderr);
      figures[`${name}, peak MB`] = Number(stdout.trim().split('\n').at(-1)) / 1e3;
    });
  }
  return figures;
}

async function measurePage(url: string, gallery: string): Promise<Figures> {
  // A private window would keep its storage in memory.
  const browser = await chromium.launchPersistentContext(`${gallery}.profile`, BROWSER_LAUNCH);
  browser.setDefaultTimeout(0);
  try {
    const page = await browser.newPage();
    const panel = page.getByRole('region', { name: 'Gallery', exact: true });
    const waitUntilStored = (): Promise<void> => panel.getByText('Kept in this browser').waitFor();
    await page.goto(url);
    await page.getByRole('button', { name: 'Cancel' }).click();
    const importSeconds = await measureSeconds(() =>
      panel.locator('input[multiple]').first().setInputFiles(gallery).then(waitUntilStored),
    );
    const openSeconds = await measureSeconds(() => page.reload().then(waitUntilStored));
    const longestTask = await panel.locator('.gallery-list').evaluate(measureScrolling);
    const recognizeQuery = async (): Promise<void> => {
      await page.getByRole('region', { name: 'Queries' }).locator('input').first().setInputFiles(QUERY);
      await page.getByRole('list', { name: 'Matches for query' }).waitFor();
    };
    return {
      'page: import, s': importSeconds,
      'page: open, s': openSeconds,
      'page: longest task in opening and scrolling, ms': longestTask,
      'page: first answer, s': await measureSeconds(recognizeQuery),
    };
  } finally {
    await browser.close();
  }
}

/** Runs in the page. Browsers report only tasks of over 50 ms, so 0 means none. */
async function measureScrolling(list: Element): Promise<number> {
  const tasks = [0];
  const observer = new PerformanceObserver((found) => tasks.push(...found.getEntries().map((task) => task.duration)));
  observer.observe({ type: 'longtask', buffered: true });
  for (let step = 1; step <= 100; step++) {
    list.scrollTop = (list.scrollHeight * step) / 100;
    await new Promise(requestAnimationFrame);
  }
  return Math.max(...tasks);
}

const counts = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [1000, 10_000];
rmSync(OUTPUT_DIRECTORY, { recursive: true, force: true });
mkdirSync(OUTPUT_DIRECTORY, { recursive: true });
const models = await simulateModels();
writeFileSync(QUERY, encodePcd(models[0].source));
const server = await preview({ logLevel: 'warn', preview: { port: 0 } });
const table: Record<string, Figures> = {};
for (const count of counts) {
  const gallery = `${OUTPUT_DIRECTORY}/${count}.gallery`;
  await writeGallery(gallery, models, count);
  const figures = {
    ...(await measureCommands(gallery)),
    ...(await measurePage(server.resolvedUrls?.local[0] as string, gallery)),
  };
  for (const [name, value] of Object.entries(figures))
    table[name] = { ...table[name], [`${count} views`]: Number(value.toPrecision(3)) };
}
await server.close();
rmSync(OUTPUT_DIRECTORY, { recursive: true });
console.table(table);
