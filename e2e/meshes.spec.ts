import { expect } from 'playwright/test';
import { createBracket } from '../src/simulation/meshes/solids';
import { encodeGlb, listGeometry, TEXTURED_OBJ } from '../tests/support/meshes';
import { dropFiles, getGalleryPanel, openEmpty, test, writeTestFile } from './support';

test('enrols a Draco GLB and an OBJ with its side files, and keeps them', async ({ page }) => {
  await openEmpty(page);
  const files = {
    ...TEXTURED_OBJ,
    'bracket.glb': await encodeGlb(listGeometry(createBracket()), { compressed: true }),
  };
  await dropFiles(
    page,
    'Add to gallery',
    Object.entries(files).map(([name, contents]) => writeTestFile(name, contents)),
  );
  await expect(getGalleryPanel(page)).toContainText('bracket');
  // A side of 1 may be a metre or an inch.
  await page.getByRole('button', { name: '2.5 cm (in inches)' }).click();
  await expect(getGalleryPanel(page)).toContainText('2 objects');
  await expect(page.getByText('was not found')).toHaveCount(0);
  await page.reload();
  await expect(getGalleryPanel(page)).toContainText(/bracket.*square/s);
});
