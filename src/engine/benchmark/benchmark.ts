import type { Frame } from '../../data/frame';
import type { Job } from '../../data/job';
import { computeQuantile, sum } from '../../data/lists';
import type { View } from '../../data/view';
import type { Gpu } from '../../gpu/gpu';
import type { KernelTime } from '../../gpu/kernel-profiler';
import { profileKernels } from '../../gpu/profile';
import { CATALOGUE } from '../../simulation/catalogue';
import { listGalleryShots, listRoomShots } from '../../simulation/demo';
import { renderRooms } from '../../simulation/room';
import { renderObjects, renderTable } from '../../simulation/turntable';
import {
  createDetectionWorkload,
  createEvaluationWorkload,
  createLocationWorkload,
  createPfhrgbWorkload,
  createRankingWorkload,
  createRecognitionWorkload,
  resizeList,
  type Workload,
} from './workloads';

/** Shares of the jobs' full size. A page on a GPU takes a tenth, which any GPU has the memory for. */
export const SCALES = { software: 0.01, page: 0.1, full: 1 };

const KINECT = { width: 640, height: 480, focal: 525 };
const PAPER_CLOUDS = 1421;
const WARM_RUNS = { most: 9, seconds: 1.5 };

/** Labelled views to time the jobs on. */
export interface BenchmarkData {
  objects: View[];
  rooms: View[];
  /** An uncut frame, and views of the objects in it. */
  table: { frame: Frame; gallery: View[] };
}

/** Seconds for the first run, which compiles shaders and prepares galleries, and the median of later ones. */
export interface RunTimes {
  first: number;
  warm: number;
}

export interface BenchmarkRow extends RunTimes {
  title: string;
  /** Of one more run, slowest first. Null where the device has no timestamp queries. */
  kernels: KernelTime[] | null;
}

type Prepare = (gpu: Gpu, material: BenchmarkData, scale: number, job: Job) => Workload | Promise<Workload>;

const scaleCount = (count: number, scale: number, minCount = 1): number =>
  Math.max(minCount, Math.round(count * scale));

/** The jobs that measure Cloudmatch's speed on a GPU. */
export const BENCHMARK_JOBS = {
  batch: (gpu, { objects }, scale, job) =>
    createPfhrgbWorkload(gpu, resizeList(objects, scaleCount(200, scale, 4)), job),
  study: (gpu, { objects }, scale, job) =>
    createEvaluationWorkload(gpu, resizeList(objects, scaleCount(PAPER_CLOUDS, scale)), job),
  object: (gpu, { objects }, scale, job) => createRecognitionWorkload(gpu, objects, scaleCount(1000, scale, 100), job),
  scene: (gpu, { table }, _, job) => createDetectionWorkload(gpu, table.frame, table.gallery, job),
  place: (gpu, { rooms }, _, job) => createLocationWorkload(gpu, rooms, job),
  ranking: (gpu, { objects }, scale, job) => createRankingWorkload(gpu, objects[0], scaleCount(100_000, scale), job),
} satisfies Record<string, Prepare>;

/** Times every job on simulated data, and yields each row as it is done. */
export async function* benchmarkGpu(gpu: Gpu, scale: number, job: Job = {}): AsyncGenerator<BenchmarkRow> {
  const { signal } = job;
  const jobs: Prepare[] = Object.values(BENCHMARK_JOBS);
  const material = await simulateBenchmarkData(gpu, signal);
  for (const [done, prepare] of jobs.entries()) {
    job.onProgress?.({ stage: 'Benchmarking', done, total: jobs.length });
    const { title, run, release } = await prepare(gpu, material, scale, { signal });
    try {
      yield { title, ...(await timeRuns(run)), kernels: (await profileKernels(gpu, run)).kernels };
    } finally {
      release?.();
    }
  }
}

export function simulateBenchmarkData(gpu: Gpu, signal?: AbortSignal): Promise<BenchmarkData> {
  const [objectShots, placeShots] = [listGalleryShots(3), listRoomShots([-10, 10])];
  return gpu.run(async (scope) => {
    const objects = (await renderObjects(scope, objectShots)).map((source, s): View => {
      const { object, category } = objectShots[s].model;
      return { name: `${s}`, source, descriptions: {}, domain: 'objects', object, category };
    });
    const rooms = (await renderRooms(scope, placeShots, KINECT)).map((source, s): View => {
      const { name } = placeShots[s].room;
      return { name: `${s}`, source, descriptions: {}, domain: 'places', object: name, category: name };
    });
    const models = [0, -0.15, 0.15, -0.3, 0.3].map((x, i) => ({ model: CATALOGUE[3 * i], x, z: 0.1 * (i % 2) }));
    const frame = await renderTable(scope, { models, turn: 0, elevation: 35 }, KINECT);
    return { objects, rooms, table: { frame, gallery: objects } };
  }, signal);
}

export async function measureSeconds(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** Short work is repeated more often. */
export async function timeRuns(work: () => unknown): Promise<RunTimes> {
  const first = await measureSeconds(work);
  const later: number[] = [];
  while (later.length < WARM_RUNS.most && sum(later) < WARM_RUNS.seconds) later.push(await measureSeconds(work));
  return { first, warm: computeQuantile(later, 0.5) };
}
