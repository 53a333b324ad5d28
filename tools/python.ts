import { spawnSync } from 'node:child_process';
import { homedir } from 'node:os';
import { join } from 'node:path';

/** What the Python client's tests and linters need. */
export const PYTHON_MODULES = ['numpy', 'pytest', 'ruff', 'mypy'];

/** The Python that `.ci/run` installs, or else the one on the PATH, if it has `PYTHON_MODULES`. */
export function findPython(): string | undefined {
  const cacheDirectory = process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache');
  const script = 'import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))';
  return [join(cacheDirectory, 'cloudmatch/python/bin/python'), 'python3'].find(
    (program) => spawnSync(program, ['-c', script, ...PYTHON_MODULES]).status === 0,
  );
}
