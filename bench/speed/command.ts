import { spawnSync } from 'node:child_process';
import { timeRuns } from '../../src/engine/benchmark/benchmark';
import type { Timing } from '../timing';

const REPORT_PEAK = `data:text/javascript,import { writeSync } from 'node:fs';
  process.on('exit', () => writeSync(3, String(1024 * process.resourceUsage().maxRSS)));`;

/** Times whole processes of the command line. Each takes the arguments that `getArguments` returns. */
export async function timeCommand(getArguments: () => string[]): Promise<Omit<Timing, 'job'>> {
  let peakBytes = 0;
  const times = await timeRuns(() => {
    const { status, stderr, output } = spawnSync(
      process.execPath,
      ['--import', REPORT_PEAK, 'dist/cli.js', ...getArguments()],
      {
        stdio: ['ignore', 'ignore', 'pipe', 'pipe'],
      },
    );
    if (status !== 0) throw new Error(`The command line failed: ${stderr}`);
    peakBytes = Math.max(peakBytes, Number(output[3]));
  });
  return { through: 'command line', ...times, peakBytes };
}
