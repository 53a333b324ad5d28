import { writeFileSync } from 'node:fs';
import { computeQuantile } from '../../src/data/lists';
import {
  BENCHMARK_JOBS,
  type BenchmarkData,
  SCALES,
  simulateBenchmarkData,
} from '../../src/engine/benchmark/benchmark';
import { createRankingWorkload, createRecognitionWorkload, type Workload } from '../../src/engine/benchmark/workloads';
import { encodePcd } from '../../src/formats/clouds/encode';
import { convertToClouds } from '../../src/geometry/batch';
import { hasSet, loadViews, readEntries, takeEveryNth } from '../data';
import { timePcl } from '../peers';
import { measureSeconds, type Timing, timeRepeatedly } from '../timing';
import type { Context } from './context';

const OBJECT_COUNTS = [10, 1000];
const MAX_GALLERY_SLOWDOWN = 3;
const ROUND_COUNT = 31;

type JobName = keyof typeof BENCHMARK_JOBS;

/** What a GPU of an H100's class must reach, the first against PCL on 16 cores, and what each job can be given. */
const JOBS: Record<JobName, { required: Timing['required']; takesReal?: true; scales?: true }> = {
  batch: { required: { speedup: 500 }, takesReal: true, scales: true },
  study: { required: { seconds: 3 }, takesReal: true, scales: true },
  object: { required: { seconds: 0.015 }, takesReal: true, scales: true },
  scene: { required: { seconds: 0.033 } },
  place: { required: { seconds: 0.033 }, takesReal: true },
  ranking: { required: { seconds: 0.005 }, scales: true },
};

/** The jobs with requirements for a GPU. A software adapter runs smaller ones, without requirements. */
export async function timeGpuJobs(context: Context): Promise<Timing[]> {
  const { gpu, software, full } = context;
  const scale = software && !full ? SCALES.software : SCALES.full;
  const { data, real } = await loadBenchmarkData(context);
  const timings: Timing[] = [];
  for (const name of Object.keys(BENCHMARK_JOBS) as JobName[]) {
    const { required, takesReal, scales } = JOBS[name];
    const workload = await BENCHMARK_JOBS[name](gpu, data, scale, {});
    timings.push({
      ...(await timeWorkload(workload)),
      ...(name === 'batch' && { peer: 'PCL', peerSeconds: await timePclOn(context, workload.views ?? []) }),
      required: software ? undefined : required,
      note: `${real && takesReal ? 'real' : 'simulated'}${scales && scale < SCALES.full ? ', scaled down' : ''}`,
    });
  }
  return timings;
}

export async function timeGalleries({ gpu }: Context): Promise<Timing[]> {
  const { objects } = await simulateBenchmarkData(gpu);
  const timings = await timeObjectCounts(gpu, objects);
  for (const count of [10, 1000, 100_000])
    timings.push(await timeWorkload(createRankingWorkload(gpu, objects[0], count)));
  return timings;
}

/** The two galleries take turns, so that a change in the machine's speed affects both. */
async function timeObjectCounts(gpu: Context['gpu'], views: BenchmarkData['objects']): Promise<Timing[]> {
  const viewsPerObject = views.filter(({ object }) => object === views[0].object).length;
  const workloads = await Array.fromAsync(OBJECT_COUNTS, (count) =>
    createRecognitionWorkload(gpu, views, count * viewsPerObject),
  );
  const rounds = await Array.fromAsync({ length: ROUND_COUNT }, () =>
    Array.fromAsync(workloads, ({ run }) => measureSeconds(run)),
  );
  for (const { release } of workloads) release?.();
  const medians = workloads.map((_, w) =>
    computeQuantile(
      rounds.map((round) => round[w]),
      0.5,
    ),
  );
  return OBJECT_COUNTS.map((count, w) => ({
    job: `One object among ${count.toLocaleString('en')} objects of ${viewsPerObject} views`,
    through: 'engine',
    first: rounds[0][w],
    warm: medians[w],
    required: w > 0 ? { seconds: MAX_GALLERY_SLOWDOWN * medians[0] } : undefined,
    note: 'simulated',
  }));
}

async function timeWorkload({ title, run, release }: Workload): Promise<Timing> {
  return { job: title, through: 'engine', ...(await timeRepeatedly(run).finally(release)) };
}

async function loadBenchmarkData({ gpu }: Context): Promise<{ data: BenchmarkData; real: boolean }> {
  const simulated = await simulateBenchmarkData(gpu);
  if (!hasSet('turntable') || !hasSet('rooms')) return { data: simulated, real: false };
  const objects = await loadViews(await readEntries('turntable', 'objects'));
  const rooms = await loadViews(takeEveryNth((await readEntries('rooms', 'frames')).slice(0, 60), 3));
  return { data: { ...simulated, objects, rooms }, real: true };
}

async function timePclOn(
  { gpu, temporaryDirectory }: Context,
  views: BenchmarkData['objects'],
): Promise<number | null> {
  const sources = views.map(({ source }) => source);
  const files = (await gpu.run((scope) => convertToClouds(scope, sources))).map((cloud, c) => {
    writeFileSync(`${temporaryDirectory}/${c}.pcd`, encodePcd(cloud));
    return `${temporaryDirectory}/${c}.pcd`;
  });
  const pcl = timePcl('pfhrgb', files);
  return pcl && pcl.total - pcl.load;
}
