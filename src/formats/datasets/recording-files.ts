import { basename, dirname, join } from 'pathe';
import { compareNames } from '../../data/lists';
import type { RecordingPaths } from './entry';
import { RECORDING } from './names';

/** Separates recordings from other files. The parts of a ROS 2 bag, beside its `metadata.yaml`, are one recording. */
export function extractRecordings(paths: string[]): { recordings: RecordingPaths[]; otherPaths: string[] } {
  const existing = new Set(paths);
  const getRecordingPath = (path: string): string => {
    const directory = dirname(path);
    // A recorder that crashed wrote no metadata.
    const isPart =
      existing.has(join(directory, 'metadata.yaml')) || basename(path).replace(/_\d+\..*/, '') === basename(directory);
    return isPart && !/\.bag/i.test(basename(path)) ? directory : path;
  };
  // `zstd -d` keeps the compressed file beside the one that it writes.
  const isUnpacked = (path: string): boolean => /\.zstd$/i.test(path) && existing.has(path.slice(0, -'.zstd'.length));
  const partPaths = paths.filter((path) => RECORDING.test(path) && !isUnpacked(path));
  const partsByPath = Map.groupBy(partPaths.sort(compareNames), getRecordingPath);
  const isBagFile = (path: string): boolean =>
    RECORDING.test(path) || (partsByPath.has(dirname(path)) && /^metadata\.yaml$|\.db3-\w+$/.test(basename(path)));
  return {
    // Parts that were dropped without their directory have none to be named by.
    recordings: Array.from(partsByPath, ([path, parts]) => ({ recording: path === '.' ? parts[0] : path, parts })),
    otherPaths: paths.filter((path) => !isBagFile(path)),
  };
}
