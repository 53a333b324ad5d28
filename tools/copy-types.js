// Copies the declarations that the library's entry needs into dist/types, with the extensions that Node's resolution requires.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'pathe';

const RELATIVE_IMPORT = /(?<=(?:from |import\()['"])\.[^'"]+/g;

const needed = new Set(['index']);
for (const name of needed) {
  const declarations = readFileSync(`.cache/types/${name}.d.ts`, 'utf8').replace(RELATIVE_IMPORT, (path) => {
    needed.add(join(dirname(name), path));
    return `${path}.js`;
  });
  mkdirSync(dirname(`dist/types/${name}`), { recursive: true });
  writeFileSync(`dist/types/${name}.d.ts`, declarations);
}
