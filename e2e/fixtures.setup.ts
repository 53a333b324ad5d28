import { expect, test } from 'playwright/test';
import { createServer } from 'vite';
import { listFiles, SIMULATED_DIRECTORY } from './support';

test('the simulated Kinect writes frames to drop', async () => {
  const vite = await createServer({
    server: { middlewareMode: true, ws: false, watch: null },
    optimizeDeps: { noDiscovery: true },
  });
  const { writeDirectories } = await vite.ssrLoadModule('/e2e/simulate.ts');
  await writeDirectories(SIMULATED_DIRECTORY);
  await vite.close();
  expect(listFiles(`${SIMULATED_DIRECTORY}/query/fruit/pear`)).toHaveLength(3);
});
