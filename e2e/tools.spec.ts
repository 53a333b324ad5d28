import { cpSync, rmSync } from 'node:fs';
import Papa from 'papaparse';
import { expect } from 'playwright/test';
import { expectAccessible, expectFitsPhone, listPolicyViolations, pressByKeyboard } from './checks';
import { button, downloadByButton, dropFiles, getVerdict, openEmpty, SIMULATED_DIRECTORY, test } from './support';

// One page serves all four, since starting the engine costs more than any of them.
test('maps the gallery, answers a directory, times a query and plays a recording @ui', async ({ page }) => {
  await openEmpty(page, '/#tab=map');
  await expectAccessible(page, 'no gallery');
  const header = page.locator('.header');
  const { height } = await header.boundingBox();
  await page.setViewportSize({ width: 820, height: 900 });
  expect((await header.boundingBox()).height, 'the header keeps to one line').toBeLessThanOrEqual(height);
  await dropFiles(page, 'Add to gallery', [`${SIMULATED_DIRECTORY}/mislabelled`]);
  await expect(page.getByText('Saved 6 views')).toBeVisible();

  await test.step('the map finds the pear that is filed as an apple, and relabels it', async () => {
    await pressByKeyboard(page, button(page, 'Map'));
    const outliers = page.getByRole('list', { name: 'Worth a second look' }).getByRole('button');
    await expect(outliers).toHaveText([/red apple.*Looks like pear/]);
    await expectAccessible(page, 'the map');
    await expectFitsPhone(page, 'the map');
    await pressByKeyboard(page, outliers);
    await button(page, 'Relabel as pear').click();
    await button(page, 'Undo').click();
    await outliers.click();
    await button(page, 'Back to the map').waitFor();
    await page.goBack();
    await pressByKeyboard(page, outliers);
    await pressByKeyboard(page, button(page, 'Relabel as pear'));
    await expect(page.getByText('No view looks mislabelled')).toBeVisible();
    await page.getByRole('status').filter({ hasText: 'Relabelled' }).getByLabel('Close').click();
  });

  await test.step('a directory’s answers are marked, sorted, exported and opened', async () => {
    const directory = test.info().outputPath('asked');
    for (const set of ['query', 'stranger', 'gallery'])
      cpSync(`${SIMULATED_DIRECTORY}/${set}`, directory, { recursive: true });
    cpSync(`${directory}/fruit/red apple`, `${directory}/fruit/=1+1`, { recursive: true });
    rmSync(`${directory}/fruit/red apple`, { recursive: true });
    await pressByKeyboard(page, button(page, 'Results'));
    await dropFiles(page, 'Answer all', [directory]);
    await expect(page.getByRole('heading', { name: /^5 answered/ })).toContainText('1 unknown · 4 of 5 right');
    await pressByKeyboard(page, button(page, 'Answer'));
    await expect(page.locator('td.answer')).toHaveText(['Unknown', 'cola can', 'pear', 'pear', 'red apple']);
    await expectAccessible(page, 'results');
    await expectFitsPhone(page, 'results');

    const { data } = Papa.parse(`${await downloadByButton(page, 'Export CSV')}`.trim(), { header: true });
    expect(data.at(-1)).toMatchObject({ answer: 'red apple', label: "'=1+1", right: 'false' });
    const { results } = JSON.parse(`${await downloadByButton(page, 'Export JSON')}`);
    expect(results[0]).toMatchObject({ answer: null, known: false, label: 'tea box', right: true });
    await pressByKeyboard(page, page.getByRole('button', { name: /^turn 25/ }));
    await expect(getVerdict(page)).toContainText('pear');
  });

  await test.step('that query lies among the pears on the map', async () => {
    await button(page, 'Map').click();
    const getDistanceTo = async (object) => {
      const query = await page.locator('.tile.query').boundingBox();
      const { x, y } = await page.locator(`.tile[title^="${object}"]`).first().boundingBox();
      return Math.hypot(x - query.x, y - query.y);
    };
    // The tiles move once the map has measured its size.
    await expect.poll(() => getDistanceTo('pear')).toBeLessThan(120);
    expect(Math.min(await getDistanceTo('red apple'), await getDistanceTo('cola can'))).toBeGreaterThan(200);
  });

  await test.step('its stages are timed', async () => {
    await pressByKeyboard(page, button(page, 'Speed'));
    await pressByKeyboard(page, page.locator('summary', { hasText: 'Matching' }));
    await expect(page.getByText('matching/nearest_patches')).toBeVisible();
    await expect(page.getByRole('definition')).toHaveText([/[1-9].* m?s/, /[1-9].* m?s/]);
    await expectAccessible(page, 'speed');
  });

  await test.step('a recording plays to its end, and steps back', async () => {
    await pressByKeyboard(page, button(page, 'Play'));
    await dropFiles(page, 'Play', [`${SIMULATED_DIRECTORY}/first-table`, `${SIMULATED_DIRECTORY}/second-table`]);
    await expect(page.locator('.mark-label')).toHaveText(['cola can #2']);
    await expect(page.getByText('Lost: pear #1')).toBeVisible();
    await expect(button(page, 'Play the sequence')).toBeVisible();
    await expect(page.getByRole('slider', { name: 'Frame' })).toHaveValue('2');
    await expect(page.getByRole('definition').first()).toHaveText(/\d\.\d/);
    // The camera aims at the can.
    const [box, image] = await Promise.all(
      ['.image-view .box', '.image-view canvas'].map((part) => page.locator(part).boundingBox()),
    );
    expect(Math.abs(box.x + box.width / 2 - image.x - image.width / 2)).toBeLessThan(box.width / 6);
    await expect(page.getByRole('heading', { name: /by Patches/ })).toBeVisible();
    await expectAccessible(page, 'the player');
    await expectFitsPhone(page, 'the player');
    await page.keyboard.press(',');
    await expect(page.locator('.mark-label')).toHaveText(['pear #1']);
    await button(page, 'Detect').click();
    await expect(page.getByText(/^Dashed boxes: \d unknown/)).toBeVisible();
  });
  expect(await listPolicyViolations(page)).toEqual([]);
});
