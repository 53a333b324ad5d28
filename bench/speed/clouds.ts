import { mkdtempSync, writeFileSync } from 'node:fs';
import Papa from 'papaparse';
import { resolve } from 'pathe';
import { createCloud } from '../../src/data/cloud';
import type { Source } from '../../src/data/source';
import { DESCRIPTORS, type DescriptorName } from '../../src/features/descriptors';
import { encodePcd } from '../../src/formats/clouds/encode';
import { type Entry, getMainPath } from '../../src/formats/datasets/entry';
import { loadBatch } from '../../src/geometry/batch';
import { buildGrid } from '../../src/geometry/grid';
import { estimateSourceNormals } from '../../src/geometry/normals';
import type { Gpu } from '../../src/gpu/gpu';
import { ensureDescribed } from '../../src/methods/set-distances/describe';
import { analyseSurface } from '../../src/methods/set-distances/surface';
import { DEFAULT_SETTINGS as settings } from '../../src/methods/settings';
import { loadViews, readEntries, takeEveryNth } from '../data';
import { type PclTimes, timePcl } from '../peers';
import { type Timing, timeRepeatedly } from '../timing';
import { timeCommand } from './command';
import type { Context } from './context';
import { timePage } from './page';

const SIZES = [500, 5000, 50_000, 300_000];
/** Metres between the points of a synthetic surface, as a Kinect samples at one metre. */
const SPACING = 0.002;

const readEveryFifth = async (set: string): Promise<Entry[]> => takeEveryNth(await readEntries(set, 'objects'), 5);

/** PCL takes minutes on a fifth of turntable, so without --full, it gets a third of that fifth. */
export async function timePfhrgb({ gpu, full, temporaryDirectory }: Context): Promise<Timing[]> {
  const [, firstView] = await readEntries('turntable', 'objects');
  const fifth = await readEveryFifth('turntable');
  const entries = takeEveryNth(fifth, full ? 1 : 3);
  const inEngine = await timeDescribing(gpu, 'turntable', entries, 'pfhrgb');
  const { job, peer, peerSeconds } = inEngine.timing;
  const [cold, warm] = await timePage(firstView, entries, 'pfhrgb:d7');
  const table = saveTable(fifth, temporaryDirectory);
  return [
    { ...inEngine.timing, required: { speedup: 15 } },
    { job: 'One view and a query, pfhrgb:d7', ...cold },
    { job, ...warm, peer, peerSeconds, required: { speedup: 5 } },
    {
      job: `evaluate objects, pfhrgb:d7, ${fifth.length} turntable clouds`,
      ...(await timeCommand(() => ['evaluate', 'objects', table, '--method', 'pfhrgb:d7'])),
      peer: `${peer}, ${entries.length} of them`,
      peerSeconds,
      peerDidPart: !full,
      required: { speedup: 15 },
    },
  ];
}

export async function timeShotcolor({ gpu, temporaryDirectory }: Context): Promise<Timing[]> {
  const entries = await readEveryFifth('turntable');
  const { timing, pcl } = await timeDescribing(gpu, 'turntable', entries, 'shotcolor');
  const { job, peer, peerSeconds } = timing;
  const getEnrollArguments = (): string[] => [
    ...['enroll', ...entries.map(getMainPath), '--method', 'shotcolor:d7'],
    ...['--gallery', `${mkdtempSync(`${temporaryDirectory}/`)}/gallery`],
  ];
  const sources = (await loadViews(entries)).map(({ source }) => source);
  return [
    { ...timing, required: { speedup: 1 } },
    { job, ...(await timeCommand(getEnrollArguments)), peer, peerSeconds },
    { job: 'Their reading alone', ...(await timeStage(() => loadViews(entries), pcl?.load)) },
    { job: 'Their normals alone', ...(await timeStage(() => computeNormals(gpu, sources), pcl?.normals)) },
    {
      job: 'Their normals and keypoints',
      ...(await timeStage(
        () => gpu.run((scope) => analyseSurface(scope, sources, settings, true)),
        pcl && pcl.normals + pcl.keypoints,
      )),
    },
  ];
}

