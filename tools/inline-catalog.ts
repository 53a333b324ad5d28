import { type Plugin, runnerImport } from 'vite';
import { createWgslPlugin } from './wgsl-plugin.ts';

/** Replaces the engine's catalog with the values of its exports, less their functions and all the code behind those. */
export function createCatalogPlugin(): Plugin {
  return {
    name: 'inline-catalog',
    apply: 'build',
    async load(id) {
      if (!id.endsWith('/src/engine/catalog.ts')) return;
      const { module } = await runnerImport<object>(id, { plugins: [createWgslPlugin()] });
      return Object.entries(module)
        .map(([name, value]) => `export const ${name} = ${JSON.stringify(value)};`)
        .join('\n');
    },
  };
}
