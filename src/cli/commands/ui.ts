import { createRequire } from 'node:module';
import type { AddressInfo } from 'node:net';
import { type Command, InvalidArgumentError } from 'commander';
import { join } from 'pathe';
import { addExamples } from '../help';
import { printNotice } from '../terminal';

const MAX_PORT = 65_535;

interface UiOptions {
  gallery?: string;
  port?: number;
  open: boolean;
  json?: boolean;
}

export function defineCommand(command: Command): void {
  command
    .option('--gallery <file>', 'the gallery, which the first change creates if necessary (default: one in memory)')
    .option('--port <number>', 'the port on the loopback address (default: a free one)', parsePort)
    .option('--no-open', 'do not open a browser')
    .option('--json', 'print one line, {"url"}')
    .action(servePage);
  addExamples(command, 'ui --gallery my.gallery', 'ui --gallery my.gallery --port 8080 --no-open');
}

async function servePage(options: UiOptions): Promise<void> {
  const { startServer } = await import('../../node/ui/server');
  const siteDirectory = join(createRequire(import.meta.url).resolve('cloudmatch/package.json'), '../site');
  const { address, port } = (await startServer({ ...options, siteDirectory })).address() as AddressInfo;
  const url = `http://${address}:${port}/`;
  console.log(options.json ? JSON.stringify({ url }) : `Cloudmatch is at ${url}\nPress Ctrl+C to stop it.`);
  if (!options.gallery) printNotice('Without --gallery, what you teach is kept only until this command stops');
  if (!options.open) return;
  const { default: openBrowser } = await import('open');
  await openBrowser(url).catch(() => printNotice(`No browser could be started. Open ${url} in one`));
}

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= MAX_PORT) return Number(text);
  throw new InvalidArgumentError(`It must be a whole number from 0 to ${MAX_PORT}.`);
}
