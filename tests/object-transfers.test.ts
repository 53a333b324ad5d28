import { join } from 'node:path';
import Papa from 'papaparse';
import { afterAll, describe, expect, it } from 'vitest';
import { range } from '../src/data/lists';
import { createCloud, openEngine, readCloud, readFrame } from '../src/node/index';
import { createWavyCloud } from './support/clouds';
import { device } from './support/gpu';
import { DATA, hasData, readData } from './support/shared';
import { measureTransfers } from './support/waits';

const MAX_WAITS = { recognize: 3, detect: 5 };

const engine = await openEngine({ device });
afterAll(engine.close);
const { views, queries } = await engine.simulate();
const objectViews = views.filter(({ object }) => object);

async function createGallery(enrolled) {
  const gallery = await engine.openGallery();
  await gallery.enroll(enrolled);
  return gallery;
}

// With more objects than the shortlist holds, ranking takes a second wait.
describe.each([0, 32])('a simulated gallery with %d further objects', async (extraCount) => {
  const extras = range(extraCount).map((i) => ({ scan: createCloud(createWavyCloud(i, 300)), object: `hill ${i}` }));
  const gallery = await createGallery([...objectViews, ...extras]);

  it('recognises within the limit of waits', async () => {
    await gallery.recognize(queries.object);
    const { result, waitCount } = await measureTransfers(() => gallery.recognize(queries.object));
    expect(result.matches[0]).toMatchObject({ object: 'polka dot mug', pose: expect.any(Array) });
    expect(waitCount).toBeLessThanOrEqual(MAX_WAITS.recognize + Number(extraCount > 0));
  });

  it('detects within the limit of waits, and reads back little more than a label for each point', async () => {
    await gallery.detect(queries.scene);
    const { result, waitCount, readBytes } = await measureTransfers(() => gallery.detect(queries.scene));
    expect(result.objects.map(({ object }) => object).sort()).toEqual(['lime soda can', 'polka dot mug', 'tea box']);
    expect(waitCount).toBeLessThanOrEqual(MAX_WAITS.detect);
    expect(readBytes).toBeLessThan(4 * 640 * 480 + 500_000);
  });
});

it.skipIf(!hasData)('keeps both limits on tabletop, also for scans that it has not seen', async () => {
  const directory = join(DATA, 'tabletop');
  const { data } = Papa.parse(readData('tabletop/objects.csv').toString(), { header: true, skipEmptyLines: true });
  const rows = Object.groupBy(data, ({ split }) => split);
  const readScan = ({ cloud }) => readCloud(join(directory, cloud));
  const enrolled = await Array.fromAsync(rows.gallery, async (row) => ({
    scan: await readScan(row),
    object: row.object,
  }));
  const gallery = await createGallery(enrolled);
  // A view's template is made at its first use, and an object's views are aligned at its first match.
  await gallery.recognize(enrolled.map(({ scan }) => scan));

  const scans = await Array.fromAsync(rows.query, readScan);
  const largest = scans.reduce((a, b) => (b.positions.length > a.positions.length ? b : a));
  for (const scan of [scans[40], scans[80], largest]) {
    const { waitCount } = await measureTransfers(() => gallery.recognize(scan));
    expect(waitCount).toBeLessThanOrEqual(MAX_WAITS.recognize);
  }
  for (const name of ['learn2', 'learn38']) {
    const [color, depth] = ['color', 'depth'].map((kind) => join(directory, `scenes/${name}.${kind}.png`));
    const scene = await readFrame({ color, depth, camera: join(directory, 'camera.json') });
    const { waitCount } = await measureTransfers(() => gallery.detect(scene));
    expect(waitCount).toBeLessThanOrEqual(MAX_WAITS.detect);
  }
});
