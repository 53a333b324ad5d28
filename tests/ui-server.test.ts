import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempDisposableSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { connectEngine } from '../src/client';
import { createFrame } from '../src/engine/scans';
import { createMessageDecoder, encodeMessage } from '../src/formats/socket-messages';
import { startServer } from '../src/node/ui/server';
import { createWavyCloud, formatAsciiPcd } from './support/clouds';

const directory = mkdtempDisposableSync(join(tmpdir(), 'cloudmatch-'));
const getPath = (name) => join(directory.path, name);
mkdirSync(getPath('site'));
writeFileSync(getPath('site/index.html'), '<head></head>');
writeFileSync(getPath('private.pcd'), formatAsciiPcd(createWavyCloud(1)));
const server = await startServer({ siteDirectory: getPath('site'), gallery: getPath('served.gallery') });
const host = `127.0.0.1:${server.address().port}`;

afterAll(() => {
  server.close();
  directory.remove();
});

async function getStatus(path, headers = {}) {
  const [response] = await once(request(`http://${host}`, { path, headers, agent: false }).end(), 'response');
  return response.resume().statusCode;
}

async function openSocket(headers = { origin: `http://${host}` }) {
  const socket = new WebSocket(`ws://${host}/engine`, { headers });
  socket.binaryType = 'arraybuffer';
  await once(socket, 'open');
  return socket;
}

async function connectOverSocket(socket) {
  const { port1, port2 } = new MessageChannel();
  socket.on(
    'message',
    createMessageDecoder((message) => port1.postMessage(message)),
  );
  socket.on('close', () => port1.close());
  port1.on('message', async (message) => {
    for (const frame of await encodeMessage(message)) socket.send(frame);
  });
  return connectEngine(port2);
}

test('listens on the loopback address, and serves only the page’s files', async () => {
  expect(server.address().address).toBe('127.0.0.1');
  expect(await getStatus('/?from=mail')).toBe(200);
  for (const path of ['/../private.pcd', '/%2e%2e/private.pcd', getPath('private.pcd'), '/%'])
    expect(await getStatus(path), path).toBe(404);
});

test.each([
  { origin: 'https://example.org' },
  { origin: 'null' },
  { origin: 'http://127.0.0.1:1' },
  { host: 'example.org', origin: 'http://example.org' },
  { host: 'localhost.example.org' },
  { 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'iframe' },
  { 'sec-fetch-site': 'same-site', 'sec-fetch-dest': 'script' },
])('refuses a request and a socket with %o', async (headers) => {
  expect(await getStatus('/', headers)).toBe(403);
  await expect(openSocket(headers)).rejects.toThrow('403');
});

test('accepts a link from another site and a forwarded port, but no socket without an origin', async () => {
  expect(await getStatus('/', { 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'document' })).toBe(200);
  (await openSocket({ host: 'localhost:8080', origin: 'http://localhost:8080' })).close();
  await expect(openSocket({})).rejects.toThrow('403');
});

test('reads the files that the page sends, and takes no path in any call', async () => {
  const socket = await openSocket();
  const engine = await connectOverSocket(socket);
  const gallery = await engine.openNamedGallery(1);
  const file = new Blob([formatAsciiPcd(createWavyCloud(2))]);
  const { scans } = await (await gallery.openDataset([{ path: 'dune/1.pcd', file }])).read();
  expect(await gallery.enroll({ scan: scans[0] })).toEqual({ views: 1, added: 1 });
  expect(existsSync(getPath('served.gallery'))).toBe(true);

  const [input, output] = [getPath('private.pcd'), getPath('output.png')];
  const frame = createFrame({
    width: 8,
    height: 8,
    colors: new Uint8Array(192),
    depth: new Uint16Array(64).fill(800),
    camera: { fx: 8, fy: 8, cx: 4, cy: 4, depthScale: 1000 },
  });
  for (const call of [
    () => engine.openGallery(getPath('served.gallery')),
    () => engine.openDataset([input]),
    () => gallery.openDataset([{ cloud: input }]),
    () => gallery.detect(frame, { labels: output }),
    () => gallery.detect(frame, { picture: output }),
  ])
    await expect(call(), `${call}`).rejects.toThrow(/path/);
  expect(existsSync(output)).toBe(false);
  await expect(gallery.merge(getPath('served.gallery'))).rejects.toThrow('is not a Cloudmatch gallery');

  const table = { path: 'views.csv', file: new Blob([`cloud,object\n${input},private\n`]) };
  const batch = await (await engine.openDataset([table])).read();
  expect(batch).toMatchObject({ scans: [], problems: [{ detail: expect.stringContaining('not among the files') }] });
  socket.close();
});

test.each(['text', Uint8Array.of(0xf6), Uint8Array.of(0x9b, 1)])('closes a socket that sends %o', async (frame) => {
  const socket = await openSocket();
  socket.send(frame);
  expect((await once(socket, 'close'))[0]).toBe(1007);
  expect(await getStatus('/')).toBe(200);
});

test('a message keeps its typed arrays, maps, special numbers and files', async () => {
  const values = {
    arrays: [Float32Array.of(1, 2, 3).subarray(1), Int32Array.of(-1), Uint8ClampedArray.of(7), Uint8Array.of(1)],
    numbers: [Number.NaN, -Infinity, 0.1, 2 ** 40, undefined, null],
    map: new Map([[1, 'one']]),
  };
  const messages = [];
  const decode = createMessageDecoder((message) => messages.push(message));
  for (const frame of await encodeMessage({ values, files: [new File(['abc'], 'a.txt'), new Blob()] }))
    decode(frame.buffer);
  expect(messages).toHaveLength(1);
  const [{ files, ...decoded }] = messages;
  expect(decoded).toStrictEqual({ values });
  expect([files[0].name, await files[0].text(), files[1].size]).toEqual(['a.txt', 'abc', 0]);
});

test('refuses a file that is no gallery, and a port that is in use', async () => {
  const siteDirectory = getPath('site');
  await expect(startServer({ siteDirectory, gallery: getPath('private.pcd') })).rejects.toThrow('private.pcd');
  await expect(startServer({ siteDirectory, port: server.address().port })).rejects.toThrow('already in use');
});
