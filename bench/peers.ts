import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempDisposableSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';

// Each function returns the seconds taken on all cores, or null if the peer is not installed.

const PCL_BUILD = '.cache/pcl';
const CORES = String(availableParallelism());

const isSuccessful = (program: string, ...args: string[]): boolean =>
  spawnSync(program, args, { stdio: 'ignore' }).status === 0;
const runForJson = <T>(program: string, ...args: (string | number)[]): T =>
  JSON.parse(execFileSync(program, args.map(String), { encoding: 'utf8' }));
const buildPcl = (): boolean =>
  isSuccessful('cmake', '-S', 'bench/peers/pcl', '-B', PCL_BUILD) && isSuccessful('cmake', '--build', PCL_BUILD);

const findPython = (imports: string): string | undefined =>
  ['python3', '/usr/bin/python3'].find((program) => isSuccessful(program, '-c', imports));

function runPython(library: string, script: string, ...args: (string | number)[]): number | null {
  const python = findPython(`import ${library}`);
  return python ? runForJson<number>(python, `bench/peers/${script}.py`, ...args) : null;
}

const PCL_STAGES = ['load', 'normals', 'keypoints', 'total'] as const;

export type PclTimes = Record<(typeof PCL_STAGES)[number], number>;

export function timePcl(descriptor: string, clouds: string[]): PclTimes | null {
  if (!buildPcl()) return null;
  const args = ['--threads', CORES, '--descriptor', descriptor, ...clouds];
  const report = runForJson<Record<string, number>>(`${PCL_BUILD}/pcl-pipeline`, ...args);
  return Object.fromEntries(PCL_STAGES.map((stage) => [stage, report[`${stage}Ms`] / 1000])) as PclTimes;
}

/** With its search in the image, and with a k-d tree. */
export function timePclFrameNormals(
  radius: number,
  width: number,
  files: string[],
): Record<'inImage' | 'inTree', number> | null {
  return buildPcl() ? runForJson(`${PCL_BUILD}/frame-normals`, CORES, radius, width, ...files) : null;
}

export function timePclSpinImages(radius: number, normalRadius: number, files: string[]): number | null {
  return buildPcl() ? runForJson<number>(`${PCL_BUILD}/spin-images`, CORES, radius, normalRadius, ...files) : null;
}

/** Reads the sets from `directory`, and writes `distances.npy` there. */
export function timeScipy(directory: string): number | null {
  return runPython('scipy', 'set_distances', directory, CORES);
}

export function timeSift(images: string[]): number | null {
  return runPython('cv2', 'sift', CORES, ...images);
}

/** Reads the views and frames from `directory`. */
export function timeColoredIcp(directory: string): number | null {
  return runPython('open3d', 'colored_icp', directory);
}

export function timeKmeans(rows: string, words: number, iterations: number): number | null {
  return runPython('sklearn', 'kmeans', rows, words, iterations);
}

/** The peer runs on one thread, so its process's CPU time is divided among the cores. Unless `isWhole`, it takes each scene's first frame. */
export function timeOpencvPoses(set: string, resultsPath: string, isWhole: boolean): number | null {
  const python = findPython('import cv2, scipy; cv2.ppf_match_3d_ICP');
  if (!python) return null;
  const program = `import runpy, sys, time
sys.path.insert(0, 'bench/peers')
runpy.run_path('bench/peers/opencv_ppf.py')
print(time.process_time())`;
  const output = execFileSync(python, ['-B', '-c', program, set, resultsPath, ...(isWhole ? [] : ['--first'])], {
    encoding: 'utf8',
    env: { ...process.env, OMP_NUM_THREADS: '1', OPENBLAS_NUM_THREADS: '1' },
  });
  return Number(output.trim().split('\n').at(-1)) / availableParallelism();
}

/** The recalls in percent that an independent scorer gives the text of a results file, or null if it cannot run. */
export function scoreBopResults(set: string, results: string): Record<'mssd' | 'mspd', number> | null {
  const python = findPython('import scipy, PIL');
  if (!python) return null;
  using directory = mkdtempDisposableSync(join(tmpdir(), 'cloudmatch-bench-'));
  writeFileSync(join(directory.path, 'results.csv'), results);
  return runForJson(python, '-B', 'bench/peers/bop_score.py', set, join(directory.path, 'results.csv'));
}
