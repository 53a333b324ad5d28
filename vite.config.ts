import react from '@vitejs/plugin-react';
import { defineConfig } from 'vitest/config';
import { createEngineServerPlugin } from './tools/engine-server.ts';
import { createCatalogPlugin } from './tools/inline-catalog.ts';
import { createLicencePlugins } from './tools/licences.ts';
import { createStaticSitePlugins } from './tools/static-site.ts';
import { createTrimThreePlugin } from './tools/trim-three.ts';
import { createWgslPlugin } from './tools/wgsl-plugin.ts';

const BENCH_BUILD = {
  ssr: true,
  outDir: '.cache/bench',
  copyPublicDir: false,
  rolldownOptions: { input: { speed: 'bench/speed.ts', accuracy: 'bench/accuracy.ts', scale: 'bench/scale.ts' } },
};

/** `vite build --mode bench` builds the benchmarks for Node. Any other mode builds the page. */
export default defineConfig(({ mode }) => {
  const bench = mode === 'bench';
  const notices = createLicencePlugins();
  return {
    base: './',
    plugins: [
      createWgslPlugin(),
      react(),
      createEngineServerPlugin(),
      !bench && [
        createCatalogPlugin(),
        createStaticSitePlugins(),
        createTrimThreePlugin(),
        notices.collect(),
        notices.write,
      ],
    ],
    worker: { format: 'es' as const, plugins: () => [createWgslPlugin(), notices.collect()] },
    build: bench ? BENCH_BUILD : { outDir: 'site', chunkSizeWarningLimit: 1000 },
    test: {
      include: ['tests/**/*.test.ts'],
      setupFiles: ['tests/support/setup.ts'],
      // One process and one device: each shader compiles once, and a software adapter uses every core anyway.
      fileParallelism: false,
      isolate: false,
      // The cache would miss a change to a shader that a kernel imports.
      fsModuleCache: false,
      testTimeout: 120_000,
      hookTimeout: 120_000,
    },
  };
});
