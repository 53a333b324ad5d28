import { basename, dirname } from 'pathe';
import { convertToSeconds, type Stamp } from '../../data/stamp';
import { getStem, stripFileRole } from './names';

/** Seconds. TUM's own tool pairs images up to this far apart. */
const MAX_TIME_DIFFERENCE = 0.02;

/** The camera preset of the public data set whose layout a depth image lies in. */
export function getLayoutPreset(depth: string): string | undefined {
  if (/^frame-\d{6}\.depth\.png$/.test(basename(depth))) return '7-scenes';
  if (basename(dirname(depth)) === 'depth' && /^\d{10}\.\d+\.png$/.test(basename(depth))) return 'tum';
}

/** 7-Scenes keeps a place's frames in several such directories. */
export function isSequenceDirectory(name: string): boolean {
  return /^seq-\d+$/.test(name);
}

/**
 * Removes the files of TUM and 7-Scenes that are not views: lists, poses, a scene's thumbnail, and the
 * model that was made from the frames.
 */
export function removeAuxiliaryFiles(paths: string[]): string[] {
  const sequences = paths.filter(getLayoutPreset).map(dirname);
  const archives = paths.filter((path) => isSequenceDirectory(getStem(path)));
  const scenes = new Set([...sequences, ...archives].map(dirname));
  const isAuxiliary = (path: string): boolean =>
    /(^(rgb|depth|groundtruth|accelerometer|associations?)|\.pose|split)\.txt$/i.test(basename(path)) ||
    (scenes.has(dirname(path)) && (/\.ply$/i.test(path) || basename(path) === `${basename(dirname(path))}.png`));
  return paths.filter((path) => !isAuxiliary(path));
}

/** The time in a name like TUM's `1305031102.175304`, NYU's `r-1294886887.017360-2989473997`, or one in milli- to nanoseconds. */
export function parseStamp(path: string): Stamp | null {
  const [, seconds, fraction] = stripFileRole(getStem(path)).match(/(?<!\d)([12]\d{9})\.?(\d+)/) ?? [];
  return seconds ? { sec: Number(seconds), nanosec: Number(fraction.padEnd(9, '0').slice(0, 9)) } : null;
}

/** In seconds. */
export function parseTimestamp(path: string): number | undefined {
  const stamp = parseStamp(path);
  return stamp ? convertToSeconds(stamp) : undefined;
}

/** Sorts by the times in file names. If any name has none, the order is kept. */
export function sortByTime<T>(items: T[], getPath: (item: T) => string): T[] {
  const timed = items.map((item) => ({ item, time: parseTimestamp(getPath(item)) ?? Number.NaN }));
  if (timed.some(({ time }) => Number.isNaN(time))) return items;
  return timed.sort((a, b) => a.time - b.time).map(({ item }) => item);
}

/** Pairs images of two streams that were taken at nearly the same time, the closest first, and lists them in time order. */
export function pairByTime(colors: string[], depths: string[]): [color: string, depth: string][] {
  const images = [colors, depths]
    .flatMap((paths, stream) => paths.map((path) => ({ path, stream, time: parseTimestamp(path) ?? 0 })))
    .sort((a, b) => a.time - b.time);
  const neighbours = images
    .slice(1)
    .map((later, i) => ({ i, pair: [images[i], later], lag: later.time - images[i].time }))
    .filter(
      ({ pair, lag: timeDifference }) => pair[0].stream !== pair[1].stream && timeDifference <= MAX_TIME_DIFFERENCE,
    );
  const paired = new Set<object>();
  const chosen = neighbours
    .sort((a, b) => a.lag - b.lag)
    .filter(({ pair }) => !pair.some((image) => paired.has(image)) && pair.every((image) => paired.add(image)));
  return chosen
    .sort((a, b) => a.i - b.i)
    .map(({ pair: [a, b] }) => (a.stream === 0 ? [a.path, b.path] : [b.path, a.path]));
}
