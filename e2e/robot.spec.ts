import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { deserialize } from 'node:v8';
import { expect } from 'playwright/test';
import { WebSocketServer } from 'ws';
import { expectAccessible, listPolicyViolations } from './checks';
import {
  button,
  countCanvasPixels,
  downloadByButton,
  dropFiles,
  getGalleryPanel,
  openEmpty,
  SIMULATED_DIRECTORY,
  test,
} from './support';

const getPath = (name) => join(SIMULATED_DIRECTORY, name);
const getImage = (page) => page.locator('.image-view canvas');
/** The tint of the first object, and of a found pose. The simulated parts and their table are nearly grey. */
const isOrange = ([red, , blue]) => red - blue > 80;

test('lays a dropped mesh over the scene', async ({ page }) => {
  await openEmpty(page);
  await dropFiles(page, 'Recognise', [getPath('bracket.stl')]);
  await page.getByRole('status').getByRole('button', { name: 'Add to gallery' }).click();
  await expect(getGalleryPanel(page)).toContainText('bracket1 mesh');
  await dropFiles(page, 'Recognise', [getPath('brackets')]);
  await button(page, 'Image').click();
  await expect(page.locator('.mark-label:not(.unknown)')).toHaveText(['bracket', 'bracket']);
  await button(page, 'Save').click();
  const [{ points }] = JSON.parse(await downloadByButton(page, 'Poses and boxes (JSON)')).objects;
  await expect.poll(() => countCanvasPixels(getImage(page), isOrange)).toBeGreaterThan(0.6 * points);
  expect(await countCanvasPixels(getImage(page), isOrange)).toBeLessThan(1.6 * points);
});

test('scores a BOP set, and opens a miss @ui', async ({ page }) => {
  await openEmpty(page);
  await dropFiles(page, 'Evaluate', [getPath('bop')]);
  await expect(page.getByRole('heading', { name: /^Poses of 2 targets/ })).toBeVisible();
  await expect(page.getByRole('definition').nth(1)).toHaveText('50.0%');
  expect(`${await downloadByButton(page, 'BOP results file')}`.trim().split('\n')).toHaveLength(3);
  await expectAccessible(page, 'pose scores');
  await page.getByRole('region', { name: 'Targets' }).getByRole('listitem').getByRole('button').click();
  await expect(page.getByRole('region', { name: 'Target', exact: true })).toContainText(/(9\.\d|10) cm and/);
  expect(await countCanvasPixels(getImage(page), isOrange)).toBeGreaterThan(500);
  await button(page, 'True').click();
  await expect.poll(() => countCanvasPixels(getImage(page), isOrange)).toBe(0);
  await page.goBack();
  await expect(page.getByRole('heading', { name: '1 missed' })).toBeVisible();
});

test('shows the camera’s pose in its map @ui', async ({ page }) => {
  await openEmpty(page, '/#domain=places');
  await dropFiles(page, 'Add to gallery', [getPath('map')]);
  await expect(page.getByText('Saved 2 views')).toBeVisible();
  await dropFiles(page, 'Recognise', [getPath('somewhere')]);
  await expect(page.getByRole('img', { name: 'The camera in the map of den, from above' })).toBeVisible();
  const { cameraPose } = JSON.parse(await downloadByButton(page, 'Export the camera pose as JSON'));
  expect([3, 7, 11].map((i) => cameraPose[i])).toEqual([0, 1.4, 1.2].map((metres) => expect.closeTo(metres, 1)));
  await expectAccessible(page, 'a camera pose');
});

test('plays a bag with tracks, and follows a rosbridge server @ui', async ({ page }) => {
  await openEmpty(page);
  await dropFiles(page, 'Add to gallery', [getPath('gallery')]);
  await expect(page.getByText('Saved 3 views')).toBeVisible();
  const labels = page.locator('.mark-label');

  await test.step('the can keeps its id, and the pear is lost when it leaves', async () => {
    await dropFiles(page, 'Recognise', [getPath('table.bag')]);
    await expect(page.getByText(/^Lost: pear #\d/)).toBeVisible();
    const lines = `${await downloadByButton(page, 'Save tracks')}`.trim().split('\n');
    const frames = lines.map((line) => JSON.parse(line));
    const ids = frames.map(({ objects }) => objects.find(({ object }) => object === 'cola can').id);
    expect(ids).toEqual([ids[0], ids[0], ids[0]]);
    expect(frames[2]).toMatchObject({ frame: 2, stamp: { sec: 100, nanosec: 2e8 }, lost: [3 - ids[0]] });
    await expect(labels).toHaveText([`cola can #${ids[0]}`]);
    await button(page, 'Another recording').click();
  });

  await test.step('it connects when asked, and disconnects', async () => {
    await using server = await startRosbridge(deserialize(readFileSync(getPath('table.messages'))).slice(0, 3));
    await page.getByLabel('through rosbridge').fill(server.address);
    await expectAccessible(page, 'an address');
    expect(server.clients.size).toBe(0);
    await button(page, 'Connect').click();
    await expect(labels).toHaveCount(2);
    await button(page, 'Disconnect').click();
    await expect.poll(() => server.clients.size).toBe(0);
  });
  expect(await listPolicyViolations(page)).toEqual([]);
});

/** Lists the topics of `messages`, and answers each subscription with its message. */
async function startRosbridge(messages) {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  server.on('connection', (client) => {
    const send = (operation) =>
      client.send(
        JSON.stringify(operation, function (key, value) {
          return this[key] instanceof Uint8Array ? this[key].toBase64() : value;
        }),
      );
    client.on('message', (text) => {
      const { op, id, topic } = JSON.parse(text);
      const values = {
        topics: messages.map((entry) => entry.topic),
        types: messages.map(({ type }) => `sensor_msgs/msg/${type}`),
      };
      if (op === 'call_service') send({ op: 'service_response', id, result: true, values });
      const entry = op === 'subscribe' && messages.find((other) => other.topic === topic);
      if (entry) send({ op: 'publish', topic, msg: entry.message });
    });
  });
  return {
    address: `127.0.0.1:${server.address().port}`,
    clients: server.clients,
    [Symbol.asyncDispose]: async () => server.close(),
  };
}
