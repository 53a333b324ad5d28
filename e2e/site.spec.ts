import { writeFileSync } from 'node:fs';
import { expect, test } from 'playwright/test';
import { preview } from 'vite';
import { createWavyCloud, formatAsciiPcd } from '../tests/support/clouds';
import { listPolicyViolations } from './checks';
import { dropFiles, openEmpty, writeTestFile } from './support';

test.use({ serviceWorkers: 'allow' });

test('is a closed site that works from a sub-path, and then offline', async ({ page, context }) => {
  const server = await preview({
    configFile: false,
    base: '/some/where/',
    build: { outDir: 'site' },
    preview: { port: 0 },
  });
  const [home] = server.resolvedUrls.local;
  const pressed = (name) =>
    expect(page.getByRole('button', { name, exact: true })).toHaveAttribute('aria-pressed', 'true');
  const requests = [];
  context.on('request', (request) => requests.push(request));

  await test.step('it carries the notices of what the page and its worker bundle', async () => {
    await openEmpty(page, home);
    const notices = await (await fetch(`${home}licences.txt`)).text();
    for (const words of ['three.js authors', 'National Institute of', 'SIL OPEN FONT LICENSE', 'workbox-core'])
      expect(notices).toContain(words);
  });

  await test.step('nothing is asked of anyone else, and the policy would stop it, in the worker too', async () => {
    await page.evaluate(() => navigator.serviceWorker.ready);
    expect(
      requests.map((request) => request.url()).filter((url) => !url.startsWith(home) && !url.startsWith('blob:')),
    ).toEqual([]);
    expect(await listPolicyViolations(page)).toEqual([]);
    // The same server, under a name that makes it another origin.
    const elsewhere = home.replace('localhost', '127.0.0.1');
    const scopes = [page, page.workers()[0]];
    for (const scope of scopes)
      await scope.evaluate((url) => fetch(url, { mode: 'no-cors' }).catch(() => null), elsewhere);
    await expect.poll(() => listPolicyViolations(page)).toEqual(scopes.map(() => `connect-src ${elsewhere}`));
  });

  await server.close();

  await test.step('with the server gone, it opens at the address’s view and settings', async () => {
    await page.goto(
      `${home}?from=mail#tab=evaluate&method=shotcolor:d4&descriptorRadius=0.03&normalRadius=-1&domain=constructor`,
    );
    await pressed('Evaluate');
    await expect(page.getByRole('alert').getByRole('listitem')).toHaveText([
      /domain was ignored/,
      /normalRadius was ignored/,
    ]);
    await page.getByRole('button', { name: 'Dismiss' }).click();
    writeFileSync(test.info().outputPath('moor.pcd'), formatAsciiPcd(createWavyCloud(1)));
    await dropFiles(page, 'Recognise', [test.info().outputPath('moor.pcd')]);
    await pressed('D4');
    await page.getByRole('button', { name: 'Keypoint 1 of the query' }).press('Enter');
    await expect(page.getByText('within 3 cm')).toBeVisible();
    await page.getByRole('button', { name: 'D3' }).click();
    await expect(page).toHaveURL(/#method=shotcolor:d3&descriptorRadius=0.03&gallery=My%20gallery&galleryId=1$/);
    await page.goBack();
    await pressed('Evaluate');
  });

  await test.step('so does the thread that decodes a recording', async () => {
    await page.getByRole('button', { name: 'Play', exact: true }).click();
    await dropFiles(page, 'Play', [writeTestFile('torn.pcd', 'VERSION 0.7')]);
    await expect(page.getByRole('alert')).toContainText('torn.pcd:');
  });
});
