import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { computeQuantile, range } from '../../src/data/lists';
import { DATA } from '../data';
import type { Timing } from '../timing';
import type { Context } from './context';

const REQUIRED_SPEEDUPS = { recognize: 2, detect: 5, locate: 3 };
/** For verified names among the 22 objects of `tabletop`. */
const REQUIRED_GPU_SECONDS = 0.033;
const WARM_UP_ROUNDS = 6;
const TIMED_ROUNDS = 9;

/** The mean seconds of a query, which include garbage collection. */
type QueryTime = Record<'host' | 'wall', number>;

/** Queries and the host thread's share of them, beside the built release in `CLOUDMATCH_BASELINE`. */
export async function timeHost({ software }: Context): Promise<Timing[]> {
  const workers = await Array.fromAsync(['.', process.env.CLOUDMATCH_BASELINE ?? []].flat(), startWorker);
  const timings: Timing[] = [];
  for (const [call, speedup] of Object.entries(REQUIRED_SPEEDUPS)) {
    const cold = await timeRound(workers[0], call, 1);
    // The releases take turns, so that a change in the machine's speed affects both.
    const rounds = await Array.fromAsync(range(WARM_UP_ROUNDS + TIMED_ROUNDS), () =>
      Array.fromAsync(workers, (worker) => timeRound(worker, call)),
    );
    const createRow = (job: string, key: keyof QueryTime): Timing => {
      const [warm, peerSeconds = null] = workers.map((_, w) =>
        computeQuantile(
          rounds.slice(WARM_UP_ROUNDS).map((round) => round[w][key]),
          0.5,
        ),
      );
      return { job, through: 'library', warm, peer: 'baseline', peerSeconds };
    };
    timings.push(
      {
        ...createRow(call, 'wall'),
        first: cold.wall,
        required: call === 'detect' && !software ? { seconds: REQUIRED_GPU_SECONDS } : undefined,
      },
      { ...createRow(`${call}: CPU time of the host thread`, 'host'), required: { speedup } },
    );
  }
  for (const worker of workers) worker.disconnect();
  return timings;
}

async function startWorker(packageDirectory: string): Promise<ChildProcess> {
  const worker = fork('bench/speed/query-worker.js', [
    packageDirectory,
    DATA,
    String(1 + WARM_UP_ROUNDS + TIMED_ROUNDS),
  ]);
  worker.on('exit', (status) => {
    if (status !== 0) throw new Error(`The queries of the package in ${packageDirectory} failed`);
  });
  await once(worker, 'message');
  return worker;
}

async function timeRound(worker: ChildProcess, call: string, limit?: number): Promise<QueryTime> {
  worker.send({ call, limit });
  return (await once(worker, 'message'))[0];
}
