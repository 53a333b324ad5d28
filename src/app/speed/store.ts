import { create } from 'zustand';
import type { BenchmarkRow, QueryTiming } from '../../client';
import { engine, getGallery, runTask } from '../store/engine';
import type { QueryConfig } from '../store/query-config';
import type { ScanItem } from '../store/state';

interface SpeedState {
  /** Without a timing if that was cancelled or failed. */
  timed?: { query: ScanItem; config: QueryConfig; timing?: QueryTiming };
  benchmark?: BenchmarkRow[];
  benchmarking: boolean;
}

export const useSpeed = create<SpeedState>(() => ({ benchmarking: false }));

/** The profiler sees every kernel on the device, so call this while nothing else runs. */
export async function timeQuery(query: ScanItem, config: QueryConfig): Promise<void> {
  const request = { query, config };
  const [{ id, scene }, { gallery, ...options }] = [query, config];
  useSpeed.setState({ timed: request });
  const timing = await runTask(async (job) =>
    (await getGallery(gallery)).profile({ id }, { ...options, ...job, scene }),
  );
  if (useSpeed.getState().timed === request) useSpeed.setState({ timed: { ...request, timing } });
}

export async function runBenchmark(): Promise<void> {
  useSpeed.setState({ benchmarking: true });
  const rows = await runTask((job) => engine.benchmark(job));
  useSpeed.setState(({ benchmark }) => ({ benchmark: rows ?? benchmark, benchmarking: false }));
}
