// `npm run bench -- [--full] [part…]`. docs/benchmarks.md describes the parts.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempDisposableSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { Gpu } from '../src/gpu/gpu';
import { openNodeAdapter } from '../src/node/adapter';
import { DATA, hasSet } from './data';
import { timeParsing } from './parsing';
import { timePfhrgb, timeShotcolor, timeSizes, timeTabletop } from './speed/clouds';
import type { Part } from './speed/context';
import { timeDistances } from './speed/distances';
import { timeDecoding, timeFrameNormals, timeFrames, timeVocabulary } from './speed/frames';
import { timeHost } from './speed/host';
import { timeGalleries, timeGpuJobs } from './speed/jobs';
import { timeLibrary } from './speed/library';
import { timeLocate } from './speed/locate';
import { timeMeshPoses, timeMeshSizes } from './speed/meshes';
import { formatTimings } from './speed/table';
import { timeTracking } from './speed/tracking';
import { type Timing, trackBufferMemory } from './timing';

/** Each with the real sets that it needs. */
const PARTS: Record<string, [time: Part, ...sets: string[]]> = {
  pfhrgb: [timePfhrgb, 'turntable'],
  shotcolor: [timeShotcolor, 'turntable'],
  normals: [timeFrameNormals, 'rooms'],
  frames: [timeFrames, 'rooms'],
  tabletop: [timeTabletop, 'tabletop'],
  poses: [timeMeshPoses, 'models'],
  triangles: [timeMeshSizes],
  tracking: [timeTracking],
  sizes: [timeSizes],
  distances: [timeDistances],
  vocabulary: [timeVocabulary, 'rooms'],
  galleries: [timeGalleries],
  library: [timeLibrary, 'turntable', 'rooms'],
  host: [timeHost, 'tabletop', 'maps'],
  locate: [timeLocate, 'maps'],
  decoding: [timeDecoding, 'rooms'],
  parsing: [timeParsing],
  gpu: [timeGpuJobs],
};
const GROUPS: Record<string, string[]> = {
  targets: ['pfhrgb', 'shotcolor', 'normals', 'frames'],
  video: ['host', 'triangles', 'tracking', 'locate'],
};

interface Report {
  adapter: string;
  timings: Timing[];
}

const { values, positionals } = parseArgs({ options: { full: { type: 'boolean' } }, allowPositionals: true });
const full = values.full ?? false;
if (process.send) process.send(await runPart(positionals[0]), () => process.exit());
else await runAll(positionals.length > 0 ? positionals : Object.keys(PARTS));

async function runAll(names: string[]): Promise<void> {
  const parts = names.flatMap((name) => GROUPS[name] ?? name);
  if (parts.some((part) => !PARTS[part]))
    throw new Error(`The parts are ${Object.keys({ ...GROUPS, ...PARTS }).join(', ')}`);
  const reports: Report[] = [];
  for (const part of parts) {
    const [, ...sets] = PARTS[part];
    const set = sets.find((name) => !hasSet(name));
    if (set) {
      console.error(`Skipping ${part}: there is no ${set} in ${DATA}. Set CLOUDMATCH_DATA to time it.`);
      continue;
    }
    console.error(`Timing ${part}…`);
    // A separate process starts cold, and holds no memory of the other parts.
    const child = fork(process.argv[1], full ? [part, '--full'] : [part]);
    child.on('message', (report: Report) => {
      reports.push(report);
      if (parts.length > 1) console.error(`${formatTimings(report.timings)}\n`);
    });
    const [status] = await once(child, 'close');
    if (status !== 0) process.exitCode = 1;
  }
  if (reports.length === 0) return;
  console.log(`Adapter: ${reports[0].adapter}. Processor: ${cpus()[0].model}, ${availableParallelism()} cores.\n`);
  console.log(formatTimings(reports.flatMap(({ timings }) => timings)));
}

async function runPart(part: string): Promise<Report> {
  const { device, name, software } = await openNodeAdapter();
  trackBufferMemory(device);
  using directory = mkdtempDisposableSync(join(tmpdir(), 'cloudmatch-bench-'));
  const temporaryDirectory = directory.path;
  try {
    return {
      adapter: name,
      timings: await PARTS[part][0]({ device, gpu: new Gpu(device), software, full, temporaryDirectory }),
    };
  } finally {
    device.destroy();
  }
}
