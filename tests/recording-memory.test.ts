// Runs the built package, so `npm run build` comes first. RECORDING_FRAMES sets the shorter recording's length.
import { spawnSync } from 'node:child_process';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { createDirectory } from './support/directories';
import { createRecordedMessages, writeBag, writeDb3, writeMcap } from './support/recordings';

const FRAME_COUNT = Number(process.env.RECORDING_FRAMES ?? 60);
const SCRIPT = `
  import { iterateScans, openEngine } from '${pathToFileURL(resolve('dist/node.js'))}';
  const engine = await openEngine();
  const recording = await engine.openRecording(process.argv[1]);
  let [frameCount, peak] = [0, 0];
  for await (const { stamp, frameId } of iterateScans(recording)) {
    await recording.lookupTransform('base', frameId, stamp);
    frameCount++;
    // maxRSS would include the process that this one was forked from.
    peak = Math.max(peak, process.memoryUsage.rss());
  }
  console.log(JSON.stringify({ frameCount, megabytes: peak / 1e6 }));
  await engine.close();`;

test.for([
  ['run.bag', writeBag],
  ['run.mcap', writeMcap],
  ['run.db3', writeDb3],
])('%s, ten times as long, takes at most 1.2 times the memory', ([name, write]) => {
  const [short, long] = [FRAME_COUNT, 10 * FRAME_COUNT].map((frameCount) => {
    const directory = createDirectory({
      [name]: write(createRecordedMessages(frameCount, { width: 320, height: 240 })),
    });
    const args = ['--input-type=module', '--eval', SCRIPT, join(directory, name)];
    // A peak varies by about a tenth with the timing of garbage collection, so the least of three counts.
    const peaks = Array.from({ length: 3 }, () => {
      const { stdout, stderr } = spawnSync(process.execPath, args, { encoding: 'utf8' });
      expect(stdout, stderr).toContain(`"frameCount":${frameCount},`);
      return JSON.parse(stdout).megabytes;
    });
    return Math.min(...peaks);
  });
  console.info(`${name}: ${short.toFixed()} MB, and ${long.toFixed()} MB`);
  expect(long / short).toBeLessThan(1.2);
});
