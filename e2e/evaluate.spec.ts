import { readFileSync } from 'node:fs';
import { expect } from 'playwright/test';
import { expectAccessible, expectFitsPhone, listPolicyViolations } from './checks';
import { dropFiles, expectDrawn, openEmpty, SIMULATED_DIRECTORY, test } from './support';

test('evaluates a directory, and opens its mistakes in the viewer @ui', async ({ page }) => {
  await openEmpty(page);
  await dropFiles(page, 'Evaluate', [`${SIMULATED_DIRECTORY}/mislabelled`]);
  await expect(page.getByRole('heading', { name: '6 views of 3 objects, each against all the others' })).toBeVisible();
  const rows = page.getByRole('table').locator('tbody tr');
  await expect(rows).toHaveCount(17);
  await expect(rows.filter({ hasText: 'PFHRGB D7' })).toContainText('66.7');
  await expect(rows.first()).toContainText('Patches');
  const figure = (name) => page.getByRole('figure', { name });
  const back = () => page.getByRole('button', { name: 'Back' }).click();
  await expectAccessible(page, 'results');
  await expectFitsPhone(page, 'results');

  await test.step('from the list', async () => {
    await page
      .getByRole('region', { name: 'Mistakes' })
      .getByRole('button', { name: /^red apple turn 10/ })
      .click();
    await expect(figure('Query')).toContainText('turn 10, tilt 30');
    await expect(figure('Wrong match')).toContainText('pear');
    await expect(figure('Best right match')).toContainText('red apple');
    await expectDrawn(page, 3);
    await expectAccessible(page, 'a mistake');
    await page.goBack();
    await expect(rows).toHaveCount(17);
  });

  await test.step('from the confusion matrix', async () => {
    await page.locator('rect', { hasText: 'red apple taken for pear' }).click();
    await expect(figure('Query')).toContainText('turn 10, tilt 30');
    await back();
  });

  await test.step('from the distance matrix', async () => {
    const matrix = page.locator('canvas.matrix');
    await matrix.click({ position: { x: (await matrix.boundingBox()).width - 10, y: 10 } });
    await expect(figure('Chosen view')).toContainText('red apple');
    await expect(figure('Right match')).toContainText('cola can');
    await back();
  });

  await test.step('from the map, which flags the pear that is filed as an apple', async () => {
    const doubted = page.getByRole('list', { name: 'Worth a second look' }).getByRole('button');
    await expect(doubted).toHaveText([/^red apple.*turn 10.*Looks like pear$/]);
    await doubted.click();
    await expect(figure('Wrong match')).toContainText('pear');
    await back();
  });

  await test.step('a curve selects its row, whose method can be put to use', async () => {
    await rows.filter({ hasText: 'PFHRGB D7' }).getByRole('rowheader').click();
    await page.getByRole('region', { name: 'Curves' }).getByText('D3', { exact: true }).click();
    const row = rows.filter({ hasText: 'PFHRGB D3' });
    await expect(row).toHaveAttribute('aria-selected', 'true');
    await row.getByRole('button', { name: 'Use' }).click();
    await page.getByRole('button', { name: 'Recognise', exact: true }).click();
    await expect(page.getByRole('button', { name: 'D3' })).toHaveAttribute('aria-pressed', 'true');
    await page.getByRole('button', { name: 'Evaluate', exact: true }).click();
  });

  await test.step('exports', async () => {
    const exportFile = async (name) => {
      const saving = page.waitForEvent('download');
      await page.getByRole('button', { name }).click();
      return readFileSync(await (await saving).path(), 'utf8');
    };
    await page.getByRole('button', { name: 'Export' }).click();
    expect((await exportFile('results.csv')).trim().split('\n')).toHaveLength(18);
    const svg = await exportFile('pfhrgb-d3-confusion-object.svg');
    expect(await listPolicyViolations(page)).toEqual([]);
    const root = await page.evaluate(
      (text) => new DOMParser().parseFromString(text, 'image/svg+xml').querySelector('parsererror, rect').tagName,
      svg,
    );
    expect(root).toBe('rect');
  });
});
