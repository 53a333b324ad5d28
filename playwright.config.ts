import { defineConfig } from 'playwright/test';
import { ADAPTERLESS_LAUNCH, BROWSER_LAUNCH } from './tools/browser.ts';

const PORT = Number(process.env.PORT ?? 4173);

export default defineConfig({
  testDir: 'e2e',
  // WebGPU runs on the CPU here, and one page keeps every core busy.
  workers: 1,
  timeout: 240_000,
  expect: { timeout: 120_000 },
  reporter: 'list',
  use: {
    baseURL: `http://localhost:${PORT}`,
    viewport: { width: 1440, height: 900 },
    launchOptions: BROWSER_LAUNCH,
    serviceWorkers: 'block',
  },
  webServer: { command: `npx vite preview --port ${PORT} --strictPort`, port: PORT },
  projects: [
    { name: 'fixtures', testMatch: 'fixtures.setup.ts' },
    { name: 'firefox', testMatch: 'firefox.spec.ts' },
    { name: 'page', testMatch: '*.spec.ts', testIgnore: ['firefox.spec.ts', 'ui.spec.ts'], dependencies: ['fixtures'] },
    { name: 'package', testMatch: 'package.setup.ts', teardown: 'uninstall' },
    { name: 'uninstall', testMatch: 'package.teardown.ts' },
    {
      name: 'ui',
      testMatch: '*.spec.ts',
      use: { launchOptions: ADAPTERLESS_LAUNCH },
      // With UI=1, any test runs through the checkout's own build of `cloudmatch ui`.
      ...(process.env.UI
        ? { dependencies: ['fixtures'] }
        : { dependencies: ['fixtures', 'package'], grep: /@ui|\bui\.spec/ }),
    },
  ],
});
