import { decode } from 'fast-png';
import { expect } from 'playwright/test';
import { expectAccessible, expectFitsPhone } from './checks';
import {
  button,
  countCanvasPixels,
  downloadByButton,
  dropFiles,
  getVerdict,
  openEmpty,
  SIMULATED_DIRECTORY,
  test,
} from './support';

test('marks objects on the colour image, shows the evidence for a name, and saves the results @ui', async ({
  page,
}) => {
  await openEmpty(page);
  await dropFiles(page, 'Add to gallery', [`${SIMULATED_DIRECTORY}/gallery`]);
  await expect(page.getByText('Saved 3 views')).toBeVisible();
  await dropFiles(page, 'Recognise', [`${SIMULATED_DIRECTORY}/first-table`]);
  await button(page, 'Image').click();
  const save = async (title) => {
    await button(page, 'Save').click();
    return downloadByButton(page, title);
  };
  const { objects } = JSON.parse(await save('Poses and boxes (JSON)'));
  const index = objects.findIndex(({ object }) => object === 'pear');
  expect(objects[index].objectPose).toHaveLength(16);
  const [x, y, width, height] = objects[index].pixels;

  await test.step('the outline, the mask and the saved rectangle agree', async () => {
    const outline = await page
      .locator('.image-view .outline')
      .nth(index)
      .evaluate((path) => {
        const box = path.getBBox();
        return [box.x, box.y, box.width, box.height];
      });
    for (const [i, expected] of objects[index].pixels.entries())
      expect(Math.abs(outline[i] - expected)).toBeLessThan(3);
    const masks = decode(await save('Masks (PNG of labels)'));
    expect(masks.data[(y + (height >> 1)) * masks.width + x + (width >> 1)]).toBe(index + 1);
    expect(decode(await save('Picture (PNG)'))).toMatchObject({ width: masks.width, channels: 3 });
    await expectAccessible(page, 'a marked image');
  });

  await test.step('a click on the pear shows that it is confirmed, and its rival is not', async () => {
    const { x, y, width, height } = await page.locator('.image-view .outline').nth(index).boundingBox();
    await page.mouse.click(x + width / 2, y + height / 2);
    await expect(getVerdict(page)).toContainText('pear');
    await button(page, 'Evidence').click();
    const [accepted, rejected] = ['Accepted', 'Runner-up, rejected'].map((name) => page.getByRole('figure', { name }));
    await expect(accepted).toContainText(/pearConfirmed([6-9]\d|100)%/);
    await expect(rejected).toContainText(/red apple|cola can/);
    const countConfirmed = (figure) =>
      countCanvasPixels(figure.locator('canvas'), ([red, green, blue]) => green > 150 && red < 75 && blue > 90);
    expect(await countConfirmed(accepted)).toBeGreaterThan(20_000 + 2 * (await countConfirmed(rejected)));
    await expectAccessible(page, 'evidence');
    await expectFitsPhone(page, 'evidence');
    expect(decode(await downloadByButton(page, 'Save picture'))).toMatchObject({ width: 960, height: 480 });
  });
});
