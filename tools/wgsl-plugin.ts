import { join, relative } from 'pathe';
import type { Plugin } from 'vite';
import { loadShader, readShaderSources, SHADER_DIRECTORY } from './shaders.ts';

/** Turns a shader file into a module that exports its constants and structs, and its `Kernel` as the default. */
export function createWgslPlugin(): Plugin {
  return {
    name: 'wgsl',
    async load(id) {
      if (!id.endsWith('.wgsl')) return;
      const sources = readShaderSources();
      for (const path in sources) this.addWatchFile(join(SHADER_DIRECTORY, path));
      const { kernel, exports } = await loadShader(sources, relative(SHADER_DIRECTORY, id));
      const lines = Object.entries(exports).map(([name, value]) => `export const ${name} = ${JSON.stringify(value)};`);
      return [...lines, kernel ? `export default ${JSON.stringify(kernel)};` : ''].join('\n');
    },
  };
}
