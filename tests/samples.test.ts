// Every download here is from a server that the test starts.
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it, onTestFinished, vi } from 'vitest';
import { downloadSample } from '../src/formats/samples/samples';
import { extractSegments } from '../src/formats/samples/segments';
import { getCachedSample } from '../src/node/samples';
import { createDirectory } from './support/directories';
import { joinBytes, toFloats } from './support/files';

const POINTS = [
  [1, 0.5],
  [20, Number.NaN],
  [20, 1],
  [31, 2],
  [23, 3],
  [40, 4],
];
const SCENE = joinBytes(
  `FIELDS label x y z\nSIZE 4 4 4 4\nTYPE U F F F\nPOINTS ${POINTS.length}\nDATA binary\n`,
  ...POINTS.flatMap(([label, x]) => [Uint32Array.of(label), toFloats(x, x, x)]),
);
const SAMPLE = {
  file: 'a.pcd',
  bytes: SCENE.length,
  sha256: createHash('sha256').update(SCENE).digest('hex'),
  objects: { 1: 'tin', 2: 'bowl' },
};

async function startServer(respond) {
  const requestedUrls = [];
  const server = createServer((request, response) => requestedUrls.push(request.url) && respond(response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { mirror: `http://127.0.0.1:${server.address().port}/scenes/`, asked: requestedUrls };
}

it('extracts the named segments from a scene that has missing points', () => {
  const getXValues = ({ positions, origin }) => [...positions.filter((_, i) => i % 3 === 0)].map((x) => x + origin[0]);
  const { scene, segments } = extractSegments(SAMPLE, SCENE);
  expect(getXValues(scene)).toEqual([0.5, 1, 2, 3, 4]);
  expect(segments.map(({ object, cloud }) => [object, ...getXValues(cloud)])).toEqual([
    ['tin', 1, 3],
    ['bowl', 2],
  ]);
});

it.each([
  ['SHA-256 differs', (response) => response.end(Buffer.from(SCENE).reverse())],
  ['size or SHA-256 differs', (response) => response.write(Buffer.alloc(100_000))],
  ['answered 404', (response) => response.writeHead(404).end()],
  ['Are you offline?', (response) => response.destroy()],
])('refuses a download with "%s"', async (cause, respond) => {
  await expect(downloadSample(SAMPLE, await startServer(respond))).rejects.toThrow(cause);
});

it('downloads a scene once, and again if its copy is damaged', async () => {
  const { mirror, asked: requestedUrls } = await startServer((response) => response.end(SCENE));
  const cache = createDirectory();
  vi.stubEnv('CLOUDMATCH_SAMPLES', mirror).stubEnv('XDG_CACHE_HOME', cache);
  onTestFinished(() => void vi.unstubAllEnvs());
  const expectCachedScene = async () => expect(Buffer.from(await getCachedSample(SAMPLE, () => {}))).toEqual(SCENE);
  await expectCachedScene();
  await expectCachedScene();
  expect(requestedUrls).toEqual(['/scenes/a.pcd']);
  writeFileSync(join(cache, 'cloudmatch/samples/a.pcd'), 'cut');
  await expectCachedScene();
  expect(requestedUrls).toHaveLength(2);
});

it('ends the real demo with one cause when the network fails, and keeps nothing', async () => {
  const { mirror } = await startServer((response) => response.destroy());
  const cache = createDirectory();
  const env = { ...process.env, CLOUDMATCH_SAMPLES: mirror, XDG_CACHE_HOME: cache };
  await expect(promisify(execFile)(process.execPath, ['dist/cli.js', 'demo', '--real'], { env })).rejects.toMatchObject(
    {
      code: 2,
      stderr: expect.stringMatching(/could not be downloaded. Are you offline\?\n$/),
    },
  );
  expect(readdirSync(cache)).toEqual([]);
});
