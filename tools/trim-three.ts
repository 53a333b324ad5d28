import type { Plugin } from 'vite';

/** The page draws with `ShaderMaterial` and `LineBasicMaterial`. These are the chunks that those and our GLSL include. */
const USED_CHUNKS = ['meshbasic_vert', 'meshbasic_frag', 'colorspace_pars_fragment', 'packing'];

/** Empties the GLSL of three.js's other materials, which tree shaking keeps, since `ShaderChunk` lists all of it. */
export function createTrimThreePlugin(): Plugin {
  return {
    name: 'trim-three',
    apply: 'build',
    transform: {
      filter: { id: /three\/build\/three\.module\.js$/ },
      async handler(code) {
        const { ShaderChunk } = await import('three');
        const usedNames = new Set(USED_CHUNKS);
        for (const name of usedNames)
          for (const [, included] of ShaderChunk[name as 'common'].matchAll(/#include +<(\w+)>/g))
            usedNames.add(included);
        return code.replace(/^const ShaderChunk = \{[^}]*\}/m, (table) =>
          table.replace(/(\w+): [\w$]+/g, (entry, name) => (usedNames.has(name) ? entry : `${name}: ''`)),
        );
      },
    },
  };
}
