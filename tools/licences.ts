import { globSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, normalize } from 'pathe';
import type { Plugin } from 'vite';

/**
 * Writes the notices of every package in the built page to `licences.txt`. Vite's own `build.license` does not see what
 * workers bundle, so `collect` goes among the worker's plugins too.
 */
export function createLicencePlugins(): { collect: () => Plugin; write: Plugin } {
  // The service worker is bundled apart. Workbox's packages share one notice.
  const directories = new Set([dirname(createRequire(import.meta.url).resolve('workbox-core/package.json'))]);
  return {
    collect: () => ({
      name: 'collect-licences',
      renderChunk(_, { moduleIds }) {
        for (const id of moduleIds) {
          const [directory] = normalize(id).match(/^[^\0]*\/node_modules\/(@[^/]+\/)?[^/]+/) ?? [];
          if (directory) directories.add(directory);
        }
      },
    }),
    write: {
      name: 'write-licences',
      generateBundle() {
        const notices = [...new Set([...directories].map(readNotice))].sort();
        const source = ['This page includes the following software.', ...notices].join(`\n\n${'='.repeat(80)}\n\n`);
        // Without the byte order mark, a host that names no character set would have it read as Latin-1.
        this.emitFile({ type: 'asset', fileName: 'licences.txt', source: `\uFEFF${source}\n` });
      },
    },
  };
}

function readNotice(directory: string): string {
  const readFile = (name: string): string => readFileSync(join(directory, name), 'utf8').trim();
  const { name, version, license } = JSON.parse(readFile('package.json'));
  const files = globSync('{,codec/}*', { cwd: directory }).filter((file) =>
    /^(codec.)?(licen[cs]e|copying|notice)/i.test(file),
  );
  return [`${name} ${version} (${license})`, ...files.map(readFile)].join('\n\n');
}
