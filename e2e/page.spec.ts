import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { decode } from 'fast-png';
import { expect } from 'playwright/test';
import { createCloud } from '../src/data/cloud';
import { range } from '../src/data/lists';
import { createWavyCloud, formatAsciiPcd } from '../tests/support/clouds';
import { expectAccessible, listPolicyViolations, pressByKeyboard } from './checks';
import { dropFiles, getRanking, openEmpty, test } from './support';

function writeCloud(name, cloud) {
  const path = test.info().outputPath(name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, formatAsciiPcd(cloud));
  return path;
}

test('does the main job by keyboard alone, with no fault for axe', async ({ page }) => {
  const button = (name) => page.getByRole('button', { name, exact: true });
  const choose = async (name, files) => {
    const [chooser] = await Promise.all([page.waitForEvent('filechooser'), pressByKeyboard(page, button(name))]);
    await chooser.setFiles(files);
  };
  for (const [seed, name] of ['dune', 'moor', 'ridge'].entries())
    writeCloud(`known/${name}/view.pcd`, createWavyCloud(seed + 1));
  await page.goto('/#method=shotcolor:d7');
  await pressByKeyboard(page, button('Cancel'));
  await button('Load the simulated demo').waitFor();
  await expectAccessible(page, 'nothing yet');

  await choose('Open folder for the gallery', test.info().outputPath('known'));
  await expect(page.getByRole('region', { name: 'Gallery' })).toContainText('3 objects');
  await choose('Open files to recognise', writeCloud('stray.pcd', createWavyCloud(2, 560)));
  await expect(getRanking(page, 'stray').first()).toContainText('moor');
  await page.locator('.figure svg').first().waitFor();
  await expectAccessible(page, 'a match');

  await pressByKeyboard(page, page.getByRole('img', { name: 'stray in 3D' }));
  await expect(page.locator('.readout')).toContainText('Position');
  await page.keyboard.press('Tab');
  await page.keyboard.press('ArrowRight');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('heading', { name: 'Keypoint 2' })).toBeVisible();
  await page.keyboard.press('?');
  await expect(page.getByRole('dialog', { name: 'Help' })).toContainText('Eye-dome lighting');
  await expectAccessible(page, 'a keypoint, and help');
  await page.keyboard.press('Escape');
  await page.keyboard.press('Escape');
  await expect(page.getByRole('heading', { name: 'Keypoint 2' })).toBeHidden();
  await pressByKeyboard(page, getRanking(page, 'stray').nth(1).getByRole('button'));
  await expect(page.getByRole('figure', { name: 'Match 2' })).toBeVisible();

  for (const tab of ['Results', 'Play']) {
    await pressByKeyboard(page, button(tab));
    await page.getByRole('heading', { name: /^Drop a/ }).waitFor();
    await expectAccessible(page, `${tab}, empty`);
  }
  await pressByKeyboard(page, button('Evaluate'));
  await pressByKeyboard(page, button('Settings'));
  await expectAccessible(page, 'data sets, and settings');
  expect(await listPolicyViolations(page)).toEqual([]);
});

test('the viewer moves, measures, selects and saves', async ({ page }) => {
  // A grey board, 10 cm square and half a metre away, whose right half stands 1 cm nearer.
  const board = range(41 * 41).flatMap((i) => [
    (i % 41) / 400 - 0.05,
    Math.floor(i / 41) / 400 - 0.05,
    i % 41 > 20 ? 0.49 : 0.5,
  ]);
  await openEmpty(page, '/#method=shotcolor:d7');
  await dropFiles(page, 'Recognise', [writeCloud('board.pcd', createCloud(board))]);
  const canvas = page.getByRole('img', { name: 'board in 3D' });
  await page.locator('.scale-bar').waitFor();
  const { x, y, width, height } = await canvas.boundingBox();
  const at = (right, down) => [x + width / 2 + right, y + height / 2 + down];
  const readout = page.locator('.readout');
  const drag = async (from, to, { keys = [], button } = {}) => {
    for (const key of keys) await page.keyboard.down(key);
    await page.mouse.move(...at(...from));
    await page.mouse.down({ button });
    await page.mouse.move(...at(...to));
    await page.mouse.up({ button });
    for (const key of keys) await page.keyboard.up(key);
  };
  const pickPosition = async (right, down) => {
    await page.keyboard.press('Escape');
    await page.mouse.click(...at(right, down));
    return (await readout.locator('dd').first().textContent()).split(',').map(Number.parseFloat);
  };

  await test.step('the very first picture leaves the background clear', async () => {
    const corner = decode(await page.screenshot({ clip: { x: x + width - 9, y: y + 9, width: 1, height: 1 } }));
    expect(corner.data[0]).toBeGreaterThan(200);
  });

  await test.step('a measurement agrees with the points, and with the scale bar', async () => {
    const [top, bottom] = [await pickPosition(-60, -100), await pickPosition(-60, 100)];
    expect([top[2], bottom[2], top[0]]).toEqual([0.5, 0.5, bottom[0]]);
    await page.keyboard.press('m');
    await page.mouse.click(...at(-60, -100));
    await expect(readout).toContainText('second point');
    await page.mouse.click(...at(-60, 100));
    const centimetres = 100 * (bottom[1] - top[1]);
    await expect(readout).toContainText(`Distance${Number(centimetres.toFixed(2))} cm`);
    const bar = await page.locator('.scale-bar').evaluate((g) => [g.textContent, g.firstChild.getBBox().width]);
    expect(Math.abs((200 * Number.parseFloat(bar[0])) / bar[1] - centimetres)).toBeLessThan(0.35);
  });

  await test.step('pans, pivots and resets', async () => {
    const [middle, left] = [await pickPosition(-10, 10), await pickPosition(-110, 10)];
    const expectInMiddle = async ([expected]) => expect((await pickPosition(-10, 10))[0]).toBeCloseTo(expected, 2);
    for (const how of [{ button: 'right' }, { button: 'middle' }, { keys: ['Control'] }]) {
      await drag([-60, 60], [40, 60], how);
      await expectInMiddle(left);
      await page.keyboard.press('r');
    }
    await page.mouse.dblclick(...at(-100, 0));
    await expectInMiddle(left);
    await page.mouse.dblclick(...at(-width / 2 + 20, 0));
    await expectInMiddle(middle);
  });

  await test.step('Shift adds a rectangle of points, and Ctrl removes one', async () => {
    await drag([-300, -250], [300, 250], { keys: ['Shift'] });
    await expect(readout).toContainText('Selected1,681 points');
    await drag([4, -250], [300, 250], { keys: ['Shift', 'Control'] });
    await expect(readout).toContainText(`Selected${21 * 41} points`);
    await page.keyboard.press('Escape');
    await expect(readout).toBeEmpty();
  });

  await test.step('each key changes the picture that is saved', async () => {
    await expect(page.getByRole('button', { name: 'Eye-dome lighting' })).toHaveAttribute('aria-pressed', 'true');
    let before = null;
    for (const key of ['1', 'l', '-', '2', 'n', 'PageDown', 'ArrowLeft', 'f', 't']) {
      await page.keyboard.press(key);
      const [writeTestFile] = await Promise.all([page.waitForEvent('download'), page.keyboard.press('p')]);
      const bytes = readFileSync(await writeTestFile.path());
      if (before) expect(bytes.equals(before), key).toBe(false);
      else expect(decode(bytes).width).toBe(Math.ceil(width));
      before = bytes;
    }
  });
  expect(await listPolicyViolations(page)).toEqual([]);
});
