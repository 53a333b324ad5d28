// A forked process that times queries through the library of the built package in its first argument, so that two
// releases compare. It answers each request of host.ts with the mean seconds of a query.
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import Papa from 'papaparse';

const [packageDirectory, dataDirectory, roundCount] = process.argv.slice(2);
const { openEngine, readCloud, readFrame } = await import(pathToFileURL(resolve(packageDirectory, 'dist/node.js')));

/** The rows of a table, each with a function that reads its scan. */
function readRows(set, table) {
  const getPath = (file) => join(dataDirectory, set, file);
  return Papa.parse(readFileSync(getPath(table), 'utf8'), { header: true, skipEmptyLines: true }).data.map((row) => ({
    ...row,
    readScan: () =>
      row.cloud ? readCloud(getPath(row.cloud)) : readFrame({ color: getPath(row.color), depth: getPath(row.depth) }),
  }));
}

const engine = await openEngine();
const gallery = await engine.openGallery();
const [objects, places] = [readRows('tabletop', 'objects.csv'), readRows('maps/kitchen', 'frames.csv')].map((rows) =>
  Object.groupBy(rows, ({ split }) => split),
);
const scenes = Map.groupBy(readRows('tabletop', 'scenes.csv'), ({ color }) => color);
const enroll = async (rows, getLabel) =>
  gallery.enroll(await Array.fromAsync(rows, async (row) => ({ scan: await row.readScan(), ...getLabel(row) })));
await enroll(objects.gallery, ({ object }) => ({ object }));
await enroll(places.gallery, () => ({ place: 'kitchen' }));
const takeEveryNth = (rows, step) => rows.filter((_, i) => i % step === 0);
const queries = {
  recognize: takeEveryNth(objects.query, 8),
  detect: takeEveryNth([...scenes.values().map(([first]) => first)], 5),
  locate: takeEveryNth(places.query, 5),
};

// Each call gets a scan of its own, so that no cache knows it. None is decoded between rounds, since that leaves garbage.
const rounds = {};
for (const [call, rows] of Object.entries(queries))
  rounds[call] = await Array.fromAsync({ length: Number(roundCount) }, () =>
    Array.fromAsync(rows, (row) => row.readScan()),
  );

process.on('message', async ({ call, limit }) => {
  const scans = rounds[call].pop().slice(0, limit);
  const [usage, start] = [process.threadCpuUsage(), performance.now()];
  for (const scan of scans) await gallery[call](scan);
  const { user, system } = process.threadCpuUsage(usage);
  process.send({ host: (user + system) / 1e6 / scans.length, wall: (performance.now() - start) / 1e3 / scans.length });
});
process.on('disconnect', engine.close);
process.send('ready');
