import { mkdirSync, mkdtempDisposableSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

/** Creates a directory that contains `files`, and is removed after the test. */
export function createDirectory(files = {}) {
  const { path: directory, remove } = mkdtempDisposableSync(join(tmpdir(), 'cloudmatch-'));
  onTestFinished(() => remove());
  for (const [path, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), contents);
  }
  return directory;
}
