import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';

/** Where package.setup.ts installs the packed tarball. Each checkout has its own. */
export const INSTALL_DIRECTORY = join(
  tmpdir(),
  `cloudmatch-e2e-${createHash('sha256').update(resolve('.')).digest('hex').slice(0, 8)}`,
);

const COMMAND = process.env.UI ? resolve('dist/cli.js') : join(INSTALL_DIRECTORY, 'node_modules/.bin/cloudmatch');

/** Starts `cloudmatch ui`, and resolves once it has printed its URL. */
export async function startUi(...args) {
  const options = { cwd: tmpdir(), stdio: ['ignore', 'pipe', 'inherit'] };
  const child = spawn(COMMAND, ['ui', '--json', '--no-open', ...args], options);
  const exited = once(child, 'exit');
  const [line] = await Promise.race([once(createInterface(child.stdout), 'line'), exited]);
  if (typeof line !== 'string') throw new Error(`cloudmatch ui exited with status ${line}`);
  const stop = async () => {
    child.kill('SIGINT');
    await exited;
  };
  return { url: JSON.parse(line).url, stop, [Symbol.asyncDispose]: stop };
}
