// Builds what is published: the command, the library's two entries, and the thread that decodes images.
import { chmodSync } from 'node:fs';
import { defineConfig } from 'vite';
import { createWgslPlugin } from './tools/wgsl-plugin.ts';

/** npx makes the command executable only the first time, and each build rewrites it. */
const executable = {
  name: 'executable',
  writeBundle: ({ dir }: { dir?: string }) => chmodSync(`${dir}/cli.js`, 0o755),
};

export default defineConfig({
  plugins: [createWgslPlugin(), executable],
  logLevel: 'warn',
  build: {
    ssr: true,
    copyPublicDir: false,
    rolldownOptions: {
      input: {
        cli: 'src/cli/main.ts',
        index: 'src/index.ts',
        node: 'src/node/index.ts',
        decoder: 'src/node/decoder.ts',
      },
    },
  },
});