/** No kernel was tuned on this set. */
export async function timeTabletop({ gpu, full, temporaryDirectory }: Context): Promise<Timing[]> {
  const fifth = await readEveryFifth('tabletop');
  const table = saveTable(fifth, temporaryDirectory);
  const pfhrgb = await timeDescribing(gpu, 'tabletop', full ? fifth : takeEveryNth(fifth.slice(10), 15), 'pfhrgb');
  const shotcolor = await timeDescribing(gpu, 'tabletop', fifth, 'shotcolor');
  const many = takeEveryNth(fifth.slice(1), 3);
  const [cold, warm] = await timePage(fifth[0], many);
  return [
    pfhrgb.timing,
    shotcolor.timing,
    { job: 'One view and a query, default method', ...cold },
    { job: `${many.length} tabletop clouds to a match, default method`, ...warm },
    {
      job: `evaluate objects, default method, ${fifth.length} tabletop clouds`,
      ...(await timeCommand(() => ['evaluate', 'objects', table])),
    },
  ];
}

export async function timeSizes({ gpu, temporaryDirectory }: Context): Promise<Timing[]> {
  const timings: Timing[] = [];
  for (const size of SIZES) {
    const cloud = `${temporaryDirectory}/${size}.pcd`;
    writeFileSync(cloud, createWavySurface(size));
    const entry = { name: cloud, object: '', category: '', files: { cloud } };
    const { timing, pcl } = await timeDescribing(gpu, 'made-up', [entry], 'shotcolor');
    const [{ source }] = await loadViews([entry]);
    const points = `${size.toLocaleString('en')} points to`;
    timings.push(
      { job: `${points} normals`, ...(await timeStage(() => computeNormals(gpu, [source]), pcl?.normals)) },
      { ...timing, job: `${points} SHOTCOLOR` },
    );
  }
  return timings;
}

/** From memory to memory. */
export function computeNormals(gpu: Gpu, sources: Source[]): Promise<Float32Array> {
  return gpu.run(async (scope) => {
    const batch = loadBatch(scope, sources, false);
    const normals = await estimateSourceNormals(scope, batch, settings.normalRadius, (radius) =>
      buildGrid(scope, batch, radius),
    );
    return scope.readFloats(normals, 4 * batch.length);
  });
}

/** From files to descriptors. */
async function timeDescribing(
  gpu: Gpu,
  set: string,
  entries: Entry[],
  descriptor: DescriptorName,
): Promise<{ timing: Timing; pcl: PclTimes | undefined }> {
  const pcl = timePcl(descriptor, entries.map(getMainPath)) ?? undefined;
  const options = { settings, useColor: true };
  const times = await timeStage(
    async () => ensureDescribed(gpu, await loadViews(entries), [descriptor], options),
    pcl?.total,
  );
  return { timing: { job: `${entries.length} ${set} clouds to ${DESCRIPTORS[descriptor].title}`, ...times }, pcl };
}

async function timeStage(work: () => unknown, pclSeconds: number | undefined): Promise<Omit<Timing, 'job'>> {
  return { through: 'engine', ...(await timeRepeatedly(work)), peer: 'PCL', peerSeconds: pclSeconds ?? null };
}

function saveTable(entries: Entry[], directory: string): string {
  const rows = entries.map((entry) => {
    const { category, object, split } = entry;
    return { cloud: resolve(getMainPath(entry)), category, object, split };
  });
  writeFileSync(`${directory}/objects.csv`, Papa.unparse(rows));
  return `${directory}/objects.csv`;
}

/** A coloured sinusoidal surface, a metre from the sensor. */
function createWavySurface(count: number): Uint8Array {
  const side = Math.ceil(Math.sqrt(count));
  const coordinates = new Float32Array(3 * count);
  for (let i = 0; i < count; i++) {
    const [x, y] = [SPACING * (i % side), SPACING * Math.floor(i / side)];
    coordinates.set([x, y, 1 + 0.01 * Math.sin(61 * x + Math.sin(23 * y)) * Math.cos(47 * y)], 3 * i);
  }
  const colors = new Uint8Array(3 * count).map((_, i) => 128 + 100 * Math.sin(90 * coordinates[i]));
  return encodePcd(createCloud(coordinates, colors));
}
