// Declares each `#shaders/…` module for TypeScript, as wgsl-plugin.ts provides it.
import { mkdirSync, writeFileSync } from 'node:fs';
import { loadShader, readShaderSources, type Shader } from './shaders.ts';

function declareModule(path: string, { kernel, overrideNames, exports }: Shader): string {
  const lines = Object.entries(exports).map(([name, value]) => `export const ${name}: ${formatType(value)};`);
  if (kernel) {
    const args = kernel.parameters
      .filter(({ name }) => name !== 'firstGroup')
      .map(({ name, type }) => `${name}: ${type === 'buffer' ? 'GPUBuffer' : 'number'}`);
    const constants = overrideNames.map((name) => `${name}: number`);
    lines.push(
      `const kernel: import('../src/gpu/kernel').Kernel<{ ${args.join('; ')} }, { ${constants.join('; ')} }>;`,
      'export default kernel;',
    );
  }
  return `declare module '#shaders/${path}' {\n${lines.map((line) => `  ${line}\n`).join('')}}\n`;
}

function formatType(value: Shader['exports'][string]): string {
  return typeof value === 'number' ? 'number' : JSON.stringify(value);
}

const sources = readShaderSources();
const modules = Object.keys(sources).map(async (path) => declareModule(path, await loadShader(sources, path)));
mkdirSync('.cache', { recursive: true });
writeFileSync('.cache/shaders.d.ts', (await Promise.all(modules)).join(''));
