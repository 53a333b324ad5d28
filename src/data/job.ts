export interface Progress {
  stage: string;
  done: number;
  total: number;
}

/** Progress reporting and cancellation for a long operation. */
export interface Job {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

/** Returns a function that runs tasks one at a time, in call order. A failure rejects only its own task. */
export function createMutex(): <T>(work: () => T | Promise<T>) => Promise<T> {
  let last: Promise<unknown> = Promise.resolve();
  return (work) => {
    const result = last.then(work);
    last = result.catch(() => undefined);
    return result;
  };
}
