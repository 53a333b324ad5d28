import { useEffect, useEffectEvent, useState } from 'react';
import type { Job } from '../../data/job';
import { runTask } from '../store/engine';

interface TaskState<T> {
  /** Undefined while the task runs, and if it failed or was cancelled. */
  value: T | undefined;
  isPending: boolean;
  retry(): void;
}

/** Runs `work` whenever `key` changes, and cancels the run before. */
export function useTask<T>(key: string, work: (job: Job) => Promise<T>): TaskState<T> {
  const [attempt, setAttempt] = useState(0);
  const [result, setResult] = useState<{ runKey: string; value: T | undefined }>();
  const runKey = `${attempt} ${key}`;
  const run = useEffectEvent((controller: AbortController) => runTask(work, controller));
  useEffect(() => {
    const controller = new AbortController();
    let isCurrent = true;
    void run(controller).then((value) => isCurrent && setResult({ runKey, value }));
    return () => {
      isCurrent = false;
      controller.abort();
    };
  }, [runKey]);
  const isPending = result?.runKey !== runKey;
  return { value: isPending ? undefined : result.value, isPending, retry: () => setAttempt(attempt + 1) };
}
