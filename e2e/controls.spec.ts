import { expect } from 'playwright/test';
import { expectAccessible, expectFitsPhone } from './checks';
import { button, dropFiles, getGalleryPanel, getVerdict, openEmpty, SIMULATED_DIRECTORY, test } from './support';

const LONG_NAME = `${'A very long name that somebody pasted '.repeat(12)}end`;

/** Presses the Cancel of the next task whose stage matches, before that task can end. */
function cancelNextTask(page, stage) {
  return page.evaluate((pattern) => {
    const observer = new MutationObserver(() => {
      const task = [...document.querySelectorAll('.task')].find(({ textContent }) => textContent.match(pattern));
      if (!task) return;
      observer.disconnect();
      task.querySelector('button').click();
    });
    observer.observe(document.body, { childList: true, characterData: true, subtree: true });
  }, stage);
}

// One page serves all steps, since starting the engine costs more than any of them.
test('recovers from refused values, cancelled searches and long names', async ({ page }) => {
  await openEmpty(page);
  const rows = page.getByRole('list', { name: 'Things in the scene' }).getByRole('button');
  const nameField = page.getByLabel('Name this object');

  await test.step('a refused setting leaves its field, with the reason', async () => {
    await button(page, 'Settings').click();
    const field = page.getByLabel('Descriptor radius');
    await field.fill('50');
    await field.press('Enter');
    await expect(field).toHaveValue('0.05');
    await expect(page.getByRole('alert')).toContainText('must be a number from 0.0001 to 10');
    await page.keyboard.press('Escape');
  });

  await test.step('a name goes to the open crop box, and its cancelled search is offered again', async () => {
    await dropFiles(page, 'Recognise', [`${SIMULATED_DIRECTORY}/second-table`]);
    await rows.first().click();
    await nameField.fill('unsent');
    await rows.nth(1).click();
    await expect(nameField).toHaveValue('');
    await button(page, 'Crop box').click();
    await expect(rows.and(page.locator('[aria-pressed="true"]'))).toHaveCount(0);
    expect((await page.getByRole('slider', { name: 'Left' }).boundingBox()).width).toBeGreaterThan(60);
    await cancelNextTask(page, 'Detecting');
    await nameField.fill(LONG_NAME);
    await nameField.press('Enter');
    await button(page, 'Search again').click();
    await expect(getVerdict(page)).toBeVisible();
    await expect(getGalleryPanel(page)).toContainText('1 object, 1 view');
  });

  await test.step('a long name takes two lines at most, and a short label in the view', async () => {
    await rows.filter({ hasText: 'A very long' }).click();
    await expect(page.locator('.box text', { hasText: 'A very' })).toHaveText('A very long name…ted end');
    await button(page, 'Show the match').click();
    for (const region of [getVerdict(page), page.getByRole('figure', { name: 'Best match' })])
      expect((await region.locator('strong').boundingBox()).height).toBeLessThan(60);
    await expectAccessible(page, 'a long name');
    await expectFitsPhone(page, 'a long name');
    await page.goBack();
  });

  await test.step('a paper’s method says that it seeks no pose', async () => {
    await button(page, 'Paper’s').click();
    await expect(page.getByRole('region', { name: 'Pose' })).toContainText('The paper’s methods seek no pose.');
  });

  await test.step('Play says that its first frame was cancelled', async () => {
    await button(page, 'Play').click();
    await cancelNextTask(page, 'Reading');
    await dropFiles(page, 'Play', [`${SIMULATED_DIRECTORY}/first-table`]);
    await expect(page.getByText('Stopped. Press play to continue.')).toBeVisible();
  });
});
