import { basename, dirname } from 'pathe';
import { createProblem, type Problem } from '../../data/errors';
import type { FramePaths } from './entry';
import { pairByTime, parseTimestamp } from './layouts';
import { getFileRole, getStem, isInRoot, type Role, stripFileRole } from './names';

type PathsByRole = Partial<Record<Role, string>>;

/**
 * Pairs colour with depth, masks and location files by name or else by time, and gives each frame the camera file
 * nearest to it.
 */
export function pairFrames(files: string[], cameras: string[]): { frames: FramePaths[]; problems: Problem[] } {
  const problems: Problem[] = [];
  const camerasByDirectory = Map.groupBy(cameras, dirname);
  // Files with one role each are a single frame, whatever their names.
  const isSingleFrame = new Set(files.map(getFileRole)).size === files.length && files.length > 0;
  const groups = isSingleFrame ? [files] : [...Map.groupBy(files, getFrameDirectory).values()].flatMap(groupByFrame);

  // Among frames with colour, a lone depth image has lost its colour image.
  const colorDirectories = new Set(files.filter((path) => getFileRole(path) === 'color').map(getFrameDirectory));

  const frames = groups.flatMap((group): FramePaths[] => {
    const paths: PathsByRole = {};
    for (const path of group) {
      const role = getRoleInGroup(path, group);
      if (paths[role]) problems.push(createProblem(path, `has the same role in its frame as ${paths[role]}`));
      else paths[role] = path;
    }
    const { color, depth, mask, location } = paths;
    if (!depth || (!color && colorDirectories.has(getFrameDirectory(depth)))) {
      problems.push(
        createProblem(
          color ?? depth ?? group[0],
          `is no point cloud, and has no ${depth ? 'colour' : 'depth'} image of the same name`,
        ),
      );
      return [];
    }
    if (location && !mask) {
      problems.push(createProblem(color ?? depth, 'is a crop whose mask is missing'));
      return [];
    }
    const nearest = findNearestCameras(depth, camerasByDirectory);
    if (nearest.length > 1 && !location) {
      problems.push(
        createProblem(depth, `could belong to any of the cameras ${nearest.map((path) => basename(path)).join(', ')}`),
      );
      return [];
    }
    return [{ color, depth, mask, location, camera: nearest[0] }];
  });
  return { frames, problems };
}

/**
 * TIFF and NumPy files hold all kinds of data, so below `root` they count only as the depth image, or as the colour image,
 * of a frame that has no other.
 */
export function removeUnrelatedArrays(files: string[], root: string): string[] {
  const isArray = (path: string): boolean => /\.(tiff?|npy)$/i.test(path);
  if (!files.some(isArray)) return files;
  const getKey = (path: string): string => `${getFrameDirectory(path)}/${getFrameKey(path)}`;
  const frames = Map.groupBy(files, getKey);
  return files.filter((path) => {
    if (!isArray(path) || isInRoot(path, root)) return true;
    const group = frames.get(getKey(path)) ?? [];
    const role = getRoleInGroup(path, group);
    const isTaken = group.some((other) => !isArray(other) && getRoleInGroup(other, group) === role);
    return !isTaken && group.some((member) => getRoleInGroup(member, group) === 'depth');
  });
}

/** A frame's directory, not counting one such as `rgb` that only gives a role. */
export function getFrameDirectory(path: string): string {
  return stripFileRole(basename(dirname(path))) === '' ? dirname(dirname(path)) : dirname(path);
}

/** The files of each frame. Recorded streams drop images, so one without a match in time is skipped. */
function groupByFrame(files: string[]): string[][] {
  const byName = [...Map.groupBy(files, getFrameKey).values()];
  const isStreamed = ([path, pairedPath]: string[]): boolean => !pairedPath && parseTimestamp(path) !== undefined;
  const streams = Map.groupBy(byName.filter(isStreamed).flat(), getFileRole);
  const timed = pairByTime(streams.get('color') ?? [], streams.get('depth') ?? []);
  const groups = timed.length > 0 ? [...byName.filter((group) => !isStreamed(group)), ...timed] : byName;
  const times = new Map(
    groups.map((group) => [group, parseTimestamp(group.find((path) => getFileRole(path) === 'color') ?? '')]),
  );
  return groups.sort((a, b) => (times.get(a) ?? 0) - (times.get(b) ?? 0));
}

function getFrameKey(path: string): string {
  return stripFileRole(getStem(path))
    .toLowerCase()
    .replace(/^(frame|img)[-_. ]?(?=\d)/, '');
}

/** Of `1.jpg` and `1.png` alone, only the PNG can hold depth. Beside either, so does a TIFF or NumPy file. */
function getRoleInGroup(path: string, group: string[]): Role {
  const isBarePair = group.length === 2 && group.every((member) => getFileRole(member) === 'color');
  const getRank = (member: string): number =>
    [/\.jpe?g$/i, /\.png$/i, /\.(tiff?|npy)$/i].findIndex((type) => type.test(member));
  return isBarePair && group.some((member) => getRank(member) >= 0 && getRank(member) < getRank(path))
    ? 'depth'
    : getFileRole(path);
}

function findNearestCameras(path: string, camerasByDirectory: Map<string, string[]>): string[] {
  for (let directory = dirname(path); ; directory = dirname(directory)) {
    const cameras = camerasByDirectory.get(directory) ?? [];
    const named = cameras.filter((camera) => /camera|intrinsic|calib/i.test(basename(camera)));
    if (cameras.length > 0 || directory === dirname(directory)) return named.length > 0 ? named : cameras;
  }
}
